// The tables of the lane operations.
#include "machine/lanes/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/lanes/operations_simd.cpp"
#include <hwy/foreach_target.h>

#include "machine/lanes/arithmetic_ops-inl.hpp"
#include "machine/lanes/function_ops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

using EveryOp = std::make_index_sequence<static_cast<std::size_t>(Op::count)>;

template <typename L>
Bits compute(Arithmetic& unit, Elem elem, Bits a, Bits b) {
  if constexpr (requires { L::wide(a, b, unit.mode.variant); }) {
    if (elem == Elem::u64) return L::wide(a, b, unit.mode.variant);
    if (elem == Elem::i64)
      return static_cast<Bits>(L::wide(static_cast<Int>(a), static_cast<Int>(b), unit.mode.variant));
  }
  return L::define(unit, elem, a, b);
}

template <std::size_t... op>
constexpr auto definitions(std::index_sequence<op...> /*ops*/) {
  return std::array{Definition{Lane<Op{op}>::name, compute<Lane<Op{op}>>,
                               std::is_base_of_v<Function, Lane<Op{op}>>, Lane<Op{op}>::rule}...};
}

#if TILESIM_HAS_VECTORS

template <Elem elem, std::size_t... op>
constexpr auto loops_of(std::index_sequence<op...> /*ops*/) {
  return std::array{loop_of<Lane<Op{op}>, elem>()...};
}

template <typename T, std::size_t... op>
constexpr auto wide_loops_of(std::index_sequence<op...> /*ops*/) {
  return std::array{wide_loop_of<Lane<Op{op}>, T>()...};
}

MapLoop find_map(Op op, Elem elem) {
  static constexpr std::array wide = {wide_loops_of<Int>(EveryOp()), wide_loops_of<Bits>(EveryOp())};
  if (size_of(elem) == 8) return wide[is_unsigned(elem) ? 1 : 0][static_cast<std::size_t>(op)];
  return with_constant(elem, [op](auto type) {
    static constexpr auto table = loops_of<type.value>(EveryOp());
    return table[static_cast<std::size_t>(op)];
  });
}

#endif

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const tilesim::lanes::Definition& tilesim::lanes::definition_of(Op op) {
  static constexpr auto table = HWY_NAMESPACE::definitions(HWY_NAMESPACE::EveryOp());
  return table[static_cast<std::size_t>(op)];
}
#endif
