// Instructions that are out of reach. A call compiles, so that the file's other kernels can run, and is
// refused by name when it is reached.
#pragma once

#include "instruction.hpp"

namespace tilesim::compat {

/// Any argument, with the line that passes it.
struct Located {
  template <typename Any>
  Located(const Any& /*argument*/, Site at = Site::here()) : site(at) {}

  Site site;
};

}  // namespace tilesim::compat

// The template arguments may be types or values.
#define TILESIM_REFUSE(NAME)                                                  \
  template <typename... Types, typename... Rest>                              \
  RecordEvent NAME(tilesim::compat::Located first, const Rest&... /*rest*/) { \
    return tilesim::compat::refuse(#NAME, first.site), RecordEvent{};         \
  }                                                                           \
  template <auto value, typename... Types, typename... Rest>                  \
  RecordEvent NAME(tilesim::compat::Located first, const Rest&... /*rest*/) { \
    return tilesim::compat::refuse(#NAME, first.site), RecordEvent{};         \
  }

namespace pto {

TILESIM_REFUSE(TADDC)
TILESIM_REFUSE(TADDSC)
TILESIM_REFUSE(TSUBC)
TILESIM_REFUSE(TSUBSC)
TILESIM_REFUSE(TADDRELU)
TILESIM_REFUSE(THISTOGRAM)
TILESIM_REFUSE(TRANDOM)
TILESIM_REFUSE(TMATMUL)
TILESIM_REFUSE(TMATMUL_ACC)
TILESIM_REFUSE(TMATMUL_BIAS)
TILESIM_REFUSE(TMATMUL_MX)
TILESIM_REFUSE(TGEMV)
TILESIM_REFUSE(TPUSH)
TILESIM_REFUSE(TPOP)
TILESIM_REFUSE(TFREE)
TILESIM_REFUSE(TALLOC)

template <typename D, typename A, typename T>
tilesim::compat::IfTiles<D, A, T> TMOV(const D& /*dst*/, const A& /*a*/, const T& /*third*/, TILESIM_TAIL) {
  TSYNC(e1, e2, e3, {}, site);
  return tilesim::compat::refuse("TMOV with a third tile, which converts fractal layouts,", site),
         RecordEvent{};
}

template <typename A, typename B, typename AI, typename BI, typename... Rest>
tilesim::compat::IfTiles<A, B, AI, BI> TCONCAT(tilesim::compat::Located dst, const A& /*a*/, const B& /*b*/,
                                               const AI& /*a_counts*/, const BI& /*b_counts*/,
                                               const Rest&... /*rest*/) {
  return tilesim::compat::refuse("TCONCAT with tiles of counts", dst.site), RecordEvent{};
}

template <auto... options, typename A, typename E, typename M, typename... Rest>
tilesim::compat::IfTiles<A, E, M> TQUANT(tilesim::compat::Located dst, const A& /*a*/, E* /*exponents*/,
                                         M* /*maxima*/, const Rest&... /*rest*/) {
  return tilesim::compat::refuse("TQUANT to an MX type", dst.site), RecordEvent{};
}

}  // namespace pto

#undef TILESIM_REFUSE
