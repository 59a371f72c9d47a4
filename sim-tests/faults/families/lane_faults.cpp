// Faults in the arithmetic of one lane, in the bitwise instructions and in how scalars arrive.
#include "faults/families/defects.hpp"

namespace faults::families::arithmetic {

using namespace defects;

double exact(const Element& e) {
  return e.named("mul") ? e.x() * e.y() : e.named("sub") ? e.x() - e.y() : e.x() + e.y();
}

Bits rounded(const Element& e, Ties ties) {
  return std::isfinite(exact(e)) ? bits_of(e.type, exact(e), ties) : e.result;
}

Bits clamped_on_overflow(const Element& e) {
  const Bits bits = clamped(e.type, exact(e));
  return value_of(e.type, bits) == exact(e) ? e.result : bits;
}

Bits through_f32(Type type, Bits bits) {
  return clamped(type, value_of(Type::f32, bits_of(Type::f32, value_of(type, bits))));
}

Faults elementwise() {
  const Names both = kSums + kProducts;
  const Defect flips_saturation = after([](Board& b) { b.machine.saturate = !b.machine.saturate; });
  return {
      Fault("f32-ties-go-away-from-zero", both,
            in_lanes([](const Element& e) { return rounded(e, Ties::away); }))
          .of(kF32),
      Fault("f16-ties-go-away-from-zero", both,
            in_lanes([](const Element& e) { return rounded(e, Ties::away); }))
          .of(kF16)
          .when(not_saturating),
      Fault("bf16-truncates", both, in_lanes([](const Element& e) { return rounded(e, Ties::trunc); }))
          .of(kBf16),
      Fault("subnormal-inputs-flushed", both + kExtremes + "tneg tabs trelu tlrelu tprelu taxpy",
            in_source(0, flushed))
          .of(kAnyFloat),
      Fault("subnormal-results-flushed", both + "tlrelu tprelu taxpy", in_results(flushed)).of(kAnyFloat),
      Fault("negative-zero-results-lose-their-sign", both + kExtremes + "tneg tlrelu tprelu",
            in_results([](Type type, Bits bits) { return bits == sign_bit(type) ? 0 : bits; }))
          .of(kAnyFloat),
      Fault("f16-saturation-ignored", both + kExtremes + "tneg tabs trelu tlrelu tprelu taxpy",
            flips_saturation)
          .of(kF16)
          .when(saturating),
      Fault("f16-always-saturates", both + kExtremes + "tneg tabs trelu tlrelu tprelu taxpy",
            flips_saturation)
          .of(kF16)
          .when(not_saturating),
      Fault("integers-clamp", both, in_lanes(clamped_on_overflow)).of(kInts),
      Fault("integers-wrap-in-saturating-mode", both + "tneg", flips_saturation)
          .on(kOnA2a3)
          .of(kInts)
          .when(saturating),
      Fault("i32-goes-through-f32", both + kExtremes, in_results(through_f32)).of(kI32),
      Fault("max-has-the-other-signedness", kExtremes, with_other_signedness())
          .on(kOnRegisters)
          .of(kUnsigned),
      Fault("max-ignores-nan", kExtremes, in_lanes([](const Element& e) {
              return std::isnan(e.x()) == std::isnan(e.y()) ? e.result : std::isnan(e.x()) ? e.b : e.a;
            }))
          .of(kAnyFloat),
      Fault("max-of-zeros-is-the-first", kExtremes,
            in_lanes([](const Element& e) { return e.x() == 0 && e.y() == 0 ? e.a : e.result; }))
          .of(kAnyFloat),
      Fault("operands-swapped", "tsub tsubs tdiv trowexpandsub tcolexpandsub trowexpanddiv tcolexpanddiv",
            in_lanes([](const Element& e) { return e.with(e.b, e.a); }))
          .of(kFloats),
      Fault("neg-only-flips-the-sign", "tneg",
            in_lanes([](const Element& e) { return e.a ^ sign_bit(e.type); }))
          .of(kF16)
          .when(saturating),
      Fault("abs-clamps-the-minimum", "tabs",
            in_lanes([](const Element& e) { return clamped(e.type, std::fabs(e.x())); }))
          .of(kSigned),
      Fault("relu-turns-nan-to-zero", "trelu",
            in_lanes([](const Element& e) { return std::isnan(e.x()) ? 0 : e.result; })),
      Fault("leaky-multiplies-plus-zero", "tlrelu tprelu", as_manual()).but(kOnA2a3, "tprelu"),
      Fault("prelu-keeps-plus-zero", "tprelu", as_a5()).on(kOnA2a3).of(kF32),
      Fault("axpy-is-fused", "taxpy", as_a5()).on(kOnA2a3),
      Fault("axpy-rounds-its-product", "taxpy", as_a2a3()).on(kOnRegisters),
  };
}

Faults bitwise() {
  const Names shifts = "tshl tshr tshls tshrs";
  return {
      Fault("right-shift-is-logical", "tshr tshrs", with_other_signedness()).of(kSigned),
      Fault("right-shift-is-arithmetic", "tshr tshrs", with_other_signedness()).of(kUnsigned),
      Fault("shift-count-wraps-at-the-width", shifts,
            in_lanes([](const Element& e) { return e.with(e.a, e.b % e.width()); })),
      Fault("left-shift-keeps-the-sign", "tshl tshls", in_lanes([](const Element& e) {
              return (e.result & ~sign_bit(e.type)) | (e.a & sign_bit(e.type));
            }))
          .of(kSigned),
      Fault("right-shift-rounds-toward-zero", "tshr tshrs", in_lanes([](const Element& e) {
              return bits_of(e.type,
                             std::trunc(std::ldexp(e.x(), -static_cast<int>(std::min<Bits>(e.b, 64)))));
            }))
          .of(kSigned),
      Fault("odd-byte-rows-stop-at-the-width", "tand tor txor tnot trowexpand", outside(as_a5()))
          .on(kOnA2a3)
          .of(kBytes),
      Fault("scalar-reaches-every-row-of-a-static-window", "tands tors txors", inside(as_manual()))
          .on(kOnA2a3),
  };
}

Faults scalars() {
  const Names arithmetic = " tadds tsubs tmuls tmaxs tmins tdivs tcmps tsels texpands ";
  return {
      Fault("integer-scalar-keeps-16-bits", arithmetic + "tands tors txors tci",
            in_scalar([](Type type, Bits bits) { return bits_of(type, value_of(Type::i16, bits & 0xFFFF)); }))
          .of(kI32 | kU32),
      Fault("integer-scalar-goes-through-f32", arithmetic + "tands tors txors tci", in_scalar(through_f32))
          .of(kI32)
          .but(kOnA2a3, "tsubs"),
      Fault("f32-scalar-goes-through-f16", arithmetic + "tlrelu taxpy trems tfmods",
            in_scalar([](Type type, Bits bits) {
              return bits_of(type, value_of(Type::f16, bits_of(Type::f16, value_of(type, bits))));
            }))
          .of(kF32),
      Fault("subtracted-scalar-is-exact", "tsubs", as_manual()).on(kOnA2a3).of(kI32),
      Fault("slope-truncated-to-f16", "tlrelu", in_scalar([](Type type, Bits bits) {
              return bits_of(type,
                             value_of(Type::f16, bits_of(Type::f16, value_of(type, bits), Ties::trunc)));
            }))
          .of(kF16),
  };
}

}  // namespace faults::families::arithmetic

namespace faults::families {

Faults elementwise_faults() { return arithmetic::elementwise(); }
Faults bitwise_faults() { return arithmetic::bitwise(); }
Faults scalar_faults() { return arithmetic::scalars(); }

}  // namespace faults::families
