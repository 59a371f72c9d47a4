// `find_mismatch` of `tilesim/ops.hpp`.
#include <fmt/ranges.h>

#include "numeric/comparison.hpp"
#include "numeric/recast.hpp"

namespace tilesim {

std::optional<Diagnostic> find_mismatch(const Elements& got, const Elements& want, const Tolerance& tolerance,
                                        const std::string& name) {
  const auto squeezed = [](std::vector<Int> extents) { return std::erase(extents, 1), extents; };
  const std::vector<Int> shape = squeezed(got.extents);
  const std::vector<Int> wanted = squeezed(want.extents);
  const NumberType got_type = NumberType::named(got.dtype);
  const NumberType want_type = NumberType::named(want.dtype);
  // A flat array, as a board dumps it, may stand for a matrix.
  if (length(got.bytes) / got_type.size != length(want.bytes) / want_type.size ||
      (shape != wanted && shape.size() > 1 && wanted.size() > 1))
    return diagnose(Id::mismatch, fmt::format("{} has the shape ({}), and the golden ({})", name,
                                              fmt::join(got.extents, ", "), fmt::join(want.extents, ", ")));

  // numpy's f64 is compared in the other's type, and integers of two types as i64.
  const bool are_integers = got_type.kind != 'f' && want_type.kind != 'f';
  const std::string& dtype = got.dtype == "f64" || want.dtype == "bf16" ? want.dtype : got.dtype;
  const Elem elem = dtype == "f64"                            ? Elem::f32
                    : are_integers && got.dtype != want.dtype ? Elem::i64
                                                              : parse_elem(dtype);
  const bool may_round = dtype != "f64" && (tolerance.rtol || tolerance.atol || tolerance.ulp);
  Comparison comparison =
      compare(name, recast(got.dtype, got.bytes, elem, name, may_round),
              recast(want.dtype, want.bytes, elem, "the golden", may_round), {},
              [&](const Comparison::Difference& one) { return accepts(tolerance, elem, one.got, one.want); });
  comparison.cols = shape.size() > 1 ? shape.back() : wanted.size() > 1 ? wanted.back() : 0;
  return comparison.mismatches == 0 ? std::nullopt : std::optional(mismatch(comparison, "the golden"));
}

}  // namespace tilesim
