// How the arrays of a `Computation` become the operands of an instruction.
#pragma once

#include "base/blob.hpp"
#include "isa/standalone.hpp"
#include "tilesim/ops.hpp"

namespace tilesim::api {

class ArrayOperands {
 public:
  /// Chooses the form, and the type of each operand.
  explicit ArrayOperands(const Computation& computation);

  /// Fails unless the instruction is legal and fits the UB.
  [[nodiscard]] isa::Standalone lay_out() const;

  const isa::Form& form;
  const std::vector<std::size_t> roles;  ///< Of each operand.

 private:
  /// Stands for every extent that equals `from`'s.
  struct Cut {
    Shape from;
    Shape to;

    [[nodiscard]] Shape of(Shape shape) const {
      return {shape.rows == from.rows ? to.rows : shape.rows, shape.cols == from.cols ? to.cols : shape.cols};
    }
  };

  [[nodiscard]] Elem main_elem() const;
  [[nodiscard]] Elem elem_of_operand(std::size_t position) const;
  [[nodiscard]] bool is_column(std::size_t position) const;
  [[nodiscard]] Shape shape_of_operand(std::size_t position) const;
  /// The operand that `Computation::tile` speaks of.
  [[nodiscard]] std::size_t main_source() const;
  void check_tile(Shape tile) const;
  /// Empty unless the caller has chosen it.
  [[nodiscard]] Shape physical_shape_of(std::size_t position) const;
  /// Nothing if it does not fit the UB.
  [[nodiscard]] std::optional<isa::Standalone> attempt(const Cut& cut) const;
  [[noreturn]] void refuse() const;

  const Computation& computation_;
  const Model model_;
  const Elem elem_;
};

}  // namespace tilesim::api
