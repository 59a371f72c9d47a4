#include "support/traces.hpp"

namespace overlaps_test {

using namespace support;
using tilesim::Int;

/// A column arg-reduce of 4 rows, and a neighbour that is filled before it and read back afterwards.
struct Scene {
  std::string dtype;
  Int size;
  bool with_values;
  Int cols;
  Int tmp_bytes = 768;
  Int idx = 8192;
  Int tmp = 16384;
  Int neighbour = 24576;
  static constexpr Int src = 2048;

  [[nodiscard]] Int idx_bytes() const { return cols * (with_values ? size : 4); }
  [[nodiscard]] Int real_tmp_bytes() const {
    return std::min<Int>(256, cols * size) * (size == 2 && !with_values ? 3 : 2);
  }

  [[nodiscard]] tilesim::RunResult run(const std::string& profile,
                                       const std::vector<std::string>& outputs = {"other"}) const {
    const std::string trace = fmt::format(
        "!s = !pto.tile<4x{0}x{1}>\n!t = !pto.tile<1x{2}x{1}>\n!v = !pto.tile<1x{0}x{1}>\n!i = "
        "!pto.tile<1x{0}xi{3}>\n.arg %other : !pto.tile<1x8xi32>\n"
        "pto.tassign %s, @tile({4})\npto.tassign %t, @tile({5})\npto.tassign %i, @tile({6})\npto.tassign "
        "%other, @tile({7})\n"
        ".arg %v : !v\npto.tassign %v, @tile(32768)\npto.tcolargmin ins(%s, %t : !s, !t) outs({8})",
        cols, dtype, tmp_bytes / size, 8 * idx_bytes() / cols, src, tmp, idx, neighbour,
        with_values ? "%v, %i : !v, !i" : "%i : !i");
    return run_on(profile, trace,
                  {{"s", tilesim::Bytes(4 * cols * size, 0x3C)}, {"other", tilesim::Bytes(32, 1)}}, outputs);
  }
};

std::vector<Scene> scenes() {
  std::vector<Scene> all;
  for (const auto& [dtype, size] :
       {std::pair<std::string, Int>("f16", 2), {"ui16", 2}, {"f32", 4}, {"ui32", 4}}) {
    for (const bool with_values : {false, true}) {
      for (const Int cols : {16, 48, 144}) all.push_back({dtype, size, with_values, cols});
    }
  }
  return all;
}

TEST_CASE("a destination that meets the source by one block, at either end, is an overlap") {
  for (Scene scene : scenes()) {
    for (const std::string& profile : tilesim::profile_names()) {
      INFO(profile << " " << scene.dtype << " " << scene.cols << " " << scene.with_values);
      const Int src_end = Scene::src + 4 * scene.cols * scene.size;
      for (const auto& [address, overlaps] : {std::pair(src_end, false),
                                              {src_end - 32, true},
                                              {Scene::src - scene.idx_bytes(), false},
                                              {Scene::src - scene.idx_bytes() + 32, true}}) {
        scene.idx = address;
        CHECK(ids_of(scene.run(profile)) == (overlaps ? Ids{"operand-overlap", "assumed-behaviour"} : Ids{}));
      }
    }
  }
}

TEST_CASE("a tmp that is one block short overruns, and clobbers only what is live and in reach") {
  for (Scene scene : scenes()) {
    INFO(scene.dtype << " " << scene.cols << " " << scene.with_values);
    scene.tmp_bytes = scene.real_tmp_bytes();
    scene.neighbour = scene.tmp + scene.tmp_bytes;
    CHECK(ids_of(scene.run("a2a3")).empty());
    scene.tmp_bytes -= 32;
    CHECK(ids_of(scene.run("a2a3")) == Ids{"tmp-overrun"});
    scene.neighbour -= 32;
    CHECK(ids_of(scene.run("a2a3")) == Ids{"tmp-overrun", "tile-clobber"});
    CHECK(ids_of(scene.run("a2a3", {"i"})) == Ids{"tmp-overrun"});
    CHECK(ids_of(scene.run("a5")).empty());
    std::swap(scene.idx, scene.neighbour);
    CHECK(ids_of(scene.run("a2a3")).contains("tile-clobber"));
  }
}

TEST_CASE("an unused tmp may lie anywhere") {
  Scene scene = {"f32", 4, false, 64};
  scene.tmp = Scene::src;
  CHECK(ids_of(scene.run("kirin9030")).empty());
  CHECK(ids_of(scene.run("a2a3")).contains("operand-overlap"));
}

TEST_CASE("an overrun names the numbers, the victim and the fix") {
  const Scene scene = {"f32", 4, false, 64, 256, 16384 + 256};
  const std::string text = text_of(scene.run("a2a3").diagnostics);
  INFO(text);
  for (const char* part :
       {"needs 512 bytes", "has 256", "lands on %i (as idx), declared at line 8", "declare it 1x128xf32"})
    CHECK(contains(text, part));
}

TEST_CASE("a finding in a loop is reported once, with its count") {
  const tilesim::RunResult result = run_on("a5", R"(
    .const %c0 = 0 : index
    .const %c1 = 1 : index
    .const %c9 = 9 : index
    scf.for %k = %c0 to %c9 step %c1 { %i = tcolargmax %s : !pto.tile<2x8xf32> -> !pto.tile<1x8xi32> })");
  REQUIRE(ids_of(result) == Ids{"uninit-read"});
  REQUIRE(result.diagnostics.size() == 1);
  CHECK(result.diagnostics[0].count == 9);
}

TEST_CASE("lint finds what needs no data, and takes an untouched tile for an input") {
  const std::string head = "!s = !pto.tile<8x64xf32>\n!i = !pto.tile<1x64xi32>\n";
  CHECK(lint_on("a2a3", head + "pto.tcolargmax ins(%s : !s) outs(%i : !i)").empty());
  CHECK(
      ids_of(lint_on("a2a3", head + "pto.tcolargmax ins(%s, %t : !s, !pto.tile<1x16xf32>) outs(%i : !i)")) ==
      Ids{"tmp-overrun"});
  CHECK(ids_of(lint_on("a5", head + "pto.tcolargmax ins(%s : !s) outs(%v, %i : !pto.tile<1x64xf32>, !i)")) ==
        Ids{"compiler-rejects"});
  CHECK(ids_of(lint_on(
            "a2a3", head + "pto.tassign %t, @tile(0)\npto.tassign %next, @tile(256)\npto.tcolargmax ins(%s, "
                           "%t : !s, !pto.tile<1x64xf32>) outs(%i : !i)\n%j = tmov %next : !i -> !i")) ==
        Ids{"tmp-overrun", "tile-clobber"});
  CHECK(ids_of(lint_on("a5", head + "pto.wait_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]")) ==
        Ids{"sync-deadlock"});
  CHECK(ids_of(lint_on("a2a3", head + "pto.tcolargmax ins(%s, %t : !pto.tile<8x64xf32, valid=?x64>, "
                                      "!pto.tile<1x16xf32>) outs(%i : !i)")) == Ids{"tmp-overrun"});
  CHECK(ids_of(lint_on(
            "a5", head + "pto.tcolargmax ins(%s : !pto.tile<8x64xf32, blayout=col_major>) outs(%i : !i)")) ==
        Ids{"dn-misread", "compiler-rejects"});
}

}  // namespace overlaps_test
