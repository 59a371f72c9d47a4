// A plain model of a board that runs one case, with a place to go wrong at every stage.
#pragma once

#include <functional>

#include "faults/case.hpp"

namespace faults {

/// What the device holds for one column while it walks down the rows.
struct Lane {
  Bits best = 0;
  int index = 0;
  int counter = 0;
};

/// One comparison of a row with the best so far.
struct Step {
  const Case& c;
  int row = 0;
  int col = 0;
  Lane lane;
  Bits next = 0;
  Rank best_rank;
  Rank next_rank;
  bool take = false;  ///< Whether the index moves to this row.

  [[nodiscard]] bool tie() const { return best_rank && best_rank == next_rank; }
  [[nodiscard]] bool unordered() const { return !best_rank || !next_rank; }
  [[nodiscard]] Bits selected() const { return take ? next : lane.best; }
};

/// Each member that is set replaces one stage of the healthy board.
struct Defect {
  std::function<int(const Case&)> rows = nullptr;
  std::function<int(const Case&)> cols = nullptr;
  std::function<int(const Case&, int row, int col)> offset_elems = nullptr;
  /// `stale` is what the same lane held at the end of the previous chunk. Not asked in the first chunk.
  std::function<Lane(const Case&, int col, Lane fresh, Lane stale)> restart = nullptr;
  std::function<Bits(const Case&, Bits row0)> first_best = nullptr;
  std::function<Rank(const Format&, Bits)> rank = nullptr;
  std::function<bool(const Step&)> skip = nullptr;
  std::function<bool(const Step&)> take = nullptr;
  std::function<Bits(const Step&, Bits healthy)> best = nullptr;
  std::function<std::int64_t(const Case&, int row)> index = nullptr;
  std::function<Bits(const Case&, Bits best)> value = nullptr;
  /// The column that a result lands in, or `nowhere`.
  std::function<int(const Case&, int col)> index_col = nullptr;
  std::function<int(const Case&, int col)> value_col = nullptr;
};

inline constexpr int nowhere = -1;

/// What the saturating mode makes of an f16 result.
Bits saturated(Bits x);

/// Unwritten outputs are zero, which is the hardest for a suite: it looks like a win for row 0.
Dump run_board(const Case& c, const Defect& defect = {});

/// The bits of a NaN that the memory algorithm returns are not known, so there all NaNs are alike.
bool matches_golden(const Case& c, const Dump& dump);

}  // namespace faults
