// The cases of the cube unit's golden suite, which has each of its moves and modes, with random bounds on
// their inputs.
#include "bounds/blur.hpp"
#include "golden/folder.hpp"

namespace bounds_test {

Result run_blurred(const golden::GoldenCase& written, std::uint64_t seed, int number,
                   const lanes::Loops* loops) {
  Run run = {.with_results = true, .with_bounds = number == 0};
  for (const auto& [name, file] : written.entry.at("inputs").items()) {
    const std::string& content = written.files.at(file);
    const Blob copy = Blob::copy_of({reinterpret_cast<const std::uint8_t*>(content.data()), content.size()});
    run.inputs[name] = {.bytes = copy.view(), .owner = copy.owner()};
  }
  bool is_first = true;
  const auto on_call = [&](device::Core& core, const isa::Call& call) {
    if (std::exchange(is_first, false)) Blur(seed, number).apply_to_global_memory(core, call);
  };
  return support::run_with(written.files.at("kernel.pto"),
                           {written.record.profile, Semantics::device, written.entry.at("saturate")}, run,
                           {.loops = loops, .on_call = on_call});
}

TEST_CASE("no kernel of the cube unit leaves its bounds, and its vector loops give those of its definition",
          "[oracle][bounds]") {
  golden::Forms forms;
  for (const char* name : {"tmatmul", "tmatmul.acc", "tmatmul.bias", "tgemv", "tgemv.acc", "tgemv.bias"})
    forms.push_back(&isa::find_form(name));
  oracle::Random random(1);
  const Model model = {&find_profile(GENERATE("a2a3", "a5")), Semantics::device, GENERATE(false, true)};
  int cases = 0;
  int with_bounds = 0;
  for (const golden::Case& each : golden::suite_of(forms, model, 1, true)) {
    if (!random.percent(oracle::scaled(8)) || each.shape.rows * each.shape.cols * each.width > 1 << 17)
      continue;
    INFO(each.name << " on " << model.profile->name);
    const golden::GoldenCase written = golden::golden_of(each, each.name, false);
    if (written.record.status != Status::pass) continue;
    const std::uint64_t seed = random.bits();
    const Result bounded = run_blurred(written, seed, 0, lanes::best_loops());
    REQUIRE(bounded.finished);
    if (cases++ % 4 == 0)
      REQUIRE(std::ranges::equal(bounded.outputs, run_blurred(written, seed, 0, nullptr).outputs,
                                 have_same_bounds));
    int differing = 0;
    for (int number = 1; number <= 3; ++number) {
      const Result other = run_blurred(written, seed, number, lanes::best_loops());
      for (std::size_t i = 0; i < other.outputs.size(); ++i)
        differing += require_within(bounded.outputs[i], other.outputs[i]);
    }
    with_bounds += differing > 0 ? 1 : 0;
  }
  CHECK(3 * with_bounds > cases);
}

}  // namespace bounds_test
