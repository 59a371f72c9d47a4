#pragma once

#include <memory>
#include <variant>

#include "device/float_mode.hpp"
#include "interp/op_table.hpp"
#include "interp/spelling.hpp"
#include "interp/tile_store.hpp"
#include "interp/watcher.hpp"

namespace tilesim::interp {

enum class Mode : std::uint8_t {
  survey,  ///< Each op once, knowing only literals: finds what a compiler would.
  dry,     ///< Without data, following control flow as far as it is known: `lint`.
  real,
};

/// Without data, a scalar may not be known.
using Scalar = std::optional<Bits>;

/// Tiles are handles: `tassign` and `set_validshape` change every value that holds the same one.
using TileHandle = std::shared_ptr<Tile>;

/// The elements that have been set, each with its mark.
struct LocalArray {
  std::map<Int, std::pair<Scalar, lanes::Shadow>> elements;
};

struct OpenFifo;

using Value = std::variant<std::monostate, Scalar, TileHandle, std::shared_ptr<const View>,
                           std::shared_ptr<LocalArray>, std::shared_ptr<OpenFifo>>;

/// One walk through a program: its launch, and what the interpreters of its blocks share beside that.
struct Execution {
  Execution(const Program& of_program, const program::Sites& of_sites, Mode in_mode, const Job& of_job,
            const Model& model, Findings& findings);
  /// For some of the blocks of `whole`, which has yet to run any. The two share the bytes of global memory.
  Execution(const Execution& whole, const Job& of_job, Findings& findings, Range blocks);

  /// Learns how far the views and accesses of such a part reach. The parts must come in order.
  void take_reaches(const Execution& part);

  [[nodiscard]] std::size_t buffer_of(Slot argument) const;
  /// The buffer behind an argument that is the `position`th to point to global memory. A ring that is not
  /// bound is scratch, of which each block has its own.
  std::size_t buffer_for(Slot argument, std::size_t position, int block);
  /// A buffer that no file bounds ends with its largest view, even one on a path that was not taken.
  void settle_buffer_sizes(const program::Survey& found);
  MarkedOutput read_back(Slot argument);
  const Program& program;
  const program::Sites& sites;
  Mode mode;
  const Job& job;
  std::optional<device::DefaultFloatMode> float_mode;  ///< Of a whole one. Other threads inherit it.
  device::Launch launch;
  std::vector<program::Placement> placements;
  RangeMap<std::size_t> placed;             ///< The site that has each of those spaces.
  std::vector<std::size_t> buffers;         ///< For each argument that points to global memory, in order.
  std::vector<const Input*> buffer_inputs;  ///< For each buffer, if its shape and size may show a mistake.
  std::map<std::size_t, Int> view_reach;    ///< For each buffer, how far its views reach.
  std::map<std::size_t, std::vector<Int>> dense_extents;  ///< And the shape of its largest dense one.
  std::map<std::size_t, Int> dense_reach;
  program::Survey survey;
  std::optional<WatchPlan> watch;
  std::map<std::size_t, Writers> buffer_writers;
  std::map<Slot, std::map<int, std::size_t>> scratch;  ///< For each such ring, the buffers of blocks.
  std::map<const Node*, checks::Flag> literal_flags;   ///< So that a loop reads their words only once.
  bool checks_compiler_rules = false;
  int lost_track_at_line = 0;
  std::map<std::size_t, Int> row_reach;  ///< As `view_reach`, to the end of the views' last rows.
  std::optional<Where> block_query;      ///< Where the kernel first read its block's number.
  bool has_met_condition = false;
  bool has_skipped_indices = false;  ///< For lack of data.

