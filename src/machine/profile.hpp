#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/element.hpp"
#include "machine/pipe.hpp"

namespace tilesim::inline machine {

/// The folder of the vendor's library that serves a chip. It decides what is legal there. The three Kirin
/// folders include most of a5's headers, and each has a few of its own.
enum class Headers : std::uint8_t { a2a3, a5, kirin9030, kirin_x90, kirin_dev };

/// Where the vector unit keeps its working values: in the UB, or in registers.
enum class Algorithm : std::uint8_t { memory, registers };

/// How a transfer describes the space between its bursts.
enum class TransferFamily : std::uint8_t { gap, stride };

enum class Support : std::uint8_t { no, yes, assumed };

struct Profile {
  std::string_view name;
  std::string_view aliases;  ///< Separated by spaces.
  Headers headers;
  std::string_view ptoas_target;  ///< Empty if PTOAS has no name for the chip.
  Int ub_bytes;
  Int register_bytes;  ///< One repeat, or one vector register.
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

  // The headers' rules of legality hold under both semantics.
  [[nodiscard]] bool has(Headers headers) const { return profile->headers == headers; }
  /// The vector unit keeps its working values in the UB, so its instructions use their tmp.
  [[nodiscard]] bool works_in_ub() const { return profile->algorithm == Algorithm::memory; }
  [[nodiscard]] bool is_a2a3() const { return has(Headers::a2a3); }
  [[nodiscard]] bool is_kirin() const { return profile->headers > Headers::a5; }

  // Their sequences, with their quirks, hold only under device semantics.
  [[nodiscard]] bool runs_in_memory() const { return is_device() && profile->algorithm == Algorithm::memory; }
  [[nodiscard]] bool runs_in_registers() const { return is_device() && !runs_in_memory(); }

  /// The elements of one repeat or register.
  [[nodiscard]] Int lanes(Elem elem) const {
    return profile->register_bytes >> std::countr_zero(static_cast<Bits>(size_of(elem)));
  }
};

constexpr std::string_view name_of(Semantics semantics) {
  return semantics == Semantics::device ? "device" : "manual";
}

}  // namespace tilesim::inline machine
