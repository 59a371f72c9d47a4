#include "support/traces.hpp"

namespace parser_test {

using namespace support;

const std::string reduce = "%i = tcolargmax %s : !pto.tile<2x8xf32> -> !pto.tile<1x8xi32>\n";
const tilesim::Bytes second_row_wins = bytes_of<float>({1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2});

TEST_CASE("a trace reads the same however an editor saved it") {
  const std::string trace = GENERATE(values<std::string>({
      reduce,
      "\xEF\xBB\xBF# a comment\r\n\r\n%i = tcolargmax %s\r\n\t: !pto.tile<2x8xf32>\r\n -> "
      "!pto.tile<1x8xi32>;",
      "// old line ends, and \xE4\xB8\xAD\xE6\x96\x87\r" + reduce,
      "%i = TCOLARGMAX %s : (!pto.tile<f32, 2, 8>) -> !pto.tile<loc=vec, i32, 1, 8, RowMajor, NoneBox, None, "
      "Null> loc(\"f.py\":3:9)",
  }));
  const tilesim::RunResult result = run_on("a5", trace, {{"s", second_row_wins}}, {"i"});
  INFO(trace << text_of(result.diagnostics));
  CHECK(result.outputs.at("i") == bytes_of(std::vector<std::int32_t>(8, 1)));
}

TEST_CASE("a syntax error shows its file, line, column and a caret") {
  tilesim::RunRequest request;
  request.file_name = "k.pto";
  const std::string text =
      text_of(tilesim::run_trace("\n%t = pto.alloc_tile : !pto.tile_buf<vec, 2x8xf32, vlid=1x8>\n", request)
                  .diagnostics);
  CHECK(text.starts_with("k.pto:2:51: error: "));
  CHECK(contains(text, "[syntax]\n%t = pto.alloc_tile : !pto.tile_buf<vec, 2x8xf32, vlid=1x8>\n" +
                           std::string(50, ' ') + "^\n"));
  CHECK(contains(text, "did you mean 'valid'"));
}

TEST_CASE("bad text is refused at its line") {
  std::string nested = ".const %t = true\n";
  for (int i = 0; i < 100000; ++i) nested += "scf.if %t {";
  check_refusals({
      {"func.func @f() {\n  %a = arith.addi %b, %b : index\n}", "syntax", 2, "%b is not defined"},
      {"func.func @f() {\n%a = arith.constant 1 : index\n%a = arith.constant 2 : index\n}", "syntax", 3,
       "defined twice"},
      {"func.func @f() {\n  return\n", "syntax", 2, "'}'"},
      {reduce + "%j = tcolargmax %s : !pto.tile<4x8xf32> -> !pto.tile<1x8xi32>", "syntax", 2,
       "not of the type written"},
      {".const %a = 300 : i8", "syntax", 1, "does not fit"},
      {"%t = pto.alloc_tile : !missing", "syntax", 1, "missing"},
      {"%t = pto.alloc_tile : !pto.tile<99999999999x8xf32>", "limit", 1, "limit"},
      {nested, "limit", 2, "nesting"},
      {"// nothing\n", "bad-input", 0, "no function"},
      {std::string("%\0i\0", 4), "bad-input", 0, "UTF-16"},
  });
}

TEST_CASE("what is not modelled is refused by name") {
  check_refusals({
      {reduce +
           "pto.tmatmul ins(%s, %s : !pto.tile<2x8xf32>, !pto.tile<2x8xf32>) outs(%s : !pto.tile<2x8xf32>)",
       "unsupported", 2, "pto.tmatmul"},
      {"%t = pto.alloc_tile : !pto.tile_buf<mat, 16x16xf16>", "unsupported", 1, "kirin9030", "kirin9030"},
      {"%t = pto.alloc_tile : !pto.tile_buf<vec, 16x32xf8E4M3FNUZ>", "unsupported", 1, "f8E4M3FNUZ"},
      {"pto.get_buf \"PIPE_V\", 1, 1", "unsupported", 1, "mode", "a5"},
      {".arg %t : !pto.tile<1x8xf32>\npto.tsync ins(%t : !pto.tile<1x8xf32>)", "unsupported", 2, "tsync"},
      {reduce, "unsupported", 0, "a6", "a6"},
  });
}

TEST_CASE("an op that is not modelled stops only its own function") {
  const std::string trace =
      "func.func @bad() {\n %x = pto.tfuture {a = [1, 2]} : i32\n return\n}\nfunc.func @good() {\n return\n}";
  tilesim::RunRequest request;
  request.target.profile = "a5";
  CHECK(contains(text_of(run_trace(trace, request).diagnostics), "bad, good"));
  request.function = "good";
  CHECK(run_trace(trace, request).status == tilesim::Status::pass);
  request.function = "bad";
  CHECK(ids_of(run_trace(trace, request)) == Ids{"unsupported"});
}

TEST_CASE("the trace's target decides unless a profile is given") {
  const auto ub_bytes = [](const std::string& attributes, const std::string& profile) {
    return run_on(profile, "module attributes {" + attributes + "} { func.func @f() { return } }").ub.size() /
           1024;
  };
  CHECK(ub_bytes("pto.target_arch = \"a3\"", "") == 192);
  CHECK(ub_bytes("pto.target_arch = \"a3\", \"pto.device-spec\" = \"Ascend950PR\"", "") == 256);
  CHECK(ub_bytes("pto.target_arch = \"a3\"", "KIRINX90") == 128);
  CHECK(ids_of(run_on("", reduce)) == Ids{"bad-input"});
}

}  // namespace parser_test
