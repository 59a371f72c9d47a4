#include "cli/board.hpp"

namespace cli_test {

TEST_CASE("golden lays a case out as the vendor's tests do, and replaces it only when forced", "[cli]") {
  const Workspace dir;
  const std::string command =
      "tilesim golden --profile a2a3 --op tcolargmax --mode index --dtype f16 --shape 16x256 --valid 15x255 "
      "--data diagonal -o g";
  dir.expect(0, command, "wrote 1 case");
  const nlohmann::json entry = dir.json("g/index.json")["cases"][0];
  const nlohmann::json want = {{"dir", "tcolargmax_f16_16x256_diagonal"},
                               {"profile", "a2a3"},
                               {"idx_dtype", "i32"},
                               {"valid_rows", 15},
                               {"dst_cols", 256},
                               {"tmp_bytes", 768},
                               {"seed", 1}};
  for (const auto& item : want.items()) CHECK(entry[item.key()] == item.value());
  std::vector<std::int32_t> rows(256);
  for (int col = 0; col < 255; ++col) rows[col] = col % 15;
  write_values(dir, "want.bin", rows);
  CHECK(dir.read("g/tcolargmax_f16_16x256_diagonal/golden.bin") == dir.read("want.bin"));
  CHECK(dir.read("g/tcolargmax_f16_16x256_diagonal/input.bin").size() == 8192);

  dir.expect(2, command, "--force replaces it");
  dir.expect(0, command +
                    " --force && tilesim golden --profile a2a3 --dtype uint16,f32 --mode index,value-index "
                    "--shape 4x16 -o g");
  CHECK(dir.json("g/index.json")["cases"].size() == 5);
  dir.expect(0, "tilesim check g --strict", "5 passed");
  dir.expect(2, "tilesim golden --profile a2a3 --dtype f16,i8 --shape 4x32 -o none", "does not take");
  dir.expect(2, "tilesim golden --profile kirinX90 --dtype f32 --shape 512x64 -o none", "[out-of-range]");
  CHECK(!dir.has("none"));
}

TEST_CASE("the suites are free of hazards, and PTOAS would take their index-only kernels", "[faults]") {
  const Workspace dir;
  for (const std::string profile : {"a2a3", "kirinX90"}) {
    dir.expect(0, "rm -rf g; tilesim golden --suite full -o g --profile " + profile +
                      " && tilesim check g --strict");
    dir.expect(0, "tilesim lint --strict $(ls g/*/kernel.pto | grep -v value-index) --profile " + profile);
    dir.expect(1, "grep -E 'tmp-overrun|undefined-output' g/index.json");
  }
}

TEST_CASE("diff explains a mismatch, and fails by name on what is missing", "[cli]") {
  const Workspace dir;
  dir.write("data.csv", "1,7,3\n1,7,nan\n0,2,1\n");
  dir.expect(0, "tilesim golden --profile a2a3 --dtype f32 --input data.csv -o g");
  const std::string folder = "g/tcolargmax_f32_3x8_data/";
  dir.expect(2, "tilesim diff g", "output.bin: error: the board's dump is missing");
  dir.expect(0, healthy_board + "tilesim diff g");
  dir.expect(2, "tilesim diff g --profile a5", "made for the profile a2a3");
  const std::vector<std::pair<std::vector<std::int32_t>, std::string>> dumps = {
      {{1, 0, 2},
       "the winner is row 0, which holds 1 (0x3F800000); the board reports row 1, which holds 1 "
       "(0x3F800000); they tie"},
      {{0, 0, 0}, "equals the answer of a5, kirin9030"},
      {{0, 0, 1}, "equals the answer of numpy"},
      {{0, 9, 2}, "row 9, which is not a valid row"},
      {{0, 0, 2, 5}, "past the 3 valid"}};
  for (auto [dump, says] : dumps) {
    dump.resize(8);
    write_values(dir, folder + "output.bin", dump);
    dir.expect(1, "tilesim diff g", says);
  }
  // The zeros past the valid columns are optional.
  dir.expect(0, healthy_board + "truncate -s 12 " + folder + "output.bin; tilesim diff g");
  dir.expect(2, "truncate -s 8 " + folder + "output.bin; tilesim diff g", "has 8 bytes");
  dir.expect(2, "truncate -s 0 " + folder + "*n.bin; tilesim diff g", "the golden is empty");
  dir.expect(2, "sed -i 's|\"dir\": \"|&../|' g/index.json; tilesim diff g", "not a plain file name");
}

TEST_CASE("diff ignores assumed NaN bits and undefined bytes, and nothing else", "[cli]") {
  const Workspace dir;
  dir.write("data.csv", "nan,9\n1,1\n");
  dir.expect(0, "tilesim golden --profile a2a3 --dtype f32 --mode value-index --input data.csv -o g; " +
                    healthy_board);
  const auto diff_with = [&](int exit_code, std::uint32_t first, std::uint32_t second,
                             const std::string& says) {
    write_values<std::uint32_t>(dir, "g/tcolargmax_f32_2x8_data_value-index/output_val.bin",
                                {first, second, 0, 0, 0, 0, 0, 0});
    dir.expect(exit_code, "tilesim diff g", says);
  };
  diff_with(0, 0x7FC00000, 0x41100000, "only an assumed fact differs");
  diff_with(1, 0x7F800000, 0x41100000, "got inf");
  diff_with(1, 0x7FFFFFFF, 0x7FC00000, "want 9");

  dir.write("<b>&\"x'.pto", R"(!v = !pto.partition_tensor_view<1x8xi32>
    .arg %y : !v
    pto.tassign %idx, @tile(0)
    pto.tassign %all, @tile(0)
    %idx = tcolargmax %src : !pto.tile<2x8xf32, valid=2x7> -> !pto.tile<1x8xi32, valid=1x7>
    pto.tstore ins(%all : !pto.tile<1x8xi32>) outs(%y : !v))");
  dir.expect(0,
             "rm -r g; tilesim golden '<'*.pto --profile a5 --in src=gen:diagonal --ub-fill 0xA5 -o g && "
             "tilesim check g",
             "[undefined-output]");
  write_values<std::int32_t>(dir, "g/_b___x_/output.bin", {0, 1, 0, 1, 0, 1, 0, 1234});
  dir.expect(0, "tilesim diff g --json r.json");
  CHECK(dir.json("r.json")["runs"][0]["outputs"][0]["ignored"] == 1);
  write_values<std::int32_t>(dir, "g/_b___x_/output.bin", {0, 1, 0, 1, 0, 1, 1, 1234});
  dir.expect(1, "tilesim diff g");
}

TEST_CASE("diff passes no case that has not run", "[cli]") {
  const Workspace dir;
  const std::string command = "tilesim golden --dtype f32 --shape 4x8 --data ties -o g --force --profile ";
  dir.expect(0, command + "a2a3; " + healthy_board + command + "a2a3; tilesim diff g");
  dir.expect(2, command + "a5; tilesim diff g", "dump is missing");
  CHECK(dir.has("g/tcolargmax_f32_4x8_ties/output.bin.old"));
  dir.expect(2, healthy_board + "cp -r g/tcol* g/stray; tilesim diff g", "does not list this case");
}

TEST_CASE("a trace's golden replays, whatever shape its input had", "[cli]") {
  const Workspace dir;
  dir.write("open.pto",
            "%idx = tcolargmax %src : !pto.tile<4x8xf32, valid=?x3> -> !pto.tile<1x8xi32, valid=1x3>");
  dir.expect(
      0, "for k in k open; do tilesim golden $k.pto --profile a5 --in src=x.csv -o g; done; tilesim check g",
      "2 passed");
  CHECK(dir.read("g/k/input.bin").size() == 64);
}

TEST_CASE("each probe is confirmed by the assumed result and refuted by another", "[faults]") {
  const Workspace dir;
  dir.expect(0, "tilesim golden --profile all --suite probes -o g && tilesim check g && " + healthy_board +
                    "tilesim diff g --json r.json");
  const nlohmann::json runs = dir.json("r.json")["runs"];
  CHECK(std::ranges::all_of(
      runs, [](const nlohmann::json& run) { return run["probe"]["verdict"] == "confirmed"; }));
  write_values<std::uint32_t>(dir, "g/a2a3_probe_nan-bits_f32/output_val.bin",
                              {0x7FC00000, 0x7FC00000, 0, 0, 0, 0, 0, 0});
  dir.expect(1, "tilesim diff g",
             "refuted: a NaN result has the bits 0x7FFF or 0x7FFFFFFF\n  a2a3_probe_nan-bits_f32 saw val = "
             "0x7FC00000");
  // Without the overlap every winner would be row 0, so these goldens do show the order of the accesses.
  for (const std::string profile : {"a2a3", "a5"})
    CHECK(dir.read("g/" + profile + "_probe_overlap_f32/golden.bin").find('\1') != std::string::npos);
}

TEST_CASE("an interrupted golden leaves every earlier file whole", "[cli]") {
  const Workspace dir;
  const std::string command = "tilesim golden --profile a2a3 --suite smoke -o g --force";
  dir.expect(0, command + " && cp -r g before");
  dir.expect(2, "ulimit -f 16; " + command, "cannot write");
  dir.expect(0, "diff -r -x .tilesim-unfinished g before");
  dir.expect(0, "for t in 0.01 0.02 0.04; do timeout -s KILL $t " + command +
                    "; diff -r -x '.tilesim-*' g before || exit; done");
}

TEST_CASE("emitting again loses no test of another case, and doubles none", "[cli]") {
  const Workspace dir;
  const std::string emit = "tilesim golden --profile a5 --dtype f32 --emit pto-isa -o g --force --shape ";
  dir.expect(0, emit + "4x8 && " + emit + "8x8 && " + emit + "8x8 && " + emit + "4x8");
  CHECK(dir.expect(0, "grep -ho '  runCase(\"[^\"]*' g/board/*/main.cpp | cut -d_ -f3") == "4x8\n8x8\n");
}

}  // namespace cli_test
