#include "cases/check.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"

namespace tilesim::cli {
namespace {

void declare_check(Flags& flags) {
  flags.value("profile", "P", "only the cases for this profile, or for a comma list of them");
  flags.repeated("filter", "TEXT", "only the cases whose name contains TEXT, or matches it as a glob");
  flags.repeated("case", "NAME", "only the cases with just this name");
  flags.value("jobs,j", "N", "run N cases at a time (default: one for each processor)");
  flags.value("shard", "I/N", "only every Nth run, from the Ith on; join the reports with merge");
  flags.toggle("update", "first rewrite the goldens whose origin is simulator");
  flags.toggle("strict", "warnings that a case does not list fail it");
  flags.report_forms();
}

report::Shard parse_shard(const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  const Int index = parse_integer(parts.front()).value_or(0);
  const Int count = parse_integer(parts.back()).value_or(0);
  require(parts.size() == 2 && index >= 1 && index <= count, Id::bad_input,
          "--shard takes I/N with I from 1 to N, not {}", quote(text));
  return {index, count, 0, {}};
}

Json execute_check(const Options& options, const Console& console) {
  cases::CheckOptions check = {options.operands("the folder or case file", 1, console::any_number),
                               options.profiles(),
                               options.all("filter"),
                               {},
                               options.jobs(),
                               options.has("strict"),
                               options.all("case"),
                               options.has("update")};
  if (options.has("shard")) check.shard = parse_shard(options.text("shard"));
  const cases::Selection selection = select_cases(check);
  cases::TraceCache traces;
  if (check.will_update) {
    for (const auto& [path, values, changed, never_stored, kept] :
         update_goldens(selection, traces, check.jobs)) {
      const std::string all = counted(values, "value");
      console.print(
          printable(fmt::format("updated {}: {}{}{}\n", path.string(),
                                changed ? fmt::format("{} of {} changed", *changed, all) : all + ", all new",
                                never_stored > 0 ? fmt::format("; {} never stored", never_stored) : "",
                                kept ? "; the old one is kept as " + kept->filename().string() : "")));
    }
  }

  Json::array_t runs(selection.runs.size());
  {
    console::Progress progress(length(runs));
    for_each_index(length(runs), check.jobs, [&](Int i) {
      report::Record record =
          check_case(selection.runs[i], traces, check.strict, options.has("json") || options.has("html"));
      advise(record, true);
      progress.advance(record.status != Status::pass);
      runs[i] = to_json(record);
    });
  }
  Json report = report::make_report(Json(std::move(runs)), selection.shard);
  print_verdicts(report, console);
  return report;
}

}  // namespace

void print_verdicts(const Json& report, const Console& console, Int most_explained) {
  Int with_findings = 0;
  for (const Json& run : report.at("runs")) {
    const Status status = report::status_in(run);
    if (status != Status::pass)
      console.print(printable(
          fmt::format("{} {}\n", status == Status::fail ? "FAIL" : "INVALID", report::title_of(run))));
    const std::vector<Diagnostic> findings = report::unexpected_in(run);
    if (!findings.empty() && ++with_findings > most_explained) continue;
    for (Diagnostic finding : findings) {
      finding.notes.push_back("in " + report::title_of(run));
      Console::report(finding);
    }
    for (const std::string& command : run.value("reproduce", Notes{}))
      console.print(printable(fmt::format("  reproduce: {}\n", command)));
  }
  if (with_findings > most_explained)
    console.print(fmt::format("only the first {} are explained here; --json and --junit explain all\n",
                              most_explained));
  console.print(report::summary_text(report));
}

const Command check_command = {"check",
                               "PATH... [FLAGS]",
                               "Run every *.case.toml under the paths, on each of its profiles.",
                               "tilesim check traces --jobs 2 --junit report.xml",
                               declare_check,
                               execute_check};

}  // namespace tilesim::cli
