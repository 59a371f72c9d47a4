#pragma once

#include <array>
#include <map>

#include "device/hazards/stamps.hpp"
#include "machine/global_memory.hpp"
#include "machine/profile.hpp"

namespace tilesim::hazards {

struct Flag {
  Pipe from;
  Pipe to;
  Int id;
  auto operator<=>(const Flag&) const = default;
};

/// Happens-before over the pipes, as vector clocks. The trace runs in program order; an access that conflicts
/// with an earlier one which its pipe does not know to be done is a race.
class Pipes {
 public:
  Pipes(const Profile& profile, const GlobalMemory& memory) : profile_(profile), memory_(memory) {}

  void set_flag(Flag flag, const Reporter& report);
  /// Fails with `sync-deadlock` if the flag is not set.
  void wait_flag(Flag flag);
  void barrier(Pipe pipe);
  void acquire_token(Pipe pipe, Int token);
  void release_token(Pipe pipe, Int token);

  void check(const Footprint& footprint, const Reporter& report);
  /// Automatic placement gives this space to another tile. A compiler would synchronise that itself.
  void forget(Range bytes);

 private:
  /// For each pipe, how many of its instructions are known to be done.
  using Clock = std::array<Int, pipe_count>;

  /// Each pipe's last read and last write of each byte.
  using History = std::array<std::array<Stamps, 2>, working_pipes>;

  struct Pending {
    Clock clock;
    Where where;
  };

  [[nodiscard]] Clock once_done(Pipe pipe) const;
  [[nodiscard]] bool conflicts(Pipe earlier, bool earlier_writes, Pipe later, bool later_writes) const;
  /// The ops that would order an instruction behind an earlier one.
  [[nodiscard]] std::string advice(Pipe earlier, Int tick, Pipe later) const;
  [[nodiscard]] History* history_of(const Access& access);
  void check_on(Pipe pipe, bool scalar_part, const Footprint& footprint, const Reporter& report);
  void check_access(Pipe pipe, const Footprint& footprint, const Access& access, History& history,
                    const Reporter& report, std::vector<Int>& named);

  const Profile& profile_;
  const GlobalMemory& memory_;
  Clock issued_{};
  std::array<Clock, pipe_count> known_{};
  std::map<Flag, Pending> flags_;
  std::map<Int, Clock> tokens_;
  History ub_;
  std::map<std::size_t, History> buffers_;
};

}  // namespace tilesim::hazards
