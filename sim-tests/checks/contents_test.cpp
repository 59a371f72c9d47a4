// Unwritten, overwritten and approximate bytes are followed through each way of moving them.
#include "support/traces.hpp"

namespace contents_test {

using namespace support;

const std::string head = R"(
  .const %c0 = 0 : index .const %c1 = 1 : index .const %c4 = 4 : index .const %c8 = 8 : index .const %c16 = 16 : index
  .const %one = 1.0 : f32 .const %zero = 0 : i32
  !t = !pto.tile<1x8xf32> !wide = !pto.tile<1x16xf32> !row = !pto.tile<1x64xf32> !i = !pto.tile<1x8xi32>
  !v = !pto.partition_tensor_view<1x8xf32>
)";

std::string filled(const std::string& name, const std::string& type) {
  return fmt::format("pto.texpands ins(%one : f32) outs(%{} : {})\n", name, type);
}

TEST_CASE("a pattern reads each element that it chooses, and no other") {
  const auto gather = [](const std::string& pattern) {
    std::string text = head + "%s = pto.alloc_tile : !wide\n";
    for (int at = 0; at < 16; at += 2)
      text += fmt::format(
          ".const %at{0} = {0} : index pto.tsetval ins(%at{0}, %one : index, f32) outs(%s : !wide)\n", at);
    text += "pto.tsetval ins(%c1, %one : index, f32) outs(%s : !wide)\n";
    return ids_of(run_on("a5", text + "pto.tgather ins(%s, {maskPattern = #pto.mask_pattern<" + pattern +
                                   ">} : !wide, \"row\") outs(%d : !t)"));
  };
  CHECK(gather("P0101").empty());
  CHECK(gather("P1010") == Ids{"uninit-read"});
}

TEST_CASE("a compare of two pitches reads its sources") {
  CHECK(ids_of(run_on("a5", head + R"(
    %a = pto.alloc_tile : !pto.tile<1x16xf32, valid=1x8>
    %b = pto.alloc_tile : !t
    pto.tcmp ins(%a, %b : !pto.tile<1x16xf32, valid=1x8>, !t) outs(%d : !pto.tile<1x32xui8, valid=1x1>))"))
            .contains("uninit-read"));
}

const std::string merge = R"(
  %e = arith.constant dense<0> : vector<4xi16>
  %a = pto.alloc_tile : !t
  %b = pto.alloc_tile : !t
  %tmp = pto.alloc_tile : !wide
  %d = pto.alloc_tile : !wide
)";
const std::string until_exhausted =
    "pto.tmrgsort ins(%a, %b, %tmp {exhausted = true} : !t, !t, !wide) outs(%d, %e : !wide, vector<4xi16>)\n";

TEST_CASE("a merge that stops early reads its lists, and leaves the rest of its result undefined") {
  CHECK(ids_of(run_on("a5", head + merge + filled("a", "!t") + until_exhausted)).contains("uninit-read"));
  const tilesim::Result result =
      tilesim::Trace(head + merge + filled("a", "!t") + filled("b", "!t") + until_exhausted)
          .kernel({.profile = "a5"})
          .run({.outputs = {"d"}});
  CHECK(ids_of(result.diagnostics) == Ids{"undefined-output"});
  // All four records of %a win their ties, and then it is exhausted.
  CHECK(result.outputs.at(0).undefined == std::vector<tilesim::Range>{{32, 64}});
}

TEST_CASE("a tmp that tilesim places spares its neighbour, whatever the data and the width") {
  const std::string neighbour = "%keep = pto.alloc_tile : !row\n" + filled("keep", "!row");
  const std::string sort = head + R"(
    !s = !pto.tile<1x4096xf32, valid=1x?> !at = !pto.tile<1x4096xui32, valid=1x?> !tmp = !pto.tile<1x4096xf32>
    .const %c1000 = 1000 : index
    %n = arith.addi %c1000, %c0 : index
    %s = pto.alloc_tile valid_col = %n : !s
    %at = pto.alloc_tile valid_col = %n : !at
    %tmp = pto.alloc_tile : !tmp
  )" + neighbour + "pto.tsort32 ins(%s, %at, %tmp : !s, !at, !tmp) outs(%d : !pto.tile<1x8192xf32>)";
  const std::string top = head + R"(
    %e = arith.constant dense<0> : vector<4xi16>
    %tmp = pto.alloc_tile : !pto.tile<1x128xf32>
  )" + neighbour + R"(
    pto.tmrgsort ins(%a, %b, %tmp {exhausted = true} : !row, !row, !pto.tile<1x128xf32>) outs(%d, %e : !t, vector<4xi16>))";
  const tilesim::Bytes ones = bytes_of(std::vector<float>(64, 1));
  for (const char* profile : {"a2a3", "a5"}) {
    const tilesim::Bytes zeros(16384);
    CHECK(run_on(profile, sort, {{"s", zeros}, {"at", zeros}}, {"keep"}).outputs.at("keep") == ones);
    CHECK(run_on(profile, top, {{"a", tilesim::Bytes(256)}, {"b", tilesim::Bytes(256)}}, {"keep"})
              .outputs.at("keep") == ones);
  }
}

