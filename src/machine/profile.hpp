#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/element.hpp"
#include "machine/pipe.hpp"
#include "tilesim/tilesim.hpp"

namespace tilesim {

/// Where the vector unit keeps its working values: in the UB, or in registers.
enum class Algorithm : std::uint8_t { memory, registers };

/// How a transfer describes the space between its bursts.
enum class TransferFamily : std::uint8_t { gap, stride };

enum class Support : std::uint8_t { no, yes, assumed };

struct Profile {
  std::string_view name;
  std::string_view aliases;  ///< Separated by spaces.
  Int ub_bytes;
  Algorithm algorithm;
  TransferFamily transfers;
  Support bf16;
  Support buffer_tokens;
  Support intrinsics;  ///< `assumed` where no document describes this chip's own.
  std::vector<Pipe> no_barrier_on;
};

std::span<const Profile> profiles();

/// By name or alias, in any letter case. Fails with `bad-input`, or `unsupported` for a chip without the
/// reduce.
const Profile& find_profile(std::string_view name);

/// What one run simulates.
struct Model {
  const Profile* profile = nullptr;
  Semantics semantics = Semantics::device;
  bool saturate = false;

  [[nodiscard]] bool is_device() const { return semantics == Semantics::device; }
  /// The profile's rules of legality hold under both semantics.
  [[nodiscard]] bool has_memory_unit() const { return profile->algorithm == Algorithm::memory; }
  /// Its sequences, with their quirks, only under device semantics.
  [[nodiscard]] bool runs_in_memory() const { return is_device() && has_memory_unit(); }
};

constexpr std::string_view name_of(Semantics semantics) {
  return semantics == Semantics::device ? "device" : "manual";
}

}  // namespace tilesim
