#include "isa/reduce/contests.hpp"

namespace tilesim::isa {
namespace {

/// One line's values as ranks, of which the highest wins.
struct Contest {
  /// The first other place whose value may beat the winner's, or tie with it from before it.
  [[nodiscard]] std::optional<Int> rival(Int winner, bool ties_are_plain) const {
    const auto [least, most] = ranks[winner];
    for (Int i = 0; i < length(ranks); ++i) {
      const auto [low, high] = ranks[i];
      const bool stays_behind =
          high < least || (high == least && i > winner && ties_are_plain) || (low == high && least == most);
      if (i != winner && !stays_behind) return i;
    }
    return std::nullopt;
  }

  std::vector<std::pair<Int, Int>> ranks;
  bool is_known = true;  ///< Each value is.
  bool has_nan = false;  ///< Or may have.
};

void read_contest(Contest& contest, VectorUnit& unit, Direction direction, const Span& line) {
  const Elem elem = line.elem;
  const bool saturates = unit.setup().model.saturate && elem == Elem::f16;
  const auto rank = [&](Bits x) {
    // Saturation may or may not come before the compare.
    const Int key = order_key(elem, x);
    const auto most = static_cast<Int>(f16_format.infinity() - 1);
    contest.has_nan |= is_nan(elem, x) || (saturates && std::abs(key) > most);
    return direction == Direction::max ? key : -key;
  };
  contest.ranks.clear();
  contest.is_known = true;
  contest.has_nan = false;
  unit.visit_bounds(line, [&](lanes::Interval ends) {
    contest.ranks.emplace_back(std::minmax({rank(ends.low), rank(ends.high)}));
    contest.is_known &= ends.is_point();
    // The two zeros rank alike here, but not on every device.
    if (!ends.is_point() && contest.ranks.back().first == contest.ranks.back().second)
      --contest.ranks.back().first;
    contest.has_nan |= !is_float(elem) && ends == lanes::unbounded(elem);
  });
}

}  // namespace

Contests::Contests(Context& ctx, Direction direction, const Span& lines, std::string_view line,
                   std::string_view place)
    : ctx_(ctx) {
  const Elem elem = lines.elem;
  Contest contest;
  Int open = 0;
  std::string example;
  for (Int row = 0; row < lines.rows; ++row) {
    const Span own = lines.row(row);
    if (!ctx.unit.has_marks(own, own)) continue;
    read_contest(contest, ctx.unit, direction, own);
    const auto best_by = [&](auto end) {
      return std::ranges::max_element(contest.ranks, {}, end) - contest.ranks.begin();
    };
    const Int winner = best_by(&std::pair<Int, Int>::first);
    const std::optional<Int> rival =
        contest.rival(winner, !is_float(elem) || contest.ranks[winner].first != 0);
    Outcome& outcome = outcomes_.emplace_back(
        Outcome{row, ctx.unit.mark_of(own), !contest.is_known && (rival || contest.has_nan)});
    const lanes::Interval sure = ctx.unit.bounds_at(own, 0, winner);
    const lanes::Interval possible = ctx.unit.bounds_at(own, 0, best_by(&std::pair<Int, Int>::second));
    outcome.value = direction == Direction::max ? lanes::Interval{sure.low, possible.high}
                                                : lanes::Interval{possible.low, sure.high};
    if (is_float(elem) && format_of(elem).is_zero(outcome.value.low))
      outcome.value.low = format_of(elem).sign();
    if (is_float(elem) && format_of(elem).is_zero(outcome.value.high)) outcome.value.high = 0;
    if (contest.has_nan) outcome.value = lanes::unbounded(elem);
    if (!outcome.is_open || open++ > 0) continue;
    example =
        contest.has_nan || !rival
            ? fmt::format("{} {} has a value that is unbounded or not a number, so a board may choose any {}",
                          line, row, place)
            : fmt::format("the two best values of {} {} overlap, so a board may choose {} {} or {}", line,
                          row, place, std::min(winner, *rival), std::max(winner, *rival));
  }
  ctx.leave_open(open, line, example);
}

void Contests::settle_indices(const Span& indices) const {
  for (const Outcome& outcome : outcomes_)
    ctx_.unit.put_shadow(indices, outcome.line, 0,
                         {outcome.is_open || ctx_.operands_overlap ? outcome.mark : lanes::Mark{0}});
}

void Contests::settle_values(const Span& values) const {
  for (const Outcome& outcome : outcomes_)
    ctx_.unit.put_shadow(values, outcome.line, 0,
                         shadow_of(values.elem, outcome.mark,
                                   ctx_.operands_overlap ? lanes::unbounded(values.elem) : outcome.value));
}

}  // namespace tilesim::isa
