#pragma once

#include "checks/flag.hpp"
#include "checks/stamps.hpp"
#include "machine/memories.hpp"

namespace tilesim::checks {

/// Finds the races between cores that flags could order: those of one block, and those of blocks that wait
/// for each other. `Blocks` has the rest.
class Neighbours {
 public:
  /// An access that is about to happen.
  struct Touch {
    CoreId core;
    const std::array<Clock, pipe_count>& known;  ///< By each pipe of that core.
    Pipe pipe;
    const Footprint& footprint;
    Where where;
    const Access& access;
    Memories& memories;
    const Spelling& spelling;
  };

  Neighbours(const Model& model, Findings& findings) : model_(model), findings_(findings) {}

  void add(std::shared_ptr<Trail> trail) { trails_.push_back(std::move(trail)); }
  /// No later core can be ordered with those of this block.
  void retire(int block);
  [[nodiscard]] bool shares(CoreId core, Space space) const {
    return core.seat != Seat::alone && model_.has(Trait::joined_cores) && shared_space(core.seat, space);
  }

  void check(const Touch& touch);
  /// The two vector cores of a block may write equal bytes in no order. Call once a write has happened, to
  /// judge it.
  void settle() {
    if (!doubts_.empty()) settle_doubts();
  }
  /// Its verdict on other accesses is not sound from here on.
  void stop() { is_stopped_ = true; }

  bool has_data = true;

 private:
  struct Conflict {
    Stamp stamp = {};
    Pipe pipe = Pipe::s;
    bool writes = false;
    Range bytes = {};
  };
  /// A race, unless the write leaves these bytes as they are.
  struct Doubt {
    Diagnostic race;
    const Memory* memory;
    std::vector<std::pair<Range, Bytes>> before;
  };
  /// A block, and a buffer or, past those, L1.
  using Place = std::pair<int, std::size_t>;

  [[nodiscard]] History* history_in(Trail& other, const Touch& touch) const;
  void check_against(const Trail& other, History& history, const Touch& touch, RangeSet* twins);
  [[nodiscard]] Diagnostic describe(CoreId other, const Conflict& conflict, const Touch& touch) const;
  [[nodiscard]] std::string advice(CoreId other, const Conflict& conflict, const Touch& touch) const;
  void settle_doubts();

  const Model& model_;
  Findings& findings_;
  std::vector<std::shared_ptr<Trail>> trails_;
  std::vector<Doubt> doubts_;
  std::map<Place, RangeSet>
      twins_;  ///< Bytes that both vector cores have written alike, so either may read them.
  bool is_stopped_ = false;
};

/// That of every race between cores, so that one op gets one finding.
inline constexpr std::string_view cores_topic = "blocks";

}  // namespace tilesim::checks
