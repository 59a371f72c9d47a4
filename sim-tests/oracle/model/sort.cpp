// TSORT32 and TMRGSORT. A record is held as its 8 bytes: the value below, and the index above.
#include "oracle/model/models.hpp"

namespace oracle::model::sorting {

Bits index_of(Bits record) { return record >> 32; }

/// Sorts each block, so that a tie keeps its position, or under the manual goes to the smaller index.
void sort_row(Machine& machine, const Tile& idx, const Tile& dst, int r, const Lanes& values) {
  for (int first = 0; first < std::ssize(values); first += 32) {
    Lanes records;
    for (int c = first; c < std::min<long>(first + 32, std::ssize(values)); ++c) {
      records.push_back(values[c] | machine.get(idx, idx.valid_rows == 1 ? 0 : r, c) << 32);
    }
    std::stable_sort(records.begin(), records.end(), [&](Bits a, Bits b) {
      if (sort_rank(dst.type, a) != sort_rank(dst.type, b))
        return sort_rank(dst.type, a) > sort_rank(dst.type, b);
      return machine.manual && index_of(a) < index_of(b);
    });
    machine.write_lanes(dst.at(r, 0) + 8 * first, 8, records);
  }
}

/// Keeps taking the best head. With `exhausted` it stops when a list runs out.
Lanes merged(Type type, const std::vector<Lanes>& lists, bool exhausted) {
  std::vector<std::size_t> taken(lists.size());
  Lanes records;
  while (true) {
    int best = -1;
    for (int i = 0; i < std::ssize(lists); ++i) {
      if (taken[i] == lists[i].size()) continue;
      if (best < 0 || sort_rank(type, lists[i][taken[i]]) > sort_rank(type, lists[best][taken[best]]))
        best = i;
    }
    if (best < 0) return records;
    records.push_back(lists[best][taken[best]++]);
    if (exhausted && taken[best] == lists[best].size()) return records;
  }
}

Rules merge_rules(const Machine& machine, const Instruction& instruction) {
  Rules rules(machine, instruction);
  rules.share_type(instruction.data());
  for (const Tile& tile : instruction.data()) {
    rules.require(tile.rows == 1);
    rules.refuse_if(!tile.nd() || tile.valid_cols == 0);
    rules.unspecified_if(tile.valid_rows == 0);
  }
  return rules;
}

void merge_runs(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const int length = static_cast<int>(instruction.scalar);
  const int groups = src.valid_cols / (4 * length);
  const bool bad_counts = groups > 255 || length % 64 != 0;
  Rules rules = merge_rules(machine, instruction);
  rules.unspecified_if(!src.same_region(dst));
  rules.require(machine.register_device() || src.valid_cols % (4 * length) == 0);
  rules.require(!machine.profile.a2a3 || (groups > 0 && !bad_counts));
  rules.refuse_if(!machine.profile.a2a3 && bad_counts);
  rules.enforce();
  const int run_bytes = length * src.elem_bytes();
  for (int start = 0; start < 4 * groups * run_bytes; start += 4 * run_bytes) {
    std::vector<Lanes> lists(4);
    for (int i = 0; i < 4; ++i)
      lists[i] = machine.read_lanes(src.address + start + i * run_bytes, 8, run_bytes / 8);
    machine.write_lanes(dst.address + start, 8, merged(src.type, lists, false));
  }
}

void merge_lists(Machine& machine, const Instruction& instruction) {
  const Tile& tmp = instruction.ins.back();
  const Tile& dst = instruction.outs[0];
  const bool exhausted = instruction.is("exhausted", "true");
  Rules rules = merge_rules(machine, instruction);
  std::vector<Lanes> lists;
  for (const Tile& src : instruction.sources()) {
    lists.push_back(machine.read_lanes(src.address, 8, src.valid_cols * src.elem_bytes() / 8));
    rules.refuse_if(lists.back().empty());
    rules.unspecified_if(lists.back().empty() && src.valid_cols > 0 && !exhausted);
  }
  rules.enforce();
  const Lanes records = merged(dst.type, lists, exhausted);
  const int bytes = dst.valid_cols * dst.elem_bytes();
  if (!machine.manual) {
    machine.write_lanes(tmp.address, 8, records);
    return machine.copy(dst.address, tmp.address, up32(bytes));
  }
  for (int i = 0; i < bytes; ++i) {
    machine.write(dst.address + i, 1,
                  i / 8 < std::ssize(records) ? records[i / 8] >> (i % 8 * 8) & 0xFF : kOpen);
  }
}

}  // namespace oracle::model::sorting

namespace oracle::model {

std::int64_t sort_rank(Type type, Bits record) {
  const auto magnitude = static_cast<std::int64_t>(record & (sign_bit(type) - 1));
  return (record & sign_bit(type)) != 0 ? -1 - magnitude : magnitude;
}

void tsort32(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& idx = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  const Tile* tmp = instruction.tmp();
  const int s = src.elem_bytes();
  const int cols = src.valid_cols;
  const int blocks = tmp != nullptr ? ceil_div(cols, 32) : cols / 32;
  Rules rules = movement_rules(machine, instruction, src);
  rules.share_type({src, dst});
  rules.require(idx.type == Type::u32);
  rules.agree_rows(src, dst);
  rules.refuse_quirk_if(blocks == 255 || blocks == 510);
  rules.unspecified_if(idx.valid_cols != cols || (idx.valid_rows != 1 && idx.valid_rows != dst.valid_rows));
  rules.unspecified_if((cols == 0 && rules.mismatched()) || dst.valid_cols == 0 ||
                       256 * blocks > dst.pitch());
  rules.unspecified_if(machine.manual &&
                       ((tmp == nullptr && cols % 32 != 0) || dst.valid_cols * s != 8 * cols));
  if (!rules.enforce(dst.valid_rows == 0)) return;

  for (int r = 0; r < dst.valid_rows; ++r) {
    Lanes values;
    for (int c = 0; c < std::min(cols, 32 * blocks); ++c) {
      values.push_back(machine.get(src, r, c));
      // The manual pads with -inf, which could then displace such a value.
      const bool low = sort_rank(src.type, values.back()) <= sort_rank(src.type, lowest(src.type));
      if (machine.manual && low && c >= cols / 32 * 32) throw Unspecified{};
    }
    if (!machine.manual && tmp != nullptr && cols % 32 != 0) {
      values.resize(round_up(cols, 32), sign_bit(src.type) | quiet_nan(src.type));
      const bool last_block_only = (machine.profile.a2a3 ? cols : cols * s) > 8160;
      machine.write_lanes(tmp->address, s, last_block_only ? Lanes(values.end() - 32, values.end()) : values);
    }
    sorting::sort_row(machine, idx, dst, r, values);
  }
}

void tmrgsort(Machine& machine, const Instruction& instruction) {
  if (instruction.ins.size() == 1) return sorting::merge_runs(machine, instruction);
  sorting::merge_lists(machine, instruction);
}

}  // namespace oracle::model
