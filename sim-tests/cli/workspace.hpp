#pragma once

#include <nlohmann/json.hpp>

#include "support/cli.hpp"
#include "support/traces.hpp"

namespace cli_test {

using support::contains;

/// A folder with a small trace and its data, in which commands run as a user types them.
struct Workspace : support::TempDir {
  Workspace() {
    write("k.pto",
          "%idx = tcolargmax %src : !pto.tile<2x8xf32, valid=2x3> -> !pto.tile<1x8xi32, valid=1x3>\n");
    write("x.csv", "1,5,2\n3,4,2\n");
    write("right.csv", "1,0,0\n");
    write("wrong.csv", "1,0,1\n");
  }

  /// Runs the script and requires its exit code. Returns what it printed on both streams.
  std::string expect(int exit_code, const std::string& script) const {
    const support::CliResult result = support::shell(script, path());
    INFO(script << "\n" << result.out << result.err);
    REQUIRE(result.exit_code == exit_code);
    return result.out + result.err;
  }

  void expect(int exit_code, const std::string& script, const std::string& part) const {
    const std::string printed = expect(exit_code, script);
    INFO(script << "\n" << printed << "\nshould say: " << part);
    CHECK(contains(printed, part));
  }

  [[nodiscard]] std::string read(const std::string& name) const { return support::read_file(path() / name); }
  [[nodiscard]] nlohmann::json json(const std::string& name) const {
    return nlohmann::json::parse(read(name));
  }
  [[nodiscard]] bool has(const std::string& name) const { return std::filesystem::exists(path() / name); }
};

inline std::string one_case(const std::string& name, const std::string& rest = "expect.idx = 'right.csv'") {
  return fmt::format(
      "[[case]]\nname = '''{}'''\ntrace = 'k.pto'\nprofiles = ['a2a3', 'a5']\nin.src = 'x.csv'\n{}\n", name,
      rest);
}

}  // namespace cli_test
