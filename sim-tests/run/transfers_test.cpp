// A load or a store takes the number of its bursts from the view, and their length from the tile.
#include <numeric>

#include "support/sketch.hpp"

namespace transfers_test {

using namespace support;

/// Has the view `%gm`, with rows of 24 i32 that lie 32 apart, and the tile `%t` of 4x24 with the given valid
/// region. `width` is that of the tensor under the view.
std::string with_view(int view_rows, int rows, int cols, const std::string& transfer, int width = 24) {
  return fmt::format(R"(
    !t = !pto.tile_buf<vec, 4x24xi32, valid=?x?> !all = !pto.tile_buf<vec, 4x24xi32>
    !p = !pto.partition_tensor_view<{0}x24xi32>
    func.func @k(%x: !pto.ptr<i32>) {{
      %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c24 = arith.constant 24 : index
      %c32 = arith.constant 32 : index  %n = arith.constant {0} : index  %at = arith.constant 0 : i64
      %r = arith.constant {1} : index  %c = arith.constant {2} : index  %fill = arith.constant -1 : i32
      %width = arith.constant {4} : index
      %v = pto.make_tensor_view %x, shape = [%n, %width], strides = [%c32, %c1] : !pto.tensor_view<?x?xi32>
      %gm = pto.partition_view %v, offsets = [%c0, %c0], sizes = [%n, %c24] : !pto.tensor_view<?x?xi32> -> !p
      %all = pto.alloc_tile addr = %at : !all
      %t = pto.alloc_tile addr = %at valid_row = %r valid_col = %c : !t
      pto.texpands ins(%fill : i32) outs(%all : !all)
      {3}
      return
    }})",
                     view_rows, rows, cols, transfer, width);
}

const std::string load = "pto.tload ins(%gm : !p) outs(%t : !t)";
const std::string store = "pto.tstore ins(%t : !t) outs(%gm : !p)";

tilesim::RunResult run(const std::string& profile, const std::string& trace, int elements) {
  std::vector<int> counted(elements);
  std::iota(counted.begin(), counted.end(), 0);
  return run_on(profile, trace, {{"x", bytes_of(counted)}}, {"all", "x"});
}

std::vector<int> at(const tilesim::RunResult& result, const std::string& name, std::vector<int> places) {
  INFO(text_of(result.diagnostics));
  const std::vector<int> values = values_of<int>(result.outputs.at(name));
  for (int& place : places) place = values.at(place);
  return places;
}

TEST_CASE("one row that is shorter than its view moves just its valid elements, with no finding") {
  for (const std::string& profile : tilesim::profile_names()) {
    INFO(profile);
    const tilesim::RunResult loaded = run(profile, with_view(1, 1, 16, load, 16), 16);
    CHECK(loaded.diagnostics.empty());
    CHECK(at(loaded, "all", {0, 15, 16}) == std::vector{0, 15, -1});
    const tilesim::RunResult stored = run(profile, with_view(1, 1, 5, store), 24);
    CHECK(stored.diagnostics.empty());
    CHECK(at(stored, "x", {0, 4, 5}) == std::vector{-1, -1, 5});
    CHECK(ids_of(run(profile, with_view(1, 1, 16, load, 15), 15)).contains("out-of-range"));
  }
}

TEST_CASE("rows that are shorter than their view keep its gap on a2a3, and its stride on a5") {
  for (const auto& [profile, step] : {std::pair("a2a3", 32 - 24 + 16), {"a5", 32}}) {
    INFO(profile);
    const tilesim::RunResult loaded = run(profile, with_view(3, 3, 16, load), 96);
    CHECK(ids_of(loaded) == Ids{"shape-mismatch"});
    CHECK(at(loaded, "all", {0, 16, 24, 48, 72}) == std::vector{0, -1, step, 2 * step, -1});
    const tilesim::RunResult stored = run(profile, with_view(3, 3, 16, store), 96);
    CHECK(ids_of(stored) == Ids{"shape-mismatch"});
    CHECK(at(stored, "x", {step - 1, step, 2 * step + 15, 2 * step + 16}) ==
          std::vector{step - 1, -1, -1, 2 * step + 16});
  }
}

TEST_CASE("the view decides how many rows move, and more than the tile has is an error") {
  for (const std::string profile : {"a2a3", "a5"}) {
    INFO(profile);
    const tilesim::RunResult more = run(profile, with_view(3, 1, 24, load), 96);
    CHECK(ids_of(more) == Ids{"shape-mismatch"});
    CHECK(at(more, "all", {48, 72}) == std::vector{64, -1});
    const tilesim::RunResult none = run(profile, with_view(2, 0, 24, store), 56);
    CHECK(ids_of(none) == Ids{"shape-mismatch"});
    CHECK(at(none, "x", {24, 55}) == std::vector{24, -1});
    CHECK(run(profile, with_view(5, 4, 24, load), 160).status != tilesim::Status::pass);
  }
}

}  // namespace transfers_test
