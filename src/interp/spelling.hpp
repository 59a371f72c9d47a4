#pragma once

#include <deque>
#include <set>

#include "checks/flag.hpp"
#include "interp/op_table.hpp"
#include "program/program.hpp"

namespace tilesim::interp {

/// Advice in PTO IR.
class IrSpelling final : public checks::Spelling {
 public:
  explicit IrSpelling(const Interpreter& interpreter) : in_(interpreter) {}

  [[nodiscard]] std::string flag(std::string_view op, checks::Flag flag,
                                 std::string_view variable) const override;
  [[nodiscard]] std::string barrier(Pipe pipe) const override;
  [[nodiscard]] std::string signal(bool sets, const Signal& signal) const override {
    return ir_text_of(sets, signal);
  }
  [[nodiscard]] std::string flush() const override {
    return "pto.cmo.cacheinvalid all #pto.address_space<gm>";
  }
  [[nodiscard]] std::vector<std::string> variables_holding(Int id) const override;

 private:
  /// A value that some flag takes as its id, and the one that was defined before it.
  struct Visible {
    Slot slot;
    const Visible* outer;
  };

  void find_scopes(const Body& body, const std::set<Slot>& ids, const Visible* innermost) const;

  const Interpreter& in_;
  mutable std::deque<Visible> visible_;
  mutable std::map<Where, const Visible*> scopes_;  ///< For each op. Empty until advice is first needed.
};

}  // namespace tilesim::interp
