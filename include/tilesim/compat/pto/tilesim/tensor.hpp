#pragma once

#include "tile.hpp"

namespace tilesim::compat {

/// From no values, one for each dynamic entry, or all five.
template <std::int64_t... fixed, typename... N>
constexpr void fill_entries(std::int64_t (&entries)[5], N... given) {
  constexpr std::size_t count = sizeof...(N);
  static_assert(count == 0 || count == 5 || count == ((fixed == pto::DYNAMIC ? 1U : 0U) + ...),
                "give one value for each dynamic entry, or all five");
  const std::int64_t statics[] = {fixed...};
  const std::int64_t values[] = {static_cast<std::int64_t>(given)..., 1};
  for (std::size_t i = 0, next = 0; i < 5; ++i)
    entries[i] = statics[i] != pto::DYNAMIC ? statics[i] : values[count == 5 ? i : count == 0 ? 0 : next++];
}

/// Entry `dim` of the shape, or the stride, of a matrix. It is dynamic if a factor is.
template <typename T>
constexpr std::int64_t matrix_entry(bool is_stride, pto::Layout layout, std::int64_t rows, std::int64_t cols,
                                    int dim) {
  constexpr std::int64_t box =
      32 / sizeof(T) * (type_of<T>() == Type::e2m1 || type_of<T>() == Type::e1m2 ? 2 : 1);
  const auto times = [](std::int64_t a, std::int64_t b) { return a < 0 || b < 0 ? pto::DYNAMIC : a * b; };
  const auto over = [](std::int64_t a, std::int64_t b) { return a < 0 ? pto::DYNAMIC : a / b; };
  const std::int64_t all = times(rows, cols);
  if (layout >= pto::Layout::MX_A_ND) {
    // A line is a row of a, or a column of b. Its scales come in pairs.
    const std::int64_t lines = layout < pto::Layout::MX_B_ND ? rows : cols;
    const std::int64_t groups = layout < pto::Layout::MX_B_ND ? cols : rows;
    const std::int64_t entries[3][2][5] = {
        {{1, 1, lines, over(groups, 2), 2}, {all, all, groups, 2, 1}},
        {{1, 1, over(groups, 2), lines, 2}, {all, all, times(lines, 2), 2, 1}},
        {{1, over(lines, 16), over(groups, 2), 16, 2}, {all, times(groups, 16), 32, 2, 1}}};
    const int orders[] = {0, 1, 2, 1, 0, 2};
    return entries[orders[static_cast<int>(layout) - static_cast<int>(pto::Layout::MX_A_ND)]]
                  [is_stride ? 1 : 0][dim];
  }
  const std::int64_t shapes[2][5] = {{1, 1, 1, rows, cols}, {1, over(cols, box), over(rows, 16), 16, box}};
  const std::int64_t strides[3][5] = {
      {all, all, all, cols, 1}, {all, all, all, 1, rows}, {all, times(rows, box), 16 * box, box, 1}};
  return is_stride ? strides[static_cast<int>(layout)][dim] : shapes[layout == pto::Layout::NZ ? 1 : 0][dim];
}

}  // namespace tilesim::compat

namespace pto {

namespace GlobalTensorDim {
inline constexpr int DIM_0 = 0;
inline constexpr int DIM_1 = 1;
inline constexpr int DIM_2 = 2;
inline constexpr int DIM_3 = 3;
inline constexpr int DIM_4 = 4;
}  // namespace GlobalTensorDim

template <std::int64_t n0 = DYNAMIC, std::int64_t n1 = DYNAMIC, std::int64_t n2 = DYNAMIC,
          std::int64_t n3 = DYNAMIC, std::int64_t n4 = DYNAMIC>
struct Shape {
  static constexpr std::int64_t staticShape[5] = {n0, n1, n2, n3, n4};

  template <typename... N, std::enable_if_t<(std::is_convertible_v<N, std::int64_t> && ...), int> = 0>
  constexpr Shape(N... given) {
    tilesim::compat::fill_entries<n0, n1, n2, n3, n4>(shape, given...);
  }

