// How the scalars of a trace keep their marks and bounds, and what it means if one decides something.
#include "base/text.hpp"
#include "interp/interpreter.hpp"

namespace tilesim::interp {
namespace {

lanes::Interval bounds_of(const Interpreter& in, Slot slot) {
  const Elem elem = in.type(slot).elem;
  return lanes::Planes(elem, in.scalar(slot).value_or(0), in.shadow(slot)).as(elem);
}

/// Whether a compare gives one answer for all values within the bounds.
bool is_decided(const Interpreter& in, const Node& node) {
  const Elem elem = in.type(node.operands[0]).elem;
  const lanes::Interval a = bounds_of(in, node.operands[0]);
  const lanes::Interval b = bounds_of(in, node.operands[1]);
  const std::string* const written = node.attribute("predicate");
  const std::string_view predicate = written == nullptr ? std::string_view() : *written;
  // Across zero, the two orders of integers differ.
  const auto crosses_zero = [&](lanes::Interval x) {
    return (x.low ^ x.high) >> (8 * size_of(elem) - 1) != 0;
  };
  if (!is_float(elem) && (crosses_zero(a) || crosses_zero(b)) &&
      (is_unsigned(elem) || !predicate.starts_with('s')))
    return false;
  using enum lanes::Comparison;
  for (const auto& [ending, comparison] : {std::pair("lt", lt), {"ge", lt}, {"le", le}, {"gt", le}}) {
    if (predicate.ends_with(ending)) return decide(comparison, elem, a, b).has_value();
  }
  return decide(eq, elem, a, b).has_value();
}

/// Of the result of an op on scalars, of which some are marked. An integer that they decide is exact.
lanes::Shadow shadow_of_result(const Interpreter& in, const Node& node, lanes::Mark mark) {
  using lanes::Op;
  static const std::map<std::string_view, Op> as_lanes = {
      {"arith.addi", Op::add},      {"arith.subi", Op::subtract}, {"arith.muli", Op::multiply},
      {"arith.maxsi", Op::max},     {"arith.minsi", Op::min},     {"arith.addf", Op::add},
      {"arith.subf", Op::subtract}, {"arith.mulf", Op::multiply}, {"arith.divf", Op::divide}};
  const std::string& name = node.op->name;
  const Slot first = node.operands[0];
  const Elem from = in.type(first).elem;
  const Elem elem = in.type(node.results[0]).elem;
  const lanes::Shadow open = {with_form(mark, lanes::Form::none)};
  if (name == "arith.select" && in.shadow(first).mark == 0)
    return in.shadow(node.operands[in.scalar(first) != 0 ? 1 : 2]);
  if (in.type(first).kind != ir::Kind::number || is_unsigned(from)) return open;
  if (name == "arith.cmpi" || name == "arith.cmpf") return is_decided(in, node) ? lanes::Shadow() : open;
  if (const auto op = as_lanes.find(name); op != as_lanes.end())
    return shadow_of(elem, mark,
                     bound(op->second, {}, elem, bounds_of(in, first), bounds_of(in, node.operands[1])));
  if (name == "arith.fptosi")
    return shadow_of(elem, mark, lanes::bound({Rounding::toward_zero}, from, elem, bounds_of(in, first)));
  if (name == "arith.sitofp" || name == "arith.extf" || name == "arith.truncf")
    return shadow_of(elem, mark, lanes::bound({}, from, elem, bounds_of(in, first)));
  return open;
}

bool has_only_its_place_open(const ir::Type& result) {
  return result.is_memory() && std::ranges::count(result.shape, dynamic) == 0;
}

}  // namespace

void Interpreter::set_shadow(Slot slot, const lanes::Shadow& shadow) {
  if (shadow.mark != 0) shadows_.resize(exec.program.slots.size());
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
  // Once a path is open, any later condition may follow from it.
  const lanes::Mark mark =
      std::max(decides(slot, "a branch or a loop"), core ? core->stray_mark() : lanes::Mark{0});
  if (mark == 0) return;
  core->go_astray(mark);
  lose_targets(node, mark);
}

void Interpreter::lose_targets(const Node& node, lanes::Mark mark) {
  if (!lost_targets_.insert(&node).second) return;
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

/// Regions, branches, arrays and structs see to their own marks, and instructions to those of what they
/// write.
void Interpreter::follow_marks(const Node& node) {
  if (node.instruction != nullptr) {
    lanes::Mark open = core->stray_mark();
    for (const Slot operand : node.operands)
      open = operand != no_slot && type(operand).is_memory() ? std::max(open, shadow(operand).mark) : open;
    if (open != 0) lose_targets(node, open);
    return;
  }
  if (!node.bodies.empty() || !node.op->successors.empty() ||
      (!node.operands.empty() && type(node.operands[0]).holds_scalars()))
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
