// What the parts of TCOLARGMAX and TCOLARGMIN share.
#pragma once

#include <vector>

#include "isa/instruction.hpp"

namespace tilesim::isa::tcolargmax {

enum Operands : std::size_t { src, tmp, val, idx };

/// The working values of the memory algorithm, and where they lie.
class Regions {
 public:
  explicit Regions(const Call& call)
      : call_(call), gap_bytes_(std::min(repeat_bytes, up32(call[src].valid_row_bytes()))) {}

  /// The index of a 16-bit source goes through f16 on its way to a 32-bit destination.
  [[nodiscard]] bool widens() const { return call_[src].elem_bytes() == 2 && !call_.has(val); }
  /// The manual keeps the best value of a 32-bit source out of tmp.
  [[nodiscard]] bool best_is_in_tmp() const {
    return call_.model.is_device() || call_[src].elem_bytes() == 2;
  }

  [[nodiscard]] Lanes counter(Int count) const { return {"COUNTER", row_elem(), count, call_[tmp].address}; }
  [[nodiscard]] Lanes best(Int count) const {
    return {"BEST", float_elem(), count, call_[tmp].address + gap_bytes_};
  }
  [[nodiscard]] Lanes index(Int col, Int count) const {
    return {"INDEX", row_elem(), count,
            widens() ? call_[tmp].address + 2 * gap_bytes_ : lanes(call_[idx], 0, col, count).address};
  }

  /// The unit has no unsigned compare, and uses the float one.
  [[nodiscard]] Elem float_elem() const { return call_[src].elem_bytes() == 2 ? Elem::f16 : Elem::f32; }

 private:
  [[nodiscard]] Elem row_elem() const { return signed_of_size(call_[src].elem_bytes()); }

  const Call& call_;
  Int gap_bytes_;
};

/// The row that the search found in each column, before any widening.
using Rows = std::vector<std::uint16_t>;

/// What a textbook makes of one column.
struct Textbook {
  Int row = 0;  ///< numpy's answer: the first NaN, or else the first extreme.
  Bits value = 0;
  bool has_nan = false;
  bool leaves_float_order = false;  ///< An unsigned value lies where the float order no longer follows it.
};

std::vector<Textbook> consult_textbook(const Call& call, const Ub& ub);
void report_departures(const Call& call, const std::vector<Textbook>& textbook, const Rows& found,
                       const Ub& ub);
void report_rounding(const Call& call, const Rows& found);

bool fast(const Call& call, FastCore& core);

}  // namespace tilesim::isa::tcolargmax
