#include "isa/reduce/column_extremes.hpp"

#include "numeric/floats.hpp"

namespace tilesim::isa {
namespace {

template <typename T>
bool any_below_normal(const Array& values) {
  const auto exponent = static_cast<T>(format_of(values.elem).infinity());
  T found = 0;
  for (Int at = 0, end = values.bytes.size(); at < end; at += sizeof(T))
    found |= (load_as<T>(values.bytes.data() + at) & exponent) == 0;
  return found != 0;
}

}  // namespace

bool plain_column_extremes(const Call& call, const Tile& source, const FastCore& core, const Array& values,
                           std::uint16_t* rows) {
  if (source.is_dn()) return false;
  const Elem elem = source.elem();
  const simd::Matrix matrix = {core.ub.read(source.valid_bytes()), elem, source.valid_rows, source.valid_cols,
                               source.pitch_bytes()};
  const Bits peak = core.kernels.column_extremes(matrix, call.direction(), values.bytes.data(), rows);
  if (!is_float(elem) && !(is_unsigned(elem) && call.model.has_memory_unit())) return true;

  // Only a 16-bit max can saturate; a select cannot.
  const bool may_saturate = size_of(elem) == 2 && (call.model.has_memory_unit() || rows == nullptr);
  if (peak > format_of(elem).infinity() - (may_saturate ? 1 : 0)) return false;
  // A max orders the zeros as the kernel does. A compare takes them for equal, and might flush subnormals.
  if (rows == nullptr || !is_float(elem)) return true;
  const bool tiny_winner =
      size_of(elem) == 2 ? any_below_normal<std::uint16_t>(values) : any_below_normal<std::uint32_t>(values);
  return !tiny_winner || !core.kernels.has_tiny_values(matrix);
}

}  // namespace tilesim::isa
