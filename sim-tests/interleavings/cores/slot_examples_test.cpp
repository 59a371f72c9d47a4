// Worked examples of where the bytes of a FIFO go.
#include <fmt/format.h>

#include <cstring>

#include "interleavings/cores/simulate.hpp"
#include "support/catch.hpp"

namespace interleavings::cores::slot_examples_test {

constexpr const char* frame = R"(!a = !pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>
!b = !pto.tile_buf<mat, 16x32xf32, blayout=col_major, slayout=row_major>
!left = !pto.tile_buf<left, 16x16xf32, blayout={left}, slayout=row_major>
!right = !pto.tile_buf<right, 16x32xf32, blayout=row_major, slayout=col_major>
!acc = !pto.tile_buf<acc, 16x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @k(%eye: !pto.ptr<f32>, %x: !pto.ptr<f32>, %y: !pto.ptr<f32>, %ring: !pto.ptr<f32>) attributes {{pto.entry}} {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c8 = arith.constant 8 : index
%c16 = arith.constant 16 : index
%c32 = arith.constant 32 : index
%base = arith.constant 4096 : i32
%at0 = arith.constant 0 : i64
%at2048 = arith.constant 2048 : i64
%at6144 = arith.constant 6144 : i64
%x_all = pto.make_tensor_view %x, shape = [%c16, %c32], strides = [%c32, %c1] : !pto.tensor_view<?x?xf32>
%y_all = pto.make_tensor_view %y, shape = [%c32, %c32], strides = [%c32, %c1] : !pto.tensor_view<?x?xf32>
pto.section.cube {{
{cube}}}
pto.section.vector {{
%lane_64 = pto.get_subblock_idx
%lane = arith.index_cast %lane_64 : i64 to index
%row = arith.muli %lane, %c16 : index
{vector}}}
return
}}
)";

/// Leaves x in `%sum`, and 2x in `%twice`.
constexpr const char* products = R"(%a = pto.alloc_tile addr = %at0 : !a
%b = pto.alloc_tile addr = %at2048 : !b
%l = pto.alloc_tile addr = %at0 : !left
%r = pto.alloc_tile addr = %at0 : !right
%sum = pto.alloc_tile addr = %at0 : !acc
%twice = pto.alloc_tile addr = %at2048 : !acc
%eye_all = pto.make_tensor_view %eye, shape = [%c16, %c16], strides = [%c16, %c1] : !pto.tensor_view<?x?xf32>
%a_part = pto.partition_view %eye_all, offsets = [%c0, %c0], sizes = [%c16, %c16] : !pto.tensor_view<?x?xf32> -> !pto.partition_tensor_view<16x16xf32>
%b_part = pto.partition_view %x_all, offsets = [%c0, %c0], sizes = [%c16, %c32] : !pto.tensor_view<?x?xf32> -> !pto.partition_tensor_view<16x32xf32>
pto.tload ins(%a_part : !pto.partition_tensor_view<16x16xf32>) outs(%a : !a)
pto.tload ins(%b_part : !pto.partition_tensor_view<16x32xf32>) outs(%b : !b)
pto.tmov ins(%a : !a) outs(%l : !left)
pto.tmov ins(%b : !b) outs(%r : !right)
pto.tmatmul ins(%l, %r : !left, !right) outs(%sum : !acc)
pto.tmatmul ins(%l, %r : !left, !right) outs(%twice : !acc)
pto.tmatmul.acc ins(%twice, %l, %r : !acc, !left, !right) outs(%twice : !acc)
)";

/// x(r, c) is 100r + c. The outputs are `y`, in which each vector core has 16 rows of 32, and `ring`.
tilesim::Result run_sections(bool is_a5, const std::string& cube, const std::string& vector) {
  std::map<std::string, std::vector<float>> data;
  data["eye"].resize(256);
  data["y"].resize(1024);
  data["ring"].resize(2048);
  for (int row = 0; row < 16; ++row) {
    data["eye"][std::size_t{17} * row] = 1;
    for (int col = 0; col < 32; ++col) data["x"].push_back(static_cast<float>(100 * row + col));
  }
  tilesim::Run run;
  run.outputs = {"y", "ring"};
  run.sync = tilesim::Sync::automatic;
  for (const auto& [name, values] : data) {
    const auto owner = std::make_shared<std::vector<float>>(values);
    run.inputs[name].bytes = {reinterpret_cast<const std::uint8_t*>(owner->data()),
                              sizeof(float) * owner->size()};
    run.inputs[name].owner = owner;
  }
  const std::string text =
      fmt::format(fmt::runtime(frame), fmt::arg("left", is_a5 ? "col_major" : "row_major"),
                  fmt::arg("cube", cube), fmt::arg("vector", vector));
  tilesim::Result result = tilesim::Trace(text).kernel({.profile = is_a5 ? "a5" : "a2a3"}).run(run);
  INFO(text << report_of(result));
  REQUIRE(result.finished);
  return result;
}

