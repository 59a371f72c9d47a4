// Words of a command line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilesim {

/// A word that a POSIX shell reads back unchanged.
std::string shell_word(std::string_view text);

}  // namespace tilesim
