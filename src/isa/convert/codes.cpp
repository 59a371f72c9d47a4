#include "isa/convert/codes.hpp"

namespace tilesim::isa {

ElemSet coded_destinations(const Model& model, Elem from) {
  using enum Elem;
  if (model.works_in_ub()) return from == f16 ? ElemSet{i4x2} : from == i4x2 ? ElemSet{f16} : ElemSet{};
  if (model.has(Trait::takes_codes) && from == bf16) return float4_elems;
  if (model.has(Trait::takes_codes) && float4_elems.contains(from)) return {bf16};
  if (!model.has(Trait::converts_float8)) return {};
  return from == f32                   ? float8_elems
         : from == f16                 ? ElemSet{hif8}
         : float8_elems.contains(from) ? ElemSet{f32}
                                       : ElemSet{};
}

void write_codes(VectorUnit& unit, const Span& dst, const Span& src, const lanes::Conversion& conversion) {
  if (!is_pair(dst.elem)) return unit.convert(dst, src, conversion);
  const Span codes = unit.reg("codes", dst.elem, 2 * dst.cols, dst.rows);
  const Span low = unit.reg("low", Elem::u8, dst.cols, dst.rows);
  const Span high = unit.reg("high", Elem::u8, dst.cols, dst.rows);
  unit.convert(codes, src, conversion);
  unit.copy(low, codes.columns(0, dst.cols).with_step(2));
  unit.copy(high, codes.columns(1, dst.cols).with_step(2));
  unit.map(lanes::Op::shift_left, high, high, Span::scalar(Elem::u8, 4));
  unit.map(lanes::Op::bit_or, dst.as(Elem::u8), low, high);
}

Int CodedConversion::columns() const {
  return is_pair(dst_.elem()) ? std::min(2 * dst_.valid_cols, src_.valid_cols / 2 * 2) : dst_.valid_cols;
}

Span CodedConversion::lanes_of(const Tile& tile) const {
  return tile.span(dst_.valid_rows, ceil_div(columns(), is_pair(tile.elem()) ? 2 : 1));
}

Strided CodedConversion::zeroed() const {
  if (!float4_elems.contains(dst_.elem())) return {};
  return dst_.rows(dst_.valid_rows, call_.model.is_device() ? dst_.pitch_bytes() : dst_.valid_cols);
}

void CodedConversion::verify(const Reporter& report, bool is_off_with_tmp) const {
  const bool packs = is_pair(dst_.elem());
  const bool has_pairs = packs || is_pair(src_.elem());
  expect_same_extents(call_, report, dst_, src_, has_pairs ? Axes::rows : Axes::both);
  if (!call_.shapes_known || dst_.is_empty()) return;
  const Tile& pairs = packs ? dst_ : src_;
  const Tile& floats = packs ? src_ : dst_;
  rule(call_, has_pairs || dst_.valid_cols <= src_.valid_cols, "{} has {} valid columns, more than {}", dst_,
       dst_.valid_cols, src_);
  if (!has_pairs) return;
  rule(call_,
       pairs.valid_cols == ceil_div(floats.valid_cols, 2) ||
           (packs && pairs.valid_cols == floats.valid_cols / 2),
       "{} holds two elements in each byte, so beside {} it must have {} valid bytes in a row, not {}", pairs,
       floats, ceil_div(floats.valid_cols, 2), pairs.valid_cols);
  if (!call_.model.is_device()) return;
  const Int cols = floats.valid_cols;
  if (pairs.elem() == Elem::i4x2) {
    refuse_if(call_, cols % 2 != 0 || (cols > 128 && cols % 128 != 0), "of {} columns of int4", cols);
    refuse_if(call_, is_off_with_tmp && packs, "to int4 with a tmp and saturation off");
  }
  const bool is_flat = src_.type.valid_cols == src_.type.cols && dst_.type.valid_cols == dst_.type.cols;
  refuse_if(call_, pairs.pitch_bytes() % datablock_bytes != 0 && dst_.valid_rows > 1 && !is_flat,
            "of several partial rows of {}, whose pitch is no multiple of 32 bytes,", pairs.elem());
}

void CodedConversion::footprint(Footprint& bytes) const {
  if (dst_.is_empty()) return;
  bytes.reads_region(src_, dst_.valid_rows, lanes_of(src_).cols);
  bytes.writes(dst_, zeroed().empty() ? bytes_of(lanes_of(dst_)) : zeroed());
  if (src_.address != dst_.address || dst_.elem_bytes() > src_.elem_bytes()) return;
  if (!zeroed().empty()) return bytes.model_overlap(src_, dst_);
  if (src_.type.cols == dst_.type.cols || dst_.valid_rows == 1) bytes.allow_overlap(src_, dst_);
}

void CodedConversion::run(Context& ctx, Rounding mode) const {
  if (dst_.is_empty()) return;
  VectorUnit& unit = ctx.unit;
  const Span from = lanes_of(src_);
  const Span to = lanes_of(dst_);
  if (is_pair(from.elem)) {
    const Span codes = unit.reg("codes", Elem::u8, 2 * from.cols, from.rows);
    const Span high = unit.reg("high", Elem::u8, from.cols, from.rows);
    unit.map(lanes::Op::shift_right, high, from.as(Elem::u8), Span::scalar(Elem::u8, 4));
    unit.copy(codes.columns(0, from.cols).with_step(2), from);
    unit.copy(codes.columns(1, from.cols).with_step(2), high);
    return unit.convert(to, codes.as(from.elem), {});
  }
  if (is_coded(from.elem)) return unit.convert(to, from, {});

  const Rounding fixed = to.elem == Elem::hif8 ? Rounding::ties_away : Rounding::ties_to_even;
  const bool has_lost_control = call_.has_lost_control && call_.model.is_device();
  unit.fill(span_of(dst_, zeroed()), 0);
  write_codes(unit, to, from,
              {.rounding = is_pair(to.elem) || call_.to_the_letter ? mode : fixed,
               .saturates = call_.model.saturate && !has_lost_control});
  if (!is_pair(to.elem) && mode != fixed)
    ctx.suspect(
        "the device ignores the rounding mode here: it takes RINT for e4m3 and e5m2, and ROUND for hif8",
        true);
  if (call_.model.is_device() && src_.address == dst_.address) ctx.assume(Assumption::conversion_in_place);
  if ((unit.events() & lanes::event::not_finite) == 0) return;
  if (has_lost_control && call_.model.saturate) ctx.assume(Assumption::control_register);
  const bool has_nan = (unit.kinds(from) & lanes::kind::nan) != 0;
  if (call_.model.saturate ? to.elem == Elem::hif8 : has_nan || to.elem == Elem::e4m3)
    ctx.assume(Assumption::special_codes);
}

}  // namespace tilesim::isa
