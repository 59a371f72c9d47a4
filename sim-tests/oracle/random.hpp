// Random choices from the raw engine, because the standard distributions differ between libraries.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

#include "oracle/element.hpp"

namespace oracle {

/// Never draw twice in the arguments of one call or operator: compilers evaluate them in different orders.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  int between(int low, int high) {
    return low + static_cast<int>(bits() % static_cast<unsigned>(high - low + 1));
  }
  bool percent(int chance) { return between(0, 99) < chance; }

  template <typename Options>
  auto pick(const Options& options) {
    return *(options.begin() + bits() % options.size());
  }

  template <typename T>
  T pick(std::initializer_list<T> options) {
    return *(options.begin() + bits() % options.size());
  }

  std::vector<std::uint8_t> bytes(int count);

 private:
  std::mt19937_64 engine_;
};

enum class Data {
  plain,        ///< Finite normal floats, or integers that seldom overflow.
  plain_ties,   ///< A few such values.
  one_special,  ///< Plain, but for a rare special value.
  special,      ///< Many zeros, infinities, NaNs, subnormals and extremes.
  zeros,        ///< Mostly zeros of both signs.
  raw,          ///< Any bit pattern.
};

Bits draw_element(Random& random, Type type, Data data);

}  // namespace oracle
