// The suites `smoke` and `full`. docs/hardware-testing.md says what each kind of case is for.
#include <map>

#include "golden/patterns.hpp"
#include "isa/instruction.hpp"

namespace tilesim::harness {
namespace {

/// The cases of one type, op and mode.
class KernelCases {
 public:
  KernelCases(ReduceCase kernel, std::vector<ReduceCase>& cases)
      : block(datablock_bytes / size_of(kernel.elem)),
        chunk(repeat_bytes / size_of(kernel.elem)),
        kernel_(std::move(kernel)),
        cases_(cases) {}

  /// `spare` rows and blocks of decoys lie outside the valid region.
  template <typename Fill>
  void add(std::string_view kind, Shape valid, Shape spare, Fill fill) {
    ReduceCase reduce = sized(valid, spare);
    reduce.name = fmt::format("{}_{}_{}x{}_{}{}", reduce.op(), reduce.elem, valid.rows, valid.cols, kind,
                              reduce.with_values ? "_value-index" : "");
    reduce.input = [reduce, fill] { return fill(reduce); };
    cases_.push_back(std::move(reduce));
  }

  void add_columns(std::string_view kind, const std::vector<Column>& columns) {
    add(kind, {length(columns[0]), length(columns)}, {},
        [columns](const ReduceCase& reduce) { return from_columns(reduce, columns); });
  }

  void add_tall(std::string_view kind, Int cols, Int spare_rows, Int first) {
    const Int rows = largest([&](Int n) { return sized({n, cols}, {spare_rows, 0}); });
    add(kind, {rows, cols}, {spare_rows, 0},
        [first](const ReduceCase& reduce) { return tall_columns(reduce, first); });
  }

  void add_widest() {
    add("widest", {3, largest([&](Int n) { return sized({3, n}, {}); })}, {}, mixed_columns);
  }

  void add_chunks() { add("chunks", {19, 2 * chunk + chunk * 3 / 4 + 5}, {2, 3}, mixed_columns); }

  const Int block;
  const Int chunk;

 private:
  /// The destination is only as wide as it must be, so that its pitch is not always the source's.
  [[nodiscard]] ReduceCase sized(Shape valid, Shape spare) const {
    ReduceCase reduce = kernel_;
    reduce.valid = valid;
    reduce.shape = {valid.rows + spare.rows, round_up(valid.cols, block) + spare.cols * block};
    reduce.dst_cols = round_up(valid.cols, block) + spare.cols / 2 * block;
    return reduce;
  }

  /// The largest n whose case fits the UB.
  template <typename Make>
  [[nodiscard]] Int largest(const Make& make) const {
    Int n = 1;
    for (Int step = Int{1} << 17; step > 0; step /= 2) {
      if (ReduceLayout(make(n + step)).end <= kernel_.model.profile->ub_bytes) n += step;
    }
    return n;
  }

  ReduceCase kernel_;
  std::vector<ReduceCase>& cases_;
};

std::vector<ReduceCase> kernels_of(const Model& model, Bits seed) {
  std::vector<ReduceCase> kernels;
  for (const Elem elem : isa::find_instructions("tcolargmax").front()->types(model).taken.members()) {
    for (const bool with_values : {false, true}) {
      for (const Direction direction : {Direction::max, Direction::min}) {
        if (with_values && size_of(elem) == 1) continue;
        ReduceCase& kernel = kernels.emplace_back();
        kernel.model = model;
        kernel.seed = seed;
        kernel.elem = elem;
        kernel.with_values = with_values;
        kernel.direction = direction;
      }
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

}  // namespace

std::vector<ReduceCase> smoke_suite(const Model& model, Bits seed) {
  std::vector<ReduceCase> cases;
  for (const ReduceCase& kernel : kernels_of(model, seed)) {
    KernelCases of(kernel, cases);
    if (kernel.elem == Elem::f16 || kernel.elem == Elem::f32 ||
        (kernel.direction == Direction::max && !kernel.with_values))
      of.add_chunks();
    if (kernel.elem != Elem::f16 || kernel.direction != Direction::max || kernel.with_values) continue;
    of.add_columns("special-pairs", special_pairs(kernel.elem));
    of.add_tall("tallest", of.block, 0, 0);
  }
  return cases;
}

std::vector<ReduceCase> full_suite(const Model& model, Bits seed) {
  constexpr Int most_cases = 499;
  constexpr Int fixed_cases = 10;
  constexpr std::array<Int, 11> heights = {2, 3, 16, 7, 33, 4, 17, 64, 9, 65, 8};
  const std::vector<ReduceCase> kernels = kernels_of(model, seed);
  std::vector<ReduceCase> cases;
  // Where the widths do not all fit for each kernel, the kernels of one element size take turns.
  std::map<Int, Int> next_width;
  Int turn = 0;
  for (const ReduceCase& kernel : kernels) {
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

    const std::vector<Int> widths = boundary_widths(of.block, of.chunk);
    for (Int i = 0; i < std::min(length(widths), most_cases / length(kernels) - fixed_cases); ++i, ++turn) {
      const Int width = widths[next_width[of.block]++ % length(widths)];
      of.add("boundary", {heights[turn % length(heights)], width}, {turn % 3, turn % 4}, mixed_columns);
    }
  }
  return cases;
}

}  // namespace tilesim::harness
