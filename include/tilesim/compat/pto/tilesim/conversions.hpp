#pragma once

#include "instruction.hpp"

namespace tilesim::compat {

/// Without the argument, six pairs wrap and the others clamp.
template <typename D, typename A>
constexpr pto::SaturationMode usual_saturation() {
  constexpr Type from = type_of<typename A::DType>();
  constexpr Type to = type_of<typename D::DType>();
  const bool wraps = (to == Type::i16 && (from == Type::f32 || from == Type::f16 || from == Type::i32)) ||
                     (from == Type::f16 && to <= Type::u8) || (from == Type::i64 && to == Type::i32);
  return wraps ? pto::SaturationMode::OFF : pto::SaturationMode::ON;
}

inline pto::RecordEvent convert(const Tail& tail, bool sets_control, std::initializer_list<Operand> ins,
                                const Operand& dst, pto::RoundMode mode, pto::SaturationMode saturation) {
  if (!sets_control) refuse("TCVT<false>, which leaves the saturation to the control register,", tail.site);
  issue(tail, "tcvt", ins, {dst},
        {choose("rmode", mode, {"NONE", "RINT", "ROUND", "FLOOR", "CEIL", "TRUNC", "ODD"}),
         choose("satmode", saturation, {"ON", "OFF"})});
  return {};
}

/// A pointer to any tile, or null.
struct OptionalTile {
  OptionalTile(std::nullptr_t /*none*/) {}
  template <typename Tile>
  OptionalTile(const Tile* tile) : state(tile == nullptr ? nullptr : &tile->tilesim_state) {}

  const TileState* state = nullptr;
};

inline pto::RecordEvent quantise(const Tail& tail, pto::QuantType type, std::initializer_list<Operand> ins,
                                 std::initializer_list<Operand> outs) {
  issue(tail, "tquant", ins, outs,
        {choose("quant_type", type, {"MXFP8", "MXFP4_E2M1", "INT8_SYM", "INT8_ASYM"})});
  return {};
}

}  // namespace tilesim::compat

namespace pto {

template <bool sets_control = true, typename D, typename A>
tilesim::compat::IfTiles<D, A> TCVT(const D& dst, const A& a, RoundMode mode, TILESIM_TAIL) {
  return tilesim::compat::convert({site, {e1, e2, e3}}, sets_control, {a}, dst, mode,
                                  tilesim::compat::usual_saturation<D, A>());
}

template <bool sets_control = true, typename D, typename A>
tilesim::compat::IfTiles<D, A> TCVT(const D& dst, const A& a, RoundMode mode, SaturationMode saturation,
                                    TILESIM_TAIL) {
  return tilesim::compat::convert({site, {e1, e2, e3}}, sets_control, {a}, dst, mode, saturation);
}

template <bool sets_control = true, typename D, typename A, typename T>
tilesim::compat::IfTiles<D, A, T> TCVT(const D& dst, const A& a, const T& tmp, RoundMode mode, TILESIM_TAIL) {
  return tilesim::compat::convert({site, {e1, e2, e3}}, sets_control, {a, tmp}, dst, mode,
                                  tilesim::compat::usual_saturation<D, A>());
}

template <bool sets_control = true, typename D, typename A, typename T>
tilesim::compat::IfTiles<D, A, T> TCVT(const D& dst, const A& a, const T& tmp, RoundMode mode,
                                       SaturationMode saturation, TILESIM_TAIL) {
  return tilesim::compat::convert({site, {e1, e2, e3}}, sets_control, {a, tmp}, dst, mode, saturation);
}

enum class QuantScaleAlg : std::uint8_t { OCP, NV };
enum class MxQuantAlg : std::uint8_t { OcpMxFp8E4M3, NvMxFp8E4M3, OcpMxFp4E2M1, NvMxFp4E2M1, Hif4 };

template <int axis, MxQuantAlg algorithm, bool interleaves = false, typename D, typename A, typename E,
          typename M, typename S>
tilesim::compat::IfTiles<D, A, E, M, S> TQUANT(const D& dst, const A& a, E* exponents, M* maxima, S* scalings,
                                               TILESIM_TAIL) {
  using tilesim::compat::choose;
  return TILESIM_ISSUE(
      "tquant.mx", {a}, {dst, *exponents, *maxima, *scalings},
      {choose("quant_type", algorithm, {"MXFP8", "MXFP8", "MXFP4_E2M1", "MXFP4_E2M1", "Hif4"}),
       choose("quantScaleAlg", algorithm, {"ocp", "nv", "ocp", "nv", "ocp"}),
       choose("grpAxis", axis, {"axis0", "axis1"}),
       {"interleave", interleaves ? "true" : "false"}});
}

template <QuantType type, typename D, typename A, typename E, typename M, typename S,
          QuantScaleAlg algorithm = QuantScaleAlg::OCP>
tilesim::compat::IfTiles<D, A, E, M, S> TQUANT(const D& dst, const A& a, E* exponents, M* maxima, S* scalings,
                                               TILESIM_TAIL) {
  static_assert(type == QuantType::MXFP8 || type == QuantType::MXFP4_E2M1,
                "this form of TQUANT is for the MX types");
  return TQUANT<1, static_cast<MxQuantAlg>(2 * static_cast<int>(type) + static_cast<int>(algorithm))>(
      dst, a, exponents, maxima, scalings, e1, e2, e3, site);
}

template <QuantType type, typename D, typename A, typename P>
tilesim::compat::IfTiles<D, A, P> TQUANT(const D& dst, const A& a, const P& scale,
                                         tilesim::compat::OptionalTile offset = nullptr, TILESIM_TAIL) {
  if (offset.state == nullptr)
    return tilesim::compat::quantise({site, {e1, e2, e3}}, type, {a, scale}, {dst});
  return tilesim::compat::quantise({site, {e1, e2, e3}}, type, {a, scale, *offset.state}, {dst});
}

template <QuantType type, typename D, typename A, typename P, typename T>
tilesim::compat::IfTiles<D, A, P, T> TQUANT(const D& dst, const A& a, const P& scale, const T& tmp,
                                            tilesim::compat::OptionalTile offset = nullptr, TILESIM_TAIL) {
  if (offset.state == nullptr)
    return tilesim::compat::quantise({site, {e1, e2, e3}}, type, {a, scale}, {dst, tmp});
  return tilesim::compat::quantise({site, {e1, e2, e3}}, type, {a, scale, *offset.state}, {dst, tmp});
}

}  // namespace pto
