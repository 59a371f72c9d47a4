// The words in which instructions state what PTOAS refuses although the device could run it:
// `compiler-rejects`.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

/// Reports that PTOAS would refuse `what`. `reason` completes "it ...".
void report_rejection(const Reporter& report, std::string_view what, std::string_view reason,
                      std::string advice = {});

/// One op that has passed its verifier, as its trace writes it.
class Ptoas {
 public:
  struct Operand {
    TileType tile;  ///< As it is declared. A narrow subview runs with its parent's.
    Elem elem = Elem::i64;
    bool is_spelled_signed = false;
    bool is_index = false;
    std::vector<Int> shape = {};  ///< Of a view.
    std::size_t value = 0;        ///< Tells SSA values apart.

    [[nodiscard]] bool has_sign() const { return is_unsigned(elem) || is_spelled_signed; }
  };

  /// Applies the instruction's own rules, and then those that they have not turned off.
  void check();

  [[nodiscard]] const TileType& operator[](std::size_t role) const { return operands[role].tile; }
  [[nodiscard]] const TileType& main() const { return (*this)[call.instruction->typed]; }
  /// It has one set of rules for A2/A3, and one for A5, which stands for the other profiles here.
  [[nodiscard]] bool is_for_a3() const { return call.model.profile->ptoas_target == "a3"; }
  [[nodiscard]] bool states(std::size_t attribute) const {
    return attributes.contains(call.instruction->attributes[attribute].name);
  }

  void wants(bool holds, std::string_view reason, std::string advice = {}) const {
    if (!holds) report_rejection(report, call.name(), reason, std::move(advice));
  }
  void lacks_the_op() const { wants(false, "has no such op; this form is tilesim's own"); }
  /// Types of the main operand.
  void refuses(ElemSet for_a3, ElemSet for_a5) const;
  void refuses(ElemSet types) const { refuses(types, types); }
  void wants_equal_shapes() const;
  void wants_signless_tile() const;
  /// Of a TEXTRACT. It takes an offset that is no constant for 0.
  void wants_extract_to_fit() const;
  void wants_element_as(std::size_t scalar,
                        std::string_view reason = "wants a scalar of the element type") const;
  /// Of a tmp that the trace gives, on A2/A3.
  void wants_tmp_bytes(Int bytes) const;

  const Call& call;
  Reporter report;
  std::array<Operand, most_operands> operands = {};
  std::map<std::string_view, std::string_view> attributes = {};
  bool gives_tmp = false;
  bool omits_tmp = false;  ///< In a form that PTOAS reads.
  bool has_addresses = false;

  // The general rules.
  bool tells_signs_apart = true;  ///< iN and siN, among the tiles.
  bool wants_signless_scalars = true;
  bool must_add_tmp = false;       ///< By default, if an omitted one is needed.
  bool sizes_tmp_by_valid = true;  ///< So it cannot add one for a source with a '?'.
};

inline bool is_static(const TileType& type) {
  return type.valid_rows != dynamic && type.valid_cols != dynamic;
}
inline bool same_shape(const TileType& a, const TileType& b) { return a.rows == b.rows && a.cols == b.cols; }
inline bool same_valid(const TileType& a, const TileType& b) {
  return a.valid_rows == b.valid_rows && a.valid_cols == b.valid_cols;
}
inline bool may_equal(Int a, Int b) { return a == b || a == dynamic || b == dynamic; }
inline bool may_be_same_valid(const TileType& a, const TileType& b) {
  return may_equal(a.valid_rows, b.valid_rows) && may_equal(a.valid_cols, b.valid_cols);
}
inline bool at_least(Int extent, Int least) { return extent == dynamic || extent >= least; }

}  // namespace tilesim::isa
