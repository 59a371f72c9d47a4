#include <set>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cases/check.hpp"
#include "cli/command.hpp"
#include "golden/board_diff.hpp"

namespace tilesim::cli {
namespace {

void declare_diff(Flags& flags) {
  flags.value("profile", "P",
              "the board's profile: goldens for any other are left out, and there must be some for it");
  flags.toggle("strict", "a difference in an assumed fact, or in an unbounded element, fails too");
  flags.value("jobs,j", "N", "compare N cases at a time (default: one for each processor)");
  flags.tolerance();
  flags.report_forms();
}

/// Those for the board's profile. Fails if there is none.
std::vector<const Json*> select_entries(const Path& folder, const Json& cases,
                                        const std::vector<std::string>& profiles) {
  std::vector<const Json*> entries;
  std::set<std::string> others;
  for (const Json& entry : cases) {
    const auto named = entry.find("profile");
    if (!profiles.empty() && named != entry.end() && named->is_string() &&
        std::ranges::count(profiles, named->get<std::string>()) == 0) {
      others.insert(named->get<std::string>());
    } else {
      entries.push_back(&entry);
    }
  }
  if (entries.empty()) {
    data::fail_in(folder / "index.json", Id::bad_input,
                  others.empty() ? "this index lists no case"
                                 : fmt::format("these goldens were made for the profile {}, not for {}",
                                               join({others.begin(), others.end()}), join(profiles)));
  }
  return entries;
}

Json execute_diff(const Options& options, const Console& console) {
  const Path folder = options.operands("the folder", 1, 1)[0];
  const Tolerance tolerance = options.tolerance();
  cases::require_finished(folder);
  const Json cases = golden::read_index(folder);
  const std::vector<const Json*> entries = select_entries(folder, cases, options.profiles());
  std::vector<golden::Verdict> verdicts(entries.size());
  for_each_index(length(entries), options.jobs(),
                 [&](Int i) { verdicts[i] = golden::diff_case(folder, *entries[i], tolerance); });

  const std::vector<std::string> patterns = golden::shared_patterns(entries, verdicts);
  if (!patterns.empty())
    console.print(printable(fmt::format("What the failures share:\n  {}\n", join(patterns, "\n  "))));
  std::vector<report::Record> records;
  Int ignored = 0;
  for (golden::Verdict& verdict : verdicts) {
    report::Record& record = records.emplace_back(std::move(verdict.record));
    for (Diagnostic& diagnostic : record.diagnostics) {
      diagnostic.remedy = diagnostic.remedy == "tolerance" ? "stored bounds" : "";
    }
    advise(record);
    record.status = status_of(record.diagnostics, options.has("strict"));
    for (const Comparison& output : record.outputs) ignored += output.ignored - output.unjudged;
    if (const auto& probe = record.probe)
      console.print(printable(fmt::format("{}: {}\n  {} saw {}\n", probe->confirmed ? "confirmed" : "refuted",
                                          probe->assumption, record.name, probe->saw)));
  }
  std::ranges::move(golden::unlisted_cases(folder, cases), std::back_inserter(records));
  if (ignored > 0)
    console.print(fmt::format("ignored {}: undefined bytes, or NaN bits that are assumed\n",
                              counted(ignored, "differing element")));
  Json report = report::make_report(records);
  report["patterns"] = patterns;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i]->value("op", Json()).is_string()) report["runs"][i]["op"] = entries[i]->at("op");
  }
  constexpr Int most_explained = 20;
  print_verdicts(report, console, most_explained);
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
