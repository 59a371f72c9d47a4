#include "api/executable.hpp"
#include "api/doubts.hpp"

#include <numeric>

#include "base/text.hpp"
#include "numeric/recast.hpp"
#include "program/compiler_rules.hpp"

namespace tilesim::run {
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

/// One buffer for each argument that points to global memory, in order.
void add_buffers(Launch& launch) {
  for (const Slot slot : launch.program.body.arguments) {
    const ir::Value& argument = *launch.program.slots[slot];
    const Input* const input = launch.job.input(slot);
    const Int size = size_of(argument.type.elem);
    if (argument.type.is_scalar() && input != nullptr && input->from_launch == Input::FromLaunch::no)
      require(length(input->bytes) == size, Id::bad_input, "the scalar %{} needs {} bytes, not {}",
              argument.name, size, input->bytes.size());
    if (!argument.type.is_memory()) continue;
    Buffer& buffer = launch.board.memory.buffers.emplace_back(argument.name, argument.type.elem);
    buffer.may_be_stored_to = launch.sites.is_stored_to[launch.sites.family[slot]];
    launch.buffer_inputs.push_back(input);
    if (input == nullptr) continue;
    require(length(input->bytes) % size == 0, Id::bad_input,
            "{} has {} bytes, which is not a whole number of {} elements",
            input->origin.empty() ? "the input of %" + argument.name : input->origin, input->bytes.size(),
            argument.type.elem);
    if (input->generator) {
      buffer.bind(input->generator);
    } else {
      buffer.bind(buffer.may_be_stored_to && !input->owner ? Blob::copy_of(input->bytes)
                                                           : Blob::sharing(input->bytes, input->owner));
    }
  }
}

/// A buffer that no file bounds ends with its largest view, even one on a path that was not taken.
void settle_buffer_sizes(Launch& launch, const Survey& survey) {
  GlobalMemory& memory = launch.board.memory;
  for (const auto& [buffer, view] : survey.largest_views) {
    if (memory.buffers[buffer].is_fixed()) continue;
    memory.cover(view);
    launch.view_reach[buffer] = std::max(launch.view_reach[buffer], view.reach_bytes());
  }
  for (const auto& [index, furthest] : launch.board.scalar_reach) {
    const Buffer& buffer = memory.buffers[index];
    const auto views = launch.view_reach.find(index);
    if (buffer.is_fixed() || views == launch.view_reach.end() || furthest.first <= views->second) continue;
    fail(Id::out_of_range,
         fmt::format("this reaches byte {} of %{}, whose largest view ends at byte {}", furthest.first,
                     buffer.name, views->second),
         {}, furthest.second);
  }
}

std::size_t buffer_of(const Program& program, Slot wanted) {
  const auto& arguments = program.body.arguments;
  return std::count_if(arguments.begin(), std::ranges::find(arguments, wanted),
                       [&](Slot slot) { return program.type(slot).is_memory(); });
}

/// A kernel may store a few rows into a huge generated cache, which nobody should pay for unasked.
bool is_costly_result(const Launch& launch, const Named& port) {
  if (!port.is_implied || !port.type().is_memory()) return false;
  const Input* const input = launch.job.input(port.slot);
  return input != nullptr && input->generator &&
         launch.board.memory.buffers[buffer_of(launch.program, port.slot)].size() > 16 * limits::mib;
}

MarkedOutput buffer_output(Launch& launch, Slot wanted) {
  const std::size_t index = buffer_of(launch.program, wanted);
  Buffer& buffer = launch.board.memory.buffers[index];
  buffer.provide({0, buffer.size()});
  const Blob& bytes = buffer.contents().bytes;
  MarkedOutput result = {
      {{}, bytes.view(), bytes.owner(), {}, buffer.undefined.ranges(), buffer.approximate.ranges()}};
  buffer.approximate.visit({0, buffer.size()}, [&](Range /*part*/, lanes::Mark mark) {
    result.mark = std::max(result.mark, mark);
  });
  launch.buffer_writers[index].visit({0, buffer.size()}, [&](Range part, const auto& writer) {
    result.output.writers.emplace_back(part, writer);
  });
  if (!buffer.is_fixed() && buffer.may_be_stored_to)
    result.output.never_stored = (buffer.size() - buffer.stored.count()) / size_of(buffer.contents().elem);
  const ir::Type& type = launch.program.type(wanted);
  const std::vector<Int>& extents = type.kind == ir::Kind::pointer ? launch.dense_extents[index] : type.shape;
  if (std::reduce(extents.begin(), extents.end(), Bits{1}, std::multiplies()) ==
      static_cast<Bits>(buffer.contents().count()))
    result.output.extents = extents;
  return result;
}

void read_tiles(Interpreter& block, std::vector<MarkedOutput>& outputs) {
  const Job& job = block.launch.job;
  // An input that nothing uses must still fit its tile.
  for (const Site& site : block.launch.sites.all) {
    const auto* tile = std::get_if<TileHandle>(&block.values[site.slot]);
    if (tile != nullptr && site.first_use < 0 && job.inputs.contains(site.slot)) block.tiles.prepare(**tile);
  }
  for (std::size_t i = 0; i < job.outputs.size(); ++i) {
    const Named& port = job.outputs[i];
    if (port.type().is_memory()) continue;
    const Value& value = block.values[port.slot];
    if (std::holds_alternative<std::monostate>(value))
      fail(Id::bad_input, fmt::format("%{} cannot be read back: the run never reached it", port.value->name),
           {}, port.value->where);
    outputs[i] = port.type().is_scalar()
                     ? block.scalar_output(port.slot)
                     : block.tiles.read(*std::get<TileHandle>(value), port.is_implied,
                                        block.watcher ? &block.watcher->ub_writers : nullptr);
  }
}

/// Runs the blocks until one is stopped, and reads back the tiles and scalars of that one, or else of the
/// first.
std::vector<MarkedOutput> run_blocks(Launch& launch, Result& result) {
  const auto run = [&](Interpreter& block) {
    block.count_steps(launch.board.model.profile->ub_bytes / 1024 + length(launch.program.slots) / 8);
    result.stopped = block.run();
  };
  Interpreter first(launch, 0);
  std::optional<Interpreter> later;
  run(first);
  for (int index = 1; index < launch.board.blocks && !result.stopped; ++index)
    run(later.emplace(launch, index));
  std::vector<MarkedOutput> outputs(launch.job.outputs.size());
  if (launch.mode != Mode::real) return outputs;
  Interpreter& shown = later && result.stopped ? *later : first;
  read_tiles(shown, outputs);
  const Blob& image = shown.device->ub.image();
  result.ub = {{"UB", Port::Kind::memory, "u8"}, image.view(), image.owner()};
  result.map = shown.tiles.map();
  return outputs;
}

std::vector<std::string> unchecked_in(const Launch& launch) {
  std::vector<std::string> checks;
  if (!launch.checks_sync() || launch.lost_track_at_line != 0) checks.emplace_back("sync");
  if (launch.lost_track_at_line != 0) checks.emplace_back("unwritten-reads");
  if (launch.has_skipped_indices) checks.emplace_back("indices");
  return checks;
}

void note_approximate(Board& board, const ir::Value& value, const MarkedOutput& marked) {
  const Int size = size_of(value.type.elem);
  board.causes.note(board.findings, marked.mark, "%" + value.name,
                    elements_in(marked.output.approximate, size), length(marked.output.bytes) / size);
}

}  // namespace

