// One probe for each assumption about the cube unit. readings.hpp describes those that measure something.
#include <cmath>

#include "golden/cube/pipeline.hpp"
#include "golden/cube/readings.hpp"
#include "golden/values.hpp"
#include "machine/assumptions.hpp"
#include "numeric/codes.hpp"
#include "numeric/floats.hpp"

namespace tilesim::golden {
namespace {

using Numbers = std::function<double(Int row, Int col)>;

Numbers all_are(double value) {
  return [=](Int /*row*/, Int /*col*/) { return value; };
}

/// Along a row of a, or down a column of b. The rest is zero.
Numbers listed(std::map<Int, double> values) {
  return [values = std::move(values)](Int row, Int col) {
    return values.contains(row + col) ? values.at(row + col) : 0;
  };
}

class CubeProbes {
 public:
  explicit CubeProbes(const Model& of_model) : model(of_model) {}

  /// One row times `k` x `n`.
  Case& add(const std::string& name, std::string_view assumption, Elem elem, Int k, Int n, const Numbers& a,
            const Numbers& b, std::string_view op = "tmatmul") {
    Case& probe = cases.emplace_back(Case{.name = fmt::format("probe_cube-{}_{}", name, elem),
                                          .form = &isa::find_form(op),
                                          .model = model,
                                          .elem = elem});
    probe.shape = probe.valid = {1, k};
    probe.width = probe.valid_width = n;
    probe.assumption = assumption;
    probe.needs_exact_bits = true;
    give(probe, "a", a);
    give(probe, "b", b);
    return probe;
  }

  static void give(Case& probe, const std::string& name, const Numbers& numbers) {
    probe.given[name] = [numbers](const Tile& tile) {
      Array values = Array::zeros(tile.elem(), tile.type.rows * tile.type.cols);
      for (Int i = 0; i < values.count(); ++i) {
        const double x = numbers(i / tile.type.cols, i % tile.type.cols);
        values.set(i, is_coded(values.elem) ? code_of(values.elem, x).code
                      : is_float(values.elem)
                          ? convert(f64_format, format_of(values.elem), std::bit_cast<Bits>(x)).bits
                          : number_of(values.elem, static_cast<Int>(x)));
      }
      return values;
    };
  }

  Case& add_group(const std::string& name, Elem elem, Int group) {
    Case& probe = add(
        name,
        fmt::format("the cube unit adds {} products of {} at a time{}", group, elem,
                    name == "group" ? "" : " in the HF32 mode"),
        elem, group_probe_depth, group_probe_depth, [](Int /*row*/, Int k) { return k == 0 ? 0x1p12 : 1; },
        [](Int k, Int col) {
          return k == 0 ? 0x1p12 : (col == 0 ? k == 2 || k == 3 : col > 1 && (k == 1 || k == col)) ? 1 : 0;
        });
    probe.reading = "group";
    return probe;
  }

