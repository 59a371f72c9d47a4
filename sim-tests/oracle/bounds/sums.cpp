// The kernels whose order of summation is open: matrix products, and atomic stores from several blocks.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "oracle/bounds/chain.hpp"
#include "oracle/cube/model/arithmetic.hpp"

namespace oracle::bounds::sums {

constexpr int kSliceDepth = 32;

template <typename T>
void shuffle(Random& random, std::vector<T>& items) {
  for (std::size_t n = items.size(); n > 1; --n) std::swap(items[n - 1], items[random.bits() % n]);
}

/// One way to build a cube unit.
struct Adder {
  explicit Adder(Random& source) : random(source) {}

  Random& random;
  Ties ties = random.pick({Ties::to_even, Ties::trunc});
  std::size_t width = random.pick({2, 2, 5, 17});  ///< The terms that it adds at once.
  bool is_tree = random.percent(30);
  bool largest_first = random.percent(30);  ///< This order loses most. The other is random.
  bool aligns = random.percent(30);         ///< It cuts each term to 24 bits below the largest.
  bool rounds_products = random.percent(50);
  bool flushes = random.percent(50);

  double rounded(double x) const {
    const double y = value_of(Type::f32, bits_of(Type::f32, x, ties));
    return flushes && std::fabs(y) < 0x1p-126 ? 0 * y : y;
  }

  double sum_at_once(std::span<const double> terms) const {
    double largest = 0;
    for (const double term : terms) largest = std::max(largest, std::fabs(term));
    const double unit = aligns && std::isnormal(largest) ? std::ldexp(1.0, std::ilogb(largest) - 23) : 0;
    double sum = 0;
    for (const double term : terms) sum += unit == 0 ? term : std::trunc(term / unit) * unit;
    return rounded(sum);
  }

  double sum_of_products(Type type, double start, const cube::Factors& a, const cube::Factors& b) const {
    const double normal = type == Type::f16 ? 0x1p-14 : 0x1p-126;
    const auto factor = [&](double x) { return flushes && std::fabs(x) < normal ? 0 * x : x; };
    std::vector<double> terms = {start};
    for (int k = 0; k < kSliceDepth; ++k) {
      const double product = factor(a.numbers[k]) * factor(b.numbers[k]);
      if (std::isnan(product) || std::isnan(start)) return product + start;
      terms.push_back(rounds_products ? rounded(product) : product);
    }
    shuffle(random, terms);
    if (largest_first) std::ranges::stable_sort(terms, {}, [](double x) { return std::fabs(x); });
    while (terms.size() > 1) {
      const std::size_t count = std::min(width, terms.size());
      const double sum = sum_at_once(std::span(terms).last(count));
      terms.resize(terms.size() - count);
      terms.insert(is_tree ? terms.begin() : terms.end(), sum);
    }
    return terms[0];
  }
};

/// Adds atomically. Each block has the same number of the slices, and adds its own in order.
void add_slices(Board& board, const Matrix& sum, const std::vector<Lanes>& slices, int blocks) {
  const int per_block = static_cast<int>(slices.size()) / blocks;
  Lanes& elements = board.global.at(sum.name);
  std::vector<int> turns(slices.size());
  for (int i = 0; i < std::ssize(turns); ++i) turns[i] = i / per_block;
  for (std::size_t e = 0; e < elements.size(); ++e) {
    if (board.errors != Errors::none) shuffle(board.random, turns);
    std::vector<int> done(blocks);
    for (const int block : turns) {
      const Bits term = slices[block * per_block + done[block]++][e];
      elements[e] = add(sum.type, elements[e], term, board.machine.saturate && is_float(sum.type));
    }
  }
}

struct Product {
  Matrix a;
  Matrix b;
  Matrix c;
  bool relu;
  int blocks;

