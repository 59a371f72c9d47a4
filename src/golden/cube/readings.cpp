#include "golden/cube/readings.hpp"

#include "base/text.hpp"
#include "base/tile_type.hpp"
#include "numeric/floats.hpp"

namespace tilesim::golden {
namespace {

constexpr double two_to_24 = 0x1p24;

double number_at(const Array& got, Int index) {
  require(got.elem == Elem::f32 && index >= 0 && index < got.count(), Id::bad_input,
          "this probe's result is not as tilesim golden wrote it");
  return to_double(f32_format, got.at(index));
}

/// Two ones outlast 2^24 only if they are added to each other first.
std::string read_group(const Array& got) {
  const auto kept = [&](Int col) { return number_at(got, col) == two_to_24 + 2; };
  Int group = kept(0) ? 2 : 1;
  while (group > 1 && group < group_probe_depth && kept(group)) ++group;
  for (Int col = 0; col < group_probe_depth; ++col) {
    if (number_at(got, col) != (col != 1 && col < group && group > 1 ? two_to_24 + 2 : two_to_24))
      return fmt::format(
          "sums that no group size explains with rounding to nearest even; column {} is 2^24 + {}", col,
          number_at(got, col) - two_to_24);
  }
  return fmt::format("a group size of {}{}", group, group == group_probe_depth ? " or more" : "");
}

std::string read_start(const Array& got) {
  const double excess = number_at(got, 0) - two_to_24;
  return excess == 0 ? "the start enter first"
         : excess == 2
             ? "the start enter after the products"
             : fmt::format("2^24 + {}, which neither order gives with rounding to nearest even", excess);
}

std::string read_width(const Array& got) {
  Int kept = 0;
  while (kept < got.count() && number_at(got, kept) != 0) ++kept;
  for (Int col = kept; col < got.count(); ++col) {
    if (number_at(got, col) != 0)
      return fmt::format("a product outlast one that is 2^{} times as large, but not 2^{}",
                         least_width_probe + col, least_width_probe + kept);
  }
  return fmt::format("an adder's width of {} bits{}", least_width_probe + kept,
                     kept == 0             ? " or fewer"
                     : kept == got.count() ? " or more"
                                           : "");
}

std::string read_rounding(const Array& got) {
  constexpr std::array names = {"to nearest, with ties to even",
                                "to nearest, with ties away from zero",
                                "down",
                                "up",
                                "toward zero",
                                "to odd"};
  const Int count = length(rounding_probe_halves);
  std::vector<std::string> excesses;
  for (Int col = 0; col < 2 * count; ++col)
    excesses.push_back(fmt::format("{}", std::abs(number_at(got, col)) - two_to_24));
  for (std::size_t rule = 0; rule < names.size(); ++rule) {
    bool fits = true;
    for (Int col = 0; col < 2 * count; ++col)
      fits &= got.at(col) == round_to(f32_format, col >= count,
                                      (Bits{1} << 25U) + rounding_probe_halves[col % count], -1,
                                      static_cast<Rounding>(rule))
                                 .bits;
    if (fits) return fmt::format("rounding {}", names[rule]);
  }
  return fmt::format("no usual rounding: beside 2^24 and its negative, 3, 1 and 1.5 become {}",
                     join(excesses));
}

/// The box held 16 in each element before.
Reading read_padding(const Array& got, Int cols) {
  Int kept = 0;
  Int zeros = 0;
  for (Int i = 1; i < box_lines * box_lines; ++i) {
    const double value = number_at(got, i / box_lines * cols + i % box_lines);
    kept += value == box_lines ? 1 : 0;
    zeros += value == 0 ? 1 : 0;
  }
  const Int others = box_lines * box_lines - 1;
  return {fmt::format("{} of the box's {} other elements kept, {} zeroed and {} changed otherwise", kept,
                      others, zeros, others - kept - zeros),
          kept == others};
}

std::string read_order(const Array& got, const Array& want, Int cols) {
  std::array<std::vector<std::string>, 2> wrong;
  for (Int band = 0; band < 2 * order_probe_boxes; ++band) {
    bool differs = false;
    for (Int i = band * box_lines * cols; i < std::min((band + 1) * box_lines * cols, got.count()); ++i)
      differs |= got.at(i) != want.at(i);
    if (differs) wrong[band / order_probe_boxes].push_back(std::to_string(band % order_probe_boxes + 1));
  }
  if (wrong[0].empty() && wrong[1].empty())
    return "right sums without a barrier for 1 to 12 boxes, whole and ragged";
  const auto list = [](const std::vector<std::string>& sizes) { return sizes.empty() ? "no" : join(sizes); };
  return fmt::format("wrong sums without a barrier for {} whole boxes and {} ragged ones", list(wrong[0]),
                     list(wrong[1]));
}

}  // namespace

Reading read_probe(std::string_view kind, const Array& got, const Array& want, Int cols) {
  require(cols > 0 && cols <= got.count(), Id::bad_input,
          "this probe's result is not as tilesim golden wrote it");
  if (kind == "group") return {read_group(got)};
  if (kind == "start") return {read_start(got)};
  if (kind == "width") return {read_width(got)};
  if (kind == "rounding") return {read_rounding(got)};
  if (kind == "padding") return read_padding(got, cols);
  require(kind == "order", Id::bad_input, "index.json has the unknown reading {}", quote(kind));
  return {read_order(got, want, cols)};
}

}  // namespace tilesim::golden
