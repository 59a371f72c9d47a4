// The suite `probes`: for each assumption that a column arg-reduce can show, a small case whose golden holds
// only if it is true. Apart from the one that it tests, none leans on an assumption.
#include "golden/patterns.hpp"
#include "machine/assumptions.hpp"
#include "numeric/floats.hpp"

namespace tilesim::harness {
namespace {

class Probes {
 public:
  explicit Probes(const Model& model) : model_(model) {}

  ReduceCase& add(std::string_view name, std::string_view assumption, Elem elem,
                  const std::vector<Column>& columns, bool with_values = false) {
    ReduceCase& probe = cases.emplace_back();
    probe.name = fmt::format("probe_{}_{}", name, elem);
    probe.assumption = assumption;
    probe.model = model_;
    probe.elem = elem;
    probe.with_values = with_values;
    probe.valid = {length(columns[0]), length(columns)};
    probe.shape = {probe.valid.rows, round_up(probe.valid.cols, datablock_bytes / size_of(elem))};
    probe.dst_cols = probe.shape.cols;
    probe.input = [input = from_columns(probe, columns)] { return input; };
    return probe;
  }

  std::vector<ReduceCase> cases;

 private:
  Model model_;
};

Bits number(Elem elem, Int value) { return float_from_integer(format_of(elem), value).bits; }

/// f32 columns of two rows whose winner is in row 1.
std::vector<Column> rising_columns(Int count) {
  return std::vector<Column>(count, {number(Elem::f32, 1), number(Elem::f32, 2)});
}

void add_memory_probes(Probes& probes) {
  const Bits infinity = f16_format.infinity();
  probes.add("float-mode", describe(Assumption::float_mode), Elem::f16, {{infinity, infinity, infinity}});
  for (const Elem elem : {Elem::f32, Elem::f16}) {
    const Bits nan = format_of(elem).quiet_nan() + 1;
    const Bits one = number(elem, 1);
    probes.add("nan-bits", describe(Assumption::nan_bits), elem,
               {{nan, one}, {one, nan | format_of(elem).sign()}}, true);
  }
}

void add_register_probes(Probes& probes, const Profile& profile) {
  for (const Elem elem : {Elem::f32, Elem::f16}) {
    probes.add("subnormals", describe(Assumption::subnormal_compare), elem,
               {{0, 1}, {1, 2}, {format_of(elem).sign() | 1U, 0}});
  }
  if (profile.intrinsics == Support::assumed) {
    const Bits one = number(Elem::f32, 1);
    const Bits two = number(Elem::f32, 2);
    const Bits nan = f32_format.quiet_nan();
    probes.add("compare", "Kirin compares NaN and zeros as a5 does", Elem::f32,
               {{one, nan}, {nan, one}, {f32_format.sign(), 0}, {one, two}});
    // Only the first three columns are loaded. The input repeats column 0 behind them, as the padding should.
    std::vector<Column> padded = rising_columns(8);
    padded[1] = padded[2] = {two, one};
    probes
        .add("null-pad", "a load with a null pad repeats each row's first element, as on a2a3 and a5",
             Elem::f32, padded)
        .loaded_cols = 3;
  }
  if (profile.bf16 == Support::assumed) {
    // The indices land inside row 0, on columns that a wider register would have read before.
    const Int lanes = profile.register_bytes / size_of(Elem::f32);
    probes
        .add("register-width", describe(Assumption::register_width), Elem::f32,
             std::vector<Column>(2 * lanes, {number(Elem::f32, 3), number(Elem::f32, 2)}))
        .idx_address = profile.register_bytes;
    // As f16, both values of the first column would be NaN.
    probes.add("compare", "this chip can compare bf16", Elem::bf16,
               {{0x7D00, 0x7E00}, {number(Elem::bf16, -2), number(Elem::bf16, -1)}});
  }
  probes
      .add("over-read", "a register load that passes the end of the UB is harmless", Elem::f32,
           rising_columns(8))
      .src_address = profile.ub_bytes - 2 * datablock_bytes;
}

}  // namespace

std::vector<ReduceCase> probe_suite(const Model& model) {
  Probes probes(model);
  // The indices land on row 0 before all of it has been read, so a row that was larger loses. With registers
  // that takes a second chunk.
  const Int count = model.is_a2a3() ? 8 : model.lanes(Elem::f32) + 8;
  const std::vector<Column> columns(count, {number(Elem::f32, 3), number(Elem::f32, 2)});
  ReduceCase& overlap = probes.add("overlap", describe(Assumption::overlap_order), Elem::f32, columns);
  overlap.idx_address = model.is_a2a3() ? 0 : datablock_bytes;
  model.is_a2a3() ? add_memory_probes(probes) : add_register_probes(probes, *model.profile);
  return probes.cases;
}

}  // namespace tilesim::harness
