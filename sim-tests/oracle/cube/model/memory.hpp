// A memory of the cube core, as bytes that each know where they stand.
#pragma once

#include <cstdint>
#include <vector>

#include "oracle/element.hpp"

namespace oracle::cube {

/// A value that stems from several bytes takes the last of their states.
enum class State : std::uint8_t {
  defined,
  never_written,  ///< Copies carry this along, so the bits are still those that the memory started with.
  unspecified,    ///< Clobbered, or computed from bytes that are not defined.
};

/// A value that stems from several bytes takes the last of their accuracies.
enum class Accuracy : std::uint8_t {
  exact,
  either,  ///< A simulator may or may not mark it as approximate.
  approximate,
};

/// An element, or one byte of it.
struct Value {
  Bits bits = 0;
  State state = State::defined;
  Accuracy accuracy = Accuracy::exact;
  bool has_free_bits = false;   ///< It is a NaN whose bits the facts leave open.
  bool has_free_marks = false;  ///< It may have taken on the marks of the other bytes of its element.

  bool is_defined() const { return state == State::defined; }
  /// Takes on the marks of something that it is computed from.
  void depend_on(const Value& other);
};

/// What a boxed write leaves on its bytes.
struct Mark {
  int distance = 0;        ///< In bytes, from one strip to the next. Zero is no mark.
  bool is_certain = true;  ///< If not, the write may as well have cleared the mark.
};

struct Cell {
  Value value;
  Mark mark;
};

/// Keeps only the pages that were written, because a kernel touches little of a memory.
class Memory {
 public:
  static constexpr int kPageSize = 512;

  Memory(int size, std::uint8_t fill);
  explicit Memory(const std::vector<std::uint8_t>& contents);

  int size() const { return size_; }
  bool is_blank(int page) const { return pages_[page].empty(); }
  const Cell& at(int address) const;
  Value read(int address, int size) const;
  void write(int address, int size, const Value& value, Mark mark = {});

 private:
  void require_inside(int address, int size) const;

  int size_;
  Cell blank_;
  std::vector<std::vector<Cell>> pages_;
};

}  // namespace oracle::cube
