// The suite `probes`: for each assumption that a result can show, a small case whose golden holds only if it
// is true. A profile gets those that it can run.
#include "golden/column_data.hpp"
#include "golden/cube/pipeline.hpp"
#include "golden/small_case.hpp"
#include "golden/values.hpp"
#include "machine/assumptions.hpp"
#include "numeric/floats.hpp"

namespace tilesim::golden {
namespace {

class Probes {
 public:
  explicit Probes(const Model& of_model) : model(of_model) {}

  SmallCase add(std::string_view name, std::string_view assumption, std::string_view op, Elem elem,
                Shape valid, Shape shape = {}) {
    SmallCase probe(cases, model, op, elem, valid, shape);
    probe.c.name = fmt::format("probe_{}_{}", name, elem);
    probe.c.assumption = assumption;
    return probe;
  }
  SmallCase add(std::string_view name, Assumption assumption, std::string_view op, Elem elem, Shape valid,
                Shape shape = {}) {
    return add(name, describe(assumption), op, elem, valid, shape);
  }

  /// A column argmax.
  Case& add_columns(std::string_view name, std::string_view assumption, Elem elem,
                    const std::vector<Column>& columns, bool with_values = false) {
    Case& probe = add(name, assumption, with_values ? "tcolargmax value-index" : "tcolargmax", elem,
                      {length(columns[0]), length(columns)})
                      .c;
    probe.given["src"] = [input = from_columns(probe, columns)](const Tile& /*tile*/) { return input; };
    return probe;
  }

