#include "oracle/cube/draw/drawing.hpp"

#include <algorithm>
#include <cmath>

namespace oracle::cube::drawing_detail {

Chip draw_chip(Random& random) {
  return {random.percent(50), random.percent(20),
          static_cast<std::uint8_t>(random.pick({0x00, 0x3C, 0xA5, 0xFF}))};
}

Bits scaled_integer(Random& random, Type type, int limit, int exponent) {
  return bits_of(type, std::ldexp(random.between(-limit, limit), exponent));
}

Bits integer(Random& random, Type type, Numbers numbers) {
  if (numbers == Numbers::small_integers) return scaled_integer(random, type, 8, 0);
  if (numbers == Numbers::specials || numbers == Numbers::huge) {
    const Bits extreme = random.pick({highest(type), lowest(type)});
    return extreme ^ static_cast<Bits>(random.between(0, 3));
  }
  return draw_element(random, type, type == Type::i32 ? Data::plain : Data::raw);
}

bool can_be_multiplied(const Tile& tile) { return tile.form == Form::nz && tile.type != Type::u8; }

}  // namespace oracle::cube::drawing_detail

namespace oracle::cube {

Drawing::Drawing(std::uint64_t seed)
    : random(seed),
      script(drawing_detail::draw_chip(random)),
      numbers(random.pick({Numbers::small_integers, Numbers::small_integers, Numbers::small_integers,
                           Numbers::wide_integers, Numbers::ordinary, Numbers::ordinary,
                           Numbers::rare_specials, Numbers::specials, Numbers::tiny, Numbers::huge})),
      is_sloppy(random.percent(35)) {}

int Drawing::extent(int limit) {
  if (random.percent(50)) return random.between(1, limit);
  const int edge = 8 * random.between(0, limit / 8);
  return std::clamp(edge + random.pick({-1, 0, 0, 1}), 1, limit);
}

void Drawing::place(Tile& tile, int bytes) {
  const int alignment = std::array{32, 512, 512, 1024, 64, 128}[static_cast<int>(tile.place)];
  const int last = (script.chip().capacity(tile.place) - std::max(bytes, tile.bytes())) / alignment;
  const int near = tile.place == Place::mat ? 128 : 3;
  tile.address = alignment * (random.percent(15) ? last : random.between(0, std::min(near, last)));
}

Bits Drawing::element(Type type) {
  if (!is_float(type)) return drawing_detail::integer(random, type, numbers);
  const bool is_half = type == Type::f16;
  switch (numbers) {
    case Numbers::small_integers: return drawing_detail::scaled_integer(random, type, 8, 0);
    case Numbers::wide_integers: return drawing_detail::scaled_integer(random, type, 1800, -3);
    case Numbers::ordinary: return draw_element(random, type, Data::plain);
    case Numbers::rare_specials: return draw_element(random, type, Data::one_special);
    case Numbers::specials:
      return draw_element(random, type, random.percent(85) ? Data::zeros : Data::special);
    case Numbers::tiny: return drawing_detail::scaled_integer(random, type, 8, is_half ? -15 : -64);
    case Numbers::huge: break;
  }
  return drawing_detail::scaled_integer(random, type, 8, is_half ? 4 : 61);
}

View Drawing::view(Type type, Form form, const std::vector<int>& sizes, const std::vector<int>& margins,
                   int step) {
  const int rank = static_cast<int>(sizes.size());
  View result = {0, type, form, sizes, std::vector<int>(rank), std::vector<int>(rank), sizes};
  int count = 1;
  for (int k = 0; k < rank; ++k) {
    const int d = form == Form::dn ? k : rank - 1 - k;
    const bool is_fixed = form == Form::nz && (d > 2 || d == 0);
    if (!is_fixed && random.percent(30)) result.offsets[d] = random.between(1, form == Form::nz ? 1 : 3);
    const int spare = !is_fixed && random.percent(20) ? 1 : 0;
    result.shape[d] =
        up(sizes[d] + result.offsets[d] + spare + (margins.empty() ? 0 : margins[d]), k == 0 ? step : 1);
    result.strides[d] = count;
    count *= result.shape[d];
  }
  Lanes elements(count);
  for (Bits& bits : elements) bits = element(type);
  result.buffer = script.add_buffer(type, elements);
  return result;
}

Tile Drawing::loaded_row(Type type, int cols, int count, const std::function<Bits()>& next) {
  Tile row = {Place::mat, Form::nd, type, 1, cols, 1, count};
  place(row);
  Lanes elements(count);
  for (Bits& bits : elements) bits = next();
  script.tload(
      row, {script.add_buffer(type, elements), type, Form::nd, {1, count}, {count, 1}, {0, 0}, {1, count}});
  return row;
}

std::vector<int> nz_sizes(Drawing& drawing, const Tile& tile, int width) {
  const int strips = tile.valid_cols / width;
  const int outer = strips % 2 == 0 && drawing.random.percent(40) ? 2 : 1;
  return {outer, strips / outer, tile.valid_rows / 16, 16, width};
}

Script draw_kernel(std::uint64_t seed) {
  Drawing drawing(seed);
  if (drawing.random.percent(20)) {
    draw_mat_traffic(drawing);
    return std::move(drawing.script);
  }
  std::optional<Tile> source;
  for (int round = 0; round < 2; ++round) {
    const Tile acc = draw_products(drawing, source);
    for (int left = drawing.random.between(2, 3); left > 0; --left) source = draw_drain(drawing, acc);
    if (!source || !drawing_detail::can_be_multiplied(*source)) break;
  }
  return std::move(drawing.script);
}

}  // namespace oracle::cube
