// The C++ tests that golden emits, run with tilesim as the board.
#include "cpp/compiler.hpp"

namespace cpp_test {

TEST_CASE("an emitted suite passes on its profile, and diff names another that stands in", "[compiled]") {
  const Workspace work;
  work.expect(
      0,
      "tilesim golden --profile a2a3 --suite smoke --op tcolargmax,tcmp,tsort32,texp --emit pto-isa -o g && "
      "tilesim-c++ g/board/*/*.cpp -lgtest -lgtest_main -pthread -o board");
  work.expect(0, "TILESIM_CASES=g TILESIM_OPTIONS=--profile=a2a3 ./board && tilesim diff g");
  work.expect(1, "TILESIM_CASES=g TILESIM_OPTIONS=--profile=a5 ./board >/dev/null 2>&1; tilesim diff g",
              "the board gives the answer of a5");
  work.expect(1, "rm g/texp*/input*.bin; TILESIM_CASES=g TILESIM_OPTIONS=--profile=a2a3 ./board",
              "is missing");
  // The vendor's runner makes the data beside the folder of the program.
  work.expect(
      0,
      "mkdir -p build/bin && cd build && for script in ../g/board/*/gen_data.py; do python3 $script; done && "
      "cd bin && TILESIM_OPTIONS=--profile=a2a3 ../../board");
}

}  // namespace cpp_test
