#include "golden/column_data.hpp"

#include "golden/dice.hpp"
#include "numeric/floats.hpp"

namespace tilesim::golden {
namespace {

/// A type's ordinary numbers, ranked from the worst, 0, to the best, which only decoys get.
class Ranks {
 public:
  explicit Ranks(const Case& reduce)
      : elem_(reduce.elem), seeks_max_(reduce.instruction().lane == lanes::Op::max) {
    const Bits largest_float = format_of(elem_).infinity() - 1;
    const bool compared_as_float = is_unsigned(elem_) && reduce.model.works_in_ub();
    high_ = order_key(elem_, is_float(elem_) || compared_as_float ? largest_float : highest(elem_));
    low_ = is_float(elem_) ? -high_ : order_key(elem_, lowest(elem_));
  }

  [[nodiscard]] Int best() const { return high_ - low_; }

  [[nodiscard]] Bits value(Int rank) const {
    const Int key = seeks_max_ ? low_ + rank : high_ - rank;
    if (is_float(elem_) && key < 0) return format_of(elem_).sign() | static_cast<Bits>(-key);
    return low_bits(static_cast<Bits>(key), 8 * size_of(elem_));
  }

 private:
  Elem elem_;
  bool seeks_max_;
  Int low_;
  Int high_;
};

template <typename Value>
Array with_decoys(const Case& reduce, const Value& value) {
  const Ranks ranks(reduce);
  Array array = Array::zeros(reduce.elem, reduce.shape.rows * reduce.shape.cols);
  for (Int row = 0; row < reduce.shape.rows; ++row) {
    for (Int col = 0; col < reduce.shape.cols; ++col) {
      // Beside the valid columns the decoy lies below row 0, so that reducing there gives no innocent zero.
      const bool is_valid = row < reduce.valid.rows && col < reduce.valid.cols;
      array.set(row * reduce.shape.cols + col,
                is_valid ? value(row, col) : ranks.value(ranks.best() - (row == 0 ? 1 : 0)));
    }
  }
  return array;
}

/// A column whose first winner is known.
struct Planned {
  Int winner = 0;
  Int tie = -1;    ///< A later row with the same value.
  Int top = 0;     ///< The winner's rank.
  Int spread = 0;  ///< How far below it the other rows may lie.