  Contents operator()(Board& board) const {
    const cube::Chip chip = {board.machine.is_a5(), board.machine.saturate};
    const Type acc_type = is_float(a.type) ? Type::f32 : Type::i32;
    const Adder adder(board.random);
    const Lanes& left = board.global.at(a.name);
    const Lanes& right = board.global.at(b.name);
    Lanes acc(board.global.at(c.name).size());
    std::vector<Lanes> slices;
    for (int first = 0; first < a.cols; first += kSliceDepth) {
      std::vector<cube::Factors> rows(c.rows);
      std::vector<cube::Factors> columns(c.cols);
      for (int k = first; k < first + kSliceDepth; ++k) {
        for (int i = 0; i < c.rows; ++i) rows[i].append(a.type, {left[i * a.cols + k]});
        for (int j = 0; j < c.cols; ++j) columns[j].append(b.type, {right[k * b.cols + j]});
      }
      Lanes& stored = slices.emplace_back();
      for (std::size_t e = 0; e < acc.size(); ++e) {
        const Bits start = blocks > 1 ? 0 : acc[e];
        const cube::Factors& row = rows[e / c.cols];
        const cube::Factors& column = columns[e % c.cols];
        if (board.errors == Errors::none || !is_float(a.type)) {
          acc[e] = cube::sum_of_products(chip, a.type, {start}, row, column).bits;
        } else {
          const double sum = adder.sum_of_products(a.type, value_of(acc_type, start), row, column);
          constexpr double kLargest = std::numeric_limits<float>::max();
          const double saturated = std::isnan(sum) ? 0 : std::clamp(sum, -kLargest, kLargest);
          acc[e] = bits_of(acc_type, chip.saturate ? saturated : sum);
        }
        stored.push_back(cube::convert(chip, acc_type, c.type, {acc[e]}, relu, {}).bits);
      }
    }
    if (blocks > 1) {
      add_slices(board, c, slices, blocks);
    } else {
      board.global.at(c.name) = slices.back();
    }
    return {};
  }
};

/// Spells a kernel, with a constant for every number in it.
struct Text {
  std::set<int> constants = {0, 1};
  std::string body = {};

  std::string index(int value) { return fmt::format("%c{}", *constants.insert(value).first); }

  /// Defines `%at0`, or `%at1` and so on: the start of one of a block's `count` slices, each `extent` long.
  void seek(int i, int count, int extent) {
    body += fmt::format(
        "  %first{0} = arith.muli %block, {1} : index\n"
        "  %at{0} = arith.addi %first{0}, {2} : index\n",
        i, index(count * extent), index(i * extent));
  }

  /// Gives a window of the matrix as an operand with its type.
  std::string window(const Matrix& matrix, const std::string& offsets, int rows, int cols) {
    const std::string name = fmt::format("%v{}", body.size());
    const std::string element = name_of(matrix.type);
    const std::string whole = fmt::format("!pto.tensor_view<{}x{}x{}>", matrix.rows, matrix.cols, element);
    const std::string type = fmt::format("!pto.partition_tensor_view<{}x{}x{}>", rows, cols, element);
    body += fmt::format(
        "  {0}_all = pto.make_tensor_view %{1}, shape = [{2}, {3}], strides = [{3}, %c1] : {4}\n"
        "  {0} = pto.partition_view {0}_all, offsets = [{5}], sizes = [{6}, {7}] : {4} -> {8}\n",
        name, matrix.name, index(matrix.rows), index(matrix.cols), whole, offsets, index(rows), index(cols),
        type);
    return name + " : " + type;
  }

  /// Allocates `%name`, and gives its type.
  std::string tile(const char* name, const std::string& place, int rows, int cols, Type element) {
    const char* layout = place == "vec"     ? ""
                         : place == "right" ? ", blayout=row_major, slayout=col_major"
                                            : ", blayout=col_major, slayout=row_major";
    std::string type = fmt::format("!pto.tile_buf<{}, {}x{}x{}{}{}>", place, rows, cols, name_of(element),
                                   layout, place == "acc" ? ", fractal=1024" : "");
    body += fmt::format("  %{} = pto.alloc_tile : {}\n", name, type);
    return type;
  }

  void op(const char* mnemonic, const std::string& ins, const std::string& outs,
          const std::string& after = "") {
    body += fmt::format("  pto.{} ins({}) outs({}) {}\n", mnemonic, ins, outs, after);
  }

  Stage stage(const std::vector<Matrix>& matrices, int blocks, std::function<Contents(Board&)> play) const {
    Stage made = {.play = std::move(play), .blocks = blocks};
    for (const Matrix& matrix : matrices) {
      made.trace += fmt::format("{}%{}: !pto.ptr<{}>", made.pointers.empty() ? "func.func @kernel(" : ", ",
                                matrix.name, name_of(matrix.type));
      made.pointers.push_back(matrix.name);
    }
    made.trace += ") {\n  %number = pto.get_block_idx\n  %block = arith.index_cast %number : i64 to index\n";
    for (const int value : constants)
      made.trace += fmt::format("  %c{0} = arith.constant {0} : index\n", value);
    made.trace += body + "  return\n}\n";
    return made;
  }
};

}  // namespace oracle::bounds::sums

