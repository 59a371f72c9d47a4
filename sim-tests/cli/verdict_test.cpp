// Nothing passes that is wrong, and a verdict says what it did not check.
#include "cli/workspace.hpp"

namespace cli_test {

/// Each block doubles its own 8 of the 24 elements, `%passes` times. It has no flags.
std::string doubling(const std::string& type, const std::string& between = "") {
  return fmt::format(R"(!t = !pto.tile_buf<vec, 1x8x{0}>  !p = !pto.partition_tensor_view<1x8x{0}>
func.func @k(%x: !pto.ptr<{0}>, %y: !pto.ptr<{0}>, %passes: index) {{
  %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index  %c8 = arith.constant 8 : index
  %b = pto.get_block_idx  %row = arith.index_cast %b : i64 to index
  %xs = pto.make_tensor_view %x, shape = [%c3, %c8], strides = [%c8, %c1] : !pto.tensor_view<3x8x{0}>
  %ys = pto.make_tensor_view %y, shape = [%c3, %c8], strides = [%c8, %c1] : !pto.tensor_view<3x8x{0}>
  %from = pto.partition_view %xs, offsets = [%row, %c0], sizes = [%c1, %c8] : !pto.tensor_view<3x8x{0}> -> !p
  %to = pto.partition_view %ys, offsets = [%row, %c0], sizes = [%c1, %c8] : !pto.tensor_view<3x8x{0}> -> !p
  %0 = pto.alloc_tile : !t
  scf.for %i = %c0 to %passes step %c1 {{
    pto.tload ins(%from : !p) outs(%0 : !t)  {1}
    pto.tadd ins(%0, %0 : !t, !t) outs(%0 : !t)
    pto.tstore ins(%0 : !t) outs(%to : !p)
  }}
  return
}}
)",
                     type, between);
}

const std::string run_doubling = "tilesim run d.pto --profile a5 --in passes=1 ";

TEST_CASE("a verdict says that races were not looked for, and what was never stored", "[cli]") {
  const Workspace dir;
  dir.write("d.pto", doubling("f32"));
  const std::string printed = dir.expect(0, run_doubling + "--strict --in x=gen:ties --json r.json");
  for (const char* part :
       {"synchronisation was not checked", "16 elements of y were never stored", "--blocks"})
    CHECK(contains(printed, part));
  CHECK(dir.json("r.json")["runs"][0]["unchecked"] == nlohmann::json{"sync"});
  CHECK(dir.json("r.json")["runs"][0]["never_stored"]["y"] == 16);
  CHECK(!contains(dir.expect(0, run_doubling + "--in x=gen:ties --blocks 3"), "stored"));
  dir.expect(1, run_doubling + "--in x=gen:ties --blocks 3 --sync manual --json r.json", "[sync-race]");
  CHECK(dir.json("r.json")["runs"][0].value("unchecked", nlohmann::json::array()).empty());
  dir.expect(0, run_doubling + "--in x=gen:ties --watch %0 --when i=4", "never held");
}

TEST_CASE("check and golden say the same of their cases", "[cli]") {
  const Workspace dir;
  dir.write("d.pto", doubling("f32"));
  dir.expect(0, "tilesim golden d.pto --profile a5 --in passes=1 --in x=gen:ties -o g",
             "synchronisation was not checked");
  dir.expect(0, "tilesim check g --junit r.xml", "1 run left elements of an output that were never stored");
  CHECK(contains(dir.read("r.xml"), "16 elements of y were never stored"));
}

TEST_CASE("lint follows the first pass of a loop with an unknown end, and says where it stopped", "[cli]") {
  const Workspace dir;
  dir.write("d.pto", doubling("f32", "pto.barrier <PIPE_ALL>"));
  dir.expect(1, "tilesim lint d.pto --profile a5 --json r.json", "[sync-race]");
  CHECK(contains(dir.json("r.json")["runs"][0]["unchecked"].dump(), "sync"));
}

TEST_CASE("a bare number that names both a tile and an argument is refused", "[cli]") {
  const Workspace dir;
  dir.write("d.pto", doubling("f32"));
  dir.expect(2, run_doubling + "--in x=gen:ties --out 0=a.bin", "%0");
  dir.expect(2, run_doubling + "--in 0=gen:ties", "%0");
  dir.expect(0, run_doubling + "--in x=gen:ties --out %0=tile.bin --out 1=y.bin");
  CHECK(dir.read("tile.bin").size() == 32);
  CHECK(dir.read("y.bin").size() == 96);
}

TEST_CASE("data that is probably not what the user meant is doubted", "[cli]") {
  const Workspace dir;
  dir.write("d.pto", doubling("i32"));
  dir.expect(0, run_doubling + "--strict --in '*=gen:normal'", "zeros");
  dir.write("exact.bin", std::string(96, '\1'));
  dir.write("wide.bin", std::string(192, '\1'));
  std::string table;
  while (table.size() < 96) table += "1.5 -2\r\n";
  dir.write("table.bin", table);
  CHECK(!contains(dir.expect(0, run_doubling + "--strict --blocks 3 --in x=exact.bin"), "doubtful"));
  dir.expect(1, run_doubling + "--strict --blocks 3 --in x=wide.bin", "reach only the first 24");
  dir.expect(1, run_doubling + "--strict --blocks 3 --in x=table.bin", "this file is text");
  std::string constant;
  while (constant.size() < 96) constant += "7,7,";
  dir.write("constant.bin", constant);
  dir.expect(0, run_doubling + "--strict --blocks 3 --in x=constant.bin");
}

