#include "interleavings/enumerate.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <unordered_set>

namespace interleavings::search {

/// A pipe takes its ops in order, but need not finish one before it starts the next.
struct State {
  std::bitset<max_ops> started;
  std::bitset<max_ops> finished;

  [[nodiscard]] std::uint64_t key() const { return started.to_ullong() << max_ops | finished.to_ullong(); }
};

using Ops = std::span<const Op>;

bool share_pipe(const Op& a, const Op& b) {
  return a.pipe == b.pipe || a.pipe == Pipe::all || b.pipe == Pipe::all;
}

/// Whether every op ahead of op `i` on its pipe is in `reached`.
bool all_ahead(Ops ops, std::size_t i, const std::bitset<max_ops>& reached) {
  for (std::size_t j = 0; j < i; ++j) {
    if (!reached[j] && share_pipe(ops[j], ops[i])) return false;
  }
  return true;
}

bool flag_is_up(Ops ops, const State& state, const Flag& flag) {
  int balance = 0;
  for (std::size_t j = 0; j < ops.size(); ++j) {
    if (!state.finished[j] || ops[j].flag != flag) continue;
    if (ops[j].kind == Kind::set) ++balance;
    if (ops[j].kind == Kind::wait) --balance;
  }
  return balance > 0;
}

bool token_is_free(Ops ops, const State& state, std::size_t i) {
  for (std::size_t j = 0; j < i; ++j) {
    if (ops[j].kind == Kind::release && ops[j].token == ops[i].token && !state.finished[j]) return false;
  }
  return true;
}

bool holds_its_pipe(const Op& op) {
  return op.kind == Kind::wait || op.kind == Kind::barrier || op.kind == Kind::acquire;
}

struct Rules {
  Chip chip;
  bool scalar_pipe_issues;  ///< An op starts only once the scalar pipe is past all that stands before it.
  bool doubts_count;        ///< Those of the conflicts that deserve only a warning.
};

bool is_scalar_ub_store(const Op& op) {
  return op.pipe == Pipe::s && op.writes.any() && (op.writes >> ub_window_bytes).none();
}

/// The scalar pipe goes on while its store to the UB is under way, and so while a set waits for that store.
bool is_passed(Ops ops, const State& state, std::size_t j) {
  return state.finished[j] || (state.started[j] && (ops[j].kind == Kind::set || is_scalar_ub_store(ops[j])));
}

/// Of all that can overtake a scalar store, only a vector instruction is known to.
bool is_doubt(const Op& earlier, const Op& later) {
  if (earlier.pipe == Pipe::s) return later.pipe != Pipe::v;
  return earlier.pipe == Pipe::mte2 && later.pipe == Pipe::mte2;
}

bool can_start(const Rules& rules, Ops ops, const State& state, std::size_t i) {
  if (!all_ahead(ops, i, state.started)) return false;
  for (std::size_t j = 0; j < i && rules.scalar_pipe_issues; ++j) {
    if (ops[j].pipe == Pipe::s && !is_passed(ops, state, j)) return false;
  }
  switch (ops[i].kind) {
    case Kind::wait: return flag_is_up(ops, state, ops[i].flag);
    // A barrier on S orders only that pipe, which keeps its order anyway.
    case Kind::barrier: return ops[i].pipe == Pipe::s || all_ahead(ops, i, state.finished);
    case Kind::acquire: return token_is_free(ops, state, i);
    default: return true;
  }
}

/// A set or a release fires once the work ahead of it is done; an access may end at any time.
bool can_finish(Ops ops, const State& state, std::size_t i) {
  return ops[i].kind == Kind::access || all_ahead(ops, i, state.finished);
}

/// Program order is always possible, so a later op that starts too soon shows that both orders are.
bool overtakes(const Rules& rules, Ops ops, const State& state, std::size_t i) {
  if (ops[i].kind != Kind::access) return false;
  for (std::size_t j = 0; j < i; ++j) {
    if (!state.finished[j] && conflict(rules.chip, ops[j], ops[i]) &&
        (rules.doubts_count || !is_doubt(ops[j], ops[i])))
      return true;
  }
  return false;
}

bool has_data_race(const Rules& rules, Ops ops) {
  std::vector<State> pending{State{}};
  std::unordered_set<std::uint64_t> seen;
  while (!pending.empty()) {
    const State state = pending.back();
    pending.pop_back();
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (state.finished[i]) continue;
      State next = state;
      if (state.started[i]) {
        if (!can_finish(ops, state, i)) continue;
        next.finished[i] = true;
      } else {
        if (!can_start(rules, ops, state, i)) continue;
        if (overtakes(rules, ops, state, i)) return true;
        next.started[i] = true;
        next.finished[i] = holds_its_pipe(ops[i]);
      }
      if (seen.insert(next.key()).second) pending.push_back(next);
    }
  }
  return false;
}

