// The products of the cube unit, and the moves that serve it as well as the vector unit. The locations of
// their tiles choose what those do.
#pragma once

#include "instruction.hpp"

namespace tilesim::compat {

// Each of these template arguments stands for one attribute.
inline Attribute mode(int axis) { return choose("grpAxis", axis, {"axis0", "axis1"}); }
inline Attribute mode(pto::AtomicType atomic) {
  return choose("atomicType", atomic, {"atomic_none", "atomic_add"});
}
inline Attribute mode(pto::ReluPreMode relu) {
  return choose("reluPreMode", relu, {"no_relu", "normal_relu"});
}
inline Attribute mode(pto::AccPhase phase) {
  return choose("accPhase", phase, {"unspecified", "1", "partial", "final"});
}
inline Attribute mode(pto::STPhase phase) {
  return choose("stPhase", phase, {"unspecified", "1", "partial", "final"});
}
inline Attribute mode(pto::TInsertMode split) {
  return choose("tinsertMode", split, {"0", "1", "split2", "split4"});
}
inline Attribute mode(pto::AccToVecMode target) {
  return choose("accToVecMode", target,
                {"single_mode_vec0", "single_mode_vec1", "dual_mode_split_m", "dual_mode_split_n"});
}

template <typename... Tiles>
Attribute k_alignment(const Tiles&... tiles) {
  return {
      "tilesim.k_aligned", nullptr,
      (((Tiles::Loc == pto::TileType::Left || Tiles::Loc == pto::TileType::Right) && tiles.GetKAligned()) ||
       ...)};
}

}  // namespace tilesim::compat

// Defines a function whose template arguments are its operands' types and then any modes, and a second that
// takes one more mode before them. TYPES, PARAMETERS, TILES and the operands are lists in brackets.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.
#define TILESIM_LIST(...) __VA_ARGS__
#define TILESIM_NUMBER tilesim::compat::scalar
#define TILESIM_WITH_MODES(NAME, name, TYPES, TILES, PARAMETERS, INS, OUT, ALIGNED)                \
  template <TILESIM_LIST TYPES, auto... modes>                                                     \
  tilesim::compat::IfTiles<TILESIM_LIST TILES> NAME(TILESIM_LIST PARAMETERS, TILESIM_TAIL) {       \
    return TILESIM_ISSUE(name, {TILESIM_LIST INS}, {OUT},                                          \
                         {tilesim::compat::k_alignment ALIGNED, tilesim::compat::mode(modes)...}); \
  }                                                                                                \
  template <auto first, TILESIM_LIST TYPES, auto... modes>                                         \
  tilesim::compat::IfTiles<TILESIM_LIST TILES> NAME(TILESIM_LIST PARAMETERS, TILESIM_TAIL) {       \
    return TILESIM_ISSUE(name, {TILESIM_LIST INS}, {OUT},                                          \
                         {tilesim::compat::k_alignment ALIGNED, tilesim::compat::mode(first),      \
                          tilesim::compat::mode(modes)...});                                       \
  }

#define TILESIM_PRODUCT(NAME, name)                                                                      \
  TILESIM_WITH_MODES(NAME, name, (typename C, typename A, typename B), (C, A, B),                        \
                     (const C& c, const A& a, const B& b), (a, b), c, (a, b))                            \
  TILESIM_WITH_MODES(NAME##_ACC, name ".acc", (typename C, typename A, typename B), (C, A, B),           \
                     (const C& c, const C& old, const A& a, const B& b), (old, a, b), c, (a, b))         \
  TILESIM_WITH_MODES(NAME##_BIAS, name ".bias", (typename C, typename A, typename B, typename E),        \
                     (C, A, B, E), (const C& c, const A& a, const B& b, const E& bias), (a, b, bias), c, \
                     (a, b))

// The three forms have one name. The second tile tells that with an old sum from that with a bias.
#define TILESIM_SCALED_PRODUCT(NAME, name)                                                             \
  TILESIM_WITH_MODES(NAME, name, (typename C, typename A, typename S, typename B, typename U),         \
                     (C, A, S, B, U), (const C& c, const A& a, const S& sa, const B& b, const U& sb),  \
                     (a, sa, b, sb), c, (a, b))                                                        \
  TILESIM_WITH_MODES(                                                                                  \
      NAME, A::Loc == TileType::Acc ? name ".acc" : name ".bias",                                      \
      (typename C, typename A, typename S, typename B, typename U, typename E), (C, A, S, B, U, E),    \
      (const C& c, const A& leader, const S& second, const B& third, const U& fourth, const E& fifth), \
      (leader, second, third, fourth, fifth), c, ())

