#include "numeric/recast.hpp"

#include "base/limits.hpp"
#include "numeric/codes.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::inline numeric {

NumberType NumberType::named(std::string_view name) {
  if (name == "f64") return {'f', 8, f64_format};
  const Elem elem = parse_elem(name);
  if (is_coded(elem)) return {.kind = 'c', .size = 1, .coded = elem};
  return is_float(elem) ? NumberType{'f', size_of(elem), format_of(elem)}
                        : NumberType{is_unsigned(elem) ? 'u' : 'i', size_of(elem)};
}

std::string NumberType::text(Bits bits) const {
  if (kind == 'c') return value_text(coded, bits);
  return kind == 'f'   ? fmt::format("{}", to_double(format, bits))
         : kind == 'i' ? std::to_string(sign_extend(bits, 8 * size))
                       : std::to_string(bits);
}

std::optional<Bits> recast(const NumberType& from, Bits bits, Elem to, bool may_round) {
  if (from.kind == 'c')
    return is_pair(from.coded) ? std::nullopt
                               : recast({'f', 8, f64_format},
                                        std::bit_cast<Bits>(value_of_code(from.coded, bits)), to, may_round);
  if (from.kind == 'f' && is_coded(to) && may_round) return nearest_code(to_double(from.format, bits), to);
  if (from.kind == 'f' && !is_float(to)) return exact_element(to_double(from.format, bits), to);
  const bool is_negative = from.kind == 'i' && sign_extend(bits, 8 * from.size) < 0;
  const Bits integer = is_negative ? static_cast<Bits>(sign_extend(bits, 8 * from.size)) : bits;
  if (!is_float(to)) {
    if (is_negative || static_cast<Int>(integer) >= 0) return exact_element(static_cast<Int>(integer), to);
    return to == Elem::u64 ? std::optional(integer) : std::nullopt;
  }
  const Rounded result =
      from.kind == 'f'
          ? convert(from.format, format_of(to), bits)
          : round_to(format_of(to), is_negative, is_negative ? -integer : integer, 0, Rounding::ties_to_even);
  const bool is_kept = !result.inexact || format_of(to).is_nan(result.bits) ||
                       (may_round && format_of(to).is_finite(result.bits));
  return is_kept ? std::optional(result.bits) : std::nullopt;
}

Array recast(std::string_view from, ByteView bytes, Elem to, std::string_view subject, bool may_round) {
  if (from == name_of(to) || (from == "u16" && to == Elem::bf16) || (from == "u8" && is_coded(to)))
    return {to, Blob::sharing(bytes, nullptr)};
  require(from != "i16" || to != Elem::bf16, Id::bad_input,
          "{} is i16, which could hold values or the bits of bf16; give bits as u16, and values as floats",
          subject);
  require(!is_pair(to), Id::bad_input,
          "{} is {}, but {} holds two elements in each byte; give those bytes as u8", subject, from, to);
  const NumberType type = NumberType::named(from);
  const Int count = length(bytes) / type.size;
  require(count * size_of(to) <= limits::global_memory_bytes, Id::limit,
          "as {}, {} passes the limit of {} MiB", to, subject, limits::global_memory_bytes / limits::mib);
  Array array = Array::zeros(to, count);
  for (Int i = 0; i < count; ++i) {
    const Bits bits = load_bits(bytes.data() + i * type.size, type.size);
    const std::optional<Bits> element = recast(type, bits, to, may_round);
    if (!element) {
      const std::string which =
          count == 1 ? std::string(subject) : fmt::format("element {} of {}", i, subject);
      throw Error(with_remedy(diagnose(Id::bad_input, fmt::format("{} is {}, which does not fit {} exactly",
                                                                  which, type.text(bits), to)),
                              count > 1 ? "conversion" : "", name_of(to)));
    }
    array.set(i, *element);
  }
  return array;
}

Bits recast_scalar(std::string_view from, ByteView bytes, Elem to, std::string_view subject) {
  const NumberType type = NumberType::named(from);
  require(length(bytes) == type.size, Id::bad_input, "{} takes one number, not an array", subject);
  // A number is its value, even where an array of its type would stand for bits.
  const Bits bits = load_bits(bytes.data(), type.size);
  const std::optional<Bits> value =
      from == name_of(to) ? std::optional(bits)
                          : recast(type, bits, is_float(to) ? to : unsigned_of_size(size_of(to)), true);
  return value ? *value : recast(from, bytes, to, subject, true).at(0);
}

bool may_hold_counts(const Array& bits) {
  Bits largest = 0;
  for (Int i = 0; i < bits.count() && largest < 1024; ++i) largest = std::max(largest, bits.at(i));
  return largest > 0 && largest < 1024;
}

}  // namespace tilesim::inline numeric
