// The instructions that compute each element of dst from the same element of their sources.
#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

/// What an instruction takes beside dst. The form also decides which layouts work, and at which shapes a
/// counter in a2a3's code overflows.
enum class Sources : std::uint8_t { one_tile, two_tiles, tile_and_scalar, scalar_and_tile };

struct ElementwiseRow {
  std::string_view name;
  std::string_view formula;
  lanes::Op op;
  Sources sources;
  TypesByUnit types;
  std::array<ElemSet, 2> not_for_ptoas = {ElemSet{}, ElemSet{}};  ///< For A2/A3, and for A5.
  bool idles_on_mismatch = false;  ///< a2a3 does nothing if the valid regions differ.
  bool may_shift_rows = false;     ///< On a2a3 dst may start whole rows before a source.
};

inline constexpr std::string_view idles_quirk =
    "On a2a3, it writes nothing if the valid regions of its two tiles differ.";

/// A plain member is one row. One with a sequence of its own overrides a step.
class Elementwise : public Instruction {
 public:
  enum Operands : std::size_t { a, b, tmp, dst };

  explicit Elementwise(const ElementwiseRow& row, bool takes_tmp = false,
                       std::vector<Attribute> own_attributes = {});

  [[nodiscard]] Types listed_types(const Model& model) const override { return row_.types.on(model); }
  void verify(const Call& call, const Reporter& report) const override;
  void footprint(const Call& call, Footprint& bytes) const override;
  void body(const Call& call, Context& ctx) const override;
  void check_for(Ptoas& ptoas) const override { ptoas.refuses(row_.not_for_ptoas[0], row_.not_for_ptoas[1]); }

 protected:
  [[nodiscard]] bool is_tile(std::size_t role) const {
    return !roles[role].name.empty() && roles[role].kind == Kind::tile;
  }
  virtual void verify_types(const Call& call) const;
  virtual void verify_layout(const Call& call, const Tile& tile) const;
  static void verify_layout_of(const Call& call, const Tile& tile, Sources sources);
  virtual void refuse_corners(const Call& call) const;
  void refuse_corners_of(const Call& call, Sources sources) const;
  /// Whether a2a3 leaves out the whole chunks of each row, and computes as many columns as the partial one
  /// has.
  [[nodiscard]] virtual bool skips_chunks(const Call& call) const;
  [[nodiscard]] virtual bool works_in_place(const Call& /*call*/) const { return true; }
  /// The steps, once there is something to do.
  virtual void compute(const Call& call, Context& ctx) const;

  [[nodiscard]] bool is_idle(const Call& call) const;
  /// An operand over the lanes that are computed. The one source of `one_tile` is both `a` and `b`.
  [[nodiscard]] Span lanes_of(const Call& call, std::size_t role) const;

  const ElementwiseRow row_;
};

}  // namespace tilesim::isa
