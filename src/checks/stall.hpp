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
  /// A barrier on all pipes.
  void drain() { stops_issue_ |= done_ != issued_; }

  [[nodiscard]] bool hangs() const { return stops_issue_ || done_ != issued_; }

 private:
  struct Op {
    std::optional<Flag> flag = {};
    bool sets = false;
    Clock after = {};
  };

  void issue(Pipe pipe, const Op& op);
  /// Completes the pipe's first op, if it can.
  bool step(std::size_t pipe);

  std::map<Flag, Int> raised_;
  std::map<Int, Clock> tokens_;
  std::array<std::deque<Op>, pipe_count> queues_;
  Clock issued_{};
  Clock done_{};
  bool stops_issue_ = false;
};

}  // namespace tilesim::checks
