#include "oracle/model.hpp"

#include "oracle/instructions.hpp"

namespace oracle {

Bits Machine::read(int address, int elem_bytes) const {
  if (address + elem_bytes > std::ssize(ub)) throw Refusal{{"out-of-range"}};
  Bits bits = 0;
  for (int i = 0; i < elem_bytes; ++i) bits |= Bits{ub[address + i]} << (8 * i);
  return bits;
}

void Machine::write(int address, int elem_bytes, Bits bits) {
  if (address + elem_bytes > std::ssize(ub)) throw Refusal{{"out-of-range"}};
  for (int i = 0; i < elem_bytes; ++i) ub[address + i] = static_cast<std::uint8_t>(bits >> (8 * i));
}

Lanes Machine::read_lanes(int address, int elem_bytes, int count) const {
  Lanes lanes(count);
  for (int i = 0; i < count; ++i) lanes[i] = read(address + i * elem_bytes, elem_bytes);
  return lanes;
}

void Machine::write_lanes(int address, int elem_bytes, const Lanes& lanes) {
  for (int i = 0; i < std::ssize(lanes); ++i) write(address + i * elem_bytes, elem_bytes, lanes[i]);
}

void execute(Machine& machine, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::tcolargmax: return tcolargmax(machine, instruction);
    case Op::tmax: return tmax(machine, instruction);
    case Op::tadds: return tadds(machine, instruction);
    case Op::texpands: return texpands(machine, instruction);
    case Op::tmov: return tmov(machine, instruction);
    case Op::tfillpad: return tfillpad(machine, instruction);
    case Op::tcolmax: return tcolmax(machine, instruction);
    case Op::tpartargmax: return tpartargmax(machine, instruction);
    case Op::trowmax: return trowmax(machine, instruction);
    case Op::trowargmax: return trowargmax(machine, instruction);
  }
}

Tile subview(const Tile& parent, const std::string& name, const Window& window) {
  Tile view = parent;
  view.name = name;
  view.address = parent.at(window.row, window.col);
  view.valid_rows = window.rows;
  view.valid_cols = window.cols;
  view.dynamic_rows = view.dynamic_cols = false;
  if (parent.dn() ? window.rows == parent.rows : window.cols == parent.cols) {
    view.rows = window.rows;
    view.cols = window.cols;
  }
  return view;
}

}  // namespace oracle
