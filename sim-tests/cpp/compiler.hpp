#pragma once

#include <sstream>

#include "cli/workspace.hpp"

namespace cpp_test {

using support::contains;

/// A line of a program that ends in `// finding SCENARIO ID EXIT_CODE [PROFILE]`.
struct MarkedLine {
  std::string text;
  int number = 0;
  std::string scenario = {};
  std::string id = {};
  int exit_code = 0;
  std::string profile = {};
};

inline std::vector<MarkedLine> marked_lines(const std::string& program) {
  constexpr std::string_view mark = "// finding ";
  std::vector<MarkedLine> marked;
  std::istringstream source(program);
  int number = 0;
  for (std::string text; ++number, std::getline(source, text);) {
    const std::size_t at = text.find(mark);
    if (at == std::string::npos) continue;
    MarkedLine& line = marked.emplace_back(MarkedLine{text, number});
    std::istringstream(text.substr(at + mark.size())) >> line.scenario >> line.id >> line.exit_code >>
        line.profile;
  }
  return marked;
}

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
