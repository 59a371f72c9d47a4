#include "oracle/model.hpp"

#include "oracle/table.hpp"

namespace oracle {

void Machine::expect(const std::string& id, bool reported) {
  findings[id] = findings[id] || reported;
  hazard = hazard || (reported && id == "operand-overlap");
}

Bits Machine::read(int address, int elem_bytes) const {
  if (address < 0 || address + elem_bytes > std::ssize(ub)) throw Refusal{{"out-of-range"}};
  Bits bits = 0;
  for (int i = 0; i < elem_bytes; ++i) bits |= Bits{ub[address + i]} << (8 * i);
  return bits;
}

void Machine::write(int address, int elem_bytes, Bits bits) {
  if (bits == kOpen && elem_bytes < 8) return clobber(address, elem_bytes);
  if (address < 0 || address + elem_bytes > std::ssize(ub)) throw Refusal{{"out-of-range"}};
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

void Machine::clobber(int address, int bytes) {
  if (address + bytes > std::ssize(ub)) throw Refusal{{"out-of-range"}};
  if (!unstated.empty() && unstated.back().address + unstated.back().bytes == address) {
    unstated.back().bytes += bytes;
  } else {
    unstated.push_back({address, bytes});
  }
}

Bits Machine::read_gm(int offset, int elem_bytes) const {
  Bits bits = 0;
  for (int i = 0; i < elem_bytes; ++i) bits |= Bits{gm.at(offset + i)} << (8 * i);
  return bits;
}

void Machine::write_gm(int offset, int elem_bytes, Bits bits) {
  for (int i = 0; i < elem_bytes; ++i) gm.at(offset + i) = static_cast<std::uint8_t>(bits >> (8 * i));
}

Bits Machine::get(const Tile& tile, int row, int col) const {
  if (row >= tile.rows || col >= tile.cols) throw Unspecified{};
  return read(tile.at(row, col), tile.elem_bytes());
}

void Machine::set(const Tile& tile, int row, int col, Bits bits) {
  if (row >= tile.rows || col >= tile.cols) throw Unspecified{};
  write(tile.at(row, col), tile.elem_bytes(), bits);
}

std::string Instruction::mnemonic() const {
  std::string name = op.name;
  if (minimum) name.replace(name.find("max"), 3, "min");
  return name;
}

std::string Instruction::form() const { return other_form != nullptr ? other_form : row_of(*this).form; }

std::optional<Type> Instruction::scalar_type() const {
  for (const char letter : form()) {
    if (letter == 's' || letter == 'u') return outs[0].type;
    if (letter == 'a') return ins[0].type;
    if (letter == 'f') return Type::f32;
  }
  return std::nullopt;
}

std::string Instruction::attribute(const std::string& key, const std::string& otherwise) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? otherwise : found->second;
}

const Tile* Instruction::tmp() const {
  if (!ins.empty() && ins.back().is_tmp()) return &ins.back();
  return !outs.empty() && outs.back().is_tmp() ? &outs.back() : nullptr;
}

std::vector<Tile> Instruction::sources() const {
  std::vector<Tile> found = ins;
  if (!found.empty() && found.back().is_tmp()) found.pop_back();
  return found;
}

std::vector<Tile> Instruction::data() const {
  std::vector<Tile> found = sources();
  for (const Tile& tile : outs) {
    if (!tile.is_tmp()) found.push_back(tile);
  }
  return found;
}

std::vector<Tile*> Instruction::tiles() {
  std::vector<Tile*> found;
  found.reserve(ins.size() + outs.size());
  for (Tile& tile : ins) found.push_back(&tile);
  for (Tile& tile : outs) found.push_back(&tile);
  return found;
}

void execute(Machine& machine, const Instruction& instruction) {
  row_of(instruction).model(machine, instruction);
}

Tile subview(const Tile& parent, const std::string& name, const Window& window) {
  Tile view = parent;
  view.name = name;
  view.address = parent.at(window.row, window.col);
  // PTOAS takes the pitch of such a parent as one element longer.
  if (parent.compact == 2) view.address += (parent.dn() ? window.col : window.row) * parent.elem_bytes();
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
