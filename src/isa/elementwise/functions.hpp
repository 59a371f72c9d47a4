// Division, as the broadcasts share it with TDIV.
#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

/// `stem` is `Div` for `DivAlgorithm` in C++, and for `div_precision` in IR. IR has one for both forms of an
/// operation.
inline Attribute precision_attribute(std::string_view stem) {
  const std::string in_ir = lower_case(stem.substr(0, stem.size() - (stem.ends_with('S') ? 1 : 0)));
  return {.name = "precisionType",
          .choices = {"default", "high_precision"},
          .in_ir = "#pto<" + in_ir + "_precision {}>",
          .cpp_enum = fmt::format("{}Algorithm", stem)};
}

inline constexpr std::string_view flushes_quirk =
    "The register profiles flush its subnormals to zero. The f16 divide of kirin9030 and kirinX90 keeps "
    "them.";
inline constexpr std::string_view drops_precision_quirk =
    "PTOAS drops its `precisionType`. A trace runs a divide at the default precision, and a remainder as C++ "
    "would.";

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

inline bool division_flushes(const Model& model, Elem elem) {
  return model.runs_in_registers() && !(model.has(Trait::keeps_f16_quotients) && elem == Elem::f16);
}

inline Bound division_bound(const Call& call, Elem elem, Division division) {
  if (division == Division::plain) return {1, 0, division_flushes(call.model, elem)};
  return {elem == Elem::f16 ? 2 : 1, 0, false};
}

void verify_division(const Call& call, Elem elem, Division division);
/// Refuses the data whose quotient is not known.
void divide(Context& ctx, const Span& dst, const Span& a, const Span& b, Division division);

}  // namespace tilesim::isa
