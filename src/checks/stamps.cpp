#include "checks/stamps.hpp"

namespace tilesim::checks {

void ScatteredStamps::add(const Access& access, const Stamp& stamp) {
  if (stamps_.size() >= most_stamps_) drop_overwritten();
  stamps_.push_back(stamp);
  hull_ = hull(hull_, access.bytes.hull());
  std::pair<Int, Page*> latest = {-1, nullptr};
  for_each_run(access, [&, number = static_cast<std::uint32_t>(stamps_.size())](Range run) {
    for (Int at = run.begin; at < run.end; at = round_up(at + 1, page_bytes)) {
      if (latest.first != at / page_bytes) latest = {at / page_bytes, &pages_[at / page_bytes]};
      std::fill_n(latest.second->begin() + at % page_bytes,
                  std::min(run.end - at, page_bytes - at % page_bytes), number);
    }
  });
}

void ScatteredStamps::drop_overwritten() {
  std::vector<std::uint32_t> numbers(stamps_.size() + 1);
  for (const auto& [index, page] : pages_) {
    for (const std::uint32_t number : page) numbers[number] = number;
  }
  std::uint32_t kept = 0;
  for (std::uint32_t& number : numbers) {
    if (number == 0) continue;
    stamps_[kept] = stamps_[number - 1];
    number = ++kept;
  }
  stamps_.resize(kept);
  for (auto& [index, page] : pages_) {
    for (std::uint32_t& number : page) number = numbers[number];
  }
  most_stamps_ = std::max(most_stamps_, 2 * stamps_.size() + 8 * pages_.size());
}

void ScatteredStamps::enter_in(RangeMap<Stamp>& stamps) const {
  for (const auto& [index, page] : pages_) {
    for (Int first = 0, end = 0; first < page_bytes; first = end) {
      while (end < page_bytes && page[end] == page[first]) ++end;
      if (page[first] == 0) continue;
      const Range bytes = {index * page_bytes + first, index * page_bytes + end};
      const Stamp& own = stamps_[page[first] - 1];
      std::vector<std::pair<Range, Stamp>> later;
      stamps.visit(bytes, [&](Range part, const Stamp& other) {
        if (other.tick > own.tick) later.emplace_back(part, other);
      });
      stamps.assign(bytes, own);
      for (const auto& [part, other] : later) stamps.assign(part, other);
    }
  }
}

}  // namespace tilesim::checks
