// Faults in the sums, products and maxima of rows and columns, and in the arg-reductions of rows.
#include "faults/families/defects.hpp"

namespace faults::families::reductions {

using namespace defects;

/// One valid row or column of the source, after a healthy run.
struct Line {
  Alu alu;
  Lane lane;
  Order order;
  Lanes values;
  Bits result;  ///< The index, in an arg-reduction.

  [[nodiscard]] Bits from_the_left() const {
    Bits total = values[0];
    for (std::size_t i = 1; i < values.size(); ++i) total = lane(alu, total, values[i]);
    return total;
  }
};

Defect in_lines(Bits (*faulty)(const Line&)) {
  return [=](Board& board) {
    board.run();
    const std::string& op = board.instruction.op.name;
    const bool rows = op.starts_with("trow");
    const Tile& src = board.src();
    const Tile& dst = board.instruction.outs.back();
    const Lane lane = op == "trowprod" ? lane::mul : row_of(op).lane;
    Line line{
        {board.machine, src.type}, lane, {src.type, op.ends_with("min"), board.machine.saturate}, {}, 0};
    line.values.resize(rows ? src.valid_cols : src.valid_rows);
    for (int i = 0; !src.empty() && i < (rows ? src.valid_rows : src.valid_cols); ++i) {
      const int r = rows ? i : 0;
      const int c = rows ? 0 : i;
      for (int j = 0; j < std::ssize(line.values); ++j)
        line.values[j] = board.initial.get(src, rows ? r : j, rows ? j : c);
      line.result = board.machine.get(dst, r, c);
      // With a narrow tmp a2a3 writes nothing, and then there is no result to spoil.
      if (!rows || line.result != board.initial.get(dst, r, c)) board.machine.set(dst, r, c, faulty(line));
    }
  };
}

Bits summed_in_f32(const Line& line) {
  Bits sum = 0;
  for (const Bits bits : line.values)
    sum = add(Type::f32, sum, bits_of(Type::f32, line.alu.value(bits)), false);
  const double value = value_of(Type::f32, sum);
  return std::isnormal(value) ? line.alu.result(value) : line.result;
}

Bits ignoring_nan(const Line& line) {
  Line numbers = line;
  std::erase_if(numbers.values, [&](Bits bits) { return std::isnan(line.alu.value(bits)); });
  return numbers.values.empty() || numbers.values == line.values ? line.result : numbers.from_the_left();
}

/// The last column that ties with the winner, among those that `counts` admits.
Bits last_tie(const Line& line, bool (*counts)(Bits col, Bits winner, Bits lanes)) {
  const Bits lanes = line.alu.machine.lanes(line.alu.type);
  Bits index = line.result;
  for (Bits c = index + 1; c < line.values.size(); ++c) {
    if (line.values[c] == line.values[line.result] && counts(c, line.result, lanes)) index = c;
  }
  return index;
}

void reads_to_the_blocks_end(Board& board) {
  board.src().valid_cols = round_up(board.src().valid_cols, block_elems(board.src().type));
}

int chunk_of(const Case& c) { return c.profile.register_bytes / size_of(c.type); }
bool is_binary(const Case& c) { return c.instruction.is("isBinary", "true"); }
bool is_plain(const Case& c) { return !is_binary(c); }
bool is_wide(const Case& c) { return src_of(c).valid_cols > chunk_of(c); }

Faults of_rows() {
  const Names all = kRowFolds + kRowArgs;
  return {
      Fault("row-read-to-the-end-of-its-block", all, after(reads_to_the_blocks_end)).when([](const Case& c) {
        return src_of(c).valid_cols % block_elems(c.type) != 0;
      }),
      Fault("rows-tail-is-not-reduced", all,
            after([](Board& b) { b.src().valid_cols -= b.src().valid_cols % b.machine.lanes(b.src().type); }))
          .when(is_wide),
      Fault("rows-last-column-is-not-reduced", all, after([](Board& b) { --b.src().valid_cols; }))
          .when([](const Case& c) {
            return src_of(c).valid_cols > 1 && src_of(c).valid_cols % chunk_of(c) == 0;
          }),
      Fault("row-results-packed-in-a-row-major-dst", all, after([](Board& b) { b.dst().cols = 1; }))
          .when([](const Case& c) { return dst_of(c).nd(); }),
      Fault("row-goes-left-to-right", "trowsum trowprod",
            in_lines([](const Line& l) { return l.from_the_left(); }))
          .of(kFloats),
      Fault("row-goes-in-a5s-order", "trowsum trowprod", as_a5()).on(kOnA2a3 | kOnDev).of(kFloats),
      Fault("row-goes-in-a2a3s-order", "trowsum trowprod", as_a2a3()).on(kOnRegisters).of(kFloats),
      Fault("static-shapes-take-the-general-path", "trowsum", after([](Board& b) {
              b.src().dynamic_rows = true;
              b.use_spare_tmp();
            }))
          .on(kOnA2a3)
          .of(kF32)
          .when([](const Case& c) { return src_of(c).valid_rows * src_of(c).valid_cols == 8192; }),
      Fault("narrow-tmp-still-gives-a-result", "trowsum trowmax trowmin",
            after([](Board& b) { b.use_spare_tmp(); }))
          .on(kOnA2a3)
          .of(kFloats)
          .when([](const Case& c) { return is_wide(c) && c.instruction.ins.back().pitch() < 256; })
          .shared(),
      Fault("index-tie-in-a-chunk-goes-to-the-last", kRowArgs, in_lines([](const Line& l) {
              return last_tie(
                  l, [](Bits col, Bits winner, Bits lanes) { return col / lanes == winner / lanes; });
            })),
      Fault("index-tie-between-chunks-goes-to-the-last", kRowArgs, in_lines([](const Line& l) {
              return last_tie(
                  l, [](Bits col, Bits winner, Bits lanes) { return col / lanes != winner / lanes; });
            }))
          .when(is_wide),
      Fault("index-keeps-8-bits", kRowArgs, in_lines([](const Line& l) { return l.result & 0xFF; }))
          .when([](const Case& c) { return src_of(c).valid_cols > 256; }),
      Fault("index-search-skips-only-nan", kRowArgs, in_lines([](const Line& l) {
              const auto is_nan = [&](Bits bits) { return std::isnan(l.alu.value(bits)); };
              return std::any_of(l.values.begin(), l.values.end(), is_nan) ? Bits(l.order.scan(l.values).lane)
                                                                           : l.result;
            }))
          .of(kAnyFloat),
  };
}

Faults of_either() {
  const Names maxima = "trowmax trowmin tcolmax tcolmin";
  return {
      Fault("f16-sum-is-kept-in-f32", "trowsum tcolsum", in_lines(summed_in_f32)).of(kF16),
      Fault("integer-sum-clamps", "trowsum tcolsum", in_lines([](const Line& l) {
              double sum = 0;
              for (const Bits bits : l.values) sum += l.alu.value(bits);
              return clamped(l.alu.type, sum);
            }))
          .of(kInts)
          .when(not_saturating),
      Fault("maximum-starts-from-zero", maxima,
            in_lines([](const Line& l) { return l.order.beats(0, l.result) ? 0 : l.result; }))
          .of(kSigned | kAnyFloat),
      Fault("maximum-ignores-nan", maxima, in_lines(ignoring_nan)).of(kAnyFloat),
      Fault("reduction-flushes-subnormals", kRowFolds + kColumnFolds + kRowArgs, in_source(0, flushed))
          .of(kAnyFloat)
          .shared(),
      Fault("reduction-ignores-saturation", kRowFolds + kColumnFolds,
            after([](Board& b) { b.machine.saturate = false; }))
          .of(kF16)
          .when(saturating),
      Fault("unsigned-maximum-is-signed", maxima + kRowArgs, with_other_signedness()).of(kUnsigned),
  };
}

Faults of_columns() {
  const Defect drops_a_row = inside(after([](Board& b) { --b.src().valid_rows; }));
  return {
      Fault("row-below-the-region-is-reduced", kColumnFolds,
            inside(after([](Board& b) { ++b.src().valid_rows; })))
          .when([](const Case& c) { return !src_of(c).empty() && src_of(c).valid_rows < src_of(c).rows; }),
      Fault("last-row-is-not-reduced-at-multiples-of-16", kColumnFolds, drops_a_row).when([](const Case& c) {
        return !src_of(c).empty() && src_of(c).valid_rows % 16 == 0 && src_of(c).valid_rows <= 128;
      }),
      Fault("reduced-rows-stop-at-255", kColumnFolds, after([](Board& b) { b.src().valid_rows = 255; }))
          .when([](const Case& c) { return src_of(c).valid_rows > 255; }),
      Fault("column-goes-row-by-row", "tcolsum tcolprod", as_manual())
          .on(kOnRegisters)
          .of(kAnyFloat)
          .when(is_plain),
      Fault("column-goes-by-pairs", "tcolsum tcolprod", inside(as_a5()))
          .on(kOnA2a3)
          .of(kFloats)
          .when(is_plain),
      Fault("binary-sum-is-plain", "tcolsum", inside(decodes("isBinary", "true", "false"))).of(kAnyFloat),
      Fault("odd-row-joins-the-last-partial-sum", "tcolsum", inside(as_a5()))
          .on(kOnA2a3)
          .of(kFloats)
          .when(is_binary),
      Fault("odd-row-joins-the-first-partial-sum", "tcolsum", inside(as_a2a3()))
          .on(kOnRegisters)
          .of(kFloats)
          .when([](const Case& c) { return is_binary(c) && src_of(c).valid_rows > 1; }),
      Fault("column-results-stop-at-the-width", kColumnFolds, outside(as_manual())).on(kOnA2a3),
  };
}

}  // namespace faults::families::reductions

namespace faults::families {

Faults reduction_faults() {
  Faults list = reductions::of_rows();
  for (const Faults& more : {reductions::of_either(), reductions::of_columns()}) {
    list.insert(list.end(), more.begin(), more.end());
  }
  return list;
}

}  // namespace faults::families
