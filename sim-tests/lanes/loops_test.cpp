// Each target's vector loops against the scalar definitions: the same bits, and no event missed.
#include <random>

#include "machine/vector_unit.hpp"
#include "oracle/cases.hpp"
#include "support/traces.hpp"

namespace loops_test {

using namespace tilesim;
using lanes::Op;

constexpr Int count = 4096;
constexpr Int part = 8 * count;

struct Trial {
  ChipMemory data = ChipMemory(3 * part, 0);
  bool saturates = false;
  lanes::Events watched = 0;
  std::optional<Assumption> denied;

  /// Edge values in one lane of three: exponents and fractions of all zeros or all ones.
  void draw(std::mt19937_64& random, Elem elem) {
    saturates = random() % 2 == 0;
    watched = random() % 2 == 0 ? lanes::event::optional : 0;
    const Int size = size_of(elem);
    const Bits top = Bits{1} << (8 * size - 1);
    const Bits unit = is_float(elem) ? format_of(elem).smallest_normal() : 4;
    const std::array<Bits, 7> edges = {0, 1, unit - 1, unit, top - unit - 1, top - unit, top - 1};
    for (Int at = 0; at < 2 * part; at += size) {
      const Bits bits = random();
      store_bits(data.image().data() + at, size,
                 random() % 3 == 0 ? edges.at(bits % 7) | (bits & top) : bits);
    }
  }

