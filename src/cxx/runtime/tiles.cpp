#include "cxx/runtime/tiles.hpp"

#include <utility>

#include "base/limits.hpp"

namespace tilesim::runtime {
namespace {

[[noreturn]] void fail_unplaced(const Tile& tile) {
  fail(Id::illegal_operand, fmt::format("{} has no address", tile),
       {"give it one with TASSIGN, or compile with --cce-pto-auto-enable"});
}

/// C++ counts 4-bit elements, and tilesim their pairs.
Int in_bytes(Int extent, Int packing) { return extent == dynamic ? dynamic : ceil_div(extent, packing); }

}  // namespace

Space space_of(const compat::TileFacts& facts) {
  require(facts.location < length(tile_spaces), Id::unsupported,
          "a ConvTile, or a tile of the TileType Ctrl, is not modelled");
  return tile_spaces[facts.location];
}

Int automatic_bytes(const compat::TileFacts& facts) {
  // A matmul writes 16 rows at least.
  const Int rows = facts.location == static_cast<int>(Space::l0c)
                       ? up16(facts.rows)
                       : Int{facts.rows} + (facts.location == 0 && facts.compact != 0 ? 1 : 0);
  return up32(rows * facts.cols * facts.element_bytes /
              (facts.location != 0 && (facts.type == compat::Type::e2m1 || facts.type == compat::Type::e1m2)
                   ? 2
                   : 1));
}

bool is_of_scales(const compat::TileFacts& facts) {
  return facts.location == static_cast<int>(Space::left_scales) ||
         facts.location == static_cast<int>(Space::right_scales);
}

TileType type_of(const compat::TileFacts& facts, bool counts_bytes) {
  constexpr std::array<std::array<Layout, 3>, 2> layouts = {
      {{Layout::nd, Layout::zz, Layout::zn}, {Layout::dn, Layout::nz, Layout::nn}}};
  const Elem elem = elem_of(facts.type);
  const Layout layout = layouts.at(facts.outer_layout).at(facts.inner_layout);
  const Shape packing = counts_bytes ? Shape{1, 1} : packing_of(elem, layout);
  // A row of int4 has a byte for each element, and uses the first half.
  const TileType type = {elem,
                         in_bytes(facts.rows, packing.rows),
                         elem == Elem::i4x2 ? facts.cols : in_bytes(facts.cols, packing.cols),
                         in_bytes(facts.valid_rows, packing.rows),
                         in_bytes(facts.valid_cols, packing.cols),
                         layout,
                         facts.fractal_bytes,
                         static_cast<Pad>(facts.pad),
                         static_cast<Compact>(facts.compact),
                         space_of(facts)};
  require(has_modelled_compactness(type), Id::unsupported,
          "a fractal Vec tile with this CompactMode is not modelled");
  require(facts.pad < 4 || is_custom(type.pad), Id::illegal_operand, "{:#x} is no PadValue", facts.pad);
  verify(type);
  return type;
}

void release_storage(compat::Storage* storage) {
  if (storage == nullptr || --storage->references > 0) return;
  if (const std::shared_ptr<RangeSet> home = storage->home.lock())
    home->assign({storage->address, storage->address + storage->bytes});
  delete storage;
}

Tiles::Tiles(device::Core& core, const Model& model) : core_(core), model_(model) {}

Range Tiles::take(Space space, Int bytes, Int alignment) {
  const Int room = model_.profile->room(space).bytes;
  model_.profile->require_memory(space);
  std::shared_ptr<RangeSet>& free = free_[index_of(space)];
  if (!free) {
    free = std::make_shared<RangeSet>();
    free->assign({0, core_.memories[space].size()});
    if (space >= Space::left_scales) free->erase({0, room});
    if (space == Space::ub && model_.works_in_ub()) free->erase({hidden_scratch().address, room});
  }
  const std::optional<Range> gap =
      free->first_of_size(bytes + std::max<Int>(alignment - model_.profile->room(space).alignment, 0));
  if (!gap || bytes > room)
    fail(Id::out_of_range,
         fmt::format("with {} more bytes, the tiles in scope do not fit the {} of {}", bytes, name_of(space),
                     model_.profile->name),
         {"make the tiles smaller, and loop over the data"});
  const Range taken = {round_up(gap->begin, alignment), round_up(gap->begin, alignment) + bytes};
  free->erase(taken);
  core_.set_written(space, taken, false);
  return taken;
}

Int Tiles::address_of(const compat::TileState& state) {
  compat::Storage* const storage = state.storage;
  if (storage == nullptr) return state.address;
  const Space space = space_of(*state.facts);
  if (const std::shared_ptr<RangeSet>& free = free_[index_of(space)]; !free || storage->home.lock() != free) {
    // An MX matmul wants its operands at multiples of 1024.
    const bool may_be_scaled = (space == Space::l0a || space == Space::l0b) &&
                               model_.has(Trait::takes_codes) && is_coded(elem_of(state.facts->type));
    const Int alignment = may_be_scaled ? 1024 : model_.profile->room(space).alignment;
    storage->bytes = round_up(storage->bytes, model_.profile->room(space).alignment);
    storage->address = take(space, storage->bytes, alignment).begin;
    storage->home = free;
    storage->last_needed = nullptr;
  }
  return storage->address + state.address;
}

void Tiles::locate(Tile& tile, const compat::TileState& state) {
  tile.address = address_of(state);
  if (tile.address == dynamic) fail_unplaced(tile);
  require(tile.address <= limits::global_memory_bytes, Id::out_of_range,
          "{} has the address {}, far past the end of the {}", tile, tile.address, name_of(tile.space()));
  // The spare room is only for the scales that have no address.
  const Int room = model_.profile->room(tile.space()).bytes;
  require(tile.follows_operand || !is_of_scales(*state.facts) || tile.address + tile.type.bytes() <= room,
          Id::out_of_range, "{} ends at {}, but {} has {} bytes", tile, tile.address + tile.type.bytes(),
          name_of(tile.space()), room);
  tile.window = {tile.address, tile.type.reach_bytes()};
  tile.storage = state.storage == nullptr
                     ? tile.window.hull()
                     : Range{state.storage->address, state.storage->address + state.storage->bytes};
}

Tile Tiles::tile_of(const compat::TileState& state, const isa::Role& role, bool counts_bytes) {
  Tile tile = {.type = type_of(*state.facts, counts_bytes),
               .where = where_of(state.declared),
               .role = role.name,
               .follows_operand = state.storage != nullptr && is_of_scales(*state.facts)};
  const Shape packing = counts_bytes ? Shape{1, 1} : tile.type.packing();
  tile.valid_rows = in_bytes(state.valid_rows, packing.rows);
  tile.valid_cols = in_bytes(state.valid_cols, packing.cols);
  require(tile.space() != Space::l0a || state.valid_cols % packing.cols <= 0, Id::unsupported,
          "{} has an odd number of valid columns of 4 bits, which is not modelled", tile);
  if ((tile.valid_rows == dynamic && role.uses_valid_rows) ||
      (tile.valid_cols == dynamic && role.uses_valid_cols))
    fail(Id::illegal_operand, fmt::format("{} has a dynamic valid extent that nothing has set", tile),
         {"pass it to the constructor, or call SetValidShape"});
  if (tile.valid_rows == dynamic) tile.valid_rows = tile.type.rows;
  if (tile.valid_cols == dynamic) tile.valid_cols = tile.type.cols;
  // A tmp that the profile never touches may lie anywhere, so a doubtful one waits for the footprint.
  const bool lies_well = state.storage == nullptr && state.address != dynamic &&
                         state.address % datablock_bytes == 0 &&
                         state.address <= model_.profile->ub_bytes() - tile.type.bytes();
  if (role.kind != isa::Kind::scratch || lies_well) locate(tile, state);
  return tile;
}

Int Tiles::reach_into(isa::Call& call, Tile& tmp) {
  constexpr Int far_away = Int{1} << 40;
  tmp.address = far_away;
  tmp.window = {far_away, tmp.type.reach_bytes()};
  tmp.storage = tmp.window.hull();
  verify(call, {});
  find_footprint(call, trial_);
  Int reach = 0;
  for (const Access& access : trial_.accesses)
    reach = std::max(reach, access.tile == &tmp ? access.bytes.hull().end - far_away : 0);
  return reach;
}

void Tiles::complete(isa::Call& call,
                     const std::array<const compat::TileState*, isa::most_operands>& states) {
  if (!lent_.empty()) free_[index_of(Space::ub)]->assign(std::exchange(lent_, {}));
  Int in_ub = 0;
  for (std::size_t role = 0; role < states.size(); ++role) {
    if (states[role] == nullptr) continue;
    Tile& tile = call.operands[role].tile;
    const compat::Storage* const storage = states[role]->storage;
    if (tile.address != dynamic) {
      const auto shares_it = [&](const compat::TileState* other) {
        return other != nullptr && other->storage == storage;
      };
      if (storage != nullptr && tile.space() == Space::ub &&
          std::none_of(states.begin(), states.begin() + role, shares_it))
        in_ub += storage->bytes;
      continue;
    }
    const Int reach = reach_into(call, tile);
    in_ub += storage == nullptr ? 0 : reach;
    if (reach > 0 && (storage == nullptr || states[role]->address + reach <= storage->bytes)) {
      locate(tile, *states[role]);
      continue;
    }
    // Where the compiler would put the neighbours of a small tmp is not known, so it gets room of its own.
    if (reach > 0) lent_ = take(Space::ub, up32(reach));
    tile.window.start = tile.address = lent_.begin;
    tile.storage = tile.window.hull();
    tile.owns_what_it_uses = true;
  }
  require(in_ub <= model_.profile->ub_bytes(), Id::out_of_range,
          "the operands of {} need {} bytes, but the UB of {} has {}", call.name(), in_ub,
          model_.profile->name, model_.profile->ub_bytes());
}

void Tiles::follow_scales(const isa::Call& call,
                          const std::array<const compat::TileState*, isa::most_operands>& states) {
  for (std::size_t role = 0; role < states.size(); ++role) {
    if (states[role] == nullptr || !call[role].follows_operand) continue;
    compat::Storage& storage = *states[role]->storage;
    if (call.instruction->pipe == Pipe::mte1) {
      storage.written_at = scaled_matmuls_;
      continue;
    }
    const Tile& operand = call[role - 1];
    if (storage.operand_address == dynamic) storage.operand_address = operand.address;
    const Notes advice = {"place it with TASSIGN, at GetScaleAddr of its operand's data()"};
    if (storage.operand_address != operand.address)
      fail(Id::unsupported,
           fmt::format("{} has no address, and serves operands at {} and {}", call[role],
                       storage.operand_address, operand.address),
           advice);
    if (call.instruction->pipe != Pipe::m) continue;
    ScaleRead& last = scale_reads_[{operand.space(), operand.address}];
    if (last.matmul > storage.written_at && last.address != storage.address)
      fail(Id::unsupported,
           fmt::format("{} has no address, and other scales have served {} since it was filled", call[role],
                       operand),
           advice);
    last = {++scaled_matmuls_, storage.address};
  }
}

void Tiles::follow_lives(const isa::Call& call,
                         const std::array<const compat::TileState*, isa::most_operands>& states) {
  periods_.push_back(std::make_shared<compat::Storage::Period>());
  for (std::size_t role = 0; role < states.size(); ++role) {
    compat::Storage* const storage = states[role] == nullptr ? nullptr : states[role]->storage;
    if (storage == nullptr || call[role].is_scratch) continue;
    if (storage->last_needed && call.instruction->roles[role].is_out) continue;
    for (auto period = periods_.rbegin();
         storage->last_needed && period != periods_.rend() && *period != storage->last_needed; ++period) {
      const Space space = call[role].space();
      const Int live = (*period)->live_bytes[index_of(space)] += storage->bytes;
      if (live > model_.profile->room(space).bytes)
        fail(Id::out_of_range,
             fmt::format("with that of line {}, the tiles that hold data for later need {} bytes, but the {} "
                         "of {} has {}",
                         call[role].where.line, live, name_of(space), model_.profile->name,
                         model_.profile->room(space).bytes),
             {"a tile keeps its space from its first write to its last read; make the tiles smaller, or use "
              "each sooner"});
    }
    storage->last_needed = periods_.back();
  }
  // No later read can tell a period from the next, unless a tile was last needed between them.
  for (std::size_t i = 0; i + 1 < periods_.size(); ++i) {
    if (periods_[i].use_count() > 1) continue;
    std::ranges::transform(periods_[i]->live_bytes, periods_[i + 1]->live_bytes,
                           periods_[i + 1]->live_bytes.begin(), std::ranges::max);
    periods_[i] = nullptr;
  }
  std::erase(periods_, nullptr);
}

}  // namespace tilesim::runtime
