#include "api/executable.hpp"
#include "api/doubts.hpp"

#include <numeric>

#include "api/batches.hpp"
#include "api/cores.hpp"
#include "base/text.hpp"
#include "numeric/comparison.hpp"
#include "numeric/recast.hpp"
#include "program/compiler_rules.hpp"

namespace tilesim::api {
namespace {

/// Runs `work`, and turns an error that ends it into a finding. Returns whether it finished.
template <typename Work>
bool finishes(Findings& findings, const Work& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    findings.add(error.diagnostic, error.diagnostic.message);
    return false;
  }
}

/// The input with elements of its port's type.
Input recast_input(Input input, const Port& port) {
  const std::string subject = "%" + port.name;
  const bool is_scalar = port.kind == Port::Kind::scalar;
  const Array array =
      is_scalar ? Array::zeros(elem_of(port), 1) : recast(input.dtype, input.bytes, elem_of(port), subject);
  if (is_scalar) array.set(0, recast_scalar(input.dtype, input.bytes, array.elem, subject));
  require(port.dtype != "i1" || array.at(0) <= 1, Id::bad_input, "{} is an i1, so it must be 0 or 1",
          subject);
  input.is_untyped |= input.dtype.ends_with('8') && size_of(array.elem) > 1;
  if (array.bytes.data() != input.bytes.data())
    std::tie(input.bytes, input.owner) = std::pair(array.bytes.view(), array.bytes.owner());
  return input;
}

/// A kernel may store a few rows into a huge generated cache, which nobody should pay for unasked.
bool is_costly_result(const interp::Execution& exec, const interp::Named& port) {
  if (!port.is_implied || !port.type().is_memory()) return false;
  const Input* const input = exec.job.input(port.slot);
  return input != nullptr && input->generator &&
         exec.launch.memory.buffers[exec.buffer_of(port.slot)].size() > 16 * limits::mib;
}

/// Each finding goes on the timeline, also one that ends the run.
std::vector<interp::MarkedOutput> run_marking_findings(interp::Execution& exec, Result& result) {
  Findings& findings = exec.launch.findings;
  findings.on_new = [&](const Diagnostic& found) { exec.launch.timeline.mark(found); };
  try {
    Cores cores(exec);
    result.stopped = cores.run();
    std::vector<interp::MarkedOutput> outputs = cores.read(result);
    return findings.on_new = nullptr, outputs;
  } catch (const Error& error) {
    std::exchange(findings.on_new, nullptr)(error.diagnostic);
    throw;
  }
}

void describe_bounds(const device::Launch& launch, std::vector<Output>& outputs) {
  const std::set<std::string_view> assumptions = launch.assumptions();
  for (Output& output : outputs) {
    if (output.bounds) output.bounds->assumptions = {assumptions.begin(), assumptions.end()};
  }
  launch.widening.report(launch.findings, [&] {
    return std::ranges::any_of(outputs, [](const Output& output) { return widths_of(output).unbounded > 0; });
  });
}

std::vector<std::string> unchecked_in(const interp::Execution& exec) {
  std::vector<std::string> checks;
  if (!exec.checks_sync() || exec.lost_track_at_line != 0) checks.emplace_back("sync");
  if (exec.lost_track_at_line != 0) checks.emplace_back("unwritten-reads");
  if (exec.has_skipped_indices) checks.emplace_back("indices");
  return checks;
}

}  // namespace

Executable::Executable(std::shared_ptr<const ParsedTrace> trace, const program::Entry& entry,
                       const Target& target)
    : function(*entry[0]), model(trace->model(function, target)), trace_(std::move(trace)) {
  finishes(findings_, [&] {
    link(program_, entry, trace_->callees, interp::op_table().known, model, findings_);
    if (!is_valid()) return;
    sites_ = program::find_sites(program_);
    const Run nothing;
    const interp::Job job = {nothing};
    interp::Execution exec(program_, sites_, interp::Mode::survey, job, model, findings_);
    interp::Interpreter(exec, {}).run();
    survey_ = std::move(exec.survey);
    for (program::Site& site : sites_.all)
      site.is_used_as_tmp = survey_.family_tmp_bytes.contains(sites_.family[site.slot]);
  });
}

