// TCVT to and from the 8- and 4-bit types.
#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

/// What `from` converts to, where one of the two is coded.
ElemSet coded_destinations(const Model& model, Elem from);

/// Converts floats to codes. A pair takes two of them.
void write_codes(VectorUnit& unit, const Span& dst, const Span& src, const lanes::Conversion& conversion);

/// One call, whose pair of types exists.
class CodedConversion {
 public:
  CodedConversion(const Call& call, const Tile& src, const Tile& dst) : call_(call), src_(src), dst_(dst) {}

  void verify(const Reporter& report, bool is_off_with_tmp) const;
  void footprint(Footprint& bytes) const;
  /// `mode` is the rounding that the call asks for.
  void run(Context& ctx, Rounding mode) const;

 private:
  /// In elements, of which a pair has two.
  [[nodiscard]] Int columns() const;
  [[nodiscard]] Span lanes_of(const Tile& tile) const;
  [[nodiscard]] Strided zeroed() const;

  const Call& call_;
  const Tile& src_;
  const Tile& dst_;
};

}  // namespace tilesim::isa
