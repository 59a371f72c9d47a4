#include "device/fifo.hpp"

namespace tilesim::device {
namespace {

using isa::operand;

std::string text_of(const Block::Entry& entry) {
  return fmt::format("{} with a pitch of {} and elements of {} bits", name_of(entry.layout), entry.pitch,
                     8 * entry.elem_bytes);
}

}  // namespace

Fifo::Fifo(Core& core, const FifoPlan& of_plan)
    : plan(of_plan), core_(core), type_(core.launch().crew.type_of(core.id().seat)) {}

Int Fifo::flag_of(bool is_pushed) const {
  return plan.first_flag + (plan.direction == FifoPlan::Direction::both && is_pushed != is_cube() ? 2 : 0);
}

Int Fifo::half_of(const Step& step) const {
  const Int half = step.half.value_or(subblock_of(core_.id().seat));
  require(half == 0 || half == 1, Id::illegal_operand, "{}: the vector cores are 0 and 1, not {}", step.op,
          half);
  return is_cube() || step.split == Split::none ? 0 : half;
}

Block::Traffic& Fifo::traffic(bool is_pushed) {
  return core_.launch().signals.member(core_.id()).traffic[flag_of(is_pushed)];
}

void Fifo::signal(const Step& step, bool sets, Pipe pipe, bool is_pushed, Purpose::Kind kind) {
  const Purpose purpose = {kind, step.op, step.where, flag_of(is_pushed), traffic(is_pushed).entries};
  const Int id = purpose.fifo + (kind == Purpose::Kind::slot ? 1 : 0);
  step.driver.signal(sets, {is_joined() ? Signal::Mode::direct : Signal::Mode::across, pipe, id}, purpose);
  if (is_joined() && is_cube() && step.split != Split::none)
    step.driver.signal(sets, {Signal::Mode::direct, pipe, id + signal_ids}, purpose);
}

void Fifo::await_slot(const Step& step) {
  signal(step, false, is_cube() ? Pipe::fix : Pipe::mte3, true, Purpose::Kind::slot);
}

void Fifo::announce_entry(const Step& step) {
  ++traffic(true).entries;
  signal(step, true, is_cube() ? Pipe::fix : Pipe::mte3, true, Purpose::Kind::tile);
}

void Fifo::await_entry(const Step& step, bool is_of_views) {
  signal(step, false,
         is_of_views ? Pipe::mte2
         : is_cube() ? Pipe::mte1
                     : Pipe::v,
         false, Purpose::Kind::tile);
  ++traffic(false).entries;
}

void Fifo::announce_slot(const Step& step, bool is_of_views) {
  const Pipe pipe = is_joined() && is_cube()      ? Pipe::mte1
                    : is_joined() && !is_of_views ? Pipe::v
                                                  : Pipe::mte2;
  signal(step, true, pipe, false, Purpose::Kind::slot);
}

void Fifo::make_room(const Step& step) {
  last_split = step.split;
  if (pushes < plan.slots || pushes % period() != 0) return;
  ++slot_waits;
  if (step.waits) await_slot(step);
}

void Fifo::move(const Step& step, std::string_view name, const std::vector<isa::Operand>& operands,
                const std::map<std::string_view, Int>& attributes) const {
  isa::Call call = isa::bind(name, operands);
  for (const auto& [key, value] : attributes) {
    const std::vector<isa::Attribute>& declared = call.instruction->attributes;
    call.attributes.at(std::ranges::find(declared, key, &isa::Attribute::name) - declared.begin()) = value;
  }
  std::tie(call.model, call.where, call.part_of, call.is_from_cpp) =
      std::tuple(core_.launch().model, step.where, step.op, true);
  step.driver.issue(call);
}

void Fifo::check_size(const Step& step, Int bytes) const {
  const Reporter report = {&core_.launch().findings, step.where};
  if (bytes <= plan.slot_bytes || report.repeats(Id::shape_mismatch, "slot")) return;
  report(
      Id::shape_mismatch,
      fmt::format("{} moves an entry of {} bytes, but a slot has {}", step.op, bytes, plan.slot_bytes),
      {"the device moves it all the same, over the next slot", "make the slots as large as the whole entry"},
      "slot");
}

void Fifo::check_room(const Step& step, Int bytes, Int slot, bool is_pushed) const {
  const FifoPlan::Slots& slots = is_cube() == is_pushed ? plan.in_ub : plan.in_l1;
  require(!slots.bytes || slot * plan.slot_bytes + bytes <= *slots.bytes, Id::out_of_range,
          "{}: {} bytes in slot {}, with slots of {} bytes, do not lie within the {} bytes that are reserved",
          step.op, bytes, slot, plan.slot_bytes, slots.bytes.value_or(0));
}

View Fifo::view_in_ring(const Step& step, const Tile& tile, Elem elem, bool is_pushed) const {
  const auto [rows, cols] = std::pair(tile.valid_rows, tile.valid_cols);
  const Int half = half_of(step);
  const Split split = is_cube() ? Split::none : step.split;
  const Int first = half * std::array<Int, 5>{0, rows * cols, cols, (rows + 1) * cols,
                                              cols + 1}[static_cast<std::size_t>(split)];
  const Int pitch = split == Split::cols       ? 2 * cols
                    : split == Split::odd_cols ? 2 * cols + 2 * half - 1
                                               : cols;
  const bool is_second = plan.direction == FifoPlan::Direction::both && is_pushed != is_cube();
  View view = plan.ring.value_or(View());
  view = {view.buffer, elem, view.offset_bytes, {1, 1, 1, rows, cols}, {0, 0, 0, pitch, 1}, Layout::nd};
  view.is_dynamic[3] = view.is_dynamic[4] = true;
  if (!view.offset_bytes) return view;
  const Int slot = *view.offset_bytes + (is_pushed ? pushes : pops) % plan.slots * plan.slot_bytes +
                   step.offset.value_or(is_second ? plan.slots * plan.slot_bytes : 0);
  view.offset_bytes = slot + first * size_of(elem);
  check_size(step, view.reach_bytes() - slot);
  if (!core_.has_data()) return view;
  const GlobalBuffer& ring = core_.launch().memory.buffers[view.buffer];
  require(!ring.is_fixed() || view.reach_bytes() <= ring.size(), Id::out_of_range,
          "{}: this entry reaches byte {} of the ring %{}, which has {}", step.op, view.reach_bytes(),
          ring.name, ring.size());
  core_.launch().memory.cover(view);
  return view;
}

/// The tile at the slot that a push writes, where the cores are joined.
Tile Fifo::slot_tile(const Step& step, const Tile& tile, Elem elem) const {
  // The rows of an ND tile do not change where anything lies.
  Tile slot = {.type = {elem,
                        is_cube() ? tile.valid_rows + (step.split == Split::rows ? tile.valid_rows % 2 : 0)
                                  : tile.type.rows,
                        tile.type.cols},
               .name = "slot",
               .where = step.where};
  slot.type.layout = is_cube() ? Layout::nd : tile.type.layout;
  slot.type.space = is_cube() ? Space::ub : Space::l1;
  if (step.split != Split::none) {
    Int& extent = step.split == Split::rows ? slot.type.rows : slot.type.cols;
    extent = is_cube() ? extent / 2 : extent * 2;
  }
  slot.valid_rows = slot.type.valid_rows = slot.type.rows;
  slot.valid_cols = slot.type.valid_cols = slot.type.cols;
  verify(slot.type);
  slot.address = (is_cube() ? plan.in_ub : plan.in_l1).address + pushes % plan.slots * plan.slot_bytes +
                 step.offset.value_or(0);
  slot.window = {slot.address, slot.type.reach_bytes()};
  slot.storage = slot.window.hull();
  check_room(step, slot.storage.size(), pushes % plan.slots, true);
  check_size(step, slot.storage.size());
  return slot;
}

void Fifo::push(const Step& step, const Tile& tile, const Conversion& conversion) {
  make_room(step);
  const Elem elem = conversion.elem.value_or(tile.elem());
  Block::Entry entry = {tile.is_empty() ? -1 : pushes, Layout::nd, 0, size_of(elem), step.where.line};
  std::vector operands = {operand(tile)};
  if (conversion.word) operands.push_back(operand(*conversion.word));
  if (conversion.words) operands.push_back(operand(*conversion.words));
  std::map<std::string_view, Int> attributes;
  if (is_cube())
    attributes = {{"reluPreMode", conversion.has_relu},
                  {"stPhase", plan.is_phased ? static_cast<Int>(Phase::final) : 0}};
  if (!tile.is_empty() && !is_joined()) {
    const View view = view_in_ring(step, tile, elem, true);
    entry.pitch = view.strides[3];
    operands.push_back(operand(view));
    move(step, "tstore", operands, attributes);
  } else if (!tile.is_empty()) {
    const Tile slot = slot_tile(step, tile, elem);
    std::tie(entry.layout, entry.pitch) = std::pair(slot.type.layout, slot.matrix().pitch);
    if (is_cube())
      attributes["accToVecMode"] = step.split == Split::none ? 0 : static_cast<Int>(step.split) + 1;
    if (!is_cube()) {
      operands.push_back(operand(step.split == Split::rows ? half_of(step) * tile.valid_rows : 0));
      operands.push_back(operand(step.split == Split::cols ? half_of(step) * tile.valid_cols : 0));
    }
    operands.push_back(operand(slot));
    move(step, is_cube() ? "tmov" : "tinsert", operands, attributes);
  }
  core_.launch().signals.member(core_.id()).pushed[{flag_of(true), pushes % plan.slots}] = entry;
  ++pushes;
  if (step.sets) announce_entry(step);
}

Int Fifo::next_address(const Step& step) const {
  const Int base = (is_cube() ? plan.in_l1 : plan.in_ub).address;
  return is_joined() ? base + pops % plan.slots * plan.slot_bytes + step.offset.value_or(0)
                     : base + pops % plan.local_slots * plan.slot_bytes;
}

void Fifo::compare_with_push(const Step& step, const Block::Entry& popped) {
  const Reporter report = {&core_.launch().findings, step.where};
  for (const Seat seat : core_.launch().crew.seats_of(is_cube() ? CoreType::vector : CoreType::cube)) {
    const auto& all = core_.launch().signals.member({core_.id().block, seat}).pushed;
    const auto found = all.find({flag_of(false), pops % plan.slots});
    if (found == all.end() || found->second.index != pops) continue;
    const Block::Entry& pushed = found->second;
    if (std::tie(pushed.layout, pushed.pitch, pushed.elem_bytes) ==
        std::tie(popped.layout, popped.pitch, popped.elem_bytes))
      continue;
    if (report.repeats(Id::shape_mismatch)) return;
    return report(
        Id::shape_mismatch,
        fmt::format("{} takes its entry as {}, but the push of line {} on {} laid it out as {}", step.op,
                    text_of(popped), pushed.line, name_of(seat), text_of(pushed)),
        {"no shape or type travels with an entry, so the device gives other elements",
         pushed.layout != popped.layout && is_cube()
             ? "a push converts no layout on this chip; move the tile to a Vec tile of the popped layout "
               "with tmov, and push that"
             : "give both sides the same split and type, and each vector core half of the cube core's "
               "shape along that split"});
  }
}

void Fifo::pop(const Step& step, const Tile& tile) {
  if (step.waits) await_entry(step, false);
  if (!tile.is_empty()) {
    const Shape valid = {std::min(tile.valid_rows, tile.type.rows),
                         std::min(tile.valid_cols, tile.type.cols)};
    check_room(step, tile.matrix().part({0, 0, valid.rows, valid.cols}).hull().end - tile.address,
               pops % (is_joined() ? plan.slots : plan.local_slots), false);
    Block::Entry entry = {pops, tile.type.layout, tile.matrix().pitch, tile.elem_bytes()};
    if (is_joined()) {
      compare_with_push(step, entry);
    } else {
      const View view = view_in_ring(step, tile, tile.elem(), false);
      std::tie(entry.layout, entry.pitch) = std::pair(Layout::nd, view.strides[3]);
      compare_with_push(step, entry);
      move(step, "tload", {operand(view), operand(tile)});
    }
  }
  ++pops;
  if (is_joined()) return;
  ++traffic(false).frees;
  if (pops % period() == 0 && step.sets) announce_slot(step, false);
}

void Fifo::free(const Step& step, bool is_of_views) {
  if (!is_joined() && !is_of_views) return;
  ++traffic(false).frees;
  if (pops % period() == 0 && step.sets) announce_slot(step, is_of_views);
}

void Fifo::end(Driver& driver, Where where) {
  for (; slot_waits < pushes / period(); ++slot_waits)
    await_slot({driver, "the end of a FIFO", where, last_split});
}

Int Fifo::offset_of_view(const Step& step, const View& entry, Int index) const {
  const Int elements =
      step.split == Split::rows ? checked_mul_add(entry.shape[3], entry.shape[4]) : entry.shape[4];
  return checked_mul_add(half_of(step) * elements, size_of(entry.elem),
                         index % plan.slots * plan.slot_bytes + step.offset.value_or(0));
}

Int Fifo::allocate_view(const Step& step, const View& entry) {
  make_room(step);
  return offset_of_view(step, entry, pushes++);
}

Int Fifo::pop_view(const Step& step, const View& entry) {
  await_entry(step, true);
  return offset_of_view(step, entry, pops++);
}

}  // namespace tilesim::device
