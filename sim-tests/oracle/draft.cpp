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

Draft::Draft(const Row& drawn_row, const Profile& profile, Random& source)
    : row(drawn_row),
      random(source),
      data(source.pick({Data::plain, Data::plain, Data::plain, Data::plain_ties, Data::plain_ties,
                        Data::one_special, Data::special, Data::special, Data::zeros, Data::raw})) {
  machine.profile = profile;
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

Type Draft::type() {
  if (wants_int64) return random.pick({Type::i64, Type::u64});
  if (random.percent(1)) return Type::i64;
  const TypeSet taken = row.types.taken(machine.profile) & kAll;
  return type_among(taken == 0 || random.percent(6) ? kAll : taken);
}

Type Draft::type_among(TypeSet types) {
  // Only f16 feels the float mode, and floats have the most corners.
  if (has(types, Type::f16) && random.percent(15)) return Type::f16;
  if (has(types, Type::f32) && random.percent(10)) return Type::f32;
  while (true) {
    const Type candidate = random.pick(kComputeTypes);
    if (has(types, candidate)) return candidate;
  }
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

int Draft::height() { return random.between(1, random.pick({2, 2, 5, 5, 5, 12, 12, 30})); }

int Draft::width(Type type) {
  const int unit = random.pick({block_elems(type), machine.lanes(type)});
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

Tile Draft::any_region(const std::string& name, Type type, Layout layout) {
  int lines = random.percent(3) ? 0 : height();
  int length = random.percent(2) ? 0 : width(type);
  if (layout == Layout::dn) std::swap(lines, length);
  return tile(name, type, lines, length, layout);
}

Tile Draft::column(const std::string& name, Type type, int valid_rows) {
  Tile drawn = tile(name, type, valid_rows, 1, Layout::dn);
  drawn.cols = 1;
  return drawn;
}

Tile Draft::like(const std::string& name, const Tile& other) {
  return tile(name, other.type, other.valid_rows, other.valid_cols, other.layout);
}

Instruction Draft::instruction(std::vector<Tile> ins, std::vector<Tile> outs) const {
  return {row.mnemonic, std::move(ins), std::move(outs)};
}

void Draft::add_tmp(Instruction& instruction, const Tile& tmp) {
  if (a2a3() || random.percent(70)) instruction.ins.push_back(tmp);
}

bool Draft::maybe_spoil(Instruction& instruction) {
  if (!random.percent(10)) return false;
  Tile& victim = *random.pick(instruction.tiles());
  if (victim.is_tmp()) return false;
  switch (random.between(0, 3)) {
    case 0: victim.type = random.pick(kComputeTypes); break;
    case 1: victim.valid_rows = random.pick({0, victim.valid_rows + 1}); break;
    case 2: victim.valid_cols = random.pick({0, victim.valid_cols + 1}); break;
    default: victim.layout = random.pick({Layout::nd, Layout::dn, Layout::dn, Layout::nz});
  }
  make_legal(victim);
  return true;
}

void Draft::place(Instruction& instruction, int tmp_bytes,
                  const std::map<std::string, std::string>& aliases) {
  std::vector<Tile*> tiles = instruction.tiles();
  const auto owner = [&](const Tile& tile) {
    return aliases.contains(tile.name) ? aliases.at(tile.name) : tile.name;
  };
  for (int i = 1; i < std::ssize(tiles); ++i) std::swap(tiles[i], tiles[random.between(0, i)]);

  std::map<std::string, int> room = {{"tmp", up32(tmp_bytes)}};
  for (const Tile* tile : tiles) room[owner(*tile)] = std::max(room[owner(*tile)], tile->bytes());
  // A store of 64-bit integers mostly has room for its excess.
  const int excess_bytes = wants_int64 && random.percent(90) ? 512 : 0;
  std::map<std::string, int> offsets;
  int end = 0;
  for (const Tile* tile : tiles) {
    if (offsets.contains(owner(*tile))) continue;
    if (random.percent(40)) end += 32 * random.between(1, 9);
    offsets[owner(*tile)] = end;
    end += room[owner(*tile)] + up32(slack) + excess_bytes;
  }

  const int spare_blocks = (machine.profile.ub_bytes - end) / 32;
  if (spare_blocks < 0) throw Unspecified{};
  const int base =
      32 * (random.percent(30) ? random.pick({0, spare_blocks}) : random.between(0, spare_blocks));
  for (Tile* tile : tiles) tile->address = base + offsets[owner(*tile)];
}

void Draft::place_mostly_apart(Instruction& instruction) {
  if (maybe_spoil(instruction) || !random.percent(6)) return place(instruction);
  place(instruction, 0, {{instruction.outs[0].name, instruction.ins[0].name}});
}

void Draft::fill(const Tile& src) {
  const auto filler = fillers.find(src.name);
  const bool usual = filler == fillers.end();
  if (src.is_tmp() || src.boxed() || (usual && is_int64(src.type) && !wants_int64)) return;
  // Noise around the valid region shows whether lanes outside it leak into the result.
  const bool valid_only =
      (usual && random.percent(60)) || src.pitch() >= 8000 || src.rows > src.valid_rows + 200;
  for (int r = 0; r < std::min(src.rows, valid_only ? src.valid_rows : src.rows); ++r) {
    for (int c = 0; c < std::min(src.cols, valid_only ? src.valid_cols : src.cols); ++c) {
      const Bits bits =
          usual ? draw_element(random, src.type, data) : filler->second(src.type, r * src.cols + c);
      machine.set(src, r, c, bits & all_ones(src.type));
    }
  }
}

void Draft::run(Instruction instruction) {
  for (const Tile& src : instruction.ins) fill(src);
  if (const std::optional<Type> scalar_type = instruction.scalar_type()) {
    const Data kind = random.percent(70) ? data : Data::plain;
    instruction.scalar = fillers.contains("scalar")
                             ? fillers["scalar"](*scalar_type, 0) & all_ones(*scalar_type)
                             : draw_element(random, *scalar_type, kind);
  }
  trace.add(instruction);
  result.ub_image = machine.ub;
  result.inputs = trace.inputs();
  if (instruction.view) result.inputs[Trace::kPointer] = machine.gm;
  result.plain_data = data == Data::plain || data == Data::plain_ties;
  execute(machine, instruction);
  if (instruction.view) result.expected_outputs[Trace::kPointer] = machine.gm;
}

Case Draft::finish(std::uint64_t seed) {
  result.seed = seed;
  result.mnemonic = row.mnemonic;
  result.unstated = machine.unstated;
  result.findings = machine.findings;
  result.may_have_hazard = result.may_have_hazard || machine.hazard;
  result.profile = machine.profile.name;
  result.semantics = machine.manual ? tilesim::Semantics::manual : tilesim::Semantics::device;
  result.saturate = machine.saturate;
  result.trace = trace.text();
  if (!result.refused()) result.expected_ub = std::move(machine.ub);
  return std::move(result);
}

}  // namespace oracle
