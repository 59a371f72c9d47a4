// Preprocessed C++ as tokens. It knows just enough to tell code from strings, comments and directives.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/integers.hpp"

namespace tilesim::compiler {

class Tokens {
 public:
  static constexpr Int none = -1;

  explicit Tokens(std::string_view text);

  [[nodiscard]] Int size() const { return length(tokens_); }
  /// A word, a number, a literal, or one character of punctuation. Empty outside the text.
  [[nodiscard]] std::string_view operator[](Int index) const;
  [[nodiscard]] std::size_t begin(Int index) const { return tokens_[index].begin; }
  [[nodiscard]] std::size_t end(Int index) const { return tokens_[index].end; }
  [[nodiscard]] bool is_word(Int index) const;
  /// Whether these characters of punctuation start here.
  [[nodiscard]] bool spell(Int index, std::string_view punctuation) const;
  /// The other bracket of a pair, or `none`.
  [[nodiscard]] Int partner(Int index) const {
    return index >= 0 && index < size() ? tokens_[index].partner : none;
  }
  /// The tokens [first, last) on one line.
  [[nodiscard]] std::string joined(Int first, Int last) const;

  /// An error at the token's line in the user's file, by the preprocessor's line markers.
  [[nodiscard]] Diagnostic error_at(Int index, Id id, std::string message, Notes notes = {}) const;
  /// That of the token, in the quotes of its line marker.
  [[nodiscard]] std::string_view quoted_file_of(Int index) const;
  /// The files that the markers name, in order.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  struct Token {
    std::uint32_t begin;
    std::uint32_t end;
    std::int32_t partner = none;
  };

  struct Marker {
    std::size_t end;  ///< Of its own line.
    int line;
    std::string_view quoted_file;
  };

  std::size_t read_directive(std::size_t at);
  [[nodiscard]] std::size_t end_of_token(std::size_t at) const;
  [[nodiscard]] std::size_t end_of_quoted(std::size_t at) const;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<Marker> markers_;
};

}  // namespace tilesim::compiler
