// What the parts of TCOLARGMAX and TCOLARGMIN share.
#pragma once

#include "isa/reduce/column_search.hpp"

namespace tilesim::isa::tcolargmax {

enum Operands : std::size_t { src, tmp, val, idx };

/// Up to this row, an index survives its way through f16.
inline constexpr Int last_exact_row = 2048;

/// The working values of the memory algorithm, and where they lie.
class Regions {
 public:
  explicit Regions(const Call& call)
      : call_(call), gap_bytes_(std::min(repeat_bytes, up32(call[src].valid_row_bytes()))) {}

  /// The index of a 16-bit source goes through f16 on its way to a 32-bit destination.
  [[nodiscard]] bool widens() const {
    return call_.model.works_in_ub() && call_[src].elem_bytes() == 2 && !call_.has(val);
  }
  /// The manual keeps the best value of a 32-bit source out of tmp.
  [[nodiscard]] bool best_is_in_tmp() const {
    return call_.model.is_device() || call_[src].elem_bytes() == 2;
  }

  [[nodiscard]] Span counter(Int count) const { return {"COUNTER", row_elem(), call_[tmp].address, count}; }
  [[nodiscard]] Span best(Int count) const {
    return {"BEST", float_elem(), call_[tmp].address + gap_bytes_, count};
  }
  [[nodiscard]] Span index(Int col, Int count) const {
    return {
        "INDEX", row_elem(),
        widens() ? call_[tmp].address + 2 * gap_bytes_ : call_[idx].address + col * call_[idx].elem_bytes(),
        count};
  }

  [[nodiscard]] Int gap_bytes() const { return gap_bytes_; }
  /// The unit has no unsigned compare, and uses the float one.
  [[nodiscard]] Elem float_elem() const { return call_[src].elem_bytes() == 2 ? Elem::f16 : Elem::f32; }

 private:
  [[nodiscard]] Elem row_elem() const { return signed_of_size(call_[src].elem_bytes()); }

  const Call& call_;
  Int gap_bytes_;
};

/// What a textbook makes of one column.
struct Textbook {
  Int row = 0;
  Bits value = 0;
  bool leaves_float_order = false;  ///< An unsigned value lies where the float order no longer follows it.
};

/// Empty if the source cannot give a finding.
std::vector<Textbook> consult_textbook(const Context& ctx, Direction direction);
void report_differences_from_numpy(const Context& ctx, const std::vector<Textbook>& textbook,
                                   const FoundRows& found);
void report_rounding(const Context& ctx, const FoundRows& found);

/// Leaves the same UB and findings as the micro-ops; or changes nothing and returns false.
bool fast(Context& ctx, Direction direction);

}  // namespace tilesim::isa::tcolargmax