/// No step can keep another from happening, so one greedy run shows whether all can.
bool ends(const Rules& rules, Ops ops) {
  State state;
  for (std::size_t round = 0; round < 2 * ops.size(); ++round) {
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (state.started[i]) {
        state.finished[i] = state.finished[i] || can_finish(ops, state, i);
      } else if (can_start(rules, ops, state, i)) {
        state.started[i] = true;
        state.finished[i] = holds_its_pipe(ops[i]);
      }
    }
  }
  return state.finished.count() == ops.size();
}

/// A dirty line is written back whole and at any time, so no order helps.
bool shares_a_cache_line(Ops ops) {
  for (std::size_t first = ub_window_bytes; first < ByteSet().size(); first += 64) {
    const ByteSet line = ByteSet(~0ULL) << first;
    const auto stores = [&](Pipe pipe) {
      return std::ranges::any_of(ops,
                                 [&](const Op& op) { return op.pipe == pipe && (op.writes & line).any(); });
    };
    if (stores(Pipe::s) && stores(Pipe::mte3)) return true;
  }
  return false;
}

}  // namespace interleavings::search

namespace interleavings {

bool feeds(const Op& a, const Op& b) {
  const ByteSet& tile = a.writes;
  const auto is_other_dependence = [&](const ByteSet& written, const ByteSet& used) {
    return (written & used).any() && (written != tile || used != tile);
  };
  return !a.sources.empty() && std::ranges::count(b.sources, tile) > 0 &&
         !is_other_dependence(tile, b.writes) &&
         std::ranges::none_of(b.sources,
                              [&](const ByteSet& src) { return is_other_dependence(tile, src); }) &&
         std::ranges::none_of(a.sources,
                              [&](const ByteSet& src) { return is_other_dependence(b.writes, src); });
}

bool conflict(Chip chip, const Op& a, const Op& b) {
  const bool both_write = (a.writes & b.writes).any();
  const bool one_writes = both_write || (a.writes & b.reads).any() || (a.reads & b.writes).any();
  if (a.pipe != b.pipe) return one_writes;
  if (a.pipe == Pipe::s) return false;
  return a.pipe == Pipe::v ? chip == Chip::a2a3 && one_writes && !(a.is_long && feeds(a, b)) : both_write;
}

Findings enumerate(const Program& program) {
  if (program.ops.size() > max_ops) throw std::length_error("too many ops to enumerate");
  Findings findings;
  std::map<Flag, int> raised;
  std::size_t reached = 0;
  for (const Op& op : program.ops) {
    if (op.kind == Kind::set && raised[op.flag]++ > 0) findings.flag_set_twice = true;
    if (op.uses_flag_inside && raised[{Pipe::v, Pipe::s, 0}] + raised[{Pipe::s, Pipe::v, 0}] > 0)
      findings.flag_set_twice = true;
    if (op.kind == Kind::wait && raised[op.flag]-- == 0) break;
    ++reached;
  }
  const search::Ops sure = std::span(program.ops).first(reached);
  findings.data_race = search::has_data_race({program.chip, true, false}, sure);
  findings.doubtful_race = !findings.data_race && search::has_data_race({program.chip, false, true}, sure);
  findings.shared_cache_line = search::shares_a_cache_line(sure);
  findings.deadlock = !search::ends({program.chip, true, false}, program.ops);
  findings.early_wait = !findings.deadlock && reached < program.ops.size();
  findings.flag_left_set = reached == program.ops.size() &&
                           std::ranges::any_of(raised, [](const auto& flag) { return flag.second > 0; });
  return findings;
}

}  // namespace interleavings
