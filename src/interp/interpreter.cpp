#include "interp/interpreter.hpp"

#include "base/text.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::interp {
namespace {

[[noreturn]] void fail_kind(const ir::Value& value, std::string_view wanted) {
  fail(Id::illegal_operand,
       fmt::format("%{} must be {}, but its type is {}", value.name, wanted, to_string(value.type)));
}

std::string_view kind_text(ir::Kind kind) {
  switch (kind) {
    case ir::Kind::pointer: return "a pointer";
    case ir::Kind::view: return "a tensor view";
    case ir::Kind::partition: return "a partition view";
    case ir::Kind::multi_tile: return "a multi-tile";
    case ir::Kind::tile_pointer: return "a pointer into a memory of the cube unit";
    case ir::Kind::local_array: return "a local array";
    case ir::Kind::structure: return "a struct";
    default: return "a tile";
  }
}

void forget_state(Tile& tile) {
  tile.address = dynamic;
  tile.valid_rows = tile.type.valid_rows;
  tile.valid_cols = tile.type.valid_cols;
}

}  // namespace

View dense_view(const ir::Value& value, std::size_t buffer, bool is_real) {
  const ir::Type& type = value.type;
  View view = {buffer, type.elem, 0};
  require(type.shape.size() <= view_rank, Id::unsupported,
          "a view of rank {} is not modelled; the highest is 5", type.shape.size());
  std::ranges::copy(type.shape, view.shape.end() - length(type.shape));
  require(view.has_shape() || !is_real, Id::unsupported,
          "running with the view %{}, whose shape has a '?', is not modelled", value.name);
  if (type.kind == ir::Kind::pointer) return view;
  view.follows_tile = type.kind == ir::Kind::partition;
  view.strides.fill(is_real ? 1 : dynamic);
  for (std::size_t i = view_rank - 1; i > 0 && is_real; --i)
    view.strides[i - 1] = checked_mul_add(view.strides[i], view.shape[i]);
  return view;
}

const OpTable& op_table() {
  static const OpTable table = [] {
    OpTable all;
    for (const auto list : {scalar_ops, float_ops, control_ops, tile_ops, view_ops, sync_ops, core_ops,
                            local_array_ops, signal_ops, fifo_ops}) {
      for (const auto& [name, handler] : list()) {
        all.known[name] = {all.handlers.size(), list == sync_ops, list == signal_ops || list == fifo_ops};
        all.handlers.push_back(handler);
      }
    }
    return all;
  }();
  return table;
}

Interpreter::Interpreter(Execution& execution, CoreId core_id)
    : exec(execution),
      id(core_id),
      values(execution.program.slots.size()),
      spelling(*this),
      tiles(execution.program, execution.sites, execution.placements, execution.job, execution.launch, core) {
  call.model = model();
  if (exec.mode == Mode::survey) return;
  const Run& run = exec.job.run;
  device::Core::Options options = {.id = id,
                                   .has_data = is_real(),
                                   .spelling = &spelling,
                                   .is_in_order = !exec.checks_sync(),
                                   .instruments = exec.job.instruments};
  options.ub_fill = run.ub_fill.value_or(options.ub_fill);
  core.emplace(exec.launch, std::move(options));
  require(length(run.ub_image) <= core->ub.size(), Id::bad_input,
          "the UB image has {} bytes, but this profile's UB has {}", run.ub_image.size(), core->ub.size());
  // Where the cores are joined, the cube core comes first and has both UBs.
  const bool is_joined = id.seat != Seat::alone && model().has(Trait::joined_cores);
  for (const Space space : {Space::ub, Space::second_ub}) {
    if (run.ub_image.empty() || (is_joined ? id.seat != Seat::cube : space != Space::ub)) continue;
    std::ranges::copy(run.ub_image, core->memories[space].image().data());
    core->set_written(space, {0, length(run.ub_image)}, true);
  }
  if (exec.watch) watcher.emplace(*this, *exec.watch, exec.buffer_writers);
}

Scalar Interpreter::argument_value(const ir::Value& argument, const Input* input) const {
  using enum Input::FromLaunch;
  if (input != nullptr
          ? input->from_launch == subblock_index
          : argument.name == "__pypto_spmd_subblock_idx" || &argument == exec.program.renamed_subblock)
    return exec.knows_subblock() ? Scalar(subblock_of(id.seat)) : Scalar();
  const Input::FromLaunch source = input != nullptr                            ? input->from_launch
                                   : argument.name == "__pypto_spmd_block_idx" ? block_index
                                   : argument.name == "__pypto_spmd_block_num" ? block_count
                                                                               : no;
  if (source == no)
    return input != nullptr ? Scalar(load_bits(input->bytes.data(), size_of(argument.type.elem))) : Scalar();
  if (source == block_index && !exec.block_query) exec.block_query = argument.where;
  const Int value = source == block_index ? id.block : exec.launch.crew.blocks;
  const Scalar bits = exact_element(value, argument.type.elem);
  require(bits.has_value(), Id::bad_input, "%{} is too narrow for the number {}", argument.name, value);
  return input != nullptr || exec.knows_block() ? bits : Scalar();
}

