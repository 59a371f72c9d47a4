#include "cli/workspace.hpp"

namespace cli_test {

/// `y = OP(x)` on 8 elements, of which it loads so many.
std::string lane_kernel(const std::string& op, const std::string& elem = "f32", int loaded = 8) {
  return fmt::format(R"(!t = !pto.tile_buf<vec, 1x16x{1}, valid=1x8>
!p = !pto.partition_tensor_view<1x8x{1}>
func.func @k(%x: !pto.ptr<{1}>, %y: !pto.ptr<{1}>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %xs = pto.make_tensor_view %x, shape = [%c1, %c8], strides = [%c8, %c1] : !pto.tensor_view<1x8x{1}>
  %ys = pto.make_tensor_view %y, shape = [%c1, %c8], strides = [%c8, %c1] : !pto.tensor_view<1x8x{1}>
  %from = pto.partition_view %xs, offsets = [%c0, %c0], sizes = [%c1, %c8] : !pto.tensor_view<1x8x{1}> -> !p
  %to = pto.partition_view %ys, offsets = [%c0, %c0], sizes = [%c1, %c8] : !pto.tensor_view<1x8x{1}> -> !p
  %t = pto.alloc_tile : !t
  {2}pto.tload ins(%from : !p) outs(%t : !t)
  {3}pto.{0} ins(%t : !t) outs(%t : !t)
  pto.tstore ins(%t : !t) outs(%to : !p)
  return
}}
)",
                     op, elem, loaded == 0 ? "// " : "", op.empty() ? "// " : "");
}

struct Chains : Workspace {
  Chains() {
    write("root.pto", lane_kernel("tsqrt"));
    write("abs.pto", lane_kernel("tabs"));
    write("copy.pto", lane_kernel(""));
    write("stale.pto", lane_kernel("", "f32", 0));
    write("half.pto", lane_kernel("tabs", "f16"));
  }

  /// Each step is its trace, then its two inputs.
  void write_case(const std::string& rest, const std::vector<std::array<std::string, 3>>& steps) const {
    std::string text =
        "format = 1\n[[case]]\nname = 'c'\nprofiles = 'a5'\nbuffers = { x = [0, 1, 4, 9, 16, 25, 36, 81], h "
        "= 'gen:zeros' }\n" +
        rest + "\n";
    for (const auto& [trace, x, y] : steps)
      text += fmt::format("[[case.step]]\ntrace = '{}.pto'\nin = {{ x = '{}', y = '{}' }}\n", trace, x, y);
    write("c.case.toml", text);
  }

  [[nodiscard]] nlohmann::json check(int exit_code) const {
    expect(exit_code, "tilesim check c.case.toml --json r.json");
    return json("r.json")["runs"][0];
  }
};

TEST_CASE("a chain passes data and its marks on, also in place", "[cli]") {
  const Chains dir;
  dir.write_case("expect.h = [0, 1, 2, 3, 4, 5, 6, 9]", {{"root", "@x", "@h"}, {"abs", "@h", "@h"}});
  const nlohmann::json run = dir.check(0);
  CHECK(run["outputs"][0]["name"] == "h");
  CHECK(run["outputs"][0]["approximate"] >= 7);
  REQUIRE(run["diagnostics"].size() == 1);
  CHECK(run["diagnostics"][0]["id"] == "approximate");
  CHECK(run["diagnostics"][0]["file"] == "root.pto");
  CHECK(run["diagnostics"][0]["line"] == 13);

  // Exact data takes the marks away again.
  dir.write_case("expect.h = [0, 1, 4, 9, 16, 25, 36, 81]", {{"root", "@x", "@h"}, {"copy", "@x", "@h"}});
  CHECK(dir.check(0)["outputs"][0]["approximate"] == 0);
}

TEST_CASE("a step that computes on what an earlier one never wrote is found", "[cli]") {
  const Chains dir;
  dir.write_case("diagnostics = ['undefined-output']",
                 {{"stale", "@x", "@h"}, {"copy", "@h", "@x"}, {"abs", "@x", "@x"}});
  const nlohmann::json found = dir.check(1)["diagnostics"];
  REQUIRE(found.size() == 3);
  CHECK(found[1]["step"] == 2);
  CHECK(found[2]["id"] == "uninit-read");
  CHECK(found[2]["step"] == 3);
  CHECK(found[2]["file"] == "abs.pto");
  dir.expect(1, "tilesim check .", "line 12 loaded them from bytes of %x that hold no data");

  dir.write_case("diagnostics = ['undefined-output']",
                 {{"stale", "@x", "@h"}, {"copy", "@x", "@h"}, {"abs", "@h", "@h"}});
  CHECK(dir.check(0)["diagnostics"].size() == 1);
}

TEST_CASE("a chain's mismatch names the step that wrote it, and its goldens can be updated", "[cli]") {
  const Chains dir;
  dir.write("h.csv", "0,1,2,3,4,5,6,7\n");
  dir.write_case("expect.h = 'h.csv'\norigin = 'simulator'", {{"root", "@x", "@h"}, {"abs", "@h", "@x"}});
  dir.expect(1, "tilesim check .", "written by tstore of step 1 at line 14");
  dir.expect(0, "tilesim check . --update && cat h.csv", "6,9");
}

TEST_CASE("a wrong chain gets a located error", "[cli]") {
  const Chains dir;
  const std::string wanted = "expect.h = [0, 1, 2, 3, 4, 5, 6, 9]";
  const auto refuses = [&](const std::string& rest, const std::array<std::string, 3>& second,
                           const std::string& says) {
    dir.write_case(rest, {{"root", "@x", "@h"}, second});
    dir.expect(2, "tilesim check .", says);
  };
  refuses(wanted, {"abs", "@hh", "@h"}, "c.case.toml:12:12: error: this case has no buffer 'hh'");
  refuses(wanted, {"abs", "h", "@h"}, "c.case.toml:12:12: error: a step names a buffer as \"@h\"");
  refuses(wanted, {"half", "@h", "@x"},
          "c.case.toml:12:12: error: %x points to f16, but its buffer holds f32");
  refuses(wanted, {"none", "@h", "@h"}, "the trace is missing");
  refuses("expect.y = [0]", {"abs", "@h", "@h"}, "c.case.toml:6:12: error: this case has no buffer 'y'");
  refuses("expect.h = [0]", {"abs", "@h", "@h"}, "wrong size");
  refuses("", {"abs", "@h", "@h"}, "expects nothing");
  refuses(wanted + "\ntrace = 'abs.pto'", {"abs", "@h", "@h"},
          "c.case.toml:7:1: error: the key trace does not apply");
  dir.write_case(wanted, {{"root", "@h", "@h"}});
  dir.expect(2, "tilesim check .", "no step uses the buffer 'x'");
  dir.write_case("", {{"root", "@x", "@h"}});
  dir.expect(2, "echo 'expect.h = [1]' >>c.case.toml; tilesim check .",
             "must stand above the first [[case.step]]");
  dir.write_case(wanted, {});
  dir.expect(2, "tilesim check .", "the key buffers needs steps");
}

}  // namespace cli_test
