// What an instruction looks like from outside. Every front end, and the table in the docs, follows from this.
#pragma once

#include <string>
#include <vector>

#include "machine/profile.hpp"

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

  [[nodiscard]] constexpr bool is_tile() const { return kind <= Kind::scratch; }
};

constexpr Role input(std::string_view name, Kind kind = Kind::tile) { return {name, kind}; }
constexpr Role output(std::string_view name, Kind kind = Kind::tile) { return {name, kind, true}; }
constexpr Role optional(Role role) { return role.is_optional = true, role; }
constexpr Role any_height(Role role) { return role.uses_valid_rows = false, role; }
constexpr Role any_width(Role role) { return role.uses_valid_cols = false, role; }

inline constexpr Role tmp_role = any_height(any_width(optional(input("tmp", Kind::scratch))));

/// A call holds an attribute as a number: the position of its choice, or its own value.
struct Attribute {
  std::string_view name;
  std::vector<std::string_view> choices =
      {};  ///< Each lists its spellings, separated by spaces. None: an integer.
  Int fallback = 0;
  bool is_required = false;
  std::string_view other_name = {};
};

inline Attribute flag_attribute(std::string_view name) { return {name, {"false 0", "true 1"}}; }

/// The element types of an instruction's main operand. Any other is illegal.
struct Types {
  ElemSet taken = {};
  ElemSet refused = {};  ///< The vendor compiles them, but their result is not known.
};

struct Declaration {
  std::string_view name;  ///< Without `pto.`. One name may have several declarations.
  std::vector<Role> roles;
  std::vector<Attribute> attributes = {};
  std::size_t typed = 0;   ///< The operand that `types` speaks of.
  std::size_t region = 0;  ///< The operand whose valid region the instruction works on.
  Pipe pipe = Pipe::v;
  bool has_result = false;
  bool computes = true;   ///< If it only moves bits, nothing is ever run a second time.
  bool converts = false;  ///< Between types, which a chip may do without computing on them.
  bool may_be_approximate = false;
  bool follows_indices = false;       ///< Its footprint has a second stage.
  bool uses_threads = false;          ///< On the register profiles, where their cache is the top of the UB.
  bool pads_its_output = false;       ///< Writing more than the manual says is its ordinary way.
  bool has_further_operands = false;  ///< PTOAS knows forms with more, which are not modelled.
};

/// `ins(src, [tmp]) outs(dst)`.
std::string signature_text(const Declaration& declaration);

}  // namespace tilesim::isa