void Interpreter::bind_arguments() {
  std::size_t buffer = 0;
  for (const Slot slot : exec.program.body.arguments) {
    const ir::Value& argument = *exec.program.slots[slot];
    const Input* const input = exec.job.input(slot);
    try {
      if (argument.type.is_scalar()) {
        values[slot] = argument_value(argument, input);
      } else if (argument.type.is_memory()) {
        const View view = dense_view(argument, exec.buffer_for(slot, buffer++, id.block), is_real());
        if (is_real() && argument.type.kind != ir::Kind::pointer) cover(exec, view);
        values[slot] = std::make_shared<const View>(view);
      } else {
        // The caller would have set run-time extents. Here the input's shape does, or else the whole tile is
        // valid.
        require(argument.type.holds_tiles(), Id::unsupported, "an argument of the type {} is not modelled",
                to_string(argument.type));
        const TileType& tile = argument.type.tile;
        model().profile->require_memory(tile.space);
        verify(tile);
        const Shape whole = is_real() ? Shape{tile.rows, tile.cols} : Shape{dynamic, dynamic};
        const Shape given = input != nullptr ? input->shape.value_or(whole) : whole;
        values[slot] = tiles.define(slot, std::nullopt,
                                    {std::min(given.rows, tile.rows), std::min(given.cols, tile.cols)}, {});
      }
    } catch (Error& error) {
      place(error.diagnostic, argument.where);
      throw;
    }
  }
}

std::optional<Moment> Interpreter::run() {
  Findings& findings = exec.launch.findings;
  const auto finish = [&](bool is_complete) {
    findings.clock = nullptr;
    if (core) core->finish(is_complete);
  };
  if (core) findings.clock = [this] { return now(); };
  try {
    if (exec.program.is_mixed) follows_others();
    bind_arguments();
    run(exec.program.body);
  } catch (Stop& stop) {
    finish(false);
    return std::move(stop.moment);
  } catch (Error& error) {
    if (core && error.diagnostic.iteration.empty()) error.diagnostic.iteration = *now();
    if (core && error.diagnostic.remedy == "max_steps")
      error.diagnostic = core->explain_limit().value_or(error.diagnostic);
    finish(false);
    throw;
  } catch (const device::Cancelled&) {
    finish(false);
    throw;
  }
  finish(true);
  return std::nullopt;
}

void Interpreter::run(const Body& code) {
  const std::vector<Handler>& handlers = op_table().handlers;
  if (watcher) watcher->enter(code);
  for (const Node& node : code.nodes) {
    if (!node.runs_on(id.seat)) continue;
    try {
      current = node.op->where;
      count_steps(1);
      if (watcher) watcher->before(node);
      (node.instruction != nullptr ? run_instruction : handlers[node.known.code])(*this, node);
      if (!shadows_.empty()) follow_marks(node);
      if (watcher) watcher->after(node);
    } catch (Error& error) {
      place(error.diagnostic, node.op->where);
      throw;
    }
  }
  if (watcher) watcher->leave(code);
}

void Interpreter::run_pass(const Body& code, std::span<const Slot> variables) {
  loop_variables_.insert(loop_variables_.end(), variables.begin(), variables.end());
  now_.reset();
  run(code);
  loop_variables_.resize(loop_variables_.size() - variables.size());
  now_.reset();
}

const When& Interpreter::now() const {
  if (now_) return now_;
  Iteration iteration = id.iteration();
  iteration.reserve(iteration.size() + loop_variables_.size());
  for (const Slot slot : loop_variables_) {
    const auto* value = std::get_if<Scalar>(&values[slot]);
    if (value == nullptr || !*value || !type(slot).is_integer()) continue;
    // An inlined function may use its caller's names again.
    std::string name = exec.program.slots[slot]->name;
    while (std::ranges::count(iteration, name, &Iteration::value_type::first) > 0 ||
           (name == "core" && id.seat != Seat::alone))
      name += '\'';
    iteration.emplace_back(std::move(name), sign_extend(**value, type(slot).width()));
  }
  return now_ = std::make_shared<const Iteration>(std::move(iteration));
}

MarkedOutput Interpreter::scalar_output(Slot slot) const {
  const Elem elem = type(slot).elem;
  const Array value = Array::zeros(elem, 1);
  value.set(0, scalar(slot).value_or(0));
  MarkedOutput result = {{{exec.program.slots[slot]->name, Port::Kind::scalar, std::string(name_of(elem))},
                          value.bytes.view(),
                          value.bytes.owner()},
                         std::max(shadow(slot).mark, core->stray_mark())};
  if (result.mark != 0) result.output.approximate = {{0, size_of(elem)}};
  if (!exec.launch.has_bounds()) return result;
  const lanes::Interval bounds = core->stray_mark() != 0
                                     ? lanes::unbounded(elem)
                                     : lanes::Planes(elem, value.at(0), shadow(slot)).as(elem);
  const std::array ends = {Array::zeros(elem, 1), Array::zeros(elem, 1)};
  ends[0].set(0, bounds.low);
  ends[1].set(0, bounds.high);
  result.output.bounds = device::published(ends[0], ends[1], result.output.approximate);
  return result;
}

