// Findings that come from running a body a second time, in another way: with an assumption denied, or by the
// manual. That happens only after the lanes met a rare value, and only until the line has made that finding.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::device {

/// A copy of some parts of the UB.
class Snapshot {
 public:
  void clear() { parts_.clear(); }
  void add(const ChipMemory& ub, Range range);
  void restore(ChipMemory& ub) const;
  /// The copy of a byte that was added.
  [[nodiscard]] const std::uint8_t* find(Int address) const;

 private:
  std::vector<Range> parts_;
  Bytes bytes_;
};

class Trials {
 public:
  /// Call before the body. It keeps what the body both reads and writes, which is mostly nothing.
  void prepare(const ChipMemory& ub, const Footprint& footprint);
  /// Call after it. Returns how often the body ran again.
  int judge(isa::Context& ctx, const Footprint& footprint, bool holds_against_manual);

 private:
  struct Difference {
    const Tile* tile = nullptr;
    Int count = 0;
    std::string position = {};
    std::string here = {};
    std::string there = {};
  };

  /// The first destination that `other` leaves differently. tmp is no destination.
  Difference run(isa::Context& ctx, const Footprint& footprint, const isa::Call& other,
                 std::optional<Assumption> denied);
  bool deny(isa::Context& ctx, const Footprint& footprint, Assumption assumption, Cause cause);
  bool hold_against_manual(isa::Context& ctx, const Footprint& footprint);

  Snapshot before_;
  Snapshot after_;
  Footprint other_footprint_;
};

/// Reports a `device-quirk` if the device writes other bytes of a destination than the manual does.
/// `documented` is scratch space.
void check_footprint_against_manual(isa::Call& call, const Footprint& footprint, Footprint& documented,
                                    const Reporter& report);

/// Of that finding.
inline constexpr std::string_view footprint_topic = "footprint";

}  // namespace tilesim::device
