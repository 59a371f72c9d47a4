// The bit-exact diff.
#pragma once

#include <functional>

#include "data/data_file.hpp"

namespace tilesim::harness {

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
};

/// Says whether a difference is one that `diff` ignores.
using Exception = std::function<bool(const Comparison::Difference&)>;

/// The arrays are equally long.
Comparison compare(std::string name, const Array& got, const Array& want, const Exception& ignores = {});

/// The part of a golden that stands for the output. Fails if its size does not fit.
Array golden_for(const run::Output& output, std::string_view name, const Data& golden,
                 const std::string& origin);

Diagnostic mismatch(const Comparison& comparison, const std::string& origin);

/// The same for the whole UB, naming the tiles in which it differs.
Diagnostic ub_mismatch(const Comparison& comparison, const Blob& ub, const Blob& image,
                       const std::vector<run::MapEntry>& map, const std::string& origin);

}  // namespace tilesim::harness
