#include "support/traces.hpp"

namespace tiles_test {

using namespace support;

const std::string constants =
    ".const %c0 = 0 : index .const %c1 = 1 : index .const %c4 = 4 : index .const %one = 1 : i32\n";
/// Three of these fit the UB of a5 together, and one that of Kirin.
const std::string big = constants + "!big = !pto.tile<80x256xi32> !row = !pto.tile<1x256xi32>\n";

std::string fill_and_reduce(int n) {
  return fmt::format(
      "%t{0} = pto.alloc_tile : !big\n.const %k{0} = {0} : i32\npto.texpands ins(%k{0} : i32) outs(%t{0} : "
      "!big)\n%m{0} = tcolmax %t{0} : !big -> !row\n",
      n);
}

TEST_CASE("space is reused after a tile's last use, and then counts as unwritten") {
  const std::string three = big + fill_and_reduce(1) + fill_and_reduce(2) + fill_and_reduce(3);
  const tilesim::RunResult result = run_on("kirin9030", three, {}, {"m1", "m3"});
  CHECK(result.diagnostics.empty());
  CHECK(result.outputs.at("m1") == bytes_of(std::vector<std::int32_t>(256, 1)));
  CHECK(result.outputs.at("m3") == bytes_of(std::vector<std::int32_t>(256, 3)));
  CHECK(ids_of(run_on("kirin9030",
                      three + "%fresh = pto.alloc_tile : !big\n%m = tcolmax %fresh : !big -> !row")) ==
        Ids{"uninit-read"});
}

TEST_CASE("tiles that do not fit are listed with their sizes") {
  const std::string text =
      text_of(run_on("kirin9030", big + fill_and_reduce(1) + fill_and_reduce(2), {}, {"t1"}).diagnostics);
  INFO(text);
  for (const char* part :
       {"[out-of-range]", "%t1 is live: 81920 bytes, declared at line 3", "%t2 is live: 81920 bytes"})
    CHECK(contains(text, part));
}

TEST_CASE("a tile that a loop uses lives through all of it") {
  const std::string loop = big + fill_and_reduce(1) +
                           "scf.for %i = %c0 to %c4 step %c1 {\n%again = tcolmax %t1 : !big -> !row\n" +
                           fill_and_reduce(2) + "}";
  CHECK(ids_of(run_on("kirin9030", loop)) == Ids{"out-of-range"});
  CHECK(run_on("a5", loop).diagnostics.empty());
}

TEST_CASE("a tile that a loop carries keeps its data while the next one is made") {
  const tilesim::RunResult result = run_on("a5", constants + R"(!t = !pto.tile<1x8xi32>
    %pair:2 = scf.for %i = %c0 to %c4 step %c1 iter_args(%older = %start, %newer = %start) -> (!t, !t) {
      %sum = pto.alloc_tile : !t
      pto.texpands ins(%one : i32) outs(%sum : !t)
      pto.tmax ins(%older, %newer : !t, !t) outs(%sum : !t)
      pto.tadds ins(%sum, %one : !t, i32) outs(%sum : !t)
      scf.yield %newer, %sum : !t, !t }
    %last = tmov %pair#0 : !t -> !t)",
                                           {{"start", tilesim::Bytes(32)}}, {"last"});
  CHECK(result.diagnostics.empty());
  CHECK(result.outputs.at("last") == bytes_of(std::vector<std::int32_t>(8, 3)));
}

TEST_CASE("automatic tiles keep clear of an address that the trace computes") {
  const auto run_at = [](const std::string& address) {
    return run_on(
        "a5",
        constants +
            R"(!t = !pto.tile<1x8xi32> .arg %below : i64 .arg %p : !pto.ptr<i64> .const %top = 262144 : i64
      %loaded = pto.load_scalar %p[%c0] : !pto.ptr<i64> -> i64
      %at = arith.subi %top, )" +
            address + R"( : i64
      %placed = pto.alloc_tile addr = %at : !t
      pto.texpands ins(%one : i32) outs(%placed : !t)
      %sum = tadds %placed, %one : !t, i32 -> !t)",
        {{"below", bytes_of<std::int64_t>({32})}, {"p", bytes_of<std::int64_t>({32})}}, {"placed"});
  };
  CHECK(run_at("%below").outputs.at("placed") == bytes_of(std::vector<std::int32_t>(8, 1)));
  CHECK(ids_of(run_at("%loaded")) == Ids{"unsupported"});
}

