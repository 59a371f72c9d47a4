// A small straight-line program, reduced to what matters for ordering.
#pragma once

#include <bitset>
#include <string>
#include <vector>

namespace interleavings {

enum class Chip { a2a3, a5 };

enum class Pipe { s, v, mte2, mte3, all };

enum class Kind { access, set, wait, barrier, acquire, release };

/// One bit per byte: the start of the UB, then the global buffers. In a program of large tiles, which all
/// start on a repeat, a bit of the UB stands for a repeat.
inline constexpr int repeat_bytes = 256;
inline constexpr int ub_window_bytes = 512;
inline constexpr int buffer_bytes = 256;
inline constexpr int buffer_count = 2;
using ByteSet = std::bitset<ub_window_bytes + buffer_count * buffer_bytes>;

struct Flag {
  Pipe from = Pipe::s;
  Pipe to = Pipe::s;
  int id = 0;

  auto operator<=>(const Flag&) const = default;
};

struct Op {
  Kind kind = Kind::access;
  Pipe pipe = Pipe::s;
  std::string text;
  Flag flag = {};  ///< Of a set or a wait.
  int token = 0;   ///< Of an acquire or a release.
  ByteSet reads = {};
  ByteSet writes = {};
  bool uses_flag_inside = false;  ///< Flag 0 between V and S.
  std::vector<ByteSet> sources =
      {};                ///< Of a vector instruction on large tiles, no two of which have the same bytes.
  bool is_long = false;  ///< Its result is static, has no gaps and fills 16 repeats.
};

struct Program {
  Chip chip = Chip::a2a3;
  std::string declarations;
  std::vector<Op> ops;
};

/// `as_event` picks the spelling with operation classes, where the pipes have one.
Op set_flag(const Flag& flag, bool as_event = false);
Op wait_flag(const Flag& flag, bool as_event = false);
Op barrier(Pipe pipe, bool as_event = false);
Op get_buf(Pipe pipe, int token, bool as_event = false);
Op rls_buf(Pipe pipe, int token, bool as_event = false);

/// PTO IR for a function of the pointers `%g0` and `%g1`.
std::string to_trace(const Program& program);

}  // namespace interleavings
