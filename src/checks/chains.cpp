#include "checks/chains.hpp"

namespace tilesim::checks {
namespace {

constexpr Int least_repeats = 16;

/// The tile must have a static valid shape with no gaps, and must be no tmp.
std::optional<LongResult> as_long_result(const Tile* tile) {
  if (tile == nullptr || tile->is_scratch || tile->type.is_boxed()) return std::nullopt;
  const TileType& type = tile->type;
  if (type.valid_rows == dynamic || type.valid_cols == dynamic) return std::nullopt;
  const bool is_unbroken = tile->is_dn() ? type.valid_rows == type.rows || type.valid_cols == 1
                                         : type.valid_cols == type.cols || type.valid_rows == 1;
  if (!is_unbroken ||
      ceil_div(type.valid_rows * type.valid_cols * size_of(type.elem), repeat_bytes) < least_repeats)
    return std::nullopt;
  return LongResult{tile->address, type.elem, {type.valid_rows, type.valid_cols}};
}

/// Whether the instruction writes, or else reads, through an operand that is this tile.
bool uses_tile(const Footprint& footprint, const LongResult& tile, bool writes) {
  return std::ranges::any_of(footprint.accesses, [&](const Access& access) {
    return access.writes() == writes && as_long_result(access.tile) == tile;
  });
}

}  // namespace

std::optional<LongResult> Chains::result_of(const Footprint& footprint, const Access& access) {
  const std::optional<LongResult> tile = as_long_result(access.tile);
  return tile && (access.writes() || uses_tile(footprint, *tile, true)) ? tile : std::nullopt;
}

void Chains::visit(Where where, Int tick) {
  if (!where.file.empty()) first_ticks_.try_emplace(where, tick);
}

bool Chains::continues(const Stamp& earlier, const Footprint& footprint, const Access& access,
                       Where where) const {
  return earlier.long_result && as_long_result(access.tile) == earlier.long_result &&
         uses_tile(footprint, *earlier.long_result, false) && !is_carried(earlier, where);
}

/// The loops of C++ cannot be seen. There, control has gone round one if it comes back to a line that first
/// ran no later than the earlier instruction's.
bool Chains::is_carried(const Stamp& earlier, Where later) const {
  if (!later.file.empty()) return first_ticks_.at(later) <= first_ticks_.at(earlier.where);
  return std::ranges::any_of(
      loops_, [&](Range passes) { return passes.begin < earlier.tick && earlier.tick <= passes.end; });
}

}  // namespace tilesim::checks
