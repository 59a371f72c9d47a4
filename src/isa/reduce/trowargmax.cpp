// TROWARGMAX and TROWARGMIN: for each row, the first column that holds its extreme.
#include "base/text.hpp"
#include "isa/reduce/row_rules.hpp"
#include "numeric/floats.hpp"

namespace tilesim::isa {
namespace trowargmax {
namespace {

enum Operands : std::size_t { src, tmp, val, idx };

ElemSet types(const Model& model) {
  using enum Elem;
  if (model.has_memory_unit()) return model.is_device() ? ElemSet{f16, f32} : ElemSet{i16, i32, f16, f32};
  const ElemSet documented = on_profile(model, {i16, u16, i32, u32, f16, bf16, f32});
  return model.is_device() ? documented.without(bf16) : documented;
}

/// One round of a2a3's search. It reduces each chunk of its input to a pair of value and lane, at `base`;
/// then it packs the values behind the pairs, and the lanes over them.
struct Level {
  Int base = 0;
  Int pairs = 0;
  Int size = 0;

  [[nodiscard]] Int values() const { return base + up32(2 * pairs * size); }
};

/// Rows wider than one repeat take one level, and those wider than a repeat of repeats take two.
std::vector<Level> levels_of(const Call& call, Int row) {
  const Int size = call[src].elem_bytes();
  const Int chunk = lanes_of(call[src].elem());
  std::vector<Level> levels;
  Int base = lanes(call[tmp], row, 0, 0).address;
  for (Int count = call[src].valid_cols; count > chunk; base += up32(count * size)) {
    count = ceil_div(count, chunk);
    levels.push_back({base, count, size});
  }
  return levels;
}

void verify(const Call& call) {
  const Tile& source = call[src];
  const Elem elem = source.elem();
  const bool passes_header = arithmetic_types(call.model).contains(elem);
  refuse_if(call, passes_header && !types(call.model).contains(elem), "of {}", elem);
  require_type(call, source);
  refuse_if(call, call[idx].elem_bytes() == 8, "with {} indices", call[idx].elem());
  rule(
      call,
      is_index_type(call[idx].elem(), 4) || (call.has(val) && is_index_type(call[idx].elem(), size_of(elem))),
      "{} must be a 32-bit integer, or in value+index mode as wide as the source, not {}", call[idx],
      call[idx].elem());
  verify_row_destination(call, source, call[idx]);
  if (call.has(val)) {
    require_same_type(call, source, call[val]);
    verify_row_destination(call, source, call[val]);
  }
  if (call.model.has_memory_unit()) require_same_type(call, source, call[tmp]);
  if (!call.shapes_known || !call.model.runs_in_memory()) return;

  const std::vector<Level> levels = levels_of(call, 0);
  if (levels.empty()) {
    return refuse_if(call,
                     call.has(val) && elem == Elem::f16 && call[idx].elem_bytes() == 4 && call[idx].is_dn() &&
                         source.valid_rows > 64,
                     "of more than 64 f16 rows into values and a 32-bit DN index");
  }
  refuse_unless_nd(call, call[tmp]);
  const Int needed = levels.back().values() + 2 * size_of(elem) - levels.front().base;
  refuse_if(call, source.valid_rows > 1 && call[tmp].pitch_bytes() < needed,
            "with a tmp whose rows are under {} bytes, so that they collide,", needed);
}

void compiler_rules(const Call& call) {
  compiler_rule(call, !call.has(val), "has no value+index form");
  compiler_wants_one_column(call, call[idx]);
}

void footprint(const Call& call, Footprint& bytes) {
  const Int rows = call[src].valid_rows;
  const Int size = call[src].elem_bytes();
  bytes.reads(call[src], call[src].valid_bytes());
  writes_row_results(bytes, call[src], call[idx]);
  if (call.has(val)) writes_row_results(bytes, call[src], call[val]);
  if (!call.model.runs_in_memory()) return;

  const std::vector<Level> levels = levels_of(call, 0);
  if (levels.empty() && call.has(val)) bytes.writes(call[tmp], {call[tmp].address, 2 * rows * size});
  for (const Level& level : levels) {
    bytes.writes(call[tmp], {level.base, 2 * level.pairs * size, rows, call[tmp].pitch_bytes()});
    bytes.writes(call[tmp], {level.values(), level.pairs * size, rows, call[tmp].pitch_bytes()});
  }
}

void write_result(const Call& call, VectorUnit& unit, Int row, Pick pick) {
  unit.vdup(lanes(call[idx], row, 0, 1), static_cast<Bits>(pick.lane));
  if (call.has(val)) unit.vdup(lanes(call[val], row, 0, 1), pick.value);
}

/// a2a3's working values in tmp.
class Scratch {
 public:
  Scratch(const Call& call, VectorUnit& unit)
      : call_(call), unit_(unit), elem_(call[src].elem()), size_(size_of(elem_)) {}

  void write_pair(Int address, const Lanes& input) {
    const Pick pick = unit_.vreduce(call_.direction(), input);
    unit_.vdup(values(address, 1), pick.value);
    unit_.vdup(numbers(address + size_, 1), static_cast<Bits>(pick.lane));
  }

  [[nodiscard]] Pick read_pair(Int address) const {
    return {unit_.read(values(address, 1))[0], unit_.read(numbers(address + size_, 1))[0]};
  }