TEST_CASE("with a tolerance, a wider golden is rounded first", "[cli]") {
  const Workspace dir;
  dir.write("h.pto", "%y = tmov %x : !pto.tile<1x16xf16, valid=1x2> -> !pto.tile<1x16xf16, valid=1x2>\n");
  dir.write("h.csv", "0.3,0.7\n");
  const std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (2,)}\n";
  const std::array<double, 2> wide = {0.3, 0.7};
  dir.write("wide.npy", std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
                            std::string(reinterpret_cast<const char*>(wide.data()), sizeof wide));
  const std::string run = "tilesim run h.pto --profile a5 --in x=h.csv --expect y=wide.npy";
  dir.expect(2, run, "exactly");
  dir.expect(0, run + " --ulp 0");
}

TEST_CASE("shards of different data are not merged, and an empty one is", "[cli]") {
  const Workspace dir;
  dir.write("k.case.toml", "format = 1\n" + one_case("one"));
  const auto shard = [&](int n) {
    dir.expect(0, fmt::format("tilesim check . --shard {0}/3 --json {0}.json", n));
  };
  for (const int n : {1, 2, 3}) shard(n);
  dir.expect(0, "tilesim merge [123].json", "PASS: 2 passed");
  for (const char* change : {"echo '// newer' >>k.pto", "echo 0,5,2 >x.csv; echo 3,4,2 >>x.csv"}) {
    dir.expect(0, change);
    shard(1);
    dir.expect(2, "tilesim merge [123].json", "foreign");
    shard(2);
    shard(3);
    dir.expect(0, "tilesim merge [123].json", "PASS: 2 passed");
  }
}

TEST_CASE("check refuses a link that leads nowhere", "[cli]") {
  const Workspace dir;
  dir.write("k.case.toml", "format = 1\n" + one_case("one"));
  dir.expect(0, "ln -s gone.npy unused.npy && tilesim check .");
  dir.expect(2, "ln -s ../moved more && tilesim check .", "more");
  dir.expect(2, "rm more && ln -s gone.toml other.case.toml && tilesim check .", "other.case.toml");
}

TEST_CASE("JUnit has the warnings of a case that passes", "[cli]") {
  const Workspace dir;
  dir.write("x.csv", "1,5,nan\n3,4,2\n");
  dir.write("k.case.toml", "format = 1\n" + one_case("one"));
  dir.expect(0, "tilesim check . --profile a5 --junit r.xml");
  const std::string xml = dir.read("r.xml");
  const std::string said = xml.substr(std::min(xml.find("<system-out>"), xml.size()));
  INFO(xml);
  CHECK(contains(said, "warning"));
  CHECK(contains(said, "not checked"));
}

TEST_CASE("--log changes no finding", "[cli]") {
  const Workspace dir;
  dir.write("e.pto", "%i = tcolargmin %s : !pto.tile<24x32xf16> -> !pto.tile<1x32xi32>\n");
  for (const char* data : {"edge", "random", "ties"}) {
    dir.expect(0, fmt::format("for log in '' --log; do tilesim run e.pto --profile all --in s=gen:{} $log "
                              "--json r$log.json; done",
                              data));
    for (std::size_t i = 0; i < 5; ++i)
      CHECK(dir.json("r.json")["runs"][i]["diagnostics"] ==
            dir.json("r--log.json")["runs"][i]["diagnostics"]);
  }
}

TEST_CASE("a run that passes gives one line for each note, and its report keeps the rest", "[cli]") {
  const Workspace dir;
  const support::CliResult result = support::shell(
      fmt::format("tilesim run '{}' --profile a2a3 --in x=gen:normal --in rows=8 --json r.json",
                  (support::source_dir() / "traces/models/softmax.pto").string()),
      dir.path());
  const nlohmann::json notes = dir.json("r.json")["runs"][0]["diagnostics"];
  INFO(result.err);
  REQUIRE(!notes.empty());
  CHECK(std::cmp_equal(std::ranges::count(result.err, '\n'), notes.size()));
  CHECK(std::ranges::any_of(notes, [](const auto& note) { return !note["notes"].empty(); }));
}

TEST_CASE("the note on an estimate gives its bound", "[cli]") {
  const Workspace dir;
  dir.write("r.pto", "%y = trsqrt %x : !pto.tile<2x8xf32> -> !pto.tile<2x8xf32>\n");
  dir.expect(0, "tilesim run r.pto --profile a2a3 --in x=gen:ties", "may be off by 1/128");
}

}  // namespace cli_test
