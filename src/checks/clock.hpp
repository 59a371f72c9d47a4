// Vector clocks. What a pipe knows of its own core is kept apart, so a kernel of one core pays for no more.
#pragma once

#include <vector>

#include "base/diagnostics.hpp"
#include "base/integers.hpp"
#include "base/seat.hpp"
#include "machine/pipe.hpp"

namespace tilesim::checks {

/// For each pipe of one core, a number of its ops.
using Ticks = std::array<Int, pipe_count>;

inline void advance_ticks(Ticks& ticks, const Ticks& other) {
  for (std::size_t pipe = 0; pipe < pipe_count; ++pipe) ticks[pipe] = std::max(ticks[pipe], other[pipe]);
}

/// What is known of some cores through flags between them. It is cheap to copy.
class News {
 public:
  struct Item {
    CoreId core;
    Ticks done = {};
    Ticks waits = {};  ///< For flags between cores.

    // Of the core's latest set that is known. They serve the advice on a race.
    Int sets = 0;
    Ticks issued = {};
    Pipe pipe = Pipe::s;
    int line = 0;
  };

  News() = default;
  explicit News(const Item& item) : items_(std::make_shared<const std::vector<Item>>(1, item)) {}

  /// All zeros if nothing is known of that core.
  [[nodiscard]] const Item& of(CoreId core) const;
  void add(const News& other) {
    if (other.items_ != nullptr && other.items_ != items_) merge(other);
  }
  /// Whether this knows all that `other` does.
  [[nodiscard]] bool covers(const News& other) const;
  /// What both know.
  [[nodiscard]] News shared_with(const News& other) const;
  [[nodiscard]] bool is_same_as(const News& other) const { return items_ == other.items_; }

 private:
  void merge(const News& other);

  std::shared_ptr<const std::vector<Item>> items_;  ///< In the order of their cores.
};

struct Clock : Ticks {
  News news = {};
};

inline void advance(Clock& clock, const Clock& other) {
  advance_ticks(clock, other);
  clock.news.add(other.news);
}

}  // namespace tilesim::checks
