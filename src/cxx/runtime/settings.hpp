// What TILESIM_OPTIONS says.
#pragma once

#include <set>

#include "base/limits.hpp"
#include "base/seat.hpp"
#include "data/files.hpp"

namespace tilesim::runtime {

/// `LINE` or `FILE:LINE`.
struct SourceLine {
  std::string file;  ///< The end of its path. If it is empty, any file will do.
  int line = 0;

  [[nodiscard]] bool is(Where where) const;
};

struct Settings {
  Target target;
  bool strict = false;
  bool log = false;
  bool map = false;
  data::Path record;
  data::Path timeline;
  Int max_steps = limits::default_steps;
  std::vector<SourceLine> watch;
  SourceLine stop_at;
  bool stop_at_nan = false;
  std::set<Int> blocks;  ///< Those that are watched, stopped and logged. Empty for all, as is the next.
  std::set<Seat> cores;

  [[nodiscard]] bool looks_at(CoreId core) const {
    return (blocks.empty() || blocks.contains(core.block)) && (cores.empty() || cores.contains(core.seat));
  }
};

/// Splits the text as a shell would.
std::vector<std::string> option_words(const std::string& text);
/// What the words do not mention stays as it is in `settings`. A relative path starts in `folder`.
Settings parse_settings(const std::vector<std::string>& words, Settings settings = {},
                        const data::Path& folder = {});

}  // namespace tilesim::runtime
