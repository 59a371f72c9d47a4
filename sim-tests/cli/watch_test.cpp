// Iterations, watches, stops, writers and the first difference between profiles.
#include "cli/workspace.hpp"

namespace cli_test {

using nlohmann::json;

/// Each block adds up four rows of eight, and stores the running sum after each of the first three.
struct Sums : Workspace {
  Sums() {
    write("sums.pto", R"(!t = !pto.tile_buf<vec, 1x8xf32>
!v = !pto.partition_tensor_view<1x8xf32>
func.func @sums(%x: !pto.ptr<f32>, %y: !pto.ptr<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %xs = pto.make_tensor_view %x, shape = [%c4, %c8], strides = [%c8, %c1] : !pto.tensor_view<?x?xf32>
  %ys = pto.make_tensor_view %y, shape = [%c4, %c8], strides = [%c8, %c1] : !pto.tensor_view<?x?xf32>
  %in = pto.alloc_tile : !t
  %sum = pto.alloc_tile : !t
  pto.texpands ins(%zero : f32) outs(%sum : !t)
  scf.for %row = %c0 to %c3 step %c1 {
    %from = pto.partition_view %xs, offsets = [%row, %c0], sizes = [%c1, %c8] : !pto.tensor_view<?x?xf32>
    %to = pto.partition_view %ys, offsets = [%row, %c0], sizes = [%c1, %c8] : !pto.tensor_view<?x?xf32>
    pto.tload ins(%from : !v) outs(%in : !t)
    pto.tadd ins(%sum, %in : !t, !t) outs(%sum : !t)
    %first = pto.tgetval ins(%sum, %c0 : !t, index) outs : f32
    pto.tstore ins(%sum : !t) outs(%to : !v)
  }
  return
}
)");
    write("ones.csv", rows({"1", "1", "1", "1"}));
    write("inf.csv", rows({"1", "inf", "-inf", "1"}));
  }

  static std::string rows(const std::vector<std::string>& values) {
    std::string text;
    for (const std::string& value : values) text += fmt::format("{0},{0},{0},{0},{0},{0},{0},{0}\n", value);
    return text;
  }

