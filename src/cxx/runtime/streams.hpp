// tilesim does a stream's work at once, but a board does it at some time before the stream is waited for.
// This finds what could then come in another order.
#pragma once

#include <atomic>
#include <deque>

#include "base/diagnostics.hpp"
#include "base/ranges.hpp"

namespace tilesim::runtime {

/// Bytes of one allocation. They are sorted only if someone asks for them, which a correct program seldom
/// does.
class Touched {
 public:
  Touched() = default;
  explicit Touched(Range bytes) { add(as_strided(bytes)); }

  void add(const Strided& bytes);
  [[nodiscard]] bool empty() const { return recent_.empty() && sorted_.empty(); }
  /// The first stretch that both have; empty if there is none.
  Range first_shared_with(Touched& other);

 private:
  void sort();

  std::vector<Strided> recent_;
  RangeSet sorted_;
};

/// What one launch or call does with one allocation.
struct Usage {
  const void* allocation;
  std::string name;
  Touched reads = {};
  Touched writes = {};
  Touched adds = {};  ///< Atomic ones, which may come in any order.
};

struct Work {
  std::string subject;    ///< As its own finding calls it.
  std::string reference;  ///< As a later finding does.
  std::vector<Usage> usages;
};

/// Any thread may call it. Each function that is given work returns its race, if it has one.
class Streams {
 public:
  static Streams& get();
  static bool have_work() { return have_work_.load(std::memory_order_relaxed); }

  std::optional<Diagnostic> enqueue(const void* stream, Work work, bool fails = false);
  /// For work that is done when its call returns.
  std::optional<Diagnostic> do_at_once(Work work);
  void forget(const void* allocation);

  // The host waits. These return false if a launch has failed since it last did.
  bool await(const void* stream);
  bool await_all();
  bool await_event(const void* event);

  /// The host has waited, but hears of no failure.
  void catch_up(const void* stream);
  void record(const void* event, const void* stream);
  void hold_until(const void* stream, const void* event);
  void drop_event(const void* event);

 private:
  /// For each stream, the number of its last work that is known to be done.
  using Clock = std::map<const void*, Int>;

  struct Position {
    Clock after;
    bool has_failed = false;
  };

  struct Pending {
    Int number;
    std::string reference;
    Usage usage;
  };

  std::optional<Diagnostic> find_race(Work& work, const Clock* after);
  bool complete(Position& position);

  static inline std::atomic<bool> have_work_ = false;

  Int count_ = 0;
  std::map<const void*, Position> streams_;
  std::map<const void*, Position> events_;
  std::map<const void*, std::map<const void*, std::deque<Pending>>> pending_;  ///< By allocation and stream.
};

}  // namespace tilesim::runtime