template <typename T = float>
T at_byte(const tilesim::Output& output, std::size_t byte) {
  REQUIRE(byte + sizeof(T) <= output.bytes.size());
  T value;
  std::memcpy(&value, output.bytes.data() + byte, sizeof(T));
  return value;
}

float stored_by(const tilesim::Result& result, int lane, int row, int col) {
  return at_byte(result.outputs[0], sizeof(float) * ((16 * lane + row) * 32 + col));
}

std::string store(const char* tile, int rows, int cols) {
  return fmt::format(
      "%out = pto.partition_view %y_all, offsets = [%row, %c0], sizes = [%c{1}, %c{2}] : "
      "!pto.tensor_view<?x?xf32> -> !pto.partition_tensor_view<{1}x{2}xf32>\npto.tstore ins({0} : "
      "!pto.tile_buf<vec, {1}x{2}xf32>) outs(%out : !pto.partition_tensor_view<{1}x{2}xf32>)\n",
      tile, rows, cols);
}

std::string two_slots(const char* side, bool is_a5, int direction) {
  return fmt::format(
      "pto.{}_initialize_pipe {{dir_mask = {}, slot_size = 2048, slot_num = 2}} ({}{}_consumer_buf = %base : "
      "i32)\n",
      side, direction, is_a5 ? "" : "gm_slot_buffer = %ring : !pto.ptr<f32>, ",
      direction == 1 ? "c2v" : "v2c");
}

/// Push 3 is x. Each vector core stores the tile that it pops then.
tilesim::Result four_pushes(bool is_a5, int split) {
  const int rows = split == 1 ? 8 : 16;
  const int cols = split == 1 ? 32 : 16;
  std::string cube = two_slots("aic", is_a5, 1) + products;
  std::string vector = two_slots("aiv", is_a5, 1);
  for (int i = 0; i < 4; ++i) {
    cube += fmt::format("pto.tpush_to_aiv({} : !acc) {{split = {}}}\n", i == 3 ? "%sum" : "%twice", split);
    vector += fmt::format("%got{} = pto.tpop_from_aic {{split = {}}} -> !pto.tile_buf<vec, {}x{}xf32>\n", i,
                          split, rows, cols);
    if (i == 3) vector += store("%got3", rows, cols);
    vector += fmt::format("pto.tfree_from_aic {{split = {}}}\n", split);
  }
  return run_sections(is_a5, cube, vector);
}

TEST_CASE("on a2a3 each vector core reads its half of a slot in the ring", "[cores]") {
  const int split = GENERATE(1, 2);
  const tilesim::Result result = four_pushes(false, split);
  CHECK(ids_of(result).empty());
  CHECK(at_byte(result.outputs[1], 2048 + 4) == 1);
  CHECK(at_byte(result.outputs[1], 3072) == 800);
  CHECK(at_byte(result.outputs[1], 2112) == 16);
  CHECK(stored_by(result, 1, 0, 0) == (split == 1 ? 800 : 16));
}

TEST_CASE("on a5 each vector core gets its half in its own UB", "[cores]") {
  const tilesim::Result result = four_pushes(true, 2);
  CHECK(ids_of(result).empty());
  CHECK(at_byte(result.ub, 6144 + 4 * 16) == 100);
  CHECK(stored_by(result, 0, 1, 0) == 100);
  CHECK(stored_by(result, 1, 1, 0) == 116);
}

TEST_CASE("no shape travels with an entry", "[cores]") {
  const std::string narrow =
      "!pto.tile_buf<acc, 16x32xf32, valid=16x24, blayout=col_major, slayout=row_major, fractal=1024>";
  const tilesim::Result result = run_sections(
      false,
      two_slots("aic", false, 1) + products +
          fmt::format(
              "%narrow = pto.alloc_tile addr = %at0 : {0}\npto.tpush_to_aiv(%narrow : {0}) {{split = 0}}\n",
              narrow),
      two_slots("aiv", false, 1) + "%got = pto.tpop_from_aic {split = 0} -> !pto.tile_buf<vec, 16x32xf32>\n" +
          store("%got", 16, 32));
  CHECK(reports(result, "shape-mismatch"));
  CHECK(stored_by(result, 0, 0, 24) == 100);
}

