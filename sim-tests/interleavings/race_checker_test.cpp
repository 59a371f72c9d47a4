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

bool reports(const tilesim::RunResult& result, const char* id) {
  return std::ranges::any_of(result.diagnostics, [&](const tilesim::Diagnostic& d) { return d.id == id; });
}

std::string report_of(const tilesim::RunResult& result) {
  std::string text;
  for (const auto& diagnostic : result.diagnostics) text += tilesim::to_string(diagnostic) + "\n";
  return text;
}

void compare_on(Chip chip) {
  const tilesim::RunRequest request = request_for(chip);
  const int total = draws();
  int clean = 0;
  int racy = 0;
  int hung = 0;
  for (int seed = 1; seed <= total; ++seed) {
    const Program program = draw_program(chip, static_cast<std::uint64_t>(seed));
    const Findings expected = enumerate(program);
    const std::string trace = to_trace(program);
    const tilesim::RunResult result = tilesim::run_trace(trace, request);

    INFO("seed " << seed << " on " << request.target.profile << "\n" << trace << report_of(result));
    REQUIRE(result.status != tilesim::Status::invalid);
    REQUIRE(reports(result, "sync-race") == expected.race());
    // Whether a flag that was set twice satisfies two waits is undefined.
    if (!expected.flag_set_twice) REQUIRE(reports(result, "sync-deadlock") == expected.deadlock);

    if (!expected.race() && !expected.deadlock) ++clean;
    if (expected.data_race && !expected.flag_set_twice) ++racy;
    if (expected.deadlock) ++hung;
  }
  CHECK(clean > total / 4);
  CHECK(racy > total / 4);
  CHECK(hung > total / 50);
}

TEST_CASE("the race checker agrees with every interleaving on a2a3", "[interleavings]") {
  compare_on(Chip::a2a3);
}

TEST_CASE("the race checker agrees with every interleaving on a5", "[interleavings]") {
  compare_on(Chip::a5);
}

}  // namespace interleavings::race_checker_test
