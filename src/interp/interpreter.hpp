#pragma once

#include <memory>
#include <variant>

#include "device/hazards/blocks.hpp"
#include "device/hazards/pipes.hpp"
#include "interp/tile_store.hpp"

namespace tilesim::run {

enum class Mode : std::uint8_t {
  survey,  ///< Each op once, knowing only literals: finds what a compiler would.
  dry,     ///< Without data, following control flow as far as it is known: `lint`.
  real,
};

/// Without data, a scalar may not be known.
using Scalar = std::optional<Bits>;

/// Tiles are handles: `tassign` and `set_validshape` change every value that holds the same one.
using TileHandle = std::shared_ptr<Tile>;

using Value = std::variant<std::monostate, Scalar, TileHandle, std::shared_ptr<const View>>;

/// What the blocks of one run share.
struct Launch {
  const Program& program;
  const Sites& sites;
  Model model;
  Mode mode;
  const Job& job;
  Findings& findings;
  std::vector<Space> spaces;
  GlobalMemory memory{job.max_global_bytes};
  RangeMap<std::size_t> placed = {};  ///< The site that has each of those spaces.
  Survey survey = {};
  hazards::Blocks conflicts = {};
  Int steps = 0;
  bool checks_compiler_rules = false;
  int lost_track_at_line = 0;
  /// For each buffer, how far its views reach, and where a scalar access reached furthest.
  std::map<std::size_t, Int> view_reach = {};
  std::map<std::size_t, std::pair<Int, Where>> scalar_reach = {};
};

/// Executes one block of a launch. The ops themselves are in the files named `*_ops.cpp`.
class Interpreter {
 public:
  Interpreter(Launch& launch, int block_index);

  void run();
  void run(const Body& block);
  /// Runs code that may or may not be reached, once. What follows can no longer be judged by what came
  /// before.
  void speculate(const Body& block);
  void count_steps(Int steps);

  [[nodiscard]] const ir::Type& type(Slot slot) const { return launch.program.type(slot); }
  [[nodiscard]] Reporter reporter(const Node& node) const { return {&launch.findings, node.op->where}; }
  [[nodiscard]] bool is_real() const { return launch.mode == Mode::real; }

  /// Fails unless the op has this many operands and results.
  static void expect(const Node& node, std::size_t operands, std::size_t results);
  [[nodiscard]] Scalar scalar(Slot slot) const;
  /// Sign-extended.
  [[nodiscard]] std::optional<Int> integer(Slot slot) const;
  [[nodiscard]] const TileHandle& tile(Slot slot, ir::Kind kind = ir::Kind::tile) const;
  [[nodiscard]] const View& view(Slot slot, ir::Kind kind) const;
  /// The type of a result, which must be of this kind.
  [[nodiscard]] const ir::Type& result_type(const Node& node, ir::Kind kind) const;

  /// The value as it might be on any trip of a loop, or after either branch.
  [[nodiscard]] Value blurred(const Value& value) const;
  /// Call before changing a tile in place.
  void will_change(const TileHandle& tile);
  /// Stops the checks that need the history of the run.
  void lose_track();

  Launch& launch;
  const int block;
  std::vector<Value> values;
  TileStore tiles;
  std::optional<hazards::Pipes> pipes;  ///< Present while synchronisation is checked.
  bool has_history;
  Where current;   ///< Of the op that is running.
  isa::Call call;  ///< Kept between instructions, with the footprints, to spare allocations.
  Footprint footprint;
  Footprint manual_footprint;

 private:
  void bind_arguments();

  std::vector<TileHandle> changed_;
  int speculation_depth_ = 0;
};

}  // namespace tilesim::run
