#include <set>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "golden/folder.hpp"

namespace tilesim::cli {
namespace {

void declare_diff(Flags& flags) {
  flags.value("profile", "P",
              "the board's profile: goldens for any other are left out, and there must be some for it");
  flags.toggle("strict", "a difference in an assumed fact fails too");
  flags.tolerance();
  flags.report_forms();
}

Json execute_diff(const Options& options, const Console& console) {
  const Path folder = options.operands("the folder", 1, 1)[0];
  const std::vector<std::string> profiles = options.profiles();
  std::vector<harness::Record> records;
  std::set<std::string> others;
  const harness::Tolerance tolerance = options.tolerance();
  Int ignored = 0;
  const Json cases = harness::read_index(folder);
  for (const Json& entry : cases) {
    const auto named = entry.find("profile");
    if (!profiles.empty() && named != entry.end() && named->is_string() &&
        std::ranges::count(profiles, named->get<std::string>()) == 0) {
      others.insert(named->get<std::string>());
      continue;
    }
    harness::Record record = harness::diff_case(folder, entry, tolerance);
    advise(record);
    record.status = status_of(record.diagnostics, options.has("strict"));
    for (const harness::Comparison& output : record.outputs) ignored += output.ignored;
    if (const auto& probe = record.probe) {
      console.print(printable(fmt::format("{}: {}\n  {} saw {}\n", probe->confirmed ? "confirmed" : "refuted",
                                          probe->assumption, record.name, probe->saw)));
    }
    records.push_back(std::move(record));
  }
  if (records.empty()) {
    harness::fail_in(folder / "index.json", Id::bad_input,
                     others.empty() ? "this index lists no case"
                                    : fmt::format("these goldens were made for the profile {}, not for {}",
                                                  join({others.begin(), others.end()}), join(profiles)));
  }
  std::ranges::move(harness::unlisted_cases(folder, cases), std::back_inserter(records));
  if (ignored > 0)
    console.print(fmt::format("ignored {}: undefined bytes, or NaN bits that are assumed\n",
                              counted(ignored, "differing element")));
  Json report = harness::make_report(records);
  print_verdicts(report, console);
  return report;
}

}  // namespace

const Command diff_command = {"diff",
                              "DIR [FLAGS]",
                              "Compare what a board wrote into a golden folder with the goldens.",
                              "tilesim diff board-tests --profile a2a3",
                              declare_diff,
                              execute_diff};

}  // namespace tilesim::cli
