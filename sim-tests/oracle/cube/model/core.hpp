// A byte-level model of a cube core, written from the hardware facts and not from the simulator.
// Its instructions take their operands to be legal.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "oracle/cube/model/memory.hpp"
#include "oracle/cube/model/operands.hpp"

namespace oracle::cube {

struct Chip {
  bool is_a5 = false;
  bool saturate = false;
  std::uint8_t fill = 0xA5;  ///< What the memories hold at the start.

  std::string profile() const { return is_a5 ? "a5" : "a2a3"; }
  int capacity(Place place) const;
  Form left_form() const { return is_a5 ? Form::nz : Form::zz; }
};

/// The id of a diagnostic, and its line.
using Finding = std::pair<std::string, int>;

struct Core {
  explicit Core(const Chip& target);

  Memory& operator[](Place place) { return memories[static_cast<int>(place)]; }
  const Memory& operator[](Place place) const { return memories[static_cast<int>(place)]; }

  void report(const std::string& id) { demanded.emplace(id, line); }
  void allow(const std::string& id) { allowed.emplace(id, line); }
  /// tilesim names a cause once, where the sheet would repeat it for each instruction that it reaches.
  void report_cause(const std::string& id) {
    causes.emplace(id, line).first->second == line ? report(id) : allow(id);
  }
  /// Checks the mark that a read of `rows` x `cols` elements from this corner meets.
  void check_pitch(Place place, const Layout& layout, Corner from, int rows, int cols);

  Chip chip;
  std::vector<Memory> memories;
  std::vector<Memory> global;
  int line = 0;                       ///< Of the instruction at hand.
  std::map<std::string, int> causes;  ///< The first line of each.
  std::set<Finding> demanded;
  std::set<Finding> allowed;    ///< The facts neither demand nor forbid these.
  std::set<std::string> forms;  ///< The rules that the kernel has reached.
};

/// The mark that a write of `rows` x `cols` elements from this corner leaves.
Mark mark_of(const Layout& layout, Corner from, int rows, int cols);

void load(Core& core, const Tile& dst, const View& src);
void store_mat(Core& core, const View& dst, const Tile& src);
void expand(Core& core, const Tile& dst, Bits scalar);
void fill_pad(Core& core, const Tile& dst, const Tile& src);

/// A TEXTRACT from Mat to Left or Right; without a corner, a TMOV.
void feed(Core& core, const Tile& dst, const Tile& src, std::optional<Corner> corner);
/// A TMOV from Mat to Bias or Scaling.
void move_row(Core& core, const Tile& dst, const Tile& src);

void multiply(Core& core, const Product& product);

void store_acc(Core& core, const View& dst, const Tile& src, const Drain& drain);
/// A TINSERT from Acc to Mat; without a corner, a TMOV.
void insert_acc(Core& core, const Tile& dst, const Tile& src, std::optional<Corner> corner,
                const Drain& drain);
void extract_acc(Core& core, const Tile& dst, const Tile& src, Corner corner, const Drain& drain);

}  // namespace oracle::cube
