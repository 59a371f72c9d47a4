#include "interleavings/cores/explore.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <unordered_set>

namespace interleavings::cores::search {

/// For each queue the number of steps that are done, and then the counters.
using State = std::string;

struct Position {
  int queue = -1;
  int index = 0;

  auto operator<=>(const Position&) const = default;
};

/// For each counter, the queues that have a step of this kind on it.
std::map<int, std::set<int>> users_of(const Machine& machine, Step::Does does) {
  std::map<int, std::set<int>> users;
  for (int queue = 0; queue < std::ssize(machine.queues); ++queue) {
    for (const Step& step : machine.queues[queue])
      if (step.does == does) users[step.counter].insert(queue);
  }
  return users;
}

class Search {
 public:
  Search(const Machine& machine, bool visits_all)
      : machine_(machine),
        queues_(static_cast<int>(machine.queues.size())),
        visits_all_(visits_all),
        has_rivals_(machine.counters) {
    for (const auto& [counter, queues] : users_of(machine, Step::Does::wait))
      has_rivals_[counter] = queues.size() > 1;
    for (int queue = 0; queue < queues_; ++queue) {
      if (!machine.queues[queue].empty()) busy_.push_back(queue);
      for (int index = 0; index < std::ssize(machine.queues[queue]); ++index)
        if (machine.queues[queue][index].does == Step::Does::access) accesses_.push_back({queue, index});
    }
  }

  Verdict run() {
    for (const Position& first : accesses_) {
      for (const Position& second : accesses_)
        if (conflict(first, second)) conflicts_.push_back({first, second});
    }
    start({});
    // The orders that are passed over matter only to races. An access comes before another in some order
    // exactly if it can happen while that one is held back.
    for (const Position& held : accesses_) {
      const auto is_held = [&](const Conflict& pair) { return pair.second == held; };
      if (!visits_all_ && std::ranges::any_of(conflicts_, is_held)) start(held);
    }
    std::set<std::pair<Position, Position>> orders;
    for (const Conflict& pair : conflicts_) {
      if (!pair.was_seen) continue;
      orders.emplace(pair.first, pair.second);
      if (orders.contains({pair.second, pair.first})) verdict_.races = true;
    }
    return verdict_;
  }

 private:
  struct Conflict {
    Position first;
    Position second;
    bool was_seen = false;  ///< In this order.
  };

  [[nodiscard]] bool conflict(Position first, Position second) const {
    const Access& a = machine_.queues[first.queue][first.index].access;
    const Access& b = machine_.queues[second.queue][second.index].access;
    return first.queue / pipe_count != second.queue / pipe_count && (a.writes || b.writes) &&
           a.memory == b.memory && a.begin < b.end && b.begin < a.end;
  }

  static int done(const State& state, int queue) { return static_cast<unsigned char>(state[queue]); }

  /// The step at the head of the queue, if it can happen now.
  [[nodiscard]] const Step* ready(const State& state, int queue) const {
    const int index = done(state, queue);
    if (index == std::ssize(machine_.queues[queue])) return nullptr;
    if (queue == held_.queue && index == held_.index) return nullptr;
    const Step& step = machine_.queues[queue][index];
    if (step.does == Step::Does::wait && state[queues_ + step.counter] == 0) return nullptr;
    for (const auto& [other, count] : step.needs)
      if (done(state, other) < count) return nullptr;
    return &step;
  }

  void take(State& state, int queue, const Step& step) const {
    ++state[queue];
    if (step.does == Step::Does::wait) --state[queues_ + step.counter];
    if (step.does != Step::Does::set) return;
    ++state[queues_ + step.counter];
    if (std::ranges::any_of(step.joined, [&](int tally) { return state[queues_ + tally] == 0; })) return;
    for (const int tally : step.joined) --state[queues_ + tally];
    for (const int counter : step.gains) ++state[queues_ + counter];
  }

  /// Only a wait that takes what another pipe is waiting for can keep a step from happening.
  void take_harmless_steps(State& state) const {
    for (bool has_moved = true; has_moved;) {
      has_moved = false;
      for (const int queue : busy_) {
        while (const Step* step = ready(state, queue)) {
          if (step->does == Step::Does::wait && has_rivals_[step->counter]) break;
          take(state, queue, *step);
          has_moved = true;
        }
      }
    }
  }

  void start(Position held) {
    held_ = held;
    seen_.clear();
    visit(State(queues_ + machine_.counters, 0));
  }

  void visit(State state) {
    if (!visits_all_) take_harmless_steps(state);
    if (!seen_.insert(state).second) return;
    for (Conflict& pair : conflicts_) {
      if (done(state, pair.first.queue) > pair.first.index &&
          done(state, pair.second.queue) <= pair.second.index)
        pair.was_seen = true;
    }
    bool can_move = false;
    for (const int queue : busy_) {
      const Step* step = ready(state, queue);
      if (step == nullptr) continue;
      can_move = true;
      State next = state;
      take(next, queue, *step);
      visit(std::move(next));
    }
    if (can_move || held_.queue >= 0) return;
    const auto has_work = [&](int queue) { return done(state, queue) < std::ssize(machine_.queues[queue]); };
    if (std::ranges::any_of(busy_, has_work)) {
      verdict_.hangs = true;
    } else if (state.find_first_not_of('\0', queues_) != State::npos) {
      verdict_.leaves_set = true;
    }
  }

  const Machine& machine_;
  int queues_;
  bool visits_all_;
  std::vector<bool> has_rivals_;
  std::vector<int> busy_;
  std::vector<Position> accesses_;
  std::vector<Conflict> conflicts_;
  Position held_;
  std::unordered_set<State> seen_;
  Verdict verdict_;
};

}  // namespace interleavings::cores::search

namespace interleavings::cores {

Verdict explore_every_state(const Machine& machine) { return search::Search(machine, true).run(); }

Verdict explore(const Machine& machine) { return search::Search(machine, false).run(); }

bool has_contested_counter(const Machine& machine) {
  for (const Step::Does does : {Step::Does::set, Step::Does::wait}) {
    for (const auto& [counter, queues] : search::users_of(machine, does))
      if (queues.size() > 1) return true;
  }
  std::map<int, std::vector<int>> sources;
  for (const auto& queue : machine.queues) {
    for (const Step& step : queue) {
      for (const int counter : step.gains)
        if (sources.try_emplace(counter, step.joined).first->second != step.joined) return true;
    }
  }
  return false;
}

}  // namespace interleavings::cores
