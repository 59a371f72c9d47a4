// One source for both types of core.
#include "cpp/compiler.hpp"

namespace cpp_test {

TEST_CASE("mixed kernels pass their own tests, replay, and have their mistakes found", "[cpp]") {
  const auto [target, profile] = GENERATE(std::pair("--cce-aicore-arch=dav-c220", "a2a3"),
                                          std::pair("--cce-aicore-arch=dav-c310 -O2", "a5"));
  const Workspace work;
  work.expect(
      0,
      fmt::format(
          "cp \"$programs\"/{{mixed.cpp,*.hpp}} . && tilesim-c++ {} -Wall -Wextra -Werror mixed.cpp -o test",
          target));
  CHECK(work.expect(0, "TILESIM_OPTIONS='--strict --record saved --timeline t.json' ./test").empty());
  work.expect(0, fmt::format("tilesim check --strict saved --profile {}", profile),
              "PASS: 8 passed, 0 failed");
  CHECK(work.json("t.8.json")["traceEvents"].size() > 20);

  const std::vector<MarkedLine> mistakes = marked_lines(work.read("mixed.cpp"));
  REQUIRE(mistakes.size() == 5);
  for (const MarkedLine& mistake : mistakes) {
    const std::string printed = work.expect(
        mistake.exit_code, "TILESIM_OPTIONS='--json r.json --max-steps 500000' ./test " + mistake.scenario);
    INFO(printed);
    const nlohmann::json found = work.json("r.json")["runs"][0]["diagnostics"];
    REQUIRE(found.size() == 1);
    CHECK(found[0]["id"] == mistake.id);
    CHECK(found[0]["line"] == mistake.number);
    CHECK(found[0]["iteration"].contains("core"));
  }
  // The other cores run while one spins, so it ends, though nothing orders the two.
  CHECK_FALSE(contains(work.expect(1, "./test answered-spin"), "[sync-deadlock]"));
}

TEST_CASE("the mixed attention example passes its test from a shared library", "[cpp]") {
  const Workspace work;
  work.expect(
      0, fmt::format("cp '{}'/* . && tilesim-c++ --npu-arch=dav-3510 -fPIC -shared "
                     "attention_kernel.cpp -o libkernel.so && "
                     "tilesim-c++ attention_test.cpp ./libkernel.so -lgtest -lgtest_main -pthread -o test",
                     (support::source_dir() / "traces/cpp/mixed").string()));
  work.expect(0, "TILESIM_OPTIONS=--strict ./test", "PASSED");
}

}  // namespace cpp_test