/// Leaves x in `%wide` for vector core 0, and x + 16 for vector core 1.
constexpr const char* load_x = R"(%wide = pto.alloc_tile addr = %at0 : !pto.tile_buf<vec, 16x32xf32>
%x_part = pto.partition_view %x_all, offsets = [%c0, %c0], sizes = [%c16, %c32] : !pto.tensor_view<?x?xf32> -> !pto.partition_tensor_view<16x32xf32>
pto.tload ins(%x_part : !pto.partition_tensor_view<16x32xf32>) outs(%wide : !pto.tile_buf<vec, 16x32xf32>)
%row_32 = arith.index_cast %row : index to i32
%shift = arith.sitofp %row_32 : i32 to f32
pto.tadds ins(%wide, %shift : !pto.tile_buf<vec, 16x32xf32>, f32) outs(%wide : !pto.tile_buf<vec, 16x32xf32>)
)";

TEST_CASE("on a5 the vector cores' boxes interleave in a slot of L1", "[cores]") {
  const tilesim::Result result =
      run_sections(true,
                   two_slots("aic", true, 2) +
                       "%got = pto.tpop_from_aiv {split = 1} -> !pto.tile_buf<mat, 32x32xf16, "
                       "blayout=col_major, slayout=row_major>\n",
                   two_slots("aiv", true, 2) + load_x +
                       R"(%rows = pto.alloc_tile addr = %at2048 : !pto.tile_buf<vec, 16x32xf16>
%boxes = pto.alloc_tile addr = %at6144 : !pto.tile_buf<vec, 16x32xf16, blayout=col_major, slayout=row_major>
pto.tcvt ins(%wide : !pto.tile_buf<vec, 16x32xf32>) outs(%rows : !pto.tile_buf<vec, 16x32xf16>)
pto.tmov ins(%rows : !pto.tile_buf<vec, 16x32xf16>) outs(%boxes : !pto.tile_buf<vec, 16x32xf16, blayout=col_major, slayout=row_major>)
pto.tpush_to_aic(%boxes : !pto.tile_buf<vec, 16x32xf16, blayout=col_major, slayout=row_major>) {split = 1}
)");
  CHECK(ids_of(result).empty());
  constexpr std::uint16_t half_32 = 0x5000;
  CHECK(at_byte<std::uint16_t>(result.cube_memories.at("mat"), 4096 + 2 * 768) == half_32);
}

TEST_CASE("on a2a3 the ring and the flags towards the cube core follow those from it", "[cores]") {
  const std::string start =
      "%p = pto.initialize_l2g2l_pipe {dir_mask = 3, slot_size = 1024, slot_num = 4, flag_base = 0} (%ring : "
      "!pto.ptr<f32>, %base : i32, %base : i32) -> !pto.pipe\n";
  std::string cube = start + "%got = pto.declare_tile -> !a\n";
  std::string vector = start + "%t = pto.alloc_tile addr = %at0 : !pto.tile_buf<vec, 8x16xf32>\n";
  for (int i = 0; i < 6; ++i) {
    if (i < 5) cube += "pto.tpop(%got, %p : !a, !pto.pipe) {split = 1}\n";
    vector += fmt::format(
        "%n{0} = arith.constant {0}.0 : f32\npto.texpands ins(%n{0} : f32) outs(%t : {1})\n"
        "pto.tpush(%t, %p : {1}, !pto.pipe) {{split = 1}}\n",
        i, "!pto.tile_buf<vec, 8x16xf32>");
  }
  // Bare flags stand in for the last pop, so the kernel ends only if push 5 sets flag 2 in mode 2.
  const tilesim::Result result =
      run_sections(false, cube + "pto.sync.wait <PIPE_MTE2>, 2\npto.sync.set <PIPE_MTE2>, 3\n", vector);
  CHECK(ids_of(result).empty());
  CHECK(at_byte(result.outputs[1], 5120 - 4) == 4);
  CHECK(at_byte(result.outputs[1], 5120) == 5);
}

}  // namespace interleavings::cores::slot_examples_test
