#pragma once

#include "checks/chains.hpp"
#include "checks/phases.hpp"
#include "checks/races.hpp"
#include "machine/profile.hpp"

namespace tilesim::checks {

/// Happens-before over the pipes, as vector clocks. The trace runs in program order; an access that conflicts
/// with an earlier one which its pipe does not know to be done is a race. After a race, the pipes carry on as
/// if it had been mended, so that one missing op gives one finding.
class Pipes {
 public:
  Pipes(const Profile& profile, const GlobalMemory& memory, Findings& findings, const Spelling& spelling)
      : profile_(profile),
        memory_(memory),
        findings_(findings),
        flags_(findings, spelling),
        races_(findings, memory, spelling) {}

  void set_flag(Flag flag, Where where) { flags_.set(flag, once_done(flag.from), where); }
  void wait_flag(Flag flag, Where where) { advance(known_[index_of(flag.to)], flags_.wait(flag, where)); }
  void barrier(Pipe pipe);
  void acquire_token(Pipe pipe, Int token);
  void release_token(Pipe pipe, Int token);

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
  /// Each pipe's last read and last write of each byte.
  using History = std::array<std::array<Stamps, 2>, pipe_count>;

  /// What is known to be done once this pipe's own work is.
  [[nodiscard]] Clock once_done(Pipe pipe) const;
  void follow(Pipe pipe, Pipe other);
  [[nodiscard]] bool conflicts(Pipe earlier, bool earlier_writes, Pipe later, bool later_writes) const;
  History& history_of(Space space);
  [[nodiscard]] History* history_of(const Access& access);
  void check_on(Pipe pipe, bool scalar_part, const Footprint& footprint, Where where);
  void find_races(Pipe pipe, const Footprint& footprint, const Access& access, History& history, Where where);
  void open(const Race& race, Pipe later);
  void settle_races(Pipe pipe, std::string_view op, Where where);
  [[nodiscard]] Races::Kind kind_of(const Race& race, Pipe later) const;
  [[nodiscard]] std::optional<Flag> unheeded_flag(const Race& race, Pipe later) const;

  const Profile& profile_;
  const GlobalMemory& memory_;
  Findings& findings_;
  Flags flags_;
  Phases phases_;
  Races races_;
  Executions executions_;
  Chains chains_;
  Clock issued_{};
  std::array<Clock, pipe_count> known_{};  ///< For each pipe, the ops that it knows to be done.
  /// For each pipe, the ops of S that it has been warned of. It does not know them to be done, since a vector
  /// instruction must still wait for their stores.
  Clock warned_of_scalar_{};
  std::map<Int, Clock> tokens_;
  std::array<std::unique_ptr<History>, chip_spaces> on_chip_;
  std::map<std::size_t, History> buffers_;
  std::vector<Race> open_;  ///< Of the op that is being checked; one for each pipe and kind.
  std::map<std::pair<Where, Pipe>, std::set<Pipe>>
      mended_;  ///< The pipes that an op has been told to wait for.
};

}  // namespace tilesim::checks
