// One function, made ready to run: calls are inlined, and each op is looked up.
#pragma once

#include <deque>
#include <optional>
#include <set>

#include "base/seat.hpp"
#include "ir/module.hpp"
#include "isa/instruction.hpp"
#include "machine/fifo_plan.hpp"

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
  bool reaches_other_cores = false;
};
using KnownOps = std::map<std::string_view, KnownOp>;

struct Node {
  const ir::Op* op = nullptr;
  KnownOp known;
  const isa::Instruction* instruction = nullptr;
  std::vector<Slot> operands;  ///< For an instruction, one for each role; `no_slot` if it is left out.
  std::vector<Slot> results;
  std::vector<Body> bodies;
  /// Of an instruction. An op that makes a FIFO or reserves a buffer has first its position in the program's
  /// list, and one that uses a FIFO its split.
  std::array<Int, isa::most_attributes> attributes{};
  std::optional<Bits> literal;
  bool tmp_was_omitted = false;  ///< Any that it has is then the one that the compiler would add.
  std::optional<CoreType> core;  ///< That of its function or section, if one is stated.
  bool skips_vec1 = false;

  [[nodiscard]] const std::string* attribute(std::string_view key) const {
    return ir::find(op->attributes, key);
  }
  [[nodiscard]] bool runs_on(Seat seat) const {
    return seat == Seat::alone || !core ||
           (core == CoreType::cube ? seat == Seat::cube
                                   : seat == Seat::vec0 || (seat == Seat::vec1 && !skips_vec1));
  }
};

/// The branch that ends one of several blocks; null if it leaves their region.
inline const Node* branch_of(const Body& block) {
  const auto found = std::find_if(block.nodes.rbegin(), block.nodes.rend(),
                                  [](const Node& node) { return !node.op->successors.empty(); });
  return found == block.nodes.rend() ? nullptr : &*found;
}

/// Calls `visit(node)` for the node and all within it.
template <typename Visit>
void for_each_within(const Node& node, const Visit& visit) {
  visit(node);
  for (const Body& body : node.bodies) {
    for (const Node& inner : body.nodes) for_each_within(inner, visit);
  }
}

/// What `pto.reserve_buffer` sets aside.
struct Reserved {
  const ir::Op* op = nullptr;
  Slot site = 0;  ///< A tile that stands for it.
  Int bytes = 0;
  std::optional<Int> base;
};

/// One side of a FIFO. Each op on it has its handle as the first operand.
struct FifoSide {
  const ir::Op* op = nullptr;
  Slot handle = 0;
  std::optional<CoreType> core;
  Int id = 0;
  FifoPlan plan;  ///< Without its addresses, which these give.
  Slot ring = no_slot;
  Slot in_ub = no_slot;
  Slot in_l1 = no_slot;
  std::optional<PushConversion> conversion;
  bool has_relu = false;
  bool states_flag = false;
  std::map<Split, Where> splits = {};  ///< Those that its ops have.
  std::optional<Elem> popped;          ///< The type in which the vector cores take an entry.
  bool has_other_side = false;
};

struct Program {
  const ir::Function* function = nullptr;
  std::vector<const ir::Value*> slots;
  std::vector<bool> is_inlined;  ///< For each slot: whether it belongs to a callee.
  Body body;
  std::set<Slot> transferred;  ///< What a load or a store takes.
  CoreType core = CoreType::vector;
  bool is_mixed = false;  ///< It has code for both types of core.
  bool may_meet = false;  ///< One block may wait for another.
  /// PTOAS prints each argument as `%argN`. The one i32 that the vector function of a pair has more is then
  /// pypto's number of the vector core.
  const ir::Value* renamed_subblock = nullptr;
  std::vector<Reserved> reserved;
  std::vector<FifoSide> fifos;
  bool has_sync = false;
  bool has_addresses = false;    ///< The trace places tiles itself, which PTOAS calls level 3.
  std::deque<ir::Op> added_ops;  ///< The tmp tiles that the compiler would add.
  std::deque<ir::Value> added_values;

  [[nodiscard]] const ir::Type& type(Slot slot) const { return slots[slot]->type; }
};

/// The functions of a module that have a body, by name. Sibling modules may use a name twice.
using Callees = std::multimap<std::string_view, const ir::Function*>;

Callees callees_of(const ir::Module& module);

/// One function, or a pair: one for the cube core, and then one for the vector cores.
using Entry = std::vector<const ir::Function*>;

/// Adds to `findings` each op and type that is not modelled; the program must not run then.
void link(Program& program, const Entry& entry, const Callees& callees, const KnownOps& known,
          const Model& model, Findings& findings);

/// The signatures of an op, by its full name.
const std::vector<const isa::Instruction*>& instructions_named(std::string_view op_name);

/// Chooses the node's signature, orders its operands by role, and decodes its attributes.
void bind_instruction(const Program& program, Node& node, const Reporter& report);
/// Of the ops that are no instructions, those with an optional attribute report a misspelt one.
void check_other_attributes(const ir::Op& op, const Reporter& report);

Bits constant_bits(std::string_view literal, const ir::Type& type);

}  // namespace tilesim::program