  [[nodiscard]] bool checks_sync() const {
    return job.run.sync == Sync::manual || (job.run.sync == Sync::by_trace && program.has_sync);
  }
  /// Without data, blocks are told apart only if there are several.
  [[nodiscard]] bool knows_block() const {
    return mode == Mode::real || launch.crew.blocks > 1 || (mode == Mode::dry && job.run.states_blocks);
  }
  [[nodiscard]] bool knows_subblock() const {
    return knows_block() || (mode == Mode::dry && program.is_mixed);
  }
};

/// Makes a buffer hold all of a view, or fails.
void cover(Execution& exec, const View& view);

/// A view of the value's type without gaps, at the start of the buffer.
View dense_view(const ir::Value& value, std::size_t buffer, bool is_real);

/// A valid extent that an operand gives; `dynamic` if it is not known. One that is too large is illegal only
/// when an instruction uses it.
Int valid_extent(const Interpreter& in, Slot slot, std::string_view what);

/// Call before a tile is read. Reports one that a FIFO has replaced since.
void check_entry(Interpreter& in, const Tile& tile);

/// Executes one core of a launch. The ops themselves are in the files named `*_ops.cpp`.
class Interpreter {
 public:
  Interpreter(Execution& exec, CoreId core_id);

  /// Returns where it was stopped, if it was.
  std::optional<Moment> run();
  void run(const Body& block);
  /// One pass of a loop, whose variables are these of its arguments.
  void run_pass(const Body& block, std::span<const Slot> variables);
  /// Runs code that may or may not be reached, once. What follows can no longer be judged by what came
  /// before.
  void speculate(const Body& block);
  /// The first pass of a loop whose end is not known. It is judged by what came before, since it is what the
  /// kernel does if the loop runs at all.
  void try_first_pass(const Body& block);
  void count_steps(Int steps) { exec.launch.count_steps(steps); }

  [[nodiscard]] const ir::Type& type(Slot slot) const { return exec.program.type(slot); }
  [[nodiscard]] Reporter reporter(const Node& node) const { return {&exec.launch.findings, node.op->where}; }
  [[nodiscard]] const Model& model() const { return exec.launch.model; }
  [[nodiscard]] bool is_real() const { return exec.mode == Mode::real; }

  [[nodiscard]] const When& now() const;
  /// Fails if the run has not defined it.
  [[nodiscard]] MarkedOutput scalar_output(Slot slot) const;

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
  /// Call before an op between cores. Returns whether the others can be followed.
  bool follows_others();
  /// That of the core which runs the node. In a survey of a mixed kernel it may be either.
  [[nodiscard]] std::optional<CoreType> core_type(const Node& node) const;

  // These are in approximate_scalars.cpp.
  /// Its mark says whether a scalar stems from an approximate result. With bounds, a view's says that its
  /// place is open.
  [[nodiscard]] lanes::Shadow shadow(Slot slot) const {
    return shadows_.empty() ? lanes::Shadow() : shadows_[slot];
  }
  void set_shadow(Slot slot, const lanes::Shadow& shadow);
  /// Warns if it does, since the device might then take another path. Returns its mark if the bounds leave
  /// that open.
  lanes::Mark decides(Slot slot, std::string_view what) const;
  /// The same, for a value that decides which regions of the node run.
  void steers(const Node& node, Slot slot);

  Execution& exec;
  const CoreId id;
  Paged<Value> values;  ///< A block of a recording runs only a small part of its program.
  IrSpelling spelling;
  std::optional<device::Core> core;  ///< A survey has none.
  TileStore tiles;
  std::optional<Watcher> watcher;
  Where current;   ///< Of the op that is running.
  isa::Call call;  ///< Kept between instructions, to spare its construction.
  /// For each local slot of a FIFO, by its place on the chip: the latest pop into it, with its line.
  std::map<Int, std::pair<Int, int>> local_slots;
  Int pops = 0;

 private:
  void bind_arguments();
  void run_tentatively(const Body& block);
  [[nodiscard]] Scalar argument_value(const ir::Value& argument, const Input* input) const;
  void follow_marks(const Node& node);
  /// Leaves each buffer unbounded that the node could store to, since a device may store where this run does
  /// not.
  void lose_targets(const Node& node, lanes::Mark mark);

  std::vector<lanes::Shadow> shadows_;  ///< For each slot; empty until a scalar has a mark.
  std::set<const Node*> lost_targets_;
  std::vector<TileHandle> changed_;
  int speculation_depth_ = 0;
  std::vector<Slot> loop_variables_;
  mutable When now_;  ///< Null until something asks for it in this pass.
};

}  // namespace tilesim::interp
