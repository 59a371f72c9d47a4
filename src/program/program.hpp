// One function, made ready to run: calls are inlined, and each op is looked up.
#pragma once

#include <deque>
#include <optional>
#include <set>

#include "ir/module.hpp"
#include "isa/instruction.hpp"

namespace tilesim::program {

struct Node;

/// An index into `Program::slots`. A slot holds one SSA value.
using Slot = std::size_t;

inline constexpr Slot no_slot = ~Slot{0};

struct Body {
  std::vector<Slot> arguments;
  std::vector<Node> nodes;
  std::vector<Slot> yields;  ///< The operands of its terminator.
  Where end;
};

/// An op that is no instruction, as whoever runs the program knows it.
struct KnownOp {
  std::size_t code = 0;
  bool synchronises = false;
};
using KnownOps = std::map<std::string_view, KnownOp>;

struct Node {
  const ir::Op* op = nullptr;
  KnownOp known;
  const isa::Instruction* instruction = nullptr;
  std::vector<Slot> operands;  ///< For an instruction, one for each role; `no_slot` if it is left out.
  std::vector<Slot> results;
  std::vector<Body> bodies;
  std::array<Int, isa::most_attributes> attributes{};  ///< Of an instruction.
  std::optional<Bits> literal;
  bool tmp_was_omitted = false;  ///< Any that it has is then the one that the compiler would add.
  bool is_in_section = false;

  [[nodiscard]] const std::string* attribute(std::string_view key) const {
    return ir::find(op->attributes, key);
  }
};

struct Program {
  const ir::Function* function = nullptr;
  std::vector<const ir::Value*> slots;
  std::vector<bool> is_inlined;  ///< For each slot: whether it belongs to a callee.
  Body body;
  std::set<Slot> transferred;  ///< What a load or a store takes.
  CoreType core = CoreType::vector;
  bool has_sync = false;
  bool has_addresses = false;    ///< The trace places tiles itself, which PTOAS calls level 3.
  std::deque<ir::Op> added_ops;  ///< The tmp tiles that the compiler would add.
  std::deque<ir::Value> added_values;

  [[nodiscard]] const ir::Type& type(Slot slot) const { return slots[slot]->type; }
};

/// The functions of a module that have a body, by name.
using Callees = std::map<std::string_view, const ir::Function*>;

Callees callees_of(const ir::Module& module);

/// Adds to `findings` each op and type that is not modelled; the program must not run then.
void link(Program& program, const ir::Function& function, const Callees& callees, const KnownOps& known,
          const Model& model, Findings& findings);

/// The signatures of an op, by its full name.
const std::vector<const isa::Instruction*>& instructions_named(std::string_view op_name);

/// Chooses the node's signature, orders its operands by role, and decodes its attributes.
void bind_instruction(const Program& program, Node& node, const Reporter& report);
/// Of the ops that are no instructions, those with an optional attribute report a misspelt one.
void check_other_attributes(const ir::Op& op, const Reporter& report);

Bits constant_bits(std::string_view literal, const ir::Type& type);

}  // namespace tilesim::program
