// TROWARGMAX and TROWARGMIN.
#include "oracle/model/models.hpp"

namespace oracle::model::row_search {

/// One pass of the a2a3 search. The offsets count from the row's place in tmp.
struct Level {
  int inputs = 0;
  int base = 0;
  int values = 0;
};

/// No level for one chunk, one for a chunk of chunks, and otherwise two.
std::vector<Level> levels_of(const Tile& src) {
  std::vector<Level> levels;
  const int s = src.elem_bytes();
  int base = 0;
  for (int inputs = src.valid_cols; inputs > chunk_elems(src.type);) {
    const int pairs = ceil_div(inputs, chunk_elems(src.type));
    levels.push_back({inputs, base, base + up32(2 * pairs * s)});
    base += up32(pairs * s);
    inputs = pairs;
  }
  return levels;
}

bool check(const Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins.front();
  const Tile& tmp = instruction.ins.back();
  const Tile& idx = instruction.outs.back();
  const bool with_values = instruction.outs.size() == 2;
  Rules rules = row_rules(machine, instruction);
  rules.require_type(src.type);
  rules.require(is_index(idx.type, 4) || (with_values && src.elem_bytes() == 2 && is_index(idx.type, 2)));
  if (with_values) rules.require(instruction.outs[0].type == src.type);
  // The manual lists bf16 for a5 alone.
  rules.unspecified_if(machine.manual && machine.is_dev() && src.type == Type::bf16);
  if (machine.profile.a2a3) {
    rules.refuse_quirk_if(has(kI16 | kI32, src.type));
    const std::vector<Level> levels = levels_of(src);
    if (levels.empty()) {
      rules.refuse_quirk_if(with_values && src.type == Type::f16 && idx.dn() && idx.elem_bytes() == 4 &&
                            src.valid_rows > 272);
    } else {
      const int last_pair_end = levels.back().values + 2 * src.elem_bytes();
      rules.refuse_quirk_if(tmp.dn() || (src.valid_rows > 1 && tmp.pitch() < last_pair_end));
    }
  }
  return rules.enforce(src.valid_rows == 0);
}

Winner in_registers(const Machine& machine, const Order& order, const Tile& src, int r) {
  Winner best{order.worst(), 0};
  for (int k = 0; k * machine.lanes(src.type) < src.valid_cols; ++k) {
    const Winner found = order.reduce(read_chunk(machine, src.at(r, 0), src.type, src.valid_cols, k));
    if (order.beats(found.value, best.value)) best = {found.value, k * machine.lanes(src.type) + found.lane};
  }
  return best;
}

void write_pair(Machine& machine, int address, int s, const Winner& pair) {
  machine.write_lanes(address, s, {pair.value, static_cast<Bits>(pair.lane)});
}

/// Leaves each level's lane numbers at its base, and the last pair at the last level's values.
void descend(Machine& machine, const Order& order, const Tile& src, int r, int place) {
  const int s = src.elem_bytes();
  int input = src.at(r, 0);
  Lanes values;
  for (const Level& level : levels_of(src)) {
    Lanes lanes;
    values.clear();
    for (int k = 0; k * chunk_elems(src.type) < level.inputs; ++k) {
      const Winner pair = order.reduce(read_chunk(machine, input, src.type, level.inputs, k));
      write_pair(machine, place + level.base + 2 * k * s, s, pair);
      values.push_back(pair.value);
      lanes.push_back(pair.lane);
    }
    input = place + level.values;
    machine.write_lanes(input, s, values);
    machine.write_lanes(place + level.base, s, lanes);
  }
  write_pair(machine, input, s, order.reduce(values));
}

Winner read_back(const Machine& machine, const Tile& src, int place) {
  const int s = src.elem_bytes();
  const std::vector<Level> levels = levels_of(src);
  const Lanes pair = machine.read_lanes(place + levels.back().values, s, 2);
  int index = static_cast<int>(pair[1]);
  for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
    index =
        index * chunk_elems(src.type) + static_cast<int>(machine.read(place + level->base + index * s, s));
  }
  return {pair[0], index};
}

void run(Machine& machine, const Instruction& instruction) {
  if (!check(machine, instruction)) return;
  const Tile& src = instruction.ins.front();
  const Tile& tmp = instruction.ins.back();
  const bool with_values = instruction.outs.size() == 2;
  const Order order = order_of(machine, instruction);
  const int s = src.elem_bytes();
  const bool in_levels = machine.a2a3_device() && src.valid_cols > chunk_elems(src.type);

  for (int r = 0; in_levels && r < src.valid_rows; ++r) {
    descend(machine, order, src, r, tmp.address + r * tmp.pitch());
  }
  for (int r = 0; r < src.valid_rows; ++r) {
    Winner winner;
    if (machine.manual) {
      winner = order.scan(machine.read_lanes(src.at(r, 0), s, src.valid_cols));
    } else if (!machine.profile.a2a3) {
      winner = in_registers(machine, order, src, r);
    } else if (in_levels) {
      winner = read_back(machine, src, tmp.address + r * tmp.pitch());
    } else {
      winner = order.reduce(machine.read_lanes(src.at(r, 0), s, src.valid_cols));
      if (with_values) write_pair(machine, tmp.address + 2 * r * s, s, winner);
    }
    if (with_values) machine.set(instruction.outs[0], r, 0, winner.value);
    machine.set(instruction.outs.back(), r, 0, winner.lane);
  }
}

}  // namespace oracle::model::row_search

void oracle::model::row_arg(Machine& machine, const Instruction& instruction) {
  row_search::run(machine, instruction);
}
