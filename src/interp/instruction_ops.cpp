// Takes an instruction through its verifier, the hazard checks and its body.
#include "device/execute.hpp"
#include "device/hazards/overlaps.hpp"
#include "interp/interpreter.hpp"
#include "isa/rules.hpp"

namespace tilesim::run {
namespace {

/// Fills in the call, and returns whether all its tiles have addresses.
bool gather_operands(Interpreter& in, const Node& node) {
  isa::Call& call = in.call;
  call.instruction = node.instruction;
  call.result = node.results.empty() ? nullptr : &in.type(node.results[0]);
  call.tmp_was_omitted = node.tmp_was_omitted;
  call.report = in.reporter(node);
  call.shapes_known = true;
  bool is_placed = true;
  for (std::size_t i = 0; i < isa::most_operands; ++i) {
    const isa::Role& role = node.instruction->behaviour->roles[i];
    const Slot slot = node.operands[i];
    isa::Operand& operand = call.operands[i];
    operand.type = slot == no_slot ? nullptr : &in.type(slot);
    operand.view = nullptr;
    if (slot == no_slot) continue;
    if (operand.type->is_scalar()) {
      const Scalar value = in.scalar(slot);
      operand.scalar = value.value_or(0);
      call.shapes_known &= value || role.kind != ir::Kind::index;
    } else if (operand.type->is_memory()) {
      operand.view = &in.view(slot, role.kind);
      call.shapes_known &= operand.view->has_shape();
    } else {
      Tile& tile = operand.tile = *in.tile(slot);
      tile.role = role.name;
      if (tile.is_tmp() && !call.model.has_memory_unit()) continue;
      const bool has_shape = tile.has_shape() || tile.is_tmp();
      require(has_shape || !in.is_real(), Id::illegal_operand,
              "{} has no valid shape yet; give it one with pto.set_validshape", tile);
      require(tile.address != dynamic || !in.is_real(), Id::illegal_operand,
              "{} has no address yet; give it one with pto.tassign", tile);
      call.shapes_known &= has_shape;
      is_placed &= tile.address != dynamic;
    }
  }
  return is_placed;
}

template <typename Visit>
void for_each_tile(isa::Call& call, const Visit& visit) {
  for (isa::Operand& operand : call.operands) {
    if (operand.type != nullptr && operand.type->kind == ir::Kind::tile) visit(operand.tile);
  }
}

Tile* tmp_of(isa::Call& call) {
  Tile* tmp = nullptr;
  for_each_tile(call, [&](Tile& tile) { tmp = tile.is_tmp() ? &tile : tmp; });
  return tmp;
}

/// The manual's forms leave tmp to the compiler altogether, so it cannot be too small there.
bool declares_tmp_size(const Node& node) { return !node.tmp_was_omitted || node.op->form != ir::Form::ssa; }

bool fits_the_ub(const Interpreter& in, isa::Call& call) {
  bool fits = true;
  for_each_tile(call, [&](const Tile& tile) {
    fits &= tile.is_tmp() || tile.type.bytes() <= in.launch.model.profile->ub_bytes;
  });
  return fits;
}

/// Calls `visit(footprint, tmp)` for the shapes at which the call might use the most of its tmp.
template <typename Visit>
void for_each_largest_use(const Interpreter& in, const Visit& visit) {
  isa::Call call = in.call;
  if (tmp_of(call) == nullptr || !fits_the_ub(in, call)) return;
  call.report = {};
  const Tile source = call[0];
  const Int widest = source.valid_cols == dynamic ? source.type.cols : source.valid_cols;
  for (const Int cols :
       {widest, source.valid_cols == dynamic ? std::min(widest, lanes_of(source.elem())) : widest}) {
    for_each_tile(call, [&](Tile& tile) {
      // Far apart, so that none seems to lie on another.
      const Int address = tile.is_tmp() ? 0 : Int{1} << 50;
      tile.window.start = tile.address = address;
      if (tile.valid_rows == dynamic) tile.valid_rows = tile.type.rows;
      if (tile.valid_cols == dynamic) tile.valid_cols = std::min(cols, tile.type.cols);
    });
    Footprint footprint;
    isa::find_footprint(call, footprint);
    visit(footprint, *tmp_of(call));
    if (source.valid_cols != dynamic) return;
  }
}

void survey(Interpreter& in, const Node& node) {
  const isa::Call& call = in.call;
  for_each_largest_use(in, [&](const Footprint& footprint, const Tile& tmp) {
    const Site& site = in.launch.sites.all[tmp.site];
    const ir::Type& root = in.type(site.slot);
    // A view may lie at the very end of its tile.
    const Int before =
        site.is_only_tmp
            ? 0
            : std::max<Int>(0, checked_mul_add(slot_bytes(root.tile), root.count) - tmp.declared_bytes());
    Int& most = in.launch.survey.family_tmp_bytes[in.launch.sites.family[site.slot]];
    most = std::max(most, before + footprint.written(tmp).end);
  });
  if (!in.launch.checks_compiler_rules) return;
  if (node.instruction->behaviour->compiler_rules != nullptr)
    node.instruction->behaviour->compiler_rules(call);
  if (node.tmp_was_omitted && declares_tmp_size(node)) {
    const TileType& source = call.operands[0].type->tile;
    isa::compiler_rule(call, source.valid_rows != dynamic && source.valid_cols != dynamic,
                       "cannot add the omitted tmp for a source with a '?'");
    isa::compiler_rule(call, !in.launch.sites.all[call[0].site].has_address,
                       "cannot add the omitted tmp where tiles have addresses");
  }
}

void check_global_accesses(Interpreter& in, const Node& node) {
  Launch& launch = in.launch;
  for (const Access& access : in.footprint.accesses) {
    if (access.tile != nullptr) continue;
    Buffer& buffer = launch.memory.buffers[access.buffer];
    if (!access.writes() && !buffer.has_data()) {
      fail(Id::bad_input,
           fmt::format("{} reads %{}, which has no input and was never stored to", in.footprint.op,
                       buffer.name),
           {fmt::format("bind it with --in {0}=FILE or --in {0}=gen:random", buffer.name)});
    }
    if (in.footprint.pipe == Pipe::s) {
      // No view vouches for a scalar access.
      const Range bytes = access.bytes.hull();
      require(bytes.begin >= 0 && (bytes.end <= buffer.size() || !buffer.is_fixed()), Id::out_of_range,
              "{}: element {} lies outside %{}, which has {}", in.footprint.op, bytes.begin / bytes.size(),
              buffer.name, buffer.contents().count());
      launch.memory.cover({access.buffer, buffer.contents().elem, bytes.begin});
      if (auto& furthest = launch.scalar_reach[access.buffer]; bytes.end > furthest.first)
        furthest = {bytes.end, node.op->where};
    }
    // A burst ignores the strides inside it, so it can pass the end of its view.
    require(access.bytes.hull().end <= buffer.size(), Id::out_of_range,
            "{} reaches byte {} of %{}, which has {}", in.footprint.op, access.bytes.hull().end, buffer.name,
            buffer.size());
    buffer.was_stored_to |= access.writes();
  }
  if (launch.job.blocks > 1) launch.conflicts.check(in.footprint, in.block, launch.memory, in.call.report);
}

/// Returns whether operands overlap.
bool check_hazards(Interpreter& in, const Node& node) {
  const Footprint& footprint = in.footprint;
  const Reporter& report = in.call.report;
  hazards::check_bounds(footprint, in.tiles.ub.size());
  if (in.is_real()) check_global_accesses(in, node);
  if (Tile* tmp = tmp_of(in.call); tmp != nullptr && footprint.uses(*tmp)) {
    // A tmp that tilesim has placed owns its real extent, no more and no less, whatever its declared size.
    if (declares_tmp_size(node)) hazards::check_tmp_size(footprint, *tmp, report);
    if (const Site& site = in.launch.sites.all[tmp->site]; !site.has_address && site.is_only_tmp)
      tmp->window = as_strided(footprint.written(*tmp));
  }
  const bool overlaps = hazards::check_operands(footprint, report);
  if (!in.has_history) return overlaps;

  in.tiles.contents.apply(footprint, node.op->where, in.launch.memory);
  if (in.pipes) in.pipes->check(footprint, report);
  return overlaps;
}

isa::Executed execute(Interpreter& in, const Node& node, bool overlaps, bool quirk_is_known) {
  const Job& job = in.launch.job;
  if (overlaps && in.call.model.is_device()) {
    in.call.report(Id::assumed_behaviour,
                   "with overlapping operands, the result assumes program order, one repeat at a time",
                   {"the vendor guarantees no result here"}, "overlap");
  }
  if (job.log)
    job.log(fmt::format("{}line {}: {}", job.blocks > 1 ? fmt::format("block {}, ", in.block) : "",
                        node.op->where.line, in.call.name()));
  Touches touches;
  in.tiles.ub.recorder = job.observer ? &touches : nullptr;
  const bool may_hurry = !overlaps && !job.log && !job.observer;
  const isa::Executed executed = isa::execute(
      in.call, in.footprint,
      {in.tiles.ub, in.launch.memory, job.log ? &job.log : nullptr, may_hurry ? job.kernels : nullptr},
      quirk_is_known || overlaps);
  in.tiles.ub.recorder = nullptr;
  if (job.observer) job.observer(in.footprint, touches);
  return executed;
}

/// Steps stand for time, so that the limit ends any runaway loop soon and no long kernel early.
Int steps_of(const Footprint& footprint, int passes) {
  constexpr Int steps_to_start = 10;
  const Int bytes_per_step = passes > 0 ? 64 / passes : 2048;
  Int steps = steps_to_start;
  for (const Access& access : footprint.accesses) {
    const Strided bytes = access.bytes.merged();
    steps += bytes.count / (passes > 0 ? 1 : 4) + bytes.count * bytes.bytes / bytes_per_step;
  }
  return steps;
}

}  // namespace

void run_instruction(Interpreter& in, const Node& node) {
  const bool is_placed = gather_operands(in, node);
  isa::Call& call = in.call;
  node.instruction->behaviour->verify(call);
  if (!node.results.empty()) in.values[node.results[0]] = Scalar();
  if (in.launch.mode == Mode::survey) return survey(in, node);

  for_each_tile(call, [&](const Tile& tile) { in.tiles.prepare(tile); });
  if (!call.shapes_known || !is_placed) {
    in.lose_track();
    if (!declares_tmp_size(node)) return;
    return for_each_largest_use(in, [&](const Footprint& footprint, const Tile& tmp) {
      hazards::check_tmp_size(footprint, tmp, call.report);
    });
  }

  isa::find_footprint(call, in.footprint);
  const bool overlaps = check_hazards(in, node);
  const bool quirk_is_known = isa::check_footprint_against_manual(call, in.footprint, in.manual_footprint);
  if (!in.is_real()) return in.count_steps(steps_of(in.footprint, 0));
  if (in.launch.job.wants_map) {
    for_each_tile(call, [&](const Tile& tile) {
      if (in.footprint.uses(tile)) in.tiles.note_on_map(tile, &in.footprint);
    });
  }
  const auto [result, passes] = execute(in, node, overlaps, quirk_is_known);
  if (!node.results.empty()) in.values[node.results[0]] = Scalar(result);
  in.count_steps(steps_of(in.footprint, passes));
}

}  // namespace tilesim::run
