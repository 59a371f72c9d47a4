// Proof that the generated suites bite: a faulty board cannot pass them.
#include <fmt/format.h>
#include <fmt/ranges.h>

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

void check_none_missed(const Score& result) {
  INFO(fmt::format("missed:\n{}", fmt::join(result.missed, "\n")));
  CHECK(result.exposed() == result.applicable);
}

TEST_CASE("the full suite passes a healthy board", "[faults]") {
  for (const Profile& profile : profiles) {
    INFO(profile.name);
    const support::TempDir temp;
    const auto cases = generate(profile, "full", temp / "suite");
    CHECK(cases.size() < 600);
    CHECK(bytes_under(temp.path()) < std::uintmax_t{50} * 1024 * 1024);
    CHECK(false_alarms(cases).empty());
  }
}

TEST_CASE("the full suite exposes every fault", "[.scores]") {
  for (const Profile& profile : profiles) {
    INFO(profile.name);
    const support::TempDir temp;
    const auto cases = generate(profile, "full", temp / "suite");
    check_none_missed(score(catalogue(), profile, cases));
    check_none_missed(score(confined_faults(profile), profile, cases));
  }
}

TEST_CASE("the full suite exposes more faults than the vendor's cases", "[.scores]") {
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
    const support::TempDir temp;
    const Score full = score(catalogue(), profile, generate(profile, "full", temp / "suite"));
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
