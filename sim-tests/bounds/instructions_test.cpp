// Each instruction of the vector unit on the oracle's random cases, with random bounds on its operands.
// Whatever values within those it is given instead, every byte that it leaves must lie within its own bounds.
#include "bounds/blur.hpp"

namespace bounds_test {

struct Outcome {
  Result result;
  std::optional<ChipMemory> ub;
  RangeSet written;
};

Outcome run_blurred(const oracle::Case& drawn, int number, const lanes::Loops* loops) {
  Outcome outcome;
  Run run = support::run_of(drawn);
  run.with_bounds = number == 0;
  const auto on_call = [&](device::Core& core, isa::Call& call) {
    if (call.name() != drawn.mnemonic || outcome.ub) return;
    Blur(drawn.seed, number).apply(core, call);
    static_cast<void>(core.ub.marks());
    for (const Plane end : ends_of_bounds) static_cast<void>(core.ub.end(end));
    // The copy shares the planes.
    outcome.ub = core.ub;
    if (number == 0) core.ub.expect_marks({0, core.ub.size()});
  };
  const auto observer = [&](const Footprint& footprint, const Touches& /*touches*/,
                            const device::Issued& /*issued*/) {
    for (const Access& access : footprint.accesses) {
      if (access.writes() && !access.is_global())
        for_each_run(access, [&](Range bytes) { outcome.written.assign(bytes); });
    }
  };
  outcome.result = support::run_drawn(drawn, run, {loops, observer, on_call});
  return outcome;
}

/// The type in which the bounds of a marked byte are kept.
Elem elem_of_form(lanes::Form form) {
  for (const Elem elem : {Elem::f32, Elem::f16, Elem::u32, Elem::u16}) {
    if (lanes::form_of(elem) == form) return elem;
  }
  return Elem::u8;
}

/// Returns how many bounded elements differ, or fails at the first that leaves its bounds.
int require_within(ChipMemory& ub, const RangeSet& written, const std::uint8_t* other) {
  int differing = 0;
  for (const Range bytes : written.ranges()) {
    for (Int at = bytes.begin; at < bytes.end; ++at) {
      const lanes::Mark mark = ub.marks()[at];
      const lanes::Form form = lanes::form_in(mark);
      if (ub.image().data()[at] == other[at] || (mark != 0 && form == lanes::Form::none)) continue;
      const Elem elem = elem_of_form(form);
      const Int size = size_of(elem);
      const Int first = at / size * size;
      if (load_bits(ub.marks() + first, size) != low_bits(lanes::in_every_byte(mark), 8 * size)) continue;
      const Bits low = load_bits(ub.end(Plane::low) + first, size);
      const Bits high = load_bits(ub.end(Plane::high) + first, size);
      const Bits x = load_bits(other + first, size);
      const bool holds = form == lanes::Form::bits ? (x & low) == low && (x | high) == high
                         : is_float(elem)          ? lanes::rank_of(elem, low) <= lanes::rank_of(elem, x) &&
                                                lanes::rank_of(elem, x) <= lanes::rank_of(elem, high)
                                          : low_bits(x - low, 8 * size) <= low_bits(high - low, 8 * size);
      if (mark == 0 || !holds)
        FAIL(fmt::format("UB byte {} with mark {}: {:#x} against {:#x}, in {:#x} to {:#x}", first, mark, x,
                         load_bits(ub.image().data() + first, size), low, high));
      ++differing;
    }
  }
  return differing;
}

TEST_CASE("no instruction leaves its bounds, and its vector loops give those of its definition",
          "[oracle][bounds]") {
  std::map<std::string, int> differing;
  const auto check = [&](const oracle::Case& drawn) {
    // Changing the records of a merge would unsort its lists.
    if (drawn.may_have_hazard || drawn.mnemonic == "tmrgsort") return;
    Outcome bounded = run_blurred(drawn, 0, lanes::best_loops());
    if (!bounded.ub || bounded.result.status != Status::pass) return;
    const auto& all = lanes::supported_loops();
    const Outcome again = run_blurred(drawn, 0, all.size() > 1 && drawn.seed % 4 == 0 ? all.back() : nullptr);
    REQUIRE(std::ranges::equal(bounded.result.outputs, again.result.outputs, have_same_bounds));
    for (int number = 1; number <= 3; ++number) {
      INFO("run " << number);
      const Outcome other = run_blurred(drawn, number, lanes::best_loops());
      if (other.result.status != Status::pass) continue;
      differing[drawn.mnemonic] += require_within(*bounded.ub, other.written, other.result.ub.bytes.data());
      for (std::size_t i = 0; i < other.result.outputs.size(); ++i) {
        if (other.result.outputs[i].port.kind == Port::Kind::memory)
          require_within(bounded.result.outputs[i], other.result.outputs[i]);
      }
    }
  };
  support::for_each_drawn(90000, 12, check);
  support::for_each_mx_case(check);
  CHECK(differing.contains("tquant.mx"));
  // Bounds that are all unbounded would pass too.
  const Int with_bounds =
      std::ranges::count_if(differing, [](const auto& entry) { return entry.second > 0; });
  CHECK(with_bounds >= length(differing) * (oracle::scaled(4) >= 4 ? 3 : 2) / 4);
}

}  // namespace bounds_test
