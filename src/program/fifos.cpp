#include "program/fifos.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "machine/sync_rules.hpp"

namespace tilesim::program {
namespace {

std::optional<Int> number_in(const ir::Op& op, std::string_view key) {
  const std::string* const text = ir::find(op.attributes, key);
  const std::optional<Int> number = text == nullptr ? std::nullopt : parse_integer(*text);
  require(text == nullptr || number, Id::syntax, "{} of {} must be an integer", key, op.name);
  return number;
}

Int required_number(const ir::Op& op, std::string_view key) {
  require(ir::find(op.attributes, key) != nullptr, Id::syntax, "{} lacks the attribute {}", op.name, key);
  return number_in(op, key).value_or(0);
}

std::string text_in(const ir::Op& op, std::string_view key) {
  const std::string* const text = ir::find(op.attributes, key);
  require(text != nullptr, Id::syntax, "{} lacks the attribute {}", op.name, key);
  return *text;
}

/// The two forms of an op either name the cores, or take a handle.
std::optional<CoreType> core_named_by(std::string_view op) {
  if (op.starts_with("pto.aic_") || op.ends_with("_aiv") || op.starts_with("pto.set_quant_"))
    return CoreType::cube;
  return op.starts_with("pto.aiv_") || op.ends_with("_aic") ? std::optional(CoreType::vector) : std::nullopt;
}

void read_epilogue(std::string_view text, FifoSide& side) {
  std::map<std::string, std::string> fields = {
      {"layout", "nz2nd"}, {"quant", "no_convert"}, {"relu", "no_relu"}};
  for (const std::string& field : split(text, ',')) {
    const std::vector<std::string> parts = split(field, '=');
    const auto known = fields.find(std::string(trim(parts[0])));
    require(known != fields.end(), Id::unsupported, "a push with {} is not modelled", quote(trim(field)));
    known->second = trim(parts.back());
  }
  require(fields["layout"] == "nz2nd", Id::unsupported, "a push in the layout {} is not modelled",
          quote(fields["layout"]));
  side.has_relu = fields["relu"] == "normal_relu";
  require(side.has_relu || fields["relu"] == "no_relu", Id::unsupported, "a push with {} is not modelled",
          quote(fields["relu"]));
  side.conversion = find_push_conversion(fields["quant"]);
}

}  // namespace

FifoOp fifo_op_of(std::string_view name) {
  using enum FifoOp;
  if (name == "pto.reserve_buffer" || name == "pto.import_reserved_buffer") return reserve;
  if (name.ends_with("_pipe")) return initialise;
  for (const auto& [stem, op] : {std::pair("pto.talloc", allocate),
                                 {"pto.tpush", push},
                                 {"pto.tpop", pop},
                                 {"pto.tfree", free},
                                 {"pto.set_quant_", set_words}}) {
    if (name.starts_with(stem)) return op;
  }
  return none;
}

void FifoLinker::link_buffer(Node& node, const ir::Function& function) {
  require(node.results.size() == 1 && program_.type(node.results[0]).is_integer(), Id::syntax,
          "{} gives one integer", node.op->name);
  const ir::Op* own = node.op;
  if (node.op->name != "pto.reserve_buffer") {
    const std::string name = text_in(*node.op, "name");
    const std::string peer = text_in(*node.op, "peer_func");
    own = nullptr;
    for (auto [each, end] = callees_.equal_range(peer); each != end; ++each) {
      for_each_op(each->second->body, [&, is_other = each->second != &function](const ir::Op& op) {
        if (op.name == "pto.reserve_buffer" && (own == nullptr || is_other) && text_in(op, "name") == name)
          own = &op;
      });
    }
    require(own != nullptr, Id::illegal_operand, "@{} reserves no buffer named {}", peer, quote(name));
  }
  std::vector<Reserved>& all = program_.reserved;
  const auto position = static_cast<std::size_t>(std::ranges::find(all, own, &Reserved::op) - all.begin());
  buffer_at_[node.results[0]] = position;
  node.attributes[0] = static_cast<Int>(position);
  if (position < all.size()) return;
  require_several_cores(profile_, node.op->name);
  const std::optional<Space> space = find_location(text_in(*own, "location"));
  require(space == Space::ub || space == Space::l1, Id::illegal_operand,
          "a reserved buffer lies in vec or in mat");
  const Int bytes = required_number(*own, "size");
  const std::optional<Int> base =
      text_in(*own, "auto") == "true" ? std::nullopt : std::optional(required_number(*own, "base"));
  TileType type = {Elem::u8, 1, bytes, 1, bytes};
  type.space = space.value_or(Space::ub);
  const Int room = profile_.room(type.space).bytes;
  require(bytes > 0 && bytes <= room && base.value_or(0) >= 0 && base.value_or(0) <= room - bytes,
          Id::out_of_range, "a buffer of {} bytes at address {} does not lie within the {}-byte {} of {}",
          bytes, base.value_or(0), room, name_of(type.space), profile_.name);
  require_aligned(base.value_or(0));
  all.push_back(
      {own, add_value_({"(" + text_in(*own, "name") + ")", ir::tile_type(type), own->where}), bytes, base});
}

void FifoLinker::read_operands(const Node& node, FifoSide& side, bool has_keys) const {
  std::vector<std::string> keys =
      has_keys ? split(text_in(*node.op, "operands"), ',') : std::vector<std::string>{};
  if (!has_keys && node.op->name == "pto.initialize_l2g2l_pipe") keys.emplace_back("gm_slot_buffer");
  if (!has_keys && side.plan.may_push(CoreType::cube)) keys.emplace_back("c2v_consumer_buf");
  if (!has_keys && side.plan.may_pop(CoreType::cube)) keys.emplace_back("v2c_consumer_buf");
  for (std::size_t i = 0; i < std::min(keys.size(), node.operands.size()); ++i) {
    const bool is_ring = keys[i] == "gm_slot_buffer" || keys[i] == "gm_slot_tensor";
    require(is_ring || keys[i] == "c2v_consumer_buf" || keys[i] == "v2c_consumer_buf", Id::syntax,
            "{} has no operand {}", node.op->name, quote(keys[i]));
    const ir::Type& type = program_.type(node.operands[i]);
    require(is_ring ? type.is_memory() : type.is_integer(), Id::illegal_operand, "{} must be {}", keys[i],
            is_ring ? "a pointer or a view" : "an integer");
    (is_ring ? side.ring : keys[i][0] == 'c' ? side.in_ub : side.in_l1) = node.operands[i];
  }
  if (!side.plan.may_push(CoreType::cube)) side.in_ub = no_slot;
  if (!side.plan.may_pop(CoreType::cube)) side.in_l1 = no_slot;
  for (const auto& [slot, slots, space] :
       {std::tuple(side.in_ub, &side.plan.in_ub, Space::ub), {side.in_l1, &side.plan.in_l1, Space::l1}}) {
    if (!buffer_at_.contains(slot)) continue;
    const Reserved& buffer = program_.reserved[buffer_at_.at(slot)];
    require(program_.type(buffer.site).tile.space == space, Id::illegal_operand,
            "the slots of this direction must be reserved in {}", location_of(space));
    slots->bytes = buffer.bytes;
  }
}

void FifoLinker::link_side(Node& node, std::optional<CoreType> named_core, Names& names) {
  const ir::Op& op = *node.op;
  FifoSide side = {.op = &op, .core = named_core ? named_core : node.core};
  side.id = number_in(op, named_core ? "id" : "__pto.frontend_id").value_or(0);
  FifoPlan& plan = side.plan;
  plan.direction = static_cast<FifoPlan::Direction>(std::clamp<Int>(required_number(op, "dir_mask"), 0, 255));
  plan.slot_bytes = required_number(op, "slot_size");
  plan.slots = number_in(op, "slot_num").value_or(plan.direction == FifoPlan::Direction::both ? 4 : 8);
  plan.local_slots = number_in(op, "local_slot_num").value_or(plan.slots);
  plan.first_flag = number_in(op, "flag_base").value_or(0);
  side.states_flag = node.attribute("flag_base") != nullptr;
  verify(plan, profile_);
  read_operands(node, side, named_core.has_value());
  if (const std::string* epilogue = node.attribute("acc_push_epilogue")) read_epilogue(*epilogue, side);
  if (named_core) {
    node.results = {add_value_({"", ir::scalar_type(ir::Kind::fifo), op.where})};
    require(names.try_emplace({*named_core, side.id}, node.results[0]).second, Id::illegal_operand,
            "this function has a FIFO with the id {} already", side.id);
  }
  require(node.results.size() == 1 && program_.type(node.results[0]).kind == ir::Kind::fifo, Id::syntax,
          "{} gives a !pto.pipe", op.name);
  side.handle = node.results[0];
  node.attributes[0] = static_cast<Int>(side_at_[side.handle] = program_.fifos.size());
  program_.fifos.push_back(std::move(side));
  // Each needs two flags on either side.
  require(length(program_.fifos) <= signal_ids, Id::illegal_operand,
          "these FIFOs need more than the {} flags between cores", signal_ids);
}

void FifoLinker::link_use(Node& node, FifoOp op, std::optional<CoreType> named_core, const Names& names) {
  std::vector<Slot>& operands = node.operands;
  if (named_core) {
    const Int id = number_in(*node.op, "id").value_or(0);
    const auto handle = names.find({*named_core, id});
    require(handle != names.end(), Id::illegal_operand,
            "{} needs a pto.ai{}_initialize_pipe with the id {} before it in its function", node.op->name,
            named_core == CoreType::cube ? 'c' : 'v', id);
    operands.insert(operands.begin(), handle->second);
  } else {
    std::stable_partition(operands.begin(), operands.end(),
                          [&](Slot slot) { return program_.type(slot).kind == ir::Kind::fifo; });
  }
  require(!operands.empty() && side_at_.contains(operands[0]), Id::illegal_operand,
          "{} needs the result of a FIFO's initialisation", node.op->name);
  if (op == FifoOp::set_words) return;
  FifoSide& side = program_.fifos[side_at_.at(operands[0])];
  node.attributes[0] = std::clamp<Int>(required_number(*node.op, "split"), -1, 100);
  side.splits.try_emplace(static_cast<Split>(node.attributes[0]), node.op->where);
  const Slot entry = !node.results.empty() ? node.results[0]
                     : operands.size() > 1 ? operands[1]
                                           : operands[0];
  if (op == FifoOp::pop && program_.type(entry).tile.space == Space::ub)
    side.popped = program_.type(entry).elem;
  if (!side.core && program_.type(entry).kind == ir::Kind::tile)
    side.core = program_.type(entry).tile.space == Space::ub ? CoreType::vector : CoreType::cube;
}

std::optional<CoreType> FifoLinker::link(Node& node, const ir::Function& function, Names& names) {
  const FifoOp op = fifo_op_of(node.op->name);
  const std::optional<CoreType> named_core = core_named_by(node.op->name);
  if (op == FifoOp::none) return std::nullopt;
  if (op == FifoOp::reserve) return link_buffer(node, function), std::nullopt;
  if (op == FifoOp::initialise) return link_side(node, named_core, names), named_core;
  link_use(node, op, named_core, names);
  return program_.fifos[side_at_.at(node.operands[0])].core;
}

std::set<Slot> FifoLinker::buffers_of(const FifoSide& side) const {
  std::set<Slot> buffers;
  for (const Slot slot : {side.in_ub, side.in_l1}) {
    if (buffer_at_.contains(slot)) buffers.insert(buffer_at_.at(slot));
  }
  return buffers;
}

void FifoLinker::finish() {
  std::vector<std::vector<FifoSide*>> fifos;
  for (FifoSide& side : program_.fifos) {
    const std::set<Slot> buffers = buffers_of(side);
    const auto same = std::ranges::find_if(fifos, [&](const std::vector<FifoSide*>& sides) {
      const FifoSide& other = *sides[0];
      if (sides.size() > 1 || other.core == side.core) return false;
      if (other.states_flag && side.states_flag) return other.plan.first_flag == side.plan.first_flag;
      const std::set<Slot> theirs = buffers_of(other);
      return buffers.empty() || theirs.empty()
                 ? other.id == side.id && other.plan.direction == side.plan.direction
                 : std::ranges::find_first_of(buffers, theirs) != buffers.end();
    });
    (same == fifos.end() ? fifos.emplace_back() : *same).push_back(&side);
  }
  std::ranges::stable_sort(fifos, {}, [](const std::vector<FifoSide*>& sides) {
    return std::tuple(!sides[0]->states_flag && !sides.back()->states_flag,
                      std::min(sides[0]->id, sides.back()->id), sides[0]->plan.direction);
  });
  RangeSet used;
  for (const std::vector<FifoSide*>& sides : fifos) {
    const auto numbers = [](const FifoPlan& plan) {
      return std::tuple(plan.direction, plan.slot_bytes, plan.slots, plan.local_slots);
    };
    const FifoSide& leader = sides[0]->states_flag ? *sides[0] : *sides.back();
    if (numbers(sides[0]->plan) != numbers(sides.back()->plan))
      fail(Id::illegal_operand,
           fmt::format("this and line {} make one FIFO, so they must agree on its direction and its slots",
                       sides[0]->op->where.line),
           {}, sides.back()->op->where);
    Int flag = leader.plan.first_flag;
    while (!leader.states_flag && used.touches({flag, flag + leader.plan.flags()})) flag += 2;
    used.assign({flag, flag + leader.plan.flags()});
    if (flag + leader.plan.flags() > signal_ids)
      fail(Id::illegal_operand,
           fmt::format("these FIFOs need more than the {} flags between cores", signal_ids), {},
           leader.op->where);
    const std::optional<Elem> popped = sides[0]->popped ? sides[0]->popped : sides.back()->popped;
    for (FifoSide* const side : sides)
      std::tie(side->plan.first_flag, side->popped, side->has_other_side) =
          std::tuple(flag, popped, sides.size() > 1);
  }
}

}  // namespace tilesim::program
