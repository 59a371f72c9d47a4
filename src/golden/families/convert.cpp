// The cases of the conversions.
#include <cmath>
#include "golden/recipe.hpp"
#include "numeric/codes.hpp"

namespace tilesim::golden {
namespace {

/// A value of that type, the middle between it and the next, or a neighbour of one of those.
Bits near_code(const Chooser& draw, Elem to, Int row, Int col) {
  const double value = value_of_code(to, draw.word(row, col) % (is_pair(to) ? 16 : 256));
  const double low = std::isfinite(value) ? value : 1;
  const double high = value_of_code(to, code_of(to, std::nextafter(low, 0x1p20), Rounding::up, true).code);
  const double aim = draw.below(4, row, col, 1) == 0 ? low : (low + high) / 2;
  return stepped(draw.elem, convert(f64_format, format_of(draw.elem), std::bit_cast<Bits>(aim)).bits,
                 draw.below(3, row, col, 2) - 1);
}

/// In C++, a row of int4 can use only its first half.
void widen_int4(const Operands& of) {
  if (of.c.elem == Elem::i4x2) of.set(0, of.valid, {of.c.shape.rows, 2 * of.c.shape.cols});
}

/// Each group has a scale of its own.
Bits grouped_value(const Chooser& draw, Int row, Int col) {
  const int top = static_cast<int>(draw.below(20, row / 32, col / 32, 3) + row % 3) - 8;
  return draw.is_special && draw.below(40, row, col, 1) == 0
             ? draw.edge(draw.below(length(draw.edges), row, col, 2))
             : ordinary_value(draw.elem, draw.word(row, col), top - 6, top);
}

std::vector<Case> mx_suite(const Forms& forms, const Model& model, Bits seed, bool is_full) {
  std::vector<Case> cases;
  for (const Elem elem : {Elem::f32, Elem::bf16, Elem::f16}) {
    for (unsigned choice = 0; choice < (is_full ? 16U : 1U); ++choice) {
      const auto either = [&](unsigned bit, const char* first, const char* second) {
        return (choice >> bit & 1U) == 0 ? first : second;
      };
      Case c = {.form = forms[0], .model = model, .seed = seed, .is_of_a_suite = true};
      c.elem = elem;
      c.attributes = {{"quant_type", either(0, "MXFP8", "MXFP4_E2M1")},
                      {"quantScaleAlg", either(1, "ocp", "nv")},
                      {"grpAxis", either(2, "axis1", "axis0")}};
      c.data = either(3, "chosen", "special");
      c.shape = c.valid = c.attributes["grpAxis"] == "axis0" ? Shape{64, 64} : Shape{1, 768};
      c.name = fmt::format("tquant.mx_{}_{}_{}_{}_{}", elem, c.attributes["quant_type"],
                           c.attributes["quantScaleAlg"], c.attributes["grpAxis"], c.data);
      if (is_feasible(c)) cases.push_back(std::move(c));
    }
  }
  return cases;
}

Bits converted_value(const Chooser& draw, Int row, Int col) {
  if (draw.is_special_at(row, col)) return draw.edge(draw.position(row, col));
  const Elem to = draw.op.call[draw.c.instruction().main_output()].elem();
  if (is_coded(draw.elem)) return static_cast<Bits>(draw.position(row, col));
  return is_coded(to) ? near_code(draw, to, row, col) : rounding_value(draw.elem, to, draw.word(row, col));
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
       .operands = widen_int4,
       .data = converted_value,
       .keeps_pitches = true,
       .tmp_matters =
           [](const Case& kernel) {
             return kernel.model.works_in_ub() && is_float(kernel.elem) &&
                    is_integer(kernel.choices.elem.value_or(Elem::f32));
           }},
      {.names = "tquant",
       .operands = add_scales,
       .data = quantised_value,
       .helper_data = scale_or_offset,
       .has_byte_result = true},
      {.names = "tquant.mx", .data = grouped_value, .suite = mx_suite},
      {.names = "tdequant",
       .operands = add_scales,
       .helper_data = [](const Chooser& draw, Int row,
                         Int col) { return ordinary_value(draw.elem, draw.word(row, col)); }},
  }};
}

}  // namespace tilesim::golden