  const Model model;
  std::vector<Case> cases;
};

/// f32 columns of two rows, whose winner is in this row.
std::vector<Column> columns_won_in(Int row, Int count) {
  return std::vector<Column>(count, {number_of(Elem::f32, 3 - 2 * row), number_of(Elem::f32, 2)});
}

std::function<void(Standalone&)> moving(const std::string& role, Int address) {
  return [=](Standalone& operation) { operation.move(role, address); };
}

void add_memory_probes(Probes& probes) {
  // The second column keeps a board that writes nothing from confirming this.
  const Bits infinity = f16_format.infinity();
  probes.add_columns("float-mode", describe(Assumption::float_mode), Elem::f16,
                     {{infinity, infinity, infinity}, {0, number_of(Elem::f16, 1), 0}});
  for (const Elem elem : {Elem::f32, Elem::f16}) {
    const Bits nan = format_of(elem).quiet_nan() + 1;
    const Bits one = number_of(elem, 1);
    probes.add_columns("nan-bits", describe(Assumption::nan_bits), elem,
                       {{nan, one}, {one, nan | format_of(elem).sign()}}, true);
  }
}

void add_register_probes(Probes& probes) {
  const Profile& profile = *probes.model.profile;
  for (const Elem elem : {Elem::f32, Elem::f16})
    probes.add_columns("subnormals", describe(Assumption::subnormal_compare), elem,
                       {{0, 1}, {1, 2}, {format_of(elem).sign() | 1U, 0}});
  if (profile.intrinsics == Support::assumed) {
    const Bits one = number_of(Elem::f32, 1);
    const Bits two = number_of(Elem::f32, 2);
    const Bits nan = f32_format.quiet_nan();
    probes.add_columns("compare", "Kirin compares NaN and zeros as a5 does", Elem::f32,
                       {{one, nan}, {nan, one}, {f32_format.sign(), 0}, {one, two}});
    // Only the first three columns are loaded. The input repeats column 0 behind them, as the padding should.
    std::vector<Column> padded = columns_won_in(1, 8);
    padded[1] = padded[2] = {two, one};
    probes
        .add_columns("null-pad", "a load with a null pad repeats each row's first element, as on a2a3 and a5",
                     Elem::f32, padded)
        .loaded_cols = 3;
  }
  if (profile.bf16 == Support::assumed) {
    // The indices land inside row 0, on columns that a wider register would have read before.
    probes
        .add_columns("register-width", describe(Assumption::register_width), Elem::f32,
                     columns_won_in(0, 2 * probes.model.lanes(Elem::f32)))
        .relocate = moving("idx", profile.register_bytes);
    // As f16, both values of the first column would be NaN.
    probes.add_columns("compare", "this chip can compare bf16", Elem::bf16,
                       {{0x7D00, 0x7E00}, {number_of(Elem::bf16, -2), number_of(Elem::bf16, -1)}});
    probes.add("add", Assumption::bf16_computes, "tadd", Elem::bf16, {1, 3})
        .with("a", "256 258 1.5")
        .with("b", "1 1 -4");
  }
  probes
      .add_columns("over-read", "a register load that passes the end of the UB is harmless", Elem::f32,
                   columns_won_in(1, 8))
      .relocate = moving("src", profile.ub_bytes() - 2 * datablock_bytes);
  Column tall(4100, number_of(Elem::f32, 1));
  tall.back() = number_of(Elem::f32, 2);
  probes.add_columns("many-bursts", describe(Assumption::many_bursts), Elem::f32, {tall}).rows_per_load =
      length(tall);
}

void add_arithmetic_probes(Probes& probes) {
  using enum Elem;
  using enum Assumption;
  probes.add("sum-width", tree_width, "trowsum", f16, {1, 4}).with("src", "2048 1 1 0");
  probes.add("overflow", float_mode, "tadd", f16, {1, 2}).with("a", "65504 -inf").with("b", "65504 1");
  probes.add("nan-of-abs", nan_bits, "tabs", f16, {1, 2}).with("src", "0xFE01 0x7C01");
  probes.add("zero-lane", reduce_lane, "trowargmax", f32, {1, 3}).with("src", "-0 0 -0");
  if (probes.model.works_in_ub()) {
    probes.add("rounding", rounding, "tmul", f32, {1, 3})
        .with("a", "0x3F800800 0x3F800001 0x3F800003")
        .with("b", "0x3F800800 1.5");
    probes.add("subnormal-product", subnormals_kept, "tmul", f32, {1, 2})
        .with("a", "0x00800000 0x00000002")
        .with("b", "0.5");
    probes.add("sum-padding", tree_padding, "trowsum", f32, {1, 1}).with("src", "-0");
    probes.add("unfused", axpy_unfused, "taxpy", f32, {1, 1})
        .with("src", "0x3F800800")
        .with("dst", "-1")
        .scalar("0x3F800800");
    probes.add("unfused-tiles", axpy_unfused, "tmuladddst", f32, {1, 1})
        .with("a", "0x3F800800")
        .with("b", "0x3F800800")
        .with("dst", "-1");
    probes.add("sum-first", sum_before_conversion, "taddreluconv", f16, {1, 1}, {1, 32})
        .with("a", "64.5")
        .with("b", "0.015625");
    probes.add("scalar-unit", scalar_unit, "tsubs", i32, {1, 1}).with("src", "0").scalar("16777219");
    probes.add("scalar-divide", "the scalar unit of a2a3 divides correctly rounded", "tdivs", f32, {1, 2})
        .with("src", "1 5")
        .scalar("3")
        .in_place();
    probes.add("nan-lane", reduce_nan_lane, "trowargmax", f32, {1, 4}).with("src", "9 nan 1 nan");
    probes.add("zero-rank", reduce_zero, "trowmax", f32, {1, 3}).with("src", "-0 0 -0");
    probes
        .add("select-lanes", "a 32-bit select on a2a3 ignores the mask bits past 64", "tpartargmax", f16,
             {1, 80})
        .with("a", "1")
        .with("b", "2");
    return;
  }
  probes.add("zero-difference", "-0 less -0 is +0", "tsub", f32, {1, 1}).with("a", "-0").with("b", "-0");
  probes.add("leaky-zero", "a leaky ReLU keeps the sign of its product", "tlrelu", f32, {1, 1})
      .with("src", "-0")
      .scalar("1");
  probes.add("wide-shift", wide_shift, "tshls", i64, {1, 2}).with("src", "0x80000000 0x40000000").scalar("4");
  probes.add("row-reduce", bf16_reduce, "trowargmax", bf16, {1, 4}).with("src", "-1 0x7D00 0x7E00 2");
  if (probes.model.profile->register_bytes == repeat_bytes)
    probes.add("misaligned-mask", misaligned_mask, "tsel", i8, {1, 512});
  if (probes.model.has(Trait::exact_remainder))
    probes.add("remainder", exact_remainder, "tfmod", f32, {1, 1})
        .attribute("precisionType", "high_precision")
        .with("a", "1e8")
        .with("b", "3");
}

/// It converts a value that overflows f16, after a quantisation.
void add_control_steps(Pipeline& steps) {
  constexpr Shape row = {1, 64};
  const auto tile = [&](const std::string& name, Elem elem) {
    return operand(steps.place(name, isa::nd_tile(elem, row)));
  };
  const auto large = [](Int /*row*/, Int col) { return number_of(Elem::f32, 70000 >> col % 2); };
  const isa::Operand wide = tile("wide", Elem::f32);
  const isa::Operand narrow = tile("narrow", Elem::f16);
  steps.issue("tload", {operand(steps.add_buffer("src", Elem::f32, Layout::nd, row, large)), wide});
  steps.issue("tquant.mx", {wide, tile("codes", Elem::u8), tile("exp", Elem::u8), tile("max", Elem::f32),
                            tile("scaling", Elem::f32)});
  steps.issue("tcvt", {wide, narrow});
  steps.issue("tstore", {narrow, operand(steps.add_buffer("dst", Elem::f16, Layout::nd, row, {}, true))});
}

void add_conversion_probes(Probes& probes) {
  using enum Elem;
  using enum Assumption;
  probes.add("conversion-range", conversion_range, "tcvt", f32, {1, 3}, {1, 16})
      .to(f16)
      .attribute("rmode", "TRUNC")
      .with("src", "1e9 -1e9 0x33C00000");
  probes.add("conversion-wraps", conversion_wraps, "tcvt", f16, {2, 2}).to(i16).with("src", "40000 -40032 1");
  probes.add("conversion-zero", conversion_zero_sign, "tcvt", f32, {1, 2}).to(f32).with("src", "-0 -0.3");
  probes.add("conversion-nan", nan_bits, "tcvt", f16, {1, 2}).to(f32).with("src", "0xFE01 0x7C01");
  probes.add("conversion-mode", float_mode, "tcvt", f32, {1, 2}, {1, 16})
      .to(f16)
      .attribute("satmode", "ON")
      .with("src", "65520 -inf");
  probes.add("conversion-in-place", conversion_in_place, "tcvt", f32, {16, 512})
      .to(f16)
      .in_place()
      .data("ties");
  for (const Elem to : float8_elems.members())
    probes.add(fmt::format("overflow-{}", to), special_codes, "tcvt", f32, {1, 5}, {1, 32})
        .to(to)
        .with("src", "1e6 -1e6 -inf nan -nan");
  probes.add("unset-register", unset_register, "tquant.mx", bf16, {1, 4096});
  probes.add("control-register", control_register, "tquant.mx", f32, {1, 64}).c.own_steps = add_control_steps;
  if (probes.model.works_in_ub())
    probes.add("conversion-rounding", conversion_rounding, "tcvt", i32, {1, 3}, {1, 16})
        .to(f16)
        .with("src", "2049 2051 4099");
}

void add_movement_probes(Probes& probes) {
  using enum Elem;
  using enum Assumption;
  probes.add("sort-order", sort_order, "tsort32", f32, {1, 7}, {1, 32})
      .with("src", "-0 nan 0 -inf 1 -nan 0x7FC00001");
  probes.add("unsorted-merge", merge_unsorted, "tmrgsort two-lists", f32, {1, 10})
      .with("a", "1 0 9 0 0")
      .with("b", "5 0 4 0");
  probes.add("packing", "packing writes nothing after its last element", "tgather pattern", i32, {2, 6})
      .attribute("maskPattern", "P1010");
  probes.add("atomic-add", atomic_add, "tstore", f16, {1, 16})
      .attribute("atomicType", "atomic_add")
      .with("src", "1")
      .with("dst", "2048 2050 1");
  probes.add("atomic-add", atomic_add, "tstore", i8, {1, 32})
      .attribute("atomicType", "atomic_add")
      .with("src", "1")
      .with("dst", "127 1");
  if (!probes.model.works_in_ub())
    probes.add("duplicates", last_duplicate, "tscatter", i32, {2, 128}).with("idx", "5");
  // The element before the source is the last of the indices.
  probes.add("index-wraps", "a stray index wraps at 32 bits", "tgather", i32, {1, 8})
      .with("idx", "-1 0 1 2 3 4 5 6")
      .c.relocate = [](Standalone& operation) {
    operation.move("idx", 0);
    operation.move("src", datablock_bytes);
  };
}

/// Every f16 value, in four parts that fit each UB, and a sample of f32.
void add_function_probes(Probes& probes) {
  constexpr Shape part = {64, 256};
  const auto add = [&](const std::string& name, std::string_view op, const std::string& fact,
                       bool is_estimate) {
    for (Int quarter = 0; quarter <= 4; ++quarter) {
      const bool is_sample = quarter == 4;
      SmallCase probe = probes.add(is_sample ? name : fmt::format("{}-{}", name, quarter + 1), fact, op,
                                   is_sample ? Elem::f32 : Elem::f16, is_sample ? Shape{32, 256} : part);
      probe.tmp(!is_estimate).c.needs_exact_bits = is_estimate;
      if (is_sample) continue;
      probe.c.given["src"] = [quarter](const Tile& tile) {
        Array values = Array::zeros(tile.elem(), tile.type.rows * tile.type.cols);
        for (Int i = 0; i < values.count(); ++i) values.set(i, static_cast<Bits>(4 * i + quarter));
        return values;
      };
    }
  };
  for (const std::string op : {"texp", "tlog", "tsqrt", "trecip", "trsqrt"})
    add(op, op, op + " stays within its bound", false);
  probes.add("tdiv", "tdiv stays within its bound", "tdiv", Elem::f32, {16, 256});
  if (probes.model.works_in_ub())
    add("estimate", "trsqrt", "the estimate of 1/sqrt follows tilesim's rule", true);
}

}  // namespace

std::vector<Case> probe_suite(const Model& model) {
  Probes probes(model);
  // The indices land on row 0 before all of it has been read, so a row that was larger loses. With registers
  // that takes a second chunk.
  probes
      .add_columns("overlap", describe(Assumption::overlap_order), Elem::f32,
                   columns_won_in(0, model.works_in_ub() ? 8 : model.lanes(Elem::f32) + 8))
      .relocate = moving("idx", model.works_in_ub() ? 0 : datablock_bytes);
  model.works_in_ub() ? add_memory_probes(probes) : add_register_probes(probes);
  for (const auto add :
       {add_arithmetic_probes, add_conversion_probes, add_movement_probes, add_function_probes})
    add(probes);
  std::ranges::move(cube_probes(model), std::back_inserter(probes.cases));
  std::erase_if(probes.cases, [](const Case& probe) { return !is_feasible(probe); });
  return probes.cases;
}

}  // namespace tilesim::golden
