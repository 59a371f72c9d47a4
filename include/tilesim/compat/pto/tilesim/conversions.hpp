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
