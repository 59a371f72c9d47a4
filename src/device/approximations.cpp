#include "device/approximations.hpp"

#include "base/text.hpp"

namespace tilesim::device {

template <typename Matches, typename Make>
lanes::Mark ApproximateCauses::find_or_add(const Matches& matches, const Make& make) {
  const auto position = static_cast<std::size_t>(std::ranges::find_if(causes_, matches) - causes_.begin());
  if (position == causes_.size() && position < most_marks()) causes_.push_back(make());
  return static_cast<lanes::Mark>((most_marks() - std::min(position, most_marks() - 1)) * step_);
}

lanes::Mark ApproximateCauses::mark_of(const isa::Call& call, bool is_for_order) {
  const Where where = call.where;
  return find_or_add(
      [&](const Known& one) {
        return one.where == where && one.origin->op == call.name() && !one.is_earlier;
      },
      [&] {
        return Known{std::make_shared<const Origin>(
                         Origin{where.file.empty() ? file_ : std::string(where.file), where.line,
                                where.column, call.name(), call.instruction->bound(call),
                                is_for_order ? "atomic adds may come in any order, and each rounds"
                                             : call.instruction->why_approximate}),
                     where};
      });
}

lanes::Mark ApproximateCauses::mark_of(const std::shared_ptr<const Origin>& origin) {
  const Where where = {origin->line, origin->column, origin->file};
  is_bounded_ = false;
  return find_or_add(
      [&](const Known& one) { return one.where == where && one.origin->op == origin->op && one.is_earlier; },
      [&] {
        return Known{origin, where, true};
      });
}

std::string ApproximateCauses::describe(lanes::Mark mark) const {
  const auto& [origin, where, is_earlier] = known(mark);
  // The lowest mark is shared by all that came too late for one of their own.
  return fmt::format("{} at line {}{}{}", origin->op, where.line, is_earlier ? " of an earlier launch" : "",
                     mark / step_ <= 1 ? ", or a later instruction" : "");
}

void ApproximateCauses::note(Findings& findings, lanes::Mark mark, const std::string& subject, Int count,
                             Int total) const {
  if (mark == 0) return;
  // An estimate is far coarser than any other cause, so it is named wherever it stands in the run.
  const auto estimate = std::ranges::find_if(
      causes_, [](const Known& one) { return one.origin->bound && one.origin->bound->relative > 0; });
  std::string message = fmt::format("{} is only approximate in {} of {}, from {} on", subject, count,
                                    counted(total, "element"), describe(mark));
  std::string reason(origin_of(mark)->reason);
  if (estimate != causes_.end()) {
    message +=
        fmt::format("; the estimate of {} at line {} may be off by 1/{} of its value", estimate->origin->op,
                    estimate->where.line, 1 / estimate->origin->bound.value_or(Bound{}).relative);
    reason =
        "the vendor does not publish the bits of that estimate; tilesim follows a rule that gives the "
        "vendor's samples";
  }
  Reporter{&findings, known(mark).where}.note(Id::approximate, std::move(message), {std::move(reason)},
                                              subject);
}

void ApproximateCauses::follow_bound(const isa::Call& call, const Footprint& footprint, bool reads_marks) {
  const isa::Instruction& instruction = *call.instruction;
  const bool only_transfers = instruction.is_transfer && !instruction.follows_indices &&
                              std::ranges::none_of(footprint.accesses, &Access::is_atomic);
  is_bounded_ &= !reads_marks || only_transfers;
  is_bounded_ &= !adds_in_any_order(call, footprint);
  if (!instruction.approximates(call)) return;
  const std::optional<Bound> own = instruction.bound(call);
  is_bounded_ &= own.has_value();
  if (own) widen(*own);
}

void ApproximateCauses::widen(const Bound& to) {
  widest_ = {std::max(widest_.steps, to.steps), std::max(widest_.relative, to.relative),
             widest_.skips_subnormals || to.skips_subnormals};
}

bool ApproximateCauses::agrees_with(const ApproximateCauses& other) const {
  const auto [own, theirs] =
      std::ranges::mismatch(causes_, other.causes_, [](const Known& a, const Known& b) {
        return a.where == b.where && a.origin->op == b.origin->op && a.is_earlier == b.is_earlier;
      });
  return own == causes_.end() || theirs == other.causes_.end();
}

void ApproximateCauses::append(const ApproximateCauses& later) {
  for (std::size_t i = causes_.size(); i < later.causes_.size(); ++i) causes_.push_back(later.causes_[i]);
  is_bounded_ &= later.is_bounded_;
  widen(later.widest_);
}

bool adds_in_any_order(const isa::Call& call, const Footprint& footprint) {
  return call.has_bounds && is_float(call[call.instruction->typed].elem()) &&
         std::ranges::any_of(footprint.accesses, &Access::is_atomic);
}

bool prepare_marks(const isa::Call& call, const Footprint& footprint, Memories& memories,
                   ApproximateCauses& causes) {
  const auto is_marked = [&](const Access& access) {
    return memories.of(access).may_have_marks(access.bytes.hull());
  };
  bool reads_marks = false;
  for (std::size_t role = 0; role < call.instruction->roles.size(); ++role)
    reads_marks |= call.has(role) && call.operands[role].shadow.mark != 0;
  for (const Access& access : footprint.accesses)
    reads_marks = reads_marks || ((!access.writes() || access.is_atomic) && is_marked(access));
  const bool follows =
      reads_marks || call.instruction->approximates(call) || adds_in_any_order(call, footprint);
  for (const Access& access : footprint.accesses) {
    if (!access.writes()) continue;
    if (follows && !access.is_global()) memories[access.space()].expect_marks(access.bytes.hull());
    if (follows || !is_marked(access)) continue;
    access.is_global() || access.list != nullptr || access.bytes.merged().count == 1
        ? for_each_run(access, [&](Range run) { memories.of(access).set_mark(run, 0); })
        : memories[access.space()].clear_marks(access.bytes);
  }
  if (follows) causes.follow_bound(call, footprint, reads_marks);
  return follows;
}

}  // namespace tilesim::device
