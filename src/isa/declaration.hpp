// What an instruction looks like from outside. Every front end, and the tables in the docs, follow from this.
#pragma once

#include <algorithm>

#include "base/element.hpp"
#include "base/space.hpp"
#include "machine/lanes/lanes.hpp"
#include "machine/pipe.hpp"

namespace tilesim::isa {

inline constexpr std::size_t most_operands = 7;
inline constexpr std::size_t most_attributes = 4;

enum class Kind : std::uint8_t {
  tile,
  scratch,  ///< A tile for working values. Its size and valid region mean nothing to the device.
  view,
  pointer,
  scalar,
  index,   ///< An integer on which the footprint depends.
  counts,  ///< Four 16-bit numbers in one scalar, which the instruction may replace.
};

/// One without a name is a gap, which lets the members of a family keep their operands at the same positions.
struct Role {
  std::string_view name;
  Kind kind = Kind::tile;
  bool is_out = false;
  bool is_optional = false;
  bool uses_valid_rows = true;
  bool uses_valid_cols = true;
  std::optional<Elem> elem = {};   ///< The usual type of a mask, of indices or of scales.
  bool takes_any_integer = false;  ///< Beside that one.
  bool is_line = false;            ///< A result with one element for each row or column.
  SpaceSet spaces =
      space_set(Space::ub);    ///< Where a tile may lie. That chooses among the declarations of a name.
  bool is_address = false;     ///< Only the address of the tile is given, as a pointer.
  std::string_view lead = {};  ///< If set, IR writes it apart from the other inputs, behind this.

  [[nodiscard]] constexpr bool takes(Space space) const { return (spaces & space_set(space)) != 0; }
  [[nodiscard]] constexpr bool is_tile() const { return kind == Kind::tile || kind == Kind::scratch; }
  [[nodiscard]] constexpr bool is_number() const { return kind == Kind::scalar || kind == Kind::index; }
  [[nodiscard]] constexpr bool is_source_tile() const {
    return !name.empty() && kind == Kind::tile && !is_out;
  }
};

constexpr Role input(std::string_view name, Kind kind = Kind::tile) { return {name, kind}; }
constexpr Role output(std::string_view name, Kind kind = Kind::tile) { return {name, kind, true}; }
constexpr Role optional(Role role) { return role.is_optional = true, role; }
constexpr Role any_height(Role role) { return role.uses_valid_rows = false, role; }
constexpr Role any_width(Role role) { return role.uses_valid_cols = false, role; }
constexpr Role any_shape(Role role) { return any_height(any_width(role)); }
constexpr Role line(Role role) { return role.is_line = true, role; }
constexpr Role holding(Elem elem, Role role) { return role.elem = elem, role; }
constexpr Role integers(Elem usual, Role role) { return role.takes_any_integer = true, holding(usual, role); }
constexpr Role in(SpaceSet spaces, Role role) { return role.spaces = spaces, role; }
constexpr Role in(Space space, Role role) { return in(space_set(space), role); }
constexpr Role led_by(std::string_view lead, Role role) { return role.lead = lead, role; }
inline constexpr Role tmp_role = any_shape(optional(input("tmp", Kind::scratch)));

/// When a writer of IR states an attribute that has its default: PTOAS wants it then, or C++ has another
/// default.
enum class Stated : std::uint8_t { never, always, beside_tmp };

/// A call holds an attribute as a number: the position of its choice, or its own value.
struct Attribute {
  std::string_view name;
  std::vector<std::string_view> choices = {};  ///< Each lists its spellings between spaces. None: an integer.
  /// How IR writes a value, which stands for the `{}`. In quotes, it follows the types of the inputs.
  std::string in_ir = "{} : i32";
  Stated stated = Stated::never;
  Int fallback = 0;
  bool is_required = false;
  std::string_view other_name = {};
  std::string cpp_enum = {};  ///< If set, any value but the default is the template argument in C++.
  bool needs_kernel = false;  ///< It means nothing to an instruction on its own.