Executable::Executable(std::shared_ptr<const ParsedTrace> trace, const ir::Function& of_function,
                       const Target& target)
    : function(of_function), model(trace->model(of_function, target)), trace_(std::move(trace)) {
  finishes(findings_, [&] {
    link(program_, function, trace_->callees, model, findings_);
    if (!is_valid()) return;
    sites_ = find_sites(program_);
    const Run nothing;
    const Job job = {nothing};
    Launch launch = launch_of(Mode::survey, job, findings_);
    Interpreter(launch, 0).run();
    survey_ = std::move(launch.survey);
    for (Site& site : sites_.all)
      site.is_used_as_tmp = survey_.family_tmp_bytes.contains(sites_.family[site.slot]);
  });
}

Launch Executable::launch_of(Mode mode, const Job& job, Findings& findings) const {
  Launch launch = {program_,
                   sites_,
                   mode,
                   job,
                   {model, findings, GlobalMemory(limits::global_memory_bytes), job.run.blocks}};
  add_buffers(launch);
  return launch;
}

Job Executable::job_of(const Run& run) const {
  require(run.blocks >= 1, Id::bad_input, "the number of blocks must be at least 1, not {}", run.blocks);
  require(run.blocks <= limits::blocks, Id::limit, "{} blocks pass the limit of {}", run.blocks,
          limits::blocks);
  require(run.max_steps <= limits::most_steps, Id::limit, "{} steps pass the limit of {}", run.max_steps,
          limits::most_steps);
  Job job = {run};
  for (const auto& [name, data] : run.inputs) {
    const Named port = input(name);
    require(!job.inputs.contains(port.slot), Id::bad_input, "%{} is bound twice", port.value->name);
    require(port.type().kind != ir::Kind::multi_tile, Id::unsupported,
            "filling the multi-tile %{} is not modelled", port.value->name);
    require(port.type().is_scalar() || data.from_launch == Input::FromLaunch::no, Id::bad_input,
            "%{} is not a scalar, so it cannot be a block's number", port.value->name);
    job.inputs.emplace(port.slot, data.dtype.empty() ? data : recast_input(data, port_of(port)));
  }
  for (const std::string& name : run.outputs) job.outputs.push_back(output(name, run.watch.stop_at_line));
  for (const Named& port : run.with_results ? results() : std::vector<Named>{}) {
    // A run that is stopped may not reach its last instruction.
    if (!port.type().is_memory() && (run.watch.stop_at_line != 0 || run.watch.stop_at_nan)) continue;
    if (std::ranges::count(job.outputs, port.slot, &Named::slot) == 0) job.outputs.push_back(port);
  }
  return job;
}

