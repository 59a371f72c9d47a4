// Gives the operands of a run random bounds, or else random values within the same bounds.
#pragma once

#include "numeric/comparison.hpp"
#include "oracle/random.hpp"
#include "support/drawn.hpp"

namespace bounds_test {

using namespace tilesim;

inline Bits of_rank(Elem elem, Int rank) {
  return is_float(elem) && rank < 0 ? format_of(elem).sign() | static_cast<Bits>(-1 - rank)
                                    : low_bits(static_cast<Bits>(rank), 8 * size_of(elem));
}

/// Draws the same bounds for each run of a case. Run 0 gets those, and each other one values within them.
class Blur {
 public:
  Blur(std::uint64_t seed, int run) : bounds_(seed), values_(seed + run), run_(run) {}

  void apply(device::Core& core, isa::Call& call) {
    start(core, call);
    RangeSet done;
    for (std::size_t i = 0; i < call.instruction->roles.size(); ++i) {
      const isa::Role& role = call.instruction->roles[i];
      isa::Operand& operand = call.operands[i];
      if (!call.has(i) || bounds_.percent(25)) continue;
      if (role.kind == isa::Kind::scalar) operand.shadow = change(operand.elem, operand.scalar);
      if (role.kind != isa::Kind::tile || (role.is_out && !call.instruction->reads_its_output)) continue;

      const Range bytes = common(operand.tile.window.hull(), {0, core.ub.size()});
      if (done.touches(bytes)) continue;
      done.assign(bytes);
      apply(core.ub, operand.tile.elem(), {bytes.begin, std::min(bytes.end, bytes.begin + most_bytes)});
    }
  }

  /// Call before a kernel's first instruction.
  void apply_to_global_memory(device::Core& core, const isa::Call& call) {
    start(core, call);
    for (GlobalBuffer& buffer : core.launch().memory.buffers) {
      if (bounds_.percent(70)) apply(buffer, buffer.elem(), {0, buffer.size()});
    }
  }

 private:
  static constexpr Int most_bytes = 2048;

  void start(device::Core& core, const isa::Call& call) {
    mark_ = core.launch().causes.mark_of(call, false);
    density_ = bounds_.pick({2, 30, 100});
    reach_ = bounds_.pick({1, 2, 40, 3000});
  }

  void apply(Memory& memory, Elem elem, Range bytes) {
    for (Int at = bytes.begin, size = size_of(elem); at < bytes.end; at += size) {
      if (!bounds_.percent(density_)) continue;
      Bits bits = load_bits(memory.image().data() + at, size);
      memory.set_shadow({at, at + size}, change(elem, bits));
      store_bits(memory.image().data() + at, size, bits);
    }
  }

  lanes::Shadow change(Elem elem, Bits& bits) {
    if (size_of(elem) > 4 || is_nan(elem, bits)) return {};
    const int most = is_float(elem) ? reach_ : std::min(reach_, 2);
    const Int low =
        std::max(lanes::rank_of(elem, bits) - bounds_.between(0, most), lanes::rank_of(elem, lowest(elem)));
    const Int high =
        std::min(lanes::rank_of(elem, bits) + bounds_.between(0, most), lanes::rank_of(elem, highest(elem)));
    if (run_ == 0) return lanes::shadow_of(elem, mark_, {of_rank(elem, low), of_rank(elem, high)});
    const Int between = low + values_.between(0, static_cast<int>(high - low));
    bits = of_rank(elem, run_ == 1 ? low : run_ == 2 ? high : values_.pick({low, high, between}));
    return {};
  }

  oracle::Random bounds_;
  oracle::Random values_;
  int run_;
  lanes::Mark mark_ = 0;
  int density_ = 0;
  int reach_ = 0;
};

/// Returns how many bounded elements differ, or fails at the first that leaves its bounds.
inline int require_within(const Output& bounded, const Output& other) {
  const Array values = array_of(other);
  const Array own = array_of(bounded);
  REQUIRE(bounded.bounds);
  const Ends ends(values.elem, bounded.bounds.value_or(Bounds()));
  RangeSet undefined;
  for (const Range bytes : bounded.undefined) undefined.assign(bytes);
  int differing = 0;
  for (Int i = 0, size = size_of(own.elem); i < values.count(); ++i) {
    if (ends.is_unbounded(i) || undefined.touches({i * size, (i + 1) * size})) continue;
    if (!ends.holds(i, values.at(i)))
      FAIL(fmt::format("element {} of {}: {:#x} against {:#x}, in {:#x} to {:#x}", i, other.port.name,
                       values.at(i), own.at(i), ends.low.at(i), ends.high.at(i)));
    differing += values.at(i) != own.at(i) ? 1 : 0;
  }
  return differing;
}

inline bool have_same_bounds(const Output& a, const Output& b) {
  return a.bounds && b.bounds && a.approximate == b.approximate &&
         std::ranges::equal(a.bounds->low, b.bounds->low) &&
         std::ranges::equal(a.bounds->high, b.bounds->high);
}

}  // namespace bounds_test
