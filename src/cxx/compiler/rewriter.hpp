// Turns what only the vendor's compiler reads into standard C++. Every token stays on its line.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostics.hpp"

namespace tilesim::compiler {

struct Rewritten {
  std::optional<std::string> text;  ///< None if there is nothing to change.
  /// The first sign that the file goes below the PTO API. It explains a failure to compile.
  std::optional<Diagnostic> out_of_reach;
  bool is_for_the_device = false;       ///< It has a kernel or a launch, or includes the PTO API.
  std::vector<std::string> files = {};  ///< The source and all that it includes, each once.
};

/// How a file takes part in kernels for both types of core.
struct Mixing {
  enum class Copy : std::uint8_t {
    only,         ///< Both types of core have the same code.
    for_vectors,  ///< It is also the host's, and hands a cube core on to the other.
    for_cube,
  };

  std::map<std::string, bool> kernels = {};  ///< The mixed ones, each with whether it needs the cube core.
  Copy copy = Copy::only;
};

/// Takes the preprocessor's output. Fails, with the place, on a launch that it cannot read.
Rewritten rewrite(std::string_view preprocessed, const Mixing& mixing = {});

}  // namespace tilesim::compiler
