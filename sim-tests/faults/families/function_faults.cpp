// Faults in the divides, remainders, roots, powers, exp and log.
#include "faults/families/defects.hpp"

namespace faults::families::functions {

using namespace defects;

const Names kFunctions = " tdiv tdivs trecip tsqrt texp tlog trsqrt ";

bool is_precise(const Case& c) { return c.instruction.is("precisionType", "high_precision"); }

Bits floored_quotient(const Element& e) {
  return bits_of(e.type, std::floor(e.instruction.other_form != nullptr ? e.y() / e.x() : e.x() / e.y()));
}

Faults all() {
  return {
      Fault("f32-functions-keep-16-bits",
            kFunctions + "trowexpanddiv tcolexpanddiv trowexpandexpdif tcolexpandexpdif",
            in_results([](Type, Bits bits) { return bits & ~Bits{0xFF}; }))
          .of(kF32),
      Fault("functions-keep-subnormals", kFunctions, as_manual())
          .on(kOnRegisters)
          .of(kFloats)
          .when([](const Case& c) { return !is_precise(c); }),
      Fault("functions-flush-subnormals", "tdiv tdivs trecip tsqrt tlog trsqrt", in_source(0, flushed))
          .on(kOnA2a3)
          .of(kFloats),
      Fault("functions-ignore-saturation", kFunctions, after([](Board& b) { b.machine.saturate = false; }))
          .of(kF16)
          .when(saturating)
          .but(kOnDev, "tdivs trecip"),
      Fault("high-precision-ignored", "tdiv trecip tsqrt texp tlog trsqrt",
            decodes("precisionType", "high_precision", "default"))
          .on(kOnRegisters)
          .of(kFloats),
      Fault("precise-f32-divide-keeps-subnormals", "tdiv", as_manual())
          .on(kOnRegisters & ~kOnDev)
          .of(kF32)
          .when(is_precise),
      Fault("divides-in-place-too", "tdivs", as_manual()).on(kOnA2a3).of(kFloats).when(in_place),
      Fault("integer-quotient-floors", "tdiv tdivs", in_lanes(floored_quotient)).of(kSigned),
      Fault("unsigned-divide-is-signed", "tdiv tdivs", with_other_signedness()).of(kUnsigned),
      Fault("rsqrt-with-a-tmp-is-the-estimate", "trsqrt",
            after([](Board& b) { b.instruction.ins.pop_back(); }))
          .on(kOnA2a3)
          .when(has_tmp),
      Fault("rsqrt-is-the-estimate", "trsqrt", in_lanes([](const Element& e) {
              return flushed(e.type, e.a) == e.a ? lane::rsqrt_estimate(e.alu, e.a, 0) : e.result;
            }))
          .on(kOnRegisters),
      Fault("negative-inputs-lose-their-sign", "tsqrt tlog trsqrt",
            in_source(0, [](Type type,
                            Bits bits) { return value_of(type, bits) < 0 ? bits ^ sign_bit(type) : bits; })),
      Fault("remainder-takes-the-other-sign", "trem trems tfmod tfmods", in_lanes([](const Element& e) {
              if (!std::isnormal(e.z()) || (e.x() < 0) == (e.y() < 0)) return e.result;
              return e.alu.result(e.named("trem") ? e.z() - e.y() : e.z() + e.y());
            })),
      Fault("remainder-is-exact", "tfmod tfmods trems", as_manual()),
      Fault("negative-exponent-gives-zero", "tpow tpows",
            in_lanes([](const Element& e) { return e.y() < 0 ? 0 : e.result; })),
  };
}

}  // namespace faults::families::functions

faults::families::Faults faults::families::function_faults() { return functions::all(); }
