// What the instructions of the cube unit share.
#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

/// The types that the cube unit multiplies, and those that it adds them in.
inline constexpr ElemSet factor_elems = {Elem::i8, Elem::f16, Elem::bf16, Elem::f32};
inline constexpr ElemSet sum_elems = {Elem::i32, Elem::f32};

inline constexpr Role row_role = holding(Elem::i64, input("row", Kind::index));
inline constexpr Role col_role = holding(Elem::i64, input("col", Kind::index));

inline Attribute k_aligned_attribute() {
  return {.name = "tilesim.k_aligned", .choices = {"false 0", "true 1"}, .in_ir = "{}", .needs_kernel = true};
}
inline Attribute phase_attribute(std::string_view name, std::string_view in_ir) {
  return {.name = name,
          .choices = {"unspecified", "partial", "final"},
          .in_ir = fmt::format("#pto<{} {{}}>", in_ir),
          .needs_kernel = true};
}

class MatrixInstruction : public Instruction {
 public:
  /// It runs on the cube core, unless it reads the UB.
  MatrixInstruction(Declaration declaration, ElemSet taken);

  [[nodiscard]] Types listed_types(const Model& model) const override;
  /// Holds each tile to the layouts of its memory, and then the call to `verify_matrices`.
  void verify(const Call& call, const Reporter& report) const final;
  void check_for(Ptoas& ptoas) const override;

 protected:
  virtual void verify_matrices(const Call& call, const Reporter& report) const = 0;

 private:
  ElemSet taken_;
};

/// The steps of an instruction that only copies and fills.
struct Moves {
  void copy(const Region& from, const Region& to) {
    reads.push_back(from);
    writes.push_back(to);
    copies.push_back({from, to, reach_of_copy(from.matrix, to.matrix)});
  }
  void fill(const Region& to, Bits value) {
    writes.push_back(to);
    fills.emplace_back(to, value);
  }
  /// From rows to NZ, or from columns to ZN. The rest of each last line becomes zero.
  void copy_into_lines(const Region& from, const Region& to);
  /// Where the pitch of an NZ or ZN `to` is too short, each strip overwrites the surplus of the one before.
  void copy_in_order(const Region& from, const Region& to);

  std::vector<Region> reads;
  std::vector<Region> writes;
  std::vector<Flow> copies;
  std::vector<std::pair<Region, Bits>> fills;
  lanes::Shadow shadow_of_fills;
};

class MatrixMove : public MatrixInstruction {
 public:
  using MatrixInstruction::MatrixInstruction;

  void footprint(const Call& call, Footprint& bytes) const override;
  void body(const Call& call, Context& ctx) const override;

 protected:
  virtual void plan(const Call& call, Moves& moves) const = 0;
};

/// With the layout and the pitch of its type.
inline Region region_of(const Tile& tile) { return {tile.matrix(), &tile}; }
/// The elements that the manual speaks of.
inline Region own_region(const Call& call, const Tile& tile, Patch window) {
  return {own_matrix(tile, call.model).part(window), &tile};
}
/// So many elements in a row, from the tile's element `first` on.
inline Region run_in(const Tile& tile, Int count, Int first = 0) {
  return {{Layout::nd, tile.address, tile.elem(), count, {0, first, 1, count}}, &tile};
}
/// A matrix that starts where the view does. Without data, its place may not be known.
Region region_in(const View& view, Layout layout, Int pitch, Shape shape);
/// An Acc that is read with this pitch.
inline Region acc_region(const Tile& tile, Int pitch, Patch window) {
  return {{Layout::nz, tile.address, tile.elem(), pitch, window, box_lines}, &tile};
}

/// In the order of the cube unit. A *line* of them is a row of a, or a column of b.
inline bool holds_scales(const TileType& type) {
  return type.elem == Elem::e8m0 && type.fractal_bytes == 32 &&
         (type.layout == Layout::zz || type.layout == Layout::nn);
}

inline Shape elements_in(const TileType& type) {
  return {type.rows * type.packing().rows, type.cols * type.packing().cols};
}
inline Int line_of(Elem elem) { return datablock_bytes / size_of(elem); }
inline bool has_only_matrix(const View& view) {
  return view.shape[0] == 1 && view.shape[1] == 1 && view.shape[2] == 1;
}

/// 0 if the call has no such operand.
inline Int offset_of(const Call& call, std::size_t role) { return call.has(role) ? call.integer(role) : 0; }
void require_within(const Call& call, const Tile& tile, Patch window);
void require_equal_shapes(const Call& call, const Tile& a, const Tile& b);
/// Of a TMOV to the bias table, or of its micro-op.
void verify_bias_types(const Call& call, const Tile& src, const Tile& dst);
/// Fails unless a move out of L0C can give that type.
void verify_drained_type(const Call& call, Elem from, Elem to, bool quantises, bool is_stored);

}  // namespace tilesim::isa
