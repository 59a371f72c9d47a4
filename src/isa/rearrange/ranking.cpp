#include "isa/rearrange/ranking.hpp"

namespace tilesim::isa {

void Ranking::add(const Span& value, const Span& index) {
  VectorUnit& unit = ctx_.unit;
  elem_ = value.elem;
  entries_.push_back(
      {unit.bounds_at(value), unit.mark_of(value), unit.as_scalar(index).shadow, unit.at(index)});
}

std::vector<bool> Ranking::open_places() const {
  std::vector<bool> is_open(entries_.size());
  // Once from the front against the low ends before each record, and once from the back with the ranks
  // negated.
  for (const Int way : {1, -1}) {
    Int least = std::numeric_limits<Int>::max();
    Int least_in_doubt = least;
    for (Int n = 0; n < length(entries_); ++n) {
      const Int i = way > 0 ? n : length(entries_) - 1 - n;
      const lanes::Interval value = entries_[i].value;
      const auto [low, high] =
          std::minmax({way * lanes::rank_of(elem_, value.low), way * lanes::rank_of(elem_, value.high)});
      // Equal values that are known keep their order.
      if ((value.is_point() ? least_in_doubt : least) <= high) is_open[i] = true;
      least = std::min(least, low);
      if (!value.is_point()) least_in_doubt = std::min(least_in_doubt, low);
    }
  }
  return is_open;
}

bool Ranking::decides_first(Int count) const {
  const std::vector<bool> is_open = open_places();
  return std::count(is_open.begin(), is_open.begin() + count, true) == 0;
}

void Ranking::settle(const Span& records) const {
  const std::vector<bool> is_open = open_places();
  std::vector<Bits> lows;
  std::vector<Bits> highs;
  lanes::Mark mark = 0;
  for (const Entry& entry : entries_) {
    lows.push_back(entry.value.low);
    highs.push_back(entry.value.high);
    mark = std::max(mark, entry.mark);
  }
  for (std::vector<Bits>* const ends : {&lows, &highs})
    std::ranges::sort(*ends, std::greater(), [&](Bits x) { return lanes::rank_of(elem_, x); });

  const Span values = records.as(elem_).with_step(size_of(records.elem));
  const Span indices = records.as(Elem::u32).columns(1, records.cols).with_step(size_of(records.elem));
  Int open = 0;
  for (Int i = 0; i < records.cols; ++i) {
    const Entry& entry = entries_[i];
    ctx_.unit.put_shadow(records.as(Elem::u32).with_step(size_of(records.elem)), 0, i, {});
    ctx_.unit.put_shadow(values, 0, i,
                         is_open[i]
                             ? shadow_of(elem_, mark, closed(elem_, lanes::Interval{lows[i], highs[i]}))
                             : shadow_of(elem_, entry.mark, entry.value));
    ctx_.unit.put_shadow(indices, 0, i, is_open[i] ? lanes::Shadow{mark} : entry.of_index);
    open += is_open[i] ? 1 : 0;
  }
  if (open == 0 || !ctx_.seeks_open_decisions()) return;
  const auto first = std::ranges::find(is_open, true);
  const auto second = std::find(first + 1, is_open.end(), true);
  ctx_.leave_open(
      open, "place",
      fmt::format(
          "the values with the indices {} and {} may overlap, so a board may give them in either order",
          entries_[first - is_open.begin()].index,
          entries_[(second == is_open.end() ? first : second) - is_open.begin()].index));
}

}  // namespace tilesim::isa
