#include "checks/clock.hpp"

namespace tilesim::checks {

const News::Item& News::of(CoreId core) const {
  static const Item nothing;
  if (items_ == nullptr) return nothing;
  const auto found = std::ranges::lower_bound(*items_, core, {}, &Item::core);
  return found != items_->end() && found->core == core ? *found : nothing;
}

bool News::covers(const News& other) const {
  return other.items_ == nullptr || std::ranges::all_of(*other.items_, [&](const Item& theirs) {
           const Item& own = of(theirs.core);
           return std::ranges::equal(own.done, theirs.done, std::greater_equal()) &&
                  std::ranges::equal(own.waits, theirs.waits, std::greater_equal());
         });
}

News News::shared_with(const News& other) const {
  if (items_ == nullptr) return {};
  std::vector<Item> all = *items_;
  for (Item& own : all) {
    const Item& theirs = other.of(own.core);
    for (std::size_t pipe = 0; pipe < pipe_count; ++pipe) {
      own.done[pipe] = std::min(own.done[pipe], theirs.done[pipe]);
      own.waits[pipe] = std::min(own.waits[pipe], theirs.waits[pipe]);
    }
  }
  News shared;
  shared.items_ = std::make_shared<const std::vector<Item>>(std::move(all));
  return shared;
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
