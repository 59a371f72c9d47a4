// A compiler's command line, sorted by the steps that need each word.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "data/files.hpp"

namespace tilesim::compiler {

using Words = std::vector<std::string>;

/// `origin` names the file or the variable that holds the text.
Words words_of(const std::string& origin, std::string_view text);

struct Item {
  enum class Kind : std::uint8_t {
    source,        ///< C++, which may hold launches.
    header,        ///< To be precompiled.
    input,         ///< Any other file.
    preprocessor,  ///< The rest are flags.
    dependencies,
    linker,
    output,  ///< `-o`, and those that choose the last step.
    general,
  };

  Kind kind;
  Words words;
  std::string language = {};  ///< Of a file: what `-x` says, or must say.

  [[nodiscard]] bool is_file() const { return kind <= Kind::input; }
};

/// The vendor compiler's own flags become macros, or are dropped, and so are its libraries.
struct CommandLine {
  explicit CommandLine(const Words& words);

  [[nodiscard]] bool has(std::string_view flag) const;
  /// The value of a flag that takes one; empty without it.
  [[nodiscard]] std::string value(std::string_view flag) const;
  [[nodiscard]] bool has_any(Item::Kind kind) const {
    return std::ranges::count(items, kind, &Item::kind) > 0;
  }
  [[nodiscard]] bool only_preprocesses() const { return has("-E") || has("-M") || has("-MM"); }
  [[nodiscard]] bool links() const;
  [[nodiscard]] bool has_cpp() const { return has_any(Item::Kind::source) || has_any(Item::Kind::header); }

  std::vector<Item> items;
  bool has_chip = false;
  /// If the target has both types of core: the flags that turn the vector cores' macros into the cube core's.
  Words to_cube;
  bool is_always_mixed = false;  ///< If not, only the kernels that need the cube core are.
};

}  // namespace tilesim::compiler
