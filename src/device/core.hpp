// One core. It needs no program: a front end fills in calls, and issues them one at a time.
#pragma once

#include "checks/contents.hpp"
#include "checks/pipes.hpp"
#include "checks/pitches.hpp"
#include "checks/thread_cache.hpp"
#include "checks/vector_mask.hpp"
#include "device/launch.hpp"
#include "device/trials.hpp"

namespace tilesim::device {

class Core;

/// What became of one call.
struct Issued {
  Bits result = 0;
  lanes::Shadow shadow = {};
  Effort effort = {};
  bool took_fast_path = false;
  int second_runs = 0;
};

/// Lets tests choose the vector loops, and look behind each call.
struct Instruments {
  const lanes::Loops* loops = lanes::best_loops();  ///< Null leaves all work to the scalar definitions.
  std::function<void(const Footprint&, const Touches&, const Issued&)> observer = {};
  std::function<void(Core&, isa::Call&)> on_call = {};
};

class Core {
 public:
  struct Options {
    CoreId id = {};
    std::uint8_t ub_fill = 0xCD;  ///< An ordinary negative number in every type, and no plausible index.
    bool has_data = true;         ///< If not, calls are checked but not executed.
    const checks::Spelling* spelling = nullptr;  ///< If null, no synchronisation is checked.
    bool is_in_order = false;  ///< Only that between cores is, as if this one were a single pipe.
    Instruments instruments = {};
    std::optional<Rooms> rooms = {};  ///< If the memories are not to have the sizes of the chip's.
  };

  Core(Launch& launch, Options options);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  /// Verifies the call, checks its footprint for hazards, and executes it. Its tiles must have addresses and
  /// valid extents. Fails with an `Error` that has no place yet.
  Issued issue(isa::Call& call);
  void set_flag(checks::Flag flag, Where where);
  void wait_flag(checks::Flag flag, Where where);
  void barrier(Pipe pipe, Where where = {});
  void acquire_token(Pipe pipe, Int token);
  void release_token(Pipe pipe, Int token);

  // These are in core_signals.cpp. A wait lets other cores run, and throws `Cancelled` if this one is not to
  // go on.
  void set_signal(const Signal& signal, const Purpose& purpose);
  void wait_signal(Signal signal, const Purpose& purpose);
  void meet(const Meeting& meeting, Where where);
  /// Flushes the scalar cache's line of the view's first byte; with no view, all lines.
  void flush(const View* view);
  /// If the core has been spinning on global memory, that explains why it has passed the limit of steps.
  [[nodiscard]] std::optional<Diagnostic> explain_limit();

  /// The bounds leave open which way the device takes from here on, so all that this core writes is
  /// unbounded.
  void go_astray(lanes::Mark mark) {
    stray_mark_ = std::max(stray_mark_, with_form(mark, lanes::Form::none));
  }

  /// A front end that knows its loops says so, since a dependence round one always needs its barrier.
  void enter_loop() {
    if (pipes_) pipes_->enter_loop();
  }
  void begin_pass() {
    if (pipes_) pipes_->begin_pass();
  }
  void leave_loop() {
    if (pipes_) pipes_->leave_loop();
  }
  /// Call when the block returns, or is cut short. It completes the findings on synchronisation, and fails if
  /// a wait has found no set.
  void finish(bool is_complete);
  /// Another kernel starts, with idle pipes and the UB as it is.
  void restart();

  /// Bytes arrive from outside the kernel, or are given to a new tile.
  void set_written(Space space, Range bytes, bool written);
  /// Fills the first rows and columns of a tile from a row-major array.
  void put(const Tile& tile, Shape shape, const std::uint8_t* elements);
  /// Where `put` and `peek` take the first rows and columns of a tile to lie.
  [[nodiscard]] Matrix matrix_of(const Tile& tile, Shape shape) const {
    return own_matrix(tile, launch_.model).part({0, 0, shape.rows, shape.cols});
  }
  /// All of a memory on the chip, with its state.
  Output read_back(Space space);
  /// The valid region, with no finding and no other effect. The tile must have an address and a valid shape.
  MarkedOutput peek(const Tile& tile, bool with_bounds = false);
  /// Automatic placement gives these bytes to another tile. A compiler would synchronise that itself.
  void forget_accesses(Space space, Range bytes);
  /// Stops the checks that need the history of the run, since a front end could not follow it.
  void lose_track();

  /// Whether a flag is set that nothing has waited for yet.
  [[nodiscard]] bool has_raised_flag() const { return pipes_ && pipes_->has_raised_flag(); }
  [[nodiscard]] CoreId id() const { return options_.id; }
  [[nodiscard]] Launch& launch() const { return launch_; }
  [[nodiscard]] bool has_data() const { return options_.has_data; }
  [[nodiscard]] lanes::Mark stray_mark() const { return stray_mark_; }
  [[nodiscard]] bool has_history() const { return has_history_; }
  /// Of the last call.
  [[nodiscard]] const Footprint& footprint() const { return footprint_; }

  Memories memories;
  ChipMemory& ub = memories[Space::ub];
  checks::Contents contents;
  checks::VectorMask vector_mask;

  const Log* log = nullptr;

 private:
  /// The latest reads of global memory, and how often they have been repeated with no store by any core
  /// between.
  struct Polls {
    std::array<std::pair<std::size_t, Int>, 8> reads = {};
    std::size_t next = 0;
    Int repeats = 0;
    Int global_writes = 0;
    Where where = {};
  };

  [[nodiscard]] bool checks_own_sync() const { return pipes_ && !pipes_->is_in_order(); }
  Gain gain_of(Pipe pipe, const Purpose& purpose, std::string_view detail);
  void receive(Pipe pipe, const Gain& gain, const Purpose& purpose, std::string_view detail,
               Block::Counter* counter);
  void meet_softly(const Meeting& meeting, Where where);
  void follow_polls(Where where);
  void check_global_accesses(const Reporter& report);
  /// Returns whether operands overlap.
  bool check_hazards(isa::Call& call, const Reporter& report);
  void execute(const isa::Call& call, const Reporter& report, bool overlaps, Issued& issued);

  /// In core_bounds.cpp: what follows each body in a run with bounds.
  void finish_bounds(const isa::Call& call, Issued& issued);
  Bounds bounds_of(const Tile& tile, Shape shape);

  Launch& launch_;
  Options options_;
  lanes::Mark stray_mark_ = 0;
  bool has_history_ = true;
  std::unique_ptr<checks::Pipes> pipes_;  ///< Present while synchronisation is checked.
  checks::ThreadCache thread_cache_;
  checks::Pitches pitches_;
  Polls polls_;
  std::map<checks::Flag, Spot> latest_sets_;  ///< For the timeline.
  VectorUnit unit_;
  CubeUnit cube_;
  Trials trials_;
  Footprint footprint_;  ///< Kept between calls, as the next is, to spare allocations.
  Footprint documented_;
  bool watches_rounding_;
  bool has_lost_control_ = false;
};

}  // namespace tilesim::device
