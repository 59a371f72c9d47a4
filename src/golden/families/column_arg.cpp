// The column arg-reductions of the suites `smoke` and `full`. docs/hardware-testing.md says what each kind of
// case is for.
#include <map>

#include "golden/column_data.hpp"
#include "golden/recipe.hpp"

namespace tilesim::golden {
namespace {

/// The cases of one type, op and mode.
class KernelCases {
 public:
  KernelCases(Case kernel, std::vector<Case>& cases)
      : block(datablock_bytes / size_of(kernel.elem)),
        chunk(repeat_bytes / size_of(kernel.elem)),
        kernel_(std::move(kernel)),
        cases_(cases) {}

  /// `spare` rows and blocks of decoys lie outside the valid region.
  template <typename Fill>
  void add(std::string_view kind, Shape valid, Shape spare, Fill fill) {
    Case reduce = sized(valid, spare);
    reduce.name = fmt::format("{}_{}_{}x{}_{}{}", reduce.instruction().name, reduce.elem, valid.rows,
                              valid.cols, kind, reduce.form->with_values ? "_value-index" : "");
    reduce.given["src"] = [reduce, fill](const Tile& /*tile*/) { return fill(reduce); };
    cases_.push_back(std::move(reduce));
  }

  void add_columns(std::string_view kind, const std::vector<Column>& columns) {
    add(kind, {length(columns[0]), length(columns)}, {},
        [columns](const Case& reduce) { return from_columns(reduce, columns); });
  }

  void add_tall(std::string_view kind, Int cols, Int spare_rows, Int first) {
    const Int rows = largest([&](Int n) { return sized({n, cols}, {spare_rows, 0}); });
    add(kind, {rows, cols}, {spare_rows, 0},
        [first](const Case& reduce) { return tall_columns(reduce, first); });
  }

  void add_widest() {
    add("widest", {3, largest([&](Int n) { return sized({3, n}, {}); })}, {}, mixed_columns);
  }

  /// Narrower by halves, if the UB is too small.
  void add_everyday(Shape shape) {
    while (!is_feasible(sized(shape, {})) && shape.cols > block) shape.cols /= 2;
    add("everyday", shape, {}, mixed_columns);
  }

  void add_chunks() { add("chunks", {19, 2 * chunk + chunk * 3 / 4 + 5}, {2, 3}, mixed_columns); }

  const Int block;
  const Int chunk;

 private:
  /// The destination is only as wide as it must be, so that its pitch is not always the source's.
  [[nodiscard]] Case sized(Shape valid, Shape spare) const {
    Case reduce = kernel_;
    reduce.valid = valid;
    reduce.shape = {valid.rows + spare.rows, round_up(valid.cols, block) + spare.cols * block};
    reduce.choices.physical.cols = round_up(valid.cols, block) + spare.cols / 2 * block;
    return reduce;
  }

  /// The largest n whose case fits the UB.
  template <typename Make>
  [[nodiscard]] Int largest(const Make& make) const {
    Int n = 1;
    for (Int step = Int{1} << 17; step > 0; step /= 2) {
      if (is_feasible(make(n + step))) n += step;
    }
    return n;
  }

