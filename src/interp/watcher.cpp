#include "interp/watcher.hpp"

#include <utility>

#include "device/printing.hpp"
#include "interp/interpreter.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::interp {
namespace {

/// Calls `visit(tile)` for each destination that the last instruction wrote.
template <typename Visit>
void for_each_destination(const Interpreter& in, const Visit& visit) {
  const std::vector<isa::Role>& roles = in.call.instruction->roles;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (roles[i].is_out && roles[i].kind == isa::Kind::tile && in.call.has(i)) visit(in.call[i]);
  }
}

}  // namespace

bool Watcher::is_wanted(const Run& run) {
  return run.log || run.with_writers || run.on_result || !run.watch.names.empty() ||
         run.watch.stop_at_line != 0 || run.watch.stop_at_nan;
}

Watcher::Watcher(Interpreter& interpreter, const WatchPlan& plan,
                 std::map<std::size_t, Writers>& buffer_writers)
    : in_(interpreter), run_(interpreter.exec.job.run), plan_(plan), buffer_writers_(buffer_writers) {}

bool Watcher::is_active() const {
  const auto holds = [&](const std::pair<Slot, Bits>& choice) {
    return in_scope_.contains(choice.first) && std::get<Scalar>(in_.values[choice.first]) == choice.second;
  };
  return !in_.exec.launch.findings.is_closed &&
         (plan_.blocks.empty() || plan_.blocks.contains(in_.id.block)) &&
         (plan_.cores.empty() || plan_.cores.contains(in_.id.seat)) &&
         std::ranges::all_of(plan_.conditions,
                             [&](const auto& choices) { return std::ranges::any_of(choices, holds); });
}

Moment Watcher::moment(Where where, std::string_view op) const {
  return {where.line, std::string(op.starts_with("pto.") ? op.substr(4) : op), *in_.now()};
}

void Watcher::define(Slot slot, Where where) {
  const auto* value = std::get_if<Scalar>(&in_.values[slot]);
  if (value == nullptr || !*value) return;
  for (const auto& choices : plan_.conditions) {
    if (std::ranges::count(choices, slot, &std::pair<Slot, Bits>::first) > 0)
      in_scope_[slot] = bodies_.back();
  }
  if (std::ranges::count(plan_.watched, slot) == 0 || !run_.print || !is_active()) return;
  run_.print(fmt::format("%{} at line {} ({}): {}", in_.exec.program.slots[slot]->name, where.line,
                         to_string(*in_.now()), value_text(in_.type(slot).elem, **value)));
}

void Watcher::enter(const Body& body) {
  bodies_.push_back(&body);
  for (const Slot slot : body.arguments) define(slot, in_.exec.program.slots[slot]->where);
}

void Watcher::leave(const Body& body) {
  if (body.end.line == run_.watch.stop_at_line && body.end.line != 0 && is_active())
    throw Stop{moment(body.end, "end of region")};
  std::erase_if(in_scope_, [&](const auto& slot) { return slot.second == &body; });
  bodies_.pop_back();
}

void Watcher::before(const Node& node) {
  if (!in_.exec.has_met_condition) in_.exec.has_met_condition = is_active();
  if (node.instruction != nullptr) before_instruction();
}

void Watcher::before_instruction() {
  if (!run_.log) return;
  in_.core->log = is_active() ? &run_.log : nullptr;
  if (in_.core->log == nullptr) return;
  const When last = std::exchange(logged_, in_.now());
  const bool is_news = last ? *last != *logged_ : logged_->size() > 1 || in_.exec.launch.crew.blocks > 1;
  if (is_news) run_.log(fmt::format("in {}:", to_string(*logged_)));
}

void Watcher::print_tile(Slot slot, const Tile& tile, Where where) const {
  const std::string& name = in_.exec.program.slots[slot]->name;
  if (!device::print_tile(run_.print,
                          fmt::format("%{} at line {} ({})", name, where.line, to_string(*in_.now())),
                          *in_.core, tile))
    run_.print(fmt::format("  ... to see the rest, stop at this line and write %{} to a file", name));
}

