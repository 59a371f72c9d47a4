// The simulator against the oracle: from a random UB, one instruction must leave exactly the same bytes.
// Each mnemonic is a section, so `-c tadds` runs one. TILESIM_ORACLE_SEED picks a single seed.
#include <cstdlib>
#include <string>

#include "oracle/cases.hpp"
#include "oracle/table.hpp"
#include "support/traces.hpp"

namespace oracle::property_test {

/// A finding that some draws of these instructions must demand, or forbid.
struct Rarity {
  std::string id;
  bool reported;
  std::string mnemonics;
};

/// The rules that only a special draw reaches.
const std::vector<Rarity>& rarities() {
  static const std::vector<Rarity> list = {
      {"device-quirk", true, "tabs trelu tnot tsqrt texp tlog trsqrt"},
      {"shape-mismatch", true,
       "tload tstore tadds tsubs tmins tdivs trecip taxpy txor txors tpartadd tpartmax tpartmin tpartmul "
       "tquant"},
      {"shape-mismatch", false, "tload tstore txor txors"},
      {"operand-overlap", true,
       "trem trems tfmod tfmods tdivs trecip tands tors txor txors tprelu tcvt ttrans tpartadd tpartmax "
       "tpartmin tpartmul tpartargmax tpartargmin tpow tpows taddc tsubc taddsc tsubsc tconcatidx"},
      {"operand-overlap", false, "tadd tsub tmul tmax tmin tadds tsubs tmuls tmaxs tmins tcvt mgather"},
  };
  return list;
}

/// Counts of the cases that ran, so that a row cannot pass by drawing nothing but refusals.
struct Coverage {
  std::map<std::string, int> by_profile;
  std::map<std::pair<std::string, bool>, int> by_finding;
  int ran = 0;
  int manual = 0;
  int saturating = 0;
  int plain = 0;
  int changed = 0;

  void count(const Case& drawn) {
    ++ran;
    ++by_profile[drawn.profile];
    for (const auto& finding : drawn.findings) ++by_finding[finding];
    manual += drawn.semantics == tilesim::Semantics::manual;
    saturating += drawn.saturate;
    plain += drawn.plain_data;
    bool changes = drawn.expected_ub != drawn.ub_image || !drawn.unstated.empty();
    for (const auto& [name, bytes] : drawn.expected_outputs)
      changes = changes || bytes != drawn.inputs.at(name);
    changed += changes;
  }
};

std::string problem_with(const Case& drawn) {
  const std::string problem = disagreement(drawn, tilesim::run_trace(drawn.trace, drawn.request()));
  return problem.empty() ? "" : problem + "\n" + describe(drawn);
}

void check_row(const Row& row) {
  const int draws = scaled(100 * row.weight);
  Coverage coverage;
  int disagreements = 0;
  std::string first_problem;
  for (int seed = 1; seed <= draws; ++seed) {
    const Case drawn = draw_case(row.mnemonic, seed);
    const std::string problem = problem_with(drawn);
    if (!problem.empty() && disagreements++ == 0) first_problem = problem;
    if (!drawn.refused()) coverage.count(drawn);
  }

  for (const Profile& profile : kProfiles) {
    INFO(profile.name);
    if (row.types.taken(profile) != 0) CHECK(coverage.by_profile[profile.name] >= draws / 40);
  }
  // Fewer draws than usual need not meet them.
  for (const Rarity& rarity : rarities()) {
    INFO(rarity.id << (rarity.reported ? " demanded" : " forbidden"));
    if (scaled(4) >= 4 && support::contains(" " + rarity.mnemonics + " ", fmt::format(" {} ", row.mnemonic)))
      CHECK(coverage.by_finding[{rarity.id, rarity.reported}] >= scaled(2));
  }
  CHECK(coverage.ran >= 2 * draws / 5);
  CHECK(coverage.changed >= draws / 3);
  CHECK(coverage.manual >= draws / 40);
  CHECK(coverage.saturating >= draws / 12);
  CHECK(coverage.plain >= draws / 6);
  INFO(first_problem);
  CHECK(disagreements == 0);
}

/// The oracle knows more instructions than the simulator, which must refuse those by name.
void check_refused(const Row& row) {
  const Case drawn = draw_case(row.mnemonic, 1);
  const tilesim::RunResult result = tilesim::run_trace(drawn.trace, drawn.request());
  INFO(support::text_of(result.diagnostics));
  CHECK(support::ids_of(result).contains("unsupported"));
  CHECK(support::contains(support::text_of(result.diagnostics), row.mnemonic));
}

TEST_CASE("every instruction agrees with the oracle, or is refused", "[oracle]") {
  const char* seed = std::getenv("TILESIM_ORACLE_SEED");  // NOLINT(concurrency-mt-unsafe)
  for (const Row& row : table()) {
    DYNAMIC_SECTION(row.mnemonic) {
      if (!support::is_modelled(row.mnemonic)) {
        check_refused(row);
      } else if (seed == nullptr) {
        check_row(row);
      } else {
        const std::string problem = problem_with(draw_case(row.mnemonic, std::stoull(seed)));
        INFO(problem);
        CHECK(problem.empty());
      }
    }
  }
}

}  // namespace oracle::property_test
