#include "api/doubts.hpp"

#include "base/text.hpp"

namespace tilesim::api {
namespace {

/// Row labels and decimal commas turn one column into two, which a view of one row takes without complaint.
void note_wide_inputs(const interp::Execution& exec) {
  for (const auto& [index, extents] : exec.dense_extents) {
    const Input* const input = exec.buffer_inputs[index];
    const GlobalBuffer& buffer = exec.launch.memory.buffers[index];
    if (input == nullptr || !input->shape || extents.empty()) continue;
    const auto [rows, cols] = *input->shape;
    if (std::min(rows, cols) <= 1 || cols == extents.back() ||
        exec.view_reach.at(index) != rows * size_of(buffer.elem()))
      continue;
    Diagnostic note = with_severity(
        Severity::note,
        diagnose(Id::doubtful_data,
                 fmt::format(
                     "the input of %{} is {}x{}, but its views reach only the first {} elements, row by row",
                     buffer.name, rows, cols, rows),
                 {"if one column was meant, save it without row labels and with decimal points"}));
    exec.launch.findings.add(std::move(note), buffer.name);
  }
}

/// A flat input has no shape to hold against its views, so only its length can show a wrong type.
void note_long_input(const interp::Execution& exec, const program::Survey& survey, std::size_t index) {
  const Input* const input = exec.buffer_inputs[index];
  const GlobalBuffer& buffer = exec.launch.memory.buffers[index];
  if (input == nullptr || !buffer.is_fixed() || !exec.row_reach.contains(index) ||
      (input->shape && std::min(input->shape->rows, input->shape->cols) > 1))
    return;
  Int reach = exec.row_reach.at(index);
  for (const auto& [argument, view] : survey.largest_views) {
    if (exec.buffers[argument] == index) reach = std::max(reach, view.padded_reach_bytes());
  }
  if (const auto scalar = exec.launch.scalar_reach.find(index); scalar != exec.launch.scalar_reach.end())
    reach = std::max(reach, scalar->second.first);
  if (reach == 0 || reach >= buffer.size()) return;

  const Elem elem = buffer.elem();
  Diagnostic doubt = diagnose(
      Id::doubtful_data, fmt::format("the input of %{} has {} of {}, but its views reach only the first {}",
                                     buffer.name, counted(buffer.backing.contents().count(), "element"), elem,
                                     ceil_div(reach, size_of(elem))));
  if (input->is_untyped && buffer.size() >= 2 * reach) {
    doubt.notes = {
        fmt::format("it does not say its type, and may hold a wider one than {}", elem),
        fmt::format("save it as a .npy array of {}, or cut it down to what the kernel uses", elem)};
  } else {
    doubt.severity = Severity::note;
  }
  exec.launch.findings.add(std::move(doubt), buffer.name);
}

void note_lone_block(const interp::Execution& exec) {
  if (!exec.block_query || exec.launch.crew.blocks > 1 || exec.job.run.states_blocks) return;
  Diagnostic note = with_severity(
      Severity::note, diagnose(Id::doubtful_data, "the kernel reads its block number, but only one block ran",
                               {}, *exec.block_query));
  exec.launch.findings.add(with_remedy(std::move(note), "blocks"));
}

}  // namespace

void note_doubts(const interp::Execution& exec, const program::Survey& survey) {
  note_wide_inputs(exec);
  for (std::size_t index = 0; index < exec.buffer_inputs.size(); ++index)
    note_long_input(exec, survey, index);
  note_lone_block(exec);
}

}  // namespace tilesim::api
