#pragma once

#include "../common/type.hpp"
#include "calls.hpp"

namespace pto {

inline constexpr int DYNAMIC = -1;

namespace TileConfig {
inline constexpr int fractalABSize = 512;
inline constexpr int fractalCSize = 1024;
inline constexpr int fractalMxSize = 32;
}

template <typename T>
constexpr PadValue PadValueCustom(T value) {
  static_assert(sizeof(T) <= 4 || std::is_integral_v<T>,
                "a custom pad is a float, a 16-bit float or an integer");
  using Bits = std::conditional_t<
      sizeof(T) == 1, std::uint8_t,
      std::conditional_t<sizeof(T) == 2, std::uint16_t,
                         std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;
  return static_cast<PadValue>(static_cast<std::uint64_t>(PadValue::CustomBase) +
                               static_cast<std::uint32_t>(__builtin_bit_cast(Bits, value)));
}

constexpr std::uint32_t getCustomPadBits(PadValue pad) { return static_cast<std::uint32_t>(pad); }

/// A value: an address and valid extents. A copy names the same bytes.
template <TileType location, typename Element, int rows, int cols, BLayout outer = BLayout::RowMajor,
          int valid_rows = rows, int valid_cols = cols, SLayout inner = SLayout::NoneBox,
          int fractal = TileConfig::fractalABSize, PadValue pad = PadValue::Null,
          CompactMode compact = CompactMode::Null>
class Tile {
  using Site = tilesim::compat::Site;

 public:
  using DType = Element;
  using TileDType = Element*;
  static constexpr TileType Loc = location;
  static constexpr int Rows = rows;
  static constexpr int Cols = cols;
  static constexpr int Numel = rows * cols;
  static constexpr int ValidRow = valid_rows;
  static constexpr int ValidCol = valid_cols;
  static constexpr BLayout BFractal = outer;
  static constexpr SLayout SFractal = inner;
  static constexpr int SFractalSize = fractal;
  static constexpr PadValue PadVal = pad;
  static constexpr CompactMode Compact = compact;
  static constexpr bool isRowMajor = outer == BLayout::RowMajor;
  static constexpr bool isBoxedLayout = inner != SLayout::NoneBox;
  static constexpr int RowStride = isRowMajor ? cols : 1;
  static constexpr int ColStride = isRowMajor ? 1 : rows;

  static_assert(rows > 0 && cols > 0, "a tile's rows and columns must be positive");
  static_assert(valid_rows >= DYNAMIC && valid_rows <= rows && valid_cols >= DYNAMIC && valid_cols <= cols,
                "a static valid extent must not exceed the tile");
  static_assert(isBoxedLayout || (isRowMajor ? cols : rows) * sizeof(Element) % 32 == 0,
                "an unboxed row, or column if column-major, must be a multiple of 32 bytes");
  static_assert(fractal == 32 || fractal == 512 || fractal == 1024,
                "the fractal size must be 32, 512 or 1024");

  Tile(Site site = Site::here()) : tilesim_state(facts, valid_rows, valid_cols, site) {}
  template <typename N, std::enable_if_t<std::is_convertible_v<N, unsigned>, int> = 0>
  Tile(N extent, Site site = Site::here()) : Tile(site) {
    static_assert((valid_rows == DYNAMIC) != (valid_cols == DYNAMIC),
                  "one argument needs exactly one dynamic extent");
    (valid_rows == DYNAMIC ? tilesim_state.valid_rows : tilesim_state.valid_cols) =
        static_cast<unsigned>(extent);
  }
  template <typename R, typename C, std::enable_if_t<std::is_convertible_v<C, unsigned>, int> = 0>
  Tile(R row_count, C col_count, Site site = Site::here()) : Tile(site) {
    SetValidShape(static_cast<unsigned>(row_count), static_cast<unsigned>(col_count));
  }

  template <int fixed = valid_rows, std::enable_if_t<fixed != DYNAMIC, int> = 0>
  static constexpr unsigned GetValidRow() {
    return fixed;
  }
  template <int fixed = valid_rows, std::enable_if_t<fixed == DYNAMIC, int> = 0>
  unsigned GetValidRow() const {
    return static_cast<unsigned>(tilesim_state.valid_rows);
  }
  template <int fixed = valid_cols, std::enable_if_t<fixed != DYNAMIC, int> = 0>
  static constexpr unsigned GetValidCol() {
    return fixed;
  }
  template <int fixed = valid_cols, std::enable_if_t<fixed == DYNAMIC, int> = 0>
  unsigned GetValidCol() const {
    return static_cast<unsigned>(tilesim_state.valid_cols);
  }

