#include "machine/atomic_sums.hpp"

#include <cmath>

namespace tilesim::inline machine {

void AtomicSums::Tally::add(Elem elem, lanes::Interval term) {
  constexpr int never_exact = -1000;
  const FloatFormat format = format_of(elem);
  if (format.is_zero(term.low) && format.is_zero(term.high)) return;
  low += to_double(format, term.low);
  high += to_double(format, term.high);
  sizes += to_double(format, std::max(format.magnitude(term.low), format.magnitude(term.high)));
  int own = never_exact;
  if (term.is_point() && format.is_finite(term.low)) {
    const auto [significand, exponent] = unpack(format, term.low);
    own = exponent + std::countr_zero(significand);
  }
  lowest_bit = terms++ == 0 ? own : std::min(lowest_bit, own);
}

lanes::Interval AtomicSums::add(Elem elem, Int address, int core, const lanes::Mode& mode,
                                lanes::Interval held, lanes::Interval addend) {
  const FloatFormat format = format_of(elem);
  const Int position = address / size_of(elem);
  Tally& tally = pages_[{size_of(elem), position / per_page}][position % per_page];
  if (tally.core == Tally().core) {
    tally.add(elem, held);
    tally.core = core;
  }
  if (tally.core != core) tally.core = any_core;
  tally.add(elem, addend);

  const double largest = to_double(format, format.infinity() - 1);
  const bool never_rounds =
      tally.sizes < std::min(largest, std::ldexp(1.0, tally.lowest_bit + format.fraction_bits + 1));
  if (tally.core != any_core || tally.terms <= 2 || never_rounds)
    return bound(lanes::Op::add, mode, elem, held, addend);
  // Each add errs by at most half a step of the sum of the sizes (Jeannerod and Rump, 2013). The margin is
  // for the rounding of the doubles.
  const double error = std::ldexp((tally.terms - 1) * tally.sizes, -format.fraction_bits - 1) * (1 + 0x1p-20);
  if (!(tally.sizes + error < largest)) return lanes::unbounded(elem);
  const auto nearest = [&](double x) { return convert(f64_format, format, std::bit_cast<Bits>(x)).bits; };
  const lanes::Interval ends = {nearest(tally.low - error), nearest(tally.high + error)};
  return {format.is_zero(ends.low) ? format.sign() : ends.low, format.is_zero(ends.high) ? 0 : ends.high};
}

void AtomicSums::forget(Range bytes) {
  for (const Int size : {2, 4}) {
    const Range positions = {bytes.begin / size, ceil_div(bytes.end, size)};
    const auto last = pages_.lower_bound({size, ceil_div(positions.end, per_page)});
    for (auto page = pages_.lower_bound({size, positions.begin / per_page}); page != last; ++page) {
      const Int first = page->first.second * per_page;
      const Range own = common(positions, {first, first + per_page});
      std::fill_n(page->second.begin() + (own.begin - first), own.size(), Tally());
    }
  }
}

}  // namespace tilesim::inline machine
