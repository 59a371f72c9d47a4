// FIFOs between cores, and the buffers that are reserved for their slots.
#include "device/fifo.hpp"
#include "interp/interpreter.hpp"
#include "program/fifos.hpp"

namespace tilesim::interp {

struct OpenFifo {
  const program::FifoSide& side;
  FifoPlan plan;
  bool is_located = true;  ///< Without data, its addresses may not be known.
  std::optional<device::Fifo> fifo = {};
  std::optional<Bits> scale = {};
  TileHandle words = {};
};

namespace {

/// One op on a FIFO.
class FifoUse final : public device::Driver {
 public:
  FifoUse(Interpreter& in, const Node& node) : open(fifo_of(in, node)), in_(in), node_(node) {
    if (node.attribute("aiv_subblockid") == nullptr) return;
    step.half = in.integer(operands.back());
    operands = operands.first(operands.size() - 1);
    if (!step.half && in.core) in.lose_track();
  }

  static OpenFifo& fifo_of(const Interpreter& in, const Node& node) {
    const auto* const handle = node.operands.empty()
                                   ? nullptr
                                   : std::get_if<std::shared_ptr<OpenFifo>>(&in.values[node.operands[0]]);
    require(handle != nullptr, Id::illegal_operand, "{} needs a FIFO that this core has initialised",
            node.op->name);
    return **handle;
  }

  /// Returns whether the op can be followed.
  bool verify(bool pushes, const TileType* tile) {
    const CoreType core = in_.core_type(node_).value_or(open.side.core.value_or(CoreType::vector));
    verify_fifo_op(open.plan, *in_.model().profile, core, step.op, pushes, step.split, tile);
    if (tile != nullptr) {
      require(
          (tile->space == Space::l1 || (pushes && core == CoreType::vector) ? open.side.in_l1
                                                                            : open.side.in_ub) != no_slot ||
              (pushes && !in_.model().has(Trait::joined_cores)),
          Id::illegal_operand, "{}: its FIFO has no consumer's buffer for this direction", step.op);
      require(!in_.model().has(Trait::joined_cores) || open.side.op->name != "pto.initialize_l2g2l_pipe",
              Id::unsupported, "tiles that pass through a ring in global memory are not modelled on {}",
              in_.model().profile->name);
    }
    if (!open.is_located) in_.lose_track();
    return in_.follows_others();
  }

  void verify_views() const {
    require(open.plan.ring.has_value(), Id::illegal_operand,
            "{} of a view needs a FIFO with a ring in global memory", step.op);
    require(!in_.model().has(Trait::joined_cores) || open.plan.direction != FifoPlan::Direction::both,
            Id::unsupported, "a ring that serves both directions is not modelled on {}",
            in_.model().profile->name);
  }

  void issue(isa::Call& call) override {
    if (in_.watcher) in_.watcher->before_instruction();
    in_.core->issue(in_.call = call);
    in_.call.part_of = {};
    in_.call.is_from_cpp = false;
    if (in_.watcher) in_.watcher->after_instruction(node_, step.op);
    if (!in_.exec.job.run.with_map) return;
    for_each_tile(in_.call, [&](const Tile& tile, const isa::Role& /*role*/) {
      if (tile.name != "slot") in_.tiles.note_on_map(tile, &in_.core->footprint());
    });
  }

  void signal(bool sets, const Signal& flag, const device::Purpose& purpose) override {
    sets ? in_.core->set_signal(flag, purpose) : in_.core->wait_signal(flag, purpose);
    in_.follows_others();
  }

  [[nodiscard]] device::Fifo& fifo() const {
    return *open.fifo;
  }  // NOLINT(bugprone-unchecked-optional-access)

  OpenFifo& open;

 private:
  static std::string_view short_name(std::string_view op) { return op.substr(4, op.find('_') - 4); }

  Interpreter& in_;
  const Node& node_;

