// Takes correct pipelines, removes some synchronisation, and does to the text what the findings advise.
#include <regex>

#include "base/text.hpp"
#include "interleavings/dice.hpp"
#include "oracle/cases.hpp"
#include "support/traces.hpp"

namespace interleavings::advice_test {

using namespace tilesim;

struct Line {
  std::string text;
  std::string group = {};  ///< The ops of one flag, or one barrier.
  std::string part = {};   ///< Of a flag: `first sets`, `set`, `wait` or `last waits`.
};

using Lines = std::vector<Line>;

/// Loads, computes and stores in a loop, through one to three buffers of each kind.
class Pipeline {
 public:
  Pipeline(Dice& dice, bool needs_barriers)
      : slots_(1 + dice.below(3)), is_dynamic_(slots_ > 1 || dice.one_in(2)) {
    add("!t = !pto.tile_buf<vec, 1x8xf32>");
    add("!v = !pto.partition_tensor_view<1x8xf32>");
    add("func.func @k(%x: !pto.ptr<f32>, %y: !pto.ptr<f32>) {");
    for (const int number : {0, 1, 2, 3, 8, 32, 128, 256})
      add(fmt::format("%c{0} = arith.constant {0} : index", number));
    add(fmt::format("%n = arith.constant {} : index", slots_ + 2 + dice.below(4)));
    for (const char* name : {"x", "y"})
      add(
          fmt::format("%{0}s = pto.make_tensor_view %{0}, shape = [%n, %c8], strides = [%c8, %c1] : "
                      "!pto.tensor_view<?x8xf32>",
                      name));
    around_loop("set", "first sets");
    add("scf.for %i = %c0 to %n step %c1 {");
    add(fmt::format("%slot = arith.remsi %i, %c{} : index", slots_));
    add("%offset = arith.muli %slot, %c32 : index");
    for (const auto& [name, base] : {std::pair("in", 0), {"out", 128}}) {
      add(fmt::format("%{}_at = arith.addi %offset, %c{} : index", name, base));
      add(fmt::format("%{0}_64 = arith.index_cast %{0}_at : index to i64", name));
      add(fmt::format("%{0} = pto.alloc_tile addr = %{0}_64 : !t", name));
    }
    for (const char* name : {"x", "y"})
      add(
          fmt::format("%{0}p = pto.partition_view %{0}s, offsets = [%i, %c0], sizes = [%c1, %c8] : "
                      "!pto.tensor_view<?x8xf32>",
                      name));
    flag("wait", "V", "MTE2");
    add("pto.tload ins(%xp : !v) outs(%in : !t)");
    flag("set", "MTE2", "V");
    flag("wait", "MTE2", "V");
    flag("wait", "MTE3", "V");
    compute(dice, needs_barriers);
    flag("set", "V", "MTE2");
    flag("set", "V", "MTE3");
    flag("wait", "V", "MTE3");
    add("pto.tstore ins(%out : !t) outs(%yp : !v)");
    flag("set", "MTE3", "V");
    add("}");
    around_loop("wait", "last waits");
    add("return");
    add("}");
  }

  Lines lines;

 private:
  void add(std::string text) { lines.push_back({std::move(text)}); }

  void flag(const char* op, const std::string& from, const std::string& to) {
    lines.push_back({is_dynamic_
                         ? fmt::format("pto.{}_flag_dyn [<PIPE_{}>, <PIPE_{}>, %slot]", op, from, to)
                         : fmt::format("pto.{}_flag[<PIPE_{}>, <PIPE_{}>, <EVENT_ID0>]", op, from, to),
                     from + to, op});
  }

  void around_loop(const char* op, const char* part) {
    for (const auto& [from, to] : {std::pair<std::string, std::string>("V", "MTE2"), {"MTE3", "V"}}) {
      for (int id = 0; id < slots_; ++id)
        lines.push_back({fmt::format("pto.{}_flag[<PIPE_{}>, <PIPE_{}>, <EVENT_ID{}>]", op, from, to, id),
                         from + to, part});
    }
  }

