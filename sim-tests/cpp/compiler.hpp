#pragma once

#include "cli/workspace.hpp"

namespace cpp_test {

using support::contains;

/// A workspace whose `tilesim-c++` suits the way in which the runtime was built. `$programs` holds the
/// sources.
struct Workspace : cli_test::Workspace {
  std::string expect(int exit_code, const std::string& script) const {
    return cli_test::Workspace::expect(exit_code, prelude() + script);
  }
  void expect(int exit_code, const std::string& script, const std::string& part) const {
    cli_test::Workspace::expect(exit_code, prelude() + script, part);
  }

 private:
  static std::string prelude() {
    return fmt::format("export TILESIM_CXX='{}'; programs='{}'\n", TILESIM_TEST_CXX,
                       (support::source_dir() / "sim-tests/cpp/programs").string());
  }
};

}  // namespace cpp_test
