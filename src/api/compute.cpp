// `compute` of `tilesim/ops.hpp`.
#include "api/array_operands.hpp"
#include "base/limits.hpp"
#include "device/core.hpp"
#include "numeric/recast.hpp"

namespace tilesim {
namespace {

void put_into_tile(device::Core& core, const Tile& tile, Int margin, const Array& data) {
  for_each_piece(tile, isa::valid_shape(tile), [&](const Strided& to, Int offset) {
    std::copy_n(data.bytes.data() + offset, to.bytes, core.ub.write(to));
  });
  core.set_written({tile.storage.begin, tile.storage.end + margin}, true);
}

Elements elements_of(const Array& array, std::vector<Int> extents) {
  return {std::string(name_of(array.elem)), std::move(extents), array.bytes.view(), array.bytes.owner()};
}

Elements take_from_tile(const device::Core& core, const Tile& tile, bool is_flat) {
  const Array data = Array::zeros(tile.elem(), tile.valid_rows * tile.valid_cols);
  for_each_piece(tile, isa::valid_shape(tile), [&](const Strided& from, Int offset) {
    std::copy_n(core.ub.read(from), from.bytes, data.bytes.data() + offset);
  });
  return elements_of(data,
                     is_flat ? std::vector{data.count()} : std::vector{tile.valid_rows, tile.valid_cols});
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

/// Reductions drop an axis, as numpy's do, and flat operands give a flat result.
bool is_flat(const Computation& computation, const isa::Role& role, const Tile& result) {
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
  device::Launch launch = {call.model, findings, GlobalMemory(limits::global_memory_bytes)};
  // Clearing the part of the UB that nothing can reach would take longer than a small instruction.
  const bool may_stray = call.instruction->follows_indices || operation.uses_hidden_scratch;
  device::Core core(
      launch,
      {.ub_fill = 0, .spare_ub_bytes = may_stray ? 0 : operation.end - call.model.profile->ub_bytes()});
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
      put_into_tile(core, call[role], operation.margins[role], data);
    } else {
      launch.memory.buffers.emplace_back(std::string(roles[role].name), elem)
          .bind(roles[role].is_out ? Blob::copy_of(data.bytes.view()) : data.bytes);
    }
  }

  const device::Issued issued = core.issue(call);
  // What an instruction writes into the padding, the caller never sees.
  if (writes_all_results(core, operation)) findings.withdraw(Id::device_quirk, {}, device::footprint_topic);
  Computed computed = {.diagnostics = findings.all(), .is_approximate = !core.marked.empty()};
  computed.status = status_of(computed.diagnostics);
  for (std::size_t role = 0; role < roles.size(); ++role) {
    if (operation.is_result(role)) {
      computed.results.push_back(
          take_from_tile(core, call[role], is_flat(computation, roles[role], call[role])));
    } else if (roles[role].kind == isa::Kind::counts) {
      const Array counts = Array::zeros(Elem::u16, 4);
      store_bits(counts.bytes.data(), 8, issued.result);
      computed.results.push_back(elements_of(counts, {4}));
    } else if (roles[role].is_out && roles[role].kind == isa::Kind::view) {
      computed.results.push_back(
          elements_of(launch.memory.buffers[0].contents(), computation.operands.back().extents));
    }
  }
  return computed;
}

}  // namespace tilesim
