#pragma once

#include <deque>
#include <map>
#include <optional>

#include "checks/flag.hpp"

namespace tilesim::checks {

/// A wait whose flag is not set holds up its own pipe, and the others go on. This follows the ops that are
/// issued from then on, to tell whether the pipe ever gets free.
class Stall {
 public:
  /// How many sets of each flag no wait has taken yet.
  explicit Stall(std::map<Flag, Int> raised) : raised_(std::move(raised)) {}

  void set(Flag flag) { issue(flag.from, {flag, true}); }
  void wait(Flag flag) { issue(flag.to, {flag, false}); }
  /// `pipe` waits for all that has been issued to `other`.
  void follow(Pipe pipe, Pipe other);
  void acquire_token(Pipe pipe, Int token) { issue(pipe, {.after = tokens_[token]}); }
  void release_token(Pipe pipe, Int token) { tokens_[token][index_of(pipe)] = issued_[index_of(pipe)]; }
  /// An op between cores, which is complete once `attempt` returns true.
  void queue(Pipe pipe, std::function<bool()> attempt) { issue(pipe, {.attempt = std::move(attempt)}); }
  /// Completes all that can be. Returns whether there was any.
  bool proceed();
  /// A barrier on all pipes.
  void drain() { stops_issue_ |= done_ != issued_; }

  [[nodiscard]] bool stops_issue() const { return stops_issue_; }
  /// It has stopped the issue of ops at a wait that may have ended since.
  [[nodiscard]] bool could_issue_more() const { return stops_issue_ && queues_[index_of(Pipe::s)].empty(); }
  [[nodiscard]] bool hangs() const { return stops_issue_ || done_ != issued_; }

 private:
  struct Op {
    std::optional<Flag> flag = {};
    bool sets = false;
    Ticks after = {};
    std::function<bool()> attempt = {};
  };

  void issue(Pipe pipe, const Op& op);
  /// Completes the pipe's first op, if it can.
  bool step(std::size_t pipe);

  std::map<Flag, Int> raised_;
  std::map<Int, Ticks> tokens_;
  std::array<std::deque<Op>, pipe_count> queues_;
  Ticks issued_{};
  Ticks done_{};
  bool stops_issue_ = false;
};

}  // namespace tilesim::checks