  std::int64_t shape[5] = {};
};

/// In elements.
template <std::int64_t n0 = DYNAMIC, std::int64_t n1 = DYNAMIC, std::int64_t n2 = DYNAMIC,
          std::int64_t n3 = DYNAMIC, std::int64_t n4 = DYNAMIC>
struct Stride {
  static constexpr std::int64_t staticStride[5] = {n0, n1, n2, n3, n4};

  template <typename... N, std::enable_if_t<(std::is_convertible_v<N, std::int64_t> && ...), int> = 0>
  constexpr Stride(N... given) {
    tilesim::compat::fill_entries<n0, n1, n2, n3, n4>(stride, given...);
  }

  std::int64_t stride[5] = {};
};

#define TILESIM_ENTRIES(is_stride, rows, cols)                            \
  tilesim::compat::matrix_entry<T>(is_stride, layout, rows, cols, 0),     \
      tilesim::compat::matrix_entry<T>(is_stride, layout, rows, cols, 1), \
      tilesim::compat::matrix_entry<T>(is_stride, layout, rows, cols, 2), \
      tilesim::compat::matrix_entry<T>(is_stride, layout, rows, cols, 3), \
      tilesim::compat::matrix_entry<T>(is_stride, layout, rows, cols, 4)

template <typename T, std::int64_t R = DYNAMIC, std::int64_t C = DYNAMIC, Layout layout = Layout::ND>
struct TileShape2D : Shape<TILESIM_ENTRIES(false, R, C)> {
  constexpr TileShape2D() = default;
  constexpr TileShape2D(std::int64_t rows, std::int64_t cols)
      : TileShape2D::Shape(TILESIM_ENTRIES(false, rows, cols)) {}
};

/// Despite its name, a stride.
template <typename T, std::int64_t R = DYNAMIC, std::int64_t C = DYNAMIC, Layout layout = Layout::ND>
struct BaseShape2D : Stride<TILESIM_ENTRIES(true, R, C)> {
  constexpr BaseShape2D() = default;
  constexpr BaseShape2D(std::int64_t rows, std::int64_t cols)
      : BaseShape2D::Stride(TILESIM_ENTRIES(true, rows, cols)) {}
};

#undef TILESIM_ENTRIES

template <typename Element, typename ShapeType, typename StrideType, Layout stated = Layout::ND>
class GlobalTensor {
 public:
  using DType = Element;
  using Shape = ShapeType;
  using Stride = StrideType;
  static constexpr Layout layout = stated;
  static constexpr const std::int64_t (&staticShape)[5] = Shape::staticShape;
  static constexpr const std::int64_t (&staticStride)[5] = Stride::staticStride;

  GlobalTensor() = default;
  GlobalTensor(Element* pointer, const Shape& shape = {}, const Stride& stride = {})
      : tilesim_data(pointer), shape_(shape), stride_(stride) {}

  Element* data() const { return tilesim_data; }

  std::int64_t GetShape(int dim) const { return shape_.shape[dim]; }
  template <int dim>
  static constexpr std::int64_t GetShape() {
    return staticShape[dim];
  }
  template <int... dims, typename... N>
  void SetShape(N... values) {
    static_assert(((staticShape[dims] == DYNAMIC) && ...), "only a dynamic entry can be set");
    ((shape_.shape[dims] = static_cast<std::int64_t>(values)), ...);
  }

  std::int64_t GetStride(int dim) const { return stride_.stride[dim]; }
  template <int dim>
  static constexpr std::int64_t GetStride() {
    return staticStride[dim];
  }
  template <int... dims, typename... N>
  void SetStride(N... values) {
    static_assert(((staticStride[dims] == DYNAMIC) && ...), "only a dynamic entry can be set");
    ((stride_.stride[dims] = static_cast<std::int64_t>(values)), ...);
  }

  tilesim::compat::TensorState tilesim_view() const {
    return {tilesim_data,
            tilesim::compat::type_of<Element>(),
            static_cast<int>(stated),
            shape_.shape,
            stride_.stride,
            staticShape};
  }

  Element* tilesim_data = nullptr;

 private:
  Shape shape_;
  Stride stride_;
};

template <typename T, typename = void>
inline constexpr bool is_global_data_v = false;
template <typename T>
inline constexpr bool is_global_data_v<T, std::void_t<decltype(T::tilesim_data)>> = true;

}  // namespace pto
