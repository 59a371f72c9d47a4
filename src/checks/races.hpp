#pragma once

#include "checks/flags.hpp"
#include "checks/stamps.hpp"
#include "machine/global_memory.hpp"

namespace tilesim::checks {

/// An access, and the latest one of some pipe that it conflicts with and does not know to be done.
struct Race {
  const Access* access = nullptr;
  Range bytes;
  Pipe earlier = Pipe::s;
  bool earlier_writes = false;
  Stamp stamp = {};
};

/// The scalar pipe issues later work before its own stores have reached the UB.
inline bool meets_scalar_store(const Race& race, Pipe later) {
  return race.earlier == Pipe::s && race.earlier_writes && later == Pipe::v && !race.access->is_global();
}

/// Words the races of one block: one finding for each op that the kernel lacks.
class Races {
 public:
  enum class Kind : std::uint8_t { certain, within_pipe, ordered_by_issue };

  Races(Findings& findings, const GlobalMemory& memory, const Spelling& spelling)
      : findings_(findings), memory_(memory), spelling_(spelling) {}

  /// `unheeded` is a flag that is set, and that would order the two if the later pipe waited for it.
  void report(Kind kind, const Race& race, Pipe later, std::string_view op, Where where,
              std::optional<Flag> unheeded = {});
  /// For a dependence that needs no barrier, because the earlier instruction is long.
  void note_chain(const Stamp& earlier, std::string_view op, Where where);
  /// Adds the advice. Whether a wait is missing, and which ids are free, shows only at the end of the block.
  void finish(Flags& flags, const Executions& executions, bool is_complete);

 private:
  struct Found {
    Id id;
    std::string topic;
    std::set<Flag> unheeded;             ///< Empty unless there was one every time.
    std::vector<std::string> variables;  ///< Those that held its id every time.
  };

  [[nodiscard]] Diagnostic describe(Kind kind, const Race& race, Pipe later, std::string_view op,
                                    Where where) const;
  [[nodiscard]] std::string ordering_advice(const Flags& flags, Pipe earlier, Pipe later) const;

  bool has_noted_chain_ = false;
  Findings& findings_;
  const GlobalMemory& memory_;
  const Spelling& spelling_;
  std::map<std::tuple<Where, Pipe, Pipe, Kind>, Found> found_;
};

}  // namespace tilesim::checks
