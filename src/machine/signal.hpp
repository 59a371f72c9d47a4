// Flags between cores. Unlike those within a core, they are counters.
#pragma once

#include "base/diagnostics.hpp"
#include "base/integers.hpp"
#include "machine/global_memory.hpp"
#include "machine/pipe.hpp"

namespace tilesim::inline machine {

inline constexpr Int signal_ids = 16;
inline constexpr Int most_pending_signals = 15;

/// The operands of a set or a wait.
struct Signal {
  /// Who takes part in a set. The first three are the vendor's modes. A wait only tells the last from the
  /// others.
  enum class Mode : std::uint8_t {
    all_blocks,  ///< All cores of the setter's type.
    siblings,    ///< The two vector cores of a block.
    across,      ///< The cube core to both vector cores, or both of those to it.
    direct,  ///< The intra-block flags of a5: one core to one other. The cube core adds 16 to an id for vec1.
  };

  Mode mode = Mode::across;
  Pipe pipe = Pipe::all;  ///< A wait on all pipes holds its core.
  Int id = 0;

  [[nodiscard]] bool is_direct() const { return mode == Mode::direct; }
  /// The position of its counter in a core.
  [[nodiscard]] Int counter() const { return is_direct() ? signal_ids + id : id % signal_ids; }
};

/// As an op of PTO IR, in which only an intra-block wait keeps its pipe.
inline std::string ir_text_of(bool sets, const Signal& signal) {
  const std::string_view pipe = name_of(signal.pipe == Pipe::all ? Pipe::s : signal.pipe);
  if (signal.is_direct())
    return fmt::format("pto.{}_intra_block <{}>, {}", sets ? "set" : "wait", pipe, signal.id);
  return fmt::format("pto.sync.{} <{}>, {}{}", sets ? "set" : "wait", pipe, signal.id,
                     signal.mode == Signal::Mode::across
                         ? ""
                         : fmt::format(" {{ffts_mode = {} : i32}}", static_cast<int>(signal.mode)));
}

/// A barrier of all blocks.
struct Meeting {
  enum class Cores : std::uint8_t { vector, cube, all };

  Cores cores = Cores::vector;
  const View* workspace = nullptr;  ///< Of a soft one, which counts arrivals there.
  Int count = 0;                    ///< Of those that a soft one waits for, or 0 for the default.
};

}  // namespace tilesim::inline machine
