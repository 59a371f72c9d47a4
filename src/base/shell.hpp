// Words of a command line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilesim::inline base {

/// A word that a POSIX shell reads back unchanged, even after `printable`.
std::string shell_word(std::string_view text);

/// Blanks part the words, except in quotes or behind a backslash. Nothing is expanded.
std::vector<std::string> split_words(std::string_view text);

}  // namespace tilesim::inline base