  const std::string run = "tilesim run sums.pto --profile a5 --json r.json ";
};

TEST_CASE("a finding names its iteration, and a NaN gives one warning", "[cli]") {
  const Sums dir;
  dir.write("nan.csv", Sums::rows({"1", "nan", "1", "1"}));
  dir.expect(0, dir.run + "--in x=nan.csv", "note: in block 0, %row = 1");
  CHECK(dir.json("r.json")["runs"][0]["diagnostics"][0]["iteration"] == json{{"block", 0}, {"row", 1}});

  dir.write("two.pto",
            "!t = !pto.tile<1x8xf32>\n%b = tmax %a, %a : (!t, !t) -> !t\n%c = tadd %b, %b : (!t, !t) -> !t\n"
            "%i = trowargmax %c : !t -> !pto.tile<1x8xi32, valid=1x1>");
  dir.write("row.csv", Sums::rows({"nan"}));
  const std::string printed = dir.expect(0, "tilesim run two.pto --profile a5 --in a=row.csv");
  CHECK(printed.find("warning:") == printed.rfind("warning:"));
  CHECK(printed.find("two.pto:2:1: warning:") != std::string::npos);
  CHECK(contains(printed, "a NaN also decides results at lines 3, 4"));
}

TEST_CASE("--watch prints each write, and --when chooses the passes", "[cli]") {
  const Sums dir;
  const std::string all = dir.expect(0, dir.run + "--in x=ones.csv --watch sum --watch %first");
  CHECK(contains(all, "%sum at line 14 (block 0): 1x8 f32\n  [0, 0] 0 0 0 0 0 0 0 0\n"));
  CHECK(contains(all, "%sum at line 19 (block 0, %row = 2): 1x8 f32\n  [0, 0] 3 3 3 3 3 3 3 3\n"));
  CHECK(contains(all, "%first at line 20 (block 0, %row = 1): 2\n"));
  CHECK(
      dir.expect(
          0, dir.run + "--in x=ones.csv --watch first --when row=0 --when row=2 | grep '^%' | cut -d: -f2") ==
      " 1\n 3\n");
  CHECK(dir.expect(0, dir.run + "--in x=ones.csv --log --when first=2 | grep -v '^ '")
            .starts_with("in block 0, %row = 1:\nline 21: tstore\ny "));
  dir.expect(2, dir.run + "--in x=ones.csv --watch summ", "'sum'");
  dir.expect(2, dir.run + "--in x=ones.csv --watch sum --when row=x", "'x'");
  dir.expect(2, dir.run + "--in x=ones.csv --when row=1", "--when needs");
}

TEST_CASE("--watch sees a write through another tile at the same address", "[cli]") {
  const Workspace dir;
  dir.expect(
      0,
      fmt::format(
          "tilesim run '{}/traces/debugging/chunk_sums.pto' --profile a5 --in x=gen:zeros --watch chunk",
          support::source_dir().string()),
      "%chunk at line 25 (block 0, %col = 96)");
}

TEST_CASE("--stop-at ends the run, and --out then takes tiles and scalars", "[cli]") {
  const Sums dir;
  dir.expect(
      0,
      dir.run + "--in x=ones.csv --stop-at 19 --when row=1 --out sum=s.csv --out row=row.csv --out y=y.csv",
      "stopped after tadd at line 19 (block 0, %row = 1)");
  CHECK(dir.read("s.csv") == Sums::rows({"2"}));
  CHECK(dir.read("row.csv") == "1\n");
  CHECK(dir.expect(0, "tr , '\\n' <y.csv | uniq | xargs") == "1 0\n");
  dir.expect(0, dir.run + "--in x=inf.csv --stop-at nan");
  const json stopped = dir.json("r.json")["runs"][0]["stopped"];
  CHECK(stopped["line"] == 19);
  CHECK(stopped["iteration"] == json{{"block", 0}, {"row", 2}});
  dir.expect(0, dir.run + "--in x=ones.csv --stop-at 18 --blocks 3 --when block=1", "(block 1, %row = 0)");
  dir.expect(0, dir.run + "--in x=ones.csv --stop-at nan", "never came to the stop");
  dir.expect(2, dir.run + "--in x=ones.csv --stop-at 1", "the op after it starts at line 4");
  dir.expect(2, dir.run + "--in x=ones.csv --stop-at 14 --out first=f.csv", "never reached it");
}

TEST_CASE("a mismatch names its writer, or says that there was none", "[cli]") {
  const Sums dir;
  dir.write("late.csv", Sums::rows({"1", "2", "3.0000005", "0"}));
  dir.expect(1, dir.run + "--in x=ones.csv --expect y=late.csv",
             "2 ulps apart; written by tstore at line 21 (block 0, %row = 2)");
  CHECK(dir.json("r.json")["runs"][0]["outputs"][0]["first"]["written_by"]["iteration"]["row"] == 2);
  dir.write("all.csv", Sums::rows({"1", "2", "3", "4"}));
  dir.expect(1, dir.run + "--in x=ones.csv --expect y=all.csv", "[24]: never stored");
  CHECK(dir.json("r.json")["runs"][0]["outputs"][0]["first"].at("written_by").is_null());
  dir.write("four.csv", Sums::rows({"4"}));
  dir.expect(1, dir.run + "--in x=ones.csv --expect sum=four.csv",
             "written by tadd at line 19 (block 0, %row = 2)");

  dir.write("s.case.toml",
            "format = 1\n[[case]]\nname = 's'\ntrace = 'sums.pto'\nprofiles = ['a5']\norigin = 'simulator'\n"
            "in.x = 'ones.csv'\nexpect.y = 'late.csv'\n");
  dir.expect(0, "tilesim check --update s.case.toml", "8 of 32 values changed; 8 never stored");
}

TEST_CASE("several profiles name the first instruction where they part", "[cli]") {
  const Sums dir;
  dir.expect(0, "tilesim run sums.pto --profile all --in x=ones.csv --json r.json");
  CHECK(dir.json("r.json").at("divergence").is_null());

  dir.write("root.pto",
            "!t = !pto.tile<1x8xf32>\n%b = tadd %a, %a : (!t, !t) -> !t\n%c = trsqrt %b : !t -> !t\n%d = "
            "tmax %c, %a : (!t, !t) -> !t");
  dir.write("row.csv", Sums::rows({"1"}));
  const std::string printed =
      dir.expect(0, "tilesim run root.pto --profile a2a3,a5 --in a=row.csv --json r.json");
  CHECK(contains(printed, "a2a3 and a5 first differ after trsqrt at line 3"));
  CHECK(contains(printed, "and 0.70710677 (0x3F3504F3) on a5"));
  CHECK(contains(printed, "because without a tmp, a2a3 only estimates"));
  const json divergence = dir.json("r.json")["divergence"];
  CHECK(divergence["op"] == "trsqrt");
  CHECK(divergence["element"] == "%c[0, 0]");
}

TEST_CASE("tprint prints a grid, with its iteration", "[cli]") {
  const Sums dir;
  dir.expect(0,
             "sed -i 's/^    %first.*/pto.tprint ins(%sum : !t)/' sums.pto; " + dir.run +
                 "--in x=ones.csv --sync auto",
             "%sum at line 20 (block 0, %row = 1): 1x8 f32\n  [0, 0] 2.0000 2.0000");
}

}  // namespace cli_test