  void search(Int row) {
    Lanes input = lanes(call_[src], row, 0, call_[src].valid_cols);
    for (const Level& level : levels_of(call_, row)) {
      for_each_chunk(input.count, lanes_of(elem_), [&](Int first, Int count) {
        write_pair(level.base + first / lanes_of(elem_) * 2 * size_, input.part(first, count));
      });
      input = values(level.values(), level.pairs);
      pack(input, level.base);
      pack(numbers(level.base, level.pairs), level.base + size_);
    }
    write_pair(input.address, input);
  }

  /// Follows the last pair back through the levels.
  [[nodiscard]] Pick result(Int row) const {
    const std::vector<Level> levels = levels_of(call_, row);
    Pick pick = read_pair(levels.back().values());
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
      // Only an overlapping operand can have spoilt the number.
      const Int chunk = std::min(pick.lane, level->pairs - 1);
      pick.lane = chunk * lanes_of(elem_) + unit_.read(numbers(level->base + chunk * size_, 1))[0];
    }
    return pick;
  }

 private:
  [[nodiscard]] Lanes values(Int address, Int count) const { return {"tmp", elem_, count, address}; }
  [[nodiscard]] Lanes numbers(Int address, Int count) const {
    return values(address, count).as(signed_of_size(size_));
  }

  void pack(const Lanes& to, Int every_other_from) {
    const Lanes from = {"tmp", to.elem, to.count, every_other_from, 2 * size_};
    for_each_chunk(to.count, lanes_of(elem_), [&](Int first, Int count) {
      unit_.vcopy(to.part(first, count), from.part(first, count));
    });
  }

  const Call& call_;
  VectorUnit& unit_;
  Elem elem_;
  Int size_;
};

void reduce_in_memory(const Call& call, VectorUnit& unit) {
  const Tile& source = call[src];
  const Int rows = source.valid_rows;
  const auto whole_row = [&](Int row) { return lanes(source, row, 0, source.valid_cols); };
  const auto pair_at = [&](Int row) { return call[tmp].address + 2 * row * source.elem_bytes(); };
  Scratch scratch(call, unit);
  if (source.valid_row_bytes() > repeat_bytes) {
    for (Int row = 0; row < rows; ++row) scratch.search(row);
    for (Int row = 0; row < rows; ++row) write_result(call, unit, row, scratch.result(row));
  } else if (call.has(val)) {
    for (Int row = 0; row < rows; ++row) scratch.write_pair(pair_at(row), whole_row(row));
    for (Int row = 0; row < rows; ++row) write_result(call, unit, row, scratch.read_pair(pair_at(row)));
  } else {
    for (Int row = 0; row < rows; ++row)
      write_result(call, unit, row, unit.vreduce(call.direction(), whole_row(row)));
  }
}

/// A chunk that holds a NaN reduces to NaN, which never wins, so all of it is skipped.
Pick reduce_in_registers(const Call& call, Core& core, Int row) {
  const Elem elem = call[src].elem();
  Pick best = {worst(call.direction(), elem), 0};
  for_each_chunk(call[src].valid_cols, lanes_of(elem), [&](Int col, Int count) {
    const Pick pick = core.unit.vreduce(call.direction(), lanes(call[src], row, col, count));
    if (core.arithmetic.beats(call.direction(), elem, pick.value, best.value))
      best = {pick.value, col + pick.lane};
  });
  return best;
}

/// A later column wins only if it is strictly better.
Pick reduce_by_manual(const Call& call, Core& core, Int row) {
  const Elem elem = call[src].elem();
  Pick best;
  for_each_chunk(call[src].valid_cols, lanes_of(elem), [&](Int col, Int count) {
    const VectorUnit::Values values = core.unit.read(lanes(call[src], row, col, count));
    for (Int lane = 0; lane < count; ++lane) {
      if (col + lane == 0 || core.arithmetic.beats(call.direction(), elem, values[lane], best.value))
        best = {values[lane], col + lane};
    }
  });
  return best;
}

void report_nans(const Call& call, const Ub& ub) {
  const Tile& source = call[src];
  const auto element = [&](const Tile& tile, Int row, Int col) {
    return load_bits(ub.image().data() + lanes(tile, row, col, 1).address, tile.elem_bytes());
  };
  Int rows = 0;
  std::string first;
  for (Int row = 0; row < source.valid_rows; ++row) {
    Int col = 0;
    while (col < source.valid_cols && !is_nan(source.elem(), element(source, row, col))) ++col;
    if (col == source.valid_cols || rows++ > 0) continue;
    first = fmt::format("row {}: {} gives column {}; numpy gives column {}", row,
                        call.model.is_device() ? call.model.profile->name : "the manual",
                        element(call[idx], row, 0), col);
  }
  if (rows == 0) return;
  call.report(Id::nan_order, fmt::format("a NaN takes part in {} of {}", counted(rows, "row"), source),
              {first, "a2a3 takes the first NaN; the other profiles skip the whole chunk that holds one"});
}

void body(const Call& call, Core& core) {
  if (call.model.runs_in_memory()) {
    reduce_in_memory(call, core.unit);
  } else {
    for (Int row = 0; row < call[src].valid_rows; ++row) {
      write_result(call, core.unit, row,
                   (call.model.is_device() ? reduce_in_registers : reduce_by_manual)(call, core, row));
    }
  }
  if (core.arithmetic.met_nan) report_nans(call, core.ub);
}

}  // namespace
}  // namespace trowargmax

extern const Behaviour row_arg_reduce = {
    .roles = {input("src"), optional(input("tmp")), optional(output("val")), output("idx")},
    .types = trowargmax::types,
    .verify = trowargmax::verify,
    .compiler_rules = trowargmax::compiler_rules,
    .footprint = trowargmax::footprint,
    .body = trowargmax::body,
};

}  // namespace tilesim::isa
