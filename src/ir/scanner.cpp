#include "ir/scanner.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace tilesim::ir {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

}  // namespace

Scanner::Scanner(const Source& source) : source_(&source), text_(source.text()) { take(0); }

char Scanner::peek(std::size_t ahead) const {
  return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
}

std::string_view Scanner::take(std::size_t count) {
  const std::string_view token = text_.substr(position_, count);
  starts_line_ = position_ + count == 0;
  position_ += token.size();
  for (;;) {
    if (is_blank(peek())) {
      starts_line_ |= peek() == '\n' || peek() == '\r';
      ++position_;
    } else if (at("//") || (peek() == '#' && (is_blank(peek(1)) || peek(1) == '#' || peek(1) == '\0'))) {
      position_ = std::min(text_.size(), text_.find_first_of("\r\n", position_));
    } else {
      return token;
    }
  }
}

std::size_t Scanner::word_end(std::size_t from, bool with_dash) const {
  const auto belongs = [&](std::size_t i) {
    const char c = peek(i);
    return is_letter(c) || is_digit(c) || c == '$' || c == '.' ||
           (with_dash && c == '-' && peek(i + 1) != '>');
  };
  while (belongs(from)) ++from;
  return from;
}

std::string_view Scanner::peek_word() const {
  return is_letter(peek()) ? text_.substr(position_, word_end(0, false)) : "";
}

bool Scanner::accept(std::string_view punctuation) {
  if (!at(punctuation)) return false;
  take(punctuation.size());
  return true;
}

bool Scanner::accept_word(std::string_view word) { return peek_word() == word && accept(word); }

void Scanner::expect(std::string_view punctuation) {
  if (!accept(punctuation)) expected(quote(punctuation));
}

void Scanner::expect_word(std::string_view word) {
  if (!accept_word(word)) expected(quote(word));
}

std::string_view Scanner::word(std::string_view what) {
  if (peek() == '"') return string();
  if (peek_word().empty()) expected(what);
  return take(peek_word().size());
}

std::string_view Scanner::name(char sigil) {
  if (peek() == sigil && peek(1) == '"') {
    ++position_;
    return string();
  }
  if (peek() != sigil || word_end(1, true) == 1) expected(fmt::format("a name that starts with '{}'", sigil));
  return take(word_end(1, true)).substr(1);
}

std::string_view Scanner::value_name() {
  std::size_t end = word_end(1, true);
  if (peek() != '%' || end == 1) expected("a value such as %name");
  if (peek(end) == '#' && is_digit(peek(end + 1))) end = word_end(end + 1, false);
  return take(end).substr(1);
}

std::string_view Scanner::string() {
  if (peek() != '"') expected("a string");
  std::size_t end = 1;
  for (; peek(end) != '"'; end += peek(end) == '\\' ? 2U : 1U) {
    if (peek(end) == '\0' || peek(end) == '\n')
      fail(Id::syntax, "this string has no closing quote", {}, where());
  }
  return take(end + 1).substr(1, end - 1);
}

std::string_view Scanner::number() {
  const std::size_t first = peek() == '-' || peek() == '+' ? 1 : 0;
  std::size_t end = word_end(first, false);
  if (end == first) expected("a number");
  const bool exponent_follows = (peek(end - 1) == 'e' || peek(end - 1) == 'E') && peek(first + 1) != 'x';
  if (exponent_follows && (peek(end) == '-' || peek(end) == '+')) end = word_end(end + 1, false);
  return take(end);
}

Int Scanner::decimal() {
  std::size_t end = 0;
  while (is_digit(peek(end))) ++end;
  if (end == 0) expected("a whole number");
  const Where start = where();
  const std::string_view digits = take(end);
  const auto value = parse_integer(digits);
  if (!value) fail(Id::limit, quote(digits) + " passes the limit of 64-bit numbers", {}, start);
  return *value;
}

void Scanner::skip_past(std::string_view end) {
  const std::size_t found = text_.find(end, position_);
  if (found == std::string_view::npos)
    fail(Id::syntax, fmt::format("this has no closing '{}'", end), {}, where());
  take(found + end.size() - position_);
}

void Scanner::skip() {
  constexpr std::string_view openers = "([{";
  constexpr std::string_view closers = ")]}";
  if (at_end() || !is_ascii(peek())) expected("more of the op");
  if (const std::size_t kind = openers.find(peek()); kind != std::string_view::npos) {
    const Nested nested(*this);
    take(1);
    while (!at_end() && closers.find(peek()) == std::string_view::npos) skip();
    expect(closers.substr(kind, 1));
  } else if (peek() == '"') {
    string();
  } else if (std::string_view("%@#!^").find(peek()) != std::string_view::npos) {
    take(word_end(1, true));
  } else {
    take(at("->") ? 2 : std::max<std::size_t>(word_end(0, false), 1));
  }
}

std::string_view Scanner::angled() {
  expect("<");
  const std::size_t begin = position_;
  for (Int open = 1; open > 1 || peek() != '>'; skip()) {
    if (at_end() || peek() == '}') expected("'>'");
    open += peek() == '<' ? 1 : peek() == '>' ? -1 : 0;
  }
  const std::string_view inside = trim(text_.substr(begin, position_ - begin));
  take(1);
  return inside;
}

void Scanner::expected(std::string_view what) const {
  Notes notes;
  std::string found = "the end of the file";
  if (!is_ascii(peek())) {
    found = "a character that is not ASCII";
    notes.emplace_back(
        "non-breaking spaces, curly quotes and full-width punctuation come from pasting; retype it");
  } else if (!at_end()) {
    found = quote(text_.substr(position_, word_end(1, false)));
  }
  if (at("..."))
    notes.emplace_back("the manual's '...' stands for a shape and a type, as in !pto.tile<16x64xf32>");
  // A file that stops short is blamed on its last token, not on the empty line after it.
  const std::size_t blamed = at_end() ? text_.find_last_not_of(" \t\r\n") + 1 : position_;
  fail(Id::syntax, fmt::format("expected {}, found {}", what, found), notes, source_->where(blamed));
}

Scanner::Nested::Nested(Scanner& scanner) : scanner_(scanner) {
  if (scanner.depth_ >= limits::nesting) {
    fail(Id::limit, fmt::format("nesting passes the limit of {} levels", limits::nesting), {},
         scanner.where());
  }
  ++scanner.depth_;
}

}  // namespace tilesim::ir
