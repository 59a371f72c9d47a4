#pragma once

#include <string>
#include <string_view>

#include "base/integers.hpp"
#include "base/source.hpp"

namespace tilesim::ir {

/// Reads words and punctuation on demand, because `16x0x8` and `0x8` only differ by where they stand.
/// The position always rests on a token: blanks and comments are passed after each one.
class Scanner {
 public:
  explicit Scanner(const Source& source);

  [[nodiscard]] bool at_end() const { return position_ >= text_.size(); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const;
  [[nodiscard]] bool at(std::string_view punctuation) const {
    return text_.substr(position_).starts_with(punctuation);
  }
  [[nodiscard]] bool at_digit() const { return peek() >= '0' && peek() <= '9'; }
  [[nodiscard]] bool starts_line() const { return starts_line_; }
  [[nodiscard]] Where where() const { return source_->where(position_); }
  /// The identifier here, or nothing.
  [[nodiscard]] std::string_view peek_word() const;

  bool accept(std::string_view punctuation);
  bool accept_word(std::string_view word);
  void expect(std::string_view punctuation);
  void expect_word(std::string_view word);

  /// An identifier, which may be quoted.
  std::string_view word(std::string_view what);
  /// What follows a sigil such as `%` or `@`.
  std::string_view name(char sigil);
  /// `%name` or `%name#1`.
  std::string_view value_name();
  std::string_view string();
  /// The text of an integer or float literal.
  std::string_view number();
  /// Decimal digits only.
  Int decimal();

  /// Passes one token, or one `(...)`, `[...]` or `{...}` with all that is in it.
  void skip();
  /// Passes any text, up to and with `end`.
  void skip_past(std::string_view end);
  /// Passes `<...>` with all that is in it, and returns the inside.
  std::string_view angled();

  /// "expected WHAT, found ...".
  [[noreturn]] void expected(std::string_view what) const;

  /// Counts one level of nesting for as long as it lives.
  class Nested {
   public:
    explicit Nested(Scanner& scanner);
    ~Nested() { --scanner_.depth_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    Scanner& scanner_;
  };

 private:
  std::string_view take(std::size_t count);
  [[nodiscard]] std::size_t word_end(std::size_t from, bool with_dash) const;

  const Source* source_;
  std::string_view text_;
  std::size_t position_ = 0;
  bool starts_line_ = true;
  int depth_ = 0;
};

}  // namespace tilesim::ir
