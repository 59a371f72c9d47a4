// The usual chain of the cube unit as a trace, in which a test changes one thing.
#pragma once

#include "support/traces.hpp"

namespace support {

/// The type of a boxed tile, in the layout that is usual at its location.
struct Boxes {
  std::string location;
  tilesim::Shape physical;
  tilesim::Shape valid = physical;
  bool is_compact = false;

  [[nodiscard]] std::string text(std::string_view elem) const {
    return fmt::format(
        "!pto.tile_buf<{}, {}x{}x{}, valid={}x{}, {}{}{}>", location, physical.rows, physical.cols, elem,
        valid.rows, valid.cols,
        location == "right" ? "blayout=row_major, slayout=col_major" : "blayout=col_major, slayout=row_major",
        location == "acc" ? ", fractal=1024" : "", is_compact ? ", compact=1" : "");
  }
};

/// `%c = %a @ %b`. The Mat tiles have the shapes of those that they feed.
struct Matmul {
  std::string elem = "f32";
  Boxes left = {"left", {16, 16}};
  Boxes right = {"right", {16, 16}};
  Boxes acc = {"acc", {16, 16}};
  std::string stored = elem == "i8" ? "i32" : "f32";
  std::string product = "pto.tmatmul ins(%left, %right : !left, !right) outs(%acc : !acc)";
  std::string store = "pto.tstore ins(%acc : !acc) outs(%c : !c)";

  [[nodiscard]] std::string text() const {
    const auto view = [](const Boxes& tile, std::string_view type) {
      return fmt::format("!pto.partition_tensor_view<{}x{}x{}>", tile.valid.rows, tile.valid.cols, type);
    };
    return fmt::format(R"(!a = {}
!b = {}
!c = {}
!a_mat = {}
!b_mat = {}
!left = {}
!right = {}
!acc = {}
pto.tload ins(%a : !a) outs(%a_mat : !a_mat)
pto.tload ins(%b : !b) outs(%b_mat : !b_mat)
pto.tmov ins(%a_mat : !a_mat) outs(%left : !left)
pto.tmov ins(%b_mat : !b_mat) outs(%right : !right)
{}
{}
)",
                       view(left, elem), view(right, elem), view(acc, stored),
                       Boxes{"mat", left.physical, left.valid}.text(elem),
                       Boxes{"mat", right.physical, right.valid}.text(elem), left.text(elem),
                       right.text(elem), acc.text(elem == "i8" ? "i32" : "f32"), product, store);
  }
};

using Numbers = std::function<double(tilesim::Int row, tilesim::Int col)>;

/// Runs a trace on inputs that follow from their positions.
inline tilesim::Result run_on_numbers(const tilesim::Target& target, const std::string& trace,
                                      const std::map<std::string, Numbers>& inputs, tilesim::Run run = {}) {
  using namespace tilesim;
  const Kernel kernel = Trace(trace).kernel(target);
  if (!kernel.is_valid()) return kernel.run({});
  for (const auto& [name, numbers] : inputs) {
    run.inputs[name].generator = [&numbers = numbers, elem = parse_elem(kernel.input(name).dtype)](
                                     std::span<std::uint8_t> bytes, Int first, Shape grid) {
      for (Int i = 0, size = size_of(elem); i * size < length(bytes); ++i) {
        const double x = numbers((first + i) / grid.cols, (first + i) % grid.cols);
        store_bits(&bytes[i * size], size,
                   is_float(elem) ? convert(f64_format, format_of(elem), std::bit_cast<Bits>(x)).bits
                                  : static_cast<Bits>(static_cast<Int>(x)));
      }
    };
  }
  run.with_results = true;
  return kernel.run(run);
}

inline Numbers always(double value) {
  return [=](tilesim::Int /*row*/, tilesim::Int /*col*/) { return value; };
}

template <typename T>
std::vector<T> values_of(const tilesim::Output& output) {
  return values_of<T>(tilesim::Bytes(output.bytes.begin(), output.bytes.end()));
}

}  // namespace support
