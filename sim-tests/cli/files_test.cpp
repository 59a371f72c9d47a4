// Nothing is misread, skipped or lost, whatever happens to the files.
#include "cli/workspace.hpp"

namespace cli_test {

TEST_CASE("what a reader skips or doubts is mentioned", "[cli]") {
  const Workspace dir;
  const std::string run = "tilesim run k.pto --profile a5 --strict --in src=";
  CHECK(!contains(dir.expect(0, run + "x.csv"), "doubtful-data"));
  dir.write("titled.csv", "Scores\na,b,c\n1,5,2\n3,4,2\n");
  dir.expect(0, run + "titled.csv",
             "titled.csv:2:1: note: the data starts at line 3; 2 lines above it were skipped");
  dir.expect(0, "tilesim golden k.pto --profile a5 --in src=titled.csv -o g && tilesim check g");
  dir.write("gap.csv", "1,5,2\n,,\n3,4,2\n,,\n");
  dir.expect(0, run + "gap.csv", "gap.csv:2:1: note: this row has only empty cells");
  dir.write("labels.csv", "a b\n0 5 2\n1 4 2\n");
  dir.expect(0, run + "labels.csv", "may be a label");
  dir.write("counting.csv", "0,1,2\n3,4,2\n");
  dir.expect(0, run + "counting.csv", "it was read as data");

  const std::string sums = fmt::format("tilesim run '{}' --profile a5 --in x=v.csv",
                                       (support::source_dir() / "traces/debugging/chunk_sums.pto").string());
  dir.expect(0, "seq 100 | sed 's/$/,5/' >v.csv; " + sums,
             "is 100x2, but its views reach only the first 100");
  CHECK(!contains(dir.expect(0, "seq 100 | paste - - >v.csv; " + sums), "doubtful-data"));

  // 16256 is 1.0 in the bits of bf16.
  dir.write("bits.csv", "16256,16256,16256\n0,0,0\n");
  dir.expect(0,
             "sed 's/8xf32/16xi16/' k.pto >i.pto; sed 's/8xf32/16xbf16/' k.pto >b.pto; for f in bits x; do "
             "tilesim run i.pto --profile a5 --in src=$f.csv --out src=$f.npy; done");
  const std::string as_bf16 = "tilesim run b.pto --profile kirinDev0000 --strict --in src=";
  dir.expect(1, as_bf16 + "bits.npy", "save it as array.view('u2')");
  dir.expect(0, as_bf16 + "x.npy");
  dir.expect(1, "tilesim golden --profile kirinDev0000 --dtype bf16 --input bits.npy --strict -o b",
             "view('u2')");
  const std::string printed =
      dir.expect(0, "tilesim golden --profile a5 --dtype f16,f32 --input titled.csv -o t --json r.json");
  CHECK((contains(printed, "skipped") && printed.find("skipped") == printed.rfind("skipped")));
  CHECK(contains(dir.read("r.json"), "doubtful-data"));
}

TEST_CASE("check follows links to folders, once each", "[cli]") {
  const Workspace dir;
  dir.write("a.case.toml", "format = 1\n" + one_case("bad", "expect.idx = 'wrong.csv'"));
  dir.expect(0,
             "mkdir real top && cp k.pto *.csv real && mv a.case.toml real && ln -s ../real top/one && "
             "ln -s ../real top/two && ln -s . top/loop && ln -s ../top real/back");
  dir.expect(1, "tilesim check top", "FAIL: 0 passed, 2 failed");
  dir.expect(1, "tilesim check .", "./real/a.case.toml");
}

TEST_CASE("a report on an open stream is appended to it", "[cli]") {
  const Workspace dir;
  dir.write("a.case.toml", "format = 1\n" + one_case("one"));
  for (const std::string flags :
       {"--json /dev/stdout >>log", "--junit /dev/stderr 2>>log", "--junit /dev/fd/5 5>>log"}) {
    dir.expect(0, "echo earlier >log; tilesim check . " + flags);
    CHECK((dir.read("log").starts_with("earlier\n") && contains(dir.read("log"), "\"one\"")));
  }
}

TEST_CASE("an output goes through a link, and keeps the mode of the file that it replaces", "[cli]") {
  const Workspace dir;
  const std::string run = "tilesim run k.pto --profile a5 --in src=x.csv --out idx=link.npy";
  dir.expect(0, "umask 022; ln -s real.npy link.npy && " + run + " && chmod 664 real.npy && " + run +
                    " && test -L link.npy && test $(stat -c %a real.npy) = 664");
}

TEST_CASE("a destination that cannot be written is refused before the run", "[cli]") {
  const Workspace dir;
  dir.write("a.case.toml", "format = 1\n" + one_case("one"));
  for (const std::string words : {"check . --junit none/r.xml", "check a.case.toml --html ..",
                                  "run k.pto --profile a5 --in src=x.csv --log --out idx=none/i.npy"}) {
    const std::string printed = dir.expect(2, "tilesim " + words);
    CHECK((contains(printed, "cannot write") && std::ranges::count(printed, '\n') == 1));
  }
}

TEST_CASE("an interrupted update changes all goldens or none, and leaves no litter", "[faults]") {
  const Workspace dir;
  std::string cases = "format = 1\n";
  for (int i = 0; i < 1000; ++i)
    cases += one_case(std::to_string(i), fmt::format("origin = 'simulator'\nexpect.idx = 'g/{}.csv'", i));
  dir.write("a.case.toml", cases);
  dir.expect(2, "tilesim check . --case 7", "check --update writes it");
  // The signal comes once the first temporary file is there, or once the first golden is.
  for (const std::string first : {"g/.tilesim-*", "g/0.csv"}) {
    const std::string count =
        dir.expect(0,
                   "rm -rf g; mkdir g; tilesim check . --update >/dev/null & "
                   "until set -- " +
                       first +
                       "; test -e \"$1\" || ! kill -0 $! 2>/dev/null; do :; done; "
                       "kill $! 2>/dev/null; wait; ls g | wc -l; ls -A g | grep -v csv; true");
    INFO(count);
    CHECK((count.starts_with("0\n") || count.starts_with("1000\n")));
    CHECK_FALSE(contains(count, ".tmp"));
  }
}

TEST_CASE("a golden folder has one writer, and is incomplete until that has finished", "[cli]") {
  const Workspace dir;
  const std::string suite = "tilesim golden --profile a2a3 --suite smoke -o g --force";
  dir.expect(2, "mkdir g; flock g " + suite, "another tilesim is writing");
  dir.expect(2, "ulimit -f 64; " + suite, "cannot write");
  dir.expect(2, "tilesim check .", "this folder is incomplete");
  dir.expect(2, "tilesim check g/*/golden.case.toml", "this folder is incomplete");
  dir.expect(2, "tilesim golden --profile a5 --dtype f32 --shape 4x8 -o g; tilesim diff g",
             "this folder is incomplete");
  dir.expect(0, suite + " && tilesim check .");
}

TEST_CASE("an input that shrinks during the run is named, in the report too", "[cli]") {
  const Workspace dir;
  // The run has mapped its input by the time that it opens the pipe with its golden.
  dir.expect(
      2,
      fmt::format(
          "truncate -s 4M x.bin; mkfifo y.bin; {{ truncate -s 0 x.bin; head -c 256 /dev/zero; }} >y.bin & "
          "tilesim run '{}' --profile a5 --in x=x.bin --in rows=16384 --expect y=y.bin --json r.json",
          (support::source_dir() / "traces/kernels/tall_f32.pto").string()),
      "x.bin: error: this file was cut short");
  CHECK(dir.json("r.json")["status"] == "invalid");
}

TEST_CASE("JUnit holds no character that XML bars", "[cli]") {
  const Workspace dir;
  dir.write("a.case.toml", "format = 1\n" + one_case("a\xEF\xBF\xBF\xEF\xBF\xBEz"));
  dir.expect(0, "tilesim check . --junit r.xml");
  CHECK(contains(dir.read("r.xml"), "a\uFFFD\uFFFDz"));
}

TEST_CASE("the commands that reproduce a failure run just that case", "[cli]") {
  const Workspace dir;
  dir.write("-d/a.case.toml", "format = 1\n" + one_case("k[1]*", "expect.idx = 'wrong.csv'") +
                                  one_case("k[1]*-snap", "expect.idx = 'wrong.csv'"));
  dir.expect(1, "cp k.pto *.csv ./-d; tilesim check --json r.json -- -d");
  const nlohmann::json commands = dir.json("r.json")["runs"][0]["reproduce"];
  dir.expect(1, commands.at(0), "FAIL: 0 passed, 1 failed");
  dir.expect(1, commands.at(1), "[mismatch]");
}

TEST_CASE("a flag that looks like a template is only unknown", "[cli]") {
  const Workspace dir;
  for (const std::string flag : {"--%original_token%=", "--%canonical_option%=", "--%option%", "-%prefix%"})
    dir.expect(2, "timeout 20 tilesim run k.pto " + flag, "[bad-input]");
}

TEST_CASE("check skips nothing that it was asked for", "[cli]") {
  const Workspace dir;
  dir.write("a.case.toml", "format = 1\n" + one_case("one"));
  dir.expect(0, "ln -s nobody@host '.#a.case.toml'; ln -s gone libx.so; tilesim check .");
  dir.expect(2, "tilesim check . --case one --case two", "no case is named 'two'");
  dir.expect(2, "tilesim check . --profile all,a6", "a6");
  dir.expect(2, "tilesim golden --profile a5 --suite smoke --op all,tnone -o g", "tnone");
  dir.expect(1,
             "mkdir b; cp k.pto x.csv b; cp wrong.csv b/right.csv; ln -s ../a.case.toml b; tilesim check "
             "a.case.toml b",
             "2 passed, 2 failed");
  dir.expect(2, "ln -s /unmounted more-1.0; tilesim check .", "this link leads nowhere");
}

TEST_CASE("an update of one file spares the goldens of the cases beside it", "[cli]") {
  const Workspace dir;
  dir.write("a.case.toml",
            "format = 1\n" + one_case("new", "origin = 'simulator'\nexpect.idx = 'wrong.csv'"));
  dir.write("b.case.toml",
            "format = 1\n" + one_case("board", "origin = 'hardware'\nexpect.idx = 'wrong.csv'"));
  dir.expect(2, "tilesim check a.case.toml --update", "board on a2a3 uses too");
  CHECK(dir.read("wrong.csv") == "1,0,1\n");
  dir.expect(0, "rm b.case.toml; tilesim check a.case.toml --update");
}

TEST_CASE("a case that cannot be updated or compared says why", "[cli]") {
  const Workspace dir;
  const auto check = [&](const std::string& rest, const std::string& part) {
    dir.write("a.case.toml", "format = 1\n" + one_case("one", rest));
    dir.expect(2, "tilesim check . --update", part);
  };
  check("origin = 'simulator'\nexpect = { idx = 'new.csv', src = 'new.dat' }", "no data format '.dat'");
  check("origin = 'simulator'\nexpect.idz = 'new.csv'", "cannot be written while the run has this error");
  check("diagnostics = ['bad-input']\nin.idx = 'lost.npy'", "the input for %idx is missing");
  check("diagnostics = ['bad-input']\nub_in = 'lost.bin'", "the image of the UB is missing");
  check("diagnostics = ['unsupported']\nub_expect = 'x.csv'", "never compared");
  check("max_steps = 1\nexpect.idx = 'right.csv'", "the case's key max_steps");
  CHECK_FALSE(dir.has("new.csv"));
}

TEST_CASE("an update keeps the rows of a pointer's golden", "[cli]") {
  const Workspace dir;
  dir.write("y.csv", "0,0\n0,0\n");
  dir.write("a.case.toml", fmt::format("format = 1\n[[case]]\nname = 'a'\ntrace = '{}'\nprofiles = "
                                       "['a5']\norigin = 'simulator'\nin.x = 'x.csv'\nexpect.y = 'y.csv'\n",
                                       (support::source_dir() / "traces/debugging/chunk_sums.pto").string()));
  dir.expect(0, "seq 100 >x.csv; tilesim check . --update", "4 of 4 values changed");
  CHECK(std::ranges::count(dir.read("y.csv"), '\n') == 2);
}

}  // namespace cli_test
