// What goes into one run and what comes out. The public API and the harness both build on this.
#pragma once

#include <map>
#include <optional>

#include "base/limits.hpp"
#include "program/program.hpp"

namespace tilesim::run {

/// Something that a user can name: an argument, or a tile.
struct Port {
  Slot slot = 0;
  const ir::Value* value = nullptr;
  bool is_implied = false;  ///< An output that nobody asked for, so reading it must raise nothing.

  [[nodiscard]] const ir::Type& type() const { return value->type; }
};

struct Shape {
  Int rows = 0;
  Int cols = 0;
  bool operator==(const Shape&) const = default;
};

/// The data for one port: bytes, or a generator.
struct Input {
  Blob bytes;
  std::optional<Shape> shape;  ///< If the data came with two dimensions.
  Generator generator;
  std::string origin;  ///< For messages.
};

struct Job {
  std::map<Slot, Input> inputs;
  std::vector<Port> outputs;
  Blob ub_image;
  std::uint8_t ub_fill = 0xCD;  ///< An ordinary negative number in every type, and no plausible index.
  Sync sync = Sync::by_trace;
  int blocks = 1;
  Int max_steps = limits::default_steps;
  Int max_global_bytes = limits::global_memory_bytes;
  bool wants_map = false;
  Log log;
  const simd::Kernels* kernels =
      simd::supported_kernels().front();  ///< Null leaves all work to the micro-ops.
  /// Sees each instruction's footprint beside the bytes that its body touched.
  std::function<void(const Footprint&, const Touches&)> observer;
};

struct Output {
  Array data;                  ///< A pointer's memory, or a tile's valid region in row-major order.
  std::optional<Shape> valid;  ///< Of a tile.
  std::optional<Shape> physical;
  std::vector<Range> undefined;  ///< Bytes of `data` that came from unwritten UB.
};

/// One tile at one address, for pictures of the UB.
struct MapEntry {
  std::string name;
  std::string type;
  Range declared;
  Range touched;  ///< The hull of what instructions really read and wrote through it.
  std::map<std::string, Range> regions;
};

struct Outcome {
  std::vector<Diagnostic> diagnostics;
  bool finished = false;  ///< If not, there are no outputs.
  std::vector<Output> outputs;
  Blob ub;  ///< Of block 0.
  std::vector<MapEntry> map;
};

}  // namespace tilesim::run