 public:
  std::span<const Slot> operands = std::span(node_.operands).subspan(1);
  device::Fifo::Step step = {*this, short_name(node_.op->name), node_.op->where,
                             static_cast<Split>(node_.attributes[0])};
};

void reserve(Interpreter& in, const Node& node) {
  const program::Reserved& buffer = in.exec.program.reserved[node.attributes[0]];
  const std::size_t site = in.exec.sites.made_by[buffer.site];
  if (buffer.base) in.exec.survey.addresses.emplace(site, *buffer.base);
  in.values[node.results[0]] = buffer.base ? Scalar(*buffer.base)
                               : in.core   ? Scalar(in.exec.placements[site].address)
                                           : Scalar();
}

void initialise(Interpreter& in, const Node& node) {
  const program::FifoSide& side = in.exec.program.fifos[node.attributes[0]];
  const auto open = std::make_shared<OpenFifo>(OpenFifo{side, side.plan});
  if (side.ring != no_slot) open->plan.ring = in.view(side.ring, in.type(side.ring).kind);
  for (const auto& [slot, slots] :
       {std::pair(side.in_ub, &open->plan.in_ub), {side.in_l1, &open->plan.in_l1}}) {
    const std::optional<Int> address = slot == no_slot ? 0 : in.integer(slot);
    open->is_located &= address.has_value();
    slots->address = address.value_or(0);
    require_aligned(slots->address);
  }
  if (in.is_real() && !side.has_other_side && (!in.exec.program.is_mixed || !side.splits.empty()))
    fail(Id::bad_input, "this FIFO has no other side, so the kernel cannot run",
         {in.exec.program.is_mixed ? "give the code for the other type of core an initialisation with the "
                                     "same id, direction and buffer"
                                   : "put the function of the other core in the same file, and run the entry "
                                     "that calls both, or the pair"});
  if (in.core) open->fifo.emplace(*in.core, open->plan);
  in.values[node.results[0]] = open;
}

void end(Interpreter& in, const Node& node) {
  FifoUse use(in, node);
  if (in.follows_others()) use.fifo().end(use, node.op->where);
}

device::Fifo::Conversion conversion_of(const FifoUse& use, const TileType& tile) {
  const program::FifoSide& side = use.open.side;
  if (!side.conversion || tile.space != Space::l0c) return {};
  const PushConversion& row = *side.conversion;
  require(use.step.split == Split::none, Id::illegal_operand, "a push that converts cannot be split");
  require(row.from.value_or(tile.elem) == tile.elem, Id::illegal_operand,
          "this FIFO converts from {}, not from {}", row.from.value_or(tile.elem), tile.elem);
  device::Fifo::Conversion conversion = {row.to == Elem::i8 && side.popped == Elem::u8 ? Elem::u8 : row.to,
                                         side.has_relu};
  if (row.words == PushConversion::Words::none) return conversion;
  const bool has_one = row.words == PushConversion::Words::one;
  require(has_one ? use.open.scale.has_value() : use.open.words != nullptr, Id::illegal_operand,
          "this FIFO quantises, so a pto.set_quant_{} must come before its push",
          has_one ? "scalar" : "vector");
  if (has_one)
    conversion.word = word_of_scale(use.open.scale.value_or(0), conversion.elem.value_or(tile.elem));
  if (!has_one) conversion.words = *use.open.words;
  return conversion;
}

void push(Interpreter& in, const Node& node) {
  FifoUse use(in, node);
  require(use.operands.size() == 1, Id::syntax, "{} takes one tile or view", node.op->name);
  if (in.type(use.operands[0]).is_memory()) {
    use.verify_views();
    if (use.verify(true, nullptr)) use.fifo().push_view(use.step);
    return;
  }
  const Tile& given = *in.tile(use.operands[0]);
  const bool is_followed = use.verify(true, &given.type);
  const device::Fifo::Conversion conversion = conversion_of(use, given.type);
  if (!in.core) return;
  in.tiles.prepare(given);
  require(!in.is_real() || (given.has_shape() && given.address != dynamic), Id::illegal_operand,
          "{} has no address or no valid shape yet", given);
  if (!given.has_shape() || given.address == dynamic) return in.lose_track();
  Tile tile = given;
  // A subview of only some rows has its parent's physical shape.
  if (tile.space() == Space::l0c && tile.window.bytes * tile.window.count < tile.type.bytes())
    tile.type.cols = tile.storage.size() / (tile.type.rows * tile.elem_bytes());
  if (conversion.words) in.tiles.prepare(*conversion.words);
  check_entry(in, tile);
  if (is_followed) use.fifo().push(use.step, tile, conversion);
}

/// The op gives the view, or points one of `pto.declare_global` at its slot.
void hand_out_view(Interpreter& in, const Node& node, FifoUse& use, bool pushes) {
  const Slot slot = node.results.empty() ? use.operands[0] : node.results[0];
  use.verify_views();
  const ir::Type& type = in.type(slot);
  const View ring = use.open.plan.ring.value_or(View());
  View entry = dense_view(*in.exec.program.slots[slot], ring.buffer, true);
  if (in.type(use.open.side.ring).kind != ir::Kind::pointer && entry.shape == ring.shape)
    entry.strides = ring.strides;
  entry.offset_bytes.reset();
  require(type.kind == ir::Kind::view, Id::illegal_operand, "{} gives a tensor view", node.op->name);
  if (use.verify(pushes, nullptr)) {
    const Int offset =
        pushes ? use.fifo().allocate_view(use.step, entry) : use.fifo().pop_view(use.step, entry);
    if (ring.offset_bytes) entry.offset_bytes = checked_mul_add(offset, 1, *ring.offset_bytes);
    if (in.is_real()) in.exec.launch.memory.cover(entry);
  }
  in.values[slot] = std::make_shared<const View>(entry);
}

void allocate_entry(Interpreter& in, const Node& node) {
  FifoUse use(in, node);
  require(use.operands.size() + node.results.size() == 1, Id::syntax, "{} needs one view", node.op->name);
  hand_out_view(in, node, use, true);
}

void pop(Interpreter& in, const Node& node) {
  FifoUse use(in, node);
  require(node.results.empty() ? use.operands.size() == 1 : use.operands.empty() || use.operands.size() == 2,
          Id::syntax, "{} gives one tile or view, and takes both valid extents or none", node.op->name);
  const Slot slot = node.results.empty() ? use.operands[0] : node.results[0];
  if (in.type(slot).is_memory()) return hand_out_view(in, node, use, false);
  require(in.type(slot).kind == ir::Kind::tile, Id::illegal_operand, "{} gives a tile or a view",
          node.op->name);
  const TileType& type = in.type(slot).tile;
  verify(type);
  const bool is_followed = use.verify(false, &type);
  if (!node.results.empty()) {
    Shape valid = in.core ? Shape{type.rows, type.cols} : Shape{dynamic, dynamic};
    if (!use.operands.empty())
      valid = {valid_extent(in, use.operands[0], "rows"), valid_extent(in, use.operands[1], "columns")};
    in.values[slot] = in.tiles.define(slot, std::nullopt, valid, {});
  }
  const TileHandle& tile = in.tile(slot);
  const FifoPlan::Slots& slots = type.space == Space::l1 ? use.open.plan.in_l1 : use.open.plan.in_ub;
  // Without a reserved buffer, only this keeps the other tiles off the slots.
  in.exec.survey.has_computed_address |= !slots.bytes && !use.open.is_located;
  for (Int k = 0; !slots.bytes && use.open.is_located && !in.is_real() &&
                  k < std::min<Int>(use.open.plan.local_slots, 64);
       ++k)
    in.exec.survey.addresses.emplace(tile->site, slots.address + k * use.open.plan.slot_bytes);
  in.will_change(tile);
  tile->address = dynamic;
  if (!tile->has_shape() && in.core) return in.lose_track();
  if (!is_followed) return;
  in.tiles.move(*tile, use.fifo().next_address(use.step));
  if (!in.model().has(Trait::joined_cores) && !tile->is_empty())
    in.local_slots[on_chip(type.space, tile->storage).begin] = {tile->entry = ++in.pops, node.op->where.line};
  use.fifo().pop(use.step, *tile);
  if (in.watcher && in.model().has(Trait::joined_cores)) in.watcher->after_arrival(slot, node.op->where);
}

void free_entry(Interpreter& in, const Node& node) {
  FifoUse use(in, node);
  const bool is_of_views = !use.operands.empty() && in.type(use.operands[0]).is_memory();
  if (use.verify(false, nullptr)) use.fifo().free(use.step, is_of_views);
}

void set_words(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 2, 0);
  OpenFifo& open = FifoUse::fifo_of(in, node);
  const ir::Type& type = in.type(node.operands[1]);
  if (type.kind != ir::Kind::tile) {
    require(type.elem == Elem::f32, Id::illegal_operand, "the scale of a quantisation is an f32");
    return void(open.scale = in.scalar(node.operands[1]).value_or(0));
  }
  require(type.tile.space == Space::scaling && !is_float(type.elem), Id::unsupported,
          "words of quantisation in another tile than a Scaling tile of integers are not modelled");
  open.words = in.tile(node.operands[1]);
}

/// It has no address until a FIFO gives it one.
void declare_view(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 0, 1);
  static_cast<void>(in.result_type(node, ir::Kind::view));
  if (in.is_real()) return void(in.values[node.results[0]] = std::monostate());
  View view = dense_view(*in.exec.program.slots[node.results[0]], 0, false);
  view.offset_bytes.reset();
  in.values[node.results[0]] = std::make_shared<const View>(view);
}

}  // namespace

