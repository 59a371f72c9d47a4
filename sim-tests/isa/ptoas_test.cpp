// What the device can run but PTOAS does not compile, each beside a twin that it does.
#include "support/sketch.hpp"

namespace ptoas_test {

using namespace support;

/// What lint says that PTOAS would make of a trace. It is empty if PTOAS accepts it.
std::string objection(const std::string& text, const std::string& profile = "a2a3") {
  const std::vector<tilesim::Diagnostic> found = lint_on(profile, text);
  INFO(text << text_of(found));
  REQUIRE(tilesim::status_of(found) != tilesim::Status::invalid);
  return ids_of(found).contains("compiler-rejects") ? text_of(found) : "";
}

TEST_CASE("PTOAS emits no C++ that compiles for a power of integers") {
  const auto power = [](const std::string& op, const std::string& type, const std::string& scalar) {
    Sketch k;
    k.tile("a", "4x32x" + type, 0).tile("d", "4x32x" + type, 1024).scalar("n", "2", scalar);
    return objection(k.op(op, {"a", op == "tpow" ? "a" : "n"}, "d").text());
  };
  CHECK(contains(power("tpow", "i16", "i16"), "not compile"));
  CHECK(contains(power("tpows", "i32", "i32"), "not compile"));
  CHECK(!power("tpows", "ui32", "i32").empty());
}

TEST_CASE("a pattern gather keeps the valid rows, and divides the valid width as its pattern says") {
  const auto gather = [](const std::string& source, const std::string& result) {
    return objection(fmt::format(R"(func.func @k(%a: !pto.tile_buf<vec, {0}>, %d: !pto.tile_buf<vec, {1}>) {{
      pto.tgather ins(%a, {{maskPattern = #pto.mask_pattern<P0001>}} : !pto.tile_buf<vec, {0}>, "row")
                  outs(%d : !pto.tile_buf<vec, {1}>)
      return }})",
                                 source, result));
  };
  CHECK(gather("3x128xf16", "3x32xf16").empty());
  CHECK(gather("3x128xbf16", "3x32xbf16").empty());
  CHECK(!gather("3x128xf16", "1x96xf16").empty());
  CHECK(!gather("3x128xf16, valid=3x126", "3x32xf16").empty());
}

TEST_CASE("the physical result of an extract must fit at a constant place") {
  const auto extract = [](const std::string& result) {
    Sketch k;
    k.tile("a", "8x32xf16", 0).tile("d", result, 1024).scalar("i", "6", "index").scalar("j", "0", "index");
    return objection(k.op("textract", {"a", "i", "j"}, "d").text());
  };
  CHECK(extract("2x32xf16, valid=1x1").empty());
  CHECK(!extract("4x32xf16, valid=1x1").empty());
}

TEST_CASE("on a2a3 PTOAS wants constant valid shapes beside the tmp of tprelu and txor") {
  Sketch prelu;
  prelu.tile("a", "2x128xf16", 0).tile("tmp", "3x32xui8", 2048);
  CHECK(objection(Sketch(prelu).tile("d", "2x128xf16", 1024).op("tprelu", {"a", "a", "tmp"}, "d").text())
            .empty());
  prelu.tile("d", "2x128xf16", 1024, 2, 128).op("tprelu", {"a", "a", "tmp"}, "d");
  CHECK(!objection(prelu.text()).empty());

  const auto exclusive_or = [](const std::string& tmp) {
    Sketch k;
    k.tile("a", "4x32xi16", 0).tile("d", "4x32xi16", 256).tile("tmp", tmp, 512);
    return objection(k.op("txor", {"a", "a", "tmp"}, "d").text());
  };
  CHECK(exclusive_or("4x32xi16").empty());
  CHECK(!exclusive_or("8x32xi16").empty());
}

TEST_CASE("PTOAS drops the precision of a scalar remainder") {
  const auto remainder = [](const std::string& attribute) {
    Sketch k;
    k.tile("a", "2x16xf32", 0).tile("d", "2x16xf32", 256).scalar("m", "0.7", "f32");
    return objection(k.op("tfmods", {"a", "m"}, "d", attribute).text(), "a5");
  };
  CHECK(remainder("").empty());
  CHECK(contains(remainder("{precisionType = #pto<fmod_precision high_precision>}"), "ignores"));
}

TEST_CASE("lint objects to text that MLIR does not read, and reads what it does") {
  const auto line = [](const std::string& text) {
    return objection("func.func @k(%n: i32, %i: index) {\n" + text + "\nreturn }", "a5");
  };
  for (const char* text : {"%a = arith.constant 7 : f16", "%a = arith.constant 2e3 : f32",
                           "%a = arith.constant 9 : ui16", "%a = arith.index_cast %n : i32 to i64"})
    CHECK(contains(line(text), ":2:"));
  for (const char* text : {"%a = arith.constant 7.0 : f16", "%a = arith.constant 2.0e3 : f32",
                           "%a = arith.constant -0x7F : i8", "%a = arith.constant 2.5e-999 : f32",
                           "%a = arith.constant 0x3C00 : f16", "%a = arith.index_cast %i : index to i64"})
    CHECK(line(text).empty());
  CHECK(objection("module { func.func nested @f() { return } }\n"
                  "{-# dialect_resources: { builtin: { blob: \"0x04000000\" } } #-}\n")
            .empty());
}

}  // namespace ptoas_test
