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
  Int tiles_touched;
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
    {"texp", of_one, 2},
    {"tdiv", of_two, 3},
    {"tcolmax", "ins(%a : !t) outs(%row : !row)", 1},
    {"tcolsum", "ins(%a : !t) outs(%row : !row)", 1},
    {"tcolargmax", "ins(%a, %d : !t, !t) outs(%rows : !rows)", 1},
    {"trowmax", "ins(%a, %d : !t, !t) outs(%column : !column)", 1},
    {"trowsum", "ins(%a, %d : !t, !t) outs(%column : !column)", 1},
    {"trowargmax", "ins(%a, %d : !t, !t) outs(%columns : !columns)", 1},
});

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
func.func @loop(%x: !x, %a: !t, %b: !t, %trips: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 0.1 : !e
  %d = pto.alloc_tile : !t
  %padded = pto.alloc_tile : !padded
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
                     tile_bytes / cols / size_of(elem), cols, elem, row.op, row.operands);
}

constexpr auto kinds = std::to_array<std::string_view>(
    {"ordinary", "NaN", "infinities", "signed zeros", "subnormals", "raw bits"});

Array data_of(std::size_t kind, Elem elem, Bits seed) {
  const Shape shape = {tile_bytes / cols / size_of(elem), cols};
  const Array data =
      harness::generate(harness::make_generator("normal", seed, elem), elem, shape, shape.rows);
  const FloatFormat format = format_of(elem);
  const Bits sign = Bits{1} << (8 * size_of(elem) - 1);
  std::mt19937_64 random(seed);
  for (Int i = 0; i < data.count(); ++i) {
    const Bits bits = random();
    const Bits x = data.at(i);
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

void measure(const Row& row, const std::string& profile, Elem elem) {
  const Kernel kernel = Trace(loop_trace(row, elem)).kernel({.profile = profile});
  std::vector<Array> arrays;
  std::vector<Timed> timed;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    Run run;
    run.inputs["a"].bytes = run.inputs["x"].bytes = arrays.emplace_back(data_of(kind, elem, 1)).bytes.view();
    run.inputs["b"].bytes = arrays.emplace_back(data_of(kind, elem, 2)).bytes.view();
    timed.push_back(per_trip(kernel, run, 500));
  }
  timed.push_back(per_memcpy(row.tiles_touched * tile_bytes));
  const std::vector<double> times = medians(timed, 7);
  const std::string name = fmt::format("{} {} 32 KiB of {}", row.op, profile, elem);
  const auto worst = std::max_element(times.begin() + 1, times.end() - 1);
  print_row(name, "times a memcpy of the bytes touched", times[0] / times.back());
  print_row(name, fmt::format("times ordinary data, on {}", kinds.at(worst - times.begin())),
            *worst / times[0]);
}

}  // namespace
}  // namespace tiles

void measure_tiles() {
  for (const tiles::Row& row : tiles::rows) {
    for (const std::string profile : {"a2a3", "a5"}) {
      for (const tilesim::Elem elem : {tilesim::Elem::f32, tilesim::Elem::f16})
        tiles::measure(row, profile, elem);
    }
  }
}

}  // namespace benchmark
