#include "isa/reduce/column_search.hpp"

namespace tilesim::isa {

ColumnWinners::ColumnWinners(Context& ctx, const Tile& source, Elem elem, Direction direction, Order order)
    : values(source.valid_row_bytes() + lanes::slack_bytes),
      rows(source.valid_cols + lanes::slack_bytes),
      ctx_(ctx),
      source_(source),
      search_{ctx.ub.read(source.valid_bytes()),
              elem,
              source.valid_rows,
              source.valid_cols,
              source.pitch_bytes(),
              direction,
              order} {
  peak = ctx.unit.setup().loops->search_columns(search_, values.data(), rows.data());
  rows.resize(source.valid_cols);
  ctx.unit.effort.in_loops += source.valid_rows * source.valid_cols;
}

lanes::Kinds ColumnWinners::kinds() const {
  return ctx_.unit.setup().loops->kinds({1, search_.cols, {}, {const_cast<std::uint8_t*>(values.data())}},
                                        search_.elem);
}

bool ColumnWinners::has_nan() const {
  return may_have_nan() &&
         (ColumnWinners(ctx_, source_, search_.elem, Direction::max, Order::magnitude).kinds() &
          lanes::kind::nan) != 0;
}

template <typename T>
void ColumnWinners::settle_as_max(T /*type*/) {
  const FloatFormat format = format_of(search_.elem);
  const Int cols = search_.cols;
  std::uint8_t* const own = values.data();
  if ((kinds() & lanes::kind::positive_zero) != 0) {
    // Where the winner is a zero, the better one of the two is present just if it wins as an integer.
    const auto better = static_cast<T>(search_.direction == Direction::max ? 0 : format.sign());
    const auto worse = static_cast<T>(better ^ format.sign());
    const ColumnWinners as_integers(ctx_, source_, search_.elem, search_.direction, Order::signed_bits);
    const std::uint8_t* const theirs = as_integers.values.data();
    for (Int at = 0; at < cols * Int{sizeof(T)}; at += sizeof(T)) {
      const T zero = load_as<T>(theirs + at) == better ? better : worse;
      store_as<T>(own + at, load_as<T>(own + at) == 0 ? zero : load_as<T>(own + at));
    }
  }
  if (!may_have_nan()) return;
  const ColumnWinners largest(ctx_, source_, search_.elem, Direction::max, Order::magnitude);
  const std::uint8_t* const sizes = largest.values.data();
  std::uint16_t* const found = rows.data();
  const auto last_row = static_cast<std::uint16_t>(search_.rows - 1);
  const auto infinity = static_cast<T>(format.infinity());
  const auto default_nan = static_cast<T>(format.sign() - 1);
  for (Int col = 0; col < cols; ++col) {
    const bool has_one = load_as<T>(sizes + col * sizeof(T)) > infinity;
    store_as<T>(own + col * sizeof(T), has_one ? default_nan : load_as<T>(own + col * sizeof(T)));
    found[col] = has_one ? last_row : found[col];
  }
}

void ColumnWinners::settle_as_max() {
  if (is_float(search_.elem))
    size_of(search_.elem) == 2 ? settle_as_max(std::uint16_t()) : settle_as_max(std::uint32_t());
}

void ColumnWinners::settle_as_select() {
  if (!is_float(search_.elem) || !(may_have_nan() || (kinds() & lanes::kind::positive_zero) != 0)) return;
  const auto settle = [&]<typename T>(T all_but_sign) {
    const auto infinity = static_cast<T>(format_of(search_.elem).infinity());
    const std::uint8_t* const data = search_.data;
    std::uint8_t* const own = values.data();
    std::uint16_t* const found = rows.data();
    for (Int col = 0, cols = search_.cols; col < cols; ++col)
      found[col] = (load_as<T>(data + col * sizeof(T)) & all_but_sign) > infinity ? 0 : found[col];
    for (Int col = 0, cols = search_.cols, pitch = search_.pitch; col < cols; ++col)
      store_as(own + col * sizeof(T), load_as<T>(data + found[col] * pitch + col * sizeof(T)));
  };
  size_of(search_.elem) == 2 ? settle(std::uint16_t{0x7FFF}) : settle(std::uint32_t{0x7FFFFFFF});
}

}  // namespace tilesim::isa