void Executable::bind_buffer(const interp::Named& named, const Buffer& buffer, interp::Job& job,
                             Findings& findings) const {
  const Port port = port_of(named);
  try {
    buffer.require_fits(port);
  } catch (Error& error) {
    place(error.diagnostic, named.value->where);
    throw;
  }
  const SharedBuffer& shared = *buffer.shared_;
  job.allocations[named.slot] = shared.allocation;
  // Scratch may have any shape and type. What a user has put there is meant for its readers.
  if (port.may_be_stored_to || shared.allocation->state().was_stored_to) return;
  job.inputs.emplace(named.slot, shared.first);
  const Elem elem = elem_of(port);
  if (elem == shared.elem || !is_float(elem) || (elem == Elem::bf16 && shared.elem == Elem::u16)) return;
  findings.add(diagnose(
      Id::doubtful_data,
      fmt::format("%{} reads the bits of a buffer of {} as {}", port.name, shared.elem, elem),
      {fmt::format("if the values are meant, convert them to {} before they go into the buffer", elem)},
      named.value->where));
}

interp::Job Executable::job_of(const Run& run, Findings& findings) const {
  require(run.blocks >= 1, Id::bad_input, "the number of blocks must be at least 1, not {}", run.blocks);
  require(run.blocks <= limits::blocks, Id::limit, "{} blocks pass the limit of {}", run.blocks,
          limits::blocks);
  require(run.jobs >= 1 && run.jobs <= limits::jobs, Id::bad_input,
          "the number of jobs must be from 1 to {}, not {}", limits::jobs, run.jobs);
  require(run.max_steps <= limits::most_steps, Id::limit, "{} steps pass the limit of {}", run.max_steps,
          limits::most_steps);
  interp::Job job = {.run = run, .file = trace_->source.name()};
  for (const auto& [name, data] : run.inputs) {
    const interp::Named port = input(name);
    require(!job.inputs.contains(port.slot) && !job.allocations.contains(port.slot), Id::bad_input,
            "%{} is bound twice", port.value->name);
    require(port.type().kind != ir::Kind::multi_tile, Id::unsupported,
            "filling the multi-tile %{} is not modelled", port.value->name);
    require(port.type().is_scalar() || data.from_launch == Input::FromLaunch::no, Id::bad_input,
            "%{} is not a scalar, so it cannot be a block's number", port.value->name);
    if (data.buffer) bind_buffer(port, *data.buffer, job, findings);
    if (!data.buffer)
      job.inputs.emplace(port.slot, data.dtype.empty() ? data : recast_input(data, port_of(port)));
  }
  for (const std::string& name : run.outputs) job.outputs.push_back(output(name, run.watch.stop_at_line));
  for (const interp::Named& port : run.with_results ? results() : std::vector<interp::Named>{}) {
    // A run that is stopped may not reach its last instruction.
    if (!port.type().is_memory() && (run.watch.stop_at_line != 0 || run.watch.stop_at_nan)) continue;
    if (std::ranges::count(job.outputs, port.slot, &interp::Named::slot) == 0) job.outputs.push_back(port);
  }
  return job;
}

std::vector<Diagnostic> Executable::located(const Findings& findings) const {
  std::vector<Diagnostic> all = findings.all();
  for (Diagnostic& diagnostic : all) trace_->source.locate(diagnostic);
  return all;
}