TEST_CASE("a copy of a tile that was overrun is a read of it") {
  const std::string overrun = head + "pto.tassign %tmp, @tile(0) pto.tassign %next, @tile(256)\n" +
                              filled("next", "!row") + filled("s", "!row") +
                              "pto.tcolargmax ins(%s, %tmp : !row, !row) outs(%i : !pto.tile<1x64xi32>)\n";
  CHECK(ids_of(run_on("a2a3", overrun)) == Ids{"tmp-overrun"});
  CHECK(ids_of(run_on("a2a3",
                      overrun + "pto.textract ins(%next, %c0, %c0 : !row, index, index) outs(%d : !t)")) ==
        Ids{"tmp-overrun", "tile-clobber"});
}

TEST_CASE("a row broadcast of a2a3 without a tmp destroys a tile at 184 KiB") {
  const auto with_tile_at = [](int address) {
    return ids_of(run_on("a2a3", head + fmt::format("pto.tassign %keep, @tile({})\n", address) +
                                     "!m = !pto.tile<8x8xf32> !c = !pto.tile<8x1xf32, blayout=col_major>\n" +
                                     filled("keep", "!t") + filled("m", "!m") + filled("c", "!c") + R"(
      pto.trowexpandmax ins(%m, %c : !m, !c) outs(%d : !m)
      %e = tmov %keep : !t -> !t)"));
  };
  CHECK(with_tile_at(183 * 1024).empty());
  CHECK(with_tile_at(184 * 1024) == Ids{"tile-clobber"});
}

TEST_CASE("an atomic add leaves undefined memory undefined") {
  const tilesim::Result result = tilesim::Trace(head + "%u = pto.alloc_tile : !t\n" + filled("k", "!t") + R"(
    pto.tstore ins(%u : !t) outs(%v : !v)
    pto.tstore ins(%k : !t) outs(%v : !v) {atomicType = #pto<atomic_type atomic_add>})")
                                     .kernel({.profile = "a5"})
                                     .run({.outputs = {"v"}});
  CHECK(result.outputs.at(0).undefined == std::vector<tilesim::Range>{{0, 32}});
}

TEST_CASE("what an approximate index scatters or decides is approximate") {
  const std::string index = head + filled("x", "!t") + "%e = texp %x : !t -> !t\n%i = tcvt %e : !t -> !i\n";
  const tilesim::Result result =
      tilesim::Trace(index +
                     "pto.mscatter ins(%x, %i : !t, !i) outs(%v : !v) {coalesce = #pto<coalesce elem>}")
          .kernel({.profile = "a5"})
          .run({.outputs = {"v"}});
  CHECK(result.outputs.at(0).approximate == std::vector<tilesim::Range>{{12, 16}});
  CHECK(contains(text_of(run_on("a5", index + R"(
    %n = pto.tgetval ins(%i, %c0 : !i, index) outs : i32
    %some = arith.cmpi sgt, %n, %zero : i32
    scf.if %some { })")
                             .diagnostics),
                 "%some is only approximate, and decides a branch"));
}

TEST_CASE("the advice for an unwritten view names the tile that can be bound") {
  const tilesim::RunResult result = run_on("a5", head + R"(
    %whole = pto.alloc_tile : !wide
    %half = pto.subview %whole[%c0, %c0] sizes [1, 8] : !wide
    %d = tabs %half : !t -> !t)");
  REQUIRE(ids_of(result) == Ids{"uninit-read"});
  CHECK(result.diagnostics[0].subject == "whole");
}

std::string gather_from(const std::string& columns, const std::string& mode) {
  return fmt::format(R"(
    .arg %p : !pto.ptr<f32>
    !part = !pto.partition_tensor_view<4x8xf32>
    %all = pto.make_tensor_view %p, shape = [%c4, %{0}], strides = [%{0}, %c1] : !pto.tensor_view<?x?xf32>
    %part = pto.partition_view %all, offsets = [%c0, %c0], sizes = [%c4, %c8] : !pto.tensor_view<?x?xf32> -> !part
    !at = !pto.tile<1x8xi32, valid=1x{2}>
    %at = pto.alloc_tile : !at
    %d = pto.alloc_tile : !t
    pto.mgather ins(%part, %at : !part, !at) outs(%d : !t) {{coalesce = #pto<coalesce {1}>}}
  )",
                     columns, mode, mode == "row" ? 1 : 8);
}

Ids gathered(const std::string& profile, const std::string& text) {
  const tilesim::Bytes table(contains(text, "[%c4, %c16]") ? 256 : 128);
  return ids_of(run_on(profile, head + text, {{"p", table}, {"at", tilesim::Bytes(32)}}));
}

TEST_CASE("a gather that ignores the strides of its table says so") {
  CHECK(gathered("a5", gather_from("c8", "row")).empty());
  CHECK(gathered("a5", gather_from("c16", "row")) == Ids{"device-quirk"});
  CHECK(gathered("a2a3", gather_from("c16", "row")).empty());
  CHECK(gathered("a2a3", gather_from("c8", "elem")).empty());
  CHECK(gathered("a2a3", gather_from("c16", "elem")) == Ids{"device-quirk"});
}

TEST_CASE("any tile in the cache of a5's threads gets a warning, and tilesim places none there if it can") {
  const std::string gather = gather_from("c8", "row");
  const std::string high = "pto.tassign %high, @tile(240000)\n" + filled("high", "!t");
  CHECK(gathered("a5", high + gather) == Ids{"device-quirk"});
  CHECK(gathered("a5", gather + high) == Ids{"device-quirk"});
  CHECK(gathered("a5", filled("large", "!pto.tile<128x256xf32>") + gather).empty());
}

}  // namespace contents_test
