// The fused, 64-bit and rearranging instructions against tadd, the sorts against numpy, and the conversions
// of 8-bit floats against ml_dtypes. Each works on 64x64 elements on a5.
#include "benchmark/loops.hpp"
#include "data/generators.hpp"

namespace benchmark {
namespace others {
namespace {

using namespace tilesim;

struct Row {
  std::string_view name;
  Elem elem;
  std::string_view statement;
  std::string_view in_numpy = {};  ///< It is held against this instead.
};

constexpr auto rows = std::to_array<Row>({
    {"tadd", Elem::f32, "tadd ins(%a, %b : !t, !t) outs(%d : !t)"},
    {"tadd", Elem::i64, "tadd ins(%a, %b : !t, !t) outs(%d : !t)"},
    {"tmul", Elem::i64, "tmul ins(%a, %b : !t, !t) outs(%d : !t)"},
    {"tdiv", Elem::u64, "tdiv ins(%a, %b : !t, !t) outs(%d : !t)"},
    {"tpow", Elem::i32, "tpows ins(%a, %k : !t, i32) outs(%d : !t)"},
    {"tcmp", Elem::i64, "tcmp ins(%a, %b {cmpMode = #pto<cmp lt>} : !t, !t) outs(%q : !q)"},
    {"trowsum", Elem::i64, "trowsum ins(%a : !t) outs(%d : !t)"},
    {"tmuladddst", Elem::f32, "tmuladddst ins(%a, %b : !t, !t) outs(%a : !t)"},
    {"tsubrelu", Elem::f32, "tsubrelu ins(%a, %b : !t, !t) outs(%d : !t)"},
    {"taddreluconv", Elem::f32, "taddreluconv ins(%a, %b : !t, !t) outs(%h : !pto.tile<64x64xf16>)"},
    {"taddc", Elem::f32, "taddc ins(%a, %b, %b : !t, !t, !t) outs(%d : !t)"},
    {"tpairreducesum", Elem::f32, "tpairreducesum ins(%a : !t) outs(%d : !t)"},
    {"tpow", Elem::f32, "tpow ins(%a, %b : !t, !t) outs(%d : !t)"},
    {"tinterleave", Elem::f32, "tinterleave ins(%a, %b : !t, !t) outs(%d, %e : !t, !t)"},
    {"thistogram", Elem::u32,
     "thistogram ins(%a, %q : !t, !q) outs(%n : !pto.tile<64x256xui32>) {byte = 3 : i32}"},
    {"trandom", Elem::i32,
     "trandom ins(%k, %k, %k, %k, %k, %k : i32, i32, i32, i32, i32, i32) outs(%d : !t)"},
    {"tquant.mx", Elem::f32, "tquant.mx ins(%a : !t) outs(%q, %s, %d, %e : !q, !q, !t, !t)"},
    {"tsort32", Elem::f32, "tsort32 ins(%a, %u : !t, !pto.tile<64x64xui32>) outs(%s : !pto.tile<64x128xf32>)",
     "sort(a.reshape(-1, 32))"},
    {"tmrgsort", Elem::f32, "tmrgsort ins(%runs, %run : !row, i32) outs(%s : !row)", "sort(a)"},
    {"tcvt to e4m3", Elem::f32, "tcvt ins(%a : !t) outs(%c : !pto.tile<64x64xf8E4M3FN>)",
     "a.astype(float8_e4m3fn)"},
    {"tcvt to f32", Elem::e4m3, "tcvt ins(%a : !t) outs(%c : !pto.tile<64x64xf32>)", "q.astype(float32)"},
});

Timed timed(const Row& row, std::vector<Array>& arrays) {
  const std::string trace = fmt::format(R"(!t = !pto.tile<64x64x{}>
!q = !pto.tile<64x64xui8>
.arg %a : !t
.arg %b : !t
!row = !pto.tile<1x8192xf32>
.arg %runs : !row
.arg %u : !pto.tile<64x64xui32>
.const %run = 2048 : i32
.arg %trips : index
.const %c0 = 0 : index
.const %c1 = 1 : index
.const %k = 7 : i32
scf.for %trip = %c0 to %trips step %c1 {{ pto.{} }})",
                                        ir_name_of(row.elem), row.statement);
  Run run;
  const Array records = arrays.emplace_back(
      data::generate(data::make_generator("normal", 9, Elem::f32), Elem::f32, {1, 8192}, 1));
  for (Int first = 0; first < 4096; first += 1024) {
    std::vector<float> values(1024);
    std::memcpy(values.data(), records.bytes.data() + 8 * first, 4 * values.size());
    std::ranges::sort(values, std::greater());
    for (Int i = 0; i < 1024; ++i) records.set(2 * (first + i), std::bit_cast<std::uint32_t>(values[i]));
  }
  run.inputs["runs"].bytes = records.bytes.view();
  run.inputs["u"].bytes = records.bytes.view().first(std::size_t{4} * 4096);
  for (const char* const name : {"a", "b"})
    run.inputs[name].bytes =
        arrays
            .emplace_back(data::generate(data::make_generator("normal", arrays.size(), row.elem), row.elem,
                                         {64, 64}, 64))
            .bytes.view();
  return per_trip(Trace(trace).kernel({.profile = "a5"}), run, 500);
}

}  // namespace
}  // namespace others

void measure_others(const std::string& python) {
  for (const others::Row& row : std::span(others::rows).subspan(1)) {
    std::vector<tilesim::Array> arrays;
    const std::vector<double> times =
        medians({others::timed(row, arrays), others::timed(others::rows[0], arrays)}, 7);
    const std::string name = fmt::format("{} a5 64x64x{}", row.name, row.elem);
    if (row.in_numpy.empty()) {
      print_row(name, "times a tadd of f32", times[0] / times[1]);
      continue;
    }
    const std::string setup =
        "from ml_dtypes import float8_e4m3fn\na = "
        "random.default_rng(1).standard_normal(4096).astype('f4')\nq = a.astype(float8_e4m3fn)";
    print_row(name,
              row.name.starts_with("tcvt") ? "times the time of ml_dtypes" : "times the time of numpy.sort",
              times[0] / seconds_in_numpy(python, setup, row.in_numpy));
  }
}

}  // namespace benchmark
