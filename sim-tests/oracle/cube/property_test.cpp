// The simulator against the model of the cube: a random kernel must leave the same bytes, marks and findings.
// TILESIM_ORACLE_SEED picks a single seed, and then a failure also shows the kernel.
#include <fmt/format.h>

#include <cstdlib>

#include "oracle/cases.hpp"
#include "oracle/cube/compare.hpp"
#include "oracle/cube/draw/drawing.hpp"
#include "support/catch.hpp"

namespace oracle::cube::property_test {

constexpr int kDraws = 500;

/// Adds each text that the pattern gives when its `{}` is one of the words.
void add_each(std::vector<std::string>& forms, const char* pattern, const std::vector<std::string>& words) {
  for (const std::string& word : words) forms.push_back(fmt::format(fmt::runtime(pattern), word));
}

/// What the draws must reach on a chip, so that the test cannot pass by drawing only the common forms.
std::vector<std::string> forms_to_reach(bool is_a5) {
  std::vector<std::string> forms = {"padded burst",
                                    "view unlike the region",
                                    "texpands",
                                    "tfillpad",
                                    "tfillpad with compact=3",
                                    "empty product",
                                    "short pitch in right",
                                    "tmov of i64 to scaling",
                                    "exact i8 sum"};
  const std::vector<std::string> movers = {"tmov", "textract", "compact", "i8", "f16", "bf16", "f32"};
  const std::vector<std::string> drains = {"tstore", "tmov", "tinsert", "textract"};
  add_each(forms, "tload {}", {"nd to nz", "dn to zn", "nd to nd", "dn to dn", "nz to nz"});
  for (const char* move :
       {"{} straight to left", "{} crossed to left", "{} straight to right", "{} crossed to right"}) {
    add_each(forms, move, movers);
  }
  add_each(forms, "{} of a row to left", {"tmov", "textract"});
  add_each(forms, "tmov of {} to bias", {"i32", "f32", "f16"});
  for (const char* product : {"tmatmul{}", "tgemv{}"}) add_each(forms, product, {"", ".acc", ".bias"});
  for (const char* sum : {"exact {} sum", "approximate {} sum"}) add_each(forms, sum, {"f16", "bf16", "f32"});
  for (const char* way : {"{} of acc to nz", "{} with relu", "{} with a word", "{} with a scaling tile"}) {
    add_each(forms, way, drains);
  }
  forms.emplace_back("tstore of acc to nd");
  add_each(forms, "plain {}", {"f32 to f32", "f32 to f16", "f32 to bf16", "i32 to i32"});
  add_each(forms, "quantised {}", {"f32 to i8", "f32 to u8", "i32 to i8", "i32 to u8", "i32 to f16"});
  add_each(forms, "atomic {}", {"i8", "i32", "f16", "bf16", "f32"});
  add_each(forms, "pitch-mismatch in {}", {"mat", "left", "right", "acc"});
  add_each(forms, "{}", {"uninit-read", "undefined-output", "undefined-output (note)", "saturating mode"});
  if (is_a5) {
    add_each(forms, "{}", {"tload dn to nz", "short pitch in left", "tmov of bf16 to bias"});
    add_each(forms, "quantised {}", {"f32 to f16", "f32 to bf16", "f32 to f32", "i32 to bf16"});
    add_each(forms, "tmov of acc to {}", {"nd", "dn", "acc"});
  } else {
    add_each(forms, "tstore of mat {}", {"nd", "dn", "nz"});
  }
  return forms;
}

struct Coverage {
  std::array<std::set<std::string>, 2> forms;  ///< On a2a3 and on a5.
  int without_findings = 0;

  void count(const Core& core) {
    std::set<std::string>& reached = forms[core.chip.is_a5];
    reached.insert(core.forms.begin(), core.forms.end());
    for (const auto& [id, line] : core.demanded) reached.insert(id);
    if (core.chip.saturate) reached.insert("saturating mode");
    without_findings += core.demanded.empty();
  }

  std::string missing() const {
    std::string text;
    for (const bool is_a5 : {false, true}) {
      for (const std::string& form : forms_to_reach(is_a5)) {
        if (!forms[is_a5].contains(form)) text += Chip{is_a5}.profile() + ": " + form + "\n";
      }
    }
    return text;
  }
};

void check_seed(std::uint64_t seed) {
  const Script script = draw_kernel(seed);
  const Differences found = differences(script, simulate(script));
  INFO(script.text() << "on " << script.chip().profile() << (script.chip().saturate ? ", saturating" : "")
                     << '\n'
                     << text_of(found));
  CHECK(found.empty());
}

void check_draws(int draws) {
  Coverage coverage;
  // Each kind of difference fails once, so that a common one cannot bury a rare one.
  std::map<std::string, std::vector<std::string>> examples;
  for (int seed = 0; seed < draws; ++seed) {
    INFO("TILESIM_ORACLE_SEED=" << seed);
    const Script script = draw_kernel(seed);
    coverage.count(script.core());
    for (const auto& [kind, example] : differences(script, simulate(script))) {
      examples[kind].push_back(fmt::format("TILESIM_ORACLE_SEED={}: {}", seed, example));
    }
  }
  for (const auto& [kind, list] : examples) {
    FAIL_CHECK(fmt::format("{}, in {} of {} kernels\n{}", kind, list.size(), draws, list.front()));
  }
  // A run that was scaled down cannot reach the rare forms.
  if (draws < kDraws) return;
  const std::string missing = coverage.missing();
  INFO(missing);
  CHECK(missing.empty());
  CHECK(coverage.without_findings > draws / 4);
}

TEST_CASE("random cube kernels agree with the oracle", "[oracle][cube]") {
  if (const char* seed = std::getenv("TILESIM_ORACLE_SEED")) {  // NOLINT(concurrency-mt-unsafe)
    check_seed(std::stoull(seed));
  } else {
    check_draws(scaled(kDraws));
  }
}

}  // namespace oracle::cube::property_test
