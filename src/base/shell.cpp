#include "base/shell.hpp"

#include <algorithm>
#include <utility>

#include "base/integers.hpp"
#include "base/text.hpp"

namespace tilesim::inline base {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-./:=,+@%").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) {
    const std::string one(1, c);
    word += c == '\''               ? R"('\'')"
            : printable(one) == one ? one
                                    : fmt::format(R"sh('"$(printf '\{:03o}')"')sh", static_cast<int>(c));
  }
  return word + "'";
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char open_quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool was_in_word = std::exchange(is_in_word, open_quote != 0 || !trim({&c, 1}).empty());
    if (!is_in_word) continue;
    if (!was_in_word) words.emplace_back();
    if (c == '\\' && open_quote != '\'') {
      require(++at < text.size(), Id::bad_input, "it ends in a backslash");
      words.back() += text[at];
    } else if ((c == '"' || c == '\'') && (open_quote == 0 || open_quote == c)) {
      open_quote = open_quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  require(open_quote == 0, Id::bad_input, "it leaves a {} open", open_quote);
  return words;
}

}  // namespace tilesim::inline base
