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
  // A board may differ from the golden within the bounds, and no further.
  work.expect(1,
              "cp -r g narrow; for d in narrow/texp*; do cp $d/low_golden.bin $d/golden.bin; done; "
              "TILESIM_CASES=narrow TILESIM_OPTIONS=--profile=a2a3 ./board >/dev/null || exit 9; "
              "for d in narrow/texp*; do cp $d/low_golden.bin $d/high_golden.bin; done; "
              "TILESIM_CASES=narrow TILESIM_OPTIONS=--profile=a2a3 ./board",
              "bytes differ");
  work.expect(1, "rm g/texp*/input*.bin; TILESIM_CASES=g TILESIM_OPTIONS=--profile=a2a3 ./board",
              "is missing");
  // The vendor's runner makes the data beside the folder of the program.
  work.expect(
      0,
      "mkdir -p build/bin && cd build && for script in ../g/board/*/gen_data.py; do python3 $script; done && "
      "cd bin && TILESIM_OPTIONS=--profile=a2a3 ../../board");
}

TEST_CASE("the cases of the cube unit give the same bits through C++ as through IR", "[compiled]") {
  const Workspace work;
  const std::string profile = GENERATE("a2a3", "a5");
  const std::string golden = "tilesim golden --emit pto-isa -o g --shape 32x40x64 --profile " + profile;
  work.expect(
      0,
      golden +
          " --op tmatmul.acc,tmatmul.bias --dtype f32 --attr a=dn --attr hf32=even --attr store=phased && " +
          golden +
          " --op tmatmul --dtype i8 --to f16 --attr quant=word,words --attr via=none,tmov,tinsert,textract "
          "--attr relu=yes && " +
          golden + " --op tmatmul --dtype bf16 --attr pad=texpands,tfillpad --attr store=nz,add");
  work.expect(0,
              "tilesim-c++ g/board/*/*.cpp -lgtest -lgtest_main -pthread -o board && TILESIM_CASES=g "
              "TILESIM_OPTIONS=--profile=" +
                  profile + " ./board && tilesim diff g",
              "14 passed");
}

}  // namespace cpp_test
