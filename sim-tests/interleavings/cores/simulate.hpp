// Runs mixed kernels through the public API, and reads what tilesim says of them.
#pragma once

#include <algorithm>
#include <set>
#include <string>

#include "interleavings/cores/program.hpp"
#include "tilesim/kernel.hpp"

namespace interleavings::cores {

inline tilesim::Result simulate(const Program& program) {
  static const tilesim::Bytes zeros(std::size_t{16} * slot_bytes);
  const std::span<const std::uint8_t> bytes = zeros;
  tilesim::Run run;
  run.inputs["g"].bytes = bytes.first(sizeof(float) * cell_count * cell_rows * 16);
  run.inputs["a"].bytes = bytes.first(512);
  if (program.fifo.shares_ring) run.inputs["ring"].bytes = bytes;
  run.sync = program.is_manual ? tilesim::Sync::manual : tilesim::Sync::automatic;
  run.blocks = program.blocks;
  return tilesim::Trace(to_trace(program)).kernel({.profile = program.is_a5 ? "a5" : "a2a3"}).run(run);
}

inline bool reports(const tilesim::Result& result, std::string_view id) {
  return std::ranges::any_of(result.diagnostics, [&](const auto& found) { return found.id == id; });
}

/// Those of the errors and warnings.
inline std::set<std::string> ids_of(const tilesim::Result& result) {
  std::set<std::string> ids;
  for (const auto& found : result.diagnostics)
    if (found.severity != tilesim::Severity::note) ids.insert(found.id);
  return ids;
}

inline std::string report_of(const tilesim::Result& result) {
  std::string text;
  for (const auto& diagnostic : result.diagnostics) text += tilesim::to_string(diagnostic) + "\n";
  return text;
}

}  // namespace interleavings::cores
