#include "base/element.hpp"

#include <algorithm>
#include <array>

#include "base/diagnostics.hpp"
#include "base/text.hpp"

namespace tilesim::inline base {
namespace {

constexpr std::array<std::array<std::string_view, 4>, 11> spellings = {{
    {"i8", "si8", "int8", "s8"},
    {"u8", "ui8", "uint8"},
    {"i16", "si16", "int16", "s16"},
    {"u16", "ui16", "uint16"},
    {"i32", "si32", "int32", "s32"},
    {"u32", "ui32", "uint32"},
    {"i64", "si64", "int64", "s64"},
    {"u64", "ui64", "uint64"},
    {"f16", "float16", "half", "fp16"},
    {"bf16", "bfloat16"},
    {"f32", "float32", "single", "fp32"},
}};

}  // namespace

std::string_view name_of(Elem elem) { return spellings[static_cast<std::size_t>(elem)][0]; }

std::string ir_name_of(Elem elem) {
  return std::string(spellings[static_cast<std::size_t>(elem)][is_unsigned(elem) ? 1 : 0]);
}

std::optional<Elem> find_elem(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (std::size_t i = 0; i < spellings.size() && !wanted.empty(); ++i) {
    if (std::find(spellings[i].begin(), spellings[i].end(), wanted) != spellings[i].end())
      return static_cast<Elem>(i);
  }
  return std::nullopt;
}

Elem parse_elem(std::string_view name) {
  const std::optional<Elem> elem = find_elem(name);
  if (!elem)
    fail(Id::bad_input, "there is no element type " + quote(name), suggest(name, vector_elems.names()));
  return *elem;
}

std::vector<Elem> ElemSet::members() const {
  std::vector<Elem> result;
  for (std::size_t i = 0; i < spellings.size(); ++i) {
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
  switch (elem) {
    case Elem::f16: return 0x7C00;
    case Elem::bf16: return 0x7F80;
    case Elem::f32: return 0x7F800000;
    default: return low_bits(~Bits{0}, 8 * size_of(elem) - (is_unsigned(elem) ? 0 : 1));
  }
}

Bits lowest(Elem elem) {
  if (is_unsigned(elem)) return 0;
  const Bits sign = Bits{1} << (8 * size_of(elem) - 1);
  return is_float(elem) ? sign | highest(elem) : sign;
}

}  // namespace tilesim::inline base
