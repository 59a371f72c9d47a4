#include <set>

#include "base/text.hpp"
#include "cli/command.hpp"

namespace tilesim::cli {
namespace {

void declare_lint(Flags& flags) {
  flags.target("one profile, a comma list or all (default: the trace's target)");
  flags.value("func", "NAME", "only this function");
  flags.value("max-steps", "N", "stop following a runaway loop after N steps");
  flags.toggle("strict", "warnings fail");
}

struct FileVerdict {
  harness::Record record;
  Json functions = Json::array();
  int needs_data_from_line = 0;
  std::set<std::tuple<int, int, std::string>> seen;  ///< A callee's findings come up again in each caller.

  void add(const ir::Function& function, const Profile& profile, run::Linted result, bool names_profile,
           bool strict) {
    std::vector<Diagnostic>& diagnostics = result.diagnostics;
    if (needs_data_from_line == 0) needs_data_from_line = result.needs_data_from_line;
    functions.push_back({{"name", function.name},
                         {"profile", profile.name},
                         {"status", harness::name_of(status_of(diagnostics, strict))}});
    for (Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.id == name_of(Id::unsupported))
        functions.back()["unsupported"].push_back(diagnostic.message);
      if (names_profile) diagnostic.notes.push_back(fmt::format("first found on {}", profile.name));
      if (seen.emplace(diagnostic.line, diagnostic.column, diagnostic.message).second)
        record.diagnostics.push_back(std::move(diagnostic));
    }
  }
};

void lint_file(const Path& path, const Options& options, const harness::RunSpec& spec,
               std::vector<std::string> profiles, FileVerdict& linted) {
  const std::unique_ptr<run::Trace> trace = harness::load_trace(path);
  const ir::Function* const only = options.has("func") ? &trace->function(options.text("func")) : nullptr;
  if (profiles.empty()) profiles.emplace_back();
  for (const ir::Function& function : trace->module.functions) {
    if (!function.has_body || (only != nullptr && only != &function)) continue;
    for (const std::string& name : profiles) {
      const Profile& profile = trace->profile(function, name);
      const run::Kernel kernel(*trace, function, {&profile, spec.target.semantics, spec.target.saturate},
                               true);
      linted.add(function, profile, kernel.lint(spec.max_steps), profiles.size() > 1, options.has("strict"));
      if (profiles.size() == 1) linted.record.profile = profile.name;
    }
  }
}

Json execute_lint(const Options& options, const Console& console) {
  const harness::RunSpec spec = options.run_spec({});
  const std::vector<std::string> profiles = options.profiles();
  Json runs = Json::array();
  for (const Path& path : options.operands("the trace", 1, any_number)) {
    FileVerdict linted;
    harness::Record& record = linted.record;
    record.name = record.file = path.string();
    record.profile = join(profiles, ",");
    record.semantics = spec.target.semantics;
    record.attempt([&] { lint_file(path, options, spec, profiles, linted); });
    record.status = status_of(record.diagnostics, options.has("strict"));
    std::ranges::for_each(record.diagnostics, Console::report);
    console.print(printable(fmt::format("{}: {}{}\n", record.name, harness::name_of(record.status),
                                        record.profile.empty() ? "" : " on " + record.profile)));
    if (linted.needs_data_from_line > 0) {
      console.print(
          fmt::format("  from line {} on, races and unwritten reads depend on run-time values; `tilesim run` "
                      "checks those\n",
                      linted.needs_data_from_line));
    }
    runs.push_back(to_json(record));
    runs.back()["functions"] = std::move(linted.functions);
  }
  return harness::make_report(std::move(runs));
}

}  // namespace

const Command lint_command = {"lint",
                              "TRACE... [FLAGS]",
                              "Parse and verify every function, and find the hazards that need no data.",
                              "tilesim lint traces/kernels/*.pto --profile a5",
                              declare_lint,
                              execute_lint};

}  // namespace tilesim::cli
