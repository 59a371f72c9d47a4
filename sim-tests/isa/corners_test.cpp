// Operands on which the device departs from the manual. Each result is worked out from the model's rules.
#include <numeric>

#include "support/sketch.hpp"

namespace corners_test {

using namespace support;

TEST_CASE("on a2a3 some scalar forms write nothing if the valid regions differ") {
  for (const auto& [op, otherwise] :
       {std::pair<std::string, float>("tadds", 16), {"tsubs", 8}, {"tmins", 4}, {"tdivs", 3}}) {
    INFO(op);
    Sketch k;
    k.tile("a", "3x16xf32", 0, 3, 16).tile("d", "3x16xf32", 512, 3, 8).scalar("four", "4.0", "f32");
    k.fill("a", "12.0", "f32").fill("d", "-7.0", "f32").op(op, {"a", "four"}, "d");
    CHECK(k.values<float>("a2a3", "d") == std::vector<float>(24, -7));
    CHECK(k.faults("a2a3").contains("shape-mismatch"));
    CHECK(contains(k.findings("a2a3"), "nothing is written"));
    CHECK(k.values<float>("a5", "d") == std::vector<float>(24, otherwise));
  }
}

TEST_CASE("on a2a3 the OR of an exclusive or covers only the valid region of tmp") {
  for (const std::string op : {"txor", "txors"}) {
    Sketch k;
    k.tile("a", "3x16xi16", 0).tile("b", "3x16xi16", 128).tile("d", "3x16xi16", 256);
    k.tile("under", "3x16xi16", 384).tile("tmp", "3x16xi16, valid=2x16", 384).scalar("three", "3", "i16");
    k.fill("a", "5", "i16").fill("b", "3", "i16").fill("under", "4", "i16");
    k.op(op, {"a", op == "txor" ? "b" : "three", "tmp"}, "d");
    // The last row is ~(5 & 3) & 4, from what lay under tmp.
    CHECK(k.values<std::int16_t>("a2a3", "d") == runs_of<std::int16_t>({{32, 6}, {16, 4}}));
    CHECK(k.faults("a2a3").contains("shape-mismatch"));
    CHECK(k.values<std::int16_t>("a5", "d") == std::vector<std::int16_t>(48, 6));
  }
}

TEST_CASE("a2a3 counts with a tmp only into a signed tile") {
  const auto count = [](const std::string& type, const Sketch::Names& sources) {
    Sketch k;
    return k.tile("d", "1x128x" + type, 0)
        .tile("tmp", "1x640xf32", 1024)
        .scalar("first", "3", type)
        .op("tci", sources, "d");
  };
  for (const std::string type : {"ui16", "ui32"}) {
    CHECK(count(type, {"first", "tmp"}).faults("a2a3") == Ids{"illegal-operand"});
    CHECK(count(type, {"first", "tmp"}).faults("a5").empty());
    CHECK(count(type, {"first"}).faults("a2a3").empty());
  }
  CHECK(count("i32", {"first", "tmp"}).faults("a2a3").empty());
}

TEST_CASE("a descending 16-bit count on a2a3 negates as many lanes of a whole chunk as the last one has") {
  Sketch k;
  k.tile("d", "1x256xi16, valid=1x133", 0).tile("tmp", "1x640xf32", 1024).scalar("first", "0", "i16");
  k.op("tci", {"first", "tmp"}, "d", "{descending = true}");
  std::vector<std::int16_t> want(133);
  for (int i = 0; i < 133; ++i) want[i] = static_cast<std::int16_t>(i % 128 < 5 ? -i : i);
  CHECK(k.values<std::int16_t>("a2a3", "d") == want);
  CHECK(k.faults("a2a3") == Ids{"device-quirk"});
}

TEST_CASE("the mask that a short count leaves behind spoils the next conversion, unless it is reset") {
  const auto convert = [](const std::string& between) {
    Sketch k;
    k.tile("n", "1x24xi32", 0).tile("d", "1x24xf32", 256).tile("tmp", "1x640xf32", 1024);
    k.scalar("first", "0", "i32").op("tci", {"first", "tmp"}, "n").line(between).op("tcvt", {"n"}, "d");
    return k;
  };
  CHECK(convert("").faults("a2a3").contains("out-of-range"));
  CHECK(convert("").faults("a5").empty());
  std::vector<float> counted(24);
  std::iota(counted.begin(), counted.end(), 0.0F);
  CHECK(convert("pto.set_mask_norm").faults("a2a3") == Ids{"device-quirk"});
  CHECK(convert("pto.set_mask_norm").values<float>("a2a3", "d") == counted);
}

TEST_CASE("the sources and the result of a select have one tile type") {
  const auto select = [](const std::string& second) {
    Sketch k;
    k.tile("m", "1x32xui8", 0).tile("a", "1x16xf16", 64).tile("b", second, 128).tile("d", "1x16xf16", 256);
    k.tile("tmp", "1x16xui32", 512).fill("m", "255", "ui8").fill("a", "1.0", "f16").fill("b", "2.0", "f16");
    return k.op("tsel", {"m", "a", "b", "tmp"}, "d");
  };
  for (const std::string profile : {"a2a3", "a5"}) {
    CHECK(select("1x16xf16").faults(profile).empty());
    CHECK(select("1x32xf16, valid=1x16").faults(profile) == Ids{"illegal-operand"});
  }
}

TEST_CASE("the sign of a zero that a negative number rounds to is an assumption") {
  const auto round = [](const std::string& value) {
    Sketch k;
    k.tile("a", "1x8xf32", 0).tile("d", "1x8xf32", 64).fill("a", value, "f32");
    return k.op("tcvt", {"a"}, "d", "{rmode = #pto<round_mode CEIL>}").faults("a5");
  };
  CHECK(round("-0.75") == Ids{"assumed-behaviour"});
  CHECK(round("-1.75").empty());
}

TEST_CASE("where no source of a merge covers its result, the larger one fills the rest") {
  Sketch k;
  k.tile("as", "4x8xi32", 0).tile("bs", "4x8xi32", 128).fill("as", "2", "i32").fill("bs", "30", "i32");
  k.tile("a", "4x8xi32", 0, 3, 8).tile("b", "4x8xi32", 128, 2, 8).tile("d", "4x8xi32", 256, 4, 8);
  CHECK(k.op("tpartadd", {"a", "b"}, "d").values<int>("a5", "d") == runs_of<int>({{16, 32}, {16, 2}}));
}

TEST_CASE("on a5 the source's region decides what is quantised") {
  Sketch k;
  k.tile("a", "3x32xf32", 0, 2, 32).tile("d", "3x32xi8", 1024, 3, 32);
  k.tile("scale", "8x1xf32, blayout=col_major", 512, 3, 1);
  k.fill("a", "4.0", "f32").fill("scale", "3.0", "f32").fill("d", "-9", "i8");
  k.op("tquant", {"a", "scale"}, "d", "{quant_type = #pto<quant_type INT8_SYM>}");
  CHECK(k.values<std::int8_t>("a5", "d") == runs_of<std::int8_t>({{64, 12}, {32, -9}}));
}

TEST_CASE("a quantisation into the wrong type names its form") {
  Sketch k;
  k.tile("a", "8x32xf32", 0).tile("scale", "8x1xf32, blayout=col_major", 1024).tile("d", "8x32xui8", 2048);
  k.op("tquant", {"a", "scale"}, "d", "{quant_type = #pto<quant_type INT8_SYM>}");
  CHECK(contains(k.findings("a5"), "INT8_SYM gives i8, and %d (as dst) is u8"));
}

TEST_CASE("a remainder in place on a2a3 subtracts a product from itself") {
  Sketch k;
  k.tile("a", "2x8xf32", 0).tile("b", "2x8xf32", 64).fill("a", "11.0", "f32").fill("b", "4.0", "f32");
  k.op("tfmod", {"a", "b"}, "a");
  CHECK(k.faults("a2a3").contains("operand-overlap"));
  CHECK(k.values<float>("a2a3", "a") == std::vector<float>(16, 0));
  CHECK(k.values<float>("a5", "a") == std::vector<float>(16, 3));
}

TEST_CASE("a tall source makes a2a3 skip whole chunks only if the result has few rows") {
  const auto absolute = [](int rows) {
    Sketch k;
    k.tile("a", "256x80xf32", 0, rows, 69).tile("d", fmt::format("{}x80xf32", rows), 98304, rows, 69);
    return k.fill("a", "-6.0", "f32").fill("d", "1.0", "f32").op("tabs", {"a"}, "d");
  };
  CHECK(absolute(2).values<float>("a2a3", "d") == runs_of<float>({{5, 6}, {64, 1}, {5, 6}, {64, 1}}));
  CHECK(absolute(2).faults("a2a3") == Ids{"device-quirk"});
  CHECK(absolute(70).values<float>("a2a3", "d") == std::vector<float>(4830, 6));
  CHECK(absolute(70).faults("a2a3").empty());
}

TEST_CASE("rows of 8192 bytes beside narrower ones are computed") {
  Sketch k;
  k.tile("a", "3x2048xf32, valid=3x100", 0)
      .tile("d", "3x256xf32, valid=3x100", 32768)
      .scalar("k", "3.0", "f32");
  k.tile("whole", "3x2048xf32", 0).fill("whole", "2.0", "f32");
  k.tile("under", "3x256xf32", 32768).fill("under", "1.0", "f32");
  CHECK(Sketch(k).op("tmuls", {"a", "k"}, "d").values<float>("a2a3", "d") == std::vector<float>(300, 6));
  CHECK(Sketch(k).op("taxpy", {"a", "k"}, "d").values<float>("a2a3", "d") == std::vector<float>(300, 7));
}

TEST_CASE("a2a3 spreads one row of values over rows of 32 bytes, which PTOAS refuses") {
  Sketch k;
  k.tile("a", "1x16xi16", 0).tile("d", "16x16xi16", 256).scalar("first", "40", "i16");
  k.op("tci", {"first"}, "a").barrier().op("trowexpand", {"a"}, "d");
  std::vector<std::int16_t> want;
  for (std::int16_t value = 40; value < 56; ++value) want.insert(want.end(), 16, value);
  CHECK(k.values<std::int16_t>("a2a3", "d") == want);
  CHECK(ids_of(lint_on("a2a3", k.text())) == Ids{"compiler-rejects"});
}

}  // namespace corners_test
