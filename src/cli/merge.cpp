#include "cli/command.hpp"

namespace tilesim::cli {
namespace {

Json execute_merge(const Options& options, const Console& console) {
  Json report = report::merge_reports(options.operands("the report of a shard", 1, console::any_number));
  print_verdicts(report, console);
  return report;
}

}  // namespace

const Command merge_command = {"merge",
                               "REPORT... [FLAGS]",
                               "Join the JSON reports of all the shards of one check.",
                               "tilesim merge shard-1.json shard-2.json --json all.json --html all.html",
                               [](Flags& flags) { flags.report_forms(); },
                               execute_merge};

}  // namespace tilesim::cli
