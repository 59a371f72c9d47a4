// Where the results of 64-bit instructions go, and what they destroy.
#include <algorithm>

#include "oracle/model/int64.hpp"

namespace oracle::model::int64 {

constexpr int kStoreElems = 64;
constexpr int kStoreBytes = 8 * kStoreElems;
constexpr int kChunkElems = 32;

int computed_cols(Machine& machine, int cols) {
  if (machine.manual || cols <= kStoreElems) return cols;
  machine.expect("device-quirk", true);
  return kStoreElems;
}

Stores::Stores(Machine& machine, const Instruction& instruction)
    : machine_(machine), instruction_(instruction), last_reader_((machine.ub.size() + kStoreBytes) / 8) {}

Bits Stores::get(const Tile& src, int row, int col) {
  const Bits bits = machine_.get(src, row, col);
  last_reader_[src.at(row, col) / 8] = static_cast<int>(stores_.size());
  return bits;
}

void Stores::add(int address, int count, const std::function<Bits(int)>& element) {
  Lanes valid(count);
  for (int i = 0; i < count; ++i) valid[i] = element(i);
  stores_.push_back({{address, machine_.manual ? 8 * count : kStoreBytes}, std::move(valid)});
}

void Stores::fill_dst(const std::function<Bits(int, int)>& element, bool in_chunks) {
  const Tile& dst = instruction_.outs[0];
  if (dst.empty()) return;
  // The stores are stated only for rows.
  if (!dst.nd()) throw Unspecified{};
  const int cols = in_chunks ? dst.valid_cols : computed_cols(machine_, dst.valid_cols);
  const int step = in_chunks ? kChunkElems : cols;
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int first = 0; first < cols; first += step)
      add(dst.at(r, first), std::min(step, cols - first), [&](int c) { return element(r, first + c); });
  }
  finish();
}

bool Stores::land_on(const Tile& tile) const {
  return std::ranges::any_of(stores_, [&](const Store& store) { return store.span.overlaps(tile.span()); });
}

bool Stores::land_on_later_reads() const {
  for (int i = 0; i < std::ssize(stores_); ++i) {
    for (int k = 0; k < kStoreElems; ++k) {
      if (last_reader_.at(stores_[i].span.address / 8 + k) > i) return true;
    }
  }
  return false;
}

bool Stores::may_lie_on(const Tile& src) const {
  const Tile& dst = instruction_.outs[0];
  if (src.address != dst.address) return false;
  if (stores_.size() == 1) return src.valid_rows <= 1 || src.pitch() >= kStoreBytes;
  return src.pitch() == dst.pitch() && src.pitch() >= kStoreBytes && std::ssize(stores_) == dst.valid_rows;
}

/// Says whether the results survive.
bool Stores::judge_overlap() {
  const Tile& dst = instruction_.outs[0];
  const bool never_in_place = instruction_.op == "trems" && dst.type == Type::u64;
  if (land_on_later_reads() || (never_in_place && dst.address == instruction_.ins[0].address)) {
    machine_.expect("operand-overlap", true);
    return false;
  }
  // Excess that leaves dst and reaches another tile destroys that tile, needed or not.
  const Span& last = stores_.back().span;
  const int dst_end = dst.address + dst.bytes();
  const Span beyond{dst_end, last.address + last.bytes - dst_end};
  for (const Tile& tile : instruction_.ins)
    machine_.hazard = machine_.hazard || (beyond.bytes > 0 && beyond.overlaps(tile.span()));

  bool in_place = false;
  for (const Tile& src : instruction_.sources()) {
    if (!land_on(src)) continue;
    // Whether it counts to clobber a source that is no longer needed is not stated.
    if (!may_lie_on(src)) {
      machine_.hazard = true;
      return false;
    }
    in_place = true;
  }
  if (in_place) machine_.expect("operand-overlap", false);
  return true;
}

void Stores::finish() {
  const bool survive = machine_.manual || judge_overlap();
  for (int i = 0; i < std::ssize(stores_); ++i) {
    const Store& store = stores_[i];
    machine_.write_lanes(store.span.address, 8, store.valid);
    const int first = store.span.address + (survive ? 8 * static_cast<int>(store.valid.size()) : 0);
    int end = store.span.address + store.span.bytes;
    if (i + 1 < std::ssize(stores_)) end = std::min(end, stores_[i + 1].span.address);
    if (end > first) machine_.clobber(first, end - first);
  }
}

}  // namespace oracle::model::int64
