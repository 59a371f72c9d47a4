#pragma once

#include "base/limits.hpp"
#include "checks/blocks.hpp"
#include "checks/cache_lines.hpp"
#include "checks/scalar_caches.hpp"
#include "device/allocation.hpp"
#include "device/signals.hpp"
#include "device/widening.hpp"

namespace tilesim::device {

/// An output, with the highest mark in it.
struct MarkedOutput {
  Output output;
  lanes::Mark mark = 0;
};

/// Bounds as the public API has them, with infinities for the unbounded floats among the `marked` bytes. It
/// changes the two arrays, and keeps them alive.
Bounds published(const Array& low, const Array& high, const std::vector<Range>& marked);

/// What the blocks of one kernel share, whichever front end runs them. It borrows its global memory, so a
/// chain of kernels is several launches on the same allocations.
class Launch {
 public:
  struct Options {
    Crew crew = {};
    std::string file = {};  ///< Of the ops that name none.
    Int max_steps = limits::most_steps;
    std::function<void()> poll = {};  ///< As `Run::poll`.
    bool may_meet = true;             ///< If not, no block waits for another, and the checks need keep less.
    bool has_bounds = false;
  };

  Launch(const Model& of_model, Findings& into, Options options);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch() { give_back(); }  // NOLINT(bugprone-exception-escape): only a lack of memory could throw

  /// Returns the position of its buffer. An allocation has one, however many arguments point to it.
  std::size_t borrow(const std::shared_ptr<Allocation>& allocation, std::string name);
  /// For memory that no other launch uses.
  std::size_t add(Backing backing, std::string name);
  /// Leaves the state of the bytes with their allocations.
  void give_back();
  /// Takes their state anew, for a front end that runs on after that.
  void renew();

  /// Calls `run_core(id)` for each core, and lets those that wait stand aside. Fails with the first `Error`
  /// of one, or if they are stuck. The crew may still become mixed while the first core runs.
  void run(const std::function<void(CoreId)>& run_core);
  /// A front end cannot follow some core. From here on, each wait counts as answered, and nothing between
  /// cores is judged.
  void give_up() {
    signals.give_up();
    neighbours.stop();
  }
  /// Whether cores may be ordered with each other, or share memory on the chip.
  [[nodiscard]] bool has_neighbours() const {
    return crew.is_mixed || (crew.blocks > 1 && options_.may_meet);
  }

  /// Steps stand for time, so that a limit ends any runaway loop soon and no long kernel early.
  void count_steps(Int steps) {
    steps_ += steps;
    if (steps_ > next_pause_) [[unlikely]]
      pause();
  }

  [[nodiscard]] Int steps() const { return steps_; }

  [[nodiscard]] bool has_bounds() const { return options_.has_bounds; }
  /// What the bounds rest on so far.
  [[nodiscard]] std::set<std::string_view> assumptions() const;
  /// All of a buffer, with its state. Its bounds, if the launch has any, are those of elements of `elem`.
  MarkedOutput read_back(std::size_t buffer, Elem elem = Elem::u8);
  /// The note `approximate`, if the output has such elements.
  void note_approximate(const MarkedOutput& marked, const std::string& subject, Elem elem) const;

  Model model;
  Findings& findings;
  Crew crew;
  Range blocks = {
      0, limits::blocks};  ///< Those of the crew that it runs. Other launches may run the rest beside it.
  std::function<void(const Footprint&)> before_access;  ///< Is called once the buffers hold the bytes.
  GlobalMemory memory;
  Scheduler scheduler;
  Signals signals;
  Timeline timeline;
  Int global_writes = 0;  ///< How many instructions have stored. A core that spins waits for the next.
  checks::Neighbours neighbours;
  checks::ScalarCaches scalar_caches;
  checks::Blocks conflicts;
  checks::CacheLines cache_lines;
  ApproximateCauses causes;
  std::set<std::string_view> premises;
  Widening widening;
  /// For each buffer, where an access without a view reached furthest.
  std::map<std::size_t, std::pair<Int, Where>> scalar_reach;

 private:
  struct Loan {
    std::size_t buffer;
    Allocation::State state;  ///< As the allocation last knew it.
  };

  void take_state(const Loan& loan);
  void end_core(CoreId core);
  void pause();

  Options options_;
  std::map<std::shared_ptr<Allocation>, Loan> loans_;
  int live_blocks_ = 0;
  Int steps_ = 0;
  Int next_pause_ = 0;  ///< The step at which the limit and the caller's poll are due.
};

}  // namespace tilesim::device
