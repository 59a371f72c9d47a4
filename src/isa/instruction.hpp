// An instruction is a verifier, a footprint and a body.
#pragma once

#include <array>
#include <span>

#include "ir/type.hpp"
#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"
#include "machine/lanes/kernels.hpp"
#include "machine/vector_unit.hpp"

namespace tilesim::isa {

inline constexpr std::size_t most_operands = 6;

struct Role {
  std::string_view name;
  ir::Kind kind =
      ir::Kind::tile;  ///< `number` and `index` stand for any scalar; the footprint depends on an `index`.
  bool is_out = false;
  bool is_optional = false;
};

constexpr Role input(std::string_view name, ir::Kind kind = ir::Kind::tile) { return {name, kind}; }
constexpr Role output(std::string_view name, ir::Kind kind = ir::Kind::tile) { return {name, kind, true}; }
constexpr Role optional(Role role) { return {role.name, role.kind, role.is_out, true}; }

struct Operand {
  const ir::Type* type = nullptr;  ///< As the trace wrote it. Null if the operand was left out.
  Tile tile;
  const View* view = nullptr;
  Bits scalar = 0;
};

struct Instruction;

/// One execution of an instruction. Operands are in the order of its roles.
struct Call {
  const Instruction* instruction = nullptr;
  Model model;
  std::array<Operand, most_operands> operands;
  const ir::Type* result = nullptr;
  bool shapes_known = true;      ///< And offsets. If not, only the types can be verified.
  bool tmp_was_omitted = false;  ///< tmp is then the one that the compiler would add.
  Reporter report;

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] Direction direction() const;
  [[nodiscard]] bool has(std::size_t role) const { return operands[role].type != nullptr; }
  [[nodiscard]] const Tile& operator[](std::size_t role) const { return operands[role].tile; }
};

/// What a body works on.
struct Core {
  Ub& ub;
  GlobalMemory& memory;
  VectorUnit& unit;
  Arithmetic& arithmetic;
  const Log* log;
  Bits result = 0;
  std::string_view possible_quirk =
      {};  ///< How even ordinary numbers might give another result than the manual's.
};

/// What a fast path works on.
struct FastCore {
  Ub& ub;
  GlobalMemory& memory;
  const simd::Kernels& kernels;
};

/// What the instructions of one file share.
struct Behaviour {
  std::array<Role, most_operands> roles;
  Pipe pipe = Pipe::v;
  bool has_result = false;
  /// Companions of the column arg-reduce are held against the manual, and warn where they leave it.
  bool is_companion = true;
  /// The types of the main source.
  ElemSet (*types)(const Model& model) = nullptr;
  /// Fails if the call is illegal or not modelled.
  void (*verify)(const Call& call) = nullptr;
  /// Reports what PTOAS would refuse in a legal call.
  void (*compiler_rules)(const Call& call) = nullptr;
  void (*footprint)(const Call& call, Footprint& footprint) = nullptr;
  void (*body)(const Call& call, Core& core) = nullptr;
  /// Leaves the same UB and findings as the body; or changes nothing and returns false.
  bool (*fast)(const Call& call, FastCore& core) = nullptr;
};

struct Instruction {
  std::string_view name;  ///< Without `pto.`.
  const Behaviour* behaviour;
  Direction direction = Direction::max;
};

std::span<const Instruction> instructions();

/// By the op's full name, or null.
const Instruction* find_instruction(std::string_view op_name);

inline std::string_view Call::name() const { return instruction->name; }
inline Direction Call::direction() const { return instruction->direction; }

/// `count` elements of a tile from (row, col), as the vector unit addresses them.
inline Lanes lanes(const Tile& tile, Int row, Int col, Int count) {
  return {tile.role, tile.elem(), count, tile.address + row * tile.pitch_bytes() + col * tile.elem_bytes()};
}

/// Calls `visit(first, count)` for each piece of `total` that is `size` long, and for the shorter tail.
template <typename Visit>
void for_each_chunk(Int total, Int size, const Visit& visit) {
  for (Int first = 0; first < total; first += size) visit(first, std::min(size, total - first));
}

/// Calls `visit(row, col, count)` for each repeat of a region, row by row.
template <typename Visit>
void for_each_repeat(Int rows, Int cols, Elem elem, const Visit& visit) {
  for (Int row = 0; row < rows; ++row)
    for_each_chunk(cols, lanes_of(elem), [&](Int col, Int count) { visit(row, col, count); });
}

}  // namespace tilesim::isa
