// Each target's matrix product against its definition: the same bits, and the same marks.
#include <random>

#include "machine/lanes/loops.hpp"
#include "oracle/cases.hpp"
#include "support/traces.hpp"

namespace products_test {

using namespace tilesim;

/// Whole numbers, numbers at the edge of exact sums, ordinary ones, tiny ones, and any bits.
Bits draw_element(std::mt19937_64& random, Elem elem, unsigned kind) {
  const Bits bits = random();
  if (!is_float(elem)) return elem == Elem::i32 ? bits % 2000001 - 1000000 : bits;
  if (kind == 4 && bits % 16 == 0) return bits >> 8U;
  const int exponent =
      std::array{0, static_cast<int>(bits % 3), -20, elem == Elem::f16 ? -44 : -90, -8}[kind];
  const Bits limit = std::array{9, 400, 1 << 22, 1 << 22, 1 << 12}[kind];
  return round_to(format_of(elem), random() % 2 == 0, (bits >> 8U) % limit, exponent, Rounding::ties_to_even)
      .bits;
}

Bytes draw_elements(std::mt19937_64& random, Elem elem, Int count, unsigned kind) {
  Bytes bytes(count * size_of(elem));
  for (Int i = 0; i < count; ++i)
    store_bits(&bytes[i * size_of(elem)], size_of(elem), draw_element(random, elem, kind));
  return bytes;
}

TEST_CASE("each target's product gives the bits and the marks of the definition") {
  std::mt19937_64 random(1);
  std::vector<double> work;
  std::array<int, 2> by_mark = {};
  for (int draw = 0; draw < oracle::scaled(240); ++draw) {
    const auto [elem, group] = std::to_array<std::pair<Elem, Int>>({{Elem::i8, 16},
                                                                    {Elem::f16, 16},
                                                                    {Elem::bf16, 16},
                                                                    {Elem::f32, 1},
                                                                    {Elem::f32, 4},
                                                                    {Elem::f32, 8}})[draw % 6];
    const unsigned kind = draw / 6 % 5;
    const auto rows = static_cast<Int>(1 + random() % 21);
    const auto depth = static_cast<Int>(1 + random() % (draw % 7 == 0 ? 300 : 70));
    const auto cols = static_cast<Int>(1 + random() % 37);
    Bytes a = draw_elements(random, elem, rows * depth, kind);
    a.resize(a.size() + lanes::slack_bytes);  // A loop loads whole vectors, for which every memory has room.
    const Bytes b = draw_elements(random, elem, up32(depth) * up16(cols), kind);
    const Bytes start = draw_elements(random, is_float(elem) ? Elem::f32 : Elem::i32, up16(rows) * up16(cols),
                                      draw % 4 == 0 ? kind : 0);
    const auto outcome = [&, elem = elem, group = group](const lanes::Loops* loops) {
      Bytes c = start;
      Bytes marks(c.size());
      const lanes::Product product = {elem,
                                      rows,
                                      depth,
                                      cols,
                                      group,
                                      a.data(),
                                      b.data(),
                                      up16(cols) * 32,
                                      c.data(),
                                      up16(rows) * 64,
                                      is_float(elem) ? marks.data() : nullptr,
                                      1,
                                      &work};
      loops != nullptr ? loops->multiply(product)
                       : lanes::multiply(product, [](Int, Int) { FAIL("it saturates"); });
      std::vector<std::pair<Bits, int>> elements;
      for (Int i = 0; i < rows * cols; ++i) {
        const Int at = i % cols / 16 * product.c_strip_bytes + (i / cols * 16 + i % cols % 16) * 4;
        const Bits bits = load_bits(&c[at], 4);
        // The cube unit gives all NaNs the same bits afterwards.
        elements.emplace_back(is_float(elem) && f32_format.is_nan(bits) ? ~Bits{0} : bits, marks[at]);
      }
      return elements;
    };
    const auto want = outcome(nullptr);
    ++by_mark.at(want[0].second);
    for (const lanes::Loops* loops : lanes::supported_loops()) {
      INFO(loops->target << ", draw " << draw);
      REQUIRE((outcome(loops) == want));
    }
  }
  CHECK(std::ranges::min(by_mark) > oracle::scaled(40));
}

}  // namespace products_test
