// Worked examples of where FIFOs wait, and of how much a counter holds.
#include <fmt/format.h>

#include "interleavings/cores/explore.hpp"
#include "interleavings/cores/simulate.hpp"
#include "support/catch.hpp"

namespace interleavings::cores::examples_test {

Ops repeated(const Ops& ops, int times) {
  Ops all;
  for (int i = 0; i < times; ++i) all.insert(all.end(), ops.begin(), ops.end());
  return all;
}

Program stream(bool is_a5, int slots, int pushes, int pops, bool frees = true) {
  Ops turn = {{Kind::pop}, {Kind::use}};
  if (frees) turn.push_back({Kind::free});
  return {.is_a5 = is_a5,
          .fifo = {.direction = 1, .slots = slots},
          .cores = {repeated({{Kind::push}}, pushes), repeated(turn, pops), repeated(turn, pops)}};
}

/// `push 8` or `the end` if the cube core hangs there, and otherwise the ids of the findings.
std::string fate_of(const Program& program) {
  const tilesim::Result result = simulate(program);
  CHECK(explore(machine_of(program)).hangs == reports(result, "sync-deadlock"));
  const auto hang = std::ranges::find(result.diagnostics, "sync-deadlock", &tilesim::Diagnostic::id);
  if (hang == result.diagnostics.end()) return fmt::format("{}", fmt::join(ids_of(result), " "));
  if (to_string(*hang).find("the end of a FIFO") != std::string::npos) return "the end";
  const std::string trace = to_trace(program);
  const std::string above = trace.substr(0, trace.find("pto.tpush"));
  return fmt::format("push {}", hang->line - 1 - std::ranges::count(above, '\n'));
}

// A consumer that stops early shows where the producer waits, and for which pop.
TEST_CASE("of 10 pushes into 8 slots only push 8 waits, and the end once", "[cores]") {
  const bool is_a5 = GENERATE(false, true);
  CHECK(fate_of(stream(is_a5, 8, 10, 3)) == "push 8");
  CHECK(fate_of(stream(is_a5, 8, 10, 4)) == "the end");
  CHECK(fate_of(stream(is_a5, 8, 10, 7)) == "the end");
  CHECK(fate_of(stream(is_a5, 8, 10, 8)) == "flag-left-set");
  CHECK(fate_of(stream(is_a5, 8, 10, 10)).empty());
}

TEST_CASE("of 6 pushes into 2 slots pushes 2 and 4 wait, and the end once", "[cores]") {
  const bool is_a5 = GENERATE(false, true);
  CHECK(fate_of(stream(is_a5, 2, 6, 1)) == "push 2");
  CHECK(fate_of(stream(is_a5, 2, 6, 2)) == "push 4");
  CHECK(fate_of(stream(is_a5, 2, 6, 3)) == "push 4");
  CHECK(fate_of(stream(is_a5, 2, 6, 5)) == "the end");
  CHECK(fate_of(stream(is_a5, 2, 6, 6)).empty());
}

TEST_CASE("without a free, a5 hangs as soon as the producer waits", "[cores]") {
  CHECK(fate_of(stream(true, 2, 6, 6, false)) == "push 2");
  CHECK(fate_of(stream(true, 8, 3, 3, false)).empty());
  CHECK(fate_of(stream(true, 8, 4, 4, false)) == "the end");
}

TEST_CASE("with 5 slots, push 5 reuses a slot without a wait", "[cores]") {
  const bool is_a5 = GENERATE(false, true);
  CHECK(fate_of(stream(is_a5, 5, 5, 5)).empty());
  CHECK(fate_of(stream(is_a5, 5, 6, 6)) == "sync-race");
}

TEST_CASE("a counter overflows if 16 sets can come before its first wait", "[cores]") {
  const bool is_a5 = GENERATE(false, true);
  const auto burst = [&](int sets) {
    const Ops waits = repeated({{Kind::wait, Pipe::mte2, 4}}, sets);
    return Program{.is_a5 = is_a5, .cores = {repeated({{Kind::set, Pipe::fix, 4}}, sets), waits, waits}};
  };
  CHECK(fate_of(burst(15)).empty());
  CHECK(fate_of(burst(16)) == "flag-overflow");
  CHECK(simulate(burst(16)).status == tilesim::Status::fail);

  // An answer to the first wait makes room for just one more set.
  for (const int sets : {16, 17}) {
    Program answered = burst(sets);
    answered.cores[0].insert(answered.cores[0].begin() + 15, {Kind::wait, Pipe::fix, 5});
    for (const int core : {1, 2})
      answered.cores[core].insert(answered.cores[core].begin() + 1, {Kind::set, Pipe::mte2, 5});
    CHECK(fate_of(answered) == (sets == 16 ? "" : "flag-overflow"));
  }
}

}  // namespace interleavings::cores::examples_test
