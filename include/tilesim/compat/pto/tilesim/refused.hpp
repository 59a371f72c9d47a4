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

#define TILESIM_REFUSE_INTRINSIC(NAME)                                            \
  template <typename... Types, typename... Rest>                                  \
  void NAME(tilesim::compat::Located first, const Rest&... /*rest*/) {            \
    tilesim::compat::refuse(#NAME ", which lies below the PTO API,", first.site); \
  }

TILESIM_REFUSE_INTRINSIC(copy_gm_to_ubuf)
TILESIM_REFUSE_INTRINSIC(copy_ubuf_to_gm)
TILESIM_REFUSE_INTRINSIC(copy_ubuf_to_ubuf)
TILESIM_REFUSE_INTRINSIC(vector_dup)
TILESIM_REFUSE_INTRINSIC(set_ctrl)
TILESIM_REFUSE_INTRINSIC(vconv_f162s4)
TILESIM_REFUSE_INTRINSIC(vconv_f162s4a)
TILESIM_REFUSE_INTRINSIC(vconv_f162s4c)
TILESIM_REFUSE_INTRINSIC(vconv_f162s4f)
TILESIM_REFUSE_INTRINSIC(vconv_f162s4r)
TILESIM_REFUSE_INTRINSIC(vconv_f162s4z)

inline void set_mask_count(tilesim::compat::Site site = tilesim::compat::Site::here()) {
  tilesim::compat::refuse("set_mask_count, which lies below the PTO API,", site);
}

inline std::int64_t get_ctrl(tilesim::compat::Site site = tilesim::compat::Site::here()) {
  return tilesim::compat::refuse("get_ctrl, which lies below the PTO API,", site), 0;
}

inline std::int64_t get_coreid(tilesim::compat::Site site = tilesim::compat::Site::here()) {
  return tilesim::compat::refuse("get_coreid", site), 0;
}

template <typename Pointer>
Pointer __cce_get_tile_ptr(Pointer pointer) {  // NOLINT(bugprone-reserved-identifier)
  return pointer;
}

namespace pto {

template <int... options>
std::uint8_t TSYNC_CVID(int /*block*/ = 0, void* /*buffer*/ = nullptr,
                        tilesim::compat::Site site = tilesim::compat::Site::here()) {
  return tilesim::compat::refuse("TSYNC_CVID", site), 0;
}

template <int... extents>
struct ConvTileShape {};

/// To an instruction it is a tile of a location that is not modelled, and is refused as one.
template <TileType location, typename Element, int bytes, Layout stated, typename Extents>
struct ConvTile : Tile<TileType::Ctrl, Element, 1, 32> {
  using ShapeType = Extents;
  static constexpr TileType Loc = location;
  static constexpr Layout layout = stated;
  static constexpr int bufferSize = bytes;

  template <typename... Values>
  explicit ConvTile(Values... /*extents*/) {}
};

TILESIM_REFUSE_INTRINSIC(SetContinuousMask)
TILESIM_REFUSE(TIMG2COL)
TILESIM_REFUSE(SETFMATRIX)
TILESIM_REFUSE(SET_IMG2COL_RPT)
TILESIM_REFUSE(SET_IMG2COL_PADDING)
TILESIM_REFUSE(TADDC)
TILESIM_REFUSE(TADDSC)
TILESIM_REFUSE(TSUBC)
TILESIM_REFUSE(TSUBSC)
TILESIM_REFUSE(TADDRELU)

}  // namespace pto

#undef TILESIM_REFUSE_INTRINSIC
#undef TILESIM_REFUSE
