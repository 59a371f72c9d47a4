// The vector loops of the micro-ops, over plain memory. Each gives the bits of its scalar definition, on any
// data. They may touch up to `slack_bytes` past the end of a row, and leave those as they were.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "machine/lanes/intervals.hpp"

namespace tilesim::lanes {

inline constexpr Int slack_bytes = 256;

/// The length of a pattern that stands for a whole row.
inline constexpr Int pattern_bytes = 64;

struct Rows {
  std::uint8_t* data = nullptr;
  Int pitch = 0;
  Int wrap = ~Int{0};  ///< `pattern_bytes - 1` if each row is a pattern that repeats.

  [[nodiscard]] std::uint8_t* at(Int row, Int offset = 0) const {
    return data + row * pitch + (offset & wrap);
  }
};

/// Rows are worked on in order, so a destination with a pitch of 0 accumulates.
struct Task {
  Int rows = 0;
  Int cols = 0;
  Rows dst;
  Rows a;
  Rows b;
  Rows mask = {};                 ///< Of a select.
  Rows factors = {};              ///< Of `axpy`, if each lane has its own.
  std::uint8_t* marks = nullptr;  ///< Of `dst`. Approximate results raise them to `mark`.
  Mark mark = 0;
};

using MapLoop = Events (*)(const Task& task, const Mode& mode);
using ConvertLoop = Events (*)(const Task& task, const Conversion& conversion, Events watched);

/// Each row of `task.a` is cut into groups of lanes, and the results are packed.
struct Reduction {
  Task task;
  Elem elem = Elem::f32;
  Int group = 0;
  std::uint8_t* values = nullptr;
  std::uint16_t* lanes = nullptr;  ///< Null if only the values are wanted.
  std::uint8_t* work = nullptr;    ///< Room for four bytes a lane, each row rounded up to whole groups.
};

/// For each column, the first row that no later one beats.
struct ColumnSearch {
  enum class Order : std::uint8_t { numeric, signed_bits, magnitude };

  const std::uint8_t* data = nullptr;
  Elem elem = Elem::f32;
  Int rows = 0;
  Int cols = 0;
  Int pitch = 0;
  Direction direction = Direction::max;
  /// In numeric order the zeros are equal, and a NaN loses to every number.
  Order order = Order::numeric;
};

inline constexpr int no_bit = 1000;
/// The power of two of the lowest bit that is set. Zeros, infinities and NaN have `no_bit`.
int lowest_bit_of(double value);
/// Of terms that are multiples of that power of two, and whose sizes add up to `sizes`: whether each partial
/// sum is an f32.
bool sums_exactly(int lowest_bit, double sizes);

/// `c += a * b`, as the cube unit adds it. An i32 sum must not overflow.
struct Product {
  Elem elem = Elem::f16;
  Int rows = 0;
  Int depth = 0;
  Int cols = 0;
  Int group = 0;                    ///< So many products are added without rounding.
  const std::uint8_t* a = nullptr;  ///< Dense and row-major.
  const std::uint8_t* b = nullptr;  ///< ZN, in whole boxes.
  Int b_strip_bytes = 0;
  std::uint8_t* c = nullptr;  ///< In strips of 16 columns.
  Int c_strip_bytes = 0;
  /// Of `c`, or null if none is wanted. An element that has none, and is not exact in every order, gets
  /// `mark`.
  std::uint8_t* marks = nullptr;
  Mark mark = 0;
  std::vector<double>* work = nullptr;
};

/// Rows of floats in the four planes. Each has the pitch of the first.
struct Shadowed {
  Elem elem = Elem::f32;
  Int rows = 0;
  Int cols = 0;
  Rows data;
  std::uint8_t* marks = nullptr;
  std::uint8_t* low = nullptr;
  std::uint8_t* high = nullptr;
};

/// What the marks of such rows allow.
enum class Shade : std::uint8_t { exact, bounded, of_another_type };

/// The last step of a rule: the hull of an operation's results at the ends of its operands, widened by its
/// error.
struct Closing {
  Shadowed result;
  std::span<const Rows> ends;
  Rows crossing = {};                     ///< If given, it has the sign bit where an operand passes its pole.
  Rule::Error error = Rule::Error::none;  ///< Any but that of an estimate.
  Variant variant = {};
  bool saturates = false;
};

/// Of the marked floats in some rows. The two sizes leave out those whose width is not finite.
struct Spread {
  float widest = 0;
  float largest = 0;
  bool has_unbounded = false;
};

/// The loops, as compiled for one instruction set.
struct Loops {
  std::string_view target;

