#pragma once

#include "program/program.hpp"

namespace tilesim::program {

/// What an op does with a FIFO, in either of the two ways to write it.
enum class FifoOp : std::uint8_t { none, reserve, initialise, allocate, push, pop, free, set_words };

FifoOp fifo_op_of(std::string_view op_name);
/// The op that stands where the region of an initialisation ends.
inline constexpr std::string_view end_of_fifo = "tilesim.end_of_fifo";

/// Gives each op on a FIFO its handle, finds the two sides of each FIFO, and gives them their flags as PTOAS
/// does.
class FifoLinker {
 public:
  using AddValue = std::function<Slot(ir::Value value)>;
  /// The handles of one function, by the type of core and the `id`.
  using Names = std::map<std::pair<CoreType, Int>, Slot>;

  FifoLinker(Program& program, const Callees& callees, const Profile& profile, AddValue add_value)
      : program_(program), callees_(callees), profile_(profile), add_value_(std::move(add_value)) {}

  /// Returns the type of core that the op needs, if it says so.
  std::optional<CoreType> link(Node& node, const ir::Function& function, Names& names);
  void finish();

 private:
  void link_buffer(Node& node, const ir::Function& function);
  void link_side(Node& node, std::optional<CoreType> named_core, Names& names);
  void read_operands(const Node& node, FifoSide& side, bool has_keys) const;
  void link_use(Node& node, FifoOp op, std::optional<CoreType> named_core, const Names& names);
  [[nodiscard]] std::set<Slot> buffers_of(const FifoSide& side) const;

  Program& program_;
  const Callees& callees_;
  const Profile& profile_;
  AddValue add_value_;
  std::map<Slot, std::size_t> buffer_at_;  ///< For each result that is the address of a reserved buffer.
  std::map<Slot, std::size_t> side_at_;    ///< For each handle.
};

}  // namespace tilesim::program
