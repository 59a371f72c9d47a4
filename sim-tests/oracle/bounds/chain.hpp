// A chain of random kernels that share global memory, and the boards that run it with errors of their own.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "oracle/model.hpp"
#include "oracle/random.hpp"

namespace oracle::bounds {

/// The errors of a board. With `none` it also sums in tilesim's order, and so has tilesim's bits.
enum class Errors { none, up, down, random };

/// The elements of tiles or of global memory, by name.
using Contents = std::map<std::string, Lanes>;

struct Board {
  Machine machine;  ///< Its memories are empty: each kernel works on a copy.
  Errors errors;
  Random random;
  Contents global;
};

struct Stage {
  std::string trace;
  std::vector<std::string> pointers;
  /// Runs the kernel on a board, and gives its tiles. It throws `Refusal` or `Unspecified` as the model does.
  std::function<Contents(Board&)> play;
  std::vector<std::string> tiles = {};
  std::map<std::string, Bytes> scalars = {};
  int blocks = 1;
};

/// A dense matrix in global memory.
struct Matrix {
  Type type;
  int rows;
  int cols;
  std::string name = {};
};

struct Chain {
  Profile profile;
  bool saturate;
  Contents global = {};  ///< At the start.
  std::vector<Stage> stages = {};
  std::set<std::string> forms = {};  ///< The instructions that it has.

  /// Names the matrix, and fills it with numbers of one random kind.
  Matrix add_matrix(Random& random, Matrix matrix);
};

Bytes bytes_of(const Lanes& elements, int elem_bytes);
Lanes elements_of(std::span<const std::uint8_t> bytes, int elem_bytes);
Lanes draw_numbers(Random& random, Type type, int count);

// Each of these appends one kernel to the chain, and gives the matrix that it stores.

/// Loads `source`, takes so many steps of one or a few instructions, and stores the result as `stored`.
Matrix add_vector_kernel(Chain& chain, Random& random, const Matrix& source, int steps, Type stored);

/// Multiplies in slices of the depth 32. They meet in Acc, or several blocks add them atomically.
Matrix add_product(Chain& chain, Random& random, const Matrix& a, const Matrix& b);

/// Several blocks add the slices of `terms`, each as tall as `sum`, to `sum`.
Matrix add_atomic_sum(Chain& chain, Random& random, const Matrix& terms, const Matrix& sum);

}  // namespace oracle::bounds
