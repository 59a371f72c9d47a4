#include "base/element.hpp"

#include <algorithm>
#include <array>

#include "base/diagnostics.hpp"
#include "base/text.hpp"

namespace tilesim::inline base {
std::optional<Elem> find_elem(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (std::size_t i = 0; i < elem_rows.size(); ++i) {
    const ElemRow& row = elem_rows[i];
    if (wanted == row.name || wanted == lower_case(row.ir_name) ||
        std::ranges::count(split(row.other_names, ' '), wanted) > 0)
      return static_cast<Elem>(i);
  }
  return std::nullopt;
}

Elem parse_elem(std::string_view name) {
  const std::optional<Elem> elem = find_elem(name);
  if (!elem) fail(Id::bad_input, "there is no element type " + quote(name), suggest(name, all_elems.names()));
  return *elem;
}

std::vector<Elem> ElemSet::members() const {
  std::vector<Elem> result;
  for (std::size_t i = 0; i < elem_rows.size(); ++i) {
    if (contains(static_cast<Elem>(i))) result.push_back(static_cast<Elem>(i));
  }
  return result;
}

std::vector<std::string> ElemSet::names() const {
  std::vector<std::string> result;
  for (const Elem elem : members()) result.emplace_back(name_of(elem));
  return result;
}

Bits highest(Elem elem) {
  const Int width = 8 * size_of(elem) - (is_unsigned(elem) ? 0 : 1);
  const int exponent = row_of(elem).exponent_bits;
  return is_float(elem) ? low_bits(~Bits{0}, exponent) << (width - exponent) : low_bits(~Bits{0}, width);
}

Bits lowest(Elem elem) {
  if (is_unsigned(elem)) return 0;
  const Bits sign = Bits{1} << (8 * size_of(elem) - 1);
  return is_float(elem) ? sign | highest(elem) : sign;
}

}  // namespace tilesim::inline base
