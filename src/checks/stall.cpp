#include "checks/stall.hpp"

namespace tilesim::checks {

void Stall::follow(Pipe pipe, Pipe other) {
  Op op;
  op.after[index_of(other)] = issued_[index_of(other)];
  issue(pipe, op);
}

bool Stall::step(std::size_t pipe) {
  if (queues_[pipe].empty()) return false;
  const Op& op = queues_[pipe].front();
  if (!std::ranges::equal(done_, op.after, std::greater_equal())) return false;
  if (op.flag && !op.sets && raised_[*op.flag] == 0) return false;
  if (op.attempt && !op.attempt()) return false;
  if (op.flag) raised_[*op.flag] += op.sets ? 1 : -1;
  queues_[pipe].pop_front();
  ++done_[pipe];
  return true;
}

bool Stall::proceed() {
  const Ticks before = done_;
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (std::size_t each = 0; each < pipe_count; ++each) has_moved |= step(each);
  }
  return done_ != before;
}

void Stall::issue(Pipe pipe, const Op& op) {
  // No chip queues as many ops behind a wait.
  constexpr std::size_t deepest_queue = 65536;
  if (stops_issue_) return;
  queues_[index_of(pipe)].push_back(op);
  ++issued_[index_of(pipe)];
  proceed();
  // The scalar pipe issues every op, so nothing follows while it waits.
  stops_issue_ = !queues_[index_of(Pipe::s)].empty() || queues_[index_of(pipe)].size() > deepest_queue;
}

}  // namespace tilesim::checks
