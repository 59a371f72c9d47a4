// `find_mismatch` of `tilesim/ops.hpp`.
#include <fmt/ranges.h>

#include "numeric/comparison.hpp"
#include "numeric/recast.hpp"

namespace tilesim {
namespace {

/// That of the result, into which a golden is converted. Integers of two types meet in i64.
Elem type_to_compare_in(const Elements& got, const Elements& want) {
  const bool got_float = NumberType::named(got.dtype).kind == 'f';
  const bool wants_float = NumberType::named(want.dtype).kind == 'f';
  if (got.dtype == "u16" && want.dtype == "bf16") return Elem::bf16;
  if (got.dtype == "f64") return wants_float ? Elem::f32 : parse_elem(want.dtype);
  if (got.dtype == "f16" && want.dtype == "bf16") return Elem::f32;
  return !got_float && !wants_float && got.dtype != want.dtype ? Elem::i64 : parse_elem(got.dtype);
}

/// No device computes in f64. Such a result is rounded away from its golden, so that no difference is lost.
Array rounded_away(const Elements& got, const Array& golden) {
  Array result = Array::zeros(Elem::f32, golden.count());
  for (Int i = 0; i < result.count(); ++i) {
    const Bits bits = load_bits(got.bytes.data() + 8 * i, 8);
    const bool is_above = to_double(f64_format, bits) > to_double(f32_format, golden.at(i));
    result.set(i, convert(f64_format, f32_format, bits, is_above ? Rounding::up : Rounding::down).bits);
  }
  return result;
}

std::optional<Diagnostic> judge(const Elements& got, const Elements& want, const Leeway& leeway,
                                const Tolerance& tolerance, const std::string& name) {
  const auto squeezed = [](std::vector<Int> extents) { return std::erase(extents, 1), extents; };
  const std::vector<Int> shape = squeezed(got.extents);
  const std::vector<Int> wanted = squeezed(want.extents);
  const NumberType got_type = NumberType::named(got.dtype);
  const NumberType want_type = NumberType::named(want.dtype);
  require(!want.bytes.empty(), Id::bad_input, "the golden for {} is empty, so nothing would be compared",
          name);
  // A flat array, as a board dumps it, may stand for a matrix.
  if (length(got.bytes) / got_type.size != length(want.bytes) / want_type.size ||
      (shape != wanted && shape.size() > 1 && wanted.size() > 1))
    return diagnose(Id::mismatch, fmt::format("{} has the shape ({}), and the golden ({})", name,
                                              fmt::join(got.extents, ", "), fmt::join(want.extents, ", ")));

  const bool has_bounds = leeway.bounds != nullptr;
  const Elem elem =
      has_bounds ? parse_elem((leeway.is_of_got ? got : want).dtype) : type_to_compare_in(got, want);
  const bool may_round = (got.dtype != "f64" || want.dtype != "f64") && (is_given(tolerance) || has_bounds);
  const Array golden = recast(want.dtype, want.bytes, elem, "the golden", may_round);
  Comparison comparison = compare(
      name,
      may_round && !has_bounds && got.dtype == "f64" && elem == Elem::f32
          ? rounded_away(got, golden)
          : recast(got.dtype, got.bytes, elem, name, has_bounds),
      golden, {},
      [&](const Comparison::Difference& one) { return accepts(tolerance, elem, one.got, one.want); }, leeway);
  comparison.cols = shape.size() > 1 ? shape.back() : wanted.size() > 1 ? wanted.back() : 0;
  if (comparison.mismatches > 0) return mismatch(comparison, "the golden");
  return comparison.unjudged == 0 ? std::nullopt : std::optional(unjudged(comparison, "the golden"));
}

}  // namespace

std::optional<Diagnostic> find_mismatch(const Elements& got, const Elements& want, const Tolerance& tolerance,
                                        const std::string& name) {
  return judge(got, want, {}, tolerance, name);
}

std::optional<Diagnostic> find_mismatch_with_bounds(const Elements& got, const Elements& want,
                                                    const Bounds& bounds, bool are_of_got,
                                                    const Tolerance& tolerance, const std::string& name) {
  const std::size_t bytes = (are_of_got ? got : want).bytes.size();
  require(bounds.low.size() == bytes && bounds.high.size() == bytes, Id::bad_input,
          "the bounds of {} have another size than it", name);
  return judge(got, want, {&bounds, are_of_got, is_given(tolerance)}, tolerance, name);
}

}  // namespace tilesim
