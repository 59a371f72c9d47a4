#include "api/kernel.hpp"

#include "interp/interpreter.hpp"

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

/// One buffer for each argument that points to global memory, in order.
void add_buffers(Launch& launch) {
  for (const Slot slot : launch.program.body.arguments) {
    const ir::Value& argument = *launch.program.slots[slot];
    const auto bound = launch.job.inputs.find(slot);
    const Input* input = bound == launch.job.inputs.end() ? nullptr : &bound->second;
    const Int size = size_of(argument.type.elem);
    if (argument.type.is_scalar() && input != nullptr) {
      require(input->bytes.size() == size, Id::bad_input, "the scalar %{} needs {} bytes, not {}",
              argument.name, size, input->bytes.size());
    }
    if (!argument.type.is_memory()) continue;
    Buffer& buffer = launch.memory.buffers.emplace_back(argument.name, argument.type.elem);
    buffer.may_be_stored_to = launch.sites.is_stored_to[launch.sites.family[slot]];
    if (input == nullptr) continue;
    require(input->bytes.size() % size == 0, Id::bad_input,
            "{} has {} bytes, which is not a whole number of {} elements", input->origin, input->bytes.size(),
            argument.type.elem);
    input->generator ? buffer.bind(input->generator) : buffer.bind(input->bytes);
    if (input->shape) buffer.input_shape = {input->shape->rows, input->shape->cols};
  }
}

/// A buffer that no file bounds ends with its largest view, even one on a path that was not taken.
void settle_buffer_sizes(Launch& launch, const Survey& survey) {
  for (const auto& [buffer, view] : survey.largest_views) {
    if (launch.memory.buffers[buffer].is_fixed()) continue;
    launch.memory.cover(view);
    launch.view_reach[buffer] = std::max(launch.view_reach[buffer], view.reach_bytes());
  }
  for (const auto& [index, furthest] : launch.scalar_reach) {
    const Buffer& buffer = launch.memory.buffers[index];
    const auto views = launch.view_reach.find(index);
    if (buffer.is_fixed() || views == launch.view_reach.end() || furthest.first <= views->second) continue;
    fail(Id::out_of_range,
         fmt::format("this reaches byte {} of %{}, whose largest view ends at byte {}", furthest.first,
                     buffer.name, views->second),
         {}, furthest.second);
  }
}

Output buffer_output(const Launch& launch, Slot wanted) {
  const auto& arguments = launch.program.body.arguments;
  const auto index = std::count_if(arguments.begin(), std::ranges::find(arguments, wanted),
                                   [&](Slot slot) { return launch.program.type(slot).is_memory(); });
  const Buffer& buffer = launch.memory.buffers[index];
  return {buffer.contents(), {}, {}, buffer.undefined.ranges()};
}

void read_tiles(Interpreter& block, const Job& job, Outcome& outcome) {
  // An input that nothing uses must still fit its tile.
  for (const Site& site : block.launch.sites.all) {
    const auto* tile = std::get_if<TileHandle>(&block.values[site.slot]);
    if (tile != nullptr && site.first_use < 0 && job.inputs.contains(site.slot)) block.tiles.prepare(**tile);
  }
  for (std::size_t i = 0; i < job.outputs.size(); ++i) {
    const Port& port = job.outputs[i];
    if (port.type().is_memory()) continue;
    const auto* tile = std::get_if<TileHandle>(&block.values[port.slot]);
    if (tile == nullptr)
      fail(Id::bad_input, fmt::format("%{} cannot be read back: the run never reached it", port.value->name),
           {}, port.value->where);
    outcome.outputs[i] = block.tiles.read(**tile, port.is_implied);
  }
  outcome.ub = block.tiles.ub.image();
  outcome.map = block.tiles.map();
}

}  // namespace

Kernel::Kernel(const Trace& trace, const ir::Function& function, const Model& model, bool as_lint)
    : trace_(trace), model_(model) {
  finishes(findings_, [&] {
    link(program_, function, trace.callees, model, findings_);
    if (!is_valid()) return;
    sites_ = find_sites(program_);
    const Job job;
    Launch launch{program_, sites_, model_, Mode::survey, job, findings_, {}};
    launch.checks_compiler_rules = as_lint;
    add_buffers(launch);
    Interpreter(launch, 0).run();
    survey_ = std::move(launch.survey);
    if (as_lint) check_mixed_placement();
  });
}

