// a5's 64-bit integers, which a double cannot hold. The models come here once their usual rules have passed.
#pragma once

#include <functional>
#include <vector>

#include "oracle/table.hpp"

namespace oracle::model::int64 {

/// Has the order of the element's value.
inline Bits rank(Type type, Bits bits) { return is_unsigned(type) ? bits : bits ^ sign_bit(type); }

/// How many of a row's columns are computed. Leaving some out must be reported.
int computed_cols(Machine& machine, int cols);

/// The stores of one instruction, in ascending order. On the device each of them writes 64 elements.
class Stores {
 public:
  Stores(Machine& machine, const Instruction& instruction);

  /// Reads a source for the store that is being added.
  Bits get(const Tile& src, int row, int col);

  void add(int address, int count, const std::function<Bits(int)>& element);

  /// Judges what the stores land on, and then writes them.
  void finish();

  /// Adds the stores of dst's valid region, one for each row or for each of its chunks, and finishes.
  void fill_dst(const std::function<Bits(int, int)>& element, bool in_chunks = false);

  bool land_on(const Tile& tile) const;

 private:
  struct Store {
    Span span;
    Lanes valid;
  };

  bool land_on_later_reads() const;
  bool may_lie_on(const Tile& src) const;
  bool judge_overlap();

  Machine& machine_;
  const Instruction& instruction_;
  std::vector<Store> stores_;
  std::vector<int> last_reader_;  ///< For each 8 bytes of the UB, the last store that depends on them.
};

void elementwise(Machine& machine, const Instruction& instruction);
void part(Machine& machine, const Instruction& instruction);
void reduce_columns(Machine& machine, const Instruction& instruction);
void reduce_rows(Machine& machine, const Instruction& instruction);

}  // namespace oracle::model::int64
