// One instruction on its own. Its sources decide its results and its tmp, and its footprint their addresses.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

/// Its rows are padded to whole datablocks.
Tile nd_tile(Elem elem, Shape valid, Shape physical = {});
/// The type of such a tile that is valid throughout.
TileType whole_type(Elem elem, Int rows, Int cols);
inline TileType one_row(Elem elem, Int bytes) { return whole_type(elem, 1, up32(bytes) / size_of(elem)); }
/// A column-major column.
Tile column_tile(Elem elem, Int rows);

/// The smallest tile in a memory of the cube unit that holds such a matrix. One in L1 is NZ.
Tile cube_tile(Space space, Elem elem, Shape valid);

inline Shape valid_shape(const Tile& tile) { return {tile.valid_rows, tile.valid_cols}; }
inline Shape physical_shape(const Tile& tile) { return {tile.type.rows, tile.type.cols}; }

/// What the sources leave open.
struct Choices {
  std::optional<Elem> elem = {};      ///< Of a conversion, of a result that has no source, or of indices.
  std::optional<Shape> valid = {};    ///< Of a result whose shape no source gives.
  Shape physical = {};                ///< At least this large.
  std::optional<bool> with_tmp = {};  ///< Where an instruction has a form with and one without.
  bool is_dynamic = false;            ///< The types leave the valid extents to run time.
  bool is_in_place = false;
};

class Standalone {
 public:
  Standalone(const Form& of_form, const Model& model);

  /// By any of its names. Fails with `bad-input` if the instruction has no such attribute.
  void set_attribute(std::string_view name, std::string_view value);
  /// Its position among the choices, or its value; 0 if there is no such attribute.
  [[nodiscard]] Int attribute(std::string_view name) const;
  void set_tile(std::size_t role, Tile tile);
  void set_scalar(std::size_t role, Elem elem, Bits bits);
  /// A matrix in buffer 0, whose rows are `pitch` elements apart.
  void set_view(std::size_t role, Elem elem, Shape shape, Int pitch);

  /// Once the sources and the choices are set. Fails with `bad-input` if those lack something.
  void add_results();
  /// Adds a tmp that is large enough, and lays the tiles side by side from address 0. Fails if the call is
  /// illegal or not modelled, but not if `end` passes the UB.
  void lay_out();

  // For an instruction's own `add_results`.
  /// The source that has the result's region.
  [[nodiscard]] const Tile& source() const;
  [[nodiscard]] Shape chosen_shape() const;
  [[nodiscard]] Elem chosen_elem() const;
  [[nodiscard]] Tile shaped(Elem elem, Shape valid) const { return nd_tile(elem, valid, choices.physical); }
  [[nodiscard]] Tile like(const Tile& other, Elem elem) const {
    return nd_tile(elem, valid_shape(other),
                   {other.type.rows, std::max(other.type.cols, choices.physical.cols)});
  }
  void set_result(const Tile& tile) { set_tile(call.instruction->main_output(), tile); }

  [[nodiscard]] const std::vector<Role>& roles() const { return call.instruction->roles; }
  [[nodiscard]] bool has_tile(std::size_t role) const {
    return role < roles().size() && call.has(role) && roles()[role].is_tile();
  }
  [[nodiscard]] bool is_result(std::size_t role) const {
    return has_tile(role) && roles()[role].is_out && roles()[role].kind == Kind::tile;
  }
  Tile& tile(std::string_view role) { return call.operands.at(call.instruction->role(role)).tile; }
  /// Once it is laid out: the bytes of the UB that its tiles may take.
  [[nodiscard]] Int room() const {
    return uses_hidden_scratch ? hidden_scratch().address : call.model.profile->ub_bytes();
  }
  /// Moves a tile that has been laid out.
  void move(std::string_view role, Int address);

  const Form& form;
  Call call;
  Choices choices;

  // What `lay_out` finds.
  Int end = 0;
  std::array<Int, most_operands> margins{};     ///< The bytes past a source's end that are read.
  std::array<bool, most_operands> shows_old{};  ///< A result that is read, or not wholly written.
  bool is_idle = false;                         ///< It writes no result at all.
  bool runs_on_vector_pipe = false;             ///< And on no other.
  bool uses_hidden_scratch = false;

 private:
  void survey(Footprint& footprint);

  std::shared_ptr<const View> view_;
};

/// The roles that a caller fills when the layout is left to tilesim, in order.
std::vector<std::size_t> operand_roles(const Declaration& instruction);

}  // namespace tilesim::isa
