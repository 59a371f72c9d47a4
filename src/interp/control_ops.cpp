// The scf and cf dialects. Where a condition or a bound is not known, each region is walked once.
#include <span>

#include "interp/interpreter.hpp"

namespace tilesim::interp {
namespace {

using Slots = std::span<const Slot>;

void require_match(const Interpreter& in, Slots from, Slots to, Where where) {
  if (!std::ranges::equal(from, to, [&](Slot a, Slot b) { return agree(in.type(a), in.type(b)); })) {
    fail(Id::syntax, "the values that are passed on here do not match the types that are expected", {},
         where);
  }
}

/// All at once, because a loop may pass its own arguments back in another order.
void pass(Interpreter& in, Slots from, Slots to) {
  if (from.empty()) return;
  std::vector<std::pair<Value, lanes::Shadow>> passed;
  passed.reserve(from.size());
  for (const Slot slot : from) {
    if (in.is_real() && in.type(slot).is_scalar()) static_cast<void>(in.scalar(slot));
    passed.emplace_back(in.values[slot], in.shadow(slot));
  }
  for (std::size_t i = 0; i < to.size(); ++i) {
    in.values[to[i]] = std::move(passed[i].first);
    in.set_shadow(to[i], passed[i].second);
  }
}

void pass_blurred(Interpreter& in, Slots from, Slots to) {
  pass(in, from, to);
  for (const Slot slot : to) in.values[slot] = in.blurred(in.values[slot]);
}

std::optional<Int> known(Interpreter& in, const Node& node, Slot slot) {
  const std::optional<Int> value = in.integer(slot);
  in.steers(node, slot);
  return in.exec.mode == Mode::survey ? std::nullopt : value;
}

void require_shape(const Node& node, bool holds) {
  require(holds, Id::syntax, "{} lacks an operand or a region", node.op->name);
}

/// Tells the device where the passes of a loop begin.
class Passes {
 public:
  explicit Passes(Interpreter& in) : core_(in.core) {
    if (core_) core_->enter_loop();
  }
  Passes(const Passes&) = delete;
  Passes& operator=(const Passes&) = delete;
  ~Passes() {
    if (core_) core_->leave_loop();
  }
  void begin() const {
    if (core_) core_->begin_pass();
  }

