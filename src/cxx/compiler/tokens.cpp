#include "cxx/compiler/tokens.hpp"

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <sstream>

#include "base/limits.hpp"

namespace tilesim::compiler {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

std::string unquoted(std::string_view literal) {
  std::string text;
  std::istringstream(std::string(literal)) >> std::quoted(text);
  return text;
}

}  // namespace

Tokens::Tokens(std::string_view text) : text_(text) {
  require(length(text) <= limits::preprocessed_bytes, Id::limit,
          "the preprocessed file passes the limit of {} MiB", limits::preprocessed_bytes / limits::mib);
  const auto after = [&](std::string_view end, std::size_t from) {
    return std::min(text.find(end, from), text.size()) + end.size();
  };
  std::vector<std::int32_t> open;
  bool starts_line = true;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (static_cast<unsigned char>(c) <= ' ') {
      starts_line |= c == '\n';
      ++at;
    } else if (c == '#' && starts_line) {
      at = read_directive(at);
    } else if (text.substr(at, 2) == "//") {
      at = after("\n", at) - 1;
    } else if (text.substr(at, 2) == "/*") {
      at = after("*/", at + 2);
    } else {
      const auto index = static_cast<std::int32_t>(tokens_.size());
      tokens_.push_back({static_cast<std::uint32_t>(at),
                         static_cast<std::uint32_t>(std::min(end_of_token(at), text.size()))});
      if (c == '(' || c == '[' || c == '{') open.push_back(index);
      if ((c == ')' || c == ']' || c == '}') && !open.empty()) {
        tokens_[index].partner = open.back();
        tokens_[open.back()].partner = index;
        open.pop_back();
      }
      at = tokens_.back().end;
      starts_line = false;
    }
  }
}

std::size_t Tokens::read_directive(std::size_t at) {
  const std::size_t end = std::min(text_.find('\n', at), text_.size());
  const std::string_view line = text_.substr(at, end - at);
  const std::size_t quote = line.find('"');
  int number = 0;
  if (line.starts_with("# ") && quote != std::string_view::npos &&
      std::from_chars(line.data() + 2, line.data() + quote, number).ec == std::errc())
    markers_.push_back({end, number, line.substr(quote)});
  return end;
}

/// A quote that is not closed ends with its line.
std::size_t Tokens::end_of_quoted(std::size_t at) const {
  std::size_t end = at + 1;
  while (end < text_.size() && text_[end] != text_[at] && text_[end] != '\n')
    end += text_[end] == '\\' ? 2 : 1;
  return end < text_.size() && text_[end] == text_[at] ? end + 1 : end;
}

std::size_t Tokens::end_of_token(std::size_t at) const {
  if (text_[at] == '"' || text_[at] == '\'') return end_of_quoted(at);
  const bool is_number = is_digit(text_[at]);
  std::size_t end = at;
  const auto is_alphanumeric = [&](std::size_t i) {
    return i < text_.size() && (is_letter(text_[i]) || is_digit(text_[i]));
  };
  while (is_alphanumeric(end) || (is_number && end < text_.size() &&
                                  (text_[end] == '.' || (text_[end] == '\'' && is_alphanumeric(end + 1)))))
    ++end;
  const std::string_view word = text_.substr(at, end - at);
  if (text_.substr(end, 1) == "\"" &&
      (word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R")) {
    constexpr std::size_t longest_delimiter = 16;
    const std::string_view head = text_.substr(end + 1, longest_delimiter + 1);
    const std::string closing = fmt::format("){}\"", head.substr(0, head.find('(')));
    return std::min(text_.find(closing, end), text_.size()) + closing.size();
  }
  return std::max(end, at + 1);
}

std::string_view Tokens::operator[](Int index) const {
  return index < 0 || index >= size() ? std::string_view()
                                      : text_.substr(begin(index), end(index) - begin(index));
}

bool Tokens::is_word(Int index) const {
  return !(*this)[index].empty() && is_letter((*this)[index].front()) && (*this)[index].back() != '"';
}

bool Tokens::spell(Int index, std::string_view punctuation) const {
  for (std::size_t i = 0; i < punctuation.size(); ++i) {
    if ((*this)[index + static_cast<Int>(i)] != punctuation.substr(i, 1)) return false;
  }
  return true;
}

std::string Tokens::joined(Int first, Int last) const {
  std::string text;
  for (Int i = first; i < last; ++i)
    text.append(i > first && begin(i) > end(i - 1) ? " " : "").append((*this)[i]);
  return text;
}

std::string_view Tokens::quoted_file_of(Int index) const {
  const auto next = std::ranges::upper_bound(markers_, begin(index), {}, &Marker::end);
  return next == markers_.begin() ? "" : next[-1].quoted_file;
}

Diagnostic Tokens::error_at(Int index, Id id, std::string message, Notes notes) const {
  const std::size_t at = begin(index);
  const auto next = std::ranges::upper_bound(markers_, at, {}, &Marker::end);
  const Marker marker = next == markers_.begin() ? Marker{0, 2, "\"<input>\""} : next[-1];
  const std::size_t start = text_.rfind('\n', at) + 1;
  const Int line = marker.line + std::count(text_.begin() + marker.end, text_.begin() + at, '\n') - 1;
  Diagnostic error = diagnose(id, std::move(message), std::move(notes),
                              {static_cast<int>(line), static_cast<int>(at - start) + 1});
  error.file = unquoted(marker.quoted_file);
  error.source_line = text_.substr(start, text_.find('\n', at) - start);
  return error;
}

std::vector<std::string> Tokens::files() const {
  std::vector<std::string> names;
  for (const Marker& marker : markers_) {
    if (marker.line == 1) names.push_back(unquoted(marker.quoted_file));
  }
  return names;
}

}  // namespace tilesim::compiler
