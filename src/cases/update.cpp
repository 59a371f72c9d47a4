// `check --update`.
#include <set>

#include "base/parallel.hpp"
#include "cases/check.hpp"
#include "cases/ledger.hpp"

namespace tilesim::cases {
namespace {

/// What one run says that a golden should hold.
struct Proposal : Update {
  std::string content;
  const CaseRun* run = nullptr;
};

Proposal propose(const Path& path, const Output& output, const CaseRun& run, bool is_ub) {
  const Array now = array_of(output);
  Proposal proposal;
  proposal.path = path;
  proposal.values = now.count();
  proposal.never_stored =
      is_ub || output.port.kind == Port::Kind::scalar ? 0 : report::never_stored_in(output);
  proposal.run = &run;
  Data data = data_of(output);
  // A golden that is missing or unreadable is simply written.
  Record().attempt([&] {
    const Data old =
        is_ub ? Data{{now.elem, data::read_bytes(path)}, std::nullopt} : data::read_data(path, now.elem);
    proposal.changed = compare({}, now, report::golden_for(output, output.port.name, old, {})).mismatches;
    if (!data.shape) data.shape = old.shape;
  });
  proposal.content = is_ub ? std::string(data::as_text(output.bytes)) : data::encode_data(path, data);
  return proposal;
}

/// None, if the run has an error that its case does not list: the check that follows reports it.
std::vector<Proposal> proposals_of(const CaseRun& run, TraceCache& traces) {
  if (run.problem || !run.is_from_simulator) return {};
  const auto [record, result] = replay_for_update(run, traces);
  if (!result.finished || unlisted_error(run, record) != nullptr) return {};
  std::vector<Proposal> proposals;
  for (std::size_t i = 0; i < run.spec.goldens.size(); ++i) {
    if (const data::DataSource& source = run.spec.goldens[i].second; !source.numbers)
      proposals.push_back(propose(source.path(), result.outputs[i], run, false));
  }
  if (!run.spec.ub_golden.empty()) proposals.push_back(propose(run.spec.ub_golden, result.ub, run, true));
  return proposals;
}

/// The files that an update must leave alone, each with a case that needs it as it is.
std::map<Path, const CaseRun*> protected_files(const Selection& selection) {
  std::map<Path, const CaseRun*> files;
  for (const std::vector<CaseRun>* runs : {&selection.runs, &selection.others}) {
    for (const CaseRun& run : *runs) {
      if (run.problem) {
        Diagnostic cause = *run.problem;
        cause.notes.emplace_back(
            "nothing was updated, because it is not known which goldens this case needs");
        throw Error(cause);
      }
      const auto protect = [&](const Path& path) { files.emplace(data::identity_of(path), &run); };
      std::ranges::for_each(run.spec.input_files(), protect);
      if (run.is_from_simulator && runs == &selection.runs) continue;
      for (const auto& [name, source] : run.spec.goldens) protect(source.path());
      protect(run.spec.ub_golden);
    }
  }
  return files;
}

std::string run_title(const CaseRun& run) {
  return fmt::format("{} on {}", run.name, run.spec.target.profile);
}

}  // namespace

Replay replay_for_update(const CaseRun& run, TraceCache& traces) {
  RunSpec spec = run.spec;
  spec.goldens.clear();
  spec.ub_golden.clear();
  spec.run.with_writers = true;
  for (const auto& [name, source] : run.spec.goldens) spec.run.outputs.push_back(name);
  Replay replayed;
  replayed.record.attempt([&] { replayed = replay_case(spec, traces); });
  return replayed;
}

const Diagnostic* unlisted_error(const CaseRun& run, const Record& record) {
  const auto found = std::ranges::find_if(record.diagnostics, [&](const Diagnostic& each) {
    return each.severity == Severity::error && std::ranges::count(run.diagnostics, each.id) == 0;
  });
  return found == record.diagnostics.end() ? nullptr : &*found;
}

std::vector<Update> update_goldens(const Selection& selection, TraceCache& traces, Int jobs) {
  const std::map<Path, const CaseRun*> kept = protected_files(selection);
  std::vector<std::vector<Proposal>> by_run(selection.runs.size());
  for_each_index(length(by_run), jobs, [&](Int i) { by_run[i] = proposals_of(selection.runs[i], traces); });

  std::map<Path, const Proposal*> by_file;
  data::NewFiles files;
  Ledgers ledgers;
  std::vector<Update> changed;
  for (const std::vector<Proposal>& proposals : by_run) {
    for (const Proposal& proposal : proposals) {
      const auto [first, is_new] = by_file.try_emplace(data::identity_of(proposal.path), &proposal);
      if (first->second->content != proposal.content) {
        data::fail_in(proposal.path, Id::bad_input,
                      fmt::format("{} and {} share this golden, but their results differ",
                                  run_title(*first->second->run), run_title(*proposal.run)),
                      {"nothing was updated; give one of them its own file, under [case.on.PROFILE]"});
      }
      if (!is_new || proposal.changed == 0) continue;
      if (const auto user = kept.find(first->first); user != kept.end()) {
        data::fail_in(
            proposal.path, Id::bad_input,
            fmt::format("{} would rewrite this file, which {} uses too", run_title(*proposal.run),
                        run_title(*user->second)),
            {"nothing was updated; a file is rewritten only if it serves just the selected cases whose "
             "origin is simulator"});
      }
      data::make_folder(data::identity_of(proposal.path).parent_path());
      changed.push_back({proposal.path, proposal.values, proposal.changed, proposal.never_stored,
                         ledgers.replace(proposal.path, proposal.content, files)});
    }
  }
  ledgers.write(files);
  files.commit();
  return changed;
}

}  // namespace tilesim::cases
