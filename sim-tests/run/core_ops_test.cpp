// The ops that are no instructions, and that no example needs.
#include "support/traces.hpp"

namespace small_ops_test {

using namespace support;

const std::string head =
    ".const %c0 = 0 : index .const %c1 = 1 : index .const %c2 = 2 : index .const %c4 = 4 : index "
    ".const %seven = 7 : i32 .arg %p : !pto.ptr<i32>\n";
const std::string view =
    "!v = !pto.tensor_view<2x4xi32> %v = pto.make_tensor_view %p, shape = [%c2, %c4], strides = [%c4, %c1]";

template <typename T>
T result_of(const std::string& text) {
  const tilesim::RunResult result =
      run_on("a5", head + text, {{"p", bytes_of<std::int32_t>({10, 11, 12, 13, 14, 15, 16, 17})}}, {"r"});
  INFO(text << "\n" << text_of(result.diagnostics));
  REQUIRE(result.diagnostics.empty());
  return values_of<T>(result.outputs.at("r")).at(0);
}

const std::string array = "!a = !pto.local_array<2x4xi32> %a = pto.declare_local_array -> !a\n";

TEST_CASE("a local array holds what was set in it") {
  const std::string set = array + "pto.local_array_set %a[%c1, %c2], %seven : !a, i32\n";
  CHECK(result_of<std::int32_t>(set + "%r = pto.local_array_get %a[%c1, %c2] : !a -> i32") == 7);
  CHECK(ids_of(run_on("a5", head + set + "%r = pto.local_array_get %a[%c0, %c2] : !a -> i32")) ==
        Ids{"uninit-read"});
}

std::string pointer_after(int bytes) {
  return fmt::format(
      ".const %bytes = {} : i64 %at = pto.ptrtoint %p : !pto.ptr<i32> -> i64 %on = arith.addi %at, %bytes : "
      "i64 "
      "%q = pto.inttoptr %on : i64 -> !pto.ptr<i32>\n",
      bytes);
}

TEST_CASE("a made-up address cannot store to an argument") {
  CHECK(ids_of(run_on("a5", head + ".const %at = 1099511627776 : i64 .const %v = 7 : i32 "
                                   "%q = pto.inttoptr %at : i64 -> !pto.ptr<i32>\n"
                                   "pto.store_scalar %v, %q[%c1] : !pto.ptr<i32>, i32")) ==
        Ids{"out-of-range"});
}

TEST_CASE("pointers, views and tiles give their numbers") {
  CHECK(result_of<std::int32_t>(pointer_after(8) + "%r = pto.load_scalar %q[%c1] : !pto.ptr<i32> -> i32") ==
        13);
  CHECK(result_of<std::int64_t>(view + " : !v\n%r = pto.get_tensor_view_dim %v, %c0 : !v -> index") == 2);
  CHECK(result_of<std::int64_t>(view + " : !v\n%r = pto.get_tensor_view_stride %v, %c0 : !v -> index") == 4);
  const std::string tile = "!t = !pto.tile<8x8xf32, valid=3x5> %t = pto.alloc_tile : !t\n";
  CHECK(result_of<std::int64_t>(tile + "%r = pto.tile_valid_rows %t : !t -> index") == 3);
  CHECK(result_of<std::int64_t>(tile + "%r = pto.tile_valid_cols %t : !t -> index") == 5);
  CHECK(result_of<std::int64_t>(".const %m = -1 : i8 %r = arith.index_castui %m : i8 to index") == 255);
}

TEST_CASE("a fence orders all pipes, and cache upkeep orders none") {
  const auto with = [](const std::string& op) {
    return ids_of(run_on("a5", head + R"(
      !t = !pto.tile<1x8xi32>
      pto.barrier <PIPE_ALL>
      pto.section.vector {
        pto.texpands ins(%seven : i32) outs(%t : !t)
      )" + op + R"(
        pto.tstore ins(%t : !t) outs(%y : !pto.partition_tensor_view<1x8xi32>)
      })"));
  };
  CHECK(with("pto.fence.barrier_all #pto.fence_scope<gm>").empty());
  CHECK(with("pto.cmo.cacheinvalid all #pto.address_space<gm>") == Ids{"sync-race"});
}

TEST_CASE("small ops refuse what MLIR or the device would") {
  check_refusals({
      {head + "%r = arith.extsi %seven : i32 to i8", "syntax", 2, "wider"},
      {head + "%r = arith.trunci %seven : i32 to i64", "syntax", 2, "narrower"},
      {head + "%r = arith.select %seven, %c0, %c1 : index", "syntax", 2, "i1"},
      {head + ".arg %n : index .const %yes = true %m = arith.select %yes, %n, %c1 : index", "bad-input", 2,
       "%n has no value"},
      {head + "pto.get_buf \"PIPE_V\", 1, %seven", "syntax", 2, "literal", "a5"},
      {head + pointer_after(2), "unsupported", 2, "not aligned"},
      {head + array + "pto.local_array_set %a[%c2, %c0], %seven : !a, i32", "out-of-range", 3, "dimension 0"},
  });
  CHECK(ids_of(run_on("a5", head + view + " {layuot = #pto.layout<dn>} : !v")) == Ids{"unknown-attribute"});
}

TEST_CASE("lint does not blame a pass of a loop that an unknown condition may guard") {
  const std::string guarded = head + view + R"( : !v
    .arg %n : index
    scf.for %i = %c0 to %c2 step %c1 {
      %next = arith.addi %i, %c1 : index
      %more = arith.cmpi slt, %next, %n : index
      scf.if %more {
        %w = pto.partition_view %v, offsets = [%next, %c0], sizes = [%c1, %c4] : !v -> !pto.partition_tensor_view<1x4xi32>
      }
    })";
  CHECK(lint_on("a5", guarded).empty());
  CHECK(ids_of(run_on("a5", guarded, {{"n", bytes_of<std::int64_t>({2})}})).empty());
  CHECK(ids_of(run_on("a5", guarded, {{"n", bytes_of<std::int64_t>({3})}})) == Ids{"out-of-range"});
}

}  // namespace small_ops_test
