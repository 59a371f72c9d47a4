// Faults in TCVT, TQUANT and TDEQUANT.
#include "faults/families/defects.hpp"

namespace faults::families::conversions {

using namespace defects;

std::function<bool(const Case&)> to(TypeSet types) {
  return [=](const Case& c) { return has(types, dst_of(c).type); };
}

bool to_nearest_even(const Element& e) { return e.instruction.attribute("rmode", "RINT") == "RINT"; }

/// Rounds to three more bits first, so that a value just beside a tie becomes one.
Bits rounded_twice(const Element& e) {
  if (!to_nearest_even(e) || !std::isnormal(e.z()) || e.result != bits_of(e.type, e.x())) return e.result;
  const int kept = e.type == Type::f16 ? 11 : 8;
  const double unit = std::ldexp(1, std::ilogb(e.x()) - kept - 2);
  return bits_of(e.type, std::round(e.x() / unit) * unit);
}

/// Replaces each result by a function of the source and of its row's scale and offset.
Defect quantises(double (*faulty)(double x, double scale, double offset)) {
  return [=](Board& board) {
    board.run();
    const std::vector<Tile> sources = board.instruction.sources();
    const auto value = [&](std::size_t i, int r, int c) {
      return i < sources.size() ? value_of(sources[i].type, board.initial.get(sources[i], r, c)) : 0;
    };
    const Tile& dst = board.dst();
    for (int r = 0; r < dst.valid_rows; ++r) {
      for (int c = 0; c < dst.valid_cols; ++c) {
        const double result = faulty(value(0, r, c), value(1, r, 0), value(2, r, 0));
        if (std::isfinite(result) && result != 0) board.machine.set(dst, r, c, clamped(dst.type, result));
      }
    }
  };
}

double f32(double value) { return value_of(Type::f32, bits_of(Type::f32, value)); }

void uses_first_parameters(Board& board) {
  for (std::size_t i = 1; i < board.instruction.sources().size(); ++i) {
    const Tile& parameter = board.instruction.ins[i];
    for (int r = 1; r < parameter.valid_rows; ++r)
      board.machine.set(parameter, r, 0, board.machine.get(parameter, 0, 0));
  }
}

Faults all() {
  return {
      Fault("round-is-rint-between-floats", "tcvt", decodes("rmode", "ROUND", "RINT"))
          .of(kF32)
          .when(to(kF16 | kBf16)),
      Fault("round-is-rint-to-integers", "tcvt", decodes("rmode", "ROUND", "RINT"))
          .of(kAnyFloat)
          .when(to(kInts)),
      Fault("floor-is-trunc", "tcvt", decodes("rmode", "FLOOR", "TRUNC")),
      Fault("ceil-is-rint-between-floats", "tcvt", decodes("rmode", "CEIL", "RINT"))
          .of(kF32)
          .when(to(kF16 | kBf16)),
      Fault("odd-is-trunc", "tcvt", decodes("rmode", "ODD", "TRUNC")).when(to(kF16)),
      Fault("none-is-rint-to-integers", "tcvt", decodes("rmode", "NONE", "RINT")).when(to(kInts)),
      Fault("mode-ignored-from-integers", "tcvt", decodes("rmode", "", "RINT")).of(kInts).when(to(kAnyFloat)),
      Fault("i32-to-f16-obeys-the-mode", "tcvt", in_lanes([](const Element& e) {
              const bool truncates = e.instruction.is("rmode", "TRUNC") && std::fabs(e.x()) < 65504;
              return truncates ? bits_of(e.type, e.x(), Ties::trunc) : e.result;
            }))
          .on(kOnA2a3)
          .of(kI32)
          .when(to(kF16)),
      Fault("narrowing-rounds-twice", "tcvt", in_lanes(rounded_twice)).of(kF32).when(to(kF16 | kBf16)),
      Fault("conversion-flushes-subnormal-results", "tcvt", in_results(flushed)).of(kF32).when(to(kF16)),
      Fault("conversion-flushes-subnormal-inputs", "tcvt", in_source(0, flushed)).of(kF16),
      Fault("satmode-always-on", "tcvt", decodes("satmode", "OFF", "ON")).when(to(kInts)),
      Fault("satmode-always-off", "tcvt", decodes("satmode", "ON", "OFF")).when(to(kInts)),
      Fault("off-obeyed-without-a-tmp", "tcvt", as_manual()).on(kOnA2a3).when([](const Case& c) {
        return !has_tmp(c) && has(kInts, dst_of(c).type);
      }),
      Fault("unlisted-pair-converts", "tcvt", as_a5()).on(kOnA2a3).when([](const Case& c) {
        return !has(model::conversions_from(c.profile, c.type), dst_of(c).type);
      }),
      Fault("satmode-governs-floats", "tcvt",
            after([](Board& b) { b.machine.saturate = b.instruction.is("satmode", "ON"); }))
          .of(kF32)
          .when(to(kF16 | kBf16)),
      Fault("no-detour-for-infinities", "tcvt",
            in_lanes([](const Element& e) { return std::isinf(e.x()) ? clamped(e.type, e.x()) : e.result; }))
          .of(kFloats)
          .when(to(kI16 | kI8)),
      Fault("nan-converts-to-the-minimum", "tcvt",
            in_lanes([](const Element& e) { return std::isnan(e.x()) ? lowest(e.type) : e.result; }))
          .of(kAnyFloat)
          .when(to(kSigned)),
      Fault("bytes-widen-with-the-other-signedness", "tcvt", with_other_signedness())
          .of(kBytes)
          .when(to(kF16)),
      Fault("negative-i16-wraps-to-u32", "tcvt",
            in_lanes([](const Element& e) { return bits_of(e.type, e.x()); }))
          .on(kOnRegisters)
          .of(kI16)
          .when(to(kU32)),
      Fault("quant-divides-by-the-scale", "tquant", as_manual()),
      Fault("quant-ties-go-away-from-zero", "tquant", quantises([](double x, double scale, double offset) {
              return std::round(f32(f32(x * scale) + offset));
            })),
      Fault("quant-adds-the-offset-after-rounding", "tquant",
            quantises([](double x, double scale, double offset) {
              return std::nearbyint(f32(x * scale)) + std::nearbyint(offset);
            })),
      Fault("dequant-scales-before-subtracting", "tdequant",
            quantises(
                [](double x, double scale, double offset) { return f32(x * scale) - f32(offset * scale); })),
      Fault("first-rows-parameters-serve-all", "tquant tdequant", after(uses_first_parameters)),
  };
}

}  // namespace faults::families::conversions

faults::families::Faults faults::families::conversion_faults() { return conversions::all(); }
