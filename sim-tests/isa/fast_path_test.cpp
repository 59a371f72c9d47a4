#include "data/generators.hpp"
#include "support/drawn.hpp"

namespace fast_path_test {

using namespace tilesim;

TEST_CASE("on every SIMD target the fast path leaves the UB and the findings of the micro-ops") {
  std::set<std::string> hurried;
  const auto run_both_ways = [&](const oracle::Case& drawn) {
    const Result slow =
        support::run_drawn(drawn, support::run_of(drawn),
                           {nullptr, [](const Footprint&, const Touches&, const device::Issued& issued) {
                              REQUIRE((issued.effort.in_loops == 0 && !issued.took_fast_path));
                            }});
    for (const lanes::Loops* loops : lanes::supported_loops()) {
      INFO(loops->target);
      const Result fast = support::run_drawn(
          drawn, support::run_of(drawn),
          {loops, [&](const Footprint& footprint, const Touches&, const device::Issued& issued) {
             if (issued.effort.in_loops > 0 || issued.took_fast_path) hurried.emplace(footprint.op);
           }});
      REQUIRE((std::ranges::equal(fast.ub.bytes, slow.ub.bytes) && support::same_outputs(fast, slow)));
      REQUIRE(support::text_of(fast.diagnostics) == support::text_of(slow.diagnostics));
    }
  };
  support::for_each_drawn(70000, 30, run_both_ways);
  support::for_each_mx_case(run_both_ways);
  for (const auto& instruction : isa::instructions()) {
    INFO(instruction->name << " never ran in a vector loop");
    if (instruction->computes && instruction->name != "tsort32" && !lanes::supported_loops().empty())
      CHECK(hurried.contains(std::string(instruction->name)));
  }
}

TEST_CASE("no kind of data sends an instruction to the scalar definitions") {
  if (lanes::supported_loops().empty()) return support::skip("a processor with AVX2 or NEON");
  const std::string profile = GENERATE("a2a3", "a5");
  const Elem elem = GENERATE(Elem::f32, Elem::f16);
  const std::string data = GENERATE("normal", "edge", "ties", "zeros");
  const std::string trace = fmt::format(R"(
    !t = !pto.tile_buf<vec, 32x256x{0}>
    .arg %t : !t
    .const %k = 0.1 : {0}
    pto.tcolargmax ins(%t : !t) outs(%i : !pto.tile_buf<vec, 1x256xi32>)
    pto.tcolmax ins(%t : !t) outs(%m : !pto.tile_buf<vec, 1x256x{0}>)
    pto.trowargmax ins(%t : !t) outs(%r : !pto.tile_buf<vec, 32x8xi32, valid=32x1>)
    pto.tadds ins(%t, %k : !t, {0}) outs(%u : !t)
    pto.tmax ins(%t, %u : !t, !t) outs(%v : !t))",
                                        elem);
  Run run;
  run.inputs["t"].generator = data::make_generator(data, 1, elem);
  int calls = 0;
  const auto observe = [&](const Footprint& footprint, const Touches&, const device::Issued& issued) {
    INFO(footprint.op << " on " << profile << " with " << data << " " << name_of(elem));
    ++calls;
    CHECK((issued.took_fast_path || issued.effort.in_loops > 0));
    CHECK(issued.effort.by_definition <= 1024);
  };
  support::run_with(trace, {.profile = profile}, run, {.observer = observe});
  CHECK(calls == 5);
}

}  // namespace fast_path_test
