#include <regex>

#include "support/drawn.hpp"

namespace footprints_test {

using namespace tilesim;

RangeSet bytes_with(const Footprint& footprint, std::initializer_list<Use> uses) {
  RangeSet bytes;
  for (const Access& access : footprint.accesses) {
    if (access.tile != nullptr && std::ranges::count(uses, access.use) > 0)
      for_each_run(access, [&](Range run) { bytes.assign(run); });
  }
  return bytes;
}

bool includes(const RangeSet& all, const RangeSet& part) {
  return std::ranges::all_of(part.ranges(), [&](Range range) { return all.covers(range); });
}

TEST_CASE("each footprint is what its body really reads and writes", "[footprints]") {
  std::set<std::string> seen;
  const auto observe = [&](const Footprint& footprint, const Touches& touches, const device::Issued&) {
    seen.emplace(footprint.op);
    REQUIRE(includes(touches.writes, bytes_with(footprint, {Use::write})));
    REQUIRE(includes(bytes_with(footprint, {Use::write, Use::clobber}), touches.writes));
    REQUIRE(includes(touches.reads, bytes_with(footprint, {Use::read, Use::carry})));
    REQUIRE(includes(bytes_with(footprint, {Use::read, Use::peek, Use::carry, Use::write, Use::clobber}),
                     touches.reads));
  };
  const auto run = [&](const oracle::Case& drawn) {
    REQUIRE(support::run_drawn(drawn, support::run_of(drawn), {nullptr, observe}).finished);
  };
  support::for_each_drawn(50000, 60, run);
  support::for_each_mx_case(run);

  oracle::Case scalars;
  scalars.profile = "a5";
  scalars.inputs["p"] = Bytes(16);
  scalars.trace = R"(
    .arg %p : !pto.ptr<i32>
    .const %c3 = 3 : index
    %x = pto.load_scalar %p[%c3] : !pto.ptr<i32> -> i32
    pto.tsetval ins(%c3, %x : index, i32) outs(%t : !pto.tile<1x8xi32>)
    %y = pto.tgetval ins(%t, %c3 : !pto.tile<1x8xi32>, index) outs : i32
    pto.store_scalar %y, %p[%c3] : !pto.ptr<i32>, i32)";
  support::run_drawn(scalars, support::run_of(scalars), {nullptr, observe});
  // The oracle of the cube unit compares which bytes its instructions write.
  for (const auto& instruction : isa::instructions())
    CHECK((instruction->lays_matrices || seen.contains(std::string(instruction->name))));
}

TEST_CASE("a run with no hazard and no undefined output does not depend on what unwritten UB holds",
          "[footprints]") {
  int clean = 0;
  int caught = 0;
  support::for_each_drawn(60000, 60, [&](const oracle::Case& drawn) {
    // Only the bytes up to a point inside one of the accesses start out written.
    std::vector<Range> hulls;
    const auto observe = [&](const Footprint& footprint, const Touches&, const device::Issued&) {
      for (const Access& access : footprint.accesses)
        hulls.push_back(access.tile != nullptr ? access.bytes.hull() : Range{0, 1});
    };
    const support::Ids ids =
        support::ids_of(support::run_drawn(drawn, support::run_of(drawn), {.observer = observe}).diagnostics);
    // These say that an instruction reads what it was not meant to.
    if (hulls.empty() || ids.contains("shape-mismatch") || ids.contains("device-quirk")) return;
    const Range chosen = hulls[drawn.seed % hulls.size()];
    const Int written =
        drawn.seed % 3 == 0 ? chosen.end : chosen.end - 1 - static_cast<Int>(drawn.seed) % chosen.size();
    const auto run_with = [&](std::uint8_t fill) {
      Run run = support::run_of(drawn);
      run.ub_image = run.ub_image.first(written);
      run.ub_fill = fill;
      return support::run_drawn(drawn, run);
    };
    const Result first = run_with(0x00);
    const bool is_clean =
        status_of(first.diagnostics) == Status::pass &&
        !support::ids_of(first.diagnostics).contains("undefined-output") &&
        std::ranges::all_of(first.outputs, [](const Output& output) { return output.undefined.empty(); });
    ++(is_clean ? clean : caught);
    if (is_clean)
      REQUIRE((support::same_outputs(first, run_with(0x7B)) && support::same_outputs(first, run_with(0xFF))));
  });
  CHECK(clean > 100);
  CHECK(caught > 100);
}

TEST_CASE("a tmp that tilesim places has room for what is written, though the extents are computed",
          "[footprints]") {
  const std::regex address(R"( addr = %\w+)");
  const std::regex constant(R"((%\w+)( = arith.constant \d+ : index))");
  std::set<std::string> used_tmp;
  const auto observe = [&](const Footprint& footprint, const Touches&, const device::Issued&) {
    for (const Access& access : footprint.accesses) {
      if (access.tile != nullptr && access.tile->owns_what_it_uses && access.writes())
        used_tmp.emplace(footprint.op);
    }
  };
  support::for_each_drawn(70000, 40, [&](oracle::Case drawn) {
    if (!support::contains(drawn.trace, "%tmp")) return;
    drawn.trace = std::regex_replace(std::regex_replace(drawn.trace, address, ""), constant,
                                     "$1_$2\n$1 = arith.maxsi $1_, $1_ : index");
    // The interpreter throws if there was too little room.
    REQUIRE_NOTHROW(support::run_drawn(drawn, support::run_of(drawn), {.observer = observe}));
  });
  CAPTURE(used_tmp);
  for (const char* name : {"tcolargmax", "trowsum", "tsort32", "tmrgsort", "tquant"})
    CHECK(used_tmp.contains(name));
}

}  // namespace footprints_test
