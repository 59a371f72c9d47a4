// The instructions that follow the general rule: the destination, the sources, a scalar, tmp. Then those that
// compute and have a form of their own.
#pragma once

#include "instruction.hpp"

// Each macro defines one form. A tmp is a source like any other here.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TILESIM_ONE(NAME, name)                                                 \
  template <typename D, typename A>                                             \
  tilesim::compat::IfTiles<D, A> NAME(const D& dst, const A& a, TILESIM_TAIL) { \
    return TILESIM_ISSUE(name, {a}, {dst});                                     \
  }
#define TILESIM_TWO(NAME, name)                                                                \
  template <typename D, typename A, typename B>                                                \
  tilesim::compat::IfTiles<D, A, B> NAME(const D& dst, const A& a, const B& b, TILESIM_TAIL) { \
    return TILESIM_ISSUE(name, {a, b}, {dst});                                                 \
  }
#define TILESIM_THREE(NAME, name)                                                             \
  template <typename D, typename A, typename B, typename C>                                   \
  tilesim::compat::IfTiles<D, A, B, C> NAME(const D& dst, const A& a, const B& b, const C& c, \
                                            TILESIM_TAIL) {                                   \
    return TILESIM_ISSUE(name, {a, b, c}, {dst});                                             \
  }
#define TILESIM_SCALAR(NAME, name)                                                                   \
  template <typename D, typename A>                                                                  \
  tilesim::compat::IfTiles<D, A> NAME(const D& dst, const A& a, typename A::DType x, TILESIM_TAIL) { \
    return TILESIM_ISSUE(name, {a, tilesim::compat::scalar(x)}, {dst});                              \
  }
#define TILESIM_SCALAR_TMP(NAME, name)                                                                \
  template <typename D, typename A, typename T>                                                       \
  tilesim::compat::IfTiles<D, A, T> NAME(const D& dst, const A& a, typename A::DType x, const T& tmp, \
                                         TILESIM_TAIL) {                                              \
    return TILESIM_ISSUE(name, {a, tilesim::compat::scalar(x), tmp}, {dst});                          \
  }
#define TILESIM_PRECISE_ONE(NAME, name, Algorithm)                                   \
  template <auto algorithm = Algorithm::DEFAULT, typename D, typename A>             \
  tilesim::compat::IfTiles<D, A> NAME(const D& dst, const A& a, TILESIM_TAIL) {      \
    return TILESIM_ISSUE(name, {a}, {dst}, {tilesim::compat::precision(algorithm)}); \
  }
#define TILESIM_PRECISE_TWO(NAME, name, Algorithm)                                             \
  template <auto algorithm = Algorithm::DEFAULT, typename D, typename A, typename B>           \
  tilesim::compat::IfTiles<D, A, B> NAME(const D& dst, const A& a, const B& b, TILESIM_TAIL) { \
    return TILESIM_ISSUE(name, {a, b}, {dst}, {tilesim::compat::precision(algorithm)});        \
  }
#define TILESIM_PRECISE_THREE(NAME, name, Algorithm)                                             \
  template <auto algorithm = Algorithm::DEFAULT, typename D, typename A, typename B, typename C> \
  tilesim::compat::IfTiles<D, A, B, C> NAME(const D& dst, const A& a, const B& b, const C& c,    \
                                            TILESIM_TAIL) {                                      \
    return TILESIM_ISSUE(name, {a, b, c}, {dst}, {tilesim::compat::precision(algorithm)});       \
  }
#define TILESIM_PRECISE_SCALAR(NAME, name, Algorithm)                                                \
  template <auto algorithm = Algorithm::DEFAULT, typename D, typename A>                             \
  tilesim::compat::IfTiles<D, A> NAME(const D& dst, const A& a, typename A::DType x, TILESIM_TAIL) { \
    return TILESIM_ISSUE(name, {a, tilesim::compat::scalar(x)}, {dst},                               \
                         {tilesim::compat::precision(algorithm)});                                   \
  }
