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
  std::optional<Region> a_scales = {};  ///< Of e8m0, one for each 32 elements along K. So is the next.
  std::optional<Region> b_scales = {};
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
/// the marks and the bounds with the bytes. The hazard checks have said by then which elements of a result
/// are undefined.
class CubeUnit {
 public:
  /// It follows the setup of the vector unit, and adds to its effort.
  CubeUnit(Memories& memories, VectorUnit& vector_unit) : memories_(memories), vector_unit_(vector_unit) {}

  /// The two hold one shape of elements. Bits move unchanged, but a wider float takes the value.
  void copy(const Region& to, const Region& from);
  void fill(const Region& to, Bits value, const lanes::Shadow& shadow = {});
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

  /// The two ends of the bounds of a matrix, both dense and row-major.
  struct Ends {
    [[nodiscard]] lanes::Interval at(Int index) const;
    void set(Int index, lanes::Interval bounds);

    Scratch low;
    Scratch high;
  };
  /// An operand of a product, with a row for each of a's rows or of b's columns.
  struct Factor {
    std::vector<float> values;  ///< Without their signs.
    std::vector<float> radii;   ///< How far from the value the device's factor may be.
    std::vector<float> sizes;   ///< And the most that it counts for among the sizes of a sum's terms.
    bool has_radii = false;
  };

  [[nodiscard]] const VectorUnit::Setup& setup() const { return vector_unit_.setup(); }
  void copy_elements(std::uint8_t* to_memory, Matrix to, const std::uint8_t* from_memory, Matrix from) const;
  void refold(const Region& to, const Region& from);
  std::uint8_t* bytes_of(const Region& region);
  /// Dense and row-major.
  void gather(Scratch& into, const Region& from);
  /// Gives each element of `to` that a marked one of `from` reaches that mark, but no bounds.
  void pass_marks(const Region& to, const Region& from, Reach reach);
  Patches undefined_in(const Region& region) { return unwritten_in(memories_.of(region), region.matrix); }
  void unmark(const Region& region, const Patches& patches);
  [[nodiscard]] lanes::Kinds kinds(Scratch& scratch) const;
  void record(std::string_view op, const Region& to, std::initializer_list<const Region*> sources);

  // In cube_bounds.cpp. Those that find bounds are called before the data changes.
  /// Returns whether any element is marked.
  bool gather(Ends& into, const Region& from);
  /// Gives the marked elements of `to` the bounds in `ends_`.
  void put_bounds(const Region& to);
  void copy_bounds(const Region& to, const Region& from);
  void measure(Factor& factor, const Region& from, Hf32 hf32);
  void add_sizes(const std::vector<float>& a, const std::vector<float>& b, const Multiplication& task,
                 std::vector<float>& sums);
  /// Finds how far each sum may be below and above the one that is about to be computed.
  void bound_product(const Multiplication& task);
  void centre_bounds(const Region& result);

  // In cube_multiply.cpp.
  /// So many products are added without rounding.
  [[nodiscard]] Int group_of(const Multiplication& task) const;
  void round_to_hf32(Scratch& operand, Reach reach, const Multiplication& task);
  bool may_saturate(const Multiplication& task);
  lanes::Kinds kinds_of_operands(const Multiplication& task, Bits& all_bits);
  void finish_sums(const Multiplication& task, Met& met);

  // In cube_codes.cpp.
  struct Lines;
  Lines decode(const Region& operand, const std::optional<Region>& scales);
  Met multiply_codes(Multiplication task);

  // In cube_drain.cpp.
  Assumptions convert(const Region& to, const Region& from, const Drain& drain, const Patches& blanks);
  Assumptions convert_plainly();
  Assumptions quantise(const Drain& drain);
  Assumptions add_to(const Region& to, const Patches& blanks);
  /// Leaves them in `ends_`. Returns the elements that are approximate only for the order of atomic adds.
  Patches bound_drain(const Region& to, const Region& from, const Drain& drain);

  Memories& memories_;
  VectorUnit& vector_unit_;
  Scratch first_;
  Scratch second_;
  Scratch third_;
  Patches inexact_;  ///< Of the last quantisation.
  std::vector<double> work_;
  Ends ends_;
  Ends source_ends_;
  Ends in_layout_;
  std::array<Factor, 2> factors_;
  std::vector<double> reaches_;  ///< Two for each sum, from `bound_product`.
};

}  // namespace tilesim::inline machine
