// What the files that model one instruction each have in common.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "oracle/model.hpp"

namespace oracle {

inline bool one_of(Type type, std::initializer_list<Type> types) {
  return std::find(types.begin(), types.end(), type) != types.end();
}

inline bool is_index(Type type, int bytes) { return !is_float(type) && size_of(type) == bytes; }

/// Collects every broken rule, since nothing says which of several a simulator must name.
class Rules {
 public:
  explicit Rules(const Machine& machine) : machine_(machine) {}

  void fault_if(bool broken, const char* id) {
    if (broken) ids_.insert(id);
  }
  void require(bool holds) { fault_if(!holds, "illegal-operand"); }
  void unspecified_if(bool open) { unspecified_ = unspecified_ || open; }

  /// A refusal that guards a quirk of the device, so that the manual drops it.
  void refuse_quirk_if(bool broken) { fault_if(broken && !machine_.manual, "unsupported"); }

  /// Any other refusal. Whether the manual keeps it is not stated.
  void refuse_if(bool broken) {
    refuse_quirk_if(broken);
    unspecified_if(broken && machine_.manual);
  }

  /// The type rule of every computing instruction; `listed` says whether this one takes the type.
  void require_type(Type type, bool listed = true) {
    fault_if(type == Type::i64, "unsupported");
    require(type == Type::i64 ? machine_.is_a5() : listed);
    require(type != Type::bf16 || machine_.profile.has_bf16);
  }

  void enforce() const {
    if (unspecified_) throw Unspecified{};
    if (!ids_.empty()) throw Refusal{ids_};
  }

 private:
  const Machine& machine_;
  std::set<std::string> ids_;
  bool unspecified_ = false;
};

/// The types of TMAX, TADDS and TCOLMAX.
inline bool is_arithmetic(const Machine& machine, Type type) {
  return !machine.profile.a2a3 || one_of(type, {Type::i16, Type::i32, Type::f16, Type::f32});
}

inline Order order_of(const Machine& machine, const Instruction& instruction) {
  return {instruction.ins[0].type, instruction.minimum, machine.saturate};
}

/// Chunk `k` of `count` consecutive elements. The last chunk may be short.
inline Lanes read_chunk(const Machine& machine, int address, Type type, int count, int k) {
  const int lanes = std::min(chunk_elems(type), count - k * chunk_elems(type));
  return machine.read_lanes(address + 256 * k, size_of(type), lanes);
}

/// The shape, layout and tmp rules that TROWMAX and TROWARGMAX share.
void require_row_operands(Rules& rules, const Machine& machine, const Instruction& instruction);

void tcolargmax(Machine& machine, const Instruction& instruction);
void tmax(Machine& machine, const Instruction& instruction);
void tadds(Machine& machine, const Instruction& instruction);
void texpands(Machine& machine, const Instruction& instruction);
void tmov(Machine& machine, const Instruction& instruction);
void tfillpad(Machine& machine, const Instruction& instruction);
void tcolmax(Machine& machine, const Instruction& instruction);
void tpartargmax(Machine& machine, const Instruction& instruction);
void trowmax(Machine& machine, const Instruction& instruction);
void trowargmax(Machine& machine, const Instruction& instruction);

}  // namespace oracle
