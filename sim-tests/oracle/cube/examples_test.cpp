// The worked examples of the hardware facts, each on the model and on the simulator.
#include <algorithm>
#include <cmath>
#include <functional>

#include "oracle/cube/compare.hpp"
#include "support/catch.hpp"

namespace oracle::cube::examples_test {

using Numbers = std::vector<double>;
using Matrix = std::function<double(int r, int c)>;

double x(int r, int c) { return 100 * r + c; }
double identity(int r, int c) { return r == c ? 1 : 0; }

View view_of(Script& script, Type type, int rows, int cols, const Matrix& matrix, Form form = Form::nd) {
  const Layout dense = {form, form == Form::nd ? cols : rows, size_of(type)};
  Lanes elements(static_cast<std::size_t>(rows) * cols);
  for (int r = 0; r < rows; ++r) {
    for (int c = 0; c < cols; ++c) elements[dense.offset(r, c)] = bits_of(type, matrix(r, c));
  }
  const std::vector<int> strides = {dense.offset(1, 0), dense.offset(0, 1)};
  return {script.add_buffer(type, elements), type, form, {rows, cols}, strides, {0, 0}, {rows, cols}};
}

/// Fills the whole of a Left or Right tile by a straight move.
void bring(Script& script, const Tile& dst, const Matrix& matrix) {
  const bool is_left = dst.place == Place::left;
  const Tile mat = {Place::mat, is_left ? Form::nz : Form::zn, dst.type, dst.rows, dst.cols};
  script.tload(mat, view_of(script, dst.type, dst.rows, dst.cols, matrix, is_left ? Form::nd : Form::dn));
  script.tmov(dst, mat);
}

Product product_of(const Script& script, Type type, int m, int k, int n) {
  return {{Place::left, script.chip().left_form(), type, m, k},
          {Place::right, Form::zn, type, k, n},
          {Place::acc, Form::acc, type == Type::i8 ? Type::i32 : Type::f32, m, n}};
}

void multiply_matrices(Script& script, const Product& product, const Matrix& a, const Matrix& b) {
  bring(script, product.left, a);
  bring(script, product.right, b);
  script.tmatmul(product);
}

/// A 16 x 16 Acc, in each row of which the bias is added to `depth` times the square of `factor`.
Tile biased_acc(Script& script, Type type, int depth, double factor, const Numbers& bias) {
  Product product = product_of(script, type, 16, depth, 16);
  const Tile row = {Place::mat, Form::nd, product.acc.type, 1, 16};
  product.bias = Tile{Place::bias, Form::nd, product.acc.type, 1, 16};
  script.tload(row, view_of(script, row.type, 1, 16, [&](int, int c) { return bias[c % bias.size()]; }));
  script.tmov(*product.bias, row);
  const Matrix constant = [=](int, int) { return factor; };
  multiply_matrices(script, product, constant, constant);
  return product.acc;
}

View stored(Script& script, const Tile& acc, Type type, const Drain& drain = {}) {
  View view = view_of(script, type, acc.valid_rows, acc.valid_cols, [](int, int) { return 0; });
  script.tstore(view, acc, drain);
  return view;
}

/// The simulator must agree with the model in every byte, mark and finding. What an example then says of the
/// model holds for both.
void check_agreement(const Script& script) {
  const std::string found = text_of(differences(script, simulate(script)));
  INFO(script.chip().profile() << '\n' << found << script.text());
  CHECK(found.empty());
}

Value element_of(const Memory& memory, Type type, int index) {
  return memory.read(index * size_of(type), size_of(type));
}

/// An undefined element reads as NaN, which equals nothing.
Numbers numbers_in(const Memory& memory, Type type, int first, int count = 1) {
  Numbers numbers;
  for (int index = first; index < first + count; ++index) {
    const Value value = element_of(memory, type, index);
    numbers.push_back(value.is_defined() ? value_of(type, value.bits) : NAN);
  }
  return numbers;
}

Numbers numbers_in(const Script& script, const View& view, int first, int count = 1) {
  return numbers_in(script.core().global[view.buffer], view.type, first, count);
}

bool has_pitch_mismatch(const Script& script) {
  return std::ranges::any_of(script.core().demanded,
                             [](const Finding& one) { return one.first == "pitch-mismatch"; });
}

/// Puts a single 1 at (17, 18) of a matrix of 32 rows, and looks for it in each layout.
void check_offsets(Type type, int cols, int in_nz, int in_zn, int in_zz) {
  Script script(Chip{});
  const Tile mat = {Place::mat, Form::nz, type, 32, cols};
  script.tload(mat, view_of(script, type, 32, cols, [](int r, int c) { return r == 17 && c == 18; }));
  script.tmov({Place::right, Form::zn, type, 32, cols}, mat);
  script.tmov({Place::left, Form::zz, type, 32, cols}, mat);
  check_agreement(script);
  CHECK(numbers_in(script.core()[Place::mat], type, in_nz) == Numbers{1});
  CHECK(numbers_in(script.core()[Place::right], type, in_zn) == Numbers{1});
  CHECK(numbers_in(script.core()[Place::left], type, in_zz) == Numbers{1});
}

/// Checks the sum of 2^24 at k = 0 and of ones at k = 1 and at `second`.
void check_large_sum(bool is_a5, Type type, int second, double expected) {
  Script script(Chip{is_a5});
  const Product product = product_of(script, type, 16, 32, 16);
  const auto factor = [=](int k) { return k == 0 ? 4096 : k == 1 || k == second ? 1 : 0; };
  multiply_matrices(
      script, product, [&](int, int k) { return factor(k); }, [&](int k, int) { return factor(k); });
  const View out = stored(script, product.acc, Type::f32);
  check_agreement(script);
  CHECK(numbers_in(script, out, 0) == Numbers{expected});
  CHECK(element_of(script.core().global[out.buffer], Type::f32, 0).accuracy == Accuracy::approximate);
}

/// The bytes that a word makes of four integers, read as this type.
Numbers quantised(bool is_a5, Bits word, Type read_as) {
  Script script(Chip{is_a5});
  const Tile acc = biased_acc(script, Type::i8, 32, 0, {5, 7, -300, 1000});
  const View out = stored(script, acc, Type::i8, {.word = word});
  check_agreement(script);
  return numbers_in(script.core().global[out.buffer], read_as, 0, 4);
}

TEST_CASE("cube example 1: the offsets of an f16 element", "[oracle][cube]") {
  check_offsets(Type::f16, 48, 786, 1057, 1042);
  Script script(Chip{GENERATE(false, true)});
  multiply_matrices(script, product_of(script, Type::f16, 32, 32, 48), identity, x);
  check_agreement(script);
  CHECK(numbers_in(script.core()[Place::acc], Type::f32, 786) == Numbers{1718});
}

TEST_CASE("cube example 2: the offsets of an i8 element", "[oracle][cube]") {
  check_offsets(Type::i8, 64, 562, 593, 1074);
}

TEST_CASE("cube example 3: a load zeroes only the ends of its rows", "[oracle][cube]") {
  Script script(Chip{GENERATE(false, true)});
  script.tload({Place::mat, Form::nz, Type::f16, 16, 32, 2, 3}, view_of(script, Type::f16, 2, 3, x));
  check_agreement(script);
  const Memory& mat = script.core()[Place::mat];
  CHECK(numbers_in(mat, Type::f16, 0, 16) == Numbers{0, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  CHECK(numbers_in(mat, Type::f16, 16, 16) == Numbers{100, 101, 102, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  for (int index = 32; index < 512; ++index)
    REQUIRE(element_of(mat, Type::f16, index).state == State::never_written);
}

TEST_CASE("cube example 4: a crossed move is no transpose", "[oracle][cube]") {
  Script script(Chip{GENERATE(false, true)});
  const Tile mat = {Place::mat, Form::nz, Type::f16, 16, 32};
  script.tload(mat, view_of(script, Type::f16, 16, 32, x));
  script.tmov({Place::right, Form::zn, Type::f16, 16, 32}, mat);
  check_agreement(script);
  const Memory& right = script.core()[Place::right];
  CHECK(numbers_in(right, Type::f16, 0, 3) == Numbers{0, 100, 200});
  CHECK(numbers_in(right, Type::f16, 16) == Numbers{1});
  CHECK(numbers_in(right, Type::f16, 256) == Numbers{16});
}

TEST_CASE("cube example 5: on a5 a Left with spare rows must be compact", "[oracle][cube]") {
  Script script(Chip{GENERATE(false, true)});
  Product product = product_of(script, Type::f32, 16, 16, 16);
  product.left.rows = 32;
  product.left.compact = GENERATE(0, 1);
  multiply_matrices(script, product, x, identity);
  const View out = stored(script, product.acc, Type::f32);
  check_agreement(script);
  const bool goes_wrong = script.chip().is_a5 && !product.left.is_compact();
  CHECK(numbers_in(script, out, 8) == Numbers{goes_wrong ? 1600.0 : 8.0});
  CHECK(has_pitch_mismatch(script) == goes_wrong);
}

TEST_CASE("cube example 6: an Acc with spare rows must be compact", "[oracle][cube]") {
  Script script(Chip{GENERATE(false, true)});
  Product product = product_of(script, Type::f32, 16, 16, 64);
  product.acc.rows = 32;
  product.acc.compact = GENERATE(0, 1);
  multiply_matrices(script, product, identity, x);
  const View out = stored(script, product.acc, Type::f32);
  check_agreement(script);
  const bool goes_wrong = !product.acc.is_compact();
  CHECK(numbers_in(script, out, 16) == Numbers{goes_wrong ? 32.0 : 16.0});
  CHECK(has_pitch_mismatch(script) == goes_wrong);
  for (int c = 0; c < 64; ++c) {
    REQUIRE(element_of(script.core().global[out.buffer], Type::f32, c).is_defined() ==
            (c < 32 || !goes_wrong));
  }
}

TEST_CASE("cube example 7: a group of products is rounded once", "[oracle][cube]") {
  check_large_sum(GENERATE(false, true), Type::bf16, 2, 16777218);
}

TEST_CASE("cube example 8: each group of products is rounded", "[oracle][cube]") {
  check_large_sum(GENERATE(false, true), Type::bf16, 16, 16777216);
}

TEST_CASE("cube example 9: the groups of f32 depend on the chip", "[oracle][cube]") {
  check_large_sum(true, Type::f32, 2, 16777216);
  check_large_sum(false, Type::f32, 2, 16777218);
}

TEST_CASE("cube example 10: integers are exact", "[oracle][cube]") {
  Script script(Chip{GENERATE(false, true)});
  const View out = stored(script, biased_acc(script, Type::i8, 64, -128, {5}), Type::i32);
  check_agreement(script);
  CHECK(numbers_in(script, out, 0, 256) == Numbers(256, 1048581));
}

TEST_CASE("cube example 11: a store rounds to the nearest even f16", "[oracle][cube]") {
  Script script(Chip{GENERATE(false, true)});
  const Tile acc = biased_acc(script, Type::f16, 16, 0, {2049, 2051, 65520, -1});
  const View plain = stored(script, acc, Type::f16);
  const View rectified = stored(script, acc, Type::f16, {.relu = true});
  check_agreement(script);
  CHECK(numbers_in(script, plain, 0, 4) == Numbers{2048, 2052, HUGE_VAL, -1});
  CHECK(numbers_in(script, rectified, 0, 4) == Numbers{2048, 2052, HUGE_VAL, 0});
}

TEST_CASE("cube example 12: a quantisation scales, rounds, shifts and clamps", "[oracle][cube]") {
  CHECK(quantised(GENERATE(false, true), 0x40603F000000, Type::i8) == Numbers{5, 7, -128, 127});
}

TEST_CASE("cube example 13: the word decides the sign, and its low bits are ignored", "[oracle][cube]") {
  CHECK(quantised(GENERATE(false, true), 0x603F001FFF, Type::u8) == Numbers{5, 7, 0, 255});
}

TEST_CASE("cube example 14: padding leaves the ends of the valid rows", "[oracle][cube]") {
  Script script(Chip{GENERATE(false, true)});
  Tile mat = {Place::mat, Form::nz, Type::f16, 16, 32, 2, 3};
  mat.pad = Pad::zero;
  script.texpands(mat, bits_of(Type::f16, 1));
  script.tfillpad(mat, mat);
  check_agreement(script);
  CHECK(numbers_in(script.core()[Place::mat], Type::f16, 0, 32) == Numbers(32, 1));
  CHECK(numbers_in(script.core()[Place::mat], Type::f16, 32, 480) == Numbers(480, 0));
}

}  // namespace oracle::cube::examples_test
