// The checks between cores against an enumeration of all orders, on small mixed kernels.
#include <map>

#include "interleavings/cores/draw.hpp"
#include "interleavings/cores/explore.hpp"
#include "interleavings/cores/simulate.hpp"
#include "oracle/cases.hpp"
#include "support/catch.hpp"

namespace interleavings::cores::agreement_test {

/// Only a race between cores names one. The model does not judge the races within a core.
bool reports_race_between_cores(const tilesim::Result& result) {
  return std::ranges::any_of(result.diagnostics, [](const tilesim::Diagnostic& found) {
    const auto is_named = [&](std::string_view core) { return found.message.starts_with(core); };
    return found.id == "sync-race" && std::ranges::any_of(tilesim::core_names, is_named);
  });
}

/// Whether the program would hang if every wait held its whole core.
bool hangs_in_program_order(Program program) {
  program.is_manual = false;
  return explore(machine_of(program)).hangs;
}

/// The first way in which the result is not what the model expects; empty if there is none.
std::string disagreement(const Program& program, const Verdict& expected, const tilesim::Result& result) {
  if (reports(result, "unsupported")) {
    if (expected.hangs) return "a kernel that hangs is called unsupported";
    return hangs_in_program_order(program) ? "" : "a kernel is called unsupported for no reason";
  }
  if (result.status == tilesim::Status::invalid) return "a kernel is refused";
  if (reports(result, "sync-deadlock") != expected.hangs)
    return expected.hangs ? "a deadlock is missed" : "a deadlock is made up";
  if (expected.hangs) return "";
  // After a race within a core, the check goes on as if its advice had been followed, which may cure both.
  if (expected.races && !reports(result, "sync-race")) return "a race is missed";
  if (!expected.races && reports_race_between_cores(result)) return "a race is made up";
  if (reports(result, "flag-left-set") != expected.leaves_set)
    return expected.leaves_set ? "a flag that is left set is missed" : "a flag that is left set is made up";
  return "";
}

bool frees_before_any_pop(const Program& program) {
  return program.is_a5 && std::ranges::any_of(program.cores, [](const Ops& ops) {
           return std::ranges::find(ops, Kind::free, &Op::kind) <
                  std::ranges::find(ops, Kind::pop, &Op::kind);
         });
}

/// Names what is unusual in a program, so that disagreements of one cause are reported together.
std::string oddity_of(const Program& program, const Machine& machine) {
  if (frees_before_any_pop(program)) return ", with a free before any pop";
  return has_contested_counter(machine) ? ", with one counter on several pipes" : "";
}

std::string outcome_of(const Verdict& verdict) {
  if (verdict.hangs) return "hangs";
  if (verdict.races) return "races";
  return verdict.leaves_set ? "leaves a flag" : "is correct";
}

std::vector<std::string> traits_of(const Program& program) {
  return {std::string(program.is_a5 ? "a5" : "a2a3") + (program.is_manual ? " manual" : " automatic"),
          program.blocks == 1 ? "one block" : "two blocks",
          program.fifo.direction == 0 ? "no FIFO" : "a FIFO"};
}

TEST_CASE("the checks between cores agree with every order of execution", "[cores]") {
  const int total = oracle::scaled(400);
  std::map<std::string, int> seen;
  std::map<std::string, std::vector<int>> failures;
  int unsupported = 0;
  for (int seed = 1; seed <= total; ++seed) {
    const Program program = draw_program(static_cast<std::uint64_t>(seed));
    const Machine machine = machine_of(program);
    const Verdict expected = explore(machine);
    const tilesim::Result result = simulate(program);
    if (const std::string fault = disagreement(program, expected, result); !fault.empty()) {
      failures[fault + oddity_of(program, machine)].push_back(seed);
    } else if (reports(result, "unsupported")) {
      ++unsupported;
    } else {
      for (const std::string& trait : traits_of(program)) ++seen[trait + " " + outcome_of(expected)];
    }
  }
  for (const auto& failure : failures) {
    const std::vector<int>& seeds = failure.second;
    const Program program = draw_program(static_cast<std::uint64_t>(seeds.front()));
    CAPTURE(seeds);
    FAIL_CHECK(failure.first << "; the first is " << traits_of(program).front() << ", "
                             << traits_of(program)[1] << "\n"
                             << to_trace(program) << report_of(simulate(program)));
  }

  CHECK(unsupported <= total / 15);
  if (total < 400) return;
  CHECK(unsupported > 0);
  CHECK(seen.size() == 32);  // Each of the 8 traits has met each of the 4 outcomes.
  for (const auto& kind : seen) {
    INFO(kind.first);
    CHECK(kind.second > (kind.first.ends_with("flag") ? 0 : total / 100));
  }
}

TEST_CASE("the orders that the model passes over change no verdict", "[cores]") {
  std::set<std::string> outcomes;
  const int total = oracle::scaled(300);
  for (int seed = 1; seed <= total; ++seed) {
    const Machine machine = machine_of(draw_program(static_cast<std::uint64_t>(seed)));
    double most_states = 1;
    for (const auto& queue : machine.queues) most_states *= static_cast<double>(queue.size() + 1);
    if (most_states > 20'000) continue;
    CAPTURE(seed);
    const Verdict verdict = explore_every_state(machine);
    REQUIRE(explore(machine) == verdict);
    outcomes.insert(outcome_of(verdict));
  }
  if (total >= 300) CHECK(outcomes.size() == 4);
}

void check_agreement(const Program& program, const Verdict& expected) {
  REQUIRE(explore_every_state(machine_of(program)) == expected);
  const tilesim::Result result = simulate(program);
  const std::string fault = disagreement(program, expected, result);
  INFO(fault << "\n" << to_trace(program) << report_of(result));
  CHECK(fault.empty());
}

TEST_CASE("a later set on an idle pipe can answer the wait for an earlier one", "[cores]") {
  const Ops cube = {{Kind::store}, {Kind::set, Pipe::fix, 4}, {Kind::set, Pipe::mte2, 4}};
  const Ops vector = {{Kind::wait, Pipe::mte2, 4}, {Kind::load}, {Kind::wait, Pipe::mte2, 4}};
  check_agreement({.is_manual = true, .cores = {cube, vector, vector}}, {.races = true});
}

TEST_CASE("a wait that no set can answer is a deadlock, whatever sets follow it", "[cores]") {
  const Ops cube = {{Kind::wait_intra, Pipe::mte2, 4}, {Kind::set_intra, Pipe::fix, 5}};
  const Ops vector = {{Kind::wait_intra, Pipe::mte2, 5}};
  check_agreement({.is_a5 = true, .is_manual = true, .cores = {cube, vector, {}}}, {.hangs = true});
}

TEST_CASE("a free before any pop sets its flag on a5", "[cores]") {
  const Ops cube = {{Kind::push}};
  const Ops vector = {{Kind::free}, {Kind::pop}};
  check_agreement({.is_a5 = true, .fifo = {.direction = 1, .slots = 1}, .cores = {cube, vector, vector}}, {});
}

}  // namespace interleavings::cores::agreement_test
