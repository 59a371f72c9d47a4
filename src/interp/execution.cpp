#include <numeric>

#include "interp/interpreter.hpp"

namespace tilesim::interp {
namespace {

Backing backing_of(const ir::Value& argument, const Input* input, bool may_be_stored_to) {
  const Elem elem = argument.type.elem;
  if (input == nullptr || input->generator) return {elem, input == nullptr ? nullptr : input->generator};
  require(length(input->bytes) % size_of(elem) == 0, Id::bad_input,
          "{} has {} bytes, which is not a whole number of {} elements",
          input->origin.empty() ? "the input of %" + argument.name : input->origin, input->bytes.size(),
          elem);
  return Backing({elem, may_be_stored_to && !input->owner ? Blob::copy_of(input->bytes)
                                                          : Blob::sharing(input->bytes, input->owner)});
}

device::Launch::Options launch_options(const Program& program, const Job& job, Mode mode) {
  return {{job.run.blocks, program.is_mixed, program.core},
          job.file,
          job.run.max_steps,
          job.run.poll,
          program.may_meet,
          job.run.with_bounds && mode == Mode::real};
}

}  // namespace

Execution::Execution(const Program& of_program, const program::Sites& of_sites, Mode in_mode,
                     const Job& of_job, const Model& model, Findings& findings)
    : program(of_program),
      sites(of_sites),
      mode(in_mode),
      job(of_job),
      float_mode(std::in_place),
      launch(model, findings, launch_options(program, job, mode)) {
  for (const Slot slot : program.body.arguments) {
    const ir::Value& argument = *program.slots[slot];
    const Input* const input = job.input(slot);
    if (argument.type.is_scalar() && input != nullptr && input->from_launch == Input::FromLaunch::no)
      require(length(input->bytes) == size_of(argument.type.elem), Id::bad_input,
              "the scalar %{} needs {} bytes, not {}", argument.name, size_of(argument.type.elem),
              input->bytes.size());
    if (!argument.type.is_memory()) continue;
    const bool may_be_stored_to = sites.is_stored_to[sites.family[slot]];
    const auto shared = job.allocations.find(slot);
    const std::size_t index = shared != job.allocations.end()
                                  ? launch.borrow(shared->second, argument.name)
                                  : launch.add(backing_of(argument, input, may_be_stored_to), argument.name);
    GlobalBuffer& buffer = launch.memory.buffers[buffers.emplace_back(index)];
    buffer.may_be_stored_to |= may_be_stored_to;
    buffer_inputs.resize(launch.memory.buffers.size(), input);
    // The views of earlier launches count too.
    if (!buffer.is_fixed() && buffer.size() > 0) view_reach[index] = buffer.size();
  }
}

Execution::Execution(const Execution& whole, const Job& of_job, Findings& findings, Range blocks)
    : program(whole.program),
      sites(whole.sites),
      mode(whole.mode),
      job(of_job),
      launch(whole.launch.model, findings, launch_options(program, job, mode)),
      placements(whole.placements),
      placed(whole.placed),
      buffers(whole.buffers),
      buffer_inputs(whole.buffer_inputs),
      view_reach(whole.view_reach) {
  launch.blocks = blocks;
  launch.memory = whole.launch.memory;
}

void Execution::take_reaches(const Execution& part) {
  for (const auto& [buffer, reach] : part.dense_reach) {
    if (reach > view_reach[buffer]) dense_extents[buffer] = part.dense_extents.at(buffer);
  }
  for (const auto reaches : {&Execution::view_reach, &Execution::row_reach}) {
    for (const auto& [buffer, reach] : part.*reaches)
      (this->*reaches)[buffer] = std::max((this->*reaches)[buffer], reach);
  }
  for (const auto& [buffer, furthest] : part.launch.scalar_reach) {
    if (furthest.first > launch.scalar_reach[buffer].first) launch.scalar_reach[buffer] = furthest;
  }
}

std::size_t Execution::buffer_for(Slot argument, std::size_t position, int block) {
  if (!sites.rings.contains(sites.family[argument]) || job.input(argument) != nullptr ||
      job.allocations.contains(argument))
    return buffers[position];
  std::map<int, std::size_t>& owners = scratch[argument];
  if (owners.contains(block)) return owners.at(block);
  // That of block 0 is kept to be read back, and that of a retired block serves again.
  const auto spare = std::ranges::find_if(owners, [&](const auto& owner) {
    return owner.first != 0 && !launch.signals.blocks.contains(owner.first);
  });
  const ir::Value& value = *program.slots[argument];
  const std::size_t index = owners[block] = block == 0 ? buffers[position]
                                            : spare != owners.end()
                                                ? owners.extract(spare).mapped()
                                                : launch.add({value.type.elem, nullptr}, value.name);
  buffer_inputs.resize(launch.memory.buffers.size());
  GlobalBuffer& buffer = launch.memory.buffers[index];
  buffer.is_private = buffer.may_be_stored_to = buffer.was_stored_to = true;
  buffer.unwritten.assign({0, limits::global_memory_bytes});
  return index;
}

std::size_t Execution::buffer_of(Slot argument) const {
  const std::vector<Slot>& all = program.body.arguments;
  return buffers[std::count_if(all.begin(), std::ranges::find(all, argument),
                               [&](Slot slot) { return program.type(slot).is_memory(); })];
}

void Execution::settle_buffer_sizes(const program::Survey& found) {
  GlobalMemory& memory = launch.memory;
  for (auto [argument, view] : found.largest_views) {
    const std::size_t buffer = view.buffer = buffers[argument];
    if (memory.buffers[buffer].is_fixed()) continue;
    memory.cover(view);
    view_reach[buffer] = std::max(view_reach[buffer], view.reach_bytes());
  }
  for (const auto& [index, furthest] : launch.scalar_reach) {
    const GlobalBuffer& buffer = memory.buffers[index];
    const auto views = view_reach.find(index);
    if (buffer.is_fixed() || views == view_reach.end() || furthest.first <= views->second) continue;
    fail(Id::out_of_range,
         fmt::format("this reaches byte {} of %{}, whose largest view ends at byte {}", furthest.first,
                     buffer.name, views->second),
         {}, furthest.second);
  }
}

MarkedOutput Execution::read_back(Slot argument) {
  const std::size_t index = buffer_of(argument);
  GlobalBuffer& buffer = launch.memory.buffers[index];
  buffer.unwritten.erase({buffer.size(), limits::global_memory_bytes});
  MarkedOutput result = launch.read_back(index, program.type(argument).elem);
  Output& output = result.output;
  if (job.allocations.contains(argument)) {
    // A later run must not change this one's result.
    const Blob copy = Blob::copy_of(output.bytes);
    std::tie(output.bytes, output.owner) = std::pair(copy.view(), copy.owner());
  } else if (!buffer.is_fixed() && buffer.may_be_stored_to) {
    output.never_stored = (buffer.size() - buffer.stored.count()) / size_of(buffer.elem());
  }
  buffer_writers[index].visit_all(
      [&](Range part, const auto& writer) { output.writers.emplace_back(part, writer); });
  const ir::Type& type = program.type(argument);
  const std::vector<Int>& extents = type.kind == ir::Kind::pointer ? dense_extents[index] : type.shape;
  if (std::reduce(extents.begin(), extents.end(), Bits{1}, std::multiplies()) ==
      static_cast<Bits>(buffer.backing.contents().count()))
    output.extents = extents;
  return result;
}

}  // namespace tilesim::interp
