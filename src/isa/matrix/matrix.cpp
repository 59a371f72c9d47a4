#include "isa/matrix/matrix.hpp"

namespace tilesim::isa {
namespace {

void verify_layout(const Call& call, const Tile& tile) {
  const TileType& type = tile.type;
  const Profile& profile = *call.model.profile;
  profile.require_memory(type.space);
  require(type.bytes() <= profile.room(type.space).bytes, Id::out_of_range,
          "{}: {} has {} bytes, but the {} of {} has {}", call.name(), tile, type.bytes(),
          name_of(type.space), profile.name, profile.room(type.space).bytes);
  const auto expect = [&](bool holds, std::string_view wanted) {
    if (holds) return;
    refuse(call,
           fmt::format("with the {} tile {} of the type {}", location_of(type.space), tile, to_string(type)),
           fmt::format("such a tile is {}", wanted));
  };
  const bool is_plain_row = type.layout == Layout::nd && type.rows == 1;
  switch (type.space) {
    case Space::l0a:
      return expect((type.layout == Layout::nz || type.layout == Layout::zz) && type.fractal_bytes == 512,
                    "boxed with slayout=row_major and fractal=512");
    case Space::l0b:
      return expect(type.layout == Layout::zn && type.fractal_bytes == 512,
                    "ZN: blayout=row_major, slayout=col_major, fractal=512");
    case Space::l0c:
      return expect(type.layout == Layout::nz && type.fractal_bytes == 1024 && sum_elems.contains(type.elem),
                    "f32 or i32, and NZ: blayout=col_major, slayout=row_major, fractal=1024");
    case Space::bias:
      return expect(is_plain_row && sum_elems.contains(type.elem), "one unboxed row of f32 or i32");
    case Space::scaling:
      return expect(is_plain_row && wide_elems.contains(type.elem), "one unboxed row of 64-bit integers");
    case Space::left_scales:
    case Space::right_scales:
      return expect(holds_scales(type), "ZZ for ScaleLeft and NN for ScaleRight, with fractal=32");
    default:
      return expect((type.space == Space::l1 && holds_scales(type)) ||
                        (type.layout != Layout::zz && type.layout != Layout::nn && type.fractal_bytes != 32),
                    "NZ, ZN, or not boxed");
  }
}

}  // namespace

MatrixInstruction::MatrixInstruction(Declaration declaration, ElemSet taken)
    : Instruction(std::move(declaration)), taken_(taken) {
  core = roles[0].is_source_tile() && roles[0].takes(Space::ub) ? CoreType::vector : CoreType::cube;
  lays_matrices = true;
  computes = stands_alone = false;
}

Types MatrixInstruction::listed_types(const Model& model) const {
  return model.profile->has_cube() ? Types{taken_} : Types{};
}

void MatrixInstruction::verify(const Call& call, const Reporter& report) const {
  for_each_tile(call, [&](const Tile& tile, const Role& role) {
    role.is_address ? call.model.profile->require_memory(tile.space()) : verify_layout(call, tile);
  });
  require_type(call, call[typed]);
  verify_matrices(call, report);
}

void MatrixInstruction::check_for(Ptoas& ptoas) const {
  ptoas.tells_signs_apart = ptoas.wants_signless_scalars = false;
  for_each_tile(ptoas.call, [&](const Tile& tile, const Role& /*role*/) {
    ptoas.wants(!tile.type.has_pairs_in_lines(), "has 4-bit elements only in row-major Vec tiles");
  });
  for (const Attribute& attribute : attributes) {
    if (attribute.short_name() != attribute.name)
      ptoas.wants(!ptoas.attributes.contains(attribute.name),
                  fmt::format("has no form of {}", attribute.name));
  }
}

void Moves::copy_into_lines(const Region& from, const Region& to) {
  const Matrix lines = to.matrix.is_turned() ? to.matrix.transposed() : to.matrix;
  const auto part = [&](Int first, Int end) {
    const Patch patch = {0, first, lines.rows(), end - first};
    return to.part(to.matrix.is_turned() ? patch.transposed() : patch);
  };
  const Int end = round_up(lines.cols(), lines.line);
  copy(from, to);
  writes.back() = part(0, end);
  fills.emplace_back(part(lines.cols(), end), 0);
}

void Moves::copy_in_order(const Region& from, const Region& to) {
  const Matrix lines = to.matrix.is_turned() ? to.matrix.transposed() : to.matrix;
  if (lines.layout != Layout::nz || lines.rows() <= lines.pitch) return copy(from, to);
  reads.push_back(from);
  for (Patch patch :
       {Patch{0, 0, lines.pitch, lines.cols()},
        Patch{lines.pitch, lines.cols() - lines.line, lines.rows() - lines.pitch, lines.line}}) {
    if (to.matrix.is_turned()) patch = patch.transposed();
    writes.push_back(to.part(patch));
    const Reach reach = reach_of_copy(from.matrix, to.matrix);
    copies.push_back({from.part(reached(patch, reach, from.matrix)), to.part(patch), reach});
  }
}

void MatrixMove::footprint(const Call& call, Footprint& bytes) const {
  Moves moves;
  plan(call, moves);
  for (const Region& place : moves.reads) bytes.reads(place);
  for (const Region& place : moves.writes) bytes.writes(place);
  bytes.flows.assign(moves.copies.begin(), moves.copies.end());
}

void MatrixMove::body(const Call& call, Context& ctx) const {
  Moves moves;
  plan(call, moves);
  for (const Flow& copy : moves.copies) ctx.cube.copy(copy.to, copy.from);
  for (const auto& [place, value] : moves.fills) ctx.cube.fill(place, value, moves.shadow_of_fills);
}

Region region_in(const View& view, Layout layout, Int pitch, Shape shape) {
  const bool is_located = view.offset_bytes && pitch != dynamic;
  pitch = std::max<Int>(pitch, 0);
  checked_mul_add(std::max(shape.rows, shape.cols), checked_mul_add(pitch, size_of(view.elem)));
  return {{layout, view.offset_bytes.value_or(0), view.elem, pitch, {0, 0, shape.rows, shape.cols}},
          nullptr,
          is_located ? view.buffer : Region::nowhere};
}

void require_within(const Call& call, const Tile& tile, Patch window) {
  rule(call,
       window.row >= 0 && window.col >= 0 && window.row <= tile.type.rows - window.rows &&
           window.col <= tile.type.cols - window.cols,
       "it moves {}x{} elements at [{}, {}], which do not lie within the {}x{} of {}", window.rows,
       window.cols, window.row, window.col, tile.type.rows, tile.type.cols, tile);
}

void require_equal_shapes(const Call& call, const Tile& a, const Tile& b) {
  const Shape first = elements_in(a.type);
  const Shape second = elements_in(b.type);
  rule(call, first == second, "{} ({}x{}) and {} ({}x{}) must have the same physical shape", a, first.rows,
       first.cols, b, second.rows, second.cols);
}

void verify_bias_types(const Call& call, const Tile& src, const Tile& dst) {
  const bool widens =
      src.elem() == Elem::f16 || (src.elem() == Elem::bf16 && call.model.has(Trait::joined_cores));
  refuse_if(call, !sum_elems.contains(dst.elem()) || dst.elem() != (widens ? Elem::f32 : src.elem()),
            "from {} to a bias of {}", src.elem(), dst.elem());
}

void verify_drained_type(const Call& call, Elem from, Elem to, bool quantises, bool is_stored) {
  const bool is_f32 = from == Elem::f32;
  ElemSet types = is_f32 ? ElemSet{Elem::f32, Elem::f16, Elem::bf16} : ElemSet{Elem::i32};
  if (quantises && call.model.has(Trait::joined_cores)) {
    types = narrow_elems | ElemSet{Elem::f16, Elem::bf16} |
            (is_f32 && is_stored ? ElemSet{Elem::f32} : ElemSet{}) |
            (is_f32 ? ElemSet{Elem::e4m3, Elem::hif8} : ElemSet{});
  } else if (quantises) {
    types = is_f32 ? narrow_elems : narrow_elems | ElemSet{Elem::f16};
  }
  if (!is_stored && !call.model.has(Trait::joined_cores))
    types = types.without(Elem::f32).without(Elem::i32).without(is_f32 ? Elem::u8 : Elem::i32);
  if (types.contains(to)) return;
  refuse(call, fmt::format("from {} to {} {} a quantisation", from, to, quantises ? "with" : "without"),
         types.members().empty() ? "give it a word of quantisation"
                                 : "that way it gives " + join(types.names()));
}

}  // namespace tilesim::isa
