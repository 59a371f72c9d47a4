#include "cases/check.hpp"
#include "cases/ledger.hpp"

#include "base/text.hpp"

namespace tilesim::cases {
namespace {

Notes advice_on_missing_golden(const CaseRun& run, TraceCache& traces) {
  if (!run.is_from_simulator) return {};
  const Record record = replay_for_update(run, traces).record;
  const Diagnostic* const cause = unlisted_error(run, record);
  if (cause == nullptr) return {"its origin is simulator, so check --update writes it"};
  return {"its origin is simulator, but it cannot be written while the run has this error:",
          to_string(*cause).substr(0, to_string(*cause).find('\n'))};
}

/// A file that is missing must not pass for the `bad-input` that a case expects, or hide behind another
/// refusal.
void require_files(const CaseRun& run, TraceCache& traces) {
  const RunSpec& spec = run.spec;
  const auto require_file = [&](const Path& path, const std::string& what, bool is_golden) {
    if (std::error_code ignored; !path.empty() && !std::filesystem::exists(path, ignored))
      data::fail_in(path, Id::bad_input, what + " is missing",
                    is_golden ? advice_on_missing_golden(run, traces) : Notes{});
  };
  const auto require_inputs = [&](const RunSpec& of) {
    require_file(of.trace, "the trace", false);
    require_file(of.ub_in, "the image of the UB", false);
    for (const auto& [name, source] : of.inputs) {
      if (data::has_data_extension(source.text)) require_file(source.path(), "the input for %" + name, false);
    }
  };
  require_inputs(spec);
  std::ranges::for_each(spec.steps, require_inputs);
  for (const auto& [name, source] : spec.goldens) {
    if (source.numbers) continue;
    data::check_data_extension(source.path());
    require_file(source.path(), "the golden for %" + name, true);
    if (!run.is_from_simulator) refuse_displacing_golden(source.path());
  }
  if (!run.is_from_simulator && !spec.ub_golden.empty()) refuse_displacing_golden(spec.ub_golden);
  require_file(spec.ub_golden, "the golden for the UB", true);
}

/// The command line refuses a bare number that could mean two things.
RunSpec with_plain_names(RunSpec spec, TraceCache& traces) {
  if (!spec.steps.empty()) return spec;
  Record().attempt([&] {
    const Kernel kernel = traces.get(spec.trace).kernel(spec.target, spec.function);
    for (auto& [name, source] : spec.inputs)
      name = parse_integer(name) ? "%" + kernel.input(name).name : name;
    for (auto& [name, source] : spec.goldens)
      name = parse_integer(name) ? "%" + kernel.output(name).name : name;
  });
  return spec;
}

Record attempt_case(const CaseRun& run, TraceCache& traces, bool wants_map) {
  Record record;
  record.profile = run.spec.target.profile;
  record.semantics = run.spec.target.semantics;
  record.attempt([&] {
    if (run.problem) throw Error(*run.problem);
    require_files(run, traces);
    record.expected = run.diagnostics;
    RunSpec spec = run.spec;
    spec.run.with_map = wants_map;
    record = replay_case(spec, traces).record;
    record.expected = run.diagnostics;
  });
  return record;
}

}  // namespace

const Trace& TraceCache::get(const Path& path) {
  std::unique_lock table_lock(mutex_);
  Entry& entry = entries_[path.native()];
  table_lock.unlock();
  const std::scoped_lock entry_lock(entry.mutex);
  try {
    if (!entry.trace && !entry.problem) entry.trace = load_trace(path);
  } catch (const Error& error) {
    entry.problem = error.diagnostic;
  }
  if (entry.problem) throw Error(*entry.problem);
  return *entry.trace;
}

Record check_case(const CaseRun& run, TraceCache& traces, bool strict, bool with_map) {
  Record record = attempt_case(run, traces, false);
  record.name = run.name;
  record.file = run.file.string();
  record.status = Status::pass;
  for (Diagnostic& diagnostic : record.diagnostics) {
    if (diagnostic.file.empty()) {
      diagnostic.file = record.file;
      std::tie(diagnostic.line, diagnostic.column) = std::pair(run.where.line, run.where.column);
    }
    if (std::ranges::count(record.expected, diagnostic.id) == 0)
      record.status = std::max(record.status, status_of(diagnostic, strict));
  }
  std::vector<std::string> absent;
  std::ranges::copy_if(record.expected, std::back_inserter(absent), [&](const std::string& id) {
    return std::ranges::count(record.diagnostics, id, &Diagnostic::id) == 0;
  });
  if (!absent.empty() && record.status != Status::invalid) {
    record.diagnostics.push_back(
        diagnose(Id::mismatch, fmt::format("the case lists {}, which did not appear", join(absent, " and ")),
                 {}, run.where));
    record.diagnostics.back().file = record.file;
    std::erase(record.expected, name_of(Id::mismatch));
    record.status = Status::fail;
  }
  if (record.status == Status::pass) return record;

  std::string command = fmt::format("tilesim check {}", shell_word(as_operand(run.file)));
  if (!run.problem)
    command += fmt::format(" --profile {} --case={}{}", record.profile, shell_word(run.name),
                           strict ? " --strict" : "");
  record.commands = {command};
  if (record.status == Status::invalid) return record;
  if (const std::string direct = run_command(with_plain_names(run.spec, traces));
      !direct.empty() && absent.empty())
    record.commands.push_back(direct + (strict ? " --strict" : ""));
  if (with_map) record.map = attempt_case(run, traces, true).map;
  return record;
}

}  // namespace tilesim::cases
