// Worked examples of 64-bit integers, fused arithmetic, float powers and the rarer moves.
#include "oracle/examples/example.hpp"

namespace oracle::examples::remaining {

std::vector<Outcome> only_on_a5(const std::string& text) {
  return {{kOnA2a3, "illegal-operand"}, {kOnA5, text}};
}

std::vector<Example> of_arithmetic() {
  const std::string longs = " i64 a=1x4/1x2 b=1x4/1x2 > dst=1x4/1x2";
  const std::string one_float = " f32 a=1x8/1x1 b=1x8/1x1 > dst=1x8/1x1";
  const std::string by_rows = "dst: 1 5 9 13 | 17 21 25 29";
  return {
      {"1", "tshls i64 a=1x4/1x2 x:4 > dst=1x4/1x2", "a: 0x80000000 0x40000000",
       only_on_a5("dst: 0xFFFFFFF800000000 0x400000000 62*?")},
      {"2, the quotient", "tdiv" + longs, "a: -7 5; b: 2 0", only_on_a5("dst: -3 0 62*?")},
      {"2, the remainder", "trem" + longs, "a: -7 5; b: 2 0", only_on_a5("dst: -1 0 62*?")},
      {"3",
       "tmuladddst" + one_float,
       "a: 0x3F800800; b: 0x3F800800; dst: -1",
       {{kOnA2a3, "dst: 0x3A000000"}, {kOnA5 | kByTheManual, "dst: 0x3A000400"}}},
      {"4", "tfusedmuladd" + one_float, "a: 2; b: 3; dst: 5", {{kOnA2a3 | kOnA5 | kByTheManual, "dst: 13"}}},
      {"5",
       "taddreluconv i16 a=1x16/1x3 b=1x16/1x3 > dst=1x32/1x3,i8",
       "a: 30000 -5 100; b: 30000 2 20",
       {{kOnA2a3 | kByTheManual, "dst: 127 0 120"}, {kOnA5, "dst: 0 0 120"}}},
      {"6",
       "tadddeqrelu i32 a=1x8/1x1 b=1x8/1x1 x:0.5 tmp=1x8/1x1 > dst=1x16/1x1,f16",
       "a: 3000; b: 1097",
       {{kOnA2a3, "dst: 2048; a: f32 2048.5; b: f32 2048.5; tmp: 0"}, {kOnA5 | kByTheManual, "dst: 2048"}}},
      {"7",
       "tpairreducesum f32 a=2x8 > dst=2x8",
       "a: 0..15",
       {{kOnA2a3 | kByTheManual, by_rows}, {kOnA5, "dst: 1 5 9 13 17 21 25 29"}}},
      {"8",
       "tpow f32 a=1x8/1x4 b=1x8/1x4 tmp=1x8/1x4 > dst=1x8/1x4",
       "a: -2 -0 1 -8; b: 3 -1 inf 0.5",
       {{kOnA2a3, "dst: -8 inf NaN NaN; tmp: 8 inf NaN 1*?"},
        {kOnRegisters | kByTheManual, "dst: -8 -inf 1 NaN"}}},
  };
}

std::vector<Example> of_moving() {
  const std::string histogram = "thistogram u16 a=1x16/1x3 idx=32x1/1x1,u8,dn > dst=1x256,u32";
  const std::string counted = "a: 0x0102 0x0100 0x0302; idx: 1";
  return {
      {"9",
       "tconcatidx i32 a=1x8 b=1x8 ca=1x8/1x1 cb=1x8/1x1 > dst=1x8",
       "a: 1..8; b: 11..18; ca: 8; cb: 13",
       {{kEverywhere, "dst: 1 2 11 12 13"}}},
      {"10, byte 1", histogram + " byte:1", counted, only_on_a5("dst: 0 2 2 253*3")},
      {"10, byte 0", histogram + " byte:0", counted, only_on_a5("dst: 1 1 254*2")},
      {"11", "trandom u32 > dst=1x8/1x4", "", only_on_a5("dst: 0x6627E8D5 0xE169C58D 0xBC57AC4C 0x9B00DBD8")},
      {"12", "tinterleave i32 s0=1x8/1x4 s1=1x8/1x4 > d0=1x8/1x4 d1=1x8/1x4", "s0: 1..4; s1: 5..8",
       only_on_a5("d0: 1 5 2 6; d1: 3 7 4 8")},
  };
}

}  // namespace oracle::examples::remaining

namespace oracle::examples {

std::vector<Example> remaining_examples() {
  std::vector<Example> rows = remaining::of_arithmetic();
  for (const Example& row : remaining::of_moving()) rows.push_back(row);
  return rows;
}

}  // namespace oracle::examples
