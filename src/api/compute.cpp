// `compute` of `tilesim/ops.hpp`.
#include "api/array_operands.hpp"
#include "base/limits.hpp"
#include "device/core.hpp"
#include "device/float_mode.hpp"
#include "numeric/recast.hpp"

namespace tilesim {
namespace {

Elements elements_of(const Array& array, std::vector<Int> extents) {
  return {std::string(name_of(array.elem)), std::move(extents), array.bytes.view(), array.bytes.owner()};
}

bool writes_all_results(device::Core& core, const isa::Standalone& operation) {
  for (std::size_t role = 0; role < operation.roles().size(); ++role) {
    const Tile& tile = operation.call[role];
    if (operation.is_result(role) &&
        !core.contents.unwritten({Use::read, tile.as_nd().valid_bytes(), &tile}).empty())
      return false;
  }
  return !operation.call.instruction->reads_its_output || !operation.is_idle;
}

/// Reductions drop an axis, as numpy's do, and flat operands give a flat result. So does a flat row times
/// a matrix.
bool is_flat(const Computation& computation, const api::ArrayOperands& arrays, const isa::Role& role,
             const Tile& result) {
  const isa::Instruction& instruction = *arrays.form.instruction;
  if (instruction.lays_matrices)
    return computation.operands[std::ranges::find(arrays.roles, instruction.typed) - arrays.roles.begin()]
               .extents.size() == 1;
  return role.is_line || (result.valid_rows == 1 && computation.shape.size() < 2 &&
                          std::ranges::all_of(computation.operands, [](const Elements& operand) {
                            return operand.extents.size() < 2;
                          }));
}

}  // namespace

Computed compute(const Computation& computation) {
  const api::ArrayOperands arrays(computation);
  isa::Standalone operation = arrays.lay_out();
  isa::Call& call = operation.call;
  const std::vector<isa::Role>& roles = operation.roles();

  Findings findings;
  device::Launch launch(call.model, findings, {});
  // Clearing the part of the UB that nothing can reach would take longer than a small instruction.
  const bool may_stray = call.instruction->follows_indices || operation.uses_hidden_scratch;
  const device::DefaultFloatMode float_mode;
  Rooms rooms = call.model.profile->rooms;
  if (!may_stray) rooms[index_of(Space::ub)].bytes = operation.end;
  device::Core core(launch, {.ub_fill = 0, .rooms = rooms});
  for (std::size_t i = 0; i < computation.operands.size(); ++i) {
    const Elements& operand = computation.operands[i];
    const std::size_t role = arrays.roles[i];
    if (operand.extents.empty()) continue;
    const Elem elem = operation.has_tile(role) ? call[role].elem() : call.view(role).elem;
    const Array data = recast(operand.dtype, operand.bytes, elem, roles[role].name);
    require(data.count() == operand.extents[0] * (operand.extents.size() == 2 ? operand.extents[1] : 1),
            Id::bad_input, "the bytes of {} do not fit its extents", roles[role].name);
    if (operand.dtype == "u16" && elem == Elem::bf16 && computation.dtype.empty() && may_hold_counts(data)) {
      findings.add(
          diagnose(Id::doubtful_data,
                   fmt::format("the small integers of {} were read as the bits of bf16, not as values",
                               roles[role].name),
                   {"if they are values, convert them to bf16; if they are bits, say so with dtype"}),
          std::string(roles[role].name));
    }
    if (operation.has_tile(role)) {
      const Tile& tile = call[role];
      core.put(tile, isa::valid_shape(tile), data.bytes.data());
      core.set_written(tile.space(), {tile.storage.begin, tile.storage.end + operation.margins[role]}, true);
    } else {
      launch.add(Backing({elem, roles[role].is_out ? Blob::copy_of(data.bytes.view()) : data.bytes}),
                 std::string(roles[role].name));
    }
  }

  const device::Issued issued = core.issue(call);
  // What an instruction writes into the padding, the caller never sees.
  if (writes_all_results(core, operation)) findings.withdraw(Id::device_quirk, {}, device::footprint_topic);
  Computed computed = {.diagnostics = findings.all(),
                       .is_approximate = core.ub.may_have_marks({0, core.ub.size()})};
  computed.status = status_of(computed.diagnostics);
  for (std::size_t role = 0; role < roles.size(); ++role) {
    if (operation.is_result(role)) {
      const Tile& tile = call[role];
      const Output result = core.peek(tile).output;
      computed.is_approximate |= !result.approximate.empty();
      computed.results.push_back({std::string(name_of(tile.elem())),
                                  is_flat(computation, arrays, roles[role], tile)
                                      ? std::vector{tile.valid_rows * tile.valid_cols}
                                      : std::vector{tile.valid_rows, tile.valid_cols},
                                  result.bytes, result.owner});
    } else if (roles[role].kind == isa::Kind::counts) {
      const Array counts = Array::zeros(Elem::u16, 4);
      store_bits(counts.bytes.data(), 8, issued.result);
      computed.results.push_back(elements_of(counts, {4}));
    } else if (roles[role].is_out && roles[role].kind == isa::Kind::view) {
      computed.results.push_back(
          elements_of(launch.memory.buffers[0].backing.contents(), computation.operands.back().extents));
    }
  }
  return computed;
}

}  // namespace tilesim