TEST_CASE("reusing space hides no race between the trips of a loop") {
  const std::string trace = big + "!v = !pto.partition_tensor_view<80x256xi32>\n" + fill_and_reduce(1) +
                            R"(scf.for %i = %c0 to %c4 step %c1 {
    %t = pto.alloc_tile : !big
    pto.tload ins(%x : !v) outs(%t : !big)
    pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
    pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
    %m = tcolmax %t : !big -> !row })";
  CHECK(contains(text_of(run_on("kirin9030", trace, {{"x", tilesim::Bytes(81920)}}).diagnostics),
                 "write-after-read"));
}

TEST_CASE("an automatic tmp takes its real extent, and none where it is unused") {
  const std::string trace =
      "!s = !pto.tile<480x64xf32>\npto.tcolargmax ins(%s, %t : !s, !s) outs(%i : !pto.tile<1x64xi32>)";
  for (const std::string& profile : tilesim::profile_names())
    CHECK(run_on(profile, trace, {{"s", tilesim::Bytes(std::size_t{480} * 256)}}).diagnostics.empty());
}

TEST_CASE("rotating buffers, bitcast and run-time shapes name the right bytes") {
  const tilesim::RunResult result = run_on(
      "a5",
      constants +
          R"(!t = !pto.tile_buf<vec, 1x8xi32> !m = !pto.multi_tile_buf<!t, count=2> !d = !pto.tile<1x8xf32, valid=1x?>
    .const %two = 0x40000000 : i32
    %both = pto.alloc_multi_tile : !m
    %ping = pto.multi_tile_get %both[%c0] : !m -> !t
    %pong = pto.multi_tile_get %both[%c1] : !m -> !t
    pto.texpands ins(%two : i32) outs(%pong : !t)
    pto.texpands ins(%one : i32) outs(%ping : !t)
    %float = pto.bitcast %pong : !t -> !d
    pto.set_validshape %float, %c1, %c4 : !d
    %rows, %cols = pto.get_validshape %float : !d
    %copy = pto.alloc_tile valid_col = %cols : !d
    pto.tmov ins(%float : !d) outs(%copy : !d))",
      {}, {"copy", "ping"});
  INFO(text_of(result.diagnostics));
  CHECK(result.outputs.at("copy") == bytes_of<float>({2, 2, 2, 2}));
  CHECK(result.outputs.at("ping") == bytes_of(std::vector<std::int32_t>(8, 1)));
}

