#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/element.hpp"
#include "base/space.hpp"
#include "machine/pipe.hpp"

namespace tilesim::inline machine {

/// What a chip, or the vendor's library for it, has or does. Instructions ask for these, and never for a
/// chip.
enum class Trait : std::uint8_t {
  works_in_ub,           ///< The vector unit keeps its working values in the UB and in tmp, not in registers.
  unpublished_rounding,  ///< No document says how its adds and multiplies round.
  saturates_integers,    ///< In the saturating mode.
  converts_i64,
  computes_i64,
  fuses,         ///< It has the multiply-adds, and the sums with a ReLU.
  counts_bytes,  ///< THISTOGRAM.
  shuffles,      ///< TRANDOM, the interleaving, and the moves to ZN and between NZ tiles.
  precise_power,
  converts_float8,  ///< And loads and stores them.
  takes_codes,      ///< It moves all the 8- and 4-bit floats, quantises to MX, and multiplies them.
  atomics,
  tables,  ///< MGATHER and MSCATTER.
  prefetch,
  printing,
  full_gather,        ///< TGATHER has its compare form, its axis, and 8-bit data.
  moves_to_nz,        ///< From ND, within the UB.
  sizes_nz_by_valid,  ///< That move takes its heights from the valid regions, and takes u8.
  loads_whole_views,  ///< PTOAS's own lowering does.
  windows_in_blocks,  ///< TEXTRACT and TINSERT copy datablocks, of any type.
  subtracts_bf16_scalar,
  dequantises,
  floored_remainder,
  exact_remainder,      ///< At high precision.
  keeps_f16_quotients,  ///< The default f16 divide keeps subnormals, as the vendor's test of kirin9030
                        ///< requires.
  reduced_divide,       ///< It has a divide and a remainder of its own, with fewer types and precisions.
  left_in_rows,         ///< L0A holds rows of boxes (ZZ), and not columns of them (NZ).
  /// The cube core reaches the UBs, and a vector core L1. Its moves take more layouts and types.
  joined_cores,
  stores_mat,      ///< TSTORE reads L1.
  orders_matmuls,  ///< Even small ones on the same Acc need no barrier.
};

/// How a cube unit multiplies f32.
struct F32Products {
  Int group = 0;      ///< So many are added at a time.
  int hf32_bits = 0;  ///< The fraction bits that the HF32 mode leaves an operand.
};

struct Room {
  Int bytes = 0;  ///< 0 if that memory is not modelled on the chip.
  Int alignment = datablock_bytes;
};

using Rooms = std::array<Room, chip_spaces>;

/// How a transfer describes the space between its bursts.
enum class TransferFamily : std::uint8_t { gap, stride };

enum class Support : std::uint8_t { no, yes, assumed };

struct Profile {
  std::string_view name;
  std::string_view aliases;       ///< Separated by spaces.
  std::string_view ptoas_target;  ///< Empty if PTOAS has no name for the chip.
  Rooms rooms;
  Int register_bytes;  ///< One repeat, or one vector register.

  TransferFamily transfers;
  Support bf16;
  Support buffer_tokens;
  Support intrinsics;               ///< `assumed` where no document describes this chip's own.
  std::vector<Pipe> no_barrier_on;  ///< In a vector core.
  Bits traits;
  F32Products f32_products = {};
  int blocks_at_once = 0;  ///< Of a mixed kernel; twice as many of a vector kernel. 0 if that is not known.

  [[nodiscard]] bool has(Trait trait) const { return (traits >> static_cast<unsigned>(trait) & 1U) != 0; }
  [[nodiscard]] const Room& room(Space space) const { return rooms[index_of(space)]; }
  [[nodiscard]] Int ub_bytes() const { return room(Space::ub).bytes; }
  [[nodiscard]] bool has_cube() const { return room(Space::l1).bytes > 0; }
  /// Fails with `unsupported` unless that memory is modelled.
  void require_memory(Space space) const;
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

  // The rules of legality hold under both semantics.
  [[nodiscard]] bool has(Trait trait) const { return profile->has(trait); }
  [[nodiscard]] bool works_in_ub() const { return has(Trait::works_in_ub); }
  [[nodiscard]] bool has_short_registers() const { return profile->register_bytes < repeat_bytes; }
  // The sequences, with their quirks, hold only under device semantics.
  [[nodiscard]] bool runs_in_memory() const { return is_device() && works_in_ub(); }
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
