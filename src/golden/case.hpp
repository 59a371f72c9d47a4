#pragma once

#include <functional>
#include <map>

#include "data/data_file.hpp"
#include "emit/writer.hpp"
#include "isa/standalone.hpp"
#include "report/report.hpp"

namespace tilesim::golden {

using data::Path;
using report::Json;
using report::Record;

using isa::Standalone;

class Pipeline;

using Forms = std::vector<const isa::Form*>;

/// One instruction for a board: load, compute, store. The other operands follow from the main one.
struct Case {
  std::string name;
  const isa::Form* form = nullptr;
  Model model;
  Elem elem = Elem::f32;
  Shape shape;
  Shape valid;
  Bits seed = 1;
  std::string data = "chosen";  ///< That, `special`, or the kind of a generator.
  std::map<std::string, std::string> attributes = {};
  std::string scalar = {};  ///< If empty, one is chosen.
  isa::Choices choices = {};
  Shape second = {};  ///< The valid shape of b, where that may be smaller.
  Int width = 32;     ///< Of a matmul: the physical and the valid columns of b.
  Int valid_width = 32;
  bool varies_pitch = false;  ///< Each operand gets another.
  /// By role: data of the operand's physical shape, instead of `data`.
  std::map<std::string, std::function<Array(const Tile&)>, std::less<>> given = {};
  /// These change the operands before they are laid out, and afterwards.
  std::function<void(Standalone&)> reshape = {};
  std::function<void(Standalone&)> relocate = {};
  std::vector<Diagnostic> remarks = {};  ///< On the file that its data came from.
  bool is_of_a_suite = false;            ///< It is left out if its data turns out not to be modelled.

  // Only probes set these.
  std::string assumption = {};
  bool needs_exact_bits = false;  ///< Even of an approximate result.
  std::optional<Int> loaded_cols = {};
  Int rows_per_load = 4095;  ///< The most that every profile documents.
  std::string reading = {};  ///< Names the way in which `diff` reads a fact off the board's result.
  std::function<void(Pipeline&)> own_steps = {};  ///< Of a kernel that is not the usual one.

  [[nodiscard]] const isa::Instruction& instruction() const { return *form->instruction; }
  [[nodiscard]] bool is_for_cube() const { return instruction().core == CoreType::cube; }
  [[nodiscard]] bool is_pipeline() const { return is_for_cube() || own_steps; }
};

/// Fails unless the case is legal. It need not fit the UB.
Standalone operation_of(const Case& of_case);
/// What an operand holds before the instruction.
Array data_of(const Case& of_case, const Standalone& operation, std::size_t role);
/// The bits of a scalar operand, if the case gives none.
Bits chosen_scalar(const Case& of_case, Elem elem);

/// An argument of the case's kernel.
struct Argument {
  std::string name;
  std::size_t role = 0;
  Elem elem = Elem::u8;
  bool is_input = false;
  bool is_output = false;
};

/// The sources, then what results held before, then the results.
std::vector<Argument> arguments_of(const Standalone& operation);
/// With addresses and flags of its own. It loads whole physical tiles, so that what lies outside a valid
/// region really is in the UB. `writer` must know the arguments as its pointers.
void write_kernel(const Case& of_case, const Standalone& operation, emit::Writer& writer);

/// The suite `smoke` or `full`.
std::vector<Case> suite_of(const Forms& forms, const Model& model, Bits seed, bool is_full);
std::vector<Case> probe_suite(const Model& model);

/// Whether it is legal, modelled, and fits its memories.
bool is_feasible(const Case& of_case);

}  // namespace tilesim::golden
