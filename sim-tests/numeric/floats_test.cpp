#include "numeric/floats.hpp"

#include <cmath>
#include <random>

#include "numeric/number_text.hpp"
#include "support/traces.hpp"

namespace floats_test {

using namespace tilesim;

TEST_CASE("s16 to f16 to s32 keeps 11 bits and rounds ties away from zero, for all 65,536 inputs") {
  int wrong = 0;
  for (int value = -32768; value <= 32767; ++value) {
    int step = 1;
    while (std::abs(value) >= 2048 * step) step *= 2;
    const int rounded = (std::abs(value) + step / 2) / step * step;
    wrong +=
        f16_to_s32(s16_to_f16(static_cast<std::int16_t>(value))) == (value < 0 ? -rounded : rounded) ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(s16_to_f16(2049) == 0x6801);
}

TEST_CASE("f16 to s32 gives 0 for NaN and saturates the infinities") {
  CHECK(f16_to_s32(0x7E00) == 0);
  CHECK(f16_to_s32(0x7C00) == 2147483647);
  CHECK(f16_to_s32(0xFC00) == -2147483647 - 1);
}

TEST_CASE("f32 addition agrees with the host's") {
  std::mt19937_64 random(4);
  int wrong = 0;
  for (int i = 0; i < 300000; ++i) {
    const auto a = static_cast<std::uint32_t>(random());
    // Half of the pairs are close in size, where cancellation and ties happen.
    const auto b = static_cast<std::uint32_t>(i % 2 == 0 ? random() : a ^ (random() & 0x83FFFFFF));
    const float sum = std::bit_cast<float>(a) + std::bit_cast<float>(b);
    const Bits got = add(f32_format, a, b).bits;
    wrong += (std::isnan(sum) ? f32_format.is_nan(got) : got == std::bit_cast<std::uint32_t>(sum)) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("every 16-bit pattern survives being written as text") {
  int wrong = 0;
  for (const Elem elem : {Elem::f16, Elem::bf16, Elem::i16, Elem::u16}) {
    for (Bits bits = 0; bits <= 0xFFFF; ++bits)
      wrong += parse_element(exact_text(elem, bits), elem) == bits ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a number that does not fit its type is an error") {
  const std::vector<std::pair<std::string, Elem>> misfits = {
      {"256", Elem::u8},         {"-1", Elem::u16},   {"128", Elem::i8},  {"1.5", Elem::i32},
      {"65520", Elem::f16},      {"1e39", Elem::f32}, {"nan", Elem::i32}, {"0x10000", Elem::f16},
      {"4294967296", Elem::u32}, {"1e999", Elem::f32}};
  for (const auto& misfit : misfits) {
    INFO(misfit.first);
    CHECK(support::contains(support::failure_of([&] { parse_element(misfit.first, misfit.second); }).message,
                            "does not fit"));
  }
}

}  // namespace floats_test
