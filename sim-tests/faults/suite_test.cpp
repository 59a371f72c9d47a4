// Proof that the generated suites bite: a faulty board cannot pass them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "faults/case_files.hpp"
#include "faults/catalogue.hpp"
#include "support/catch.hpp"
#include "support/cli.hpp"

namespace faults::suite_test {

std::vector<Case> generate(const Profile& profile, const std::string& suite, const std::string& dir) {
  const auto result =
      support::tilesim_cli({"golden", "--profile", std::string(profile.name), "--suite", suite, "-o", dir});
  INFO(result.err);
  REQUIRE(result.exit_code == 0);
  auto cases = read_suite(dir, profile);
  REQUIRE_FALSE(cases.empty());
  return cases;
}

std::uintmax_t bytes_under(const std::filesystem::path& dir) {
  std::uintmax_t total = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(dir)) {
    if (entry.is_regular_file()) total += entry.file_size();
  }
  return total;
}

/// The names of the cases that a healthy board fails, one a line.
std::string false_alarms(const std::vector<Case>& cases) {
  std::string names;
  for (const Case& c : cases) {
    if (!matches_golden(c, run_board(c))) names += c.dir.filename().string() + "\n";
  }
  return names;
}

struct Verdict {
  std::size_t cases = 0;
  std::uintmax_t bytes = 0;
  std::string false_alarms;
  Score named;
  Score confined;
};

/// Remembered, because generating a full suite is the slow part of two tests.
const Verdict& judge_full_suite(const Profile& profile) {
  static std::map<std::string_view, Verdict> verdicts;
  if (!verdicts.contains(profile.name)) {
    const support::TempDir temp;
    const auto cases = generate(profile, "full", temp / "suite");
    verdicts[profile.name] = {cases.size(), bytes_under(temp.path()), false_alarms(cases),
                              score(catalogue(), profile, cases),
                              score(confined_faults(profile), profile, cases)};
  }
  return verdicts.at(profile.name);
}

void check_none_missed(const Score& result) {
  INFO(fmt::format("missed:\n{}", fmt::join(result.missed, "\n")));
  CHECK(result.exposed() == result.applicable);
}

TEST_CASE("the full suite passes a healthy board and exposes every fault", "[faults]") {
  for (const Profile& profile : profiles) {
    INFO(profile.name);
    const Verdict& verdict = judge_full_suite(profile);
    CHECK(verdict.cases < 600);
    CHECK(verdict.bytes < std::uintmax_t{50} * 1024 * 1024);
    INFO(verdict.false_alarms);
    CHECK(verdict.false_alarms.empty());
    check_none_missed(verdict.named);
    check_none_missed(verdict.confined);
  }
}

TEST_CASE("the full suite exposes more faults than the vendor's cases", "[faults]") {
  const auto data = support::vendor_data();
  if (!data) return;
  for (const Profile& profile : profiles) {
    INFO(profile.name);
    const auto cases = read_vendor_cases(*data / "vendor-cases", profile);
    REQUIRE_FALSE(cases.empty());
    const std::string alarms = false_alarms(cases);
    INFO(alarms);
    CHECK(alarms.empty());

    const Score vendor = score(catalogue(), profile, cases);
    const Score& full = judge_full_suite(profile).named;
    fmt::print("{}: {}/{} by the vendor's cases, {}/{} by the full suite\n", profile.name, vendor.exposed(),
               vendor.applicable, full.exposed(), full.applicable);
    CHECK(full.exposed() > vendor.exposed());
  }
}

TEST_CASE("diff passes a healthy board's dumps and fails a faulty board's", "[faults]") {
  for (const Profile& profile : profiles) {
    INFO(profile.name);
    const support::TempDir temp;
    const std::string dir = temp / "suite";
    const auto cases = generate(profile, "smoke", dir);
    const auto check_diff = [&](const Defect& defect, int exit_code) {
      for (const Case& c : cases) write_dump(c, run_board(c, defect));
      const auto result = support::tilesim_cli({"diff", dir});
      INFO(result.out << result.err);
      CHECK(result.exit_code == exit_code);
    };

    check_diff({}, 0);
    // One fault changes only indices and the other only values, so both files must be compared.
    for (const char* name : {"index-lags-one-row", "value-loses-lowest-bit"}) {
      INFO(name);
      check_diff(fault_named(name).defect, 1);
    }
  }
}

}  // namespace faults::suite_test