namespace oracle::bounds {

Matrix add_product(Chain& chain, Random& random, const Matrix& a, const Matrix& b) {
  using sums::kSliceDepth;
  const Type acc_type = is_float(a.type) ? Type::f32 : Type::i32;
  const Type stored =
      is_float(a.type) ? random.pick({Type::f32, Type::f32, Type::f16, Type::bf16}) : acc_type;
  Matrix c = chain.add_matrix(random, {stored, a.rows, b.cols});
  const bool relu = random.percent(30);
  const int blocks = random.percent(30) ? a.cols / kSliceDepth : 1;
  const int per_block = a.cols / kSliceDepth / blocks;

  sums::Text text;
  const std::string a_mat = "%a : " + text.tile("a", "mat", a.rows, kSliceDepth, a.type);
  const std::string b_mat = "%b : " + text.tile("b", "mat", kSliceDepth, b.cols, b.type);
  const std::string left = text.tile("left", "left", a.rows, kSliceDepth, a.type);
  const std::string right = text.tile("right", "right", kSliceDepth, b.cols, b.type);
  const std::string acc = text.tile("acc", "acc", c.rows, c.cols, acc_type);
  for (int i = 0; i < per_block; ++i) {
    text.seek(i, per_block, kSliceDepth);
    text.op("tload", text.window(a, fmt::format("%c0, %at{}", i), a.rows, kSliceDepth), a_mat);
    text.op("tload", text.window(b, fmt::format("%at{}, %c0", i), kSliceDepth, b.cols), b_mat);
    text.op("tmov", a_mat, "%left : " + left);
    text.op("tmov", b_mat, "%right : " + right);
    if (i == 0) text.op("tmatmul", "%left, %right : " + left + ", " + right, "%acc : " + acc);
    if (i > 0)
      text.op("tmatmul.acc", "%acc, %left, %right : " + acc + ", " + left + ", " + right, "%acc : " + acc);
  }
  text.op(
      "tstore", "%acc : " + acc, text.window(c, "%c0, %c0", c.rows, c.cols),
      fmt::format("{{atomicType = #pto<atomic_type atomic_{}>, reluPreMode = #pto<relu_pre_mode {}_relu>}}",
                  blocks > 1 ? "add" : "none", relu ? "normal" : "no"));
  chain.forms.insert(name_of(a.type) + (per_block > 1 ? " tmatmul.acc" : " tmatmul"));
  chain.stages.push_back(text.stage({a, b, c}, blocks, sums::Product{a, b, c, relu, blocks}));
  return c;
}

Matrix add_atomic_sum(Chain& chain, Random& random, const Matrix& terms, const Matrix& sum) {
  const int count = terms.rows / sum.rows;
  const int per_block = count % 2 == 0 && random.percent(40) ? 2 : 1;
  const int blocks = count / per_block;
  sums::Text text;
  const std::string tile = "%slice : " + text.tile("slice", "vec", sum.rows, sum.cols, sum.type);
  for (int i = 0; i < per_block; ++i) {
    text.seek(i, per_block, sum.rows);
    text.op("tload", text.window(terms, fmt::format("%at{}, %c0", i), sum.rows, sum.cols), tile);
    text.op("tstore", tile, text.window(sum, "%c0, %c0", sum.rows, sum.cols),
            "{atomicType = #pto<atomic_type atomic_add>}");
  }
  chain.forms.insert(name_of(sum.type) + " atomic");
  chain.stages.push_back(text.stage({terms, sum}, blocks, [=](Board& board) {
    const Lanes& all = board.global.at(terms.name);
    const std::ptrdiff_t size = std::ssize(all) / count;
    std::vector<Lanes> slices;
    for (auto first = all.begin(); first != all.end(); first += size)
      slices.emplace_back(first, first + size);
    sums::add_slices(board, sum, slices, blocks);
    return Contents{};
  }));
  return sum;
}

}  // namespace oracle::bounds
