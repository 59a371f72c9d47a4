#include "machine/footprint.hpp"

namespace tilesim::inline machine {

Access& Footprint::listed(Use use, const Tile* tile, std::vector<Range> ranges, std::size_t buffer) {
  const std::vector<Range>& list = lists_.emplace_back(joined(std::move(ranges)));
  if (list.empty()) return dummy_;
  return add({use,
              as_strided({list.front().begin, list.back().end}),
              tile,
              buffer,
              {},
              0,
              list.size() > 1 ? &list : nullptr});
}

void Footprint::reads_region(const Tile& tile, Int rows, Int cols) {
  const Int size = tile.elem_bytes();
  const Int own_rows = std::min(rows, tile.valid_rows);
  const Int own_bytes = std::min(cols, tile.valid_cols) * size;
  reads(tile, tile.rows(own_rows, own_bytes));
  peeks(tile, {tile.address + own_bytes, cols * size - own_bytes, own_rows, tile.pitch_bytes()});
  peeks(tile, tile.rows(rows - own_rows, cols * size, own_rows));
}

void Footprint::copies(const Tile& src, Strided from, const Tile& dst, Strided to, Int needed_bytes) {
  if (from.empty()) return;
  reads(src, {from.start, needed_bytes, from.count, from.pitch});
  writes(dst, {to.start, needed_bytes, to.count, to.pitch});
  carries(src, {from.start + needed_bytes, from.bytes - needed_bytes, from.count, from.pitch});
  writes(dst, {to.start + needed_bytes, to.bytes - needed_bytes, to.count, to.pitch}).changes_nothing =
      from.start == to.start && (from.count == 1 || from.pitch == to.pitch);
}

void Footprint::add(Use use, const Region& region, bool is_atomic) {
  matrices.emplace_back(use, region);
  if (!region.is_located()) return;
  region.matrix.for_each_part([&](const Strided& part) {
    add({use, part, region.tile, region.buffer}).is_atomic = is_atomic;
  });
}

void Footprint::forget_matrices() {
  matrices.clear();
  flows.clear();
  spoilt.clear();
  outcome = Outcome::copy;
  phase = Phase::none;
}

void Footprint::rename(const Tile& from, const Tile& to) {
  const auto rename = [&](const Tile*& tile) { tile = tile == &from ? &to : tile; };
  for (Access& access : accesses) rename(access.tile);
  for (Pairs* const pairs : {&allowed_, &modelled_}) {
    for (auto& [first, second] : *pairs) rename(first), rename(second);
  }
}

Range Footprint::written(const Tile& tile) const {
  Range all;
  for (const Access& access : accesses) {
    if (access.tile == &tile && access.writes()) all = hull(all, access.bytes.hull());
  }
  return all;
}

const Tile& hidden_scratch() {
  static const Tile tile = {.type = {Elem::u8, 1, 8192, 1, 8192},
                            .address = Int{184} * 1024,
                            .valid_rows = 1,
                            .valid_cols = 8192,
                            .role = "scratch at 184 KiB",
                            .is_scratch = true,
                            .has_declared_size = false};
  return tile;
}

}  // namespace tilesim::inline machine
