// Faults with NaNs, zeros, subnormals and infinities.
#include "faults/catalogue.hpp"

namespace faults::special_values {

using Change = Bits (*)(const Format&, Bits);

/// The comparator sees `change(x)`; the data keeps its bits.
Fault seen_as(const char* name, Change change) {
  return {
      name, compares_floats, {.rank = [change](const Format& f, Bits x) { return f.rank(change(f, x)); }}};
}

/// The index is right, and the value is changed on its way out.
Fault returned_as(const char* name, Change change, const Scope& scope = any_kernel) {
  return {name,
          both(scope, both(returns_values, compares_floats)),
          {.value = [change](const Case& c, Bits x) { return change(c.compared_as(), x); }}};
}

/// The NaN detector misses some patterns, which then order by their bits.
Fault nan_missed(const char* name, bool (*missed)(const Format&, Bits)) {
  return {name, compares_floats, {.rank = [missed](const Format& f, Bits x) {
            return missed(f, x) ? f.sign_magnitude(x) : f.rank(x);
          }}};
}

Fault on_nan(const char* name, const Scope& scope, bool (*take)(const Step&)) {
  return {name,
          both(scope, compares_floats),
          {.take = [take](const Step& s) { return s.unordered() ? take(s) : s.take; },
           .best = [](const Step& s, Bits healthy) { return s.unordered() ? s.selected() : healthy; }}};
}

Bits flushed(const Format& f, Bits x) { return f.magnitude(x) < f.smallest_normal() ? x & f.sign() : x; }
Bits finite(const Format& f, Bits x) { return f.is_infinite(x) ? x - 1 : x; }

bool zeros_meet(const Step& s) { return s.tie() && s.c.compared_as().is_zero(s.next); }

std::vector<Fault> all() {
  const Scope register_floats = both(in_registers, compares_floats);
  return {
      on_nan("first-nan-wins", any_kernel, [](const Step& s) { return s.best_rank.has_value(); }),
      on_nan("last-nan-wins", any_kernel, [](const Step& s) { return !s.next_rank; }),
      on_nan("nan-never-wins", any_kernel, [](const Step& s) { return s.next_rank.has_value(); }),
      on_nan("nan-compare-always-takes", in_registers, [](const Step&) { return true; }),
      on_nan("nan-compare-never-takes", in_memory, [](const Step&) { return false; }),
      on_nan("nan-replaces-nan", in_registers, [](const Step& s) { return !s.best_rank && !s.next_rank; }),
      {"nan-stops-the-search",
       register_floats,
       {.best = [](const Step& s, Bits healthy) { return s.best_rank && !s.next_rank ? s.next : healthy; }}},
      {"vmax-drops-nan",
       in_memory,
       {.best =
            [](const Step& s, Bits healthy) {
              if (!s.unordered()) return healthy;
              return s.best_rank ? s.lane.best : s.next;
            }}},
      {"vmax-forgets-earlier-nan",
       in_memory,
       {.best = [](const Step& s, Bits healthy) { return s.best_rank ? healthy : s.next; }}},
      nan_missed("negative-nan-is-a-number", [](const Format& f, Bits x) { return x >= f.sign(); }),
      nan_missed("positive-nan-is-a-number", [](const Format& f, Bits x) { return x < f.sign(); }),
      nan_missed("signalling-nan-is-a-number",
                 [](const Format& f, Bits x) { return (x & f.quiet_bit()) == 0; }),
      nan_missed("smallest-nan-is-a-number",
                 [](const Format& f, Bits x) { return f.magnitude(x) == f.infinity() + 1; }),
      nan_missed("largest-nan-is-a-number",
                 [](const Format& f, Bits x) { return f.magnitude(x) == f.sign() - 1; }),
      seen_as("nan-compares-as-zero", [](const Format& f, Bits x) { return f.is_nan(x) ? 0 : x; }),
      returned_as(
          "nan-value-quieted", [](const Format& f, Bits x) { return f.is_nan(x) ? x | f.quiet_bit() : x; },
          in_registers),
      returned_as(
          "nan-value-loses-sign", [](const Format& f, Bits x) { return f.is_nan(x) ? f.magnitude(x) : x; },
          in_registers),
      returned_as(
          "nan-value-made-canonical", [](const Format& f, Bits x) { return f.is_nan(x) ? f.sign() - 1 : x; },
          in_registers),
      returned_as("nan-value-becomes-infinity",
                  [](const Format& f, Bits x) { return f.is_nan(x) ? f.infinity() : x; }),

      {"minus-zero-below-plus-zero", compares_floats, {.rank = [](const Format& f, Bits x) -> Rank {
         if (f.is_nan(x)) return std::nullopt;
         return f.sign_magnitude(x) - (x >= f.sign() ? 1 : 0);
       }}},
      {"zeros-of-opposite-sign-go-last",
       compares_floats,
       {.take = [](const Step& s) { return s.take || (zeros_meet(s) && s.next != s.lane.best); }}},
      {"vmax-keeps-first-zero",
       both(in_memory, returns_values),
       {.best = [](const Step& s, Bits healthy) { return zeros_meet(s) ? s.lane.best : healthy; }}},
      {"value-is-last-zero",
       both(compares_floats, returns_values),
       {.best = [](const Step& s, Bits healthy) { return zeros_meet(s) ? s.next : healthy; }}},
      {"value-orders-zeros",
       both(register_floats, returns_values),
       {.best =
            [](const Step& s, Bits healthy) {
              if (!zeros_meet(s)) return healthy;
              return s.c.minimum ? s.lane.best | s.next : s.lane.best & s.next;
            }}},
      returned_as("minus-zero-value-loses-sign",
                  [](const Format& f, Bits x) { return f.is_zero(x) ? 0 : x; }),

      seen_as("subnormals-compare-as-zero", flushed),
      seen_as("negative-subnormals-compare-as-zero",
              [](const Format& f, Bits x) { return x >= f.sign() ? flushed(f, x) : x; }),
      seen_as("smallest-subnormal-compares-as-zero",
              [](const Format& f, Bits x) { return f.magnitude(x) == 1 ? 0 : x; }),
      seen_as("smallest-normal-compares-as-zero",
              [](const Format& f, Bits x) { return f.magnitude(x) == f.smallest_normal() ? 0 : x; }),
      returned_as("subnormal-value-flushed", flushed),

      seen_as("infinity-compares-as-largest-finite", finite),
      seen_as("minus-infinity-compares-as-lowest-finite",
              [](const Format& f, Bits x) { return x >= f.sign() ? finite(f, x) : x; }),
      seen_as("infinity-compares-as-nan",
              [](const Format& f, Bits x) { return f.is_infinite(x) ? x + 1 : x; }),
      // A comparison by subtraction makes a NaN of two equal infinities.
      {"equal-infinities-go-last",
       compares_floats,
       {.take = [](const Step& s) { return s.take || (s.tie() && s.c.compared_as().is_infinite(s.next)); }}},
      returned_as("infinite-value-saturated", finite),
      {"saturating-mode-left-on",
       both(in_memory, of_width(2)),
       {.best = [](const Step&, Bits healthy) { return saturated(healthy); }}},
  };
}

}  // namespace faults::special_values

std::vector<faults::Fault> faults::special_value_faults() { return special_values::all(); }
