#include "checks/clock.hpp"

namespace tilesim::checks {

const News::Item& News::of(CoreId core) const {
  static const Item nothing;
  if (items_ == nullptr) return nothing;
  const auto found = std::ranges::lower_bound(*items_, core, {}, &Item::core);
  return found != items_->end() && found->core == core ? *found : nothing;
}

void News::merge(const News& other) {
  if (items_ == nullptr) return void(items_ = other.items_);
  std::vector<Item> all;
  all.reserve(std::max(items_->size(), other.items_->size()));
  auto theirs = other.items_->begin();
  for (const Item& own : *items_) {
    for (; theirs != other.items_->end() && theirs->core < own.core; ++theirs) all.push_back(*theirs);
    const Item& same = theirs != other.items_->end() && theirs->core == own.core ? *theirs++ : own;
    Item& both = all.emplace_back(same.sets > own.sets ? same : own);
    for (const Item* each : {&own, &same}) {
      advance_ticks(both.done, each->done);
      advance_ticks(both.waits, each->waits);
    }
  }
  all.insert(all.end(), theirs, other.items_->end());
  items_ = std::make_shared<const std::vector<Item>>(std::move(all));
}

}  // namespace tilesim::checks
