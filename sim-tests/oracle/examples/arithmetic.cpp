// Worked examples of the reductions, broadcasts, elementwise arithmetic, compares and selects.
#include "oracle/examples/example.hpp"

namespace oracle::examples::arithmetic {

/// A reduction of one row, with a tmp like its source.
std::string of_row(const std::string& start, const std::string& shape) {
  return start + " a=" + shape + " tmp=" + shape + " > dst=16x1/1x1,dn";
}

std::vector<Example> of_reductions() {
  return {
      {"1", of_row("trowsum f32", "1x8/1x4"), "a: 2^24 1 1 1", {{kEverywhere, "dst: 16777218"}}},
      {"2",
       of_row("trowsum f32", "1x128"),
       "a: 2^24 1 126*0 [65] 1",
       {{kOnA2a3, "dst: 16777218; tmp: 2^24 2 62*0"}, {kOnRegisters, "dst: 2^24"}}},
      {"3",
       of_row("trowsum f32", "1x64"),
       "a: 2^24 63*0 [32] 1 [48] 1",
       {{kEverywhere | kByTheManual, "dst: 16777218"}, {kOnDev, "dst: 2^24"}}},
      {"4",
       of_row("trowsum f32", "1x320"),
       "a: 1 319*0 [128] 2^24 [256] 1",
       {{kOnA2a3, "dst: 16777218; tmp: *"}, {kOnRegisters, "dst: 2^24"}}},
      {"5",
       of_row("trowsum f32", "1x640"),
       "a: 2^24 639*0 [256] 1 [512] 1",
       {{kOnA2a3, "dst: 16777218; tmp: 16777218 319*0 [64] 2 [128] 1 [256] 1"}, {kOnRegisters, "dst: 2^24"}}},
      {"6a",
       "trowsum f32 a=64x128 tmp=64x128 > dst=64x1,dn",
       "a: 2^24 1 8190*0 [65] 1",
       {{kOnA2a3, "dst: 2^24 63*0; tmp: *"}, {kOnRegisters, "dst: 2^24 63*0"}}},
      {"6b",
       "trowsum f32 a=64x128,dynamic tmp=64x128 > dst=64x1,dn",
       "a: 2^24 1 8190*0 [65] 1",
       {{kOnA2a3, "dst: 16777218 63*0; tmp: *"}, {kOnRegisters, "dst: 2^24 63*0"}}},
      {"7",
       of_row("trowsum f32", "1x64"),
       "a: 64*-0",
       {{kOnA2a3, "dst: 0x80000000"}, {kOnRegisters, "dst: 0"}}},
      {"8",
       "trowsum f32 a=1x128/1x100 tmp=1x8 > dst=8x1/1x1,dn",
       "a: 128*1",
       {{kOnA2a3, ""}, {kOnRegisters | kByTheManual, "dst: 100"}}},
      {"9", of_row("trowsum f16 saturate", "1x128"), "a: -inf 127*1", {{kEverywhere, "dst: 0xFBFB"}}},
      {"10",
       of_row("trowsum i16", "1x16/1x2"),
       "a: 30000 30000",
       {{kOnA2a3, "dst: -5536; tmp: 30000 30000 14*0"}, {kOnRegisters, "dst: -5536"}}},
      {"11",
       of_row("trowprod f16", "1x16/1x3"),
       "a: 256 2^-8 256",
       {{kOnA2a3, "dst: 256; tmp: 256 2^-8 256 13*1"}, {kOnRegisters, "dst: inf"}}},
      {"12",
       "tcolsum f32 a=3x8/3x1 > dst=1x8/1x1",
       "a: 2^24 23*0 | 1 | 1",
       {{kOnA2a3, "dst: 2^24 7*0"}, {kOnRegisters, "dst: 16777218"}, {kByTheManual, "dst: 2^24"}}},
      {"13",
       "tcolsum f32 a=5x8/5x1 tmp=3x8 > dst=1x8/1x1 isBinary:true",
       "a: 2^24 | 0 | 1 | 0 | 1; tmp: 24*9",
       {{kOnA2a3, "dst: 2^24 7*9; tmp: 2^24 | 1"}, {kOnRegisters, "dst: 16777218; tmp: 16777218 | 2"}}},
      {"14",
       "tcolprod f16 a=3x16/3x1 > dst=1x16/1x1",
       "a: 2^-8 | 256 | 256",
       {{kEverywhere, "dst: inf"}, {kOnA2a3 | kByTheManual, "dst: 256"}}},
      {"of trowargmax",
       "trowargmax f32 a=1x64 tmp=1x64 > dst=8x1/1x1,dn,i32",
       "a: 64*0 [3] 9 [5] NaN [20] 2",
       {{kOnA2a3, "dst: 5"}, {kOnRegisters, "dst: 0"}, {kOnDev, "dst: 20"}, {kByTheManual, "dst: 3"}}},
  };
}

std::vector<Example> of_broadcasts() {
  const std::string scratch = "; @188416: 8*1 8*2 8*3 8*4 8*5 8*6 8*7 8*8";
  return {
      {"15",
       "trowexpandmul f32 a=2x8/2x3 b=8x1/2x1,dn > dst=2x8/2x3",
       "a: 16*10; b: 1..8",
       {{kOnA2a3, "dst: 3*10 | 3*20" + scratch}, {kOnRegisters, "dst: 3*10 | 3*20"}}},
      {"16",
       "trowexpandsub f32 a=8x1/2x1,dn b=2x8/2x3 > dst=2x8/2x3",
       "a: 1..8; b: 16*10",
       {{kOnA2a3, "dst: 3*-9 | 3*-8" + scratch}, {kOnRegisters, "dst: 3*-9 | 3*-8"}}},
      {"17",
       "trowexpandadd i32 a=2x16 b=2x16/2x8 > dst=2x16",
       "a: 32*0; b: 0..31",
       {{kEverywhere, "dst: 0..7 0..7 8..15 8..15"}}},
      {"18",
       "trowexpandadd i32 a=2x16/2x8 b=8x1/2x1,dn > dst=2x8",
       "a: 0..31; b: 8*0",
       {{kOnA2a3, "dst: 0..7 16..23; @188416: 64*0"}, {kOnRegisters, "dst: 0..15"}}},
      {"19",
       "tcolexpandadd f32 a=257x8 b=1x8 > dst=257x8",
       "a: 2056*1; b: 8*2",
       {{kOnA2a3, "dst: 8*3"}, {kOnRegisters, "dst: 2056*3"}}},
      {"20",
       "tcolexpand i32 a=1x8/1x3 > dst=2x8/2x3",
       "a: 1..8",
       {{kOnA2a3, "dst: 1..8 1..8"}, {kOnRegisters, "dst: 1..3 | 1..3"}}},
      {"36",
       "trowexpand i32 a=1x8 > dst=8x8",
       "a: 1..8",
       {{kOnA2a3, "dst: 8*1 8*2 8*3 8*4 8*5 8*6 8*7 8*8"}, {kOnRegisters, "illegal-operand"}}},
  };
}

std::vector<Example> of_lanes() {
  const std::string pair = " a=1x8/1x2 b=1x8/1x2";
  const std::string against_ones = "tcmp f32 a=1x64/1x3 b=1x64/1x3 > dst=1x32/1x1,u8";
  const std::string rows = "dst: 1 2 1 | 2 1 2";
  return {
      {"21a",
       "tneg f16 a=1x16/1x3 > dst=1x16/1x3",
       "a: 0 0x7E01 0x7C00",
       {{kEverywhere, "dst: 0x8000 0x7FFF 0xFC00"}}},
      {"21b",
       "tneg f16 a=1x16/1x3 > dst=1x16/1x3 saturate",
       "a: 0 0x7E01 0x7C00",
       {{kEverywhere, "dst: 0x8000 0 0xFBFF"}}},
      {"22",
       "tsubs i32 a=1x8/1x1 x:16777217 > dst=1x8/1x1",
       "a: 0",
       {{kOnA2a3, "dst: -16777216"}, {kOnRegisters | kByTheManual, "dst: -16777217"}}},
      {"23a", "tlrelu f32 a=1x8/1x3 x:-1 > dst=1x8/1x3", "a: 0 -0 -2", {{kEverywhere, "dst: 0 0 2"}}},
      {"23b",
       "tprelu f32 a=1x8/1x3 b=1x8/1x3 tmp=2x32,u8 > dst=1x8/1x3",
       "a: 0 -0 -2; b: 8*-1",
       {{kOnA2a3, "dst: -0 0 2; tmp: *"}, {kOnRegisters, "dst: 0 0 2"}}},
      {"24",
       "taxpy f32 a=1x8/1x1 x:0x3F800800 > dst=1x8/1x1",
       "a: 0x3F800800; dst: -1",
       {{kOnA2a3, "dst: 0x3A000000"}, {kOnRegisters, "dst: 0x3A000400"}}},
      {"25",
       "tands i16 a=2x16/2x3 x:12 > dst=2x16/2x3",
       "a: 32*6; dst: 32*3",
       {{kOnA2a3, "dst: 3*4 3*12 | 3*2"}, {kOnRegisters, "dst: 3*4 | 3*4"}}},
      {"26",
       "tshls i16 a=1x16/1x2 x:1 > dst=1x16/1x2",
       "a: 0x4001 0x8001",
       {{kEverywhere, "dst: 0x8002 0x0002"}}},
      {"27",
       "tpartadd f32 a=1x8/1x2 b=1x8/1x3 > dst=1x8/1x3",
       "a: 10 20; b: 1..8",
       {{kOnA2a3, "dst: 11 22 3..8"}, {kOnRegisters, "dst: 11 22 3"}}},
      {"28a",
       "trem f32" + pair + " tmp=2x8 > dst=1x8/1x2",
       "a: -7 5; b: 2 inf",
       {{kOnA2a3, "dst: 1 NaN; tmp: *"}, {kOnRegisters & ~kOnX90 & ~kOnDev, "dst: 1 NaN"}}},
      {"28b", "tfmod f32" + pair + " > dst=1x8/1x2", "a: -7 5; b: 2 inf", {{kEverywhere, "dst: -1 NaN"}}},
      {"29",
       against_ones + " cmpMode:gt",
       "a: 0..63; b: 64*1",
       {{kOnA2a3, "dst: 0xFC 7*0xFF"}, {kOnRegisters, "dst: 0x04 15*0"}, {kOnDev, "dst: 0x04 3*0"}}},
      {"30",
       against_ones + " cmpMode:ne",
       "a: 0..63; b: 64*1; dst: 32*0x11",
       {{kOnA2a3, "dst: 0xFD 7*0xFF 24*0xEE"}, {kOnRegisters, "dst: 0x05 15*0"}, {kOnDev, "dst: 0x05 3*0"}}},
      {"31",
       "tcmps i32 a=1x64 x:1 > dst=1x32/1x8,u8 cmpMode:lt",
       "a: 0..63; dst: 32*0",
       {{kOnA2a3, "dst: 0x02"}, {kOnRegisters, "dst: 0x01"}}},
      {"32",
       "tcmps i16 a=1x128 x:0 > dst=1x32/1x16,u8 cmpMode:lt",
       "a: -1 -32767 126*0; dst: 32*0",
       {{kOnA2a3, "dst: 0x02"}, {kOnRegisters, "dst: 0x03"}}},
      {"33",
       "tsel f32 mask=2x32,u8,@8192 a=2x8/2x3 b=2x8/2x3 tmp=1x16,i32 > dst=2x8/2x3",
       "mask: 0x05 | 0x02; a: 16*1; b: 16*2",
       {{kOnA2a3, rows + "; tmp: 8224 8224"}, {kOnRegisters, rows}}},
      {"34",
       "txor i16 a=2x16 b=2x16 tmp=2x16/1x16 > dst=2x16",
       "a: 32*6; b: 32*12; tmp: 32*0",
       {{kOnA2a3, "shape-mismatch; dst: 16*10 16*0; tmp: 16*14"}, {kOnRegisters, "dst: 32*10"}}},
      {"35",
       "tadds f32 a=4x8,dynamic x:2 > dst=4x8/2x8,dynamic",
       "a: 32*8",
       {{kOnA2a3, "shape-mismatch"}, {kOnRegisters, "shape-mismatch; dst: 16*10"}}},
      {"37",
       "tpartadd i32 a=3x8/2x8,dynamic b=3x8/1x8,dynamic > dst=3x8,dynamic",
       "a: 24*1; b: 24*10",
       {{kOnA2a3, "illegal-operand"}, {kOnRegisters, "shape-mismatch; dst: 8*11 16*1"}}},
  };
}

}  // namespace oracle::examples::arithmetic

namespace oracle::examples {

std::vector<Example> arithmetic_examples() {
  std::vector<Example> rows = arithmetic::of_reductions();
  for (const Example& row : arithmetic::of_broadcasts()) rows.push_back(row);
  for (const Example& row : arithmetic::of_lanes()) rows.push_back(row);
  return rows;
}

}  // namespace oracle::examples
