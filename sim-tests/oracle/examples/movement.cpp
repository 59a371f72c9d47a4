// Worked examples of indexing, moving and sorting.
#include "oracle/examples/example.hpp"

namespace oracle::examples::movement {

std::vector<Example> of_indexing() {
  const std::string counting = "tci i32 x:5 descending:true";
  return {
      {"1", counting + " > dst=1x8/1x3", "", {{kEverywhere, "dst: 5 4 3"}}},
      {"2",
       counting + " tmp=1x192,f32 > dst=1x8/1x3",
       "",
       {{kOnA2a3, "dst: -5 -6 -7; tmp: *"}, {kOnRegisters | kByTheManual, "dst: 5 4 3"}}},
      {"3", "tci i16 x:32766 > dst=1x16/1x3", "", {{kEverywhere, "dst: 32766 32767 -32768"}}},
      {"4",
       "ttri i32 x:3 > dst=2x8/2x3",
       "",
       {{kOnA2a3, "dst: 3*1 | 3*1"}, {kOnRegisters, "dst: 4*1 | 5*1"}}},
      {"5",
       "tgather i32 a=2x8/2x3 idx=1x8/1x4 tmp=1x8/1x4 > dst=1x8/1x4",
       "a: 10..25; idx: 2 3 8 2",
       {{kEverywhere, "dst: 12 13 18 12"}}},
      {"6",
       "tgather i16 a=1x16 idx=1x8/1x2,i32 tmp=1x8/1x2,i32 > dst=1x16/1x2",
       "a: 10..25; idx: 3 0",
       {{kOnA2a3, "dst: 13 10; tmp: 6 0"}, {kOnRegisters, "dst: 13 10"}}},
      {"7",
       "tgather i32 a=2x8/2x6 > dst=2x8 maskPattern:P1010",
       "a: 0..15",
       {{kEverywhere, "dst: 1 3 5 9 11 13"}}},
      {"8",
       "tgather i32 a=1x8/1x4,f32 k=1x8/1x1 tmp=1x32,u8 > dst=1x8 count=1x8/1x1 cmpMode:gt offset:100",
       "a: 2.5 -1 3 0; k: 2",
       {{kOnA2a3, "dst: 100 102; count: 2; tmp: *"}, {kOnA5, "dst: 101 102; count: 8"}, {kOnKirin, ""}}},
      {"9",
       "tscatter i32 a=1x8/1x3 idx=1x8/1x3 > dst=2x8",
       "a: 7 8 9; idx: 9 0 9",
       {{kEverywhere, "dst: 8 8*0 9 6*0"}}},
      {"10",
       "tscatter i32 a=1x8/1x2 > dst=1x8/1x4 maskPattern:P1010",
       "a: 7 8",
       {{kEverywhere, "dst: 0 7 0 8 4*0"}}},
      {"11",
       "tgatherb i32 a=1x16 idx=1x8,u32 > dst=1x64/1x8",
       "a: 0..15; idx: 32 7*0",
       {{kOnA2a3, "dst: 8..15 0..7 0..7 0..7 0..7 0..7 0..7 0..7"}, {kOnRegisters, "dst: 8..15"}}},
      {"26",
       "mgather i32 gm=3x4/3x2 idx=1x8/1x2 > dst=2x8/2x2 coalesce:row gatherOob:clamp",
       "gm: 0..11; idx: 1 -1",
       {{kOnA2a3, "dst: 4 5 6*4 8 9 6*8"}, {kOnA5, "dst: 2 3 | 4 5"}}},
      {"27",
       "mscatter i32 a=1x8/1x3 idx=1x8/1x3 gm=1x4 coalesce:elem scatterAtomicOp:add scatterOob:wrap",
       "a: 1 2 3; idx: 5 1 -1; gm: 4*0",
       {{kOnA2a3 | kOnA5, "gm: 0 3 0 3"}}},
      {"28",
       "tstore f16 a=1x16/1x2 gm=1x2 atomicType:atomic_add",
       "a: 1 16; gm: 2048 65504",
       {{kOnA2a3 | kOnA5, "gm: 2048 inf"}, {kOnKirin, "illegal-operand"}}},
      {"29",
       "tci i16 x:0 descending:true tmp=1x448,f32 > dst=1x256/1x130",
       "",
       {{kOnA2a3, "dst: 0 -1 2..127 -128 -129; tmp: *"}, {kOnRegisters | kByTheManual, "dst: 0..-129"}}},
  };
}

std::vector<Example> of_moving() {
  const std::string transposed = "dst: 0 8 | 1 9 | 2 10";
  const Outcome by_gaps = {kOnA2a3 | kOnX90, "shape-mismatch; dst: 0..7 | 8..15"};
  return {
      {"of a view that exceeds a dynamic region",
       "tload f32 gm=2x16 > dst=2x16/1x8,dynamic",
       "gm: 0..31",
       {{kEverywhere, "shape-mismatch; dst: 0..7 | 16..23"}, by_gaps}},
      {"of a view that exceeds a static region",
       "tload f32 gm=2x16 > dst=2x16/1x8",
       "gm: 0..31",
       {{kOnKirin, "illegal-operand"}, {kOnA5, "shape-mismatch; dst: 0..31"}, by_gaps}},
      {"12", "textract i32 a=2x16 at:1,8 > dst=1x8/1x3", "a: 0..31", {{kEverywhere, "dst: 24 25 26"}}},
      {"13",
       "textract i32 a=2x16 at:1,3 > dst=1x8/1x3",
       "a: 0..31",
       {{kOnA2a3, "illegal-operand"}, {kOnRegisters | kByTheManual, "dst: 19 20 21"}}},
      {"14", "tinsert i32 a=1x8/1x1 at:1,3 > dst=2x8", "a: 7", {{kEverywhere, "dst: [11] 7"}}},
      {"15",
       "tconcat i32 a=1x8/1x2 b=1x8/1x3 > dst=1x16/1x5",
       "a: 1..8; b: 11..18",
       {{kOnA2a3, "dst: 1 2 11..13 6..8"}, {kOnRegisters, "dst: 1 2 11..13"}}},
      {"16",
       "tconcat i32 a=1x8 b=1x8/1x3 > dst=1x16/1x11",
       "a: 1..8; b: 11..18",
       {{kOnA2a3, "dst: 1..8 11..18"}, {kOnRegisters, "dst: 1..8 11..13"}}},
      {"17", "ttrans i32 a=8x8/2x3 tmp=8x8 > dst=8x8", "a: 0..63", {{kEverywhere, transposed}}},
      {"18",
       "ttrans i32 a=8x8/2x3 tmp=8x16 > dst=8x16",
       "a: 0..63; @0: 70..72",
       {{kOnA2a3, "dst: 0 8 6*70 | 1 9 6*71 | 2 10 6*72; tmp: *"}, {kOnRegisters, transposed}}},
      {"25",
       "tmov i32 a=2x16 > dst=16x16/2x16,nz",
       "a: 0..31",
       {{kOnRegisters, "dst: 0..7 16..23 [128] 8..15 24..31"}, {kOnA2a3 | kOnX90, "unsupported"}}},
  };
}

std::string record(int value, int index) {
  return " (" + std::to_string(value) + "," + std::to_string(index) + ")";
}

/// Five runs of 32 records, of which the first four are merged.
Example with_a_remainder() {
  std::string runs = "a:";
  std::string merged = "dst:";
  for (int i = 0; i < 160; ++i) runs += record(31 - i % 32, i);
  for (int i = 0; i < 128; ++i) merged += record(31 - i / 4, i % 4 * 32 + i / 4);
  return {"24",
          "tmrgsort f32 a=1x320 x:64 > dst=1x320",
          runs,
          {{kOnA2a3, "illegal-operand"}, {kOnRegisters, merged}}};
}

std::vector<Example> of_sorting() {
  const std::string five = "tsort32 f32 a=1x32/1x5 idx=1x32/1x5,u32";
  const std::string values = "a: -0 NaN 0 -inf 1; idx: 0..31";
  const std::string merge = "tmrgsort f32 form:{ a=1x8/1x4 b=1x8/1x6 tmp=1x16 > dst=1x16/1x4";
  const std::string lists = "a: (9,0) (5,1); b: (7,2) (5,3) (1,4); tmp: [6] (77,88)";
  return {
      {"19",
       "tsort32 f16 a=1x32 idx=1x32,u32 > dst=1x128",
       "a: 32*0 [4] 5 [7] -1 [9] 5; idx: 31..0",
       {{kEverywhere, "dst: (0x4500,27) (5,22) (0,31..28) (0,26..25) (0,23) (0,21..0) (-1,24)"}}},
      {"20",
       five + " tmp=1x32 > dst=1x64",
       values,
       {{kEverywhere,
         "dst: (NaN,1) (1,4) (0,2) (-0,0) (-inf,3) (0xFFC00000,5..31); tmp: -0 NaN 0 -inf 1 27*0xFFC00000"}}},
      {"21", five + " > dst=1x64", values, {{kEverywhere, ""}}},
      {"22",
       merge + " exhausted:false",
       lists,
       {{kEverywhere, "dst: (9,0) (7,2) (5,1) (5,3); tmp: (9,0) (7,2) (5,1) (5,3) (1,4)"}}},
      {"23",
       merge + " exhausted:true",
       lists,
       {{kEverywhere, "dst: (9,0) (7,2) (5,1) (77,88); tmp: (9,0) (7,2) (5,1)"}}},
      with_a_remainder(),
  };
}

}  // namespace oracle::examples::movement

namespace oracle::examples {

std::vector<Example> movement_examples() {
  std::vector<Example> rows = movement::of_indexing();
  for (const Example& row : movement::of_moving()) rows.push_back(row);
  for (const Example& row : movement::of_sorting()) rows.push_back(row);
  return rows;
}

}  // namespace oracle::examples
