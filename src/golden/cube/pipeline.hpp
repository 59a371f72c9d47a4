// Kernels for the cube unit. No instruction of it can be shown alone, so each case is a whole chain from
// global memory and back.
#pragma once

#include <deque>

#include "golden/case.hpp"

namespace tilesim::golden {

/// Straight-line steps, with their tiles and their data. Each step is verified as it is added, and waits for
/// the one before it.
class Pipeline {
 public:
  using Values = std::function<Bits(Int row, Int col)>;
  using Attributes = std::map<std::string_view, std::string>;

  struct Buffer {
    std::string name;
    Elem elem;
    std::optional<Array> data;
    bool is_output = false;
    Int cols = 0;
    std::vector<Range> unsure = {};  ///< Bytes in which a board may differ, although tilesim defines them.
  };

  explicit Pipeline(const Model& of_model) : model(of_model) {}
  Pipeline(Pipeline&&) = default;

  /// At the next free address of its memory, and with at least this physical shape.
  Tile place(const std::string& name, Tile tile, Shape physical = {});
  /// A new argument that holds a matrix. Without values it is only an output.
  const View& add_buffer(const std::string& name, Elem elem, Layout layout, Shape shape, const Values& values,
                         bool is_output = false);
  /// Some rows of a row-major one.
  const View& window(const View& whole, Patch part);
  /// One row of MX scales, which are in the order of the cube unit, with the shape that C++ wants for that.
  const View& in_boxes_of_scales(const View& row, Int groups);
  /// The operands are the inputs and then the outputs.
  void issue(std::string_view name, const std::vector<isa::Operand>& operands,
             const Attributes& attributes = {});
  /// The last step runs so many times, with nothing between them.
  void repeat(Int passes) { steps_.back().passes = passes; }

  /// Loads a new argument into a new Mat tile, which is boxed unless it is one row.
  Tile load(const std::string& name, Elem elem, Shape shape, const Values& values, bool is_boxed = true);
  /// Moves all of a Mat tile to a new tile of its physical shape.
  Tile feed(const std::string& name, const Tile& mat, Space space, Shape valid);

  /// `writer` must know the buffers as its pointers.
  void write(emit::Writer& writer) const;

  const Model model;
  std::vector<Buffer> buffers;

 private:
  struct Step {
    isa::Call call;
    Int passes = 1;
  };

  std::vector<Step> steps_;
  std::deque<View> views_;
  std::deque<std::string> names_;
  std::array<Int, chip_spaces> used_ = {};
};

using isa::operand;

/// Fails unless the case is legal, modelled, and fits the memories.
Pipeline pipeline_of(const Case& of_case);
/// What `--attr` may set in such a case, with the choices of each. The first is the default.
const std::map<std::string, std::vector<std::string>>& cube_attributes();
std::vector<Case> cube_probes(const Model& model);

}  // namespace tilesim::golden
