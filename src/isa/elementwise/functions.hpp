// Division, as the broadcasts share it with TDIV.
#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

inline Attribute precision_attribute() { return {"precisionType", {"default", "high_precision"}}; }

/// Only the register profiles have high-precision routines. The attribute comes first.
inline bool is_precise(const Call& call) { return call.attributes[0] != 0 && call.model.runs_in_registers(); }

/// The primitives of the register profiles flush subnormals.
inline lanes::Variant plain_variant(const Call& call) { return {.flushes = call.model.runs_in_registers()}; }

/// One step for a primitive. The high-precision routines, where they are not exact, may take two.
inline Bound primitive_bound(const Call& call, bool may_take_two) {
  const bool precise = !call.instruction->attributes.empty() && is_precise(call);
  return {precise && may_take_two ? 2 : 1, 0, call.model.runs_in_registers() && !precise};
}

/// `rescaled` is the high-precision routine of TDIVS and TRECIP.
enum class Division : std::uint8_t { plain, refined, rescaled };

/// The default f16 divide of these two keeps subnormals, as the vendor's test of kirin9030 requires.
inline bool division_flushes(const Model& model, Elem elem) {
  const bool keeps_f16 = model.has(Headers::kirin9030) || model.has(Headers::kirin_x90);
  return model.runs_in_registers() && !(keeps_f16 && elem == Elem::f16);
}

inline Bound division_bound(const Call& call, Elem elem, Division division) {
  if (division == Division::plain) return {1, 0, division_flushes(call.model, elem)};
  return {elem == Elem::f16 ? 2 : 1, 0, false};
}

void verify_division(const Call& call, Elem elem, Division division);
/// Refuses the data whose quotient is not known.
void divide(Context& ctx, const Span& dst, const Span& a, const Span& b, Division division);

}  // namespace tilesim::isa
