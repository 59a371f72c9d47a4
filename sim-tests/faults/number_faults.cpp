// Faults in signedness and precision.
#include <algorithm>

#include "faults/catalogue.hpp"

namespace faults::ordering {

Fault ranked(const char* name, const Scope& scope, Rank (*rank)(const Format&, Bits)) {
  return {name, scope, {.rank = rank}};
}

/// NaNs stay NaNs, so that only close numbers can show the loss.
Fault low_bits_ignored(const char* name, const Scope& scope, int count) {
  return {name, scope, {.rank = [count](const Format& f, Bits x) {
            return f.rank(f.is_nan(x) ? x : x >> count << count);
          }}};
}

bool is_signed(const Kernel& k) { return k.type.kind == Kind::signed_int; }
bool is_unsigned(const Kernel& k) { return k.type.kind == Kind::unsigned_int; }
bool is_float(const Kernel& k) { return k.type.is_float(); }

Rank as_unsigned(const Format& /*unused*/, Bits x) { return x; }
Rank as_signed(const Format& f, Bits x) { return f.twos_complement(x); }

bool difference_says_take(const Step& s) {
  const Format& f = s.c.type;
  return f.twos_complement(s.c.minimum ? s.lane.best - s.next : s.next - s.lane.best) > 0;
}

std::vector<Fault> all() {
  return {
      ranked("signed-compared-as-unsigned", is_signed, as_unsigned),
      ranked("signed-compared-as-sign-magnitude", is_signed,
             [](const Format& f, Bits x) -> Rank { return f.sign_magnitude(x); }),
      ranked("signed-minimum-clamped", is_signed,
             [](const Format& f, Bits x) { return f.rank(x == f.lowest() ? x + 1 : x); }),
      // Negation leaves the most negative integer where it is, so it looks like the largest.
      ranked(
          "argmin-negates-and-overflows", [](const Kernel& k) { return is_signed(k) && k.minimum; },
          [](const Format& f, Bits x) -> Rank { return -f.twos_complement(0 - x); }),
      ranked("unsigned-compared-as-signed", is_unsigned, as_signed),
      ranked("unsigned-compared-as-integer", both(is_unsigned, in_memory), as_unsigned),
      ranked("u16-compared-as-f16", both(of_type(u16), in_registers),
             [](const Format&, Bits x) { return f16.rank(x); }),
      ranked("u32-compared-as-f32", both(of_type(u32), in_registers),
             [](const Format&, Bits x) { return f32.rank(x); }),
      ranked("unsigned-maximum-clamped", both(is_unsigned, in_registers),
             [](const Format& f, Bits x) { return f.rank(std::min(x, f.highest() - 1)); }),
      ranked(
          "float-compared-as-signed-integer", is_float,
          [](const Format& f, Bits x) { return f.is_nan(x) || f.is_zero(x) ? f.rank(x) : as_signed(f, x); }),
      ranked("float-compared-by-magnitude", is_float,
             [](const Format& f, Bits x) { return f.rank(f.magnitude(x)); }),
      ranked("f16-compared-as-bf16", of_type(f16), [](const Format&, Bits x) { return bf16.rank(x); }),
      ranked("bf16-compared-as-f16", of_type(bf16), [](const Format&, Bits x) { return f16.rank(x); }),
      {"compare-subtracts-and-overflows", compares_integers, {.take = difference_says_take}},

      low_bits_ignored("lowest-bit-ignored", any_kernel, 1),
      low_bits_ignored("f32-compared-as-tf32", of_type(f32), 13),
      low_bits_ignored("f16-compared-with-bf16-precision", of_type(f16), 3),
      low_bits_ignored("low-half-ignored", of_width(4), 16),
      ranked("high-half-ignored", of_width(4), [](const Format&, Bits x) -> Rank { return x & 0xFFFF; }),
      ranked(
          "low-half-compared-as-signed", of_width(4),
          [](const Format& f, Bits x) { return f.rank(f.is_nan(x) || f.is_infinite(x) ? x : x ^ 0x8000); }),
      ranked("32-bit-integer-converted-to-f32", both(compares_integers, of_width(4)),
             [](const Format& f, Bits x) -> Rank {
               return round_to_bits(f.rank(x).value_or(0), 24, Rounding::ties_even);
             }),
      ranked("16-bit-integer-converted-to-f16", both(compares_integers, of_width(2)),
             [](const Format& f, Bits x) -> Rank {
               return round_to_bits(f.rank(x).value_or(0), 11, Rounding::ties_even);
             }),
      ranked("f32-overflows-f16-range", of_type(f32),
             [](const Format& f, Bits x) {
               constexpr Bits two_to_16 = 0x47800000;
               return f.rank(f.is_nan(x) || f.magnitude(x) < two_to_16 ? x : (x & f.sign()) | f.infinity());
             }),

      {"value-loses-lowest-bit", returns_values, {.value = [](const Case&, Bits x) { return x & ~Bits{1}; }}},
      {"value-loses-top-bit",
       returns_values,
       {.value = [](const Case& c, Bits x) { return c.type.magnitude(x); }}},
      {"32-bit-integer-value-passes-through-f32",
       both(returns_values, both(compares_integers, of_width(4))),
       {.value =
            [](const Case& c, Bits x) {
              return static_cast<Bits>(round_to_bits(c.type.rank(x).value_or(0), 24, Rounding::toward_zero));
            }}},
  };
}

}  // namespace faults::ordering

std::vector<faults::Fault> faults::number_faults() { return ordering::all(); }
