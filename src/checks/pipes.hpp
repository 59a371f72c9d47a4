#pragma once

#include "checks/chains.hpp"
#include "checks/neighbours.hpp"
#include "checks/phases.hpp"
#include "checks/races.hpp"
#include "machine/profile.hpp"

namespace tilesim::checks {

/// Happens-before over the pipes, as vector clocks. The trace runs in program order; an access that conflicts
/// with an earlier one which its pipe does not know to be done is a race. After a race, the pipes carry on as
/// if it had been mended, so that one missing op gives one finding.
class Pipes {
 public:
  /// If `is_in_order`, the core counts as one pipe, and only its races with `neighbours` are found. Those are
  /// null if it can have none.
  Pipes(const Profile& profile, Memories& memories, Findings& findings, const Spelling& spelling, CoreId core,
        Neighbours* neighbours, bool is_in_order);

  [[nodiscard]] bool is_in_order() const { return is_in_order_; }
  void set_flag(Flag flag, Where where) { flags_.set(flag, once_done(flag.from), where); }
  void wait_flag(Flag flag, Where where) { advance(known_[index_of(flag.to)], flags_.wait(flag, where)); }
  void barrier(Pipe pipe);
  void acquire_token(Pipe pipe, Int token);
  void release_token(Pipe pipe, Int token);

  /// What a set between cores on this pipe tells them.
  News send(Pipe pipe, Where where);
  /// A wait between cores is over. Returns the pipe that counts it, with its count.
  std::pair<Pipe, Int> receive(Pipe pipe, const News& news);
  /// The scalar pipe does something that touches no bytes. Returns its tick.
  Int tick_scalar_pipe() { return ++issued_[index_of(Pipe::s)]; }
  /// How many ops of another core's scalar pipe this pipe knows to be done.
  [[nodiscard]] Int scalar_ops_done(Pipe pipe, CoreId other) const;
  [[nodiscard]] Stall* stall() { return flags_.stall(); }
  const std::shared_ptr<Stall>& begin_stall() { return flags_.begin_stall(); }

  [[nodiscard]] bool has_raised_flag() const {
    return std::ranges::any_of(flags_.all(), [](const auto& flag) { return flag.second.raised() > 0; });
  }

  void enter_loop() { chains_.enter_loop(issued_[index_of(Pipe::v)]); }
  void begin_pass() { chains_.begin_pass(issued_[index_of(Pipe::v)]); }
  void leave_loop() { chains_.leave_loop(); }

  void check(const Footprint& footprint, Where where);
  /// Automatic placement gives this space to another tile. A compiler would synchronise that itself.
  void forget(Space space, Range bytes);
  /// Completes the findings. Fails if a wait has found no set.
  void finish(bool is_complete);

 private:
  /// What is known to be done once this pipe's own work is.
  [[nodiscard]] Clock once_done(Pipe pipe) const;
  void follow(Pipe pipe, Pipe other);
  [[nodiscard]] bool conflicts(Pipe earlier, bool earlier_writes, Pipe later, bool later_writes) const;

  [[nodiscard]] History* history_of(const Access& access);
  void check_on(Pipe pipe, bool scalar_part, const Footprint& footprint, Where where);
  void find_races(Pipe pipe, const Footprint& footprint, const Access& access, History& history, Where where);
  void open(const Race& race, Pipe later);
  void settle_races(Pipe pipe, std::string_view op, Where where);
  [[nodiscard]] Races::Kind kind_of(const Race& race, Pipe later) const;
  [[nodiscard]] std::optional<Flag> unheeded_flag(const Race& race, Pipe later) const;

  const Profile& profile_;
  Memories& memories_;
  Findings& findings_;
  const Spelling& spelling_;
  Neighbours* neighbours_;
  bool is_in_order_;
  std::shared_ptr<Trail> trail_;
  Flags flags_;
  Phases phases_;
  Races races_;
  Executions executions_;
  Chains chains_;
  Ticks& issued_ = trail_->issued;
  Ticks waits_ = {};  ///< For flags between cores.
  Int sets_ = 0;
  std::array<Clock, pipe_count> known_{};  ///< For each pipe, the ops that it knows to be done.
  /// For each pipe, the ops of S that it has been warned of. It does not know them to be done, since a vector
  /// instruction must still wait for their stores.
  Ticks warned_of_scalar_{};
  std::map<Int, Clock> tokens_;

  std::vector<Race> open_;  ///< Of the op that is being checked; one for each pipe and kind.
  std::map<std::pair<Where, Pipe>, std::set<Pipe>>
      mended_;  ///< The pipes that an op has been told to wait for.
};

}  // namespace tilesim::checks