  /// Null if there is only the scalar definition. So is the next.
  MapLoop (*find_map)(Op op, Elem elem);
  ConvertLoop (*find_convert)(Elem from, Elem to);
  /// Writes a bit for each lane to `dst`, and zeros to the rest of each row's last byte.
  Events (*compare)(const Task& task, Elem elem, Comparison comparison, Events watched);
  void (*select)(const Task& task, Int elem_bytes);
  Events (*extremes)(const Reduction& reduction, Direction direction, const Mode& mode);
  Events (*sums)(const Reduction& reduction, const Mode& mode);
  /// For each of 32 ranks: how many are higher, or equal and earlier.
  void (*find_places)(const std::int32_t* ranks, std::int32_t* places);
  Kinds (*kinds)(const Task& task, Elem elem);
  /// Writes each column's row and its element, which in numeric order is +0 for a zero and some NaN for a
  /// NaN, and in magnitude order has no sign. Returns at least the largest magnitude of a float, or the
  /// largest bits of an integer. Both outputs need slack.
  Bits (*search_columns)(const ColumnSearch& search, std::uint8_t* values, std::uint16_t* rows);
  /// Unlike the others, this touches nothing outside its runs, so it can serve global memory.
  void (*copy_runs)(std::uint8_t* to, Int to_pitch, const std::uint8_t* from, Int from_pitch, Int count,
                    Int bytes);
  /// Each of `count` runs of `length` elements becomes a column. Both numbers of elements are multiples of 16
  /// bytes, and it touches nothing else.
  void (*transpose)(std::uint8_t* to, Int to_pitch, const std::uint8_t* from, Int from_pitch, Int count,
                    Int length, Int elem_bytes);
  void (*multiply)(const Product& product);
  /// If the answer is `bounded`, it has also given each exact or unbounded lane its two ends.
  Shade (*settle)(const Shadowed& rows);
  /// Writes the ends of the result, and the form of its marks.
  void (*close)(const Closing& closing);
  Spread (*spread)(const Shadowed& rows);
};

/// Those that this processor can run, the fastest first. There may be none.
const std::vector<const Loops*>& supported_loops();

inline const Loops* best_loops() { return supported_loops().empty() ? nullptr : supported_loops().front(); }

// The scalar definitions.

struct Definition {
  std::string_view name;  ///< As the log shows it.
  Bits (*compute)(Arithmetic& unit, Elem elem, Bits a, Bits b);
  bool may_be_approximate;
  Rule rule;
};

const Definition& definition_of(Op op);
Bits convert(Arithmetic& unit, Elem from, Elem to, Bits x, const Conversion& conversion);
/// Between a float and a coded type. Of a pair it takes or gives one code, in the low bits.
Bits convert_code(Arithmetic& unit, Elem from, Elem to, Bits x, const Conversion& conversion);
/// The same for rows, on any processor.
Events convert_codes(const Task& task, Elem from, Elem to, const Conversion& conversion);
Kinds kind_of(Elem elem, Bits x);
Spread spread_of(const Shadowed& rows);
/// An i32 sum may overflow here. `saturates(row, col)` is called for each that may pass the range on its way.
void multiply(const Product& product, const std::function<void(Int row, Int col)>& saturates);

}  // namespace tilesim::lanes
