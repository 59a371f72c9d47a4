// Divides, roots, exp, log and powers in one lane. An approximate function gives the correctly rounded value,
// unless the machine has an error.
#include <algorithm>
#include <cmath>

#include "oracle/model/lanes.hpp"

namespace oracle::lane::functions {

/// The largest subnormal's magnitude, which the high-precision routines fail to rescale.
Bits edge_of(Type type) { return type == Type::f16 ? 0x03FF : 0x007FFFFF; }
Bits magnitude_of(const Alu& alu, Bits a) { return a & ~sign_bit(alu.type); }
bool is_edge(const Alu& alu, Bits a) { return magnitude_of(alu, a) == edge_of(alu.type); }

bool is_subnormal(const Alu& alu, Bits a) {
  return magnitude_of(alu, a) != 0 && magnitude_of(alu, a) <= edge_of(alu.type);
}

Bits flushed(const Alu& alu, Bits a) {
  return alu.machine.register_device() && is_subnormal(alu, a) ? a & sign_bit(alu.type) : a;
}

/// Rounds a result that may be one step off. One that is zero, infinite or NaN has no error.
Bits within_a_step(const Alu& alu, double exact) {
  if (!alu.machine.error) return alu.result(exact);
  const Bits nearest = bits_of(alu.type, exact);
  if (!std::isnormal(alu.value(alu.precise ? nearest : flushed(alu, nearest)))) return alu.result(exact);
  const long steps = std::lround(alu.machine.error());
  return alu.result(alu.value(nearest + (exact < 0 ? -steps : steps)));
}

Bits primitive(const Alu& alu, long double (*function)(long double), Bits a, bool is_exact = false) {
  const double x = alu.value(alu.precise ? a : flushed(alu, a));
  const double y = sticky(function(x));
  const Bits result = is_exact || x == 0 ? alu.result(y) : within_a_step(alu, y);
  return alu.precise ? result : flushed(alu, result);
}

/// At high precision the edge counts as zero. Whether a negative one does is not stated.
Bits losing_the_edge(const Alu& alu, long double (*function)(long double), Bits a) {
  if (!alu.precise || !is_edge(alu, a)) return primitive(alu, function, a);
  return a == edge_of(alu.type) ? primitive(alu, function, 0) : kOpen;
}

Bits integer_quotient(const Alu& alu, Bits a, Bits b) {
  alu.refuse_if(b == 0 || (!is_unsigned(alu.type) && a == lowest(alu.type) && alu.value(b) == -1));
  const std::int64_t quotient =
      static_cast<std::int64_t>(alu.value(a)) / static_cast<std::int64_t>(alu.value(b));
  return static_cast<Bits>(quotient) & all_ones(alu.type);
}

}  // namespace oracle::lane::functions

namespace oracle::lane {

Bits div(const Alu& alu, Bits a, Bits b) {
  using namespace functions;
  if (!is_float(alu.type)) return integer_quotient(alu, a, b);
  if (alu.precise && (alu.type == Type::f16 || alu.machine.is_dev())) return div_like_tdivs(alu, a, b);
  if (alu.type == Type::f16 && alu.machine.is_kirin() && !alu.machine.is_dev())
    return alu.result(alu.value(a) / alu.value(b));
  const double quotient = alu.value(flushed(alu, a)) / alu.value(flushed(alu, b));
  const Bits magnitude = magnitude_of(alu, bits_of(alu.type, quotient));
  const bool is_exact =
      alu.precise && magnitude != edge_of(alu.type) + 1 && magnitude != highest(alu.type) - 1;
  return flushed(alu, is_exact ? alu.result(quotient) : within_a_step(alu, quotient));
}

Bits div_like_tdivs(const Alu& alu, Bits a, Bits b) {
  using namespace functions;
  if (!alu.precise || !is_float(alu.type)) return div({alu.machine, alu.type}, a, b);
  if (alu.type == Type::f32) alu.refuse_if(is_subnormal(alu, a) || is_edge(alu, b));
  if (std::isnan(alu.value(a)) || std::isnan(alu.value(b))) return quiet_nan(alu.type);
  const double quotient = alu.value(a) / alu.value(b);
  if (std::isnan(quotient) || is_edge(alu, a) || is_edge(alu, b)) return kOpen;
  const Bits nearest = alu.result(quotient);
  return alu.type == Type::f32 && !is_subnormal(alu, nearest) ? nearest : within_a_step(alu, quotient);
}

Bits div_reversed(const Alu& alu, Bits a, Bits b) { return div_like_tdivs(alu, b, a); }

Bits sqrt(const Alu& alu, Bits a, Bits /*unused*/) {
  const auto root = [](long double x) { return std::sqrt(x); };
  return alu.type == Type::f32 ? functions::primitive(alu, root, a, alu.precise)
                               : functions::losing_the_edge(alu, root, a);
}

Bits log(const Alu& alu, Bits a, Bits /*unused*/) {
  return functions::losing_the_edge(
      alu, [](long double x) { return std::log(x); }, a);
}

Bits exp(const Alu& alu, Bits a, Bits /*unused*/) {
  // Every element type has overflowed or underflowed long before this limit.
  const auto power = [](long double x) {
    return std::exp(std::isnan(x) ? x : std::clamp(x, -200.0L, 200.0L));
  };
  const Bits rounded = functions::primitive(alu, power, a);
  if (!alu.precise || rounded > functions::edge_of(alu.type)) return rounded;
  // The device squares exp(x/2) here, and a simulator may give either that or the correctly rounded value.
  const Bits root = alu.result(sticky(power(alu.value(a) / 2)));
  return mul(alu, root, root) == rounded ? rounded : kOpen;
}

Bits rsqrt(const Alu& alu, Bits a, Bits /*unused*/) {
  const Bits root = sqrt(alu, a, 0);
  return root == kOpen ? kOpen : div_like_tdivs(alu, bits_of(alu.type, 1), root);
}

Bits rsqrt_estimate(const Alu& alu, Bits a, Bits /*unused*/) {
  const double x = alu.value(a);
  if (!(x > 0) || std::isinf(x)) return alu.result(1 / std::sqrt(x));
  const int k = static_cast<int>(std::floor(std::ilogb(x) / 2.0));
  const double m = std::ldexp(x, -2 * k);
  const double cell = m < 2 ? 1.0 / 128 : 2.0 / 128;
  const double middle = (std::floor(m / cell) + 0.5) * cell;
  const Bits estimate = alu.result(std::ldexp(std::round(512 / std::sqrt(middle)) / 512, -k));
  if (!alu.machine.error) return estimate;
  // Rounding toward the estimate keeps the result within 2^-7 of it.
  const double share = alu.machine.error();
  return bits_of(alu.type, alu.value(estimate) * (1 + share / 128), share > 0 ? Ties::floor : Ties::ceil);
}

Bits pow(const Alu& alu, Bits a, Bits b) {
  alu.refuse_if(alu.machine.profile.a2a3 && alu.type == Type::u32 && b >= sign_bit(alu.type));
  if (alu.value(b) < 0) return std::fabs(alu.value(a)) != 1 ? 0 : b % 2 == 0 ? 1 : a;
  Bits power = 1;
  for (; b != 0; b /= 2, a *= a) {
    if (b % 2 == 1) power *= a;
  }
  return power & all_ones(alu.type);
}

}  // namespace oracle::lane
