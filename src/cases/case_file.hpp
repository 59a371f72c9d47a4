#pragma once

#include "cases/replay.hpp"

namespace tilesim::cases {

// The names of the case files that tilesim writes.
inline constexpr std::string_view golden_case_file = "golden.case.toml";
inline constexpr std::string_view recorded_case_file = "recorded.case.toml";

/// One case on one profile.
struct CaseRun {
  std::string name;
  Path file;
  Where where;
  RunSpec spec;
  std::vector<std::string> diagnostics;  ///< The ids that must appear.
  bool is_from_simulator = false;
  std::optional<Diagnostic> problem;  ///< The case or its file is wrong, so it cannot run.
};

struct CaseFile {
  std::vector<CaseRun> runs;
  std::string text;
};

/// A wrong case, or a file that cannot be read, gives one run with a `problem`.
CaseFile read_case_file(const Path& path);

}  // namespace tilesim::cases
