// What users stored with an earlier release still opens. The README beside the files says how they were made.
#include "cli/board.hpp"

namespace cli_test {

void copy_release(const Workspace& dir, const std::string& name) {
  dir.expect(0,
             fmt::format("cp -r '{}'/* .", (support::source_dir() / "sim-tests/released" / name).string()));
}

TEST_CASE("the files of release 1.0.0 still work", "[cli]") {
  const Workspace dir;
  copy_release(dir, "1.0.0");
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

TEST_CASE("the files of commit b62da3b still work", "[cli]") {
  const Workspace dir;
  copy_release(dir, "b62da3b");
  dir.expect(0, "tilesim check g cases --strict", "PASS: 9 passed");
  dir.expect(0, healthy_board + "tilesim diff g", "PASS: 4 passed");
  dir.expect(0, "tilesim check recorded --strict", "5 runs passed with an expected error: sync-race");
  dir.expect(0, "tilesim merge shard-1.json shard-2.json --junit r.xml --html r.html", "PASS: 5 passed");
  dir.expect(0,
             "tilesim golden --profile a5 --op texp,tadds,trowsum --dtype f16 --shape 2x16 -o new && "
             "for f in g/*_chosen/[gi]*.bin; do cmp $f new/${f#g/} || exit; done");
  dir.expect(0,
             "cp cases/idx.npy before.npy && tilesim check cases --update && cmp cases/idx.npy before.npy");
  CHECK(!dir.has("cases/idx.npy.old"));
}

// The checksum is tilesim's own, so it shows only that the data is the same. CI tries it with g++ and clang.
TEST_CASE("a seed gives the same cases with every compiler", "[cli]") {
  Workspace().expect(0,
                     "tilesim golden --profile a5 --suite smoke --op tadd,tshl,tcvt,trowsum,tsort32 -o g && "
                     "export LC_ALL=C && cat g/*/input*.bin | cksum",
                     "375188155 418240");
}

}  // namespace cli_test
