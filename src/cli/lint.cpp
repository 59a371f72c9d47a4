#include <set>

#include "base/text.hpp"
#include "cli/command.hpp"

namespace tilesim::cli {
namespace {

void declare_lint(Flags& flags) {
  flags.target("one profile, a comma list or all (default: the trace's target)");
  flags.value("func", "NAME", "only this function");
  flags.repeated("in", "NAME=NUMBER", "give a scalar argument a value, so that loops can be followed");
  flags.value("blocks", "N", "follow each of N blocks");
  flags.value("max-steps", "N", "stop following a runaway loop after N steps");
  flags.toggle("strict", "warnings fail");
}

struct FileVerdict {
  report::Record record;
  Json functions = Json::array();
  int needs_data_from_line = 0;
  std::set<std::tuple<int, int, std::string>> seen;  ///< A callee's findings come up again in each caller.

  void add(const Kernel& kernel, Result result, bool names_profile, bool strict) {
    std::vector<Diagnostic>& diagnostics = result.diagnostics;
    if (needs_data_from_line == 0) needs_data_from_line = result.needs_data_from_line;
    for (const std::string& check : result.unchecked) {
      if (std::ranges::count(record.unchecked, check) == 0) record.unchecked.push_back(check);
    }
    functions.push_back({{"name", kernel.function()},
                         {"profile", kernel.profile()},
                         {"status", report::name_of(status_of(diagnostics, strict))}});
    for (Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.id == name_of(Id::unsupported))
        functions.back()["unsupported"].push_back(diagnostic.message);
      if (names_profile) diagnostic.notes.push_back(fmt::format("first found on {}", kernel.profile()));
      if (seen.emplace(diagnostic.line, diagnostic.column, diagnostic.message).second)
        record.diagnostics.push_back(std::move(diagnostic));
    }
  }
};

void lint_file(const Path& path, const Options& options, const cases::RunSpec& spec,
               std::vector<std::string> profiles, FileVerdict& linted) {
  const Trace trace = cases::load_trace(path);
  if (profiles.empty()) profiles.emplace_back();
  std::set<std::string> unused;
  for (const auto& [name, source] : spec.inputs) unused.insert(name);
  for (const std::string& profile : profiles) {
    const Target target = {profile, spec.target.semantics, spec.target.saturate};
    for (const Kernel& kernel :
         options.has("func") ? std::vector{trace.kernel(target, spec.function)} : trace.kernels(target)) {
      // A name that only some of the functions have is meant for those.
      cases::RunSpec own = spec;
      const std::vector<Port> arguments = kernel.is_valid() ? kernel.arguments() : std::vector<Port>{};
      std::erase_if(own.inputs, [&](const auto& input) {
        const std::string_view name =
            std::string_view(input.first).substr(input.first.starts_with('%') ? 1 : 0);
        const bool is_its_own = std::ranges::count(arguments, name, &Port::name) > 0 ||
                                parse_integer(name).value_or(length(arguments)) < length(arguments);
        if (is_its_own || !kernel.is_valid()) unused.erase(input.first);
        return !is_its_own;
      });
      std::vector<Diagnostic> remarks;  // Scalars give none.
      linted.add(kernel, kernel.lint(kernel.is_valid() ? with_inputs(kernel, own, remarks) : own.run),
                 profiles.size() > 1, options.has("strict"));
      if (profiles.size() == 1) linted.record.profile = kernel.profile();
    }
  }
  if (!unused.empty())
    data::fail_in(path, Id::bad_input, "no function here has an argument named " + quote(*unused.begin()));
}

Json execute_lint(const Options& options, const Console& console) {
  const cases::RunSpec spec = options.run_spec({});
  const std::vector<std::string> profiles = options.profiles();
  Json runs = Json::array();
  for (const Path& path : options.operands("the trace", 1, console::any_number)) {
    FileVerdict linted;
    report::Record& record = linted.record;
    record.name = record.file = path.string();
    record.profile = join(profiles, ",");
    record.semantics = spec.target.semantics;
    record.attempt([&] { lint_file(path, options, spec, profiles, linted); });
    record.status = status_of(record.diagnostics, options.has("strict"));
    advise(record);
    Console::report_all(record.diagnostics, record.status);
    console.print(printable(
        fmt::format("{}: {}{}{}\n", record.name, report::name_of(record.status),
                    record.profile.empty() ? "" : " on " + record.profile,
                    record.unchecked.empty() ? "" : "; " + report::unchecked_text(record.unchecked))));
    if (linted.needs_data_from_line > 0) {
      console.print(
          fmt::format("  from line {} on, races and unwritten reads depend on run-time values; give scalars "
                      "with --in, or use `tilesim run`\n",
                      linted.needs_data_from_line));
    }
    runs.push_back(to_json(record));
    runs.back()["functions"] = std::move(linted.functions);
  }
  return report::make_report(std::move(runs));
}

}  // namespace

const Command lint_command = {"lint",
                              "TRACE... [FLAGS]",
                              "Parse and verify every function, and find the hazards that need no data.",
                              "tilesim lint traces/kernels/*.pto --profile a5",
                              declare_lint,
                              execute_lint};

}  // namespace tilesim::cli
