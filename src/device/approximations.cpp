#include "device/approximations.hpp"

#include "base/text.hpp"

namespace tilesim::device {

lanes::Mark ApproximateCauses::mark_of(const isa::Call& call) {
  const auto is_its_own = [&](const Cause& cause) {
    return cause.where == call.where && cause.op == call.name();
  };
  const auto position = static_cast<std::size_t>(std::ranges::find_if(causes_, is_its_own) - causes_.begin());
  if (position == causes_.size() && position < most_marks)
    causes_.push_back({call.where, call.name(), call.instruction->bound(call)});
  return static_cast<lanes::Mark>(most_marks - std::min(position, most_marks - 1));
}

std::string ApproximateCauses::describe(lanes::Mark mark) const {
  const auto& [where, name, bound] = causes_[most_marks - mark];
  // The lowest mark is shared by all that came too late for one of their own.
  return fmt::format("{} at line {}{}", name, where.line, mark == 1 ? ", or a later instruction" : "");
}

void ApproximateCauses::note(Findings& findings, lanes::Mark mark, const std::string& subject, Int count,
                             Int total) const {
  if (mark == 0) return;
  // An estimate is far coarser than any other cause, so it is named wherever it stands in the run.
  const auto estimate = std::ranges::find_if(
      causes_, [](const Cause& cause) { return cause.bound && cause.bound->relative > 0; });
  std::string message = fmt::format("{} is only approximate in {} of {}, from {} on", subject, count,
                                    counted(total, "element"), describe(mark));
  std::string reason =
      "the vendor does not publish the bits of divides, roots, exp and log; tilesim rounds them correctly, "
      "and a device may be an ulp off";
  if (estimate != causes_.end()) {
    message += fmt::format("; the estimate of {} at line {} may be off by 1/{} of its value", estimate->op,
                           estimate->where.line, 1 / estimate->bound.value_or(Bound{}).relative);
    reason =
        "the vendor does not publish the bits of that estimate; tilesim follows a rule that gives the "
        "vendor's samples";
  }
  Reporter{&findings, where(mark)}.note(Id::approximate, std::move(message), {std::move(reason)}, subject);
}

void ApproximateCauses::follow_bound(const isa::Call& call, const Footprint& footprint, bool reads_marks) {
  const isa::Instruction& instruction = *call.instruction;
  const bool only_transfers = instruction.is_transfer && !instruction.follows_indices &&
                              std::ranges::none_of(footprint.accesses, &Access::is_atomic);
  is_bounded_ &= !reads_marks || only_transfers;
  if (!instruction.may_be_approximate || !is_float(call[instruction.typed].elem())) return;
  const std::optional<Bound> own = instruction.bound(call);
  is_bounded_ &= own.has_value();
  if (own)
    widest_ = {std::max(widest_.steps, own->steps), std::max(widest_.relative, own->relative),
               widest_.skips_subnormals || own->skips_subnormals};
}

bool MarkedBytes::begin_instruction(const isa::Call& call, const Footprint& footprint, Ub& ub,
                                    GlobalMemory& memory) {
  const auto marks_of = [&](const Access& access) -> RangeMap<lanes::Mark>& {
    return memory.buffers[access.buffer].approximate;
  };
  const auto is_marked = [&](const Access& access) {
    return access.tile != nullptr ? ranges_.touches(access.bytes.hull())
                                  : marks_of(access).touches(access.bytes.hull());
  };
  reads_marks = false;
  for (std::size_t role = 0; role < call.instruction->roles.size(); ++role)
    reads_marks |= call.has(role) && call.operands[role].mark != 0;
  for (const Access& access : footprint.accesses)
    reads_marks = reads_marks || ((!access.writes() || access.is_atomic) && is_marked(access));
  const bool follows =
      reads_marks || (call.instruction->may_be_approximate && is_float(call[call.instruction->typed].elem()));

  for (const Access& access : footprint.accesses) {
    if (!access.writes()) continue;
    if (follows) {
      if (access.tile != nullptr) ranges_.assign(access.bytes.hull(), true);
    } else if (is_marked(access)) {
      for_each_run(access,
                   [&](Range run) { access.tile != nullptr ? clear(run, ub) : marks_of(access).erase(run); });
    }
  }
  return follows;
}

void MarkedBytes::clear(Range bytes, Ub& ub) {
  if (!ranges_.touches(bytes)) return;
  bytes = common(bytes, {0, ub.size()});
  std::fill_n(ub.marks() + bytes.begin, bytes.size(), 0);
  ranges_.erase(bytes);
}

}  // namespace tilesim::device