  [[nodiscard]] Int rank(const Dice& dice, Int row, Int col) const {
    return row == winner || row == tie ? top : top - 1 - dice.below(std::min(spread, top), row, col);
  }
};

Planned plan_column(const Ranks& ranks, const Dice& dice, Int col, Int winner, Int tie) {
  const Int best = ranks.best();
  const std::array<Int, 4> tops = {best - 1, 1 + dice.below(best - 1, -1, col, 1),
                                   best / 2 + 1 + dice.below(best / 2 - 1, -1, col, 1),
                                   1 + dice.below(best / 2 - 1, -1, col, 1)};
  return {winner, tie, tops[dice.below(4, -1, col, 2)], dice.below(2, -1, col, 3) == 0 ? 3 : best};
}

}  // namespace

std::vector<Column> special_pairs(Elem elem) {
  const std::vector<Bits> values = data::edge_values(elem);
  std::vector<Column> columns;
  for (const Bits first : values) {
    for (const Bits second : values) columns.push_back({first, second});
  }
  return columns;
}

std::vector<Column> special_triples(Elem elem) {
  std::vector<Bits> values = data::edge_values(elem);
  if (size_of(elem) > 1) {
    const FloatFormat format = format_of(elem);
    const Bits one = float_from_integer(format, 1).bits;
    const Bits sign = format.sign();
    values = {0,
              sign,
              1,
              sign | 1U,
              one,
              sign | one,
              one + 1,
              format.infinity() - 1,
              format.infinity(),
              sign | format.infinity(),
              format.quiet_nan() + 1,
              sign | (format.infinity() + 1)};
  }
  std::vector<Column> columns;
  for (const Bits first : values) {
    for (const Bits second : values) {
      for (const Bits third : values) columns.push_back({first, second, third});
    }
  }
  return columns;
}

std::vector<Column> one_bit_pairs(Elem elem, Bits seed) {
  const Int width = 8 * size_of(elem);
  const Bits sign = Bits{1} << (width - 1);
  const Bits pattern = 0x5555555555555555;
  std::vector<Column> columns;
  for (Int bit = 0; bit < width; ++bit) {
    // Without its second bit from the top, a float stays finite whichever other bit is set.
    const Bits drawn = low_bits(data::random_word(seed, bit, width), width - 2);
    for (const Bits base : {Bits{0}, sign / 2, drawn, drawn | sign, low_bits(pattern, width - 1),
                            low_bits(~pattern, width), sign / 2 | (sign / 16 - 1)}) {
      const Bits other = base ^ (Bits{1} << bit);
      columns.push_back({base, other});
      columns.push_back({other, base});
    }
  }
  return columns;
}

Array from_columns(const Case& reduce, const std::vector<Column>& columns) {
  return with_decoys(reduce, [&](Int row, Int col) { return columns[col][row]; });
}

Array special_mix(const Case& reduce) {
  const std::vector<Bits> values = data::edge_values(reduce.elem);
  const Dice dice(reduce);
  // Half of the columns draw from two values only, so that they are not all decided by a NaN.
  return with_decoys(reduce, [&](Int row, Int col) {
    return values[dice.below(length(values),
                             dice.below(2, -1, col) == 0 ? row : -2 - dice.below(2, row, col, 1), col)];
  });
}

Array mixed_columns(const Case& reduce) {
  const Ranks ranks(reduce);
  const Dice dice(reduce);
  const Int rows = reduce.valid.rows;
  const Int per_block = datablock_bytes / size_of(reduce.elem);
  std::vector<Planned> plans;
  for (Int col = 0; col < reduce.valid.cols; ++col) {
    // A dropped lane reads as row 0, so the lanes at the edges of blocks never have their winner there.
    const bool at_an_edge =
        col % per_block == 0 || (col + 1) % per_block == 0 || col + 2 >= reduce.valid.cols;
    const Int below_first = std::min(rows - 1, 1 + dice.below(std::max<Int>(rows - 1, 1), -1, col, 4));
    const std::array<Int, 6> winners = {
        rows - 1, below_first, below_first, below_first, std::min<Int>(rows - 1, 1), 0};
    const bool is_outer = col == 0 || col + 1 == reduce.valid.cols;
    const Int winner = is_outer ? rows - 1 : winners[dice.below(at_an_edge ? 5 : 6, -1, col, 5)];
    const std::array<Int, 5> ties = {-1, -1, winner + 1, rows - 1,
                                     winner + dice.below(rows - winner, -1, col, 6)};
    plans.push_back(plan_column(ranks, dice, col, winner, ties[dice.below(5, -1, col, 7)]));
  }
  return with_decoys(reduce, [&](Int row, Int col) {
    const bool all_worst = plans[col].winner == 0 && dice.below(4, -1, col, 8) == 0;
    return ranks.value(all_worst ? 0 : plans[col].rank(dice, row, col));
  });
}

Array tall_columns(const Case& reduce, Int first) {
  const Int last = reduce.valid.rows - 1;
  // The winner's row, and a later row that ties with it.
  const std::vector<std::array<Int, 2>> rows = {
      {last, -1},   {2049, -1},   {4098, -1}, {255, 2304},     {4097, last},   {256, 257}, {0, last},
      {2051, 2052}, {4095, 4096}, {512, 768}, {2048, 2049},    {last - 1, -1}, {130, 386}, {1025, 1026},
      {4096, -1},   {4102, -1},   {1, 256},   {2047, 2048},    {4099, -1},     {15, 16},   {257, -1},
      {1023, 1024}, {3071, -1},   {127, 128}, {4094, 4095},    {511, -1},      {4101, -1}, {254, 255},
      {2050, -1},   {1024, -1},   {128, -1},  {last - 2, last}};
  const Ranks ranks(reduce);
  const Dice dice(reduce);
  std::vector<Planned> plans;
  for (Int col = 0; col < reduce.valid.cols; ++col) {
    const auto [winner, tie] = rows[(first + col) % length(rows)];
    const Int row = winner <= last ? winner : dice.below(last + 1, -1, col, 4);
    plans.push_back(plan_column(ranks, dice, col, row, tie > row ? tie : -1));
  }
  return with_decoys(reduce, [&](Int row, Int col) { return ranks.value(plans[col].rank(dice, row, col)); });
}

}  // namespace tilesim::golden
