#include "isa/elementwise/elementwise.hpp"

namespace tilesim::isa {
namespace {

std::vector<Role> roles_of(Sources sources, bool takes_tmp) {
  const Role scalar = input("scalar", Kind::scalar);
  const Role first =
      sources == Sources::scalar_and_tile ? scalar : input(sources == Sources::two_tiles ? "a" : "src");
  const Role second = sources == Sources::one_tile ? Role{}
                      : sources == Sources::tile_and_scalar
                          ? scalar
                          : input(sources == Sources::two_tiles ? "b" : "src");
  return {first, second, takes_tmp ? tmp_role : Role{}, output("dst")};
}

/// The scalar forms ignore the layout. That works for DN only if the valid elements are one unbroken run.
bool is_unbroken_dn(const Tile& tile) {
  return tile.is_dn() && tile.type.valid_cols == tile.type.cols &&
         (tile.type.cols == 1 || tile.valid_rows == tile.type.rows);
}

/// a2a3 then takes the two for one long row, and counts no rows.
bool are_both_flat(const TileType& a, const TileType& b) {
  return (a.valid_cols == a.cols && b.valid_cols == b.cols) || (a.rows == 1 && b.rows == 1);
}

/// From this pitch on, a stride no longer fits its field.
constexpr Int long_pitch = 8192;

/// Each repeat then overwrites only what an earlier one has read.
bool starts_whole_rows_before(const Tile& to, const Tile& from) {
  const Int pitch = to.pitch_bytes();
  return !to.is_dn() && pitch == from.pitch_bytes() && pitch >= repeat_bytes && to.address < from.address &&
         (from.address - to.address) % pitch == 0;
}

}  // namespace

Elementwise::Elementwise(const ElementwiseRow& row, bool takes_tmp, std::vector<Attribute> own_attributes)
    : Instruction({.name = row.name,
                   .forms = {{fmt::format("Gives {} for each element.", row.formula)}},
                   .roles = roles_of(row.sources, takes_tmp),
                   .attributes = std::move(own_attributes),
                   .typed = row.sources == Sources::scalar_and_tile ? b : a,
                   .region = dst,
                   .lane = row.op,
                   .may_be_approximate = lanes::definition_of(row.op).may_be_approximate}),
      row_(row) {
  if (is_bitwise(row.op)) quirks.push_back(writes_byte_pairs);
  if (row.idles_on_mismatch) quirks.push_back(idles_quirk);
  if (row.sources == Sources::one_tile)
    quirks.emplace_back(
        "On a2a3, without a tmp, it can skip the whole 256-byte chunks of each row, and compute only as many "
        "columns as are left over. That takes a source of more than 255 rows, or with a pitch of 8192 bytes "
        "or more. The result must have no more rows than a chunk has elements, and more than its pitch has "
        "chunks. Two tiles are safe if both are valid over a constant whole width, or both have one row.");
}

void Elementwise::verify_types(const Call& call) const {
  require_type(call, call[typed]);
  for (const std::size_t role : {a, b, dst}) {
    if (is_tile(role)) require_same_type(call, call[typed], call[role]);
  }
}

void Elementwise::verify_layout(const Call& call, const Tile& tile) const {
  verify_layout_of(call, tile, row_.sources);
}

void Elementwise::verify_layout_of(const Call& call, const Tile& tile, Sources sources) {
  const bool ignores_layout = sources == Sources::tile_and_scalar;
  rule(call, tile.type.is_row_major() || (ignores_layout && call.model.is_device()), "{}{} must be row_major",
       ignores_layout ? "by the manual " : "", tile);
  refuse_if_boxed(call, tile);
}

void Elementwise::verify(const Call& call, const Reporter& report) const {
  const Tile& to = call[dst];
  verify_types(call);
  Int widest = 0;
  for (const std::size_t role : {a, b, dst}) {
    if (!is_tile(role)) continue;
    verify_layout(call, call[role]);
    expect_same_extents(call, {}, to, call[role]);
    if (role != dst) widest = std::max(widest, call[role].valid_cols);
  }
  if (!call.shapes_known || to.is_empty()) return;
  rule(call, to.valid_cols <= widest, "{} has {} valid columns, more than every source", to, to.valid_cols);
  if (is_idle(call)) return report_shape_mismatch(call, report, to, call[typed], nothing_is_written);
  for (const std::size_t role : {a, b}) {
    if (is_tile(role)) expect_same_extents(call, report, to, call[role]);
  }
  const Tile& from = call[typed];
  if ((from.is_dn() || to.is_dn()) && !(is_unbroken_dn(from) && is_unbroken_dn(to)))
    refuse_unless_nd(call, from.is_dn() ? from : to);
  if (call.model.runs_in_memory()) refuse_corners(call);
}

void Elementwise::refuse_corners(const Call& call) const { refuse_corners_of(call, row_.sources); }

void Elementwise::refuse_corners_of(const Call& call, Sources sources) const {
  if (sources == Sources::one_tile) return;
  const Tile& from = call[typed];
  const Tile& to = call[dst];
  for (const std::size_t role : {a, b, dst}) {
    refuse_if(call, is_tile(role) && call[role].type.rows > 1 && to.valid_row_bytes() >= 65536,
              "on several rows of 64 KiB or more, where a counter overflows,");
  }
  // A widening TAXPY has a loop of its own, and integers are divided on the scalar unit.
  if (sources == Sources::two_tiles || from.elem() != to.elem() ||
      (row_.op == lanes::Op::divide && !is_float(to.elem())) || are_both_flat(from.type, to.type))
    return;
  const Int chunk = call.lanes(to.elem());
  refuse_if(call,
            (to.valid_cols > chunk || to.valid_cols == 128) && from.pitch_bytes() != to.pitch_bytes() &&
                std::max(from.pitch_bytes(), to.pitch_bytes()) >= long_pitch && to.type.rows <= chunk &&
                std::max(from.type.rows, to.type.rows) > to.pitch_bytes() / repeat_bytes,
            "with two different pitches, one of 8192 bytes or more, where a counter overflows,");
}

bool Elementwise::skips_chunks(const Call& call) const {
  if (row_.sources != Sources::one_tile || !call.model.runs_in_memory()) return false;
  const TileType& from = call[a].type;
  const TileType& to = call[dst].type;
  return (from.rows > 255 || from.pitch_bytes() >= long_pitch) &&
         to.rows <= call.lanes(row_.op == lanes::Op::bit_not ? Elem::u16 : to.elem) &&
         to.rows > to.pitch_bytes() / repeat_bytes && !are_both_flat(from, to);
}

bool Elementwise::is_idle(const Call& call) const {
  return call[dst].is_empty() ||
         (row_.idles_on_mismatch && call.model.runs_in_memory() && !has_same_region(call[typed], call[dst]));
}

Span Elementwise::lanes_of(const Call& call, std::size_t role) const {
  if (role == b && row_.sources == Sources::one_tile) role = a;
  if (roles[role].kind == Kind::scalar) return call.scalar(role, call[typed].elem());
  const Tile& tile = call[role];
  const Tile& to = call[dst];
  if (to.is_dn()) return tile.as_nd().span(to.valid_cols, to.valid_rows);
  // a2a3 runs its bitwise steps on 16-bit lanes.
  const bool in_pairs = to.elem_bytes() == 1 && call.model.runs_in_memory() && is_bitwise(row_.op);
  const Int cols = in_pairs ? round_up(to.valid_cols, 2) : to.valid_cols;
  return tile.span(to.valid_rows, skips_chunks(call) ? cols % call.lanes(to.elem()) : cols);
}

void Elementwise::footprint(const Call& call, Footprint& bytes) const {
  if (is_idle(call)) return;
  const Span result = lanes_of(call, dst);
  for (const std::size_t role : {a, b}) {
    if (!is_tile(role)) continue;
    const Tile& source = call[role];
    source.is_dn() ? void(bytes.reads(source, bytes_of(lanes_of(call, role))))
                   : bytes.reads_region(source, result.rows, result.cols);
    if (lies_in_place(source, call[dst]))
      works_in_place(call) ? bytes.allow_overlap(source, call[dst]) : bytes.model_overlap(source, call[dst]);
    if (row_.may_shift_rows && call.model.works_in_ub() && starts_whole_rows_before(call[dst], source))
      bytes.allow_overlap(source, call[dst]);
  }

  bytes.writes(call[dst], bytes_of(result));
}

void Elementwise::body(const Call& call, Context& ctx) const {
  if (!is_idle(call)) compute(call, ctx);
}

void Elementwise::compute(const Call& call, Context& ctx) const {
  ctx.unit.map(row_.op, lanes_of(call, dst), lanes_of(call, a), lanes_of(call, b));
}

}  // namespace tilesim::isa
