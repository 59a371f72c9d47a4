// A small mixed kernel, as the list of ops that each of its cores runs.
#pragma once

#include <string>
#include <vector>

namespace interleavings::cores {

enum class Pipe { s, v, mte1, mte2, mte3, fix };
inline constexpr int pipe_count = 6;

enum class Kind {
  load,
  store,
  set,  ///< Of a device flag.
  wait,
  set_intra,
  wait_intra,
  hand_over,  ///< A `set_flag` from `pipe` to `to`, and its `wait_flag`.
  drain,      ///< A barrier on all pipes.
  sync_vectors,
  sync_cubes,
  sync_mixed,
  push,
  pop,
  use,  ///< Reads the tile of the latest pop.
  free,
};

/// Picks one of two parts by the number of the core or block that runs the op.
enum class Whose { own, other, first };

/// Global memory is a row of cells. Each has 16 rows for each block, and those have a half for each vector
/// core. The cube core always takes both halves.
struct Place {
  int cell = 0;
  Whose block = Whose::own;
  Whose half = Whose::own;

  bool operator==(const Place&) const = default;
};
inline constexpr int cell_count = 4;
inline constexpr int cell_rows = 32;

struct Op {
  Kind kind = Kind::drain;
  Pipe pipe = Pipe::s;  ///< Of a set, a wait or a hand-over.
  int id = 0;
  int mode = 2;
  Place place = {};
  Pipe to = Pipe::s;

  bool operator==(const Op&) const = default;
};
using Ops = std::vector<Op>;

/// It takes the flags from 0 to 3 at most, so a program's own ids start above them.
struct Fifo {
  int direction = 0;  ///< 1 is from cube to vector, 2 the reverse and 3 both. With 0 there is no FIFO.
  int slots = 2;
  int split = 1;             ///< 0 or 1.
  bool shares_ring = false;  ///< On a2a3, all blocks are given one ring.
};
inline constexpr int first_own_id = 4;
inline constexpr int slot_bytes = 1024;

struct Program {
  bool is_a5 = false;
  bool is_manual = false;
  int blocks = 1;
  Fifo fifo = {};
  std::vector<Ops> cores = std::vector<Ops>(3);  ///< For each block: the cube core, then the vector cores.
};

inline bool is_cube(int core) { return core % 3 == 0; }
inline int block_of(int core) { return core / 3; }
inline int lane_of(int core) { return core % 3 - 1; }

/// The program as PTO IR. Its arguments are `g`, the cells; `a`, 16 x 16 f16; and `ring`.
std::string to_trace(const Program& program);

}  // namespace interleavings::cores
