// The diff of two arrays. It is bit-exact unless a tolerance is given.
#pragma once

#include <functional>

#include "base/blob.hpp"
#include "base/ranges.hpp"
#include "tilesim/ops.hpp"

namespace tilesim::inline numeric {

inline bool is_given(const Tolerance& tolerance) { return tolerance.rtol || tolerance.atol || tolerance.ulp; }
bool accepts(const Tolerance& tolerance, Elem elem, Bits got, Bits want);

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
};

/// Says whether a difference passes.
using Exception = std::function<bool(const Comparison::Difference&)>;

/// The arrays are equally long.
Comparison compare(std::string name, const Array& got, const Array& want, const Exception& ignores = {},
                   const Exception& tolerates = {});

Diagnostic mismatch(const Comparison& comparison, const std::string& origin);

}  // namespace tilesim::inline numeric