bool Watcher::wrote_nan() const {
  bool found = false;
  for_each_destination(in_, [&](const Tile& tile) { found |= device::wrote_nan(*in_.core, tile); });
  return found;
}

void Watcher::pass_on_results(const Node& node) const {
  const Footprint& footprint = in_.core->footprint();
  const Moment now = moment(node.op->where, node.instruction->name);
  // An element that the scalar pipe only moves is an earlier result.
  if (footprint.pipe == Pipe::s && node.instruction->pipe == Pipe::s && !node.instruction->has_result) return;
  for_each_destination(in_, [&](const Tile& tile) {
    Output output = in_.core->peek(tile).output;
    output.port = {std::string(tile.name), Port::Kind::tile, std::string(name_of(tile.elem()))};
    run_.on_result(now, output);
  });
  if (node.instruction->has_result) run_.on_result(now, in_.scalar_output(node.results[0]).output);
  Bytes stored;
  RangeSet undefined;
  const GlobalBuffer* buffer = nullptr;
  for (const Access& access : footprint.accesses) {
    if (!access.is_global() || !access.writes()) continue;
    buffer = &in_.exec.launch.memory.buffers[access.buffer];
    for_each_run(access, [&](Range run) {
      const Int shift = length(stored) - run.begin;
      buffer->unwritten.visit(run, [&](Range gap, bool) {
        undefined.assign({gap.begin + shift, gap.end + shift});
      });
      std::ranges::copy(buffer->image().view().subspan(run.begin, run.size()), std::back_inserter(stored));
    });
  }
  if (buffer == nullptr) return;
  Output output;
  output.port.name = buffer->name;
  output.port.kind = Port::Kind::memory;
  output.port.dtype = name_of(buffer->elem());
  output.bytes = stored;
  output.undefined = undefined.ranges();
  run_.on_result(now, output);
}

void Watcher::note_writers(Where where, std::string_view op) {
  const auto writer = std::make_shared<const Moment>(moment(where, op));
  for (const Access& access : in_.core->footprint().accesses) {
    Writers& writers =
        !access.is_global() ? chip_writers[index_of(access.space())] : buffer_writers_[access.buffer];
    if (access.writes()) for_each_run(access, [&](Range run) { writers.assign(run, writer); });
  }
}

void Watcher::after_arrival(Slot slot, Where where) const {
  if (run_.print && is_active() && std::ranges::count(plan_.watched, slot) > 0)
    print_tile(slot, *in_.tile(slot), where);
}

void Watcher::after_instruction(const Node& node, std::string_view op) {
  if (run_.with_writers) note_writers(node.op->where, op);
  if (!is_active()) return;
  // A tile is also written through its views, and through the loop arguments that carry it.
  for (const Slot slot : plan_.watched) {
    const auto* handle = std::get_if<TileHandle>(&in_.values[slot]);
    const auto writes_it = [&](const Access& access) {
      return access.writes() && access.space() == (*handle)->space() && (*handle)->address != dynamic &&
             access.tile != &hidden_scratch() &&
             (access.tile->site == (*handle)->site || plan_.live.contains({slot, &node})) &&
             !common(access.bytes, (*handle)->window).empty();
    };
    if (handle != nullptr && (*handle)->has_shape() && run_.print &&
        std::ranges::any_of(in_.core->footprint().accesses, writes_it))
      print_tile(slot, **handle, node.op->where);
  }
  if (run_.watch.stop_at_nan && wrote_nan()) throw Stop{moment(node.op->where, node.op->name)};
}

void Watcher::after(const Node& node) {
  const Where where = node.op->where;
  for (const Slot slot : node.results) define(slot, where);
  if (node.instruction != nullptr && run_.on_result) pass_on_results(node);
  if (node.instruction != nullptr) after_instruction(node, node.instruction->name);
  const bool ends_its_line =
      &node == &bodies_.back()->nodes.back() || (&node)[1].op->where.line != where.line;
  if (where.line == run_.watch.stop_at_line && ends_its_line && is_active())
    throw Stop{moment(where, node.op->name)};
}

}  // namespace tilesim::interp
