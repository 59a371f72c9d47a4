// The diff of two arrays. It is bit-exact unless a tolerance or bounds are given.
#pragma once

#include <functional>

#include "base/blob.hpp"
#include "base/ranges.hpp"
#include "tilesim/ops.hpp"

namespace tilesim::inline numeric {

inline bool is_given(const Tolerance& tolerance) { return tolerance.rtol || tolerance.atol || tolerance.ulp; }
bool accepts(const Tolerance& tolerance, Elem elem, Bits got, Bits want);

/// How wide the bounds of an array are.
struct Widths {
  Int unbounded = 0;
  double widest = 0;  ///< Among the others whose ends are finite, as is the next.
  Int most_steps = 0;
};

/// Bounds as the public API has them.
struct Ends {
  Ends(Elem elem, const Bounds& bounds)
      : low{elem, Blob::sharing(bounds.low, bounds.owner)},
        high{elem, Blob::sharing(bounds.high, bounds.owner)} {}

  [[nodiscard]] bool is_unbounded(Int index) const {
    return low.at(index) == lowest(low.elem) && high.at(index) == highest(low.elem);
  }
  /// An element that has only one value must have its bits.
  [[nodiscard]] bool holds(Int index, Bits x) const;
  [[nodiscard]] Widths widths() const;

  Array low;
  Array high;
};

inline Widths widths_of(const Output& output) {
  return output.bounds ? Ends(elem_of(output.port), *output.bounds).widths() : Widths();
}

struct Comparison {
  struct Difference {
    Int index;
    Bits got;
    Bits want;
  };

  std::string name;
  Elem elem = Elem::u8;
  Int cols = 0;  ///< Of a matrix of several rows; otherwise 0.
  Int compared = 0;
  Int mismatches = 0;
  Int ignored = 0;
  std::vector<Difference> first = {};  ///< The first few.
  std::vector<Range> stretches = {};   ///< The first runs of differing elements, for pictures.
  Int approximate = 0;                 ///< Elements of the output.
  Int tolerated = 0;
  Int max_ulp = 0;  ///< Among the finite floats that differ.
  /// For each of `first`, the op that last wrote it, or null. Empty if that is not known.
  std::vector<std::shared_ptr<const Moment>> writers = {};
  Int never_stored = 0;  ///< Elements of the output.

  // If one side has bounds.
  std::optional<Widths> widths = {};
  std::vector<std::string> assumptions = {};
  std::vector<std::pair<Bits, Bits>> bounds_of_first = {};
  Int unjudged = 0;  ///< Those of `ignored` that are unbounded.
};

/// The bounds of one side of a comparison. The other may lie anywhere between them.
struct Leeway {
  const Bounds* bounds = nullptr;
  bool is_of_got = false;
  bool has_tolerance = false;  ///< That then judges the unbounded floats, which are ignored otherwise.
};

/// Says whether a difference passes.
using Exception = std::function<bool(const Comparison::Difference&)>;

/// The arrays are equally long.
Comparison compare(std::string name, const Array& got, const Array& want, const Exception& ignores = {},
                   const Exception& tolerates = {}, const Leeway& leeway = {},
                   const std::function<void(const Comparison::Difference&)>& on_mismatch = {});

Diagnostic mismatch(const Comparison& comparison, const std::string& origin);
/// The warning that unbounded elements differ.
Diagnostic unjudged(const Comparison& comparison, const std::string& origin);
/// `at most 2.4e-07 wide, and at most 4 ulps`.
std::string width_text(const Widths& widths);

}  // namespace tilesim::inline numeric
