#include "base/ranges.hpp"

#include <random>

#include "machine/written_bytes.hpp"
#include "support/catch.hpp"

namespace ranges_test {

using namespace tilesim;

Range draw_range(std::mt19937_64& random, Int size) {
  const auto begin = static_cast<Int>(random() % size);
  return {begin, begin + static_cast<Int>(random() % (random() % 2 == 0 ? std::min<Int>(9, size - begin + 1)
                                                                        : size - begin + 1))};
}

TEST_CASE("a range map behaves like an array") {
  constexpr Int size = 200;
  std::mt19937_64 random(1);
  RangeMap<int> map;
  std::vector<int> plain(size);
  for (int step = 0; step < 3000; ++step) {
    const Range range = draw_range(random, size);
    const int value = static_cast<int>(random() % 3);
    value == 0 ? map.erase(range) : map.assign(range, value);
    std::fill(plain.begin() + range.begin, plain.begin() + range.end, value);
    std::vector<int> seen(size);
    map.visit({0, size}, [&](Range part, int held) {
      std::fill(seen.begin() + part.begin, seen.begin() + part.end, held);
    });
    REQUIRE(seen == plain);
  }
}

TEST_CASE("the record of written bytes behaves like an array") {
  constexpr Int size = 8192;
  std::mt19937_64 random(2);
  WrittenBytes written(size);
  std::vector<bool> plain(size);
  for (int step = 0; step < 3000; ++step) {
    const Range changed = draw_range(random, size);
    const bool state = random() % 3 != 0;
    written.set(changed, state);
    std::fill(plain.begin() + changed.begin, plain.begin() + changed.end, state);
    const Range asked = draw_range(random, size);
    for (const bool sought : {false, true}) {
      REQUIRE(written.find(asked, sought) ==
              std::find(plain.begin() + asked.begin, plain.begin() + asked.end, sought) - plain.begin());
    }
  }
}

TEST_CASE("two strided ranges share exactly the bytes that both touch") {
  std::mt19937_64 random(3);
  const auto draw = [&] {
    return Strided{static_cast<Int>(random() % 40), static_cast<Int>(random() % 9),
                   static_cast<Int>(random() % 6), static_cast<Int>(random() % 20)};
  };
  for (int step = 0; step < 5000; ++step) {
    const Strided a = draw();
    const Strided b = draw();
    Range shared;
    for (Int i = 0; i < a.count; ++i) {
      for (Int j = 0; j < b.count; ++j) shared = hull(shared, common(a.run(i), b.run(j)));
    }
    REQUIRE((shared.empty() ? common(a, b).empty() : common(a, b) == shared));
  }
}

}  // namespace ranges_test
