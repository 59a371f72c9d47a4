#include "oracle/draft.hpp"

#include <algorithm>
#include <utility>

namespace oracle {

void make_legal(Tile& tile) {
  tile.rows = std::max({tile.rows, tile.valid_rows, 1});
  tile.cols = std::max({tile.cols, tile.valid_cols, 1});
  int& aligned = tile.dn() ? tile.rows : tile.cols;
  aligned = round_up(aligned, block_elems(tile.type));
}

Draft::Draft(Random& source)
    : random(source),
      data(source.pick({Data::plain, Data::plain, Data::plain, Data::plain_ties, Data::plain_ties,
                        Data::one_special, Data::special, Data::special, Data::zeros, Data::raw})) {
  // Most quirks belong to a2a3, and the other four profiles share their algorithms.
  machine.profile = kProfiles[random.pick({0, 0, 0, 0, 0, 1, 1, 2, 3, 4})];
  machine.manual = random.percent(22);
  machine.saturate = random.percent(30);
  // Repeating the noise saves time. Its period is prime, so no two blocks of the UB are alike.
  const Bytes noise = random.bytes(8209);
  machine.ub.reserve(machine.profile.ub_bytes + noise.size());
  while (std::ssize(machine.ub) < machine.profile.ub_bytes) {
    machine.ub.insert(machine.ub.end(), noise.begin(), noise.end());
  }
  machine.ub.resize(machine.profile.ub_bytes);
}

Type Draft::type(std::initializer_list<Type> on_a2a3, std::initializer_list<Type> on_registers) {
  if (random.percent(1)) return Type::i64;
  const std::initializer_list<Type> listed = machine.profile.a2a3 ? on_a2a3 : on_registers;
  if (random.percent(8)) return random.pick(kComputeTypes);
  if (listed.size() != 0) return random.pick(listed);
  return random.percent(20) ? Type::f16 : random.pick(kComputeTypes);
}

Type Draft::type_of_size(int bytes) {
  if (bytes == 8) return Type::i64;
  while (true) {
    const Type candidate = random.pick(kComputeTypes);
    if (size_of(candidate) == bytes) return candidate;
  }
}

Type Draft::index_type(int bytes) {
  return bytes == 2 ? random.pick({Type::i16, Type::u16}) : random.pick({Type::i32, Type::u32});
}

int Draft::height() { return random.between(1, random.pick({2, 5, 5, 12, 12, 40})); }

int Draft::width(Type type) {
  const int unit = random.pick({block_elems(type), chunk_elems(type)});
  if (random.percent(50)) return random.between(1, 3 * unit);
  const int edge = unit * random.between(1, 4);
  return edge + random.pick({-1, 0, 0, 1});
}

Tile Draft::tile(const std::string& name, Type type, int valid_rows, int valid_cols, Layout layout) {
  Tile drawn{name, type, valid_rows, valid_cols};
  drawn.layout = layout;
  if (random.percent(35)) drawn.rows += random.between(1, drawn.dn() ? 2 * block_elems(type) : 3);
  if (random.percent(35)) drawn.cols += random.between(1, drawn.dn() ? 3 : 2 * block_elems(type));
  drawn.dynamic_rows = random.percent(30);
  drawn.dynamic_cols = random.percent(30);
  drawn.pad = random.pick({Pad::null, Pad::null, Pad::null, Pad::zero, Pad::max, Pad::min});
  make_legal(drawn);
  return drawn;
}

bool Draft::maybe_spoil(Instruction& instruction) {
  if (!random.percent(12)) return false;
  std::vector<Tile>& side =
      instruction.ins.empty() || random.percent(50) ? instruction.outs : instruction.ins;
  Tile& victim = side[random.bits() % side.size()];
  switch (random.between(0, 3)) {
    case 0: victim.type = random.pick(kComputeTypes); break;
    case 1: victim.valid_rows = random.pick({0, victim.valid_rows + 1}); break;
    case 2: victim.valid_cols = random.pick({0, victim.valid_cols + 1}); break;
    default: victim.layout = random.pick({Layout::nd, Layout::dn, Layout::dn, Layout::nz});
  }
  make_legal(victim);
  return true;
}

void Draft::place(std::vector<Tile*> tiles, int tmp_bytes,
                  const std::map<std::string, std::string>& aliases) {
  const auto owner = [&](const Tile& tile) {
    return aliases.contains(tile.name) ? aliases.at(tile.name) : tile.name;
  };
  for (int i = 1; i < std::ssize(tiles); ++i) std::swap(tiles[i], tiles[random.between(0, i)]);

  std::map<std::string, int> room = {{"tmp", up32(tmp_bytes)}};
  for (const Tile* tile : tiles) room[owner(*tile)] = std::max(room[owner(*tile)], tile->bytes());
  std::map<std::string, int> offsets;
  int end = 0;
  for (const Tile* tile : tiles) {
    if (offsets.contains(owner(*tile))) continue;
    if (random.percent(40)) end += 32 * random.between(1, 9);
    offsets[owner(*tile)] = end;
    end += room[owner(*tile)];
  }

  const int spare_blocks = (machine.profile.ub_bytes - end) / 32;
  if (spare_blocks < 0) throw Unspecified{};
  const int base =
      32 * (random.percent(30) ? random.pick({0, spare_blocks}) : random.between(0, spare_blocks));
  for (Tile* tile : tiles) tile->address = base + offsets[owner(*tile)];
}

void Draft::place(Instruction& instruction, int tmp_bytes,
                  const std::map<std::string, std::string>& aliases) {
  std::vector<Tile*> tiles;
  for (Tile& tile : instruction.ins) tiles.push_back(&tile);
  for (Tile& tile : instruction.outs) tiles.push_back(&tile);
  place(tiles, tmp_bytes, aliases);
}

void Draft::run(const Instruction& instruction) {
  // Noise around the valid region shows whether lanes outside it leak into the result.
  const bool noise_around = random.percent(60);
  for (const Tile& src : instruction.ins) {
    if (src.name == "tmp" || src.boxed() || src.type == Type::i64) continue;
    const bool valid_only = noise_around || src.address + src.bytes() > machine.profile.ub_bytes;
    for (int r = 0; r < (valid_only ? src.valid_rows : src.rows); ++r) {
      for (int c = 0; c < (valid_only ? src.valid_cols : src.cols); ++c) {
        machine.set(src, r, c, draw_element(random, src.type, data));
      }
    }
  }
  trace.add(instruction);
  result.mnemonic = mnemonic_of(instruction);
  result.ub_image = machine.ub;
  result.inputs = trace.inputs();
  result.plain_data = data == Data::plain || data == Data::plain_ties;
  execute(machine, instruction);
}

Case Draft::finish(std::uint64_t seed) {
  result.seed = seed;
  result.profile = machine.profile.name;
  result.semantics = machine.manual ? tilesim::Semantics::manual : tilesim::Semantics::device;
  result.saturate = machine.saturate;
  result.trace = trace.text();
  if (!result.refused()) result.expected_ub = std::move(machine.ub);
  return std::move(result);
}

}  // namespace oracle
