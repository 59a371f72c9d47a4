// A command takes options and returns a report. `main` writes that, and turns it into the exit code.
#pragma once

#include "console/console.hpp"
#include "console/options.hpp"
#include "report/report.hpp"

namespace tilesim::cli {

using console::Console;
using console::Flags;
using console::Options;
using data::Path;
using report::Json;

struct Command {
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  std::string_view example;
  void (*declare)(Flags& flags);
  Json (*execute)(const Options& options, const Console& console);
};

extern const Command run_command, lint_command, check_command, golden_command, diff_command, merge_command,
    profiles_command, explain_command;

/// Adds to each diagnostic the flag, or the key of a case, that would mend it.
void advise(report::Record& record, bool is_of_a_case = false);

/// What failed and why, then the summary by profile. Past `most_explained` runs, only their names are given.
void print_verdicts(const Json& report, const Console& console, Int most_explained = limits::most_steps);

}  // namespace tilesim::cli
