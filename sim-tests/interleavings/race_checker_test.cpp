// The race checker against a brute-force enumeration, on small random programs.
#include <algorithm>
#include <cstdlib>
#include <string>

#include "interleavings/draw.hpp"
#include "interleavings/enumerate.hpp"
#include "oracle/cases.hpp"
#include "support/catch.hpp"
#include "tilesim/tilesim.hpp"

namespace interleavings::race_checker_test {

int draws() { return oracle::scaled(1000); }

/// Every byte starts out written, so that ordering is all that can be wrong with a read.
tilesim::RunRequest request_for(Chip chip) {
  tilesim::RunRequest request;
  request.target.profile = chip == Chip::a2a3 ? "a2a3" : "a5";
  request.sync = tilesim::Sync::manual;
  request.ub_image.resize(std::size_t{1024} * (chip == Chip::a2a3 ? 192 : 256));
  request.inputs = {{"g0", tilesim::Bytes(buffer_bytes)}, {"g1", tilesim::Bytes(buffer_bytes)}};
  return request;
}

bool reports(const tilesim::RunResult& result, const char* id,
             tilesim::Severity severity = tilesim::Severity::error) {
  return std::ranges::any_of(
      result.diagnostics, [&](const tilesim::Diagnostic& d) { return d.id == id && d.severity == severity; });
}

bool doubts_an_order(const tilesim::RunResult& result) {
  return std::ranges::any_of(result.diagnostics, [](const tilesim::Diagnostic& d) {
    return d.severity == tilesim::Severity::warning && d.message.find("may still be") != std::string::npos;
  });
}

std::string report_of(const tilesim::RunResult& result) {
  std::string text;
  for (const auto& diagnostic : result.diagnostics) text += tilesim::to_string(diagnostic) + "\n";
  return text;
}

/// Whether the verdict would be another if long instructions were short, and short ones long.
bool turns_on_length(Program program, const Findings& findings) {
  if (std::ranges::all_of(program.ops, [](const Op& op) { return op.sources.empty(); })) return false;
  for (Op& op : program.ops) op.is_long = !op.is_long;
  return enumerate(program).data_race != findings.data_race;
}

void compare_on(Chip chip) {
  const tilesim::RunRequest request = request_for(chip);
  const int total = draws();
  std::array<int, 8> seen{};
  std::array<int, 2> by_length{};
  for (int seed = 1; seed <= total; ++seed) {
    const Program program = draw_program(chip, static_cast<std::uint64_t>(seed));
    const Findings expected = enumerate(program);
    const std::string trace = to_trace(program);
    const tilesim::RunResult result = tilesim::run_trace(trace, request);

    INFO("seed " << seed << " on " << request.target.profile << "\n" << trace << report_of(result));
    REQUIRE((result.status == tilesim::Status::invalid) == expected.early_wait);
    REQUIRE(reports(result, "unsupported") == expected.early_wait);
    REQUIRE(reports(result, "sync-race") == expected.race());
    REQUIRE(reports(result, "sync-deadlock") == expected.deadlock);
    if (!expected.race()) REQUIRE(doubts_an_order(result) == expected.doubtful_race);
    // A race names the wait that is missing, and so stands for the flag that is left set.
    if (!expected.race() && !expected.doubtful_race)
      REQUIRE(reports(result, "flag-left-set", tilesim::Severity::warning) == expected.flag_left_set);

    const std::array verdicts = {!expected.race() && !expected.deadlock,
                                 expected.data_race,
                                 expected.doubtful_race,
                                 expected.deadlock,
                                 expected.early_wait,
                                 expected.shared_cache_line,
                                 expected.flag_left_set,
                                 expected.flag_set_twice};
    std::ranges::transform(seen, verdicts, seen.begin(), std::plus());
    if (turns_on_length(program, expected)) ++by_length.at(expected.data_race ? 1 : 0);
  }
  CAPTURE(seen, by_length);
  if (chip == Chip::a2a3) CHECK(std::ranges::min(by_length) > total / 50);
  CHECK(std::min(seen[0], seen[1]) > total / 6);
  CHECK(std::ranges::min(seen) > total / 500);
}

TEST_CASE("the race checker agrees with every interleaving on a2a3", "[interleavings]") {
  compare_on(Chip::a2a3);
}

TEST_CASE("the race checker agrees with every interleaving on a5", "[interleavings]") {
  compare_on(Chip::a5);
}

}  // namespace interleavings::race_checker_test
