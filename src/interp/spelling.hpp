#pragma once

#include "device/hazards/flag.hpp"
#include "program/program.hpp"

namespace tilesim::run {

/// Advice in PTO IR.
class IrSpelling final : public hazards::Spelling {
 public:
  explicit IrSpelling(const Interpreter& interpreter) : in_(interpreter) {}

  [[nodiscard]] std::string flag(std::string_view op, hazards::Flag flag,
                                 std::string_view variable) const override;
  [[nodiscard]] std::string barrier(Pipe pipe) const override;
  [[nodiscard]] std::vector<std::string> variables_holding(Int id) const override;

 private:
  const Interpreter& in_;
  mutable std::map<Where, std::vector<Slot>> candidates_;  ///< For each op that has asked.
};

}  // namespace tilesim::run
