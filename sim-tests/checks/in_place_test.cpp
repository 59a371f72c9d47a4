// Tiles that share bytes: where that does no harm, and the nearest case in which it does.
#include "support/sketch.hpp"

namespace in_place_test {

using namespace support;

TEST_CASE("in place, the pitches of two tiles matter only with more than one row") {
  const auto negate = [](int rows) {
    Sketch k;
    k.tile("a", "2x32xf32", 0, rows, 16).tile("d", "2x16xf32", 0, rows, 16).fill("a", "5.0", "f32");
    return k.op("tneg", {"a"}, "d");
  };
  for (const std::string profile : {"a2a3", "a5"}) {
    CHECK(negate(1).faults(profile).empty());
    CHECK(negate(1).values<float>(profile, "d") == std::vector<float>(16, -5));
    CHECK(negate(2).faults(profile).contains("operand-overlap"));
  }
}

TEST_CASE("on a2a3 a result may start whole rows before its source, but not behind it") {
  const auto shift = [](int source, int result) {
    Sketch k;
    k.tile("a", "5x128xf16", source).tile("d", "5x128xf16", result).fill("a", "1.0", "f16");
    return k.op("tadd", {"a", "a"}, "d");
  };
  CHECK(shift(512, 0).faults("a2a3").empty());
  CHECK(shift(512, 0).values<std::uint16_t>("a2a3", "d") == std::vector<std::uint16_t>(640, 0x4000));
  CHECK(shift(0, 512).faults("a2a3").contains("operand-overlap"));
  CHECK(contains(shift(0, 512).findings("a2a3"), "not modelled"));
  CHECK(shift(288, 0).faults("a2a3").contains("operand-overlap"));
}

TEST_CASE("bytes that are copied onto themselves are no quirk") {
  for (const std::string op : {"tcolsum", "tcolmax", "tcolprod"}) {
    const auto reduce = [&](int address) {
      Sketch k;
      k.tile("all", "3x16xf32", 0).fill("all", "2.0", "f32");
      return k.tile("a", "3x16xf32", 0, 3, 11).tile("d", "1x16xf32", address, 1, 11).op(op, {"a"}, "d");
    };
    INFO(op);
    CHECK(reduce(0).faults("a2a3").empty());
    CHECK(reduce(1024).faults("a2a3") == Ids{"device-quirk"});
  }
}

TEST_CASE("a narrowing conversion in place fails only if it overwrites a tail that is still unread") {
  const auto narrow = [](int pitch) {
    Sketch k;
    k.tile("a", fmt::format("4x{}xf32", pitch), 0, 4, 72).tile("d", fmt::format("4x{}xf16", pitch), 0, 4, 72);
    return k.fill("a", "1.0", "f32").op("tcvt", {"a"}, "d");
  };
  CHECK(!narrow(256).faults("a2a3").contains("operand-overlap"));
  CHECK(narrow(256).values<std::uint16_t>("a2a3", "d") == std::vector<std::uint16_t>(288, 0x3C00));
  CHECK(narrow(80).faults("a2a3").contains("operand-overlap"));
}

TEST_CASE("an element gather may replace its own indices") {
  const tilesim::RunResult result = run_on(
      "a2a3", R"(
    !v = !pto.partition_tensor_view<1x8xi32> !t = !pto.tile_buf<vec, 1x8xi32>
    .arg %table : !v .arg %at : !t
    pto.mgather ins(%table, %at : !v, !t) outs(%at : !t) {coalesce = #pto<coalesce elem>})",
      {{"table", bytes_of<int>({7, 6, 5, 4, 3, 2, 1, 0})}, {"at", bytes_of<int>({1, 0, 0, 2, 7, 7, 3, 4})}},
      {"at"});
  INFO(text_of(result.diagnostics));
  CHECK(result.status == tilesim::Status::pass);
  CHECK(values_of<int>(result.outputs.at("at")) == std::vector<int>{6, 7, 7, 5, 0, 0, 4, 3});
}

TEST_CASE("lint takes two tiles that overlap for inputs, if nothing writes either") {
  Sketch k;
  k.tile("a", "4x16xi32", 128).tile("b", "4x16xi32", 0).tile("d", "4x16xi32", 1024);
  CHECK(lint_on("a2a3", k.op("tmax", {"a", "b"}, "d").text()).empty());
}

TEST_CASE("a tmp destroys data only if that is read afterwards") {
  const auto sum_over = [](int kept, bool is_written_again) {
    Sketch k;
    k.tile("x", "8x192xf32", 0).tile("tmp", "8x192xf32", 8192).tile("kept", "1x16xf32", kept);
    k.tile("sum", "8x1xf32, blayout=col_major", 16384).tile("y", "1x16xf32", 20480);
    k.fill("x", "1.0", "f32").fill("kept", "9.0", "f32").op("trowsum", {"x", "tmp"}, "sum");
    if (is_written_again) k.fill("kept", "9.0", "f32");
    return k.op("tabs", {"kept"}, "y");
  };
  CHECK(sum_over(8224, false).faults("a2a3") == Ids{"tile-clobber"});
  CHECK(ids_of(lint_on("a2a3", sum_over(8224, false).text())) == Ids{"tile-clobber"});
  CHECK(sum_over(8224, false).faults("a5").empty());
  CHECK(sum_over(8224, true).faults("a2a3").empty());
  CHECK(sum_over(18432, false).faults("a2a3").empty());
}

}  // namespace in_place_test
