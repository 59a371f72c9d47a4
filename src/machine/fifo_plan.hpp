// What the two sides of a FIFO between cores agree on.
#pragma once

#include "machine/global_memory.hpp"
#include "machine/profile.hpp"

namespace tilesim::inline machine {

/// How the two vector cores share an entry. The odd forms give vec0 one row or column more.
enum class Split : std::uint8_t { none, rows, cols, odd_rows, odd_cols };

struct FifoPlan {
  enum class Direction : std::uint8_t { to_vectors = 1, to_cube, both };

  /// The slots in a consumer's own memory.
  struct Slots {
    Int address = 0;
    std::optional<Int> bytes = {};  ///< If a buffer was reserved for them.
  };

  Direction direction = Direction::to_vectors;
  Int slot_bytes = 0;
  Int slots = 0;
  Int local_slots = 0;  ///< Where the entries pass through a ring.
  Int first_flag = 0;
  std::optional<View> ring = {};  ///< In global memory.
  Slots in_ub = {};
  Slots in_l1 = {};
  bool is_phased = false;  ///< A push from an Acc tile is a final read.

  [[nodiscard]] Int flags() const { return direction == Direction::both ? 4 : 2; }
  [[nodiscard]] bool may_push(CoreType core) const {
    return direction != (core == CoreType::cube ? Direction::to_cube : Direction::to_vectors);
  }
  [[nodiscard]] bool may_pop(CoreType core) const {
    return may_push(core == CoreType::cube ? CoreType::vector : CoreType::cube);
  }
};

/// Fails unless a FIFO can have these numbers.
void verify(const FifoPlan& plan, const Profile& profile);
/// Fails unless this core can push or pop so. `tile` is null for a view, and for a free.
void verify_fifo_op(const FifoPlan& plan, const Profile& profile, CoreType core, std::string_view op,
                    bool pushes, Split split, const TileType* tile);

/// A row of the table of conversions that a push can make.
struct PushConversion {
  enum class Words : std::uint8_t { none, one, for_each_column };

  std::optional<Elem> from;
  std::optional<Elem> to;  ///< i8 stands for u8 too.
  Words words = Words::none;
};

/// By its name in PTO IR. Fails with `unsupported`.
PushConversion find_push_conversion(std::string_view name);
/// The word of quantisation that a scale stands for.
Bits word_of_scale(Bits f32, Elem to);

}  // namespace tilesim::inline machine
