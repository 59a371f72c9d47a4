// A case while it is being drawn, and the choices that all families share.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "oracle/cases.hpp"
#include "oracle/model.hpp"
#include "oracle/random.hpp"
#include "oracle/trace.hpp"

namespace oracle {

/// Grows the physical shape until it holds the valid region and suits the layout.
void make_legal(Tile& tile);

struct Draft {
  /// Draws the target, the kind of data and the UB image.
  explicit Draft(Random& source);

  Random& random;
  Machine machine;
  Data data;
  Trace trace;
  Case result;

  /// Mostly a type from the profile's list, sometimes any. An empty list stands for all types.
  Type type(std::initializer_list<Type> on_a2a3, std::initializer_list<Type> on_registers);
  Type type_of_size(int bytes);
  Type index_type(int bytes);

  int height();
  int width(Type type);  ///< Favours the edges of blocks and chunks.

  /// A tile with this valid region, sometimes physically larger and sometimes with dynamic extents.
  Tile tile(const std::string& name, Type type, int valid_rows, int valid_cols, Layout layout = Layout::nd);

  /// Sometimes changes one operand's type, region or layout, which mostly makes the instruction illegal.
  bool maybe_spoil(Instruction& instruction);

  /// Gives each name an address of its own. A tile called "tmp" has room for `tmp_bytes` however small it is.
  /// `aliases` maps a name to the tile whose address it shares.
  void place(std::vector<Tile*> tiles, int tmp_bytes = 0,
             const std::map<std::string, std::string>& aliases = {});
  void place(Instruction& instruction, int tmp_bytes = 0,
             const std::map<std::string, std::string>& aliases = {});

  /// Fills the sources, adds the instruction to the trace and runs it on the model.
  void run(const Instruction& instruction);

  Case finish(std::uint64_t seed);
};

void draw_tcolargmax(Draft& draft);
void draw_transfer(Draft& draft, bool load);
void draw_tmax(Draft& draft);
void draw_tadds(Draft& draft);
void draw_texpands(Draft& draft);
void draw_tmov(Draft& draft);
void draw_tfillpad(Draft& draft);
void draw_tcolmax(Draft& draft);
void draw_tpartargmax(Draft& draft);
void draw_trowmax(Draft& draft);
void draw_trowargmax(Draft& draft);
void draw_view(Draft& draft);

}  // namespace oracle