void check_entry(Interpreter& in, const Tile& tile) {
  if (tile.entry == 0 || !in.core->has_history()) return;
  const auto latest = in.local_slots.find(on_chip(tile.space(), tile.storage).begin);
  const Reporter report = {&in.exec.launch.findings, in.current};
  if (latest == in.local_slots.end() || latest->second.first == tile.entry || tile.is_empty() ||
      report.repeats(Id::tile_clobber, "entry"))
    return;
  report(Id::tile_clobber,
         fmt::format("{} is read after the pop of line {} has loaded a later entry into its local slot", tile,
                     latest->second.second),
         {"the device gives that later entry",
          "use the tile before that pop, or give the FIFO more local slots"},
         "entry");
}

Handlers fifo_ops() {
  Handlers all = {{"pto.reserve_buffer", reserve},      {"pto.import_reserved_buffer", reserve},
                  {"pto.declare_global", declare_view}, {"pto.set_quant_scalar", set_words},
                  {"pto.set_quant_vector", set_words},  {program::end_of_fifo, end}};
  const auto add = [&](Handler handler, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) all[name] = handler;
  };
  add(initialise, {"pto.aic_initialize_pipe", "pto.aiv_initialize_pipe", "pto.initialize_l2g2l_pipe",
                   "pto.initialize_l2l_pipe"});
  add(allocate_entry, {"pto.talloc", "pto.talloc_to_aic", "pto.talloc_to_aiv"});
  add(push, {"pto.tpush", "pto.tpush_to_aic", "pto.tpush_to_aiv"});
  add(pop, {"pto.tpop", "pto.tpop_from_aic", "pto.tpop_from_aiv"});
  add(free_entry, {"pto.tfree", "pto.tfree_from_aic", "pto.tfree_from_aiv"});
  return all;
}

}  // namespace tilesim::interp
