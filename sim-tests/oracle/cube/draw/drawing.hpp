// Seeded random kernels for the cube. They are all legal, though not all are sensible.
#pragma once

#include <functional>

#include "oracle/cube/script.hpp"
#include "oracle/random.hpp"

namespace oracle::cube {

Script draw_kernel(std::uint64_t seed);

enum class Numbers {
  small_integers,  ///< Their sums are exact.
  wide_integers,   ///< Their sums need about 24 bits, so only some are exact.
  ordinary,
  rare_specials,
  specials,
  tiny,  ///< Their products are about as large as the smallest normal number.
  huge,  ///< Their sums overflow about half of the time.
};

/// The state of one draw, and the choices that all its parts share.
struct Drawing {
  explicit Drawing(std::uint64_t seed);

  bool is_a5() const { return script.chip().is_a5; }
  /// Whether to make a mistake that is still legal, such as a pitch that the next instruction does not use.
  bool slips(int percent) { return is_sloppy && random.percent(percent); }
  /// From 1 to the limit, and often next to the edge of a box.
  int extent(int limit);
  /// Gives a tile an address with room for `bytes`, which by default are its own. Tiles often overlap.
  void place(Tile& tile, int bytes = 0);
  Bits element(Type type);

  /// A window of these sizes into a new dense tensor, which is larger by at least `margins`.
  /// The tensor's innermost extent is a multiple of `step`.
  View view(Type type, Form form, const std::vector<int>& sizes, const std::vector<int>& margins = {},
            int step = 1);
  /// A new ND tile of one row in Mat, loaded with `count` elements from `next`.
  Tile loaded_row(Type type, int cols, int count, const std::function<Bits()>& next);

  Random random;
  Script script;
  Numbers numbers;
  bool is_sloppy;
};

/// The extents of the NZ view that matches a tile's valid region.
std::vector<int> nz_sizes(Drawing& drawing, const Tile& tile, int width);

/// Brings data into the valid region of an NZ or ZN tile, in any of the ways that lead there.
void fill_boxed(Drawing& drawing, const Tile& tile);
/// A few loads, fills and stores of Mat tiles.
void draw_mat_traffic(Drawing& drawing);

/// One or more products into one Acc, which it returns. The first takes its Left from `source`, if given.
Tile draw_products(Drawing& drawing, const std::optional<Tile>& source);

/// One instruction that reads the Acc. If it writes to Mat, that tile is returned.
std::optional<Tile> draw_drain(Drawing& drawing, Tile acc);

}  // namespace oracle::cube