  const Model model;
  std::vector<Case> cases;
};

void add_sum_probes(CubeProbes& probes, Elem elem) {
  const Int group = elem == Elem::f32 ? probes.model.profile->f32_products.group : 16;
  probes.add_group("group", elem, group);

  Case& start = probes.add("start", "the start of a sum enters before its products", elem, 64, 1,
                           listed({{0, 1}, {48, 1}}), all_are(1), "tmatmul.acc");
  for (const char* first : {"a_first", "b_first"}) CubeProbes::give(start, first, listed({{0, 0x1p12}}));
  start.reading = "start";

  // The products are 2^15 times the first row of b, 2^-14 times its second, and the opposite of the first.
  const Int widths = (elem == Elem::f16 ? 58 : 60) - least_width_probe + 1;
  probes
      .add("width",
           group > 2 ? "a group of products is summed in 53 bits"
                     : "each product is added to the sum in 24 bits",
           elem, 3, widths, listed({{0, 0x1p15}, {1, 0x1p-14}, {2, -0x1p15}}),
           [](Int k, Int col) {
             const int exponent = least_width_probe + static_cast<int>(col) - 29;
             return std::ldexp(1.0, k == 1 ? std::min(15 - exponent, 0) : std::min(exponent, 15));
           })
      .reading = "width";

  constexpr Int halves = rounding_probe_halves.size();
  probes
      .add("rounding", "the cube unit rounds its sums to nearest even", elem, 2, 2 * halves,
           listed({{0, 0x1p12}, {1, 0.5}}),
           [](Int k, Int col) {
             return (col < halves ? 1 : -1) *
                    (k == 0 ? 0x1p12 : static_cast<double>(rounding_probe_halves[col % halves]));
           })
      .reading = "rounding";
}

void add_special_probes(CubeProbes& probes) {
  const double infinity = std::numeric_limits<double>::infinity();
  for (const Elem to : {Elem::f32, Elem::f16, Elem::bf16}) {
    const auto add = [&](std::string_view name, std::string_view assumption, Elem elem, double a, double b) {
      probes
          .add(fmt::format("{}-to-{}", name, to), assumption, elem, 1, 2, all_are(a),
               listed({{0, b}, {1, a < 1 ? 128 * b : 1}}))
          .choices.elem = to;
    };
    add("subnormal-operand",
        to == Elem::f32 ? "the cube unit keeps subnormal operands" : describe(Assumption::drained_subnormals),
        Elem::f16, 0x1p-24, 1);
    if (to != Elem::f16)
      add("subnormal-result", "the cube unit keeps subnormal results, also on the way out", Elem::bf16,
          0x1p-100, 0x1p-40);
    add("nan", describe(Assumption::nan_bits), Elem::f16, infinity, 0);
  }
  // Its results are -0, NaN and 1.
  probes
      .add("relu", describe(Assumption::relu_of_specials), Elem::bf16, 2, 3, listed({{0, 0x1p-100}}),
           [&](Int k, Int col) {
             return k == 0 ? std::array{-0x1p-100, 0.0, 0x1p100}[col] : col == 1 ? infinity : 0;
           })
      .attributes = {{"relu", "yes"}};
}

void add_integer_probes(CubeProbes& probes) {
  const auto add_quantised = [&](const std::string& name, std::string_view assumption, double start,
                                 const std::string& word) {
    Case& probe = probes.add(name, assumption, Elem::i8, 1, 1, all_are(0), all_are(0), "tmatmul.bias");
    CubeProbes::give(probe, "bias", all_are(start));
    probe.attributes = {{"quant", "word"}};
    probe.choices.elem = Elem::i8;
    probe.scalar = word;
  };
  add_quantised("quantised-product", "a quantisation rounds its element and its product to f32",
                0x1p24 + 0x1p17 + 1, "0x400036800000");
  add_quantised("quantised-offset", describe(Assumption::quantised_specials), 5, "0x7FE03F800000");
  CubeProbes::give(probes.add("saturation", describe(Assumption::sum_saturates), Elem::i8, 64, 1,
                              listed({{0, 1}, {32, -1}}), all_are(1), "tmatmul.bias"),
                   "bias", all_are(0x1p31 - 1));
}

void add_code_probes(CubeProbes& probes) {
  probes.add_group("group", Elem::e5m2, 32);
  // Ones lie behind K.
  Case& ragged = probes.add("ragged-k", describe(Assumption::ragged_scales), Elem::e4m3, 64, 1, all_are(1),
                            all_are(1), "tmatmul.mx");
  ragged.valid.cols = 40;
  for (const Elem to : {Elem::e4m3, Elem::hif8}) {
    Case& probe =
        probes.add(fmt::format("to-{}", to), describe(Assumption::drained_codes), Elem::f16, 1, 6, all_are(1),
                   listed({{0, 1.0625}, {1, 1.1875}, {2, 464}, {3, 465}, {4, 40960}, {5, -18}}));
    probe.attributes = {{"quant", "word"}};
    probe.choices.elem = to;
    probe.scalar = "0x3F800000";
  }
}

void add_hf32_probes(CubeProbes& probes) {
  probes.add("hf32-off", describe(Assumption::hf32_starts_off), Elem::f32, 1, 1, all_are(1 + 0x1p-20),
             all_are(1));
  const double tie = 1 + std::ldexp(1.0, -probes.model.profile->f32_products.hf32_bits - 1);
  probes
      .add("hf32-ties", "with CAST_ROUND, the HF32 mode breaks ties away from zero", Elem::f32, 1, 1,
           all_are(tie), all_are(1))
      .attributes = {{"hf32", "away"}};
  probes.add_group("hf32-group", Elem::f32, 8).attributes = {{"hf32", "even"}};
}

Pipeline::Values filled_with(Int value) {
  return [=](Int /*row*/, Int /*col*/) { return number_of(Elem::f16, value); };
}

/// The same bytes, with another valid shape.
Tile with_valid(Tile tile, Shape valid) {
  std::tie(tile.valid_rows, tile.type.valid_rows, tile.valid_cols, tile.type.valid_cols) =
      std::tie(valid.rows, valid.rows, valid.cols, valid.cols);
  return tile;
}

void add_padding_steps(Pipeline& steps, std::string_view op) {
  constexpr Shape box = {box_lines, box_lines};
  const Tile ones = steps.load("a", Elem::f16, box, filled_with(1));
  const Tile left = steps.feed("left", ones, Space::l0a, box);
  const Tile right = steps.feed("right", ones, Space::l0b, box);
  const Tile twos =
      steps.feed("second_right", steps.load("b", Elem::f16, box, filled_with(2)), Space::l0b, {box_lines, 1});
  const Tile acc = steps.place("acc", isa::cube_tile(Space::l0c, Elem::f32, box));
  steps.issue("tmatmul", {operand(left), operand(right), operand(acc)});
  steps.issue(op,
              {operand(with_valid(left, {1, box_lines})), operand(twos), operand(with_valid(acc, {1, 1}))});
  steps.issue("tstore", {operand(acc), operand(steps.add_buffer("c", Elem::f32, Layout::nd, box, {}, true))});
}

void add_order_steps(Pipeline& steps) {
  constexpr Int passes = 250;
  constexpr Shape widest = {box_lines, order_probe_boxes * box_lines};
  const Tile left = steps.feed("left", steps.load("a", Elem::f16, {box_lines, box_lines}, filled_with(1)),
                               Space::l0a, {box_lines, box_lines});
  const Tile right =
      steps.feed("right", steps.load("b", Elem::f16, widest, filled_with(1)), Space::l0b, widest);
  const Tile acc = steps.place("acc", isa::cube_tile(Space::l0c, Elem::f32, widest));
  const View& all = steps.add_buffer("c", Elem::f32, Layout::nd,
                                     {2 * order_probe_boxes * box_lines, widest.cols}, {}, true);
  for (Int band = 0; band < 2 * order_probe_boxes; ++band) {
    const Int boxes = band % order_probe_boxes + 1;
    const Int cut = band < order_probe_boxes ? 0 : 7;
    const Shape shape = {box_lines - cut, boxes * box_lines - cut};
    const isa::Operand a = operand(with_valid(left, {shape.rows, box_lines}));
    const isa::Operand b = operand(with_valid(right, {box_lines, shape.cols}));
    const isa::Operand sum = operand(with_valid(acc, shape));
    steps.issue("tmatmul", {a, b, sum});
    steps.issue("tmatmul.acc", {sum, a, b, sum});
    steps.repeat(passes);
    const View& part = steps.window(all, {band * box_lines, 0, shape.rows, shape.cols});
    steps.issue("tstore", {sum, operand(part)});
    if (boxes < 10 && !steps.model.has(Trait::orders_matmuls))
      steps.buffers.back().unsure.push_back({part.offset_bytes.value_or(0), part.reach_bytes()});
  }
}

void add_kernel_probes(CubeProbes& probes) {
  for (const std::string_view op : {"tmatmul", "tgemv"}) {
    Case& probe = probes.add(fmt::format("{}-padding", op),
                             fmt::format("{} overwrites the rest of its result's boxes", op), Elem::f16, 16,
                             1, {}, {}, op);
    probe.own_steps = [op](Pipeline& steps) { add_padding_steps(steps, op); };
    probe.reading = "padding";
  }
  Case& order = probes.add("order",
                           probes.model.has(Trait::orders_matmuls)
                               ? "matmuls on one Acc need no barrier between them"
                               : "matmuls of 10 boxes or more need no barrier between them",
                           Elem::f16, 16, 16, {}, {}, "tmatmul.acc");
  order.own_steps = add_order_steps;
  order.reading = "order";
  // The second box of columns is read where the third was written.
  Case& pitch =
      probes.add("pitch", "a store of an Acc that is not compact takes its pitch from the physical rows",
                 Elem::f16, 1, 64, all_are(1), [](Int /*k*/, Int col) { return static_cast<double>(col); });
  pitch.shape.rows = 32;
  pitch.attributes = {{"compact", "no"}};
}

}  // namespace

std::vector<Case> cube_probes(const Model& model) {
  if (!model.profile->has_cube()) return {};
  CubeProbes probes(model);
  for (const Elem elem : {Elem::f16, Elem::bf16, Elem::f32}) add_sum_probes(probes, elem);
  for (const auto add :
       {add_special_probes, add_integer_probes, add_code_probes, add_hf32_probes, add_kernel_probes})
    add(probes);
  return probes.cases;
}

}  // namespace tilesim::golden
