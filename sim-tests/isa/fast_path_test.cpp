#include <random>

#include "numeric/floats.hpp"
#include "support/drawn.hpp"

namespace fast_path_test {

using namespace tilesim;

TEST_CASE("on every SIMD target the fast path leaves the UB and the findings of the micro-ops") {
  support::for_each_drawn(70000, 50, [&](const oracle::Case& drawn) {
    const auto run_with = [&](const simd::Kernels* kernels) {
      return support::run_drawn(drawn, [&](const run::Kernel&, run::Job& job) { job.kernels = kernels; });
    };
    const run::Outcome slow = run_with(nullptr);
    for (const simd::Kernels* kernels : simd::supported_kernels()) {
      INFO(kernels->name());
      const run::Outcome fast = run_with(kernels);
      REQUIRE((std::ranges::equal(fast.ub.view(), slow.ub.view()) && support::same_outputs(fast, slow)));
      REQUIRE(support::text_of(fast.diagnostics) == support::text_of(slow.diagnostics));
    }
  });
}

struct Plain {
  Array values;
  std::vector<std::uint16_t> rows;
  Bits peak = 0;
};

Plain plain_extremes(const simd::Matrix& matrix, Direction direction) {
  const Elem elem = matrix.elem;
  const auto rank = [&](Bits x) {
    return (2 * order_key(elem, x) - (is_float(elem) && format_of(elem).is_negative(x) ? 1 : 0)) *
           (direction == Direction::max ? 1 : -1);
  };
  Plain plain = {Array::zeros(elem, matrix.cols), std::vector<std::uint16_t>(matrix.cols)};
  for (Int row = 0; row < matrix.rows; ++row) {
    for (Int col = 0; col < matrix.cols; ++col) {
      const Bits x = load_bits(matrix.data + row * matrix.pitch_bytes + col * size_of(elem), size_of(elem));
      plain.peak = std::max(plain.peak, is_float(elem) ? format_of(elem).magnitude(x) : x);
      if (row > 0 && rank(x) <= rank(plain.values.at(col))) continue;
      plain.values.set(col, x);
      plain.rows[col] = static_cast<std::uint16_t>(row);
    }
  }
  return plain;
}

TEST_CASE("each target's column kernel agrees with a plain loop") {
  std::mt19937_64 random(5);
  const std::vector<Elem> elems = vector_elems.members();
  for (int draw = 0; draw < oracle::scaled(600); ++draw) {
    const Elem elem = elems[random() % elems.size()];
    const Int pitch = 32 * static_cast<Int>(1 + random() % (draw % 2 == 0 ? 4 : 20));
    const bool is_whole = draw % 3 == 0;
    const Int cols =
        pitch / size_of(elem) - (is_whole ? 0 : static_cast<Int>(random() % (pitch / size_of(elem))));
    const auto rows = static_cast<Int>(1 + random() % (draw % 5 == 0 ? 1500 : 40));
    // The buffer ends with the last row's last block, so that a sanitizer sees any load beyond it.
    Bytes data((rows - 1) * pitch + up32(cols * size_of(elem)));
    const std::array<unsigned, 4> masks = {0xFF, 0x81, 0x7F, 0xC3};
    const unsigned mask = masks[random() % masks.size()];
    for (std::uint8_t& byte : data)
      byte = static_cast<std::uint8_t>((random() & mask) | (draw % 7 == 0 ? 0x80 : 0));
    const simd::Matrix matrix = {data.data(), elem, rows, cols, pitch};
    const Direction direction = random() % 2 == 0 ? Direction::max : Direction::min;
    const Plain want = plain_extremes(matrix, direction);
    for (const simd::Kernels* kernels : simd::supported_kernels()) {
      INFO(kernels->name() << " draw " << draw);
      Plain got = {Array::zeros(elem, cols), std::vector<std::uint16_t>(cols)};
      got.peak = kernels->column_extremes(matrix, direction, got.values.bytes.data(), got.rows.data());
      REQUIRE(
          (got.rows == want.rows && std::ranges::equal(got.values.bytes.view(), want.values.bytes.view())));
      if (is_float(elem) || (is_unsigned(elem) && size_of(elem) > 1))
        REQUIRE((is_whole ? got.peak == want.peak : got.peak >= want.peak));
    }
  }
}

}  // namespace fast_path_test
