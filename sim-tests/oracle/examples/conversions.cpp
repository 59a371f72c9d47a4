// Worked examples of TCVT, the divides, the float functions and TQUANT.
#include "oracle/examples/example.hpp"

namespace oracle::examples::conversions {

constexpr ProfileSet kWithBf16 = kOnA2a3 | kOnA5 | kOnDev;

/// `count` elements, in tiles that are not flat unless they have one row.
std::string cvt(const std::string& from, const std::string& to, int count, const std::string& more = "",
                int rows = 2) {
  const std::string shape = std::to_string(rows) + "x32/1x" + std::to_string(count);
  return "tcvt " + from + " a=" + shape + " " + more + " > dst=" + shape + "," + to;
}

std::string unary(const std::string& start, int count, const std::string& dst_option = "") {
  const std::string shape = "1x16/1x" + std::to_string(count);
  const auto tmp = start.find(" tmp=");
  return start.substr(0, tmp) + " a=" + shape + (tmp == std::string::npos ? "" : start.substr(tmp)) +
         " > dst=" + shape + dst_option;
}

std::vector<Example> of_tcvt() {
  const std::string halves = "a: 2.5 -2.5 3.5 -0.7";
  const std::string ties = "a: 0x3F808000 0x3F818000 0x00008000 0x7F7FFFFF";
  const std::string extremes = "a: 0x7F7FFFFF -inf NaN";
  const std::string bytes = "a: 200.5 -200 inf -inf";
  return {
      {"1", cvt("f32", "i32", 4), halves, {{kEverywhere, "dst: 2 -2 4 -1"}}},
      {"2a", cvt("f32", "i32", 4, "rmode:ROUND"), halves, {{kEverywhere, "dst: 3 -3 4 -1"}}},
      {"2b", cvt("f32", "i32", 4, "rmode:FLOOR"), halves, {{kEverywhere, "dst: 2 -3 3 -1"}}},
      {"2c", cvt("f32", "i32", 4, "rmode:CEIL"), halves, {{kEverywhere, "dst: 3 -2 4 0"}}},
      {"3a", cvt("f32", "i32", 4, "rmode:TRUNC"), halves, {{kEverywhere, "dst: 2 -2 3 0"}}},
      {"3b", cvt("f32", "i32", 4, "rmode:NONE"), halves, {{kEverywhere, "dst: 2 -2 3 0"}}},
      {"3c", cvt("f32", "i32", 4, "rmode:ODD"), halves, {{kEverywhere, "dst: 2 -2 3 0"}}},
      {"4a",
       cvt("f32", "i32", 3),
       "a: 3e9 inf NaN",
       {{kOnA2a3, "dst: 2147483647 2147483647 0"}, {kOnRegisters, "dst: -1294967296 2147483647 0"}}},
      {"4b",
       cvt("f32", "i32", 3, "tmp=1x64"),
       "a: 3e9 inf NaN",
       {{kEverywhere, "dst: -1294967296 2147483647 0"}}},
      {"5", cvt("f32", "bf16", 4), ties, {{kWithBf16, "dst: 0x3F80 0x3F82 0x0000 0x7F80"}}},
      {"6", cvt("f32", "bf16", 4, "rmode:ROUND"), ties, {{kWithBf16, "dst: 0x3F81 0x3F82 0x0001 0x7F80"}}},
      {"7a", cvt("f32", "bf16", 3, "rmode:TRUNC"), extremes, {{kWithBf16, "dst: 0x7F7F 0xFF80 0x7FFF"}}},
      {"7b", cvt("f32", "bf16", 3, "saturate"), extremes, {{kWithBf16, "dst: 0x7F7F 0xFF7F 0x0000"}}},
      {"8",
       cvt("bf16", "f32", 3),
       "a: 0x3F81 0x0001 0xFFC1",
       {{kWithBf16, "dst: 0x3F810000 0x00010000 0x7FFFFFFF"}}},
      {"9",
       cvt("f32", "f16", 4, "satmode:ON"),
       "a: 65519 65520 2^-25 0x33C00000",
       {{kEverywhere, "dst: 0x7BFF 0x7C00 0x0000 0x0002"}}},
      {"10", cvt("f32", "f16", 3, "rmode:ODD"), "a: 2049..2051", {{kEverywhere, "dst: 3*0x6801"}}},
      {"11a", cvt("i32", "f32", 1, "rmode:ROUND"), "a: 16777217", {{kEverywhere, "dst: 0x4B800001"}}},
      {"11b", cvt("i32", "f32", 1, "rmode:NONE"), "a: 16777217", {{kEverywhere, "dst: 0x4B800000"}}},
      {"12",
       cvt("i32", "f16", 3, "rmode:ROUND"),
       "a: 127 2049 70000",
       {{kOnA2a3, "dst: 0x57F0 0x6800 0x7C00"}, {kOnRegisters, "illegal-operand"}}},
      {"13",
       cvt("f32", "f32", 3, "rmode:NONE"),
       "a: 1.5 2.5 -0",
       {{kOnA2a3, "dst: 2 2 0"}, {kOnRegisters, "dst: 2 2 -0"}}},
      {"14", cvt("f16", "i8", 4, "rmode:TRUNC"), bytes, {{kEverywhere, "dst: -56 56 127 -128"}}},
      {"15",
       cvt("f16", "i8", 4, "rmode:TRUNC tmp=1x128", 1),
       bytes,
       {{kOnA2a3,
         "dst: -56 56 -1 0; tmp: 0x00C8 0x0038 0x00FF 0 0xFFFF 0x7FFF 0 0x8000 [64] 0x5A40 0x5300 0x5BF8 0"},
        {kOnRegisters, "dst: -56 56 -1 0"}}},
      {"16",
       cvt("f16", "i8", 3, "rmode:TRUNC satmode:ON"),
       "a: 200.5 -200 NaN",
       {{kEverywhere, "dst: 127 -128 0"}}},
      {"17", cvt("f16", "u8", 3), "a: 257 -1 inf", {{kEverywhere, "dst: 1 255 255"}}},
      {"18",
       cvt("f32", "i16", 3, "tmp=1x64,i32", 1),
       "a: 40000 3e9 inf",
       {{kOnA2a3, "dst: -25536 -1 -1; tmp: 40000 2*2147483647"}, {kOnRegisters, "dst: -25536 24064 -1"}}},
      {"19a", cvt("i32", "i16", 1, "satmode:OFF"), "a: 40000", {{kEverywhere, "dst: -25536"}}},
      {"19b", cvt("i32", "i16", 1, "satmode:ON"), "a: 40000", {{kEverywhere, "dst: 32767"}}},
      {"20a", cvt("i16", "i32", 1), "a: -1", {{kOnA2a3, ""}, {kOnRegisters, "dst: -1"}}},
      {"20b", cvt("i16", "u32", 1), "a: -1", {{kOnA2a3, ""}, {kOnRegisters, "dst: 0"}}},
      {"21a", cvt("bf16", "f16", 1, "satmode:OFF"), "a: 65536", {{kWithBf16, "dst: 0x7C00"}, {kOnA2a3, ""}}},
      {"21b", cvt("bf16", "f16", 1, "satmode:ON"), "a: 65536", {{kWithBf16, "dst: 0x7BFF"}, {kOnA2a3, ""}}},
      {"22",
       "tcvt f32 a=2x96 > dst=2x96,bf16,@a",
       "a: 96*1 96*2",
       {{kWithBf16, "dst: 96*1 96*2"}, {kOnA2a3, "operand-overlap; dst: 64*1 16*2 16*1 96*2"}}},
  };
}

std::vector<Example> of_functions() {
  const std::string precise = " precisionType:high_precision";
  const std::string subnormals = "tdiv f32 a=1x8/1x1 b=1x8/1x1 > dst=1x8/1x1";
  const std::string reciprocals = "dst: 0x3E800000 0x7F800000 0x80000000";
  const std::string roots = "dst: 0x3F800000 0x3F000000 0x3F3504F3";
  constexpr ProfileSet kLikeA5 = kOnRegisters & ~kOnDev;
  constexpr ProfileSet kKeepsHalves = kOnKirin & ~kOnDev;
  return {
      {"23a", unary("tdivs f32 x:3", 1), "a: 5", {{kEverywhere, "dst: 0x3FD55555"}}},
      {"23b",
       unary("tdivs f32 x:3", 1, ",@a"),
       "a: 5",
       {{kOnA2a3, "dst: 0x3FD55556"}, {kOnRegisters, "dst: 0x3FD55555"}}},
      {"24a",
       unary("tdivs f16 x:0x0100", 1),
       "a: 0x0100",
       {{kOnA2a3, "dst: 0x3C00"},
        {kOnA5, "dst: 0x7FFF"},
        {kKeepsHalves, "dst: 0x3C00"},
        {kOnDev, "unsupported"}}},
      {"24b",
       unary("tdivs f16 x:0x0100", 1, ",@a"),
       "a: 0x0100",
       {{kOnA2a3, "dst: 0x7C00"}, {kOnA5, "dst: 0x7FFF"}, {kKeepsHalves, "dst: 0x3C00"}}},
      {"of a subnormal divisor",
       unary("trecip f16", 1),
       "a: 0x01BE",
       {{kOnA2a3 | kKeepsHalves, "dst: 0x7898"}, {kOnA5, "dst: inf"}}},
      {"25a", unary("trecip f32", 3), "a: 4 0 -inf", {{kEverywhere, reciprocals}}},
      {"25b",
       unary("trecip f32", 3, ",@a"),
       "a: 4 0 -inf",
       {{kOnA2a3, "operand-overlap; dst: 3*1"}, {kOnRegisters, reciprocals}}},
      {"26a",
       unary("trecip f32", 1),
       "a: 0x8036A794",
       {{kOnA2a3, "dst: 0xFF15E301"}, {kOnRegisters, "dst: 0xFF800000"}}},
      {"26b", unary("trecip f32" + precise, 1), "a: 0x8036A794", {{kEverywhere, "dst: 0xFF15E301"}}},
      {"27a",
       subnormals,
       "a: 0x0014440B; b: 0x0053E3CF",
       {{kOnA2a3, "dst: 0x3E775FBC"}, {kOnRegisters, "dst: 0x7FFFFFFF"}}},
      {"27b",
       subnormals + precise,
       "a: 0x0014440B; b: 0x0053E3CF",
       {{kOnA2a3, "dst: 0x3E775FBC"}, {kLikeA5, "dst: 0x7FFFFFFF"}, {kOnDev, "unsupported"}}},
      {"28", unary("tdivs i32 x:2", 3), "a: 7 -7 2147483647", {{kEverywhere, "dst: 3 -3 1073741823"}}},
      {"29a",
       unary("trsqrt f32", 3),
       "a: 1 4 2",
       {{kOnA2a3, "dst: 0x3F7F8000 0x3EFF8000 0x3F348000"}, {kOnRegisters, roots}}},
      {"29b",
       unary("trsqrt f32 tmp=1x16", 3),
       "a: 1 4 2",
       {{kOnA2a3, roots + "; tmp: 8*1"}, {kOnRegisters, roots}}},
      {"30a", unary("trsqrt f16", 1), "a: 0x4066", {{kOnA2a3, "dst: 0x3968"}, {kOnRegisters, "dst: 0x3965"}}},
      {"30b",
       unary("trsqrt f16 tmp=1x32", 1),
       "a: 0x4066",
       {{kOnA2a3, "dst: 0x3965; tmp: 16*1"}, {kOnRegisters, "dst: 0x3965"}}},
      {"31a",
       unary("tsqrt f32", 1),
       "a: 0x00776672",
       {{kOnA2a3, "dst: 0x1FF7402B"}, {kOnRegisters, "dst: 0"}}},
      {"31b", unary("tsqrt f32" + precise, 1), "a: 0x00776672", {{kEverywhere, "dst: 0x1FF7402B"}}},
      {"32",
       unary("texp f32", 3),
       "a: 0 1 -100",
       {{kOnA2a3, "dst: 1 0x402DF854 0x0000001B"}, {kOnRegisters, "dst: 1 0x402DF854 0"}}},
      {"33",
       unary("tlog f32", 3),
       "a: 0x00000001 -0 -1",
       {{kOnA2a3, "dst: 0xC2CE8ED0 -inf NaN"}, {kOnRegisters, "dst: -inf -inf NaN"}}},
      {"34",
       "tquant f32 a=1x32/1x3 scale=8x1/1x1,dn offset=8x1/1x1,dn > dst=1x32/1x3,u8 tmp=1x32/1x3 "
       "quant_type:INT8_ASYM",
       "a: 1 3 600; scale: 0.5; offset: 1",
       {{kOnA2a3, "dst: 2 2 255; a: *; tmp: *"},
        {kOnRegisters, "dst: 2 2 255"},
        {kByTheManual, "dst: 3 7 255"}}},
      {"35",
       "tabs f32 a=300x72/4x67 > dst=4x72/4x67",
       "a: 288*-3",
       {{kOnA2a3, "device-quirk; dst: 3*3 | 3*3 | 3*3 | 3*3"},
        {kOnRegisters | kByTheManual, "dst: 67*3 | 67*3 | 67*3 | 67*3"}}},
  };
}

}  // namespace oracle::examples::conversions

namespace oracle::examples {

std::vector<Example> conversion_examples() {
  std::vector<Example> rows = conversions::of_tcvt();
  for (const Example& row : conversions::of_functions()) rows.push_back(row);
  return rows;
}

}  // namespace oracle::examples