#define TILESIM_PRECISE_SCALAR_TMP(NAME, name, Algorithm)                                             \
  template <auto algorithm = Algorithm::DEFAULT, typename D, typename A, typename T>                  \
  tilesim::compat::IfTiles<D, A, T> NAME(const D& dst, const A& a, typename A::DType x, const T& tmp, \
                                         TILESIM_TAIL) {                                              \
    return TILESIM_ISSUE(name, {a, tilesim::compat::scalar(x), tmp}, {dst},                           \
                         {tilesim::compat::precision(algorithm)});                                    \
  }
#define TILESIM_WITH_VALUES(NAME, name)                                                           \
  template <typename V, typename I, typename A, typename T>                                       \
  tilesim::compat::IfTiles<V, I, A, T> NAME(const V& val, const I& idx, const A& a, const T& tmp, \
                                            TILESIM_TAIL) {                                       \
    return TILESIM_ISSUE(name, {a, tmp}, {val, idx});                                             \
  }
#define TILESIM_MERGE(NAME, name)                                                                       \
  template <typename V, typename A, typename B, typename I, typename AI, typename BI>                   \
  tilesim::compat::IfTiles<V, A, B, I, AI, BI> NAME(const V& val, const A& a, const B& b, const I& idx, \
                                                    const AI& a_idx, const BI& b_idx, TILESIM_TAIL) {   \
    return TILESIM_ISSUE(name, {a, b, a_idx, b_idx}, {val, idx});                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace pto {

// Generated: the plain elementwise instructions
TILESIM_TWO(TADD, "tadd")
TILESIM_TWO(TSUB, "tsub")
TILESIM_TWO(TMUL, "tmul")
TILESIM_TWO(TMAX, "tmax")
TILESIM_TWO(TMIN, "tmin")
TILESIM_TWO(TAND, "tand")
TILESIM_TWO(TOR, "tor")
TILESIM_SCALAR(TADDS, "tadds")
TILESIM_SCALAR(TMULS, "tmuls")
TILESIM_SCALAR(TMAXS, "tmaxs")
TILESIM_SCALAR(TMINS, "tmins")
TILESIM_ONE(TABS, "tabs")
TILESIM_ONE(TRELU, "trelu")
TILESIM_ONE(TNOT, "tnot")
// End of the plain elementwise instructions

TILESIM_ONE(TNEG, "tneg")
TILESIM_ONE(TPAIRREDUCESUM, "tpairreducesum")
TILESIM_ONE(TCOLMAX, "tcolmax")
TILESIM_ONE(TCOLMIN, "tcolmin")
TILESIM_ONE(TCOLPROD, "tcolprod")
TILESIM_ONE(TROWEXPAND, "trowexpand")
TILESIM_ONE(TCOLEXPAND, "tcolexpand")
TILESIM_ONE(TCOLSUM, "tcolsum")

TILESIM_TWO(TMULADDDST, "tmuladddst")
TILESIM_TWO(TFUSEDMULADD, "tfusedmuladd")
TILESIM_TWO(TFUSEDMULADDRELU, "tfusedmuladdrelu")
TILESIM_TWO(TSUBRELU, "tsubrelu")
TILESIM_TWO(TADDRELUCONV, "taddreluconv")
TILESIM_TWO(TSUBRELUCONV, "tsubreluconv")
TILESIM_TWO(TSHL, "tshl")
TILESIM_TWO(TSHR, "tshr")
TILESIM_TWO(TPARTADD, "tpartadd")
TILESIM_TWO(TPARTMUL, "tpartmul")
TILESIM_TWO(TPARTMAX, "tpartmax")
TILESIM_TWO(TPARTMIN, "tpartmin")
TILESIM_TWO(TCONCAT, "tconcat")
TILESIM_TWO(TGATHERB, "tgatherb")
TILESIM_TWO(TCOLEXPANDADD, "tcolexpandadd")
TILESIM_TWO(TCOLEXPANDSUB, "tcolexpandsub")
TILESIM_TWO(TCOLEXPANDMUL, "tcolexpandmul")
TILESIM_TWO(TCOLEXPANDMAX, "tcolexpandmax")
TILESIM_TWO(TCOLEXPANDMIN, "tcolexpandmin")
TILESIM_TWO(TCOLEXPANDEXPDIF, "tcolexpandexpdif")
TILESIM_TWO(TROWMAX, "trowmax")
TILESIM_TWO(TROWMIN, "trowmin")
TILESIM_TWO(TROWSUM, "trowsum")
TILESIM_TWO(TROWPROD, "trowprod")
TILESIM_TWO(TTRANS, "ttrans")
TILESIM_TWO(TCOLARGMAX, "tcolargmax")
TILESIM_TWO(TCOLARGMIN, "tcolargmin")
TILESIM_TWO(TROWARGMAX, "trowargmax")
TILESIM_TWO(TROWARGMIN, "trowargmin")
TILESIM_TWO(TROWEXPANDADD, "trowexpandadd")
TILESIM_TWO(TROWEXPANDSUB, "trowexpandsub")
TILESIM_TWO(TROWEXPANDMUL, "trowexpandmul")
TILESIM_TWO(TROWEXPANDMAX, "trowexpandmax")
TILESIM_TWO(TROWEXPANDMIN, "trowexpandmin")
TILESIM_TWO(TROWEXPANDEXPDIF, "trowexpandexpdif")
TILESIM_TWO(TSORT32, "tsort32")

TILESIM_THREE(TXOR, "txor")
TILESIM_THREE(TPRELU, "tprelu")
TILESIM_THREE(TDEQUANT, "tdequant")
TILESIM_THREE(TSORT32, "tsort32")
TILESIM_THREE(TGATHER, "tgather")
TILESIM_THREE(TROWEXPANDADD, "trowexpandadd")
TILESIM_THREE(TROWEXPANDSUB, "trowexpandsub")
TILESIM_THREE(TROWEXPANDMUL, "trowexpandmul")
TILESIM_THREE(TROWEXPANDMAX, "trowexpandmax")
TILESIM_THREE(TROWEXPANDMIN, "trowexpandmin")
TILESIM_THREE(TROWEXPANDEXPDIF, "trowexpandexpdif")

TILESIM_SCALAR(TSUBS, "tsubs")
TILESIM_SCALAR(TLRELU, "tlrelu")
TILESIM_SCALAR(TAXPY, "taxpy")
TILESIM_SCALAR(TANDS, "tands")
TILESIM_SCALAR(TORS, "tors")
TILESIM_SCALAR(TSHLS, "tshls")
TILESIM_SCALAR(TSHRS, "tshrs")
TILESIM_SCALAR_TMP(TXORS, "txors")

TILESIM_WITH_VALUES(TCOLARGMAX, "tcolargmax")
TILESIM_WITH_VALUES(TCOLARGMIN, "tcolargmin")
TILESIM_WITH_VALUES(TROWARGMAX, "trowargmax")
TILESIM_WITH_VALUES(TROWARGMIN, "trowargmin")
TILESIM_MERGE(TPARTARGMAX, "tpartargmax")
TILESIM_MERGE(TPARTARGMIN, "tpartargmin")

TILESIM_PRECISE_ONE(TRECIP, "trecip", RecipAlgorithm)
TILESIM_PRECISE_ONE(TSQRT, "tsqrt", SqrtAlgorithm)
TILESIM_PRECISE_ONE(TRSQRT, "trsqrt", RsqrtAlgorithm)
TILESIM_PRECISE_ONE(TEXP, "texp", ExpAlgorithm)
TILESIM_PRECISE_ONE(TLOG, "tlog", LogAlgorithm)
TILESIM_PRECISE_TWO(TDIV, "tdiv", DivAlgorithm)
TILESIM_PRECISE_TWO(TROWEXPANDDIV, "trowexpanddiv", DivAlgorithm)
TILESIM_PRECISE_TWO(TCOLEXPANDDIV, "tcolexpanddiv", DivAlgorithm)
TILESIM_PRECISE_TWO(TRSQRT, "trsqrt", RsqrtAlgorithm)
TILESIM_PRECISE_TWO(TFMOD, "tfmod", FmodAlgorithm)
TILESIM_PRECISE_THREE(TROWEXPANDDIV, "trowexpanddiv", DivAlgorithm)
TILESIM_PRECISE_THREE(TREM, "trem", RemAlgorithm)
TILESIM_PRECISE_THREE(TPOW, "tpow", PowAlgorithm)
TILESIM_PRECISE_SCALAR(TDIVS, "tdivs", DivAlgorithm)
TILESIM_PRECISE_SCALAR(TFMODS, "tfmods", FmodSAlgorithm)
TILESIM_PRECISE_SCALAR_TMP(TREMS, "trems", RemSAlgorithm)
TILESIM_PRECISE_SCALAR_TMP(TPOWS, "tpows", PowAlgorithm)

template <auto algorithm = DivAlgorithm::DEFAULT, typename D, typename A>
tilesim::compat::IfTiles<D, A> TDIVS(const D& dst, typename A::DType x, const A& a, TILESIM_TAIL) {
  return TILESIM_ISSUE("tdivs", {tilesim::compat::scalar(x), a}, {dst},
                       {tilesim::compat::precision(algorithm)});
}

template <typename D, typename A, typename B, typename T>
tilesim::compat::IfTiles<D, A, B, T> TADDDEQRELU(const D& dst, const A& a, const B& b, float scale,
                                                 const T& tmp, TILESIM_TAIL) {
  return TILESIM_ISSUE("tadddeqrelu", {a, b, tilesim::compat::scalar(scale), tmp}, {dst});
}

template <typename D, typename A, typename T>
tilesim::compat::IfTiles<D, A, T> TCOLSUM(const D& dst, const A& a, const T& tmp, bool is_binary,
                                          TILESIM_TAIL) {
  return TILESIM_ISSUE("tcolsum", {a, tmp}, {dst}, {{"isBinary", is_binary ? "true" : "false"}});
}

template <typename D, typename A, typename B>
tilesim::compat::IfTiles<D, A, B> TCMP(const D& dst, const A& a, const B& b, CmpMode mode, TILESIM_TAIL) {
  return TILESIM_ISSUE("tcmp", {a, b}, {dst}, {tilesim::compat::comparison(mode)});
}

template <typename D, typename A>
tilesim::compat::IfTiles<D, A> TCMPS(const D& dst, const A& a, typename A::DType x, CmpMode mode,
                                     TILESIM_TAIL) {
  return TILESIM_ISSUE("tcmps", {a, tilesim::compat::scalar(x)}, {dst}, {tilesim::compat::comparison(mode)});
}

template <typename D, typename A, typename B>
tilesim::compat::IfTiles<D, A, B> TCMPS(const D& dst, const A& a, const B& first, CmpMode mode,
                                        TILESIM_TAIL) {
  return TILESIM_ISSUE("tcmps", {a, first}, {dst}, {tilesim::compat::comparison(mode)});
}

template <typename D, typename M, typename A, typename B, typename T>
tilesim::compat::IfTiles<D, M, A, B, T> TSEL(const D& dst, const M& mask, const A& a, const B& b,
                                             const T& tmp, TILESIM_TAIL) {
  return TILESIM_ISSUE("tsel", {mask, a, b, tmp}, {dst});
}

template <typename D, typename M, typename A, typename T>
tilesim::compat::IfTiles<D, M, A, T> TSELS(const D& dst, const M& mask, const A& a, const T& tmp,
                                           typename A::DType x, TILESIM_TAIL) {
  return TILESIM_ISSUE("tsels", {mask, a, tmp, tilesim::compat::scalar(x)}, {dst});
}

}  // namespace pto

#undef TILESIM_ONE
#undef TILESIM_TWO
#undef TILESIM_THREE
#undef TILESIM_SCALAR
#undef TILESIM_SCALAR_TMP
#undef TILESIM_PRECISE_ONE
#undef TILESIM_PRECISE_TWO
#undef TILESIM_PRECISE_THREE
#undef TILESIM_PRECISE_SCALAR
#undef TILESIM_PRECISE_SCALAR_TMP
#undef TILESIM_WITH_VALUES
#undef TILESIM_MERGE