  /// PTOAS has no attribute whose name starts with `tilesim.`, since only C++ can set such a mode.
  [[nodiscard]] std::string_view short_name() const { return name.substr(name.find('.') + 1); }
};

inline Attribute flag_attribute(std::string_view name, Stated stated = Stated::never) {
  return {name, {"false 0", "true 1"}, "{}", stated};
}

/// The element types of an instruction's main operand. Any other is illegal.
struct Types {
  ElemSet taken = {};
  ElemSet refused = {};  ///< The vendor compiles them, but their result is not known.
};

class Instruction;

/// One way to call an instruction.
struct Form {
  std::string summary;                    ///< What it does, in a sentence or two.
  std::string_view mode = {};             ///< Tells the forms of one name apart; empty if it has only one.
  bool with_values = false;               ///< It has the optional result.
  std::vector<std::size_t> columns = {};  ///< The roles that hold one element for each row.
  bool is_usual = false;                  ///< It comes first among the forms of its name.
  const Instruction* instruction = nullptr;
};

struct Declaration {
  std::string_view name;  ///< Without `pto.`. One name may have several declarations.
  std::vector<Form> forms;
  std::vector<Role> roles;
  std::vector<Attribute> attributes = {};
  std::vector<std::string_view> quirks = {};  ///< Where a device departs from the manual, for users.
  std::size_t typed = 0;                      ///< The operand that `types` speaks of.
  std::size_t region = 0;                     ///< The operand whose valid region the instruction works on.
  Pipe pipe = Pipe::v;
  lanes::Op lane = lanes::Op::move;  ///< What combines its elements, if one operation does.
  ElemSet coded = {};                ///< The coded types that it takes on a5, beside those that it lists.
  bool has_result = false;
  bool computes = true;   ///< If it only moves bits, nothing is ever run a second time.
  bool converts = false;  ///< Between types, which a chip may do without computing on them.
  bool may_be_approximate = false;
  bool follows_indices = false;  ///< Its footprint has a second stage.
  bool uses_threads = false;     ///< On the register profiles, where their cache is the top of the UB.
  bool pads_its_output = false;  ///< Writing more than the manual says is its ordinary way.
  bool is_transfer = false;      ///< It moves a tile to or from a view.
  std::optional<CoreType> core = CoreType::vector;  ///< None if each type of core has it.
  bool counts_bytes_in_cpp = false;  ///< It takes the extents of a C++ tile of 4-bit elements for bytes.
  bool lays_matrices = false;        ///< It is of the cube unit, or moves data to or from it.
  bool takes_one_row = false;        ///< Of its left matrix, as a GEMV does.
  bool inserts = false;              ///< Its row and col are a place in its output, not in its source.
  std::string_view why_approximate =
      "the vendor does not publish the bits of divides, roots, exp and log; tilesim rounds them correctly, "
      "and a device may be an ulp off";

  // When it is called on its own.
  bool stands_alone = true;
  bool reads_its_output = false;
  bool takes_shape = false;          ///< Its sources leave the shape of its result open.
  bool either_source_leads = false;  ///< The larger of the first two has the result's region.

  // In IR.
  bool has_attributes_inside = false;          ///< Of `ins(...)`.
  bool has_generic_destination_first = false;  ///< The generic form has, that is.
  bool has_further_operands = false;           ///< PTOAS knows forms with more, which are not modelled.
  std::string_view other_operands = {};  ///< Why operands of other kinds are not modelled, if PTOAS has such.

  /// The position of a role; past the last if there is none.
  [[nodiscard]] std::size_t role(std::string_view role_name) const {
    return std::ranges::find(roles, role_name, &Role::name) - roles.begin();
  }
  [[nodiscard]] bool has_role(std::string_view role_name) const { return role(role_name) < roles.size(); }
  /// The first destination that no call leaves out.
  [[nodiscard]] std::size_t main_output() const {
    return std::ranges::find_if(roles, [](const Role& one) { return one.is_out && !one.is_optional; }) -
           roles.begin();
  }
  [[nodiscard]] bool has_source_tile() const { return std::ranges::any_of(roles, &Role::is_source_tile); }
};

/// `ins(src, [tmp]) outs(dst)`. A tile that may lie outside the UB has its locations: `src: mat`.
std::string signature_text(const Declaration& declaration);

}  // namespace tilesim::isa
