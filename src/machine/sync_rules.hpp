// What a chip asks of flags, barriers and buffer tokens. `op` names the op in the front end's words.
#pragma once

#include <algorithm>

#include "machine/profile.hpp"
#include "machine/signal.hpp"

namespace tilesim::inline machine {

inline constexpr Int event_ids = 8;
inline constexpr Int buffer_tokens = 32;

inline void require_one_pipe(std::string_view op, Pipe pipe) {
  require(pipe != Pipe::all, Id::illegal_operand, "{} needs one pipe, not PIPE_ALL", op);
}

inline void require_id(std::string_view op, Int id, Int count) {
  require(id >= 0 && id < count, Id::illegal_operand, "{}: the id must be from 0 to {}, not {}", op,
          count - 1, id);
}

inline bool has_barrier(const Profile& profile, CoreType core, Pipe pipe) {
  return (core == CoreType::cube && pipe != Pipe::s) || std::ranges::count(profile.no_barrier_on, pipe) == 0;
}

inline void require_barrier(const Profile& profile, CoreType core, Pipe pipe) {
  require(has_barrier(profile, core, pipe), Id::illegal_operand, "{} has no barrier on {}", profile.name,
          name_of(pipe));
}

inline void require_tokens(const Profile& profile, std::string_view op, bool is_mode_0) {
  require(profile.buffer_tokens != Support::no, Id::illegal_operand,
          "{} has no buffer tokens; use set_flag and wait_flag", profile.name);
  require(profile.buffer_tokens == Support::yes, Id::unsupported, "{} is not modelled on {}", op,
          profile.name);
  require(is_mode_0, Id::unsupported, "{} in a mode other than 0 is not modelled", op);
}

inline void require_several_cores(const Profile& profile, std::string_view op) {
  require(profile.has_cube(), Id::unsupported, "{} acts between cores, which is not modelled on {}", op,
          profile.name);
}

inline void require_signal(const Profile& profile, CoreType core, std::string_view op, bool sets,
                           const Signal& signal) {
  require_several_cores(profile, op);
  require(signal.id >= 0, Id::illegal_operand, "{}: the id must not be negative, but is {}", op, signal.id);
  if (signal.is_direct()) {
    require(profile.has(Trait::joined_cores), Id::illegal_operand, "{} has no intra-block flags",
            profile.name);
    require_id(op, signal.id, 2 * signal_ids);
    require(core == CoreType::cube || signal.id < signal_ids, Id::unsupported,
            "{} with the id {} on a vector core is not modelled", op, signal.id);
  }
  if (!sets) return;
  require_one_pipe(op, signal.pipe);
  require(signal.pipe != Pipe::s || signal.is_direct(), Id::illegal_operand, "{} cannot be on PIPE_S", op);
  require(signal.mode != Signal::Mode::siblings || core == CoreType::vector, Id::illegal_operand,
          "{}: mode 1 joins the two vector cores, so the cube core has none", op);
}

}  // namespace tilesim::inline machine
