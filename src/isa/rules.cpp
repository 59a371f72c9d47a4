#include "isa/rules.hpp"

#include "base/text.hpp"

namespace tilesim::isa {

void compiler_rule(const Call& call, bool holds, std::string_view wanted) {
  if (holds) return;
  call.report(Id::compiler_rejects, fmt::format("PTOAS would refuse this {}: it {}", call.name(), wanted),
              {"the device can run it through the vendor's C++ library"}, wanted);
}

ElemSet on_profile(const Model& model, ElemSet types) {
  const bool lacks_bf16 = !model.has_memory_unit() && model.profile->bf16 == Support::no;
  return lacks_bf16 ? types.without(Elem::bf16) : types;
}

ElemSet any_vector_type(const Model& model) { return on_profile(model, vector_elems); }

ElemSet arithmetic_types(const Model& model) {
  return model.has_memory_unit() ? ElemSet{Elem::i16, Elem::i32, Elem::f16, Elem::f32}
                                 : any_vector_type(model);
}

void require_type(const Call& call, const Tile& tile) {
  const Behaviour& behaviour = *call.instruction->behaviour;
  const ElemSet types = behaviour.types(call.model);
  if (types.contains(tile.elem())) return;
  refuse_if(call, behaviour.is_companion && tile.elem_bytes() == 8, "of {}", tile.elem());
  fail(Id::illegal_operand,
       fmt::format("{}: {} has the element type {}, which {} does not take{}", call.name(), tile, tile.elem(),
                   call.model.profile->name, call.model.is_device() ? "" : " by the manual"),
       {"it takes " + join(types.names())});
}

void require_same_type(const Call& call, const Tile& a, const Tile& b) {
  rule(call, a.elem() == b.elem(), "{} must have the element type of {}, {}, not {}", b, a, a.elem(),
       b.elem());
}

void require_same_size(const Call& call, const Tile& a, const Tile& b) {
  require_type(call, a);
  require_type(call, b);
  rule(call, a.elem_bytes() == b.elem_bytes(), "{} ({}) and {} ({}) must have the same element size", a,
       a.elem(), b, b.elem());
}

void require_same_valid_region(const Call& call, const Tile& a, const Tile& b) {
  rule(call, a.valid_rows == b.valid_rows && a.valid_cols == b.valid_cols,
       "{} must have the valid region of {}, {}x{}, not {}x{}", b, a, a.valid_rows, a.valid_cols,
       b.valid_rows, b.valid_cols);
}

void require_nd(const Call& call, const Tile& tile) {
  rule(call, !tile.type.is_boxed(), "{} must not be fractal (slayout=none_box), but its layout is {}", tile,
       name_of(tile.type.layout));
  rule(call, !tile.is_dn(), "{} must have the layout ND (row_major), not DN (col_major)", tile);
}

void refuse_if_boxed(const Call& call, const Tile& tile) {
  refuse_if(call, tile.type.is_boxed(), "with {} in the fractal layout {}", tile, name_of(tile.type.layout));
}

void refuse_unless_nd(const Call& call, const Tile& tile) {
  refuse_if(call, tile.type.layout != Layout::nd, "with {} in the layout {}", tile,
            name_of(tile.type.layout));
}

void require_element(const Call& call, const ir::Type& scalar, Elem elem) {
  // MLIR's integer constants have no sign, so the width is all that can agree.
  const bool fits = scalar.kind == ir::Kind::number &&
                    (is_float(elem) ? scalar.elem == elem : is_index_type(scalar.elem, size_of(elem)));
  if (!fits) rule(call, false, "the scalar must have the element type, {}, not {}", elem, to_string(scalar));
}

void compiler_wants_same_spelling(const Call& call, std::size_t a, std::size_t b) {
  compiler_rule(call, call.operands[a].type->spelled_signed == call.operands[b].type->spelled_signed,
                "takes iN and siN for different types");
}

}  // namespace tilesim::isa
