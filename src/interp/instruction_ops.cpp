// Turns a node into a call, and hands that to the device.
#include "checks/overlaps.hpp"
#include "interp/interpreter.hpp"
#include "program/compiler_rules.hpp"

namespace tilesim::interp {
namespace {

/// Returns whether it has the address that it needs.
bool gather_tile(Interpreter& in, const Node& node, const isa::Role& role, Tile& tile) {
  tile.role = role.name;
  if (role.kind == isa::Kind::scratch) {
    const program::Site& site = in.exec.sites.all[tile.site];
    // The manual's forms leave tmp to the compiler altogether, so it cannot be too small there.
    tile.has_declared_size = !node.tmp_was_omitted || node.op->form != ir::Syntax::ssa;
    tile.owns_what_it_uses = !site.has_address && site.is_only_tmp;
    if (tile.address == dynamic && !site.is_used_as_tmp) return true;
  } else {
    require(tile.has_shape() || !in.is_real(), Id::illegal_operand,
            "{} has no valid shape yet; give it one with pto.set_validshape", tile);
    in.call.shapes_known &= tile.has_shape();
  }
  require(tile.address != dynamic || !in.is_real(), Id::illegal_operand,
          "{} has no address yet; give it one with pto.tassign", tile);
  return tile.address != dynamic;
}

/// Fills in the call, and returns whether all its tiles have addresses.
bool gather_operands(Interpreter& in, const Node& node) {
  isa::Call& call = in.call;
  call.instruction = node.instruction;
  call.attributes = node.attributes;
  call.where = node.op->where;
  call.shapes_known = true;
  if (!node.results.empty()) {
    const ir::Type& result = in.type(node.results[0]);
    require(result.kind == ir::Kind::number, Id::illegal_operand,
            "{}: the result must have the element type, not {}", call.name(), to_string(result));
    call.result = result.elem;
  }
  bool is_placed = true;
  for (std::size_t i = 0; i < isa::most_operands; ++i) {
    isa::Operand& operand = call.operands[i];
    operand.is_given = i < node.operands.size() && node.operands[i] != no_slot;
    if (!operand.is_given) continue;
    const Slot slot = node.operands[i];
    const isa::Role& role = node.instruction->roles[i];
    operand.shadow = in.shadow(slot);
    if (role.is_tile()) {
      is_placed &= gather_tile(in, node, role, operand.tile = *in.tile(slot, in.type(slot).kind));
    } else if (in.type(slot).is_memory()) {
      operand.view = &in.view(slot, in.type(slot).kind);
      call.shapes_known &= operand.view->has_shape();
    } else {
      const Scalar value = in.scalar(slot);
      operand.elem = in.type(slot).elem;
      operand.scalar = value.value_or(0);
      call.shapes_known &= value || role.kind != isa::Kind::index;
      if (role.kind == isa::Kind::index) in.decides(slot, "an index");
    }
  }
  return is_placed;
}

/// The largest valid shape that all the operands can have at once. Columns that are broadcast have no say in
/// its width.
Shape common_shape(const isa::Call& call) {
  Shape shape = {limits::tile_extent, limits::tile_extent};
  for_each_tile(call, [&](const Tile& tile, const isa::Role& /*role*/) {
    if (tile.is_scratch) return;
    shape.rows = std::min(shape.rows, tile.valid_rows == dynamic ? tile.type.rows : tile.valid_rows);
    if (!tile.is_dn())
      shape.cols = std::min(shape.cols, tile.valid_cols == dynamic ? tile.type.cols : tile.valid_cols);
  });
  return shape;
}

/// Calls `visit(footprint, tmp)` for the run-time extents at which the call might use the most scratch: all
/// columns, and one repeat of them. If `thoroughly`, it also tries one column fewer than all, and the shape
/// that the operands have in common. tmp is null if the call has none.
template <typename Visit>
void for_each_largest_use(const Interpreter& in, bool thoroughly, const Visit& visit) {
  const isa::Instruction& instruction = *in.call.instruction;
  const std::size_t role = instruction.role("tmp");
  bool fits = role < instruction.roles.size();
  for_each_tile(in.call, [&](const Tile& tile, const isa::Role& /*role*/) {
    fits &= tile.is_scratch || tile.type.bytes() <= in.model().profile->ub_bytes();
  });
  if (!fits) return;
  const Tile& region = in.call[instruction.region];
  const Shape whole = {limits::tile_extent, limits::tile_extent};
  const Int variants = thoroughly ? (in.call.shapes_known ? 1 : 4) : region.valid_cols == dynamic ? 2 : 1;
  for (Int variant = 0; variant < variants; ++variant) {
    const Shape most = variant == 3 ? common_shape(in.call) : whole;
    isa::Call call = in.call;
    Int address = 0;
    for_each_tile(call, [&](Tile& tile, const isa::Role& /*role*/) {
      // Far apart, so that none seems to lie on another.
      tile.window.start = tile.address = tile.is_scratch ? 0 : address += Int{1} << 50;
      const std::array widths = {tile.type.cols, std::min(tile.type.cols, call.lanes(region.elem())),
                                 std::max<Int>(tile.type.cols - 1, 1), std::min(tile.type.cols, most.cols)};
      tile.valid_rows = std::min(tile.valid_rows == dynamic ? most.rows : tile.valid_rows, tile.type.rows);
      tile.valid_cols =
          tile.valid_cols == dynamic ? widths[variant] : std::min(tile.valid_cols, tile.type.cols);
    });
    Footprint footprint;
    find_footprint(call, footprint);
    visit(footprint, call.has(role) ? &call[role] : nullptr);
  }
}

void survey(Interpreter& in, const Node& node) {
  Execution& exec = in.exec;
  exec.survey.runs_threads |= node.instruction->uses_threads && in.model().runs_in_registers();
  for_each_largest_use(in, true, [&](const Footprint& footprint, const Tile* tmp) {
    exec.survey.uses_hidden_scratch |= footprint.uses(hidden_scratch());
    const Int by_data = tmp == nullptr ? 0 : in.call.instruction->most_tmp_bytes(in.call);
    if (tmp == nullptr || (by_data == 0 && !footprint.uses(*tmp))) return;
    const program::Site& site = exec.sites.all[tmp->site];
    const ir::Type& root = in.type(site.slot);
    // A view may lie at the very end of its tile.
    const Int before = site.is_only_tmp
                           ? 0
                           : std::max<Int>(0, checked_mul_add(program::slot_bytes(root.tile), root.count) -
                                                  tmp->declared_bytes());
    Int& most = exec.survey.family_tmp_bytes[exec.sites.family[site.slot]];
    most = std::max(most, before + by_data);
    for (const Access& access : footprint.accesses)
      most = std::max(most, access.tile == tmp ? before + access.bytes.hull().end : 0);
  });
  if (exec.checks_compiler_rules)
    program::check_compiler_rules(exec.program, node, in.call, in.reporter(node));
}

/// No hazard check sees a tmp that the survey made too small, since it counts as large enough.
void confirm_placed_tmp(const Interpreter& in, const Tile& tile) {
  if (tile.is_scratch && tile.owns_what_it_uses &&
      in.core->footprint().written(tile).end > tile.address + in.exec.placements[tile.site].bytes)
    throw std::logic_error(fmt::format("{} wrote more of {} than was placed for it", in.call.name(), tile));
}

}  // namespace

void run_instruction(Interpreter& in, const Node& node) {
  const bool is_placed = gather_operands(in, node);
  isa::Call& call = in.call;
  if (!node.results.empty()) in.values[node.results[0]] = Scalar();
  if (!in.core) {
    verify(call, {});
    return survey(in, node);
  }

  in.exec.has_skipped_indices |= !in.is_real() && node.instruction->follows_indices &&
                                 node.instruction->roles.back().kind != isa::Kind::counts;
  for_each_tile(call, [&](const Tile& tile, const isa::Role& role) {
    in.tiles.prepare(tile);
    if (tile.entry != 0 && role.is_source_tile()) check_entry(in, tile);
  });
  if (!call.shapes_known || !is_placed) {
    verify(call, in.reporter(node));
    in.lose_track();
    return for_each_largest_use(in, false, [&](const Footprint& footprint, const Tile* tmp) {
      if (tmp != nullptr && tmp->has_declared_size)
        checks::check_tmp_size(footprint, *tmp, in.reporter(node));
    });
  }

  const device::Issued issued = in.core->issue(call);

  if (!in.is_real()) return;
  for_each_tile(call, [&](const Tile& tile, const isa::Role& /*role*/) { confirm_placed_tmp(in, tile); });
  const Slot result = node.instruction->roles.back().kind == isa::Kind::counts ? node.operands.back()
                      : node.results.empty()                                   ? no_slot
                                                                               : node.results[0];
  if (result != no_slot) {
    in.values[result] = Scalar(issued.result);
    in.set_shadow(result, issued.shadow);
  }
  if (!in.exec.job.run.with_map) return;
  for_each_tile(call, [&](const Tile& tile, const isa::Role& /*role*/) {
    if (in.core->footprint().uses(tile)) in.tiles.note_on_map(tile, &in.core->footprint());
  });
}

}  // namespace tilesim::interp
