// The board model judges the simulator, so it is pinned to results of the vendor's own kernels.
#include "faults/board.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "faults/catalogue.hpp"
#include "support/catch.hpp"

namespace faults::board_test {

constexpr Profile a2a3 = profiles[0];
constexpr Profile a5 = profiles[1];

using Result = std::pair<Bits, Bits>;

Case one_column(const Kernel& kernel, const std::vector<Bits>& column) {
  Case c;
  static_cast<Kernel&>(c) = kernel;
  c.rows = c.valid_rows = static_cast<int>(column.size());
  c.cols = c.valid_cols = c.dst_cols = 1;
  c.input = column;
  return c;
}

Result argmax(const Profile& profile, const Format& type, const std::vector<Bits>& column,
              bool saturate = false) {
  Case c = one_column({profile, type, false, true}, column);
  c.saturate = saturate;
  const Dump dump = run_board(c);
  return {dump.indices[0], dump.values[0]};
}

TEST_CASE("the board model leaves the textbook where the devices do", "[faults]") {
  CHECK(argmax(a2a3, f16, {0x4200, 0x7E00, 0x3C00}) == Result(2, 0x7FFF));
  CHECK(argmax(a5, f16, {0x4200, 0x7E00, 0x3C00}) == Result(0, 0x4200));
  CHECK(argmax(a2a3, f16, {0x7E01, 0x3C00}) == Result(1, 0x7FFF));
  CHECK(argmax(a5, f16, {0x7E01, 0x3C00}) == Result(0, 0x7E01));
  CHECK(argmax(a2a3, f16, {0x8000, 0}) == Result(0, 0));
  CHECK(argmax(a5, f16, {0x8000, 0}) == Result(0, 0x8000));
  CHECK(argmax(a2a3, u32, {1, 0x80000001}) == Result(0, 1));
  CHECK(argmax(a5, u32, {1, 0x80000001}) == Result(1, 0x80000001));
  CHECK(argmax(a2a3, u16, {0x7C01, 0}) == Result(1, 0x7FFF));
  CHECK(argmax(a2a3, f16, {0x7C00, 0x7C00, 0x7C00}, true) == Result(2, 0x7BFF));
  CHECK(argmax(a2a3, f16, {0x4500, 0x7E00, 0x3C00, 0}, true) == Result(2, 0x3C00));
}

TEST_CASE("the board model rounds only a widened a2a3 index", "[faults]") {
  for (const auto& [row, reported] :
       {Result(2048, 2048), Result(2049, 2050), Result(4097, 4096), Result(4098, 4100)}) {
    std::vector<Bits> column(row);
    column.push_back(0x3C00);
    CHECK(run_board(one_column({a2a3, f16, false, false}, column)).indices[0] == reported);
    CHECK(argmax(a2a3, f16, column).first == row);
    CHECK(run_board(one_column({a5, f16, false, false}, column)).indices[0] == row);
  }
}

TEST_CASE("every fault has its own name and a profile", "[faults]") {
  std::set<std::string> names;
  for (const Fault& fault : catalogue()) {
    INFO(fault.name);
    CHECK(names.insert(fault.name).second);
    CHECK(std::ranges::any_of(profiles, [&](const Profile& profile) { return fault.applies_to(profile); }));
  }
}

}  // namespace faults::board_test
