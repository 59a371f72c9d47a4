#pragma once

#include <functional>

#include "data/data_file.hpp"
#include "machine/profile.hpp"

namespace tilesim::harness {

/// One column arg-reduce for a board: load, reduce, store.
struct ReduceCase {
  std::string name;
  Model model;
  Direction direction = Direction::max;
  bool with_values = false;
  Elem elem = Elem::f32;
  Shape shape;
  Shape valid;
  Int dst_cols = 0;
  Bits seed = 1;
  std::function<Array()> input;  ///< Of the physical shape.

  // Only probes set these.
  std::string assumption;
  std::optional<Int> src_address;
  std::optional<Int> idx_address;
  std::optional<Int> loaded_cols;

  [[nodiscard]] std::string_view op() const {
    return direction == Direction::max ? "tcolargmax" : "tcolargmin";
  }
  [[nodiscard]] std::string_view mode() const { return with_values ? "value-index" : "index"; }
  [[nodiscard]] Elem idx_elem() const { return with_values ? signed_of_size(size_of(elem)) : Elem::i32; }
};

/// Where the case's tiles lie in the UB.
struct ReduceLayout {
  explicit ReduceLayout(const ReduceCase& reduce);

  Int src = 0;
  Int idx = 0;
  Int val = 0;
  Int tmp = 0;
  Int tmp_declared_bytes = 0;  ///< Enough for what the profile really writes, and for PTOAS.
  Int end = 0;
};

/// The case as PTO IR, with addresses and flags of its own. Its arguments are `src`, then `dst` or `val` and
/// `idx`.
std::string kernel_text(const ReduceCase& reduce);

std::vector<ReduceCase> smoke_suite(const Model& model, Bits seed);
std::vector<ReduceCase> full_suite(const Model& model, Bits seed);
std::vector<ReduceCase> probe_suite(const Model& model);

}  // namespace tilesim::harness