  void SetValidRow(unsigned count) {
    static_assert(valid_rows == DYNAMIC, "only dynamic valid rows can be set");
    tilesim_state.valid_rows = count;
  }
  void SetValidCol(unsigned count) {
    static_assert(valid_cols == DYNAMIC, "only dynamic valid columns can be set");
    tilesim_state.valid_cols = count;
  }
  void SetValidShape(unsigned row_count, unsigned col_count) {
    SetValidRow(row_count);
    SetValidCol(col_count);
  }

  Element GetValue(std::int64_t index, Site site = Site::here()) const {
    const std::uint64_t bits =
        tilesim::compat::issue({site}, "tgetval", {*this, tilesim::compat::scalar(index)}, {});
    Element value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof value);
    return value;
  }
  void SetValue(std::int64_t index, Element value, Site site = Site::here()) const {
    tilesim::compat::issue({site}, "tsetval",
                           {tilesim::compat::scalar(index), tilesim::compat::scalar(value)}, {*this});
  }

  /// On a2a3, an f32 Left tile then has its rows of boxes a multiple of 16 columns apart.
  void SetKAligned(bool is_aligned) { is_k_aligned_ = is_aligned; }
  bool GetKAligned() const { return is_k_aligned_; }
  /// These two switch the HF32 mode of the whole core.
  void SetMadTF32Mode(RoundMode mode = RoundMode::CAST_ROUND, Site site = Site::here()) const {
    tilesim::compat::set_hf32(true, static_cast<int>(mode), site);
  }
  void ResetMadMode(Site site = Site::here()) const { tilesim::compat::set_hf32(false, 0, site); }

  /// Its numeric value is its address on the chip. It points to nothing on the host.
  TileDType data(Site site = Site::here()) const {
    return reinterpret_cast<TileDType>(
        tilesim::compat::address_of(tilesim_state, site));  // NOLINT(performance-no-int-to-ptr)
  }

  tilesim::compat::TileState tilesim_state;

 private:
  static constexpr tilesim::compat::TileFacts facts = {static_cast<int>(location),
                                                       tilesim::compat::type_of<Element>(),
                                                       sizeof(Element),
                                                       rows,
                                                       cols,
                                                       valid_rows,
                                                       valid_cols,
                                                       static_cast<int>(outer),
                                                       static_cast<int>(inner),
                                                       fractal,
                                                       static_cast<std::uint64_t>(pad),
                                                       static_cast<int>(compact)};

  bool is_k_aligned_ = false;
};

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 2201
#define TILESIM_LEFT_ORDER BLayout::RowMajor
#else
#define TILESIM_LEFT_ORDER BLayout::ColMajor
#endif
#define TILESIM_ALIASES(NAME, location, outer, inner, fractal)                                         \
  template <typename T, int rows, int cols, int valid_rows = rows, int valid_cols = cols>              \
  using Tile##NAME =                                                                                   \
      Tile<TileType::location, T, rows, cols, outer, valid_rows, valid_cols, SLayout::inner, fractal>; \
  template <typename T, int rows, int cols, int valid_rows = rows, int valid_cols = cols>              \
  using Tile##NAME##Compact = Tile<TileType::location, T, rows, cols, outer, valid_rows, valid_cols,   \
                                   SLayout::inner, fractal, PadValue::Null, CompactMode::Normal>;

TILESIM_ALIASES(Left, Left, TILESIM_LEFT_ORDER, RowMajor, TileConfig::fractalABSize)
TILESIM_ALIASES(Right, Right, BLayout::RowMajor, ColMajor, TileConfig::fractalABSize)
TILESIM_ALIASES(Acc, Acc, BLayout::ColMajor, RowMajor, TileConfig::fractalCSize)
TILESIM_ALIASES(LeftScale, ScaleLeft, BLayout::RowMajor, RowMajor, TileConfig::fractalMxSize)
TILESIM_ALIASES(RightScale, ScaleRight, BLayout::ColMajor, ColMajor, TileConfig::fractalMxSize)

#undef TILESIM_ALIASES
#undef TILESIM_LEFT_ORDER

template <typename T, typename = void>
inline constexpr bool is_tile_data_v = false;
template <typename T>
inline constexpr bool is_tile_data_v<T, std::void_t<decltype(T::tilesim_state)>> = true;

}  // namespace pto
