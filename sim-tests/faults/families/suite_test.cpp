// Proof that the suite of every instruction bites.
#include <fmt/ranges.h>

#include "faults/families/families.hpp"
#include "support/catch.hpp"
#include "support/cli.hpp"

namespace faults::families::suite_test {

/// The faults of the saturating mode show only in a suite that is written for it.
std::vector<Case> both_suites(const oracle::Profile& profile) {
  std::vector<Case> cases;
  for (const std::string mode : {"", "--saturate"}) {
    const support::TempDir temp;
    const support::CliResult result = support::shell(
        fmt::format(
            "tilesim golden --suite full --op all -o g --profile {} {} && test $(ls g | wc -l) -lt 6000 && "
            "test $(du -sm --apparent-size g | cut -f1) -lt 300",
            profile.name, mode),
        temp.path());
    INFO(result.err);
    REQUIRE(result.exit_code == 0);
    for (Case& c : read_suite(temp / "g", profile)) cases.push_back(std::move(c));
  }
  return cases;
}

void check_suite(const oracle::Profile& profile) {
  INFO(profile.name);
  const std::vector<Case> cases = both_suites(profile);
  const Health health = check_healthy(cases);
  INFO(fmt::format("disagreeing: {}", fmt::join(health.disagreeing, ", ")));
  CHECK(health.disagreeing.empty());
  CHECK(health.skipped.size() * 50 < cases.size());

  const Score scores = score(profile, cases);
  const Tally named = total(scores.catalogue);
  const Tally confined = total(scores.confined);
  fmt::print("{}: {}/{} faults, {}/{} confined to one instruction\n", profile.name, named.exposed(),
             named.applicable, confined.exposed(), confined.applicable);
  INFO(fmt::format("missed: {}\n{}", fmt::join(named.missed, ", "), fmt::join(confined.missed, ", ")));
  CHECK(named.missed.empty());
  CHECK(confined.missed.size() * 25 < static_cast<std::size_t>(confined.applicable));
}

TEST_CASE("the suite of every instruction passes a healthy board and exposes its faults", "[.scores]") {
  for (const oracle::Profile& profile : oracle::kProfiles) check_suite(profile);
}

}  // namespace faults::families::suite_test
