#include "cli/workspace.hpp"

namespace cli_test {

TEST_CASE("nothing passes emptily", "[cli]") {
  const Workspace dir;
  dir.write("empty.csv", "");
  dir.write("short.csv", "1\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "expects nothing"},
      {"expect = {}", "expects nothing"},
      {"expect.idx = 'none.bin'", "golden for %idx is missing"},
      {"expect.idx = 'none.bin'\ndiagnostics = ['bad-input']", "never compared"},
      {"expect.idx = 'empty.csv'", "is empty"},
      {"expect.idx = []", "is empty"},
      {"expect.idx = 'short.csv'", "wrong size"},
      {"expect.idx = [1, 0, 4294967296]", "does not fit"},
      {"expcet.idx = 'right.csv'", "c.case.toml:7:1: error: unknown key 'expcet'"},
      {"diagnostics = ['nan-ordr']", "did you mean 'nan-order'"},
      {"expect.idx = 'right.csv'\n[case.on.kirinX90]\nsaturate = true", "not among the case's profiles"},
      {"expect.idx = 'right.csv'\nmade_for = 'a5'", "made for the profile a5"},
      {"expect.idx = 'right.csv\n", "not valid TOML"},
  };
  for (const auto& [rest, says] : cases) {
    dir.write("c.case.toml", "format = 1\n" + one_case("one", rest));
    dir.expect(2, "tilesim check .", says);
  }
  dir.write("c.case.toml", "format = 2\n" + one_case("one"));
  dir.expect(2, "tilesim check .", "only format = 1");
  dir.write("c.case.toml", "format = 1\n" + one_case("one"));
  dir.expect(0, "tilesim check . --filter 'o*e' --profile a3", "PASS: 1 passed");
  dir.expect(2, "tilesim check . --filter two", "no case matches the filter two");
  dir.expect(2, "tilesim check . --profile kirinX90", "goldens for the profile kirinX90");
  dir.expect(2, "mkdir nothing; tilesim check nothing", "no *.case.toml");
}

TEST_CASE("listed diagnostics must appear, and unlisted errors fail", "[cli]") {
  const Workspace dir;
  dir.write("c.case.toml",
            "format = 1\n" + one_case("quiet", "diagnostics = ['nan-order']") +
                one_case("warns",
                         "expect.idx = [0, 0, 0]\non.a2a3 = { in.src = [[1, 1, 1], [nan, 0, 0]], expect.idx "
                         "= [1, 0, 0] }\non.a5.in.src = [[1, 1, 1], ['0x7FC00001', 0, 0]]"));
  dir.expect(1, "tilesim check . --filter quiet", "lists nan-order, which did not appear");
  dir.expect(0, "tilesim check . --filter warns 2>&1 >/dev/null", "note: in warns on a5");
  dir.expect(1, "tilesim check . --filter warns --strict");
}

TEST_CASE("one bad case does not stop the others, and its command reproduces it", "[cli]") {
  const Workspace dir;
  dir.write("a.case.toml", "not toml");
  dir.write("it's here.case.toml", "format = 1\n" + one_case("bad", "typo = 1") + one_case("good") +
                                       one_case("a ' $(touch pwned) b", "expect.idx = 'wrong.csv'"));
  dir.expect(2, "tilesim check . --jobs 1 --json one.json", "2 passed, 2 failed, 2 invalid");
  dir.expect(2, "tilesim check . --jobs 7 --json many.json");
  CHECK(dir.read("one.json") == dir.read("many.json"));
  const nlohmann::json commands = dir.json("one.json")["runs"].back()["reproduce"];
  REQUIRE(commands.size() == 2);
  for (const std::string command : commands) dir.expect(1, command, "[2]: got 0");
  CHECK(!dir.has("pwned"));
}

TEST_CASE("only --update rewrites goldens, and only the simulator's", "[cli]") {
  const Workspace dir;
  dir.write("mine.csv", "9,9,9\n");
  dir.write("c.case.toml", "format = 1\n" + one_case("sim", "origin = 'simulator'\nexpect.idx = 'mine.csv'") +
                               one_case("new", "origin = 'simulator'\nexpect.idx = 'new.npy'") +
                               one_case("board", "origin = 'hardware'\nexpect.idx = 'wrong.csv'"));
  dir.expect(2, "tilesim check .");
  CHECK(dir.read("mine.csv") == "9,9,9\n");
  dir.expect(1, "tilesim check . --update", "4 passed, 2 failed");
  CHECK((dir.read("mine.csv") == "1,0,0\n" && dir.read("wrong.csv") == "1,0,1\n"));

  dir.write("c.case.toml", "format = 1\n" +
                               one_case("sim", "origin = 'simulator'\nexpect.idx = 'wrong.csv'") +
                               one_case("board", "origin = 'hardware'\nexpect.idx = 'wrong.csv'"));
  dir.expect(2, "tilesim check . --update --filter sim", "board on a2a3 uses too");
  dir.expect(2, "echo 'typo = 1' >> c.case.toml; tilesim check . --update", "nothing was updated");
  dir.write(
      "c.case.toml",
      "format = 1\n" +
          one_case("sim", "origin = 'simulator'\nexpect.idx = 'wrong.csv'\non.a5.in.src = 'gen:diagonal'"));
  dir.expect(2, "tilesim check . --update", "their results differ");
  CHECK(dir.read("wrong.csv") == "1,0,1\n");
}

TEST_CASE("merged shards are one run, and nothing less merges", "[cli]") {
  const Workspace dir;
  dir.write("c.case.toml", "format = 1\n" + one_case("a") + one_case("b", "expect.idx = 'wrong.csv'") +
                               one_case("c") + one_case("d"));
  dir.expect(1,
             "for i in 1 2 3; do tilesim check . --shard $i/3 --json s$i.json; done; tilesim check . --json "
             "whole.json");
  dir.expect(1, "tilesim merge s3.json s1.json s2.json --json merged.json");
  CHECK(dir.read("merged.json") == dir.read("whole.json"));
  dir.expect(2, "tilesim merge s1.json s3.json", "a shard is missing: 2/3");
  dir.expect(2, "tilesim merge s1.json s2.json s3.json s2.json", "repeated");
  dir.expect(
      2,
      "tilesim check . --profile a5 --shard 2/3 --json other.json; tilesim merge s1.json other.json s3.json",
      "foreign");
  dir.expect(2, "tilesim merge whole.json", "not of a shard");
  dir.expect(2, "head -c 300 s1.json > cut.json; tilesim merge cut.json", "not valid JSON");
  dir.expect(2, "tilesim check . --shard 0/3", "from 1 to N");
}

}  // namespace cli_test
