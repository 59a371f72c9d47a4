// Each instruction on a 32 KiB tile, with every check on: against memcpy, and on special against ordinary
// data.
#include <random>

#include "benchmark/loops.hpp"
#include "data/generators.hpp"
#include "numeric/floats.hpp"

namespace benchmark {
namespace tiles {
namespace {

using namespace tilesim;

constexpr Int tile_bytes = Int{32} * 1024;
constexpr Int cols = 256;

struct Row {
  std::string_view op;
  std::string_view operands;
  Int tiles_touched;               ///< 0 for one of each float type.
  std::string_view in_numpy = {};  ///< A function is held against this instead.
};

constexpr std::string_view of_two = "ins(%a, %b : !t, !t) outs(%d : !t)";
constexpr std::string_view of_one = "ins(%a : !t) outs(%d : !t)";
constexpr auto rows = std::to_array<Row>({
    {"tmov", of_one, 2},
    {"tfillpad", "ins(%a : !t) outs(%padded : !padded)", 2},
    {"tload", "ins(%x : !x) outs(%d : !t)", 2},
    {"tstore", "ins(%a : !t) outs(%x : !x)", 2},
    {"texpands", "ins(%k : !e) outs(%d : !t)", 1},
    {"tadds", "ins(%a, %k : !t, !e) outs(%d : !t)", 2},
    {"tmax", of_two, 3},
    {"tadd", of_two, 3},
    {"tmul", of_two, 3},
    {"tabs", of_one, 2},
    {"trowexpandmul", "ins(%a, %factors, %b : !t, !column, !t) outs(%d : !t)", 2},
    {"tcolexpandadd", "ins(%a, %addends : !t, !row) outs(%d : !t)", 2},
    {"tcmp", "ins(%a, %b {cmpMode = #pto<cmp lt>} : !t, !t) outs(%bits : !mask)", 2},
    {"tsel", "ins(%mask, %a, %b, %row : !mask, !t, !t, !row) outs(%d : !t)", 3},
    {"tcvt", "ins(%a : !t) outs(%other : !other)", 0},
    {"texp", of_one, 2, "exp(a, d)"},
    {"tlog", of_one, 2, "log(a, d)"},
    {"tsqrt", of_one, 2, "sqrt(a, d)"},
    {"trsqrt", of_one, 2, "reciprocal(sqrt(a, d), d)"},
    {"tdiv", of_two, 3, "divide(a, b, d)"},
    {"tcolmax", "ins(%a : !t) outs(%row : !row)", 1},
    {"tcolsum", "ins(%a : !t) outs(%row : !row)", 1},
    {"tcolargmax", "ins(%a, %d : !t, !t) outs(%rows : !rows)", 1},
    {"trowmax", "ins(%a, %d : !t, !t) outs(%column : !column)", 1},
    {"trowsum", "ins(%a, %d : !t, !t) outs(%column : !column)", 1},
    {"trowargmax", "ins(%a, %d : !t, !t) outs(%columns : !columns)", 1},
});

Elem other_float(Elem elem) { return elem == Elem::f32 ? Elem::f16 : Elem::f32; }

std::string loop_trace(const Row& row, Elem elem) {
  return fmt::format(R"(
!e = {2}
!t = !pto.tile_buf<vec, {0}x{1}x{2}>
!padded = !pto.tile_buf<vec, {0}x{1}x{2}, pad=1>
!x = !pto.partition_tensor_view<{0}x{1}x{2}>
!row = !pto.tile_buf<vec, 1x{1}x{2}>
!rows = !pto.tile_buf<vec, 1x{1}xi32>
!column = !pto.tile_buf<vec, {0}x1x{2}, blayout=col_major>
!columns = !pto.tile_buf<vec, {0}x1xi32, blayout=col_major>
!other = !pto.tile_buf<vec, {0}x{1}x{5}>
!mask = !pto.tile_buf<vec, {0}x32xui8>
func.func @loop(%x: !x, %a: !t, %b: !t, %factors: !column, %addends: !row, %mask: !mask, %trips: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 0.1 : !e
  %d = pto.alloc_tile : !t
  %padded = pto.alloc_tile : !padded
  %other = pto.alloc_tile : !other
  %bits = pto.alloc_tile : !mask
  %row = pto.alloc_tile : !row
  %rows = pto.alloc_tile : !rows
  %column = pto.alloc_tile : !column
  %columns = pto.alloc_tile : !columns
  scf.for %trip = %c0 to %trips step %c1 {{
    pto.{3} {4}
    pto.barrier <PIPE_ALL>
  }}
  return
}})",
                     tile_bytes / cols / size_of(elem), cols, elem, row.op, row.operands, other_float(elem));
}

constexpr auto kinds = std::to_array<std::string_view>(
    {"ordinary", "NaN", "infinities", "signed zeros", "subnormals", "raw bits"});

Array data_of(std::size_t kind, Elem elem, Bits seed) {
  const Shape shape = {tile_bytes / cols / size_of(elem), cols};
  Array data = data::generate(data::make_generator("normal", seed, elem), elem, shape, shape.rows);
  const FloatFormat format = format_of(elem);
  const Bits sign = Bits{1} << (8 * size_of(elem) - 1);
  std::mt19937_64 random(seed);
  for (Int i = 0; i < data.count(); ++i) {
    const Bits bits = random();
    // Sums of generated numbers are exact, which real ones seldom are.
    const Bits x = data.at(i) | (elem == Elem::f32 ? bits >> 58U : 0);
    const std::array<Bits, kinds.size()> choices = {x,
                                                    bits % 100 == 0 ? sign - 1 : x,
                                                    bits % 2 == 0 ? sign | format.infinity() : x,
                                                    bits & sign,
                                                    bits & (sign | (format.smallest_normal() - 1)),
                                                    bits & (2 * sign - 1)};
    data.set(i, choices.at(kind));
  }
  return data;
}

void measure(const std::string& python, const Row& row, const std::string& profile, Elem elem) {
  const Kernel kernel = Trace(loop_trace(row, elem)).kernel({.profile = profile});
  const bool is_function = !row.in_numpy.empty();
  std::vector<Array> arrays;
  std::vector<Timed> timed;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    const Array& a = arrays.emplace_back(data_of(kind, elem, 1));
    for (Int i = 0; is_function && kind == 0 && i < a.count(); ++i)
      a.set(i, format_of(elem).magnitude(a.at(i)));
    Run run;
    run.inputs["a"].bytes = run.inputs["x"].bytes = a.bytes.view();
    const ByteView b = run.inputs["b"].bytes = arrays.emplace_back(data_of(kind, elem, 2)).bytes.view();
    run.inputs["factors"].bytes = b.first(tile_bytes / cols);
    run.inputs["addends"].bytes = b.first(cols * size_of(elem));
    run.inputs["mask"].bytes = b.first(tile_bytes / 8 / size_of(elem));
    timed.push_back(per_trip(kernel, run, 500));
  }
  const Int converted_bytes = tile_bytes / size_of(elem) * size_of(other_float(elem));
  timed.push_back(
      per_memcpy(row.tiles_touched == 0 ? tile_bytes + converted_bytes : row.tiles_touched * tile_bytes));
  const std::vector<double> times = medians(timed, 7);
  const std::string name = fmt::format("{} {} 32 KiB of {}", row.op, profile, elem);
  if (is_function) {
    const std::string setup =
        fmt::format("a, b, d = abs(random.default_rng(1).standard_normal((3, {}))).astype('f{}')",
                    tile_bytes / size_of(elem), size_of(elem));
    print_row(name, "times numpy's time", times[0] / seconds_in_numpy(python, setup, row.in_numpy));
  } else {
    print_row(name, "times a memcpy of the bytes touched", times[0] / times.back());
  }
  const auto worst = std::max_element(times.begin() + 1, times.end() - 1);
  print_row(name, fmt::format("times ordinary data, on {}", kinds.at(worst - times.begin())),
            *worst / times[0]);
}

}  // namespace
}  // namespace tiles

void measure_tiles(const std::string& python, std::string_view only) {
  for (const tiles::Row& row : tiles::rows) {
    for (const std::string profile : {"a2a3", "a5"}) {
      for (const tilesim::Elem elem : {tilesim::Elem::f32, tilesim::Elem::f16}) {
        if (only.empty() || only == row.op) tiles::measure(python, row, profile, elem);
      }
    }
  }
}

}  // namespace benchmark
