// The column arg-reduce for plain data and operands that do not overlap: only the last state of each byte is
// written.
#include "isa/reduce/column_extremes.hpp"
#include "isa/reduce/tcolargmax.hpp"
#include "numeric/floats.hpp"

namespace tilesim::isa::tcolargmax {
namespace {

template <typename T, typename Convert>
void store_rows(Ub& ub, Int address, std::span<const std::uint16_t> rows, const Convert& convert) {
  std::uint8_t* to = ub.write({address, length(rows) * Int{sizeof(T)}});
  for (std::size_t i = 0; i < rows.size(); ++i)
    store_as(to + i * sizeof(T), static_cast<T>(convert(rows[i])));
}

/// Each row that fits a UB, as f16.
const std::vector<std::uint16_t>& rows_as_f16() {
  static const std::vector<std::uint16_t> table = [] {
    std::vector<std::uint16_t> rows(std::ranges::max(profiles(), {}, &Profile::ub_bytes).ub_bytes /
                                    datablock_bytes);
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] = s16_to_f16(static_cast<std::int16_t>(row));
    return rows;
  }();
  return table;
}

/// Leaves in tmp what the chunk's lanes from `first` on would.
void leave_in_tmp(const Call& call, Ub& ub, const Array& values, const Rows& found, Int col, Int first,
                  Int count) {
  const Regions regions(call);
  const Int size = call[src].elem_bytes();
  const auto rows = std::span(found).subspan(col + first, count);
  const auto last_row = [row = call[src].valid_rows - 1](std::uint16_t) { return row; };
  const Int counter = regions.counter(0).address + first * size;
  size == 2 ? store_rows<std::uint16_t>(ub, counter, rows, last_row)
            : store_rows<std::uint32_t>(ub, counter, rows, last_row);
  if (regions.best_is_in_tmp()) {
    std::copy_n(values.bytes.data() + (col + first) * size, count * size,
                ub.write({regions.best(0).address + first * size, count * size}));
  }
  if (!regions.widens()) return;
  store_rows<std::uint16_t>(ub, regions.index(0, 0).address + first * size, rows,
                            [&table = rows_as_f16()](std::uint16_t row) { return table[row]; });
}

}  // namespace

bool fast(const Call& call, FastCore& core) {
  const Tile& source = call[src];
  const Int cols = source.valid_cols;
  const Array values = Array::zeros(source.elem(), cols);
  Rows found(cols);
  if (!plain_column_extremes(call, source, core, values, found.data())) return false;

  const bool rounds = call.model.has_memory_unit() && Regions(call).widens() && source.valid_rows > 2048;
  if (rounds) {
    store_rows<std::int32_t>(core.ub, call[idx].address, found,
                             [](std::uint16_t row) { return f16_to_s32(rows_as_f16()[row]); });
    report_rounding(call, found);
  } else if (call[idx].elem_bytes() == 4) {
    store_rows<std::uint32_t>(core.ub, call[idx].address, found, std::identity{});
  } else {
    store_rows<std::uint16_t>(core.ub, call[idx].address, found, std::identity{});
  }
  if (call.has(val)) std::ranges::copy(values.bytes.view(), core.ub.write(call[val].valid_bytes()));

  if (call.model.has_memory_unit()) {
    // A tail leaves the chunk before it in the other lanes.
    const Int chunk = lanes_of(source.elem());
    const Int last = (cols - 1) / chunk * chunk;
    const Int tail = cols - last;
    leave_in_tmp(call, core.ub, values, found, last, 0, tail);
    if (last > 0) leave_in_tmp(call, core.ub, values, found, last - chunk, tail, chunk - tail);
  }
  return true;
}

}  // namespace tilesim::isa::tcolargmax
