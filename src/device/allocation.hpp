#pragma once

#include <mutex>
#include <set>

#include "device/approximations.hpp"

namespace tilesim::device {

/// A piece of global memory, whose bytes keep their state from one launch to the next. Launches on several
/// threads may use it at once, if its size is fixed.
class Allocation {
 public:
  /// A mark, in terms that outlast a launch.
  struct Cause {
    std::shared_ptr<const Origin> origin;
    lanes::Form form = lanes::Form::none;

    bool operator==(const Cause&) const = default;
  };
  struct State {
    Backing backing;
    RangeSet unwritten = {};
    RangeMap<Cause> approximate = {};
    bool was_stored_to = false;
    std::optional<std::array<Blob, 2>> ends = {};  ///< Once a launch with bounds has borrowed it.
    std::set<std::string_view> premises = {};
  };

  explicit Allocation(Backing backing) : state_{std::move(backing)} {}
  explicit Allocation(State state) : state_(std::move(state)) {}

  [[nodiscard]] bool was_stored_to() const {
    const std::scoped_lock lock(mutex_);
    return state_.was_stored_to;
  }
  void presume_written() {
    const std::scoped_lock lock(mutex_);
    state_.unwritten = {};
  }
  /// Launches that run at once must share the planes of the bounds, as they do the bytes.
  void expect_bounds();
  [[nodiscard]] State state() const {
    const std::scoped_lock lock(mutex_);
    return state_;
  }
  /// Takes over what a launch has changed, and keeps what others have changed meanwhile.
  void update(const State& before, const State& after);
  /// The host writes these bytes, with those from `first` on of `source` if it has them from there.
  void overwrite(Range bytes, const Allocation* source = nullptr, Int first = 0);

 private:
  mutable std::mutex mutex_;
  State state_;
};

}  // namespace tilesim::device
