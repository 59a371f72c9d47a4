// How the scalars of a trace keep their marks and bounds, and what it means if one decides something.
#include "interp/interpreter.hpp"

namespace tilesim::interp {
namespace {

lanes::Interval bounds_of(const Interpreter& in, Slot slot) {
  const Elem elem = in.type(slot).elem;
  return lanes::Planes(elem, in.scalar(slot).value_or(0), in.shadow(slot)).as(elem);
}

/// Of the result of an op on scalars, of which some are marked. An integer that they decide is exact.
lanes::Shadow shadow_of_result(const Interpreter& in, const Node& node, lanes::Mark mark) {
  const Slot first = node.operands[0];
  const Elem elem = in.type(node.results[0]).elem;
  if (node.op->name == "arith.select" && in.shadow(first).mark == 0)
    return in.shadow(node.operands[in.scalar(first) != 0 ? 1 : 2]);
  if (node.op->name == "arith.fptosi")
    return shadow_of(elem, mark,
                     lanes::bound({Rounding::toward_zero}, in.type(first).elem, elem, bounds_of(in, first)));
  return {with_form(mark, lanes::Form::none)};
}

bool has_only_its_place_open(const ir::Type& result) {
  return result.is_memory() && std::ranges::count(result.shape, dynamic) == 0;
}

}  // namespace

void Interpreter::set_shadow(Slot slot, const lanes::Shadow& shadow) {
  if (shadow.mark != 0) shadows_.resize(values.size());
  if (!shadows_.empty()) shadows_[slot] = shadow;
}

lanes::Mark Interpreter::decides(Slot slot, std::string_view what) const {
  const Reporter report = {&exec.launch.findings, current};
  const lanes::Mark mark = shadow(slot).mark;
  const bool has_bounds = exec.launch.has_bounds();
  if (mark != 0 && type(slot).is_scalar() && !report.repeats(Id::approximate, what)) {
    report(Id::approximate,
           fmt::format("%{} is only approximate, and decides {}", exec.program.slots[slot]->name, what),
           {"it stems from " + exec.launch.causes.describe(mark),
            has_bounds ? "its bounds leave that open, so what depends on it is unbounded"
                       : "a device that is one ulp off there may go another way here"},
           what);
  }
  return has_bounds ? with_form(mark, lanes::Form::none) : 0;
}

void Interpreter::steers(const Node& node, Slot slot) {
  const lanes::Mark mark = decides(slot, "a branch or a loop");
  if (mark == 0) return;
  core->go_astray(mark);
  // The device may also store where this run does not.
  for_each_within(node, [&](const Node& inner) {
    for (std::size_t role = 0; inner.instruction != nullptr && role < inner.operands.size(); ++role) {
      const Slot target = inner.operands[role];
      if (target == no_slot || !inner.instruction->roles[role].is_out || !type(target).is_memory()) continue;
      for (const Slot argument : exec.program.body.arguments) {
        if (!type(argument).is_memory() || exec.sites.family[argument] != exec.sites.family[target]) continue;
        GlobalBuffer& buffer = exec.launch.memory.buffers[view(argument, type(argument).kind).buffer];
        buffer.go_astray(mark);
        buffer.mark_if_astray();
      }
    }
  });
}

/// Instructions, regions and local arrays see to their own marks.
void Interpreter::follow_marks(const Node& node) {
  if (node.instruction != nullptr || !node.bodies.empty() || node.op->name.starts_with("pto.local_array"))
    return;
  const bool has_result = node.results.size() == 1;
  const bool computes = has_result && type(node.results[0]).is_scalar();
  lanes::Mark highest = 0;
  for (const Slot operand : node.operands)
    highest = std::max(highest,
                       computes ? shadow(operand).mark : decides(operand, "an address, an extent or a flag"));
  if (computes) {
    set_shadow(node.results[0], highest != 0 && exec.launch.has_bounds()
                                    ? shadow_of_result(*this, node, highest)
                                    : lanes::Shadow{highest});
  } else if (has_result && has_only_its_place_open(type(node.results[0]))) {
    set_shadow(node.results[0], {highest});
  } else if (highest != 0) {
    core->go_astray(highest);
  }
}

}  // namespace tilesim::interp