void Interpreter::speculate(const Body& code) {
  lose_track();
  run_tentatively(code);
}

void Interpreter::try_first_pass(const Body& code) {
  if (!core || !core->has_history()) return;
  const Where loop = current;
  run_tentatively(code);
  current = loop;
}

void Interpreter::run_tentatively(const Body& code) {
  const std::size_t first_change = changed_.size();
  const int depth = speculation_depth_++;
  const std::size_t loops = loop_variables_.size();
  try {
    run(code);
  } catch (const Error& error) {
    // In one of several passes or blocks, the unknown condition may be the very guard against this.
    const bool may_be_guarded = exec.mode == Mode::dry && (loops > 0 || exec.knows_block()) &&
                                error.diagnostic.id != name_of(Id::limit) &&
                                error.diagnostic.id != name_of(Id::unsupported);
    if (!may_be_guarded ||
        !std::ranges::all_of(code.yields, [&](Slot slot) { return type(slot).is_scalar(); }))
      throw;
    loop_variables_.resize(loops);
    now_.reset();
  }
  speculation_depth_ = depth;
  for (std::size_t i = first_change; i < changed_.size(); ++i) forget_state(*changed_[i]);
  changed_.resize(first_change);
}

void Interpreter::will_change(const TileHandle& handle) {
  if (speculation_depth_ > 0) changed_.push_back(handle);
}

void Interpreter::lose_track() {
  if (!core || !core->has_history()) return;
  exec.lost_track_at_line = current.line;
  if (exec.launch.has_neighbours()) exec.launch.give_up();
  core->lose_track();
}

bool Interpreter::follows_others() {
  if (!core) return false;
  // Without data, a kernel for one type of core takes each wait as answered.
  if (!is_real() && !exec.program.is_mixed) exec.launch.give_up();
  if (exec.program.is_mixed && exec.launch.signals.has_given_up() && core->has_history()) core->lose_track();
  return core->has_history();
}

std::optional<CoreType> Interpreter::core_type(const Node& node) const {
  return core || !exec.program.is_mixed ? exec.launch.crew.type_of(id.seat) : node.core;
}

Value Interpreter::blurred(const Value& value) const {
  if (const auto* handle = std::get_if<TileHandle>(&value)) {
    auto copy = std::make_shared<Tile>(**handle);
    forget_state(*copy);
    return copy;
  }
  if (const auto* known = std::get_if<std::shared_ptr<const View>>(&value)) {
    View copy = {(*known)->buffer, (*known)->elem, std::nullopt};
    copy.is_dynamic = (*known)->is_dynamic;
    copy.shape.fill(dynamic);
    copy.strides.fill(dynamic);
    return std::make_shared<const View>(copy);
  }
  return std::holds_alternative<Scalar>(value) || std::holds_alternative<std::monostate>(value) ? Scalar()
                                                                                                : value;
}

void Interpreter::expect(const Node& node, std::size_t operands, std::size_t results) {
  if (node.operands.size() == operands && node.results.size() == results) [[likely]]
    return;
  fail(Id::syntax,
       fmt::format("{} needs {} and {} here", node.op->name, counted(static_cast<Int>(operands), "operand"),
                   counted(static_cast<Int>(results), "result")));
}

Scalar Interpreter::scalar(Slot slot) const {
  const auto* value = std::get_if<Scalar>(&values[slot]);
  const ir::Value& declared = *exec.program.slots[slot];
  if (value == nullptr || !declared.type.is_scalar()) fail_kind(declared, "a scalar");
  if (!*value && is_real())
    throw Error(
        with_remedy(diagnose(Id::bad_input, fmt::format("the argument %{} has no value", declared.name)),
                    "number", declared.name));
  return *value;
}

std::optional<Int> Interpreter::integer(Slot slot) const {
  if (!type(slot).is_integer()) fail_kind(*exec.program.slots[slot], "an integer");
  const Scalar bits = scalar(slot);
  return bits ? std::optional(sign_extend(*bits, type(slot).width())) : std::nullopt;
}

const TileHandle& Interpreter::tile(Slot slot, ir::Kind kind) const {
  const auto* handle = std::get_if<TileHandle>(&values[slot]);
  if (handle == nullptr || type(slot).kind != kind) fail_kind(*exec.program.slots[slot], kind_text(kind));
  return *handle;
}

const View& Interpreter::view(Slot slot, ir::Kind kind) const {
  const auto* known = std::get_if<std::shared_ptr<const View>>(&values[slot]);
  if (known == nullptr || type(slot).kind != kind) fail_kind(*exec.program.slots[slot], kind_text(kind));
  return **known;
}

const ir::Type& Interpreter::result_type(const Node& node, ir::Kind kind) const {
  if (type(node.results[0]).kind != kind) fail_kind(*exec.program.slots[node.results[0]], kind_text(kind));
  return type(node.results[0]);
}

}  // namespace tilesim::interp
