// The simulator against the oracle: from a random UB, one instruction must leave exactly the same bytes.
#include <map>
#include <string>

#include "oracle/cases.hpp"
#include "support/catch.hpp"
#include "tilesim/tilesim.hpp"

namespace oracle::property_test {

/// Counts of the cases that ran, so that a family cannot pass by drawing nothing but refusals.
struct Coverage {
  std::map<std::string, int> by_mnemonic;
  std::map<std::string, int> by_profile;
  int manual = 0;
  int saturating = 0;
  int plain = 0;
  int changed = 0;

  void count(const Case& drawn) {
    ++by_mnemonic[drawn.mnemonic];
    ++by_profile[drawn.profile];
    manual += drawn.semantics == tilesim::Semantics::manual;
    saturating += drawn.saturate;
    plain += drawn.plain_data;
    changed += drawn.expected_ub != drawn.ub_image ||
               (!drawn.expected_outputs.empty() && drawn.expected_outputs != drawn.inputs);
  }
};

void agrees(Family family, int base_draws, std::initializer_list<const char*> mnemonics) {
  const int draws = scaled(base_draws);
  Coverage coverage;
  for (int seed = 1; seed <= draws; ++seed) {
    const Case drawn = draw_case(family, seed);
    const std::string problem = disagreement(drawn, tilesim::run_trace(drawn.trace, drawn.request()));
    if (!problem.empty()) FAIL(problem << "\n" << describe(drawn));
    if (!drawn.refused()) coverage.count(drawn);
  }

  for (const char* mnemonic : mnemonics) {
    INFO(mnemonic);
    CHECK(coverage.by_mnemonic[mnemonic] >= draws / (3 * std::ssize(mnemonics)));
  }
  for (const std::string& profile : tilesim::profile_names()) {
    INFO(profile);
    CHECK(coverage.by_profile[profile] >= draws / 30);
  }
  CHECK(coverage.changed >= draws / 2);
  CHECK(coverage.manual >= draws / 12);
  CHECK(coverage.saturating >= draws / 8);
  if (family != Family::tload && family != Family::tstore) CHECK(coverage.plain >= draws / 5);
}

TEST_CASE("column arg-reductions agree with the oracle", "[oracle]") {
  agrees(Family::tcolargmax, 700, {"tcolargmax", "tcolargmin"});
}

TEST_CASE("loads agree with the oracle", "[oracle]") { agrees(Family::tload, 200, {"tload"}); }

TEST_CASE("stores agree with the oracle", "[oracle]") { agrees(Family::tstore, 150, {"tstore"}); }

TEST_CASE("tmax and tmin agree with the oracle", "[oracle]") { agrees(Family::tmax, 150, {"tmax", "tmin"}); }

TEST_CASE("tadds agrees with the oracle", "[oracle]") { agrees(Family::tadds, 200, {"tadds"}); }

TEST_CASE("texpands agrees with the oracle", "[oracle]") { agrees(Family::texpands, 150, {"texpands"}); }

TEST_CASE("tmov agrees with the oracle", "[oracle]") { agrees(Family::tmov, 200, {"tmov"}); }

TEST_CASE("tfillpad agrees with the oracle", "[oracle]") { agrees(Family::tfillpad, 200, {"tfillpad"}); }

TEST_CASE("tcolmax and tcolmin agree with the oracle", "[oracle]") {
  agrees(Family::tcolmax, 200, {"tcolmax", "tcolmin"});
}

TEST_CASE("tpartargmax and tpartargmin agree with the oracle", "[oracle]") {
  agrees(Family::tpartargmax, 250, {"tpartargmax", "tpartargmin"});
}

TEST_CASE("trowmax and trowmin agree with the oracle", "[oracle]") {
  agrees(Family::trowmax, 300, {"trowmax", "trowmin"});
}

TEST_CASE("trowargmax and trowargmin agree with the oracle", "[oracle]") {
  agrees(Family::trowargmax, 300, {"trowargmax", "trowargmin"});
}

TEST_CASE("instructions on subviews and reshaped tiles agree with the oracle", "[oracle]") {
  agrees(Family::views, 150, {"texpands", "tadds", "tfillpad"});
}

}  // namespace oracle::property_test
