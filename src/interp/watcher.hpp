// Looking inside a run. A run that asks for none of this has no watcher.
#pragma once

#include "interp/job.hpp"

namespace tilesim::interp {

class Interpreter;

/// Thrown to end a run where the user asked.
struct Stop {
  Moment moment;
};

/// `Run::watch`, with its names looked up.
struct WatchPlan {
  /// Fails with `bad-input`.
  WatchPlan(const Program& program, const Watch& watch);

  std::vector<Slot> watched;
  /// For each of those, the ops from its definition to its last use. There, any write to its bytes is one to
  /// it.
  std::set<std::pair<Slot, const Node*>> live;
  /// Each holds while any of its slots has the value beside it.
  std::vector<std::vector<std::pair<Slot, Bits>>> conditions;
  std::set<Int> blocks;  ///< Empty for all, as is the next.
  std::set<Seat> cores;
};

using Writers = RangeMap<std::shared_ptr<const Moment>>;

class Watcher {
 public:
  static bool is_wanted(const Run& run);
  /// The buffers' writers outlast the core.
  Watcher(Interpreter& interpreter, const WatchPlan& plan, std::map<std::size_t, Writers>& buffer_writers);

  void enter(const Body& body);
  void before(const Node& node);
  void after(const Node& node);
  void leave(const Body& body);

  // For the steps of an op on a FIFO.
  void before_instruction();
  void after_instruction(const Node& node, std::string_view op);
  /// Another core has written the tile.
  void after_arrival(Slot slot, Where where) const;

  std::array<Writers, chip_spaces> chip_writers;

 private:
  [[nodiscard]] bool is_active() const;
  [[nodiscard]] Moment moment(Where where, std::string_view op) const;
  void define(Slot slot, Where where);
  void print_tile(Slot slot, const Tile& tile, Where where) const;

  void pass_on_results(const Node& node) const;
  void note_writers(Where where, std::string_view op);
  [[nodiscard]] bool wrote_nan() const;

  Interpreter& in_;
  const Run& run_;
  const WatchPlan& plan_;
  std::map<std::size_t, Writers>& buffer_writers_;
  std::vector<const Body*> bodies_;  ///< Those that are running.
  std::map<Slot, const Body*>
      in_scope_;  ///< The slots of the conditions that are, with where they were defined.
  When logged_;
};

}  // namespace tilesim::interp
