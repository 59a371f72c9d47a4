#pragma once

#include "machine/memories.hpp"
#include "machine/vector_unit.hpp"

namespace tilesim::inline machine {

/// In the HF32 mode, f32 operands are first rounded to fewer bits.
enum class Hf32 : std::uint8_t { off, ties_to_even, ties_away };

/// `result += a * b`.
struct Multiplication {
  Region a;
  Region b;       ///< ZN.
  Region result;  ///< NZ, with lines of 16 elements.
  Hf32 hf32 = Hf32::off;
  bool seeks_nan_operand = false;
  bool seeks_low_bits = false;  ///< Of f32 operands, which the HF32 mode would take off.
};

/// What a move out of L0C does to each element, beside giving it the destination's type.
struct Drain {
  bool has_relu = false;
  std::optional<Bits> word = {};     ///< Of a quantisation, for all elements.
  std::optional<Region> words = {};  ///< Or a row with one for each column.
  bool adds = false;                 ///< To what the destination holds.
};

/// What the defined elements of a result have met.
struct Met {
  Assumptions assumptions;
  bool has_nan_operand = false;
};

/// The micro-ops of the cube unit and of the pipes that feed and drain it. They work on matrices, and move
/// the marks with the bytes. The hazard checks have said by then which elements of a result are undefined.
class CubeUnit {
 public:
  /// It follows the setup of the vector unit, and adds to its effort.
  CubeUnit(Memories& memories, VectorUnit& vector_unit) : memories_(memories), vector_unit_(vector_unit) {}

  /// The two have one shape. Bits move unchanged, but a wider float takes the value.
  void copy(const Region& to, const Region& from);
  void fill(const Region& to, Bits value, lanes::Mark mark = 0);
  Met multiply(const Multiplication& task);
  /// Fails if a word's scale is illegal.
  Met drain(const Region& to, const Region& from, const Drain& drain);

  /// Fails unless the device takes the scale of this word, for this conversion.
  static void verify_word(Bits word, const Model& model);

 private:
  /// A copy of a matrix outside the memories, with slack for the vector loops.
  struct Scratch {
    [[nodiscard]] std::uint8_t* data() { return bytes.data(); }
    [[nodiscard]] Int count() const { return matrix.rows() * matrix.cols(); }
    /// As one row, for the vector loops.
    [[nodiscard]] lanes::Rows rows() { return {data()}; }
    void shape(const Matrix& as);
    void blank(const Patches& patches, Reach reach = Reach::element);

    Matrix matrix;
    Bytes bytes;
  };

  [[nodiscard]] const VectorUnit::Setup& setup() const { return vector_unit_.setup(); }
  void copy_elements(std::uint8_t* to_memory, Matrix to, const std::uint8_t* from_memory, Matrix from) const;
  std::uint8_t* bytes_of(const Region& region);
  /// Dense and row-major.
  void gather(Scratch& into, const Region& from);
  /// Gives each element of `to` that a marked one of `from` reaches that mark.
  void pass_marks(const Region& to, const Region& from, Reach reach);
  Patches undefined_in(const Region& region) { return unwritten_in(memories_.of(region), region.matrix); }
  void unmark(const Region& region, const Patches& patches);
  [[nodiscard]] lanes::Kinds kinds(Scratch& scratch) const;
  void record(std::string_view op, const Region& to, std::initializer_list<const Region*> sources);

  // In cube_multiply.cpp.
  void round_to_hf32(Scratch& operand, Reach reach, const Multiplication& task);
  bool may_saturate(const Multiplication& task);
  lanes::Kinds kinds_of_operands(const Multiplication& task, Bits& all_bits);
  void finish_sums(const Multiplication& task, Met& met);

  // In cube_drain.cpp.
  Assumptions convert(const Region& to, const Region& from, const Drain& drain, const Patches& blanks);
  Assumptions convert_plainly();
  Assumptions quantise(const Drain& drain);
  Assumptions add_to(const Region& to, const Patches& blanks);

  Memories& memories_;
  VectorUnit& vector_unit_;
  Scratch first_;
  Scratch second_;
  Scratch third_;
  Patches inexact_;  ///< Of the last quantisation.
  std::vector<double> work_;
};

}  // namespace tilesim::inline machine
