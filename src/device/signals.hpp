#pragma once

#include "checks/stall.hpp"
#include "device/block.hpp"
#include "device/scheduler.hpp"

namespace tilesim::device {

/// The cores of a launch.
struct Crew {
  int blocks = 1;
  bool is_mixed = false;
  CoreType type = CoreType::vector;  ///< Of all cores, unless it is mixed.

  [[nodiscard]] int cores_per_block() const { return is_mixed ? 3 : 1; }
  [[nodiscard]] CoreType type_of(Seat seat) const {
    return seat == Seat::alone ? type : seat == Seat::cube ? CoreType::cube : CoreType::vector;
  }
  /// Of a block's cores of that type.
  [[nodiscard]] std::vector<Seat> seats_of(CoreType wanted) const;
  [[nodiscard]] int blocks_at_once(const Profile& profile) const;
};

/// Carries the sets of flags between cores to their waits, and knows who waits for what.
class Signals {
 public:
  Signals(const Crew& crew, const Model& model, Findings& findings, Scheduler& scheduler)
      : crew_(crew), model_(model), findings_(findings), scheduler_(scheduler) {}

  /// Those that have begun and are not retired.
  std::map<int, Block> blocks;
  Block::Member& member(CoreId core) { return blocks[core.block][core.seat]; }

  void set(CoreId core, const Signal& signal, Gain own);
  /// Null if the counter is 0.
  std::shared_ptr<const Gain> take(CoreId core, const Signal& signal);
  /// Lets the other cores run until `is_over`. Returns false if the launch is stuck.
  bool wait(CoreId core, Block::Wait wait, const std::function<bool()>& is_over);
  /// An arrival at a soft barrier brings its count to `count`. Returns a place for what the arrivals up to
  /// `goal` tell.
  std::shared_ptr<const Gain> arrive(std::pair<std::size_t, Int> workspace, Int count, Int goal,
                                     const Gain& own);
  /// Reports the sets of this block that nothing has waited for.
  void check_leftovers(int block);

  /// From here on each wait counts as answered, since a front end could not follow some core.
  void give_up() { has_given_up_ = true; }
  [[nodiscard]] bool has_given_up() const { return has_given_up_; }

  /// No core can go on. The cores whose waits hold only a pipe then run ahead, to see whether the device
  /// would.
  [[nodiscard]] bool is_stuck() const { return deadlock_.has_value(); }
  void watch(std::shared_ptr<checks::Stall> stall) { stalls_.push_back(std::move(stall)); }
  /// Completes what the watched pipes can.
  void proceed();
  /// One of the waits at which the launch got stuck has ended after all.
  void note_way_out(Where where, const When& when);
  /// A core that ran ahead has stopped for another reason than a wait.
  void lose_track() { has_lost_track_ = true; }
  /// Why the launch got stuck, if it did.
  [[nodiscard]] std::optional<Diagnostic> deadlock() const;
  /// What each core waits for.
  [[nodiscard]] Diagnostic describe_waits() const;

  std::function<void(const Diagnostic&)> on_stuck;  ///< Called while each core still stands in its wait.
  const checks::Spelling* spelling = nullptr;       ///< Of the core that runs.

 private:
  struct SoftBarrier {
    Gain so_far;
    std::map<Int, std::shared_ptr<Gain>> by_goal;
  };

  void join(const std::vector<CoreId>& setters, const Signal& signal, const std::vector<CoreId>& receivers);
  void deliver(CoreId core, Int counter, const std::shared_ptr<const Gain>& gain);
  [[nodiscard]] std::vector<CoreId> cores_of(CoreType type, Range of_blocks) const;

  const Crew& crew_;
  const Model& model_;
  Findings& findings_;
  Scheduler& scheduler_;
  std::map<std::pair<CoreType, Int>, Int>
      arrivals_;  ///< How many cores have a set for all blocks that is not joined yet.
  std::map<std::pair<std::size_t, Int>, SoftBarrier> soft_barriers_;
  std::optional<Diagnostic> deadlock_;
  std::vector<std::shared_ptr<checks::Stall>> stalls_;
  std::optional<Diagnostic> way_out_;
  bool has_lost_track_ = false;
  bool has_given_up_ = false;
};

}  // namespace tilesim::device
