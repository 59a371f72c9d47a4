#include "spec/companion_examples.hpp"

namespace spec::examples {

using List = std::vector<Example>;

/// Tiles sit 2 KiB apart, in numbered slots.
Tile slot(int number, const char* name, Type type, int rows, int cols, int valid_rows, int valid_cols) {
  return {name, type, rows, cols, valid_rows, valid_cols, 2048 * number};
}

Tile row(int number, const char* name, Type type, int cols, int valid_cols) {
  return slot(number, name, type, 1, cols, 1, valid_cols);
}

Example saturating(Example example) {
  example.saturate = true;
  return example;
}

Example failing_on_a2a3(const char* id, Example example) {
  example.a2a3_error = id;
  example.manual_holds_on_a2a3 = false;
  return example;
}

List column_maxima() {
  return {
      {"tcolmax keeps a NaN, prefers +0, and on a2a3 copies the rest of the block",
       {Op::tcolmax, {slot(0, "src", Type::f32, 2, 8, 2, 3)}, {row(1, "dst", Type::f32, 8, 3)}},
       {{"src", "1 NaN -0 4 5 6 7 8  2 3 +0 9 9 9 9 9"}},
       {{"dst", "2 NaN +0 4 5 6 7 8"}},
       {{"dst", "2 NaN +0 _"}}},
      saturating({"saturating tcolmax depends on the order of its steps",
                  {Op::tcolmax, {slot(0, "src", Type::f16, 3, 16, 3, 1)}, {row(1, "dst", Type::f16, 16, 1)}},
                  {{"src", "5 15*_  NaN 15*_  1"}},
                  {{"dst", "1"}},
                  {{"dst", "5"}}}),
  };
}

Instruction merge(Type type, int cols, int a_cols, int b_cols) {
  return {Op::tpartargmax,
          {row(0, "a", type, cols, a_cols), row(1, "b", type, cols, b_cols),
           row(2, "ai", Type::i32, cols, a_cols), row(3, "bi", Type::i32, cols, b_cols)},
          {row(4, "val", type, cols, b_cols), row(5, "idx", Type::i32, cols, b_cols)}};
}

List merges() {
  const Contents constant = {{"a", "128*1"}, {"b", "128*2"}, {"ai", "128*10"}, {"bi", "128*20"}};
  const Contents uneven = {{"a", "9 0"}, {"ai", "10 11"}, {"b", "1..8"}, {"bi", "20..27"}};
  const Contents merged = {{"val", "9 2 3 _"}, {"idx", "10 21 22 _"}};
  Instruction in_place = merge(Type::f32, 8, 2, 3);
  in_place.outs[0].address = in_place.ins[0].address;
  in_place.outs[1].address = in_place.ins[2].address;
  return {
      {"tpartargmax settles ties and NaNs differently everywhere",
       merge(Type::f32, 8, 4, 4),
       {{"a", "5 -0 NaN 1"}, {"b", "5 +0 1 NaN"}, {"ai", "10..13"}, {"bi", "20..23"}},
       {{"val", "5 -0 1 NaN"}, {"idx", "10 11 22 23"}},
       {{"val", "5 -0 NaN 1"}, {"idx", "10 11 12 13"}},
       Contents{{"val", "5 +0 NaN 1"}, {"idx", "20 21 12 13"}}},
      {"a2a3 merges only 64 wide indices of a partial f16 chunk",
       merge(Type::f16, 128, 80, 80),
       constant,
       {{"val", "80*2"}, {"idx", "64*20"}},
       {{"val", "80*2"}, {"idx", "80*20"}}},
      {"a2a3 merges only 64 lanes of a full f16 chunk with wide indices",
       merge(Type::f16, 128, 128, 128),
       constant,
       {{"val", "64*2"}, {"idx", "64*20"}},
       {{"val", "128*2"}, {"idx", "128*20"}}},
      {"a2a3 copies whole rows of the wider source",
       merge(Type::f32, 8, 2, 3),
       uneven,
       {{"val", "9 2 3 4 5 6 7 8"}, {"idx", "10 21..27"}},
       merged},
      failing_on_a2a3("operand-overlap", {"that copy destroys a narrower source that is also the destination",
                                          in_place,
                                          uneven,
                                          {{"val", "1..8"}, {"idx", "20..27"}},
                                          merged}),
  };
}

Instruction row_reduce(const Op& op, Type type, int cols, int valid_cols, int tmp_cols) {
  const Tile dst = slot(2, "dst", op == Op::trowmax ? type : Type::i32, 8, 1, 1, 1);
  return {op,
          {row(0, "src", type, cols, valid_cols), row(1, "tmp", type, tmp_cols, tmp_cols)},
          {with_layout(dst, Layout::dn)}};
}

List row_reductions() {
  return {
      {"a2a3 trowmax writes nothing for under two chunks and a narrow tmp",
       row_reduce(Op::trowmax, Type::f32, 128, 100, 8),
       {{"src", "0..127"}},
       {},
       {{"dst", "99"}}},
      {"a2a3 integer trowmax folds the row into one block of tmp",
       row_reduce(Op::trowmax, Type::i32, 16, 10, 8),
       {{"src", "-3 -1 -4 -1 -5 -9 -2 -6 5 -3"}},
       {{"dst", "5"}, {"tmp", "5 -1 -4 -1 -5 -9 -2 -6"}},
       {{"dst", "5"}}},
      {"trowargmax finds a NaN on a2a3 and skips its whole chunk elsewhere",
       row_reduce(Op::trowargmax, Type::f32, 128, 128, 16),
       {{"src", "3*0 9 0 NaN 64*0 2 57*0"}},
       {{"dst", "5"}, {"tmp", "0x5 0x6 2 0x6 _ _ _ _ NaN 0x0"}},
       {{"dst", "70"}},
       Contents{{"dst", "3"}}},
      {"trowargmax gives a tie between chunks to the first",
       row_reduce(Op::trowargmax, Type::f32, 128, 128, 16),
       {{"src", "3*0 7 66*0 7 57*0"}},
       {{"dst", "3"}, {"tmp", "0x3 0x6 7 0x6 _ _ _ _ 7 0x0"}},
       {{"dst", "3"}}},
  };
}

Example sum(const char* name, Type type, int count, const char* src, int scalar, const char* a2a3,
            const char* registers) {
  const Tile from = row(0, "src", type, 16, count);
  const Tile to = row(1, "dst", type, 16, count);
  return {name,
          {Op::tadds, {from}, {to}, false, oracle::bits_of(type, scalar)},
          {{"src", src}},
          {{"dst", a2a3}},
          {{"dst", registers}}};
}

List arithmetic() {
  Example clamped = saturating(sum("saturating integer sums clamp on a2a3 only", Type::i32, 2,
                                   "2147483647 -1", 1, "2147483647 0", "-2147483648 0"));
  clamped.manual_holds_on_a2a3 = false;
  const Instruction unsigned_max{Op::tmax,
                                 {row(0, "a", Type::u16, 16, 1), row(1, "b", Type::u16, 16, 1)},
                                 {row(2, "dst", Type::u16, 16, 1)}};
  return {
      failing_on_a2a3("illegal-operand", {"tmax compares u16 as unsigned, where it has that type",
                                          unsigned_max,
                                          {{"a", "1"}, {"b", "0x8001"}},
                                          {},
                                          {{"dst", "0x8001"}}}),
      sum("integer sums wrap", Type::i32, 2, "2147483647 -1", 1, "-2147483648 0", "-2147483648 0"),
      clamped,
      sum("f16 sums round ties to even", Type::f16, 3, "2048 2050 65504", 1, "2048 2052 65504",
          "2048 2052 65504"),
      sum("f16 sums overflow to infinity", Type::f16, 1, "65504", 16, "inf", "inf"),
      saturating(sum("saturating f16 sums stay finite", Type::f16, 1, "65504", 16, "65504", "65504")),
  };
}

List fills() {
  const auto sevens = [](const Tile& dst) { return Instruction{Op::texpands, {}, {dst}, false, 7}; };
  const Tile two_rows = slot(0, "dst", Type::i32, 2, 8, 2, 3);
  Tile dynamic = two_rows;
  dynamic.dynamic_cols = true;
  const Contents region = {{"dst", "7 7 7 5*_  7 7 7"}};
  return {
      {"a2a3 texpands fills a static region as one run", sevens(two_rows), {}, {{"dst", "6*7"}}, region},
      {"texpands fills a dynamic region row by row", sevens(dynamic), {}, region, region},
      {"a2a3 texpands fills bytes in pairs",
       sevens(row(0, "dst", Type::i8, 32, 3)),
       {},
       {{"dst", "7 7 7 7 _"}},
       {{"dst", "7 7 7 _"}}},
  };
}

List copies() {
  const auto move = [](int dst_cols) {
    return Instruction{Op::tmov, {row(0, "src", Type::i32, 16, 3)}, {row(1, "dst", Type::i32, 16, dst_cols)}};
  };
  const auto fill_pad = [](Pad src_pad) {
    return Instruction{Op::tfillpad,
                       {with_pad(slot(0, "src", Type::i32, 3, 16, 1, 3), src_pad)},
                       {with_pad(slot(1, "dst", Type::i32, 3, 16, 2, 16), Pad::zero)}};
  };
  const Contents two_rows = {{"dst", "1 2 3 29*0"}};
  const Contents all_rows = {{"dst", "1 2 3 45*0"}};
  return {
      {"a2a3 tmov copies whole blocks", move(3), {{"src", "0..15"}}, {{"dst", "0..7"}}, {{"dst", "0 1 2 _"}}},
      {"a2a3 tmov copies whole rows into a fully valid tile",
       move(16),
       {{"src", "0..15"}},
       {{"dst", "0..15"}},
       {{"dst", "0 1 2 _"}}},
      {"tfillpad stops at the last valid row",
       fill_pad(Pad::null),
       {{"src", "1..16"}},
       two_rows,
       two_rows,
       all_rows},
      {"a2a3 tfillpad trusts a source with the same pad",
       fill_pad(Pad::zero),
       {{"src", "1..16"}},
       {{"dst", "1..8 24*0"}},
       two_rows,
       all_rows},
  };
}

}  // namespace spec::examples

std::vector<spec::Example> spec::companion_examples() {
  using namespace examples;
  List all;
  for (const List& list : {column_maxima(), merges(), row_reductions(), arithmetic(), fills(), copies()}) {
    all.insert(all.end(), list.begin(), list.end());
  }
  return all;
}