std::vector<Diagnostic> Executable::located(const Findings& findings) const {
  std::vector<Diagnostic> all = findings.all();
  for (Diagnostic& diagnostic : all) trace_->source.locate(diagnostic);
  return all;
}

std::vector<Space> Executable::place_tiles(const Job& job) const {
  std::map<Slot, bool> named;
  for (const auto& [slot, input] : job.inputs) named.emplace(sites_.family[slot], false);
  for (const Named& port : job.outputs) named[sites_.family[port.slot]] = true;
  const Int ub_bytes = model.profile->ub_bytes;
  std::vector<Space> spaces = place(program_, sites_, survey_, named, ub_bytes);
  if (!survey_.has_computed_address ||
      std::ranges::all_of(spaces, [](const Space& space) { return space.bytes == 0; }))
    return spaces;

  // A rehearsal with only the scalar arguments finds the addresses that the trace computes.
  Run bare = {.sync = Sync::automatic, .max_steps = job.run.max_steps};
  bare.poll = job.run.poll;
  Job scalars = {bare};
  std::ranges::copy_if(
      job.inputs, std::inserter(scalars.inputs, scalars.inputs.end()), [&](const auto& input) {
        return program_.type(input.first).is_scalar() && input.second.from_launch == Input::FromLaunch::no;
      });
  Findings ignored;
  Survey survey = survey_;
  finishes(ignored, [&] {
    Launch rehearsal = launch_of(Mode::dry, scalars, ignored);
    rehearsal.spaces = std::move(spaces);
    const bool finished = finishes(ignored, [&] { Interpreter(rehearsal, 0).run(); });
    survey.addresses.merge(rehearsal.survey.addresses);
    survey.has_computed_address = rehearsal.survey.has_computed_address || !finished;
  });
  return place(program_, sites_, survey, named, ub_bytes);
}

Result Executable::run(const Run& run, const Instruments& instruments) const {
  Findings findings = findings_;
  Result result;
  result.finished =
      is_valid() && finishes(findings, [&] {
        Job job = job_of(run);
        job.instruments = instruments;
        Launch launch = launch_of(Mode::real, job, findings);
        launch.spaces = place_tiles(job);
        for (std::size_t site = 0; site < launch.spaces.size(); ++site) {
          const Space& space = launch.spaces[site];
          launch.placed.assign({space.address, space.address + space.bytes * space.copies}, site);
        }
        const WatchPlan plan(program_, run.watch);
        if (Watcher::is_wanted(run)) launch.watch = plan;
        std::vector<MarkedOutput> outputs = run_blocks(launch, result);
        settle_buffer_sizes(launch, survey_);
        if (!result.stopped) note_doubts(launch, survey_);
        result.unchecked = unchecked_in(launch);
        result.has_met_condition = run.watch.when.empty() || launch.has_met_condition;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
          const Named& port = job.outputs[i];
          if (is_costly_result(launch, port)) continue;
          if (port.type().is_memory()) outputs[i] = buffer_output(launch, port.slot);
          note_approximate(launch.board, *port.value, outputs[i]);
          if (outputs[i].mark != 0) outputs[i].output.bound = launch.board.causes.bound();
          result.outputs.emplace_back(std::move(outputs[i].output)).port = port_of(port);
        }
      });
  if (!result.finished) result = {};
  result.diagnostics = located(findings);
  result.status = status_of(result.diagnostics);
  return result;
}

Result Executable::lint(const Run& run) const {
  Findings findings = findings_;
  Result result;
  result.finished = is_valid() && finishes(findings, [&] {
                      const Run nothing;
                      const Job literals = {nothing};
                      Launch compiler = launch_of(Mode::survey, literals, findings);
                      compiler.checks_compiler_rules = true;
                      Interpreter(compiler, 0).run();
                      check_compiler_rules(program_, sites_, survey_, model, findings);

                      Job job = job_of(run);
                      for (const auto& [slot, input] : job.inputs)
                        require(program_.type(slot).is_scalar(), Id::bad_input,
                                "lint takes only scalars, and %{} is none", program_.slots[slot]->name);
                      Launch launch = launch_of(Mode::dry, job, findings);
                      launch.spaces = place_tiles(job);
                      run_blocks(launch, result);
                      result.needs_data_from_line = launch.lost_track_at_line;
                      result.unchecked = unchecked_in(launch);
                    });
  result.diagnostics = located(findings);
  result.status = status_of(result.diagnostics);
  return result;
}

}  // namespace tilesim::run
