// A case while it is being drawn, and the choices that all instructions share.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "oracle/cases.hpp"
#include "oracle/random.hpp"
#include "oracle/table.hpp"
#include "oracle/trace.hpp"

namespace oracle {

/// Grows the physical shape until it holds the valid region and suits the layout.
void make_legal(Tile& tile);

struct Draft {
  /// Draws the semantics, the float mode, the kind of data and the UB image.
  Draft(const Row& drawn_row, const Profile& profile, Random& source);

  const Row& row;
  Random& random;
  Machine machine;
  Data data;
  Trace trace;
  Case result;

  /// Elements for the tile of that name, or for "scalar", in place of the usual ones. The argument counts
  /// the tile's elements in row-major order.
  std::map<std::string, std::function<Bits(Type, int)>> fillers;

  /// Free bytes behind every tile, for instructions that read or write past their tiles' ends.
  int slack = 0;

  bool wants_int64 = false;  ///< Makes `type` give a 64-bit integer.

  bool a2a3() const { return machine.profile.a2a3; }

  /// Mostly a type that the row takes on this profile, sometimes any.
  Type type();
  Type type_among(TypeSet types);
  Type type_of_size(int bytes);
  Type index_type(int bytes);

  int height();
  int width(Type type);  ///< Favours the edges of blocks and chunks.

  /// A tile with this valid region, sometimes physically larger and sometimes with dynamic extents.
  Tile tile(const std::string& name, Type type, int valid_rows, int valid_cols, Layout layout = Layout::nd);

  Tile any_region(const std::string& name, Type type, Layout layout = Layout::nd);  ///< Sometimes empty.
  Tile column(const std::string& name, Type type, int valid_rows);  ///< DN, and one element wide.
  Tile like(const std::string& name, const Tile& other);  ///< The same type, layout and valid region.

  Instruction instruction(std::vector<Tile> ins, std::vector<Tile> outs) const;

  /// Adds a tmp that a2a3 needs. The other profiles do not use it, and sometimes go without.
  void add_tmp(Instruction& instruction, const Tile& tmp);

  /// Sometimes changes one operand's type, region or layout, which mostly makes the instruction illegal.
  bool maybe_spoil(Instruction& instruction);

  /// Gives each name an address of its own. A tile called "tmp" has room for `tmp_bytes` however small it is.
  /// `aliases` maps a name to the tile whose address it shares.
  void place(Instruction& instruction, int tmp_bytes = 0,
             const std::map<std::string, std::string>& aliases = {});

  /// For instructions that allow no overlap: sometimes spoils an operand, or puts the first destination on
  /// the first source.
  void place_mostly_apart(Instruction& instruction);

  void fill(const Tile& tile);

  /// Fills the sources, draws the scalar, adds the instruction to the trace and runs it on the model.
  void run(Instruction instruction);

  Case finish(std::uint64_t seed);
};

}  // namespace oracle
