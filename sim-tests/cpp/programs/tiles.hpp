// Short names and scalar access for the kernels of the test programs.
#pragma once

#include <cmath>
#include <initializer_list>
#include <pto/pto-inst.hpp>

template <class T, int R, int C, int ValidR = R, int ValidC = C, pto::PadValue Pad = pto::PadValue::Null>
using Vec = pto::Tile<pto::TileType::Vec, T, R, C, pto::BLayout::RowMajor, ValidR, ValidC,
                      pto::SLayout::NoneBox, 512, Pad>;

template <class T, int R, int ValidR = R>
using Column = pto::Tile<pto::TileType::Vec, T, R, 1, pto::BLayout::ColMajor, ValidR, 1>;

template <class T, int R, int C>
using Dense = pto::GlobalTensor<T, pto::Shape<1, 1, 1, R, C>, pto::Stride<R * C, R * C, R * C, C, 1>>;

// Puts the tiles 4 KiB apart, from address 0.
template <class... Tiles>
AICORE void place(Tiles&... tiles) {
  unsigned slot = 0;
  (pto::TASSIGN(tiles, 4096 * slot++), ...);
}

// Sets physical element i to value(i), ordered against every pipe.
template <class TileT, class F>
AICORE void generate(TileT& tile, F value) {
  pipe_barrier(PIPE_ALL);
  for (int i = 0; i < TileT::Rows * TileT::Cols; ++i)
    tile.SetValue(i, static_cast<typename TileT::DType>(value(i)));
  pipe_barrier(PIPE_ALL);
}

// Sets the first physical elements, and zeroes the rest.
template <class TileT>
AICORE void put(TileT& tile, std::initializer_list<double> values) {
  generate(tile, [&](int i) { return i < static_cast<int>(values.size()) ? values.begin()[i] : 0.0; });
}

// Whether the physical elements from `at` on have these values, ordered against every pipe.
template <class TileT>
AICORE bool holds(TileT& tile, std::initializer_list<double> values, int at = 0, double tolerance = 0) {
  pipe_barrier(PIPE_ALL);
  bool same = true;
  for (double want : values) same &= std::fabs(static_cast<double>(tile.GetValue(at++)) - want) <= tolerance;
  pipe_barrier(PIPE_ALL);
  return same;
}
