#pragma once

#include <unordered_map>
#include <utility>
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

/// The stamps of accesses that indices choose. They have too many runs for a map, so each byte has its
/// stamp's number.
class ScatteredStamps {
 public:
  void add(const Access& access, const Stamp& stamp);

  [[nodiscard]] bool may_have_later(Int done, Range bytes) const {
    return stamps_.back().tick > done && !common(hull_, bytes).empty();
  }
  /// Wherever that has no later one.
  void enter_in(RangeMap<Stamp>& stamps) const;

 private:
  static constexpr Int page_bytes = 1024;
  using Page = std::array<std::uint32_t, page_bytes>;  ///< Positions in `stamps_`, from 1.

  void drop_overwritten();

  std::unordered_map<Int, Page> pages_;
  std::vector<Stamp> stamps_;
  std::size_t most_stamps_ = 1024;
  Range hull_;
};

/// One pipe's last read, or last write, of each byte. Most accesses are done, or repeated, before anything
/// asks about them, so the latest are kept whole and entered row by row only on demand.
class Stamps {
 public:
  void add(const Access& access, const Stamp& stamp) {
    if (access.list != nullptr)
      return (scattered_ ? scattered_ : scattered_ = std::make_unique<ScatteredStamps>())->add(access, stamp);
    if (recent_.size() == most_recent) settle();
    std::erase_if(recent_, [&](const auto& earlier) { return earlier.first == access.bytes; });
    recent_.emplace_back(access.bytes, stamp);
  }

  [[nodiscard]] bool empty() const { return recent_.empty() && settled_.empty() && !scattered_; }

  /// Within `bytes`, it is right for every stamp later than `done`.
  const RangeMap<Stamp>& later_than(Int done, Range bytes) {
    const auto matters = [&](const auto& access) {
      const Range own = access.first.hull();
      return access.second.tick > done && own.begin < bytes.end && bytes.begin < own.end;
    };
    const bool has_scattered = scattered_ && scattered_->may_have_later(done, bytes);
    if (has_scattered || std::ranges::any_of(recent_, matters)) settle();
    if (has_scattered) std::exchange(scattered_, nullptr)->enter_in(settled_);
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
  std::unique_ptr<ScatteredStamps> scattered_;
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
