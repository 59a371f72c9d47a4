// What it costs to run three cores side by side.
#include <fmt/format.h>

#include "benchmark/loops.hpp"
#include "data/generators.hpp"

namespace benchmark {
namespace {

constexpr std::string_view types = R"(
!mat = !pto.tile_buf<mat, 64x64xf16, blayout=col_major, slayout=row_major>
!left = !pto.tile_buf<left, 64x64xf16, blayout=col_major, slayout=row_major>
!right = !pto.tile_buf<right, 64x64xf16, blayout=row_major, slayout=col_major>
!acc = !pto.tile_buf<acc, 64x64xf32, blayout=col_major, slayout=row_major, fractal=1024>
!half = !pto.tile_buf<vec, 32x64xf32>
)";

std::string function(std::string_view type, std::string_view before, std::string_view body) {
  return fmt::format(R"(
func.func @{0}(%a: !pto.partition_tensor_view<64x64xf16>, %ring: !pto.ptr<f32>, %whole: !pto.partition_tensor_view<64x64xf32>,
               %part: !pto.partition_tensor_view<32x64xf32>, %trips: index) attributes {{pto.kernel_kind = #pto.kernel_kind<{0}>}} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %slots = arith.constant 0 : i32
  {1}
  scf.for %i = %c0 to %trips step %c1 {{
    {2}
  }}
  return
}})",
                     type, before, body);
}

/// Its loop multiplies, and then does `output` with the 16 KiB of `%acc`.
std::string cube(const std::string& fifo, const std::string& output) {
  return function("cube", fifo + R"(
  %mat = pto.alloc_tile : !mat
  %left = pto.alloc_tile : !left
  %right = pto.alloc_tile : !right
  %acc = pto.alloc_tile : !acc
  pto.tload ins(%a : !pto.partition_tensor_view<64x64xf16>) outs(%mat : !mat)
  pto.barrier <PIPE_ALL>
  pto.tmov ins(%mat : !mat) outs(%left : !left)
  pto.tmov ins(%mat : !mat) outs(%right : !right))",
                  "pto.barrier <PIPE_ALL>\npto.tmatmul ins(%left, %right : !left, !right) outs(%acc : "
                  "!acc)\npto.barrier <PIPE_ALL>\n" +
                      output);
}

/// Its loop gets `%t` from `input`, and takes the exponential.
std::string vector(const std::string& fifo, const std::string& input, const std::string& after) {
  return function(
      "vector", fifo + "\n%at = arith.constant 65536 : i64\n%e = pto.alloc_tile addr = %at : !half",
      input +
          "\npto.barrier <PIPE_ALL>\npto.texp ins(%t : !half) outs(%e : !half)\npto.barrier <PIPE_ALL>\n" +
          after);
}

void measure_on(const std::string& profile) {
  const auto kernel = [&](const std::string& text) {
    return tilesim::Trace(std::string(types) + text).kernel({.profile = profile});
  };
  const std::string fifo =
      "_initialize_pipe {dir_mask = 1, slot_size = 16384, slot_num = 4} (gm_slot_buffer = %ring : "
      "!pto.ptr<f32>, c2v_consumer_buf = %slots : i32)";
  const tilesim::Kernel mixed =
      kernel(cube("pto.aic" + fifo, "pto.tpush_to_aiv(%acc : !acc) {split = 1}") +
             vector("pto.aiv" + fifo + "\n%v = pto.get_subblock_idx",
                    "%t = pto.tpop_from_aic {split = 1} -> !half", "pto.tfree_from_aic {split = 1}"));
  const tilesim::Kernel first =
      kernel(cube("", "pto.tstore ins(%acc : !acc) outs(%whole : !pto.partition_tensor_view<64x64xf32>)"));
  const tilesim::Kernel second =
      kernel(vector("%t = pto.alloc_tile : !half",
                    "pto.tload ins(%part : !pto.partition_tensor_view<32x64xf32>) outs(%t : !half)", ""));
  tilesim::Run run;
  run.inputs["a"].generator = tilesim::data::make_generator("normal", 1, tilesim::Elem::f16);
  run.inputs["part"].generator = tilesim::data::make_generator("normal", 2, tilesim::Elem::f32);
  const std::vector<double> times = medians({per_trip(mixed, run, 2000), per_trip(first, run, 2000),
                                             per_trip(second, run, 2000), per_trip(mixed, run, 20000)},
                                            5);
  const std::string work = "a mixed kernel with tiles of 16 KiB on " + profile;
  print_row(work, "times its halves alone", times[0] / (times[1] + 2 * times[2]));
  print_row(work, "times as long for ten times the tiles", 10 * times[3] / times[0]);
  const auto in_blocks = [&](int blocks) {
    run.blocks = blocks;
    return per_trip(mixed, run, 20);
  };
  const std::vector<double> by_blocks = medians({in_blocks(100), in_blocks(1000)}, 3);
  print_row(work, "times as long for ten times the blocks", by_blocks[1] / by_blocks[0]);
}

}  // namespace

void measure_mixed() {
  for (const char* profile : {"a2a3", "a5"}) measure_on(profile);
}

}  // namespace benchmark
