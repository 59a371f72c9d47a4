// The diff. It is bit-exact unless a tolerance is given.
#pragma once

#include <functional>

#include "base/ranges.hpp"
#include "data/data_file.hpp"

namespace tilesim::harness {

/// A float passes within `atol + rtol * |want|`, or within `ulp` steps. Any NaN then equals any other.
struct Tolerance {
  std::optional<double> rtol;
  std::optional<double> atol;
  std::optional<Int> ulp;

  [[nodiscard]] bool accepts(Elem elem, Bits got, Bits want) const;
};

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

/// The part of a golden that stands for the output. Fails if its size does not fit.
Array golden_for(const Output& output, std::string_view name, const Data& golden, const std::string& origin);

/// Takes the writers from the same output of a run that noted them.
void add_writers(Comparison& comparison, const Output& output);
Int never_stored_in(const Output& output);

Diagnostic mismatch(const Comparison& comparison, const std::string& origin);

/// The same for the whole UB, naming the tiles in which it differs.
Diagnostic ub_mismatch(const Comparison& comparison, const Blob& ub, const Blob& image,
                       const std::vector<MapEntry>& map, const std::string& origin);

}  // namespace tilesim::harness
