#pragma once

#include <deque>

#include "checks/contents.hpp"
#include "checks/pitches.hpp"
#include "device/timeline.hpp"

namespace tilesim::device {

/// Why a core sets a flag between cores, or waits for one.
struct Purpose {
  enum class Kind : std::uint8_t {
    flag,
    tile,  ///< A FIFO has a new entry.
    slot,  ///< A FIFO has room again.
    barrier,
    soft_barrier,
    spin,  ///< It polls global memory.
  };

  Kind kind = Kind::flag;
  std::string_view op;
  Where where;
  Int fifo = 0;   ///< The flag that says that it has an entry.
  Int entry = 0;  ///< How many entries this side had pushed or popped before.
};

/// One set.
struct Sent {
  Spot spot;
  Purpose purpose;
  When when;
};

/// What one or several sets have come to.
struct Gain {
  checks::News news;
  std::vector<Sent> sets;
};

/// Gains that nothing has taken yet.
using Gains = std::deque<std::shared_ptr<const Gain>>;

/// The cores that run one block number, and all that lies between them.
struct Block {
  struct Counter {
    Gains gains;
    Int waits = 0;
    /// The latest waits, each with the pipe that counts it and its count there.
    std::array<std::pair<Pipe, Int>, most_pending_signals> latest = {};
  };

  struct Wait {
    Signal signal;
    Purpose purpose;
    When when;
  };

  /// What one side of a FIFO has done.
  struct Traffic {
    Int entries = 0;
    Int frees = 0;
  };

  /// How a push has laid out its tile.
  struct Entry {
    Int index = -1;
    Layout layout = Layout::nd;
    Int pitch = 0;
    Int elem_bytes = 0;
    int line = 0;
  };

  struct Member {
    std::map<Int, Counter> counters;
    /// Sets that wait for those of other cores, by their mode and id.
    std::map<std::pair<Signal::Mode, Int>, Gains> unjoined;
    std::map<Int, Int> sets;                      ///< How many, by counter.
    std::map<Int, Traffic> traffic;               ///< By `Purpose::fifo`.
    std::map<std::pair<Int, Int>, Entry> pushed;  ///< By that, and by slot.
    std::optional<Wait> wait;
    bool has_returned = false;
  };

  Member& operator[](Seat seat) { return members[index_of(seat)]; }
  const Member& operator[](Seat seat) const { return members[index_of(seat)]; }

  std::array<Member, 4> members;
  int returned = 0;
  bool is_entangled = false;  ///< With another block, which has run beside it or may wait for it.

  // Of the memories that joined cores share.
  Memories::OnChip memories;
  PerSpace<checks::Contents::Records> records;
  PerSpace<checks::Pitches::Marks> pitches;
};

}  // namespace tilesim::device
