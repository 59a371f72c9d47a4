#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace interleavings {

/// Uses the engine's raw output, since the standard distributions differ between libraries. For the same
/// reason, never roll twice among the arguments of one call: their order is the compiler's choice.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  template <class Int>
  Int below(Int bound) {
    return static_cast<Int>(engine_() % static_cast<std::uint64_t>(bound));
  }
  bool one_in(int odds) { return below(odds) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return *(choices.begin() + below(choices.size()));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace interleavings
