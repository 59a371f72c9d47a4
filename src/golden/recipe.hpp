// How the cases of an instruction are made. Each file of `families` has the recipes of one family.
#pragma once

#include "golden/chooser.hpp"
#include "golden/small_case.hpp"

namespace tilesim::golden {

using isa::column_tile;
using isa::nd_tile;

/// The operands of a case. When a recipe sees them, each source is like the main one.
struct Operands {
  /// With a pitch of its own, if the case asks for that.
  [[nodiscard]] Tile like_main(std::size_t role, Shape extents) const;
  void set(std::size_t role, Shape extents) const { op.set_tile(role, like_main(role, extents)); }
  /// For a role that has its own shape.
  void set(std::size_t role, Shape extents, Shape physical) const {
    op.set_tile(role, nd_tile(elem(role), extents, physical));
  }
  void set_column(std::size_t role) const { op.set_tile(role, column_tile(elem(role), valid.rows)); }
  void set_view(std::size_t role, Int spare_rows) const;
  /// Gives the result the case's shapes.
  void shape_result() const;
  [[nodiscard]] Elem elem(std::size_t role) const { return c.instruction().operand_elem(role, c.elem, {}); }

  const Case& c;
  Standalone& op;
  const Shape valid = c.valid;
  const Shape second = c.second.rows == 0 ? c.valid : c.second;
  const Int block = datablock_bytes / size_of(c.elem);
};

/// The defaults are those of an elementwise instruction, which so needs no recipe of its own.
struct Recipe {
  using Draw = Bits (*)(const Chooser& draw, Int row, Int col);

  std::string_view names;      ///< Separated by spaces. `tcol*` stands for all that are longer than `tcol`.
  std::string_view mode = {};  ///< If it serves only one.
  void (*operands)(const Operands& of) = nullptr;
  Draw data = [](const Chooser& draw, Int row, Int col) { return draw.lane(row, col); };
  /// Of masks, indices and scales.
  Draw helper_data = [](const Chooser& draw, Int row, Int col) { return draw.word(row, col); };
  bool only_moves = false;  ///< So one value is as good as another.

  // In the suites.
  bool has_special_data = true;
  bool sweeps_attributes = true;
  Int first_choice = 0;
  ElemSet further_types = {};    ///< They get a few cases of their own, as 64-bit and coded ones do.
  bool keeps_pitches = false;    ///< PTOAS wants its tiles alike.
  bool has_byte_result = false;  ///< Of the source's physical shape.
  Int rows = 5;
  Shape (*special_shape)(Int lanes) = [](Int /*lanes*/) { return Shape{4, 128}; };
  Int (*one_row)(Int elements, Elem elem) = nullptr;  ///< The columns, if it works on one row.
  Shape (*second_shape)(Shape valid, std::size_t turn) = nullptr;
  bool (*tmp_matters)(const Case& kernel) = nullptr;  ///< Whether the choice of a tmp changes a result.
  /// Instead of all these, for the recipe's forms together.
  std::vector<Case> (*suite)(const Forms& forms, const Model& model, Bits seed, bool is_full) = nullptr;

  // In the kernel and its folder.
  bool loads_tmp = false;          ///< Since a part of the result may come from there.
  bool has_vendor_layout = false;  ///< The vendor has tests of it, into whose place its cases drop.
  std::string_view usual_data = "chosen";
  void (*set_data)(Case& of_case) = nullptr;  ///< If `chosen` and `special` data are made as a whole.
};

/// Corners in which a device leaves the manual, or another profile, and which the shapes and data of a recipe
/// do not reach. Every profile that takes a case gets it, so each also shows that the others lack the quirk.
struct Corners {
  SmallCase add(std::string_view name, std::string_view op, Elem elem, Shape valid, Shape shape = {});

  Model model;
  std::vector<Case> cases = {};
};

struct Family {
  std::vector<Recipe> recipes;
  void (*add_corners)(Corners& of) = nullptr;
};

Family elementwise_family();
Family convert_family();
Family broadcast_family();
Family reduce_family();
Family column_arg_family();
Family rearrange_family();
Family memory_family();
Family cube_family();
const std::vector<Family>& families();
const Recipe& recipe_of(const isa::Form& form);

}  // namespace tilesim::golden