  template <typename Work>
  void compare(const Work& work) const {
    const auto outcome = [&](const lanes::Loops* loops) {
      ChipMemory ub(3 * part, 0);
      std::ranges::copy(data.image().view(), ub.image().data());
      VectorUnit unit(ub);
      unit.start({.model = {&find_profile("a5"), Semantics::device, saturates},
                  .watched = watched,
                  .denied = denied,
                  .loops = loops});
      work(unit);
      return std::pair(Bytes(ub.image().data(), ub.image().data() + 3 * part), unit.events());
    };
    const auto [want, want_events] = outcome(nullptr);
    for (const lanes::Loops* loops : lanes::supported_loops()) {
      const auto [got, got_events] = outcome(loops);
      INFO(loops->target << ", first at byte "
                         << std::ranges::mismatch(got, want).in1 - got.begin() - 2 * part << ", saturating "
                         << saturates);
      REQUIRE(std::ranges::equal(got, want));
      REQUIRE((denied || (want_events & ~got_events) == 0));
    }
  }
};

Span span(Int index, Elem elem, Int cols = count, Int rows = 1) {
  return {"t", elem, index * part, cols, rows, up32(cols * size_of(elem))};
}

bool has_loop(Op op, Elem elem) {
  return lanes::best_loops() != nullptr && lanes::best_loops()->find_map(op, elem) != nullptr;
}

/// Calls `visit()` with each of the 65,536 patterns in some lane of the first source.
template <typename Visit>
void with_all_patterns(Trial& trial, const Visit& visit) {
  for (Int first = 0; first < 65536; first += count) {
    for (Int i = 0; i < count; ++i) store_bits(trial.data.image().data() + 2 * i, 2, first + i);
    visit();
  }
}

TEST_CASE("each lane operation's loop gives the bits of its definition") {
  std::mt19937_64 random(1);
  Trial trial;
  for (int index = 0; index < static_cast<int>(Op::count); ++index) {
    const auto op = static_cast<Op>(index);
    for (const Elem elem : plain_elems.members()) {
      for (int draw = 0; draw < 3 + oracle::scaled(2) && has_loop(op, elem); ++draw) {
        trial.denied = draw == 1   ? Assumption::nan_bits
                       : draw == 2 ? std::optional(Assumption::subnormals_kept)
                                   : std::nullopt;
        INFO(lanes::definition_of(op).name << " " << name_of(elem));
        trial.draw(random, elem);
        const auto cols = static_cast<Int>(1 + random() % 300);
        trial.compare([&](VectorUnit& unit) {
          unit.map(op, span(2, elem, cols, 5), span(0, elem, cols, 5), span(1, elem, cols, 5));
        });
      }
    }
  }
}

TEST_CASE("each unary loop is right on all 16-bit values", "[exhaustive]") {
  Trial trial;
  for (const Op op : {Op::abs, Op::relu, Op::bit_not, Op::square_root, Op::root_estimate, Op::exp, Op::ln}) {
    for (const Elem elem : {Elem::f16, Elem::bf16, Elem::i16, Elem::u16}) {
      if (!has_loop(op, elem)) continue;
      INFO(lanes::definition_of(op).name << " " << name_of(elem));
      with_all_patterns(trial, [&] {
        trial.compare([&](VectorUnit& unit) { unit.map(op, span(2, elem), span(0, elem)); });
      });
    }
  }
}

TEST_CASE("each conversion loop is right on all 16-bit values, in every rounding", "[exhaustive]") {
  Trial trial;
  for (const Elem from : {Elem::f16, Elem::bf16, Elem::i16}) {
    for (const Elem to : vector_elems.members()) {
      if (lanes::best_loops() == nullptr || lanes::best_loops()->find_convert(from, to) == nullptr) continue;
      // Only the loops to f16 round to odd.
      for (int rounding = 0; rounding < (to == Elem::f16 ? 6 : 5); ++rounding) {
        INFO(name_of(from) << " to " << name_of(to) << ", rounding " << rounding);
        const lanes::Conversion conversion = {static_cast<Rounding>(rounding), rounding % 2 == 0,
                                              rounding % 3 == 0};
        with_all_patterns(trial, [&] {
          trial.compare([&](VectorUnit& unit) { unit.convert(span(2, to), span(0, from), conversion); });
        });
      }
    }
  }
}

TEST_CASE("the loops of compares and selects give the bits of their definitions") {
  std::mt19937_64 random(2);
  Trial trial;
  for (const Elem elem : plain_elems.members()) {
    for (int turn = 0; turn < 12; ++turn) {
      const int comparison = turn % 6;
      trial.denied = turn < 6 ? std::nullopt : std::optional(Assumption::subnormal_compare);
      INFO(name_of(elem) << ", comparison " << comparison);
      trial.draw(random, elem);
      const auto cols = static_cast<Int>(1 + random() % 300);
      trial.compare([&](VectorUnit& unit) {
        const Span a = span(0, elem, cols, 5);
        const Span b = span(1, elem, cols, 5);
        const Span mask = unit.mask_for(a);
        unit.compare(static_cast<lanes::Comparison>(comparison), mask, a, b);
        unit.select(span(2, elem, cols, 5), mask, a, b);
      });
    }
  }
}

TEST_CASE("the conversions of 32 and 64 bits, and the reductions of 64, give the bits of their definitions") {
  std::mt19937_64 random(3);
  Trial trial;
  for (const Elem from : {Elem::f32, Elem::i32, Elem::i64}) {
    for (const Elem to : plain_elems.members()) {
      for (int rounding = 0; rounding < 5 && lanes::best_loops() != nullptr &&
                             lanes::best_loops()->find_convert(from, to) != nullptr;
           ++rounding) {
        INFO(name_of(from) << " to " << name_of(to) << ", rounding " << rounding);
        trial.draw(random, from);
        // Few random patterns are numbers of a middling size.
        for (Int i = 0; i < count; i += 2) {
          const Int whole = static_cast<Int>(random()) >> (20 + random() % 44);
          store_bits(trial.data.image().data() + i * size_of(from), size_of(from),
                     is_float(from) ? std::bit_cast<std::uint32_t>(static_cast<float>(whole) / 4)
                                    : static_cast<Bits>(whole));
        }
        const lanes::Conversion conversion = {static_cast<Rounding>(rounding), random() % 2 == 0};
        trial.compare([&](VectorUnit& unit) { unit.convert(span(2, to), span(0, from), conversion); });
      }
    }
  }
  for (const Elem elem : wide_elems.members()) {
    for (const Op op : {Op::add, Op::max, Op::min}) {
      trial.draw(random, elem);
      trial.compare(
          [&](VectorUnit& unit) { unit.reduce(op, span(2, elem, 4, 5), span(0, elem, 101, 5), 32); });
    }
  }
}

}  // namespace loops_test