 private:
  std::optional<device::Core>& core_;
};

void for_loop(Interpreter& in, const Node& node) {
  require_shape(node,
                node.operands.size() >= 3 && node.bodies.size() == 1 && !node.bodies[0].arguments.empty());
  const Body& body = node.bodies[0];
  const Slot counter = body.arguments[0];
  const Slots initial = Slots(node.operands).subspan(3);
  const Slots carried = Slots(body.arguments).subspan(1);
  if (in.exec.mode == Mode::survey) {
    require_match(in, Slots(node.operands).first(1), {&counter, 1}, node.op->where);
    require_match(in, initial, carried, node.op->where);
    require_match(in, carried, node.results, node.op->where);
    require_match(in, body.yields, carried, body.end);
  }
  const std::optional<Int> first = known(in, node, node.operands[0]);
  const std::optional<Int> end = known(in, node, node.operands[1]);
  const std::optional<Int> step = known(in, node, node.operands[2]);
  require(step.value_or(1) > 0, Id::illegal_operand, "scf.for: the step must be positive, not {}",
          step.value_or(0));
  if (!first || !end || !step) {
    if (first) {
      in.values[counter] = in.values[node.operands[0]];
      pass(in, initial, carried);
      if (first < end || !end) in.try_first_pass(body);
    }
    in.values[counter] = Scalar();
    pass_blurred(in, initial, carried);
    in.speculate(body);
    return pass_blurred(in, carried, node.results);
  }

  // A loop that cannot end within the limit is refused before it starts.
  const Bits trips =
      *first < *end ? (static_cast<Bits>(*end) - static_cast<Bits>(*first) - 1) / static_cast<Bits>(*step)
                    : 0;
  if (trips > static_cast<Bits>(in.exec.job.run.max_steps)) in.count_steps(in.exec.job.run.max_steps + 1);
  pass(in, initial, carried);
  const Passes passes(in);
  for (Int i = *first; i < *end;) {
    passes.begin();
    in.count_steps(1 + length(carried));
    in.values[counter] = Scalar(low_bits(static_cast<Bits>(i), in.type(counter).width()));
    in.run_pass(body, {&counter, 1});
    pass(in, body.yields, carried);
    if (__builtin_add_overflow(i, *step, &i)) break;
  }
  pass(in, carried, node.results);
}

void branch(Interpreter& in, const Node& node) {
  require_shape(node, node.operands.size() == 1 && node.bodies.size() == 2);
  if (const std::optional<Int> condition = known(in, node, node.operands[0])) {
    const Body& taken = node.bodies[*condition != 0 ? 0 : 1];
    in.run(taken);
    return pass(in, taken.yields, node.results);
  }
  for (const Body& side : node.bodies) {
    require_match(in, side.yields, node.results, side.nodes.empty() ? node.op->where : side.end);
    if (!side.nodes.empty()) in.speculate(side);
    pass_blurred(in, side.yields, node.results);
  }
}

void while_loop(Interpreter& in, const Node& node) {
  require_shape(node, node.bodies.size() == 2 && !node.bodies[0].yields.empty());
  const Body& test = node.bodies[0];
  const Body& body = node.bodies[1];
  const Slots forwarded = Slots(test.yields).subspan(1);
  if (in.exec.mode == Mode::survey) {
    require_match(in, node.operands, test.arguments, node.op->where);
    require_match(in, forwarded, body.arguments, test.end);
    require_match(in, forwarded, node.results, test.end);
    require_match(in, body.yields, test.arguments, body.end);
  }
  pass(in, node.operands, test.arguments);
  const Passes passes(in);
  for (;; pass(in, body.yields, test.arguments)) {
    passes.begin();
    in.count_steps(2 + length(forwarded) + length(body.yields));
    in.run_pass(test, test.arguments);
    const std::optional<Int> goes_on = known(in, node, test.yields[0]);
    if (!goes_on) break;
    if (*goes_on == 0) return pass(in, forwarded, node.results);
    pass(in, forwarded, body.arguments);
    in.run_pass(body, body.arguments);
  }
  pass_blurred(in, forwarded, body.arguments);
  in.speculate(body);
  pass_blurred(in, body.arguments, node.results);
}

Slots passed_to(const Node& branch, const ir::Successor& to) {
  return Slots(branch.operands).subspan(to.first, to.count);
}

/// Walks each block that may follow this one once, and none before a block that leads to it.
void speculate_after(Interpreter& in, const Node& node, const Body& start) {
  std::vector<bool> is_walked(node.bodies.size());
  for (std::vector<const Body*> ends = {&start}; !ends.empty();) {
    const Body& block = *ends.back();
    ends.pop_back();
    const Node* const branch = branch_of(block);
    if (branch == nullptr) {
      require_match(in, block.yields, node.results, block.end);
      pass_blurred(in, block.yields, node.results);
      continue;
    }
    for (const ir::Successor& to : branch->op->successors) {
      const Body& next = node.bodies[to.block];
      require_match(in, passed_to(*branch, to), next.arguments, branch->op->where);
      if (is_walked[to.block]) continue;
      is_walked[to.block] = true;
      pass_blurred(in, passed_to(*branch, to), next.arguments);
      in.speculate(next);
      ends.push_back(&next);
    }
  }
}

void blocks(Interpreter& in, const Node& node) {
  require_shape(node, !node.bodies.empty());
  if (in.exec.mode == Mode::survey) return speculate_after(in, node, node.bodies[0]);
  const Passes passes(in);
  const Body* block = node.bodies.data();
  while (const Node* const branch = branch_of(*block)) {
    const std::vector<ir::Successor>& targets = branch->op->successors;
    in.current = branch->op->where;
    const std::optional<Int> condition = targets.size() == 1 ? 1 : known(in, node, branch->operands[0]);
    if (!condition) return speculate_after(in, node, *block);
    const ir::Successor& to = targets[*condition != 0 ? 0 : 1];
    if (&node.bodies[to.block] <= block) passes.begin();
    block = &node.bodies[to.block];
    in.count_steps(static_cast<Int>(to.count));
    pass(in, passed_to(*branch, to), block->arguments);
    in.run_pass(*block, block->arguments);
  }
  pass(in, block->yields, node.results);
}

/// `blocks` takes it.
void jump(Interpreter& /*in*/, const Node& /*node*/) {}

}  // namespace

Handlers control_ops() {
  return {{"scf.for", for_loop},   {"scf.if", branch}, {"scf.while", while_loop},
          {ir::blocks_op, blocks}, {"cf.br", jump},    {"cf.cond_br", jump}};
}

}  // namespace tilesim::interp
