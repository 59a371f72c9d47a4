// The findings on the cube unit, and that their advice works.
#include <regex>

#include "base/text.hpp"
#include "support/matmul.hpp"

namespace cube_checks_test {

using namespace tilesim;
using support::always;
using support::contains;
using support::Ids;
using support::Matmul;

double a_at(Int row, Int col) { return static_cast<double>((7 * row + 3 * col) % 11 - 5); }
double b_at(Int row, Int col) { return static_cast<double>((5 * row + col) % 13 - 6); }

Result run(const std::string& profile, const std::string& trace, Sync sync = Sync::by_trace) {
  return support::run_on_numbers({.profile = profile}, trace, {{"a", a_at}, {"b", b_at}}, {.sync = sync});
}

Ids complaints(const Result& result) { return support::ids_of(support::without_notes(result.diagnostics)); }

bool is_textbook(const Matmul& kernel, const Result& result) {
  const std::vector<float> got = support::values_of<float>(result.outputs.at(0));
  for (Int i = 0; i < length(got); ++i) {
    double sum = 0;
    for (Int k = 0; k < kernel.left.valid.cols; ++k)
      sum += a_at(i / kernel.acc.valid.cols, k) * b_at(k, i % kernel.acc.valid.cols);
    if (got[i] != sum) return false;
  }
  return true;
}

TEST_CASE("a product is wrong exactly if a pitch is reported, and is right once the advice is followed") {
  const std::string profile = GENERATE("a2a3", "a5");
  const std::regex advice(R"(give %(\w+), declared at line \d+, (compact=1|(\d+) physical (rows|columns)))");
  int wrong = 0;
  for (int variant = 0; variant < 128; ++variant) {
    const auto extent = [&](int bit) -> Int { return (variant >> bit & 1) != 0 ? 64 : 32; };
    const Int m = 20;
    const Int k = 27;
    const Int n = 30;
    Matmul kernel = {"f16",
                     {"left", {extent(0), extent(1)}, {m, k}, extent(5) == 64},
                     {"right", {extent(2), extent(3)}, {k, n}, extent(6) == 64},
                     {"acc", {extent(4), 32}, {m, n}}};
    Result result = run(profile, kernel.text());
    INFO(kernel.text() << support::text_of(result.diagnostics));
    REQUIRE(is_textbook(kernel, result) != complaints(result).contains("pitch-mismatch"));
    wrong += result.status == Status::pass ? 0 : 1;
    for (int round = 0; round < 3 && result.status != Status::pass; ++round) {
      const std::string text = support::text_of(result.diagnostics);
      std::smatch match;
      REQUIRE(std::regex_search(text, match, advice));
      support::Boxes& tile = match[1] == "left"    ? kernel.left
                             : match[1] == "right" ? kernel.right
                                                   : kernel.acc;
      tile.is_compact |= match[2] == "compact=1";
      if (match[3].matched)
        (match[4] == "rows" ? tile.physical.rows : tile.physical.cols) = std::stoi(match[3]);
      result = run(profile, kernel.text());
    }
    CHECK(complaints(result).empty());
    CHECK(is_textbook(kernel, result));
  }
  CHECK((wrong > 40 && wrong < 110));
}

TEST_CASE("pitch-mismatch names the writer, the reader and both pitches") {
  const Matmul kernel = {.right = {"right", {16, 64}}, .acc = {"acc", {32, 64}, {16, 64}}};
  CHECK(contains(
      support::text_of(run("a5", kernel.text()).diagnostics),
      "tstore reads %acc (as src) with a pitch of 32 rows (2048 bytes), but tmatmul at line 13 wrote it with "
      "one of 16 rows (1024 bytes)"));
}

TEST_CASE("the advice on each race of the chain mends it") {
  const std::string profile = GENERATE("a2a3", "a5");
  const std::string add = "pto.tmatmul.acc ins(%acc, %left, %right : !acc, !left, !right) outs(%acc : !acc)";
  Matmul kernel;
  kernel.product += "\n" + add + "\npto.tmov ins(%b_mat : !b_mat) outs(%right : !right)\n" + add;
  kernel.store += "\n" + Matmul().product;
  std::vector<std::string> lines = split(kernel.text(), '\n');
  std::set<std::string> added;
  const std::regex op(R"(pto\.(set_flag|wait_flag)\[[^\]]*\]|pto\.barrier <\w+>)");
  for (int round = 0;; ++round) {
    const Result result = run(profile, join(lines, "\n"), Sync::manual);
    INFO(join(lines, "\n") << support::text_of(result.diagnostics));
    const std::vector<Diagnostic> found = support::without_notes(result.diagnostics);
    if (found.empty()) break;
    REQUIRE((round < 12 && found[0].id == "sync-race"));
    const std::string notes = join(found[0].notes, " ");
    auto at = lines.begin() + found[0].line - 1;
    for (std::sregex_iterator each(notes.begin(), notes.end(), op); each != std::sregex_iterator(); ++each)
      at = lines.insert(at, *added.insert(each->str()).first) + 1;
  }
  for (const char* pair :
       {"MTE2>, <PIPE_MTE1", "MTE1>, <PIPE_M>", "M>, <PIPE_MTE1", "M>, <PIPE_FIX", "FIX>, <PIPE_M>"})
    CHECK(contains(join(lines), pair));
  // Only a2a3 lets small matmuls overtake each other.
  CHECK(added.contains("pto.barrier <PIPE_M>") == (profile == "a2a3"));
}

TEST_CASE("phases order M and FIX, and a wait that nothing answers is a deadlock") {
  const auto flag = [](const char* from, const char* to) {
    return fmt::format(
        "pto.set_flag[<PIPE_{0}>, <PIPE_{1}>, <EVENT_ID0>]\n"
        "pto.wait_flag[<PIPE_{0}>, <PIPE_{1}>, <EVENT_ID0>]\n",
        from, to);
  };
  const auto found_with = [&](const std::string& of_product, const std::string& of_store, int times = 1) {
    Matmul kernel;
    const std::string both = kernel.product + " {accPhase = #pto<acc_phase " + of_product + ">}\n" +
                             kernel.store + " {stPhase = #pto<st_phase " + of_store + ">}\n";
    kernel.product = flag("MTE1", "M") + both;
    kernel.store = times == 2 ? "pto.barrier <PIPE_FIX>\n" + both : "";
    std::string text = kernel.text();
    text.insert(text.find("pto.tmov"), flag("MTE2", "MTE1"));
    return complaints(run("a5", text));
  };
  CHECK(found_with("final", "final", 2).empty());
  CHECK(found_with("unspecified", "unspecified") == Ids{"sync-race"});
  CHECK(found_with("partial", "final").contains("sync-deadlock"));
  CHECK(found_with("final", "partial") == Ids{"flag-left-set"});
  CHECK(found_with("final", "partial", 2).contains("sync-deadlock"));
}

TEST_CASE("padding is a note, a box that no matmul wrote a warning, and a sum without a start an error") {
  const auto undefined_output = [](const Matmul& kernel) {
    const Result result = run("a5", kernel.text());
    INFO(support::text_of(result.diagnostics));
    REQUIRE(support::ids_of(result.diagnostics) == Ids{"undefined-output"});
    return result.diagnostics[0].severity;
  };
  CHECK(undefined_output({.left = {"left", {16, 16}, {3, 16}}}) == Severity::note);
  CHECK(undefined_output({.acc = {"acc", {16, 32}}}) == Severity::warning);
  const Matmul no_start = {.product =
                               "%acc = pto.alloc_tile : !acc\npto.tmatmul.acc ins(%acc, %left, %right : "
                               "!acc, !left, !right) outs(%acc : !acc)"};
  CHECK(complaints(run("a2a3", no_start.text())).contains("uninit-read"));
  // The product takes 16 rows of b, of which 8 were loaded.
  CHECK(
      complaints(run("a2a3", Matmul{.right = {"right", {16, 16}, {8, 16}}}.text())).contains("uninit-read"));
}

TEST_CASE("each memory of the cube core has its own end and its own alignment") {
  const auto at = [](const char* tile, Int address) {
    std::string text = Matmul().text();
    return text.insert(
        text.find("pto.tload"),
        fmt::format(".const %at = {} : i64\n%{} = pto.alloc_tile addr = %at : !{}\n", address, tile, tile));
  };
  for (const auto& [tile, kib, alignment] : std::to_array<std::tuple<const char*, Int, Int>>(
           {{"a_mat", 512, 32}, {"left", 64, 512}, {"right", 64, 512}, {"acc", 128, 1024}})) {
    INFO(tile);
    CHECK(run("a2a3", at(tile, kib * 1024 - 1024)).status == Status::pass);
    CHECK(complaints(run("a2a3", at(tile, kib * 1024 - 1024 + alignment))) == Ids{"out-of-range"});
    CHECK(complaints(run("a2a3", at(tile, 8192 + alignment / 2))) == Ids{"misaligned"});
  }
  CHECK(run("a5", at("acc", Int{255} * 1024)).status == Status::pass);
}

}  // namespace cube_checks_test
