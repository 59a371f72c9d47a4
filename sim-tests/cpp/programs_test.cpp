// The programs were written from the API's description alone, and check their own results.

#include "cpp/compiler.hpp"

namespace cpp_test {

std::size_t count_of(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST_CASE("kernels in every style of the API pass their own tests, and their recordings replay", "[cpp]") {
  const std::string name =
      GENERATE("types", "instructions", "movement", "sync", "launches", "auto_mode", "cube");
  const Workspace work;
  work.expect(0, fmt::format("tilesim-c++ -Wall -Wextra -Wno-literal-conversion -Werror -pthread {} "
                             "\"$programs/{}.cpp\" -o test",
                             name == "auto_mode" ? "--cce-pto-auto-enable" : "", name));
  work.expect(0, "TEST_PROFILE=a2a3 TILESIM_OPTIONS='--profile a2a3' ./test");
  const std::string printed =
      work.expect(0, "TEST_PROFILE=a5 TILESIM_OPTIONS='--profile a5 --record saved' ./test");
  INFO(printed);
  CHECK_FALSE(contains(printed, "cannot reproduce"));
  if (name == "launches") work.expect(0, "rm -r saved/00[1-9]* saved/0[1-9]*");
  work.expect(0, "tilesim check --strict saved", name == "cube" ? "a2a3" : "kirinX90");
}

TEST_CASE("each mistake is found at its line, and sets the exit code", "[cpp]") {
  const Workspace work;
  work.expect(
      0, "cp \"$programs\"/{mistakes.cpp,*.hpp} . && tilesim-c++ mistakes.cpp -o test && mkdir elsewhere");
  const std::vector<MarkedLine> mistakes = marked_lines(work.read("mistakes.cpp"));
  for (const auto& [line, number, name, id, exit_code, profile] : mistakes) {
    const std::string printed = work.expect(
        exit_code, fmt::format("cd elsewhere; TILESIM_OPTIONS='--profile {} --json ../r.json' ../test {}",
                               profile, name));
    INFO(printed);
    CHECK(printed.starts_with(fmt::format("mistakes.cpp:{}:3: ", number)));
    CHECK(contains(printed, "[" + id + "]\n" + line.substr(0, 60)));
    const nlohmann::json found = work.json("r.json")["runs"][0]["diagnostics"];
    REQUIRE(found.size() == 1);
    CHECK(found[0]["id"] == id);
    CHECK(found[0]["line"] == number);
  }
  CHECK(mistakes.size() == 13);

  work.expect(1, "TILESIM_OPTIONS='--profile a2a3 --strict' ./test small-tmp", "tmp (declared at line");
  work.expect(0, "TILESIM_OPTIONS='--profile a2a3 --semantics manual' ./test small-tmp", "needs 256 bytes");
  work.expect(0, "TILESIM_OPTIONS='--profile a2a3 --log' ./test small-tmp", ": tcolargmax\n");
  work.expect(2, "TILESIM_OPTIONS='--profile a5' ./test past-buffer", "byte 288 of %arg0, which has 256");
  work.expect(9, "TILESIM_OPTIONS='--profile a5' ./test no-such-mistake");
  work.expect(2, "./test no-flag", "--cce-aicore-arch");
  work.expect(2, "TILESIM_OPTIONS='--profile all' ./test no-flag", "one profile");
  work.expect(2, "TILESIM_OPTIONS='--profile a5 --stritc --json bad.json' ./test no-flag", "--strict");
  CHECK(work.json("bad.json")["status"] == "invalid");
  work.expect(2, "TILESIM_OPTIONS='--profile a5 \\' ./test no-flag", "TILESIM_OPTIONS");
  work.expect(2, "TILESIM_OPTIONS=$(printf '%20000s') ./test no-flag", "[limit]");
  work.expect(1,
              "TILESIM_OPTIONS=$'--PROFILE=x' ./test no-flag; TILESIM_OPTIONS=$'--profile=A5\\r\\n\\t--json "
              "\"a b.json\"' ./test no-flag");
  CHECK(work.json("a b.json")["runs"][0]["profile"] == "a5");
  // A recording shows the mistake again, and does not pass with it.
  for (const auto& [name, exit_code, id] : {std::tuple("no-flag", 1, "[sync-race]"),
                                            {"never-set", 2, "[sync-deadlock]"},
                                            {"bad-type", 2, "[illegal-operand]"}}) {
    work.expect(
        exit_code,
        fmt::format("TILESIM_OPTIONS='--profile a2a3 --record {0}' ./test {0} 2>&1 | grep reproduce && "
                    "exit 9; tilesim check {0} --profile a2a3",
                    name),
        id);
  }
}

TEST_CASE("plain calls, repeated launches and the host's memory", "[cpp]") {
  const Workspace work;
  work.expect(0, "tilesim-c++ -D_DEBUG --cce-aicore-arch=dav-c220-vec \"$programs/hosts.cpp\" -o test");
  CHECK(work.expect(0, "./test plain").empty());
  CHECK(count_of(work.expect(1, "./test plain-race"), "[sync-race]") == 1);
  CHECK(count_of(work.expect(2, "./test plain-illegal"), "[illegal-operand]") == 1);
  CHECK(count_of(work.expect(1, "TILESIM_OPTIONS='--json r.json' ./test repeated"), "[sync-race]") == 1);
  CHECK(work.json("r.json")["runs"].size() == 3);
  CHECK(work.json("r.json")["runs"][2]["profile"] == "a2a3");
  work.expect(0, "./test host-memory", "the host's memory");
  work.expect(2, "./test astray", "of %arg0, which has 256");
  work.expect(2, "./test astray-beside-host", "of %arg0, which has 256");
  work.expect(2, "./test freed", "aclrtFree has released");
  work.expect(0, "./test halves && ./test idle-tmp");
  work.expect(0, "export TILESIM_OPTIONS=--strict; ./test struct && ./test long-chain && ./test short-tail");
  work.expect(1, "TILESIM_OPTIONS='--record racy' ./test long-loop; tilesim check racy --profile a2a3",
              "FAIL");
  work.expect(1, "./test stale", "[uninit-read]");
  work.expect(0, "./test stale-replaced");
  work.expect(2, "./test long-copy", "aclrtMemcpy: 260 bytes");
  work.expect(2, "./test no-blocks", "blocks, not 0");
  work.expect(2, "./test assertion", "PTO_ASSERT fails: never");
  work.expect(2, "./test matrix", "tmatmul on tiles in vec, vec, vec is not modelled");
  work.expect(
      0,
      "TILESIM_OPTIONS='--record saved' ./test custom-pad && tilesim check saved && cat saved/*/kernel.pto",
      "pad=7507804160");
  work.expect(1, "tilesim lint --strict saved/*/kernel.pto", "has no custom pads");
  work.expect(0, "TILESIM_OPTIONS='--record blocks' ./test blocks && tilesim check blocks", "5 passed");
}

TEST_CASE("what the API forbids does not compile, and says why", "[cpp]") {
  const std::vector<std::pair<std::string, std::string>> forbidden = {
      {"Tile<TileType::Vec, float, 0, 8> t;", "must be positive"},
      {"Vec<float, 2, 8, 3, 8> t;", "must not exceed the tile"},
      {"Vec<float, 2, 9> t;", "multiple of 32 bytes"},
      {"Tile<TileType::Vec, float, 16, 16, BLayout::RowMajor, 16, 16, SLayout::NoneBox, 64> t;",
       "fractal size"},
      {"Vec<float, 3, 8> t(1);", "exactly one dynamic extent"},
      {"Vec<float, 4, 8> t; t.SetValidRow(1);", "only dynamic valid rows"},
      {"pto::Shape<1, 1, 1, -1, -1> s(1);", "one value for each dynamic entry"},
      {"Vec<float, 5, 8> t; TASSIGN(t, 1.5);", "address is an integer"},
      {"Dense<float, 1, 8> g; int i; TASSIGN(g, &i);", "pointer to its element type"},
      {"Vec<float, 6, 8> t; TASSIGN<8>(t);", "address is a multiple of 32"},
      {"Vec<float, 7, 8> a; Vec<float, 1, 8> b; TRESHAPE(a, b);", "TRESHAPE keeps"},
      {"Vec<float, 8, 8> a, b; TFILLPAD(a, b);", "needs a pad"},
      {"Vec<float, 9, 8, 9, 8, PadValue::Max> a; Vec<float, 1, 8> b; TFILLPAD(a, b);",
       "equal physical shapes"},
      {"__VEC_SCOPE__ {}", "__VEC_SCOPE__ lies below the PTO API"}};
  std::string text = "#include \"tiles.hpp\"\nusing namespace pto;\n";
  for (std::size_t i = 0; i < forbidden.size(); ++i)
    text += fmt::format("void f{}() {{ {} }}\n", i, forbidden[i].first);
  const Workspace work;
  work.write("k.cpp", text);
  const std::string printed = work.expect(1, "tilesim-c++ -I\"$programs\" -c k.cpp");
  INFO(printed);
  for (const auto& [code, reason] : forbidden) CHECK(contains(printed, reason));
}

}  // namespace cpp_test
