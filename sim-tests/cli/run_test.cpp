#include "cli/workspace.hpp"

namespace cli_test {

const std::string run_k = "tilesim run k.pto --profile a5 --in src=x.csv ";

TEST_CASE("run prints its result, and diffs it bit for bit", "[cli]") {
  const Workspace dir;
  dir.expect(0, run_k, "idx (1x3 i32): 1 0 0");
  dir.expect(0, run_k + "--expect idx=right.csv", "idx matches in all 3 elements");
  dir.expect(1, run_k + "--expect idx=wrong.csv --json r.json",
             "[2]: got 0 (0x00000000), want 1 (0x00000001)");
  const nlohmann::json report = dir.json("r.json");
  CHECK((report["format"] == 1 && report["status"] == "fail" && report["runs"][0]["profile"] == "a5"));
  CHECK(report["runs"][0]["outputs"][0]["first"] == nlohmann::json::parse(R"({"index": 2, "got": "0x00000000",
    "want": "0x00000001", "written_by": {"line": 1, "op": "tcolargmax", "iteration": {"block": 0}}})"));
  dir.expect(0, "echo 1,0,0,0,0 > padded.csv; " + run_k + "--expect idx=padded.csv");
}

TEST_CASE("no difference is too small or too special to fail", "[cli]") {
  const Workspace dir;
  dir.write("copy.pto", "%b = tmov %a : !pto.tile<1x8xf32, valid=1x1> -> !pto.tile<1x8xf32, valid=1x1>");
  for (const auto& [got, want] :
       {std::pair("nan", "9"), {"inf", "0"}, {"2049", "2050"}, {"-0", "0"}, {"nan", "0x7FC00001"}}) {
    dir.write("a.txt", got);
    dir.write("b.txt", want);
    dir.expect(1, "tilesim run copy.pto --profile a5 --in a=a.txt --expect b=b.txt", "[mismatch]");
  }
}

TEST_CASE("outputs round-trip through each format, under any path", "[cli]") {
  const Workspace dir;
  for (const std::string file : {"'a b.bin'", "\xE7\xBB\x93\xE6\x9E\x9C.npy", "I.CSV", "i.txt"}) {
    dir.expect(0, run_k + "--out idx=" + file + " && " + run_k + "--expect 'idx'=" + file);
  }
  CHECK(dir.read("i.txt") == "1 0 0\n");
}

TEST_CASE("wrong input exits with 2, names the cause, writes its report and no output", "[cli]") {
  const Workspace dir;
  dir.write("short.csv", "1,0\n");
  dir.write("excess.csv", "1,0,0,7\n");
  dir.write("empty.bin", "");
  const std::vector<std::pair<std::string, std::string>> lines = {
      {run_k + "--expect idx=short.csv", "wrong size"},
      {run_k + "--expect idx=excess.csv", "must be zero"},
      {run_k + "--expect idx=empty.bin", "empty"},
      {run_k + "--expect idx=none.bin", "none.bin: error: cannot read"},
      {run_k + "--expect ixd=right.csv", "did you mean 'idx'"},
      {run_k + "--in 0=x.csv", "bound twice"},
      {run_k + "--semantics manaul", "did you mean 'manual'"},
      {run_k + "--stirct", "did you mean '--strict'"},
      {run_k + "--ub-fill 256", "from 0 to 255"},
      {run_k + "--blocks 70000", "[limit]"},
      {run_k + "--out src=s.xlsx", "no data format"},
      {run_k + "--out src=no/such/folder.bin", "cannot write"},
      {run_k + "--expect idx=right.csv --ub-out right.csv", "would overwrite"},
      {run_k + "--ub-expect x.csv", "the UB of a5 has 262144"},
      {"tilesim run k.pto --profile a5 --in src=short.csv", "wrong size"},
      {"tilesim run k.pto --profile a5 --in src=gen:tie", "did you mean 'ties'"},
      {"tilesim run k.pto --profile kirin903", "did you mean 'kirin9030'"},
      {"tilesim run k.pto --profile all", "one profile"},
      {"tilesim run k.pto", "names no target"},
      {"tilesim run /dev/zero --profile a5", "limit of 64 MiB"},
      {"tilesim rnu k.pto", "did you mean 'run'"},
  };
  for (const auto& [line, says] : lines) {
    dir.expect(2, "rm -f r.json; " + line + " --out idx=o.bin --json r.json", says);
    CHECK(
        (dir.json("r.json")["status"] == "invalid" && !dir.json("r.json")["runs"][0]["diagnostics"].empty()));
    CHECK(!dir.has("o.bin"));
  }
  CHECK(dir.expect(0, "ls -A | grep -c tilesim; cat right.csv") == "0\n1,0,0\n");
}

TEST_CASE("a full disk and a closed pipe are errors that lose nothing", "[cli]") {
  const Workspace dir;
  dir.expect(2, run_k + "> /dev/full", "No space left");
  dir.expect(2, "echo old > ub.bin; ulimit -f 8; " + run_k + "--ub-out ub.bin", "cannot write");
  CHECK(dir.read("ub.bin") == "old\n");
  dir.write("tall.pto", "%i = tcolargmax %s : !pto.tile<4000x8xf32> -> !pto.tile<1x8xi32>");
  dir.expect(2, "set -o pipefail; tilesim run tall.pto --profile a5 --in s=gen:ties --log | head -1",
             "Broken pipe");
}

TEST_CASE("a report overwrites nothing that has another use", "[cli]") {
  const Workspace dir;
  dir.write("x.txt", "1 5 2\n3 4 2\n");
  dir.expect(2, "tilesim run k.pto --profile a5 --in src=x.txt --json ./x.txt", "would overwrite");
  dir.expect(2, "tilesim lint --json k.pto", "would overwrite");
  const std::string trace = dir.read("k.pto");
  dir.write("a.case.toml", "format = 1\n" + one_case("one"));
  dir.expect(0,
             "ln -s k.pto link.json; cp x.txt data; cp x.txt a=b; ln -s data alias; echo mine >page.html; "
             "tilesim check . --shard 1/2 --json 1.json; tilesim check . --shard 2/2 --json 2.json");
  for (const std::string words :
       {"check . --json link.json", "check . --junit x.txt", "run k.pto --in src=data --json alias",
        "run k.pto --in src=a=b --json a=b", "merge --json 1.json 2.json"})
    dir.expect(2, "tilesim " + words, "would overwrite");
  dir.expect(2, "tilesim run k.pto --html page.html", "unknown flag");
  for (const std::string name : {"x.txt", "data", "a=b"}) CHECK(dir.read(name) == "1 5 2\n3 4 2\n");
  CHECK((dir.read("k.pto") == trace && dir.read("page.html") == "mine\n"));
  dir.expect(
      0,
      "for i in 1 2; do tilesim merge 1.json 2.json --json all.txt --junit j.txt --html h.txt || exit; done");

  dir.expect(2, "tilesim check . --shard 1/2 --junit /dev/full --json r.json");
  CHECK((dir.json("r.json")["status"] == "invalid" && dir.json("r.json").contains("shard")));
}

TEST_CASE("a matrix for a pointer must have its view's width", "[cli]") {
  const Workspace dir;
  const std::string run = "tilesim run '" + (support::source_dir() / "traces/kernels/tall_f32.pto").string() +
                          "' --profile a5 --in x=m.csv --in rows=2";
  dir.expect(0, "(seq -s, 64; seq -s, 64) > m.csv; " + run);
  dir.expect(2, "(seq -s, 65; seq -s, 65) > m.csv; " + run, "is 2x65");
  dir.expect(2, "(seq -s, 0 63; seq -s, 64; seq -s, 64) > m.csv; " + run, "header=False");
}

TEST_CASE("a runaway loop ends with a located error", "[cli]") {
  const Workspace dir;
  dir.write("loop.pto", ".const %t = true\nscf.while : () -> () { scf.condition(%t) } do { scf.yield }");
  dir.expect(2, "tilesim run loop.pto --profile a5 --max-steps 100000",
             "loop.pto:2:1: error: the run passes the limit of 100000 steps [limit]");
}

TEST_CASE("the whole UB can be saved, restored and compared", "[cli]") {
  const Workspace dir;
  dir.expect(0, run_k + "--ub-fill 0xA5 --ub-out ub.bin");
  dir.expect(0, "tilesim run k.pto --profile a5 --ub-in ub.bin --ub-expect ub.bin --expect idx=right.csv");
  dir.expect(
      1,
      "printf '\\7' | dd of=ub.bin bs=1 seek=64 conv=notrunc; " + run_k + "--ub-fill 165 --ub-expect ub.bin",
      "in 1 byte: 1 in %idx");
}

TEST_CASE("all profiles run side by side, and warnings fail only under --strict", "[cli]") {
  const Workspace dir;
  dir.write("nan.csv", "3,1,1\nnan,0,0\n");
  dir.expect(0, "tilesim run k.pto --profile ALL --in src=nan.csv", "differs from a2a3 in 1 element");
  dir.expect(1, "tilesim run k.pto --profile a5 --in src=nan.csv --strict",
             "column 0: a5 gives row 0; numpy gives row 1");
  dir.expect(0, "tilesim run k.pto --profile all --in src=nan.csv --json - > r.json");
  CHECK(dir.json("r.json")["runs"].size() == 5);
}

TEST_CASE("the log follows a column through tmp, and the map shows the overrun", "[cli]") {
  const Workspace dir;
  dir.write("f16.pto", "%i = tcolargmax %s : !pto.tile<2x16xf16> -> !pto.tile<1x16xi32>");
  const std::string log = dir.expect(0, "tilesim run f16.pto --profile a2a3 --in s=gen:diagonal --log");
  std::size_t at = 0;
  for (const char* step : {"COUNTER@", "INDEX@", "BEST@", "vadd.i16", "vcmp_ge.f16", "vsel", "vmax",
                           "vconv_i16.f16", "vconv_f16.i32", "= 0 1 0 1"}) {
    at = log.find(step, at);
    REQUIRE(at != std::string::npos);
  }
  const std::string trace = (support::source_dir() / "traces/hazards/tmp_too_small.pto").string();
  dir.expect(1, "tilesim run '" + trace + "' --profile a2a3 --in src=gen:diagonal --map",
             "overlap: %tmp and %dst share [4352, 4608)");
}

TEST_CASE("each command has help with an example, and each id an explanation", "[cli]") {
  const Workspace dir;
  for (const std::string command :
       {"run", "lint", "check", "golden", "diff", "merge", "profiles", "explain"}) {
    dir.expect(0, "tilesim " + command + " --help", "Example:\n  tilesim " + command);
  }
  for (const std::string& id : tilesim::id_names()) {
    const std::string text = dir.expect(0, "tilesim explain " + id);
    CHECK((text.starts_with("# " + id + "\n") && contains(text, "```") && contains(text, "Fix:")));
  }
  dir.expect(0, "tilesim --version", fmt::format("tilesim {}", tilesim::version()));
  dir.expect(0, "tilesim profiles", "kirinDev0000");
}

TEST_CASE("lint gives one entry for each file", "[cli]") {
  const Workspace dir;
  dir.write("bad.pto", "%i = tcolargmax %s :");
  dir.expect(2, "tilesim lint k.pto bad.pto none.pto --profile a2a3 --json r.json", "k.pto: pass on a2a3");
  const nlohmann::json runs = dir.json("r.json")["runs"];
  REQUIRE(runs.size() == 3);
  CHECK((runs[0]["status"] == "pass" && runs[1]["diagnostics"][0]["id"] == "syntax" &&
         runs[2]["diagnostics"][0]["id"] == "bad-input"));
}

TEST_CASE("explain shows an instruction's forms, types and quirks", "[cli]") {
  const Workspace dir;
  const std::string text = dir.expect(0, "tilesim explain pto.TCVT");
  for (const char* part :
       {"pto.tcvt ins(src, [tmp]) outs(dst)", "rmode: RINT, ROUND", "kirinX90", "writes nothing for a pair"})
    CHECK(contains(text, part));
  CHECK(!contains(text, "trsqrt"));
  dir.expect(0, "tilesim explain tcolexpandmin", "modulo 256");
  dir.expect(0, "tilesim explain | sed -n 's/^  //p' | xargs -n 1 tilesim explain >/dev/null");
  dir.expect(2, "tilesim explain tcvtt", "did you mean 'tcvt'");
}

TEST_CASE("the advice on a column's type leads to one that works", "[cli]") {
  const Workspace dir;
  const auto run = [&](int code, const std::string& column, const std::string& part) {
    dir.write("c.pto", fmt::format("!m = !pto.tile<5x8xf32>\n!c = !pto.tile<{}>\n%s = trowsum %a : !m -> !c\n"
                                   "%d = trowexpandsub %a, %s : (!m, !c) -> !m\n",
                                   column));
    dir.expect(code, "tilesim run c.pto --profile a5 --in a=gen:ties", part);
  };
  const std::string right = "8x1xf32, valid=5x1, blayout=col_major";
  run(2, "5x1xf32", "declare it 5x8xf32, valid=5x1");
  run(2, "5x8xf32, valid=5x1", right);
  run(2, "5x8xf32, valid=5x1, col_major", "blayout=col_major");
  run(2, "5x8xf32, valid=5x1, blayout=col_major", "declare it 8x8xf32, valid=5x1, blayout=col_major");
  run(2, "8x8xf32, valid=5x1, blayout=col_major", right);
  run(0, right, "d (5x8 f32)");
}

}  // namespace cli_test
