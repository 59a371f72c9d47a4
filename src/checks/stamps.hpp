#pragma once

#include "checks/clock.hpp"
#include "machine/footprint.hpp"

namespace tilesim::checks {

/// A tile that takes a vector instruction of a2a3 so long to write that its reader cannot catch up.
struct LongResult {
  Int address = 0;
  Elem elem = Elem::f32;
  Shape valid;
  bool operator==(const LongResult&) const = default;
};

struct Stamp {
  Int tick;
  Where where;
  std::string_view op;
  bool is_atomic = false;
  Pipe pipe = Pipe::s;  ///< That of the op, even where the core counts as one pipe.
  std::string_view tile = {};
  Range storage = {};
  std::optional<LongResult> long_result =
      {};  ///< If the op's result is one, and this access goes through it.
  bool operator==(const Stamp& other) const {
    return tick == other.tick && storage == other.storage && long_result == other.long_result;
  }
};

/// One pipe's last read, or last write, of each byte. Most accesses are done, or repeated, before anything
/// asks about them, so the latest are kept whole and entered row by row only on demand.
class Stamps {
 public:
  void add(const Access& access, const Stamp& stamp) {
    if (access.list != nullptr || recent_.size() == most_recent) settle();
    if (access.list != nullptr) return for_each_run(access, [&](Range run) { settled_.assign(run, stamp); });
    std::erase_if(recent_, [&](const auto& earlier) { return earlier.first == access.bytes; });
    recent_.emplace_back(access.bytes, stamp);
  }

  [[nodiscard]] bool empty() const { return recent_.empty() && settled_.empty(); }

  /// Within `bytes`, it is right for every stamp later than `done`.
  const RangeMap<Stamp>& later_than(Int done, Range bytes) {
    const auto matters = [&](const auto& access) {
      const Range own = access.first.hull();
      return access.second.tick > done && own.begin < bytes.end && bytes.begin < own.end;
    };
    if (std::ranges::any_of(recent_, matters)) settle();
    return settled_;
  }

  void erase(Range bytes) {
    later_than(0, bytes);
    settled_.erase(bytes);
  }

 private:
  static constexpr std::size_t most_recent = 16;

  void settle() {
    for (const auto& access : recent_)
      for_each_run(access.first, [&](Range run) { settled_.assign(run, access.second); });
    recent_.clear();
  }

  RangeMap<Stamp> settled_;
  std::vector<std::pair<Strided, Stamp>> recent_;
};

/// Each pipe's last read and last write of each byte of one memory.
using History = std::array<std::array<Stamps, 2>, pipe_count>;

/// All that one core has touched.
struct Trail {
  CoreId core;
  Ticks issued = {};
  PerSpace<History> on_chip = {};
  std::map<std::size_t, History> buffers = {};
};

}  // namespace tilesim::checks
