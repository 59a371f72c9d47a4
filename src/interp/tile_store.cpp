#include "interp/tile_store.hpp"

#include <utility>

#include "base/text.hpp"
#include "device/printing.hpp"

namespace tilesim::interp {
namespace {

Shape shape_of_input(const Tile& tile, const Input& input) {
  const Shape physical = {tile.type.rows, tile.type.cols};
  const Shape valid = tile.has_shape() ? Shape{std::min(tile.valid_rows, physical.rows),
                                               std::min(tile.valid_cols, physical.cols)}
                                       : physical;
  for (const Shape shape : {physical, valid}) {
    if (length(input.bytes) % tile.elem_bytes() == 0 &&
        fits_shape(length(input.bytes) / tile.elem_bytes(), input.shape, shape))
      return shape;
  }
  const auto describe = [&](Shape shape) {
    return fmt::format("{}x{} ({} bytes)", shape.rows, shape.cols,
                       shape.rows * shape.cols * tile.elem_bytes());
  };
  fail(Id::bad_input,
       fmt::format("{} has the wrong size for {}: {}", input.origin, tile,
                   input.shape ? describe(*input.shape) : counted(length(input.bytes), "byte")),
       {fmt::format("it must have the physical shape, {}, or the valid one, {}", describe(physical),
                    describe(valid))},
       tile.where);
}

}  // namespace

void set_address(Tile& tile, Int address, Int count) {
  tile.address = address;
  tile.window = {address, count == 1 ? tile.type.reach_bytes() : count * program::slot_bytes(tile.type)};
  tile.storage = tile.window.hull();
}

std::shared_ptr<Tile> TileStore::define(Slot slot, std::optional<Int> address, Shape valid,
                                        const std::vector<Int>& busy) {
  const ir::Value& value = *program_.slots[slot];
  const TileType& type = value.type.tile;
  auto tile = std::make_shared<Tile>();
  tile->type = type;
  tile->valid_rows = type.valid_rows == dynamic ? valid.rows : type.valid_rows;
  tile->valid_cols = type.valid_cols == dynamic ? valid.cols : type.valid_cols;
  tile->site = sites_.made_by[slot];
  tile->name = tile->storage_name = value.name;
  tile->where = value.where;
  set_address(*tile, dynamic);
  if (!core_) return tile;

  const program::Site& site = sites_.all[tile->site];
  if (!site.has_address) {
    const program::Placement& space = placements_[tile->site];
    address = space.address;
    const auto is_busy = [&](Int at) { return at >= *address && at < *address + space.bytes; };
    for (Int copy = 1; copy < space.copies && std::ranges::any_of(busy, is_busy); ++copy)
      *address += space.bytes;
  }
  if (address) set_address(*tile, *address, value.type.count);
  if (!site.has_address || site.is_assigned_first) {
    states_[tile->site].waiting = tile;
  } else if (address) {
    fill(*tile);
  }
  return tile;
}

void TileStore::move(Tile& tile, Int address) {
  if (!core_) return;
  tile.window.start = tile.address = address;
  tile.storage = tile.window.hull();
  if (states_[tile.site].waiting.get() == &tile) {
    states_[tile.site].waiting.reset();
    fill(tile);
  }
}

void TileStore::prepare(const Tile& tile) {
  State& state = states_[tile.site];
  if (!state.waiting || state.waiting->address == dynamic) return;
  const std::shared_ptr<Tile> root = std::exchange(state.waiting, nullptr);
  const program::Placement& space = placements_[tile.site];
  const Range bytes = {root->address, root->address + space.bytes};
  if ((std::exchange(state.was_used, true) && !sites_.all[tile.site].is_crossed) || space.is_shared)
    core_->set_written(tile.space(), bytes, false);
  if (space.is_shared) {
    RangeMap<std::size_t>& owners = owners_[index_of(tile.space())];
    owners.visit(bytes, [&](Range part, std::size_t owner) {
      if (owner != tile.site) core_->forget_accesses(tile.space(), part);
    });
    owners.assign(bytes, tile.site);
  }
  if (space.bytes > 0 || sites_.all[tile.site].has_address) fill(*root);
}

void TileStore::fill(const Tile& tile) {
  if (job_.run.with_map) note_on_map(tile, nullptr);
  if (job_.input(sites_.all[tile.site].slot) == nullptr) return;
  const Input& input = *job_.input(sites_.all[tile.site].slot);
  Shape shape = {tile.type.rows, tile.type.cols};
  Bytes generated;
  if (input.generator) {
    generated.resize(tile.type.bytes());
    input.generator(generated, 0, {tile.valid_rows > 0 ? tile.valid_rows : shape.rows, shape.cols});
  } else {
    shape = shape_of_input(tile, input);
  }
  core_->put(tile, shape, input.generator ? generated.data() : input.bytes.data());
}

MarkedOutput TileStore::read(const Tile& tile, bool quietly, const Writers* writers) {
  prepare(tile);
  if (tile.address == dynamic || !tile.has_shape()) {
    fail(Id::bad_input,
         fmt::format("{} cannot be read back: it was never given {}", tile,
                     tile.has_shape() ? "an address" : "its valid shape"),
         {}, tile.where);
  }
  MarkedOutput result = core_->peek(tile, job_.run.with_bounds);
  const Shape shape = result.output.shape.value_or(Shape{});
  for_each_piece(core_->matrix_of(tile, shape), [&](const Strided& from, Int offset) {
    core_->contents.check_clobbered({Use::read, from, &tile}, true);
    if (writers == nullptr) return;
    writers->visit(from.hull(), [&](Range part, const auto& writer) {
      result.output.writers.emplace_back(
          Range{part.begin - from.start + offset, part.end - from.start + offset}, writer);
    });
  });
  if (const std::vector<Range>& undefined = result.output.undefined; !undefined.empty() && !quietly) {
    const Int first = undefined.front().begin / tile.elem_bytes();
    findings_.add(diagnose(Id::undefined_output,
                           fmt::format("the output {} has {} that nothing has written", tile,
                                       counted(elements_in(undefined, 1), "byte")),
                           {fmt::format("the first is element [{}, {}]; a board leaves stale data there",
                                        first / shape.cols, first % shape.cols)},
                           tile.where));
  }
  return result;
}

void TileStore::note_on_map(const Tile& tile, const Footprint* footprint) {
  const std::pair key(on_chip(tile.space(), tile.storage).begin, tile.site);
  if (map_.size() >= device::most_map_entries && !map_.contains(key)) return;
  const auto [position, is_new] = map_.try_emplace(key);
  MapEntry& entry = position->second;
  if (is_new) {
    const ir::Value& value = *program_.slots[sites_.all[tile.site].slot];
    const bool has_real_extent =
        !sites_.all[tile.site].has_address && placements_[tile.site].bytes < tile.storage.size();
    const Range declared =
        has_real_extent ? Range{tile.address, tile.address + placements_[tile.site].bytes} : tile.storage;
    entry = {value.name.empty() ? "(tmp)" : "%" + value.name,
             to_string(value.type.tile),
             declared,
             {},
             {},
             std::string(name_of(tile.space()))};
  }
  if (footprint != nullptr) device::note_use(entry, tile, *footprint);
}

std::vector<MapEntry> TileStore::map() const {
  std::vector<MapEntry> entries;
  entries.reserve(map_.size());
  for (const auto& [key, entry] : map_) entries.push_back(entry);
  return entries;
}

}  // namespace tilesim::interp