// Plain, with a word of quantisation, and with a tile of words, which has two names.
#define TILESIM_WINDOW(NAME, name)                                                                       \
  TILESIM_WITH_MODES(NAME, name, (typename D, typename A), (D, A),                                       \
                     (const D& dst, const A& a, std::int64_t row = 0, std::int64_t col = 0),             \
                     (a, TILESIM_NUMBER(row), TILESIM_NUMBER(col)), dst, (dst))                          \
  TILESIM_WITH_MODES(NAME, name, (typename D, typename A), (D, A),                                       \
                     (const D& dst, const A& a, std::uint64_t word, std::int64_t row, std::int64_t col), \
                     (a, TILESIM_NUMBER(row), TILESIM_NUMBER(col), TILESIM_NUMBER(word)), dst, ())       \
  TILESIM_WINDOW_WITH_WORDS(NAME, name)                                                                  \
  TILESIM_WINDOW_WITH_WORDS(NAME##_FP, name)
#define TILESIM_WINDOW_WITH_WORDS(NAME, name)                                                                \
  TILESIM_WITH_MODES(NAME, name, (typename D, typename A, typename F), (D, A, F),                            \
                     (const D& dst, const A& a, const F& words, std::int64_t row = 0, std::int64_t col = 0), \
                     (a, TILESIM_NUMBER(row), TILESIM_NUMBER(col), words), dst, ())
#define TILESIM_MOVE_WITH_WORDS(NAME)                                               \
  TILESIM_WITH_MODES(NAME, "tmov", (typename D, typename A, typename F), (D, A, F), \
                     (const D& dst, const A& a, const F& words), (a, words), dst, ())
// NOLINTEND(bugprone-macro-parentheses)

namespace pto {

// clang-format off
TILESIM_PRODUCT(TMATMUL, "tmatmul")
TILESIM_PRODUCT(TGEMV, "tgemv")
TILESIM_SCALED_PRODUCT(TMATMUL_MX, "tmatmul.mx")
TILESIM_SCALED_PRODUCT(TGEMV_MX, "tgemv.mx")
TILESIM_WITH_MODES(TGET_SCALE_ADDR, "tget_scale_addr", (typename S, typename A), (S, A), (const S& scales, const A& a), (a), scales, ())
TILESIM_WITH_MODES(TMATMUL_ACC, "tmatmul.acc", (typename C, typename A, typename B), (C, A, B),
                   (const C& c, const A& a, const B& b), (c, a, b), c, (a, b))

TILESIM_WINDOW(TEXTRACT, "textract")
TILESIM_WINDOW(TINSERT, "tinsert")

TILESIM_WITH_MODES(TMOV, "tmov", (typename D, typename A), (D, A), (const D& dst, const A& a), (a), dst, (dst))
TILESIM_WITH_MODES(TMOV, "tmov", (typename D, typename A), (D, A),
                   (const D& dst, const A& a, std::uint64_t word), (a, TILESIM_NUMBER(word)), dst, ())
TILESIM_MOVE_WITH_WORDS(TMOV)
TILESIM_MOVE_WITH_WORDS(TMOV_FP)

TILESIM_WITH_MODES(TSTORE, "tstore", (typename A, typename G), (A),
                   (const G& tensor, const A& a), (a), tensor.tilesim_view(), ())
TILESIM_WITH_MODES(TSTORE, "tstore", (typename A, typename G), (A),
                   (const G& tensor, const A& a, std::uint64_t word), (a, TILESIM_NUMBER(word)), tensor.tilesim_view(), ())
TILESIM_WITH_MODES(TSTORE_FP, "tstore", (typename A, typename G, typename F), (A, F),
                   (const G& tensor, const A& a, const F& words), (a, words), tensor.tilesim_view(), ())
// clang-format on

/// Where the scales of the Left or Right tile with this `data()` lie.
template <typename T>
std::uint64_t GetScaleAddr(T* operand) {
  return reinterpret_cast<std::uintptr_t>(operand) / 16;
}

}  // namespace pto

#undef TILESIM_MOVE_WITH_WORDS
#undef TILESIM_WINDOW_WITH_WORDS
#undef TILESIM_WINDOW
#undef TILESIM_SCALED_PRODUCT
#undef TILESIM_PRODUCT
#undef TILESIM_WITH_MODES
#undef TILESIM_NUMBER
#undef TILESIM_LIST