std::vector<program::Placement> Executable::place_tiles(const interp::Job& job) const {
  std::map<Slot, bool> named;
  for (const auto& [slot, input] : job.inputs) named.emplace(sites_.family[slot], false);
  for (const interp::Named& port : job.outputs) named[sites_.family[port.slot]] = true;

  std::vector<program::Placement> placements = place(program_, sites_, survey_, named, *model.profile);
  if (!survey_.has_computed_address ||
      std::ranges::all_of(placements, [](const program::Placement& space) { return space.bytes == 0; }))
    return placements;

  // A rehearsal with only the scalar arguments finds the addresses that the trace computes.
  Run bare = {.sync = Sync::automatic, .max_steps = job.run.max_steps};
  bare.poll = job.run.poll;
  interp::Job scalars = {bare};
  std::ranges::copy_if(
      job.inputs, std::inserter(scalars.inputs, scalars.inputs.end()), [&](const auto& input) {
        return program_.type(input.first).is_scalar() && input.second.from_launch == Input::FromLaunch::no;
      });
  Findings ignored;
  program::Survey survey = survey_;
  finishes(ignored, [&] {
    interp::Execution rehearsal(program_, sites_, interp::Mode::dry, scalars, model, ignored);
    rehearsal.placements = std::move(placements);
    const bool finished = finishes(ignored, [&] { Cores(rehearsal).run(); });
    survey.addresses.merge(rehearsal.survey.addresses);
    survey.has_computed_address = rehearsal.survey.has_computed_address || !finished;
  });
  return place(program_, sites_, survey, named, *model.profile);
}

Result Executable::run(const Run& run, const device::Instruments& instruments) const {
  Findings findings = findings_;
  Result result;
  result.finished =
      is_valid() && finishes(findings, [&] {
        interp::Job job = job_of(run, findings);
        job.instruments = instruments;
        interp::Execution exec(program_, sites_, interp::Mode::real, job, model, findings);
        exec.placements = place_tiles(job);
        for (std::size_t site = 0; site < exec.placements.size(); ++site) {
          const program::Placement& space = exec.placements[site];
          exec.placed.assign(on_chip(program_.type(sites_.all[site].slot).tile.space,
                                     {space.address, space.address + space.bytes * space.copies}),
                             site);
        }
        const interp::WatchPlan plan(program_, run.watch);
        if (interp::Watcher::is_wanted(run)) exec.watch = plan;
        exec.launch.timeline.listener = run.on_event;

        std::optional<std::vector<interp::MarkedOutput>> batched = run_in_batches(exec, result);
        std::vector<interp::MarkedOutput> outputs =
            batched ? std::move(*batched) : run_marking_findings(exec, result);
        exec.settle_buffer_sizes(survey_);
        if (!result.stopped) note_doubts(exec, survey_);
        result.unchecked = unchecked_in(exec);
        result.has_met_condition = run.watch.when.empty() || exec.has_met_condition;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
          const interp::Named& port = job.outputs[i];
          if (is_costly_result(exec, port)) continue;
          if (port.type().is_memory()) outputs[i] = exec.read_back(port.slot);
          exec.launch.note_approximate(outputs[i], "%" + port.value->name, port.type().elem);
          if (outputs[i].mark != 0) outputs[i].output.bound = exec.launch.causes.bound();
          result.outputs.emplace_back(std::move(outputs[i].output)).port = port_of(port);
        }
        if (run.with_bounds) describe_bounds(exec.launch, result.outputs);
      });
  if (!result.finished) result = {};
  result.diagnostics = located(findings);
  result.status = status_of(result.diagnostics);
  return result;
}

Result Executable::lint(const Run& run) const {
  Findings findings = findings_;
  Result result;
  result.finished =
      is_valid() && finishes(findings, [&] {
        const Run nothing;
        const interp::Job literals = {nothing};
        interp::Execution compiler(program_, sites_, interp::Mode::survey, literals, model, findings);
        compiler.checks_compiler_rules = true;
        interp::Interpreter(compiler, {}).run();
        program::check_compiler_rules(program_, sites_, survey_, model, findings);

        interp::Job job = job_of(run, findings);
        for (const auto& [name, data] : run.inputs)
          require(input(name).type().is_scalar(), Id::bad_input, "lint takes only scalars, and %{} is none",
                  input(name).value->name);
        interp::Execution exec(program_, sites_, interp::Mode::dry, job, model, findings);
        exec.placements = place_tiles(job);
        Cores(exec).run();
        result.needs_data_from_line = exec.lost_track_at_line;
        result.unchecked = unchecked_in(exec);
      });
  result.diagnostics = located(findings);
  result.status = status_of(result.diagnostics);
  return result;
}

}  // namespace tilesim::api
