// What the cube computes for one element: a sum of products, and its conversion on the way out of Acc.
#pragma once

#include "oracle/cube/model/core.hpp"

namespace oracle::cube {

/// A row of A or a column of B.
struct Factors {
  void append(Type type, const Value& element);

  std::vector<double> numbers;
  std::vector<int> lowest_bits;  ///< The exponent of each number's lowest set bit.
  Value marks;                   ///< Those of all elements together.
  bool are_ordinary = true;      ///< None is subnormal, infinite or NaN.
  bool has_nan = false;
};

/// `type` is that of the factors.
Value sum_of_products(const Chip& chip, Type type, const Value& start, const Factors& a, const Factors& b);

/// ReLU, then the quantisation if there is a word, and then the rounding to the new type.
Value convert(const Chip& chip, Type from, Type to, const Value& element, bool relu,
              std::optional<Value> word);

}  // namespace oracle::cube
