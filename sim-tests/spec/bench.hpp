// What the table tests share: a short notation for elements, and a way to run one instruction.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "oracle/model.hpp"
#include "tilesim/tilesim.hpp"

namespace spec {

using oracle::Bytes;
using oracle::Instruction;
using oracle::Layout;
using oracle::Op;
using oracle::Pad;
using oracle::Tile;
using oracle::Type;

/// Every byte that a test does not set.
inline constexpr std::uint8_t kBackground = 0x5A;

/// Elements separated by spaces. Each is a number (`2.5`, `-0`, `inf`), `NaN` for the device's own NaN, a bit
/// pattern (`0x7E01`), or `_` for the background. `80*2` is eighty twos, and `0..7` counts up.
Bytes elements(Type type, const std::string& text);

/// By tile name: elements in memory order, from the tile's start.
using Contents = std::map<std::string, std::string>;

/// `ub` with these contents written over it.
Bytes overlay(Bytes ub, const Instruction& instruction, const Contents& contents);

Bytes blank_ub(const oracle::Profile& profile);
Bytes slice(const Bytes& bytes, int first, int count);

Tile with_layout(Tile tile, Layout layout);
Tile with_pad(Tile tile, Pad pad);

/// Runs one instruction on the simulator, with the target and the UB of `start`.
tilesim::RunResult simulate(const oracle::Machine& start, const Instruction& instruction);

bool reports(const std::vector<tilesim::Diagnostic>& diagnostics, const std::string& id);

/// "runs" unless the status is invalid, and then the id of the first error.
std::string verdict(const tilesim::RunResult& result);

/// -1 if the two are equal.
long first_difference(const Bytes& a, const Bytes& b);

}  // namespace spec
