// The roundings and the functions, against MPFR.
#include <mpfr.h>

#include <algorithm>
#include <random>

#include "machine/lanes/loops.hpp"
#include "numeric/functions.hpp"
#include "oracle/cases.hpp"
#include "support/catch.hpp"

namespace mpfr_test {

using namespace tilesim;

/// `compute(result, x, y)` as a float of this format would round it, subnormals included.
template <typename Compute>
double rounded(FloatFormat format, mpfr_rnd_t mode, double x, double y, const Compute& compute) {
  const auto digits = static_cast<int>(format.fraction_bits) + 1;
  const auto bias = static_cast<int>((format.infinity() >> format.fraction_bits) / 2);
  MPFR_DECL_INIT(a, 53);
  MPFR_DECL_INIT(b, 53);
  mpfr_set_d(a, x, MPFR_RNDN);
  mpfr_set_d(b, y, MPFR_RNDN);
  mpfr_t result;
  mpfr_init2(result, digits);
  const int direction = compute(result, a, b);
  mpfr_set_emin(3 - bias - digits);
  mpfr_set_emax(bias + 1);
  mpfr_subnormalize(result, mpfr_check_range(result, direction, mode), mode);
  mpfr_set_emin(MPFR_EMIN_DEFAULT);
  mpfr_set_emax(MPFR_EMAX_DEFAULT);
  const double value = mpfr_get_d(result, MPFR_RNDN);
  mpfr_clear(result);
  return value;
}

bool is_same(FloatFormat format, Bits got, double want) {
  return std::isnan(want) ? format.is_nan(got)
                          : std::bit_cast<Bits>(to_double(format, got)) == std::bit_cast<Bits>(want);
}

/// Every f16 value; of f32, the ends of every exponent and random values.
std::vector<Bits> values_of(FloatFormat format) {
  std::vector<Bits> values;
  std::mt19937 random(3);
  for (Bits i = 0; i < 65536; ++i)
    values.push_back(format.sign() == f16_format.sign() ? i
                     : i < 1536                         ? (((i / 3) << 23U) + i % 3 - 1) & 0xFFFFFFFFU
                                                        : random());
  return values;
}

TEST_CASE("divide, multiply, square root, exp and log are correctly rounded", "[exhaustive]") {
  for (const FloatFormat format : {f16_format, f32_format}) {
    const std::vector<Bits> values = values_of(format);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Bits x = values[i];
      const Bits y = values[i * 40503 % values.size()];
      const auto agrees = [&](Bits got, const auto& compute) {
        return is_same(format, got,
                       rounded(format, MPFR_RNDN, to_double(format, x), to_double(format, y), compute));
      };
      const std::array<bool, 5> agreed = {
          agrees(divide(format, x, y).bits,
                 [](auto r, auto a, auto b) { return mpfr_div(r, a, b, MPFR_RNDN); }),
          agrees(multiply(format, x, y).bits,
                 [](auto r, auto a, auto b) { return mpfr_mul(r, a, b, MPFR_RNDN); }),
          agrees(square_root(format, x).bits,
                 [](auto r, auto a, auto) { return mpfr_sqrt(r, a, MPFR_RNDN); }),
          agrees(exponential(format, x), [](auto r, auto a, auto) { return mpfr_exp(r, a, MPFR_RNDN); }),
          agrees(logarithm(format, x), [](auto r, auto a, auto) { return mpfr_log(r, a, MPFR_RNDN); })};
      CAPTURE(x, y);
      REQUIRE(std::ranges::find(agreed, false) - agreed.begin() == 5);
    }
  }
}

TEST_CASE("f32 narrows as MPFR rounds, in each of its directions", "[exhaustive]") {
  const std::array<std::pair<Rounding, mpfr_rnd_t>, 4> modes = {{{Rounding::ties_to_even, MPFR_RNDN},
                                                                 {Rounding::down, MPFR_RNDD},
                                                                 {Rounding::up, MPFR_RNDU},
                                                                 {Rounding::toward_zero, MPFR_RNDZ}}};
  for (const Bits x : values_of(f32_format)) {
    for (const FloatFormat format : {f16_format, bf16_format}) {
      for (const auto& mode : modes) {
        const double want = rounded(format, mode.second, to_double(f32_format, x), 0,
                                    [&](auto r, auto a, auto) { return mpfr_set(r, a, mode.second); });
        CAPTURE(x, mode.second);
        REQUIRE(is_same(format, convert(f32_format, format, x, mode.first).bits, want));
      }
    }
  }
}

TEST_CASE("every 16-bit value converts to every type as MPFR rounds, in each mode", "[exhaustive]") {
  const std::array<std::pair<Rounding, mpfr_rnd_t>, 5> modes = {{{Rounding::ties_to_even, MPFR_RNDN},
                                                                 {Rounding::ties_away, MPFR_RNDNA},
                                                                 {Rounding::down, MPFR_RNDD},
                                                                 {Rounding::up, MPFR_RNDU},
                                                                 {Rounding::toward_zero, MPFR_RNDZ}}};
  lanes::Arithmetic unit({});
  for (const auto& mode : modes) {
    const auto to_float = [&](FloatFormat format, double x) {
      const auto in = [&](mpfr_rnd_t direction) {
        return rounded(format, direction, x, 0,
                       [&](auto r, auto a, auto) { return mpfr_set(r, a, direction); });
      };
      if (mode.second != MPFR_RNDNA) return in(mode.second);
      return in(MPFR_RNDZ) + in(MPFR_RNDA) == 2 * x ? in(MPFR_RNDA) : in(MPFR_RNDN);
    };
    for (const Elem from : {Elem::f16, Elem::bf16, Elem::i16}) {
      for (Bits x = 0; x < 65536; ++x) {
        const double value =
            is_float(from) ? to_double(format_of(from), x) : static_cast<double>(sign_extend(x, 16));
        const double whole = rounded(f32_format, MPFR_RNDN, value, 0, [&](auto r, auto a, auto) {
          mpfr_rint(r, a, mode.second);
          return 0;
        });
        const auto is_right = [&](Elem to) {
          const Bits got = lanes::convert(unit, from, to, x, {mode.first, true});
          if (is_float(to)) return to == from || is_same(format_of(to), got, to_float(format_of(to), value));
          const auto number = [to](Bits bits) { return static_cast<double>(order_key(to, bits)); };
          return number(got) ==
                 (std::isnan(value) ? 0 : std::clamp(whole, number(lowest(to)), number(highest(to))));
        };
        if (std::ranges::all_of(std::array{Elem::f32, Elem::f16, Elem::i32, Elem::i16, Elem::i8, Elem::u8},
                                is_right))
          continue;
        FAIL(name_of(from) << " bits " << x << " in MPFR's mode " << mode.second);
      }
    }
  }
}

}  // namespace mpfr_test
