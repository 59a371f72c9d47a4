// The cases of the conversions.
#include "golden/recipe.hpp"

namespace tilesim::golden {
namespace {

Bits converted_value(const Chooser& draw, Int row, Int col) {
  if (draw.is_special_at(row, col)) return draw.edge(draw.position(row, col));
  return rounding_value(draw.elem, draw.op.call[draw.c.instruction().main_output()].elem(),
                        draw.word(row, col));
}

/// Quarters, scaled by a power of two, give ties.
Bits quantised_value(const Chooser& draw, Int row, Int col) {
  const Bits random = draw.word(row, col);
  return draw.is_special
             ? draw.edge(draw.position(row, col))
             : round_to(f32_format, random % 2 == 0, (random >> 8U) % 1400, -2, Rounding::ties_to_even).bits;
}

Bits scale_or_offset(const Chooser& draw, Int row, Int col) {
  return draw.role == 2 ? number_of(draw.elem, row % 3 * 63 + 1)
         : row % 2 == 0 ? number_of(draw.elem, 2)
                        : ordinary_value(draw.elem, draw.word(row, col), -2, 0);
}

void add_scales(const Operands& of) {
  of.set_column(1);
  if (!of.op.roles()[2].is_optional || of.op.attribute("quant_type") != 0) of.set_column(2);
}

}  // namespace

Family convert_family() {
  return {{
      {.names = "tcvt",
       .data = converted_value,
       .keeps_pitches = true,
       .tmp_matters =
           [](const Case& kernel) {
             return kernel.model.works_in_ub() && is_float(kernel.elem) &&
                    !is_float(kernel.choices.elem.value_or(Elem::f32));
           }},
      {.names = "tquant",
       .operands = add_scales,
       .data = quantised_value,
       .helper_data = scale_or_offset,
       .has_byte_result = true},
      {.names = "tdequant",
       .operands = add_scales,
       .helper_data = [](const Chooser& draw, Int row,
                         Int col) { return ordinary_value(draw.elem, draw.word(row, col)); }},
  }};
}

}  // namespace tilesim::golden