  void compute(Dice& dice, bool needs_barriers) {
    const bool has_inner_loop = dice.one_in(3);
    if (has_inner_loop) add("scf.for %j = %c0 to %c2 step %c1 {");
    for (int step = 0, steps = 1 + dice.below(3); step < steps; ++step) {
      if (needs_barriers && (step > 0 || has_inner_loop))
        lines.push_back({"pto.barrier <PIPE_V>", fmt::format("barrier {}", step)});
      add(fmt::format("pto.tmax ins(%in, %{} : !t, !t) outs(%out : !t)", step == 0 ? "in" : "out"));
    }
    if (has_inner_loop) add("}");
  }

  int slots_;
  bool is_dynamic_;
};

std::string text_of(const Lines& lines) {
  std::string text;
  for (const Line& line : lines) text += line.text + "\n";
  return text;
}

std::vector<Diagnostic> findings_of(const Lines& lines, const std::string& profile) {
  Run run;
  run.inputs["x"].generator = [](std::span<std::uint8_t> bytes, Int /*first*/, Shape /*grid*/) {
    std::ranges::fill(bytes, 0);
  };
  return Trace(text_of(lines)).kernel({.profile = profile}).run(run).diagnostics;
}

Lines following(const Lines& lines, const std::vector<Diagnostic>& findings) {
  static const std::regex advice("put (pto.*) before (this|the loop|the return)$");
  std::multimap<std::size_t, std::string> additions;
  for (const Diagnostic& finding : findings) {
    for (const std::string& note : finding.notes) {
      std::smatch match;
      if (!std::regex_search(note, match, advice)) continue;
      const std::string place = match[2] == "the loop" ? "scf.for" : "return";
      const auto named =
          std::ranges::find_if(lines, [&](const Line& line) { return line.text.starts_with(place); });
      for (const std::string& op : split(std::regex_replace(match[1].str(), std::regex(" and "), "\n"), '\n'))
        additions.emplace(match[2] == "this" ? finding.line - 1 : named - lines.begin(), op);
    }
  }
  Lines mended;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (auto [added, end] = additions.equal_range(i); added != end; ++added)
      mended.push_back({added->second});
    mended.push_back(lines[i]);
  }
  return mended;
}

TEST_CASE("advice on synchronisation, once followed, leaves a clean kernel", "[interleavings]") {
  std::map<std::string, int> seen;
  for (int seed = 1; seed <= oracle::scaled(400); ++seed) {
    Dice dice(seed);
    const std::string profile = dice.pick({"a2a3", "a5"});
    Lines lines = Pipeline(dice, profile == "a2a3").lines;
    INFO("seed " << seed << " on " << profile);
    REQUIRE(support::text_of(findings_of(lines, profile)).empty());

    Line victim;
    while (victim.group.empty()) victim = lines[dice.below(lines.size())];
    // Where a lone set is missing, only the author knows its place.
    const bool takes_all = victim.part == "set" || dice.one_in(2);
    std::erase_if(lines, [&](const Line& line) {
      return line.group == victim.group && (takes_all || line.part == victim.part);
    });
    const std::vector<Diagnostic> findings = findings_of(lines, profile);
    INFO(text_of(lines) << support::text_of(findings));
    REQUIRE(!findings.empty());
    // A wait that is missing before an inner loop cannot be put before the op that races.
    const bool lacks_outer_wait = !takes_all && victim.part == "wait" && victim.group != "VMTE2" &&
                                  victim.group != "VMTE3" && support::contains(text_of(lines), "%j");
    if (lacks_outer_wait) continue;
    CHECK(findings.size() == 1);
    CHECK(support::text_of(findings_of(following(lines, findings), profile)).empty());
    ++seen[findings[0].id + (support::contains(findings[0].notes.back(), "_dyn") ? " dyn" : "")];
  }
  for (const char* kind : {"sync-race", "sync-race dyn", "sync-deadlock", "flag-left-set"})
    CHECK(seen[kind] > 5);
}

}  // namespace interleavings::advice_test
