// The cores of a launch, and which memories they have in common.
#pragma once

#include <memory>
#include <string>

#include "base/space.hpp"
#include "tilesim/diagnostic.hpp"

namespace tilesim::inline base {

/// A core's place in its block. In a kernel for one type of core, each block has one core, which is `alone`.
enum class Seat : std::uint8_t { cube, vec0, vec1, alone };
inline constexpr std::array mixed_seats = {Seat::cube, Seat::vec0, Seat::vec1};

constexpr std::size_t index_of(Seat seat) { return static_cast<std::size_t>(seat); }
constexpr std::string_view name_of(Seat seat) {
  return seat == Seat::alone ? "core" : core_names[index_of(seat)];
}
constexpr bool is_vector(Seat seat) { return seat == Seat::vec0 || seat == Seat::vec1; }
/// What `get_subblock_idx` and `get_subblock_num` give.
constexpr int subblock_of(Seat seat) { return seat == Seat::vec1 ? 1 : 0; }
constexpr int subblocks_of(Seat seat) { return is_vector(seat) ? 2 : 1; }

/// In any letter case. Fails with `bad-input`.
Seat parse_seat(std::string_view name);

struct CoreId {
  int block = 0;
  Seat seat = Seat::alone;

  auto operator<=>(const CoreId&) const = default;
  [[nodiscard]] bool is_sibling_of(CoreId other) const {
    return block == other.block && seat != other.seat && is_vector(seat) && is_vector(other.seat);
  }
  /// `block 2`, or `vec1 of block 2`.
  [[nodiscard]] std::string name() const {
    return (seat == Seat::alone ? "" : std::string(name_of(seat)) + " of ") + "block " +
           std::to_string(block);
  }
  [[nodiscard]] Iteration iteration() const {
    Iteration start = {{"block", block}};
    if (seat != Seat::alone) start.emplace_back(core_key, index_of(seat));
    return start;
  }
};

/// Where the cores of a block are joined: the cube core's name for a memory that it shares.
constexpr std::optional<Space> shared_space(Seat seat, Space space) {
  if (space != Space::ub && space != Space::second_ub && space != Space::l1) return std::nullopt;
  if (seat == Seat::cube || space == Space::l1) return space;
  return space == Space::second_ub ? std::nullopt
                                   : std::optional(seat == Seat::vec0 ? Space::ub : Space::second_ub);
}

/// One value for each memory on the chip, made when it is first asked for.
template <typename Value>
class PerSpace {
 public:
  Value& operator[](Space space) { return *slot(space); }
  [[nodiscard]] const Value* find(Space space) const { return slots_[index_of(space)].get(); }

  /// These are a block's. The result has the same values for the memories that this core shares.
  [[nodiscard]] PerSpace shared_with(Seat seat) {
    PerSpace own;
    for (const Space space : {Space::ub, Space::l1, Space::second_ub}) {
      if (const auto shared = shared_space(seat, space)) own.slots_[index_of(space)] = slot(*shared);
    }
    return own;
  }

 private:
  std::shared_ptr<Value>& slot(Space space) {
    std::shared_ptr<Value>& value = slots_[index_of(space)];
    return value ? value : value = std::make_shared<Value>();
  }

  std::array<std::shared_ptr<Value>, chip_spaces> slots_;
};

}  // namespace tilesim::inline base
