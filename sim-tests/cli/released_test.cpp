// What users stored with an earlier release still opens. The README beside the files says how they were made.
#include "cli/board.hpp"

namespace cli_test {

TEST_CASE("the files of release 1.0.0 still work", "[cli]") {
  const Workspace dir;
  dir.expect(0, fmt::format("cp -r '{}'/* .", (support::source_dir() / "sim-tests/released/1.0.0").string()));
  dir.expect(0, "tilesim check g --strict", "PASS: 4 passed");
  dir.expect(0, healthy_board + "tilesim diff g", "PASS: 4 passed");
  write_values<std::int32_t>(dir, "g/tcolargmax_f32_4x8_edge/output.bin", {9, 0, 0, 0, 0, 0, 0, 0});
  dir.expect(1, "tilesim diff g", "row 9, which is not a valid row");
  dir.expect(0, "tilesim golden --profile a5 --op tadd --suite smoke -o g && tilesim check g",
             "PASS: 5 passed");

  dir.expect(0, "tilesim check cases", "PASS: 5 passed");
  dir.expect(0, "tilesim merge shard-1.json shard-2.json --junit r.xml --html r.html", "PASS: 5 passed");

  dir.expect(0,
             "tilesim golden --profile a2a3 --dtype f16,f32 --mode value-index --shape 4x16 --valid 3x13 "
             "--seed 7 -o new && "
             "for case in new/*/; do for f in input golden idx; do cmp $case/$f.bin g/${case#new/}/$f.bin || "
             "exit; done; done");
}

// The checksum is tilesim's own, so it shows only that the data is the same. CI tries it with g++ and clang.
TEST_CASE("a seed gives the same cases with every compiler", "[cli]") {
  Workspace().expect(0,
                     "tilesim golden --profile a5 --suite smoke --op tadd,tshl,tcvt,trowsum,tsort32 -o g && "
                     "export LC_ALL=C && cat g/*/input*.bin | cksum",
                     "375188155 418240");
}

}  // namespace cli_test
