// A column argmax on a 128 KiB tile, as the interpreter runs it: verifier, hazard and race checks included.
#include "benchmark/loops.hpp"
#include "data/generators.hpp"

namespace benchmark {
namespace {

using namespace tilesim;

constexpr Int tile_bytes = Int{128} * 1024;
constexpr int trips = 2000;

struct Work {
  std::string profile;
  Elem elem;
  Int rows;
  Int cols;
  bool with_transfers;
};

std::string loop_trace(const Work& work) {
  const std::string reduce =
      "pto.tcolargmax ins(%t, %tmp : !src, !tmp) outs(%i : !idx)\npto.barrier <PIPE_ALL>\n";
  const std::string load = "pto.tload ins(%xp : !xp) outs(%t : !src)\npto.barrier <PIPE_ALL>\n";
  const std::string store = "pto.tstore ins(%i : !idx) outs(%yp : !yp)\npto.barrier <PIPE_ALL>\n";
  return fmt::format(R"(
!src = !pto.tile_buf<vec, {0}x{1}x{2}>
!tmp = !pto.tile_buf<vec, 1x384x{2}>
!idx = !pto.tile_buf<vec, 1x{1}xi32>
!xp = !pto.partition_tensor_view<{0}x{1}x{2}>
!yp = !pto.partition_tensor_view<1x{1}xi32>
func.func @loop(%xp: !xp, %yp: !yp, %t: !src, %trips: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tmp = pto.alloc_tile : !tmp
  %i = pto.alloc_tile : !idx
  scf.for %trip = %c0 to %trips step %c1 {{ {3} }}
  return
}})",
                     work.rows, work.cols, ir_name_of(work.elem),
                     work.with_transfers ? load + reduce + store : reduce);
}

void measure(const std::string& python, const Work& work) {
  const Kernel kernel = Trace(loop_trace(work)).kernel({.profile = work.profile});
  const Array data = data::generate(data::make_generator("normal", 1, work.elem), work.elem,
                                    {work.rows, work.cols}, work.rows);
  Run run;
  run.inputs["xp"].bytes = run.inputs["t"].bytes = data.bytes.view();
  const std::vector<double> times = medians({per_trip(kernel, run, trips), per_memcpy(tile_bytes)}, 15);
  const std::string name =
      fmt::format("{} {} {}x{}x{}", work.with_transfers ? "tload, tcolargmax, tstore" : "tcolargmax",
                  work.profile, work.rows, work.cols, work.elem);
  print_row(name, "times a memcpy of the source", times[0] / times[1]);
  if (work.with_transfers || !is_float(work.elem)) return;
  const std::string setup = fmt::format("x = random.default_rng(1).standard_normal(({}, {})).astype('f{}')",
                                        work.rows, work.cols, size_of(work.elem));
  print_row(name, "times faster than numpy", seconds_in_numpy(python, setup, "argmax(x, axis=0)") / times[0]);
}

}  // namespace

void measure_instructions(const std::string& python) {
  for (const bool with_transfers : {false, true}) {
    for (const std::string profile : {"a2a3", "a5"}) {
      for (const Elem elem : {Elem::f32, Elem::f16, Elem::u8}) {
        if (elem == Elem::u8 && profile == "a2a3") continue;
        for (const Int row_bytes : {1024, 32}) {
          // One load moves at most 4095 rows.
          const Int rows = std::min<Int>(tile_bytes / row_bytes, with_transfers ? 4095 : tile_bytes);
          measure(python, {profile, elem, rows, row_bytes / size_of(elem), with_transfers});
        }
      }
    }
  }
}

}  // namespace benchmark
