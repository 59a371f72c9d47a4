// No command loses a file.
#include "cli/workspace.hpp"

namespace cli_test {

TEST_CASE("no output replaces a file that its command reads, under any of its names", "[cli]") {
  const Workspace dir;
  dir.write("k.case.toml", "format = 1\n" + one_case("one"));
  dir.expect(0, "ln -s x.csv link.csv; ln x.csv hard.csv; mkdir sub; cksum x.csv right.csv k.* >before");
  const std::string run = "tilesim run k.pto --profile a5 --in src=x.csv --expect idx=right.csv ";
  for (const std::string flag : {"--out idx=", "--ub-out ", "--json "}) {
    for (const char* file : {"x.csv", "sub/../x.csv", "link.csv", "hard.csv", "right.csv"})
      dir.expect(2, run + flag + file, "would overwrite");
    dir.expect(2, run + flag + "k.pto");
  }
  for (const std::string flag : {"--json ", "--junit ", "--html "}) {
    for (const char* file : {"x.csv", "right.csv", "k.pto", "k.case.toml"})
      dir.expect(2, "tilesim check k.case.toml " + flag + file, "would overwrite");
  }
  dir.expect(2, "tilesim lint k.pto --profile a5 --json ./k.pto", "would overwrite");
  dir.expect(0, "cksum x.csv right.csv k.* | cmp - before");
}

TEST_CASE("two outputs never share a file, and none replaces a file of another kind", "[cli]") {
  const Workspace dir;
  const std::string run = "tilesim run k.pto --profile a5 --in src=x.csv ";
  dir.expect(2, run + "--out idx=y.bin --ub-out y.bin");
  dir.expect(2, run + "--out idx=y.bin --json ./y.bin");
  CHECK(!dir.has("y.bin"));
  dir.write("other.pto", "// mine\n");
  dir.expect(2, run + "--json other.pto", "of another kind");
  CHECK(dir.read("other.pto") == "// mine\n");
  dir.expect(0, run + "--out src=a.npy && tilesim run k.pto --profile a5 --in src=a.npy --out src=a.npy");
}

TEST_CASE("an update keeps a golden that it did not write", "[cli]") {
  const Workspace dir;
  dir.write("k.case.toml", "format = 1\n" + one_case("one", "origin = 'simulator'\nexpect.idx = 'y.csv'"));
  dir.write("board/k.case.toml",
            "format = 1\n" + one_case("two", "origin = 'hardware'\nexpect.idx = '../y.csv'"));
  dir.expect(0, "cp k.pto x.csv board");
  dir.write("y.csv", "1,1,1\n");
  dir.expect(0, "tilesim check k.case.toml --update", "y.csv.old");
  CHECK(dir.read("y.csv.old") == "1,1,1\n");
  dir.expect(2, "tilesim check board", "y.csv.old");

  // Its own golden is replaced outright, but not once it has been changed.
  dir.write("x.csv", "9,9,9\n0,0,0\n");
  dir.expect(0, "rm y.csv.old && tilesim check k.case.toml --update && tilesim check k.case.toml");
  CHECK(!dir.has("y.csv.old"));
  dir.write("y.csv", "1,0,1\n");
  dir.expect(0, "tilesim check k.case.toml --update");
  CHECK(dir.read("y.csv.old") == "1,0,1\n");
  dir.write("y.csv", "0,1,0\n");
  dir.expect(0, "tilesim check k.case.toml --update; cat y.csv* | tr '\\n' ' ' | grep 1,0,1 | grep 0,1,0");
}

TEST_CASE("a golden that writes nothing leaves its folder as it was", "[cli]") {
  const Workspace dir;
  dir.expect(0, "tilesim golden k.pto --profile a5 --in src=x.csv -o g && cp -r g before");
  for (const char* mistake : {"kk.pto --profile a5", "k.pto --profile a5 --in scr=x.csv",
                              "--profile a5 --op tadd --dtype f64", "--profile a5 --op tad"}) {
    dir.expect(2, fmt::format("tilesim golden {} -o g", mistake));
    dir.expect(0, "diff -r g before && tilesim check g");
  }
  dir.expect(2, "tilesim golden kk.pto --profile a5 -o fresh");
  CHECK(!dir.has("fresh"));
}

TEST_CASE("even --force keeps a golden of another origin", "[cli]") {
  const Workspace dir;
  const std::string golden = "tilesim golden k.pto --profile a5 --in src=x.csv --force -o g";
  dir.expect(0, golden + " && echo stale >g/k/golden.bin && " + golden + " && test ! -e g/k/golden.bin.old");
  dir.expect(0, "echo measured >g/k/golden.bin; sed -i s/simulator/hardware/ g/k/*.toml; " + golden);
  CHECK(dir.read("g/k/golden.bin.old") == "measured\n");
  dir.expect(0, "tilesim check g", "PASS: 1 passed");
}

TEST_CASE("a folder is finished only once its tests are written", "[cli]") {
  const Workspace dir;
  const std::string golden = "tilesim golden --profile a5 --suite smoke --op tmax --emit pto-isa -o g";
  dir.write("g/board", "a file in the place of a folder\n");
  dir.expect(2, golden);
  dir.expect(2, "tilesim check g", "incomplete");
  dir.expect(0, "rm g/board && " + golden + " --force && tilesim check g && ls g/board/*/*.cpp");
}

TEST_CASE("no older report outlives a command that is killed", "[cli]") {
  const Workspace dir;
  dir.write("endless.pto",
            "func.func @k() { %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index\n"
            "%n = arith.constant 900000000000 : index  scf.for %i = %c0 to %n step %c1 { } return }\n");
  dir.write("k.case.toml",
            "format = 1\n[[case]]\nname = 'e'\ntrace = 'endless.pto'\nprofiles = ['a5']\n"
            "max_steps = 900000000000\ndiagnostics = ['limit']\n");
  for (const char* command : {"check k.case.toml --junit r.xml --json r.json",
                              "run endless.pto --profile a5 --max-steps 900000000000 --json r.json"}) {
    dir.expect(0, fmt::format("echo old >r.json; tilesim {} & "
                              "while [ -e r.json ] && kill -0 $!; do sleep 0.01; done; kill -KILL $! && "
                              "test ! -e r.json",
                              command));
  }
}

}  // namespace cli_test
