// The public API of tilesim. The library never prints, exits or touches a file, and has no global state, so
// calls may run in parallel. Bad input comes back as diagnostics, not as exceptions.
//
// Later releases may add members at the end of these structs: set them by name.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/diagnostic.hpp"

namespace tilesim {

/// Elements as raw bits: little-endian, row-major, no header.
using Bytes = std::vector<std::uint8_t>;

enum class Semantics {
  device,  ///< The vendor's kernel, bit for bit.
  manual,  ///< The ISA manual.
};

enum class Sync {
  by_trace,   ///< `manual` if the function has any sync op, else `automatic`.
  automatic,  ///< The compiler inserts the synchronisation, so it is not checked.
  manual,     ///< The trace's own synchronisation is checked.
};

/// What to simulate.
struct Target {
  std::string profile;  ///< One of `profile_names()`, or an alias. If empty, the trace's target decides.
  Semantics semantics = Semantics::device;
  bool saturate = false;
};

struct RunRequest {
  Target target;
  std::string function;  ///< Needed only if the trace has several candidates.
  /// By name without `%`, or by argument position. A pointer takes its memory, a scalar its own bytes (8 for
  /// `index`), and a tile its physical or valid shape, in logical row-major order.
  std::map<std::string, Bytes> inputs;
  std::vector<std::string> outputs;     ///< Pointer arguments and tiles to read back after the run.
  Bytes ub_image;                       ///< The UB's first bytes at the start. They count as written.
  std::optional<std::uint8_t> ub_fill;  ///< What the rest of the UB holds; by default a non-zero pattern.
  Sync sync = Sync::by_trace;
  int blocks = 1;
  std::string file_name = "<trace>";  ///< Shown in diagnostics.
};

struct RunResult {
  Status status = Status::invalid;
  std::vector<Diagnostic> diagnostics;
  std::map<std::string, Bytes> outputs;  ///< A pointer's memory, or a tile's valid region.
  Bytes ub;  ///< The whole UB afterwards (of block 0); empty if the run did not finish.
};

/// Replays one function of a PTO IR trace. A hazard does not stop the run: the result has the device's bits.
RunResult run_trace(std::string_view text, const RunRequest& request);

struct ColumnReduce {
  Target target;
  std::string dtype;  ///< i8, u8, i16, u16, i32, u32, f16, bf16 or f32.
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  bool minimum = false;      ///< TCOLARGMIN instead of TCOLARGMAX.
  bool with_values = false;  ///< Value+index mode.
};

struct ColumnResult {
  Status status = Status::invalid;
  std::vector<Diagnostic> diagnostics;
  std::vector<std::int32_t> indices;  ///< One per column.
  Bytes values;                       ///< One element per column, in value+index mode.
};

/// One TCOLARGMAX or TCOLARGMIN over a dense `rows` x `cols` matrix, which must fit the UB.
ColumnResult column_arg_reduce(const ColumnReduce& reduce, std::span<const std::uint8_t> matrix);

std::vector<std::string> profile_names();

std::string_view version();

}  // namespace tilesim
