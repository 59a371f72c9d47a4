#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilesim::inline base {

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
/// Each part is trimmed.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// `text` with each control character, tab and line feed apart, replaced by `?`.
std::string printable(std::string_view text);

/// `text` in single quotes, shortened if it is long.
std::string quote(std::string_view text);

/// "1 column", "2 columns".
std::string counted(std::int64_t count, std::string_view noun);

/// A whole decimal or `0x` number, or nothing.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// The candidate that `word` is most likely a typo of, if one is near enough.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates);

/// Notes for an unknown word: the nearest candidate, then the choices.
std::vector<std::string> suggest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace tilesim::inline base