void Kernel::check_mixed_placement() {
  const auto placed = std::ranges::find_if(
      sites_.all, [&](const Site& site) { return site.is_allocation && site.has_address; });
  const auto unplaced = std::ranges::find_if(
      sites_.all, [&](const Site& site) { return site.is_allocation && !site.has_address; });
  if (placed == sites_.all.end() || unplaced == sites_.all.end()) return;
  findings_.add(
      diagnose(Id::compiler_rejects,
               "PTOAS would refuse this tile: it wants an address on every alloc_tile, or on none",
               {fmt::format("the tile at line {} has one", program_.slots[placed->slot]->where.line)},
               program_.slots[unplaced->slot]->where));
}

std::vector<Diagnostic> Kernel::located(const Findings& findings) const {
  std::vector<Diagnostic> all = findings.all();
  for (Diagnostic& diagnostic : all) trace_.source.locate(diagnostic);
  return all;
}

std::vector<Space> Kernel::place_tiles(const Job& job) const {
  std::map<Slot, bool> named;
  for (const auto& [slot, input] : job.inputs) named.emplace(sites_.family[slot], false);
  for (const Port& port : job.outputs) named[sites_.family[port.slot]] = true;
  const Int ub_bytes = model_.profile->ub_bytes;
  std::vector<Space> spaces = place(program_, sites_, survey_, named, ub_bytes);
  if (!survey_.has_computed_address ||
      std::ranges::all_of(spaces, [](const Space& space) { return space.bytes == 0; }))
    return spaces;

  // A rehearsal with only the scalar arguments finds the addresses that the trace computes.
  Job scalars;
  scalars.max_steps = job.max_steps;
  scalars.sync = Sync::automatic;
  std::ranges::copy_if(job.inputs, std::inserter(scalars.inputs, scalars.inputs.end()),
                       [&](const auto& input) { return program_.type(input.first).is_scalar(); });
  Findings ignored;
  Launch rehearsal{program_, sites_, model_, Mode::dry, scalars, ignored, std::move(spaces)};
  const bool finished = finishes(ignored, [&] {
    add_buffers(rehearsal);
    Interpreter(rehearsal, 0).run();
  });
  Survey survey = survey_;
  survey.addresses.merge(rehearsal.survey.addresses);
  survey.has_computed_address = rehearsal.survey.has_computed_address || !finished;
  return place(program_, sites_, survey, named, ub_bytes);
}

Outcome Kernel::run(const Job& job) const {
  Findings findings;
  Outcome outcome;
  outcome.finished = finishes(findings, [&] {
    require(job.blocks >= 1, Id::bad_input, "the number of blocks must be at least 1, not {}", job.blocks);
    require(job.blocks <= limits::blocks, Id::limit, "{} blocks pass the limit of {}", job.blocks,
            limits::blocks);
    Launch launch{program_, sites_, model_, Mode::real, job, findings, place_tiles(job)};
    for (std::size_t site = 0; site < launch.spaces.size(); ++site) {
      const Space& space = launch.spaces[site];
      launch.placed.assign({space.address, space.address + space.bytes * space.copies}, site);
    }
    add_buffers(launch);
    outcome.outputs.resize(job.outputs.size());
    for (int index = 0; index < job.blocks; ++index) {
      Interpreter block(launch, index);
      block.count_steps(model_.profile->ub_bytes / 1024 + length(program_.slots) / 8);
      block.run();
      if (index == 0) read_tiles(block, job, outcome);
    }
    settle_buffer_sizes(launch, survey_);
    for (std::size_t i = 0; i < job.outputs.size(); ++i) {
      if (job.outputs[i].type().is_memory()) outcome.outputs[i] = buffer_output(launch, job.outputs[i].slot);
    }
  });
  if (!outcome.finished) outcome = {};
  outcome.diagnostics = located(findings);
  return outcome;
}

Linted Kernel::lint(Int max_steps) const {
  if (!is_valid()) return {diagnostics()};
  Findings findings = findings_;
  int lost_track_at_line = 0;
  finishes(findings, [&] {
    Job job;
    job.max_steps = max_steps;
    Launch launch{program_, sites_, model_, Mode::dry, job, findings, place_tiles(job)};
    add_buffers(launch);
    Interpreter(launch, 0).run();
    lost_track_at_line = launch.lost_track_at_line;
  });
  return {located(findings), lost_track_at_line};
}

}  // namespace tilesim::run
