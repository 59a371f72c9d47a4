// Conversions to and from the coded types: their definition, and a loop that looks its results up.
#include "numeric/codes.hpp"

#include <cmath>
#include <map>
#include <mutex>

#include "machine/lanes/loops.hpp"

namespace tilesim::lanes {
namespace {

/// Each entry has a result in its low half, and the events in its high one.
using Table = std::vector<Bits>;

/// No coded type has over three fraction bits, so all that counts of an f32's low half is whether it is zero.
Bits index_of(std::uint32_t x) { return x >> 16U | (x % 0x10000 != 0 ? 1U : 0U); }

const Table& table_of(Elem from, Elem to, const Conversion& conversion) {
  static std::map<std::tuple<Elem, Elem, Rounding, bool>, Table> tables;
  static std::mutex guard;
  const std::scoped_lock lock(guard);
  Table& table = tables[{from, to, conversion.rounding, conversion.saturates}];
  for (Bits i = table.size(); i < (is_coded(from) ? 0x100U : 0x10000U); ++i) {
    Arithmetic unit({});
    const Bits result = convert_code(unit, from, to, from == Elem::f32 ? i << 16U : i, conversion);
    table.push_back(result | Bits{unit.events} << 32U);
  }
  return table;
}

template <typename From, typename To>
Events look_up(const Task& task, const Bits* table) {
  Bits all = 0;
  for (Int row = 0; row < task.rows; ++row) {
    const std::uint8_t* const from = task.a.at(row);
    std::uint8_t* const to = task.dst.at(row);
    for (Int col = 0, cols = task.cols; col < cols; ++col) {
      const auto x = load_as<From>(from + col * Int{sizeof(From)});
      const Bits entry = table[sizeof(From) == 4 ? index_of(x) : x];
      all |= entry;
      store_as(to + col * Int{sizeof(To)}, static_cast<To>(entry));
    }
  }
  return static_cast<Events>(all >> 32U);
}

}  // namespace

Bits convert_code(Arithmetic& unit, Elem from, Elem to, Bits x, const Conversion& conversion) {
  if (is_coded(from)) {
    const double value = value_of_code(from, is_pair(from) ? x % 16 : x);
    return unit.finish(to, tilesim::convert(f64_format, format_of(to), std::bit_cast<Bits>(value)).bits,
                       false);
  }
  const Coded coded = code_of(to, to_double(format_of(from), x), conversion.rounding, conversion.saturates);
  if (coded.is_out_of_range && !is_pair(to)) unit.raise(event::not_finite);
  return coded.code;
}

Events convert_codes(const Task& task, Elem from, Elem to, const Conversion& conversion) {
  const auto loop = size_of(from) == 4   ? look_up<std::uint32_t, std::uint8_t>
                    : size_of(from) == 2 ? look_up<std::uint16_t, std::uint8_t>
                    : size_of(to) == 4   ? look_up<std::uint8_t, std::uint32_t>
                                         : look_up<std::uint8_t, std::uint16_t>;
  return loop(task, table_of(from, to, conversion).data());
}

}  // namespace tilesim::lanes
