// Single instructions on arrays, and the diff of two arrays. Failures throw `Error`.
//
// Later releases may add members at the end of these structs: set them by name.
#pragma once

#include "tilesim/kernel.hpp"

namespace tilesim {

/// Dense, row-major and little-endian.
struct Elements {
  std::string dtype;                  ///< i8 to u64, f16, bf16, f32, f64 or a type such as e4m3.
  std::vector<std::int64_t> extents;  ///< A number has none.
  std::span<const std::uint8_t> bytes;
  std::shared_ptr<void> owner = {};  ///< Keeps the bytes of a result alive.
};

/// One form of an instruction that computes.
struct Signature {
  struct Operand {
    std::string name;
    bool is_number = false;
    bool is_optional = false;
  };
  struct Attribute {
    std::string name;
    std::vector<std::string> choices;  ///< None: it is an integer.
    std::string fallback;              ///< Empty if it has no default.
  };

  std::string instruction;
  std::string mode;  ///< Tells the forms of one instruction apart.
  std::string summary;
  std::vector<Operand> operands;
  std::vector<std::string> results;
  std::vector<Attribute> attributes;
  std::map<std::string, std::vector<std::string>> dtypes;  ///< Of the main operand, by profile.
  bool takes_result_dtype = false;
  bool takes_shape = false;
  bool takes_tmp = false;
  bool may_be_approximate = false;
  bool takes_tile = false;
};

std::vector<Signature> signatures();

struct Computation {
  Target target;
  std::string instruction;
  std::string mode;  ///< If empty, the operands and attributes choose the form.
  /// Each is converted to the type that its role needs. An element that would change is an error.
  std::vector<Elements> operands;
  std::map<std::string, std::string> attributes;
  std::string dtype;                ///< To compute in; by default that of the main operand, cut to 32 bits.
  std::string result_dtype;         ///< Of a conversion.
  std::vector<std::int64_t> shape;  ///< Of a result whose shape no operand gives.
  std::optional<bool> with_tmp;     ///< Where an instruction has a form with and one without.
  /// The physical shape of the main source, and of the others that have its extents. The array is its valid
  /// region.
  std::optional<Shape> tile = {};
};

struct Computed {
  Status status = Status::invalid;
  std::vector<Diagnostic> diagnostics;
  std::vector<Elements> results;  ///< What the instruction does not write is zero.
  bool is_approximate = false;
};

/// Lays the operands out as tiles, whose rows are padded with zeros, and executes the instruction once. It
/// refuses operands that do not fit their memory. Those of a matmul are row-major too, and it gives them
/// their boxes.
Computed compute(const Computation& computation);

/// A float passes within `atol + rtol * |want|`, or within `ulp` units in the last place. Any NaN then equals
/// any other.
struct Tolerance {
  std::optional<double> rtol;
  std::optional<double> atol;
  std::optional<std::int64_t> ulp;
};

/// The finding `mismatch`, unless the arrays agree: bit for bit, or within the tolerance.
std::optional<Diagnostic> find_mismatch(const Elements& got, const Elements& want,
                                        const Tolerance& tolerance = {},
                                        const std::string& name = "the array");

/// The same, where `got` or else `want` is a result with these bounds. The other is rounded to its type, and
/// may lie anywhere between them. If only unbounded elements differ, the finding is the warning
/// `approximate`.
std::optional<Diagnostic> find_mismatch_with_bounds(const Elements& got, const Elements& want,
                                                    const Bounds& bounds, bool are_of_got,
                                                    const Tolerance& tolerance = {},
                                                    const std::string& name = "the array");

}  // namespace tilesim
