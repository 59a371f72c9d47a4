#pragma once

#include <optional>

#include "machine/footprint.hpp"

namespace tilesim::checks {

/// Follows the mode of a2a3's vector mask from one vector instruction to the next. Most instructions set the
/// mode that they need, so only the very next one can be sure to meet what another has left.
class VectorMask {
 public:
  /// Fails if the instruction takes its lane bits for a count.
  void check(const Footprint& footprint, Where where) {
    if (footprint.pipe != Pipe::v || footprint.accesses.empty()) return;
    if (counting_ && footprint.mask == MaskUse::presumes_bit_mode) {
      fail(
          Id::out_of_range,
          fmt::format(
              "{} runs far past its tiles, because {} at line {} has left the vector mask in count mode",
              footprint.op, counting_->first, counting_->second.line),
          {"for a partial repeat of n elements it sets n bits of the mask, which then count 2^n - 1 elements",
           fmt::format("let {} fill a multiple of 256 bytes", counting_->first)});
    }
    counting_.reset();
    if (footprint.mask == MaskUse::leaves_count_mode) counting_.emplace(footprint.op, where);
  }

  void set_bit_mode() { counting_.reset(); }
  [[nodiscard]] bool is_in_count_mode() const { return counting_.has_value(); }

 private:
  std::optional<std::pair<std::string_view, Where>> counting_;  ///< The op that has left count mode.
};

}  // namespace tilesim::checks