TEST_CASE("each rule for a constant holds for a computed value too") {
  // %n is 5, and %at is 5 too, but only at run time.
  const std::string head =
      constants +
      "%n = arith.addi %c4, %c1 : index %at = arith.index_cast %n : index to i64 .arg %p : !pto.ptr<f32>\n";
  const std::string view =
      "%v = pto.make_tensor_view %p, shape = [%c4, %c4], strides = [%c4, %c1] : !pto.tensor_view<?x?xf32>\n";
  check_refusals({
      {head + "%t = pto.alloc_tile addr = %at : !pto.tile<4x8xf32>", "misaligned", 3,
       "5 is not a multiple of 32"},
      {head + "%t = pto.alloc_tile valid_row = %n : !pto.tile<4x8xf32, valid=?x8>\n%i = tcolargmax %t : "
              "!pto.tile<4x8xf32, valid=?x8> -> !pto.tile<1x8xi32>",
       "illegal-operand", 4, "5 valid rows"},
      {head + "%t = pto.alloc_tile : !pto.tile<4x8xf32, valid=?x8>", "illegal-operand", 3, "valid_row"},
      {head + "%t = pto.alloc_tile valid_col = %n : !pto.tile<4x8xf32, valid=4x?>\n%i = tcolargmax %t : "
              "!pto.tile<4x8xf32, valid=4x?> -> !pto.tile<1x8xi32>",
       "illegal-operand", 4, "valid columns"},
      {head + "%w = pto.subview %t[%n, %c0] sizes [4, 8] : !pto.tile<8x8xf32>", "out-of-range", 3,
       "does not lie within"},
      {head + "%w = pto.subview %t[%c0, %n] sizes [4, 8] : !pto.tile<4x16xf32>\n%i = tcolargmax %w : "
              "!pto.tile<4x8xf32> -> !pto.tile<1x8xi32>",
       "misaligned", 4, "20"},
      {head + "%t = pto.multi_tile_get %m[%n] : !pto.multi_tile_buf<vec, 1x8xf32, count=2> -> "
              "!pto.tile<1x8xf32>",
       "out-of-range", 3, "no buffer 5"},
      {head + view +
           "%w = pto.partition_view %v, offsets = [%c0, %c0], sizes = [%n, %c4] : !pto.tensor_view<?x?xf32>",
       "out-of-range", 4, "do not lie within"},
      {head + view +
           "%w = pto.partition_view %v, offsets = [%c0, %c0], sizes = [%n, %c4] : !pto.tensor_view<?x?xf32> "
           "-> !pto.partition_tensor_view<4x4xf32>",
       "illegal-operand", 4, "%n is 5"},
      {head + ".const %huge = 1000000 : index\n%v = pto.make_tensor_view %p, shape = [%huge, %huge], strides "
              "= [%huge, %c1] : !pto.tensor_view<?x?xf32>",
       "limit", 4, "4096 MiB"},
      {head +
           "%v = pto.make_tensor_view %p, shape = [%c4], strides = [%c0] : !pto.tensor_view<4xf32>\n%w = "
           "pto.partition_view %v, offsets = [%c0], sizes = [%c4] : !pto.tensor_view<4xf32>\n"
           "pto.tstore ins(%t : !pto.tile<1x8xf32, valid=1x4>) outs(%w : !pto.partition_tensor_view<4xf32>)",
       "out-of-range", 5, "reaches byte 16"},
      {head + "%u = pto.treshape %t : !pto.tile<4x8xf32> -> !pto.tile<1x8xf32>", "illegal-operand", 3,
       "equal size"},
      {"%i = tcolargmax %t : !pto.tile<4x10xf32> -> !pto.tile<1x16xi32, valid=1x10>", "illegal-operand", 1,
       "declare it 4x16xf32"},
      {"pto.get_buf \"PIPE_V\", 1, 0", "illegal-operand", 1, "no buffer tokens"},
      {"pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID8>]", "illegal-operand", 1, "from 0 to 7"},
  });
}

TEST_CASE("one call reduces a matrix, and refuses one of the wrong size") {
  tilesim::ColumnReduce reduce;
  reduce.target.profile = "Ascend910B";
  reduce.dtype = "float32";
  reduce.rows = 3;
  reduce.cols = 2;
  reduce.with_values = true;
  const tilesim::ColumnResult result = column_arg_reduce(reduce, bytes_of<float>({1, 5, 3, 5, 2, 4}));
  CHECK(result.indices == std::vector<std::int32_t>{1, 0});
  CHECK(result.values == bytes_of<float>({3, 5}));
  CHECK(ids_of(column_arg_reduce(reduce, bytes_of<float>({1, 5})).diagnostics) == Ids{"bad-input"});
}

}  // namespace tiles_test