  Case kernel_;
  std::vector<Case>& cases_;
};

std::vector<Case> kernels_of(const Forms& forms, const Model& model, Bits seed) {
  std::vector<Case> kernels;
  for (const Elem elem : vector_elems.members()) {
    for (const isa::Form* form : forms) {
      if (form->instruction->types(model).taken.contains(elem) && (!form->with_values || size_of(elem) > 1))
        kernels.push_back({.form = form, .model = model, .elem = elem, .seed = seed});
    }
  }
  return kernels;
}

/// The valid widths around each boundary. 64 lanes are one repeat of 32-bit indices.
std::vector<Int> boundary_widths(Int block, Int chunk) {
  std::vector<Int> widths;
  for (const Int width : {Int{1}, chunk + 1, block + 1, chunk - 1, chunk + 64, chunk, block - 1, chunk + 65,
                          2 * chunk - 1, block, chunk + block, 2 * chunk + 1, 2 * chunk, Int{63}, Int{64},
                          Int{65}, Int{2}, 3 * chunk - block}) {
    if (std::ranges::count(widths, width) == 0) widths.push_back(width);
  }
  return widths;
}

std::vector<Case> smoke_columns(const std::vector<Case>& kernels) {
  std::vector<Case> cases;
  for (const Case& kernel : kernels) {
    KernelCases of(kernel, cases);
    const bool is_plain = kernel.instruction().lane == lanes::Op::max && !kernel.form->with_values;
    if (kernel.elem == Elem::f16 || kernel.elem == Elem::f32 || is_plain) of.add_chunks();
    if (kernel.elem != Elem::f16 || !is_plain) continue;
    of.add_columns("special-pairs", special_pairs(kernel.elem));
    of.add_tall("tallest", of.block, 0, 0);
  }
  return cases;
}

std::vector<Case> full_columns(const std::vector<Case>& kernels, Bits seed) {
  constexpr Int most_cases = 499;
  constexpr Int fixed_cases = 10;
  constexpr std::array<Int, 11> heights = {2, 3, 16, 7, 33, 4, 17, 64, 9, 65, 8};
  constexpr auto everyday = std::to_array<Shape>({{128, 128},
                                                  {16, 1024},
                                                  {1024, 64},
                                                  {256, 256},
                                                  {32, 512},
                                                  {512, 32},
                                                  {64, 64},
                                                  {384, 48},
                                                  {48, 768},
                                                  {96, 160},
                                                  {768, 16}});
  std::vector<Case> cases;
  // Where the widths do not all fit for each kernel, the kernels of one element size take turns.
  std::map<Int, Int> next_width;
  Int turn = 0;
  std::size_t next_shape = 0;
  for (const Case& kernel : kernels) {
    KernelCases of(kernel, cases);
    of.add_columns("special-pairs", special_pairs(kernel.elem));
    of.add_columns("special-triples", special_triples(kernel.elem));
    of.add("special-mix", {5, 4 * of.chunk}, {}, special_mix);
    of.add_columns("one-bit", one_bit_pairs(kernel.elem, seed));
    of.add_chunks();
    of.add("one-row", {1, of.chunk + of.block + 3}, {1, 1}, special_mix);
    of.add_tall("tallest", of.block, 0, 0);
    of.add_tall("tall", 2 * of.block - 1, 1, 8);
    of.add("tall-chunks", {301, of.chunk + of.block + 1}, {1, 0}, mixed_columns);
    of.add_widest();
    for (Int i = 0; i < 3; ++i) of.add_everyday(everyday[next_shape++ % everyday.size()]);

    const std::vector<Int> widths = boundary_widths(of.block, of.chunk);
    for (Int i = 0; i < std::min(length(widths), most_cases / length(kernels) - fixed_cases); ++i, ++turn) {
      const Int width = widths[next_width[of.block]++ % length(widths)];
      of.add("boundary", {heights[turn % length(heights)], width}, {turn % 3, turn % 4}, mixed_columns);
    }
  }
  return cases;
}

std::vector<Case> column_suite(const Forms& forms, const Model& model, Bits seed, bool is_full) {
  Forms ordered = forms;
  std::ranges::stable_sort(ordered, {}, &isa::Form::with_values);
  const std::vector<Case> kernels = kernels_of(ordered, model, seed);
  return is_full ? full_columns(kernels, seed) : smoke_columns(kernels);
}

void set_columns(Case& c) {
  c.given["src"] = [c](const Tile& /*tile*/) {
    return c.data == "chosen" ? mixed_columns(c) : special_mix(c);
  };
}

}  // namespace

Family column_arg_family() {
  return {{{.names = "tcolarg*",
            .operands =
                [](const Operands& of) {
                  if (of.op.choices.physical.cols == 0) of.op.choices.physical.cols = of.c.shape.cols;
                },
            .suite = column_suite,
            .has_vendor_layout = true,
            .usual_data = "random",
            .set_data = set_columns}}};
}

}  // namespace tilesim::golden
