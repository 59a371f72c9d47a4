// What TILESIM_OPTIONS says.
#pragma once

#include "data/files.hpp"

namespace tilesim::runtime {

struct Settings {
  Target target;
  bool strict = false;
  bool log = false;
  data::Path record;
};

/// Splits the text as a shell would.
std::vector<std::string> option_words(const std::string& text);
Settings parse_settings(const std::vector<std::string>& words);

}  // namespace tilesim::runtime
