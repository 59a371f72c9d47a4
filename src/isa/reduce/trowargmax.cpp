// TROWARGMAX and TROWARGMIN: for each row, the first column that holds its extreme.
#include "base/text.hpp"
#include "isa/reduce/contests.hpp"
#include "isa/reduce/reduction.hpp"

namespace tilesim::isa {
namespace trowargmax {
namespace {

namespace event = lanes::event;
namespace kind = lanes::kind;

enum Operands : std::size_t { src, tmp, val, idx };

/// One round of a2a3's search, from the start of each row of tmp. It reduces each chunk of its input to a
/// pair of value and lane, at `base`; then it packs the values behind the pairs, and the lanes over them.
struct Level {
  Int base = 0;
  Int pairs = 0;
  Int size = 0;

  [[nodiscard]] Int values() const { return base + up32(2 * pairs * size); }
};

/// Rows wider than one repeat take one level, and those wider than a repeat of repeats take two.
struct Levels {
  explicit Levels(const Call& call) {
    const Int size = call[src].elem_bytes();
    const Int chunk = call.lanes(call[src].elem());
    for (Int inputs = call[src].valid_cols, base = 0; inputs > chunk && count < all.size();
         base += up32(inputs * size)) {
      inputs = ceil_div(inputs, chunk);
      all[count++] = {base, inputs, size};
    }
  }

  [[nodiscard]] std::span<const Level> used() const { return std::span(all).first(count); }
  [[nodiscard]] Int last_pair() const { return all[count - 1].values(); }

  std::array<Level, 2> all;
  std::size_t count = 0;
};

/// One call's search. Each way leaves the winning values in `winners`.
class Search {
 public:
  Search(Context& ctx, Direction direction)
      : source(ctx.call[src].valid_span()),
        winners(ctx.unit.reg("winner", source.elem, source.rows)),
        call_(ctx.call),
        ub_(ctx.ub),
        unit_(ctx.unit),
        direction_(direction),
        size_(size_of(source.elem)),
        chunk_(call_.lanes(source.elem)) {}

  void in_memory() {
    const Levels levels(call_);
    const Span indices = row_results(call_[src], call_[idx]);
    if (levels.count > 0) return through_levels(levels);
    if (!call_.has(val))
      return unit_.reduce(lanes::extreme(direction_), winners.transposed(), source, chunk_, &indices);
    const Span pairs = call_[tmp].span(1, 1).with_rows(source.rows, 2 * size_);
    write_pairs(pairs, source);
    unit_.copy(winners.transposed(), pairs);
    unit_.copy(indices, numbers(pairs.columns(1, 1)));
    unit_.copy(row_results(call_[src], call_[val]), pairs);
  }

  /// A chunk that holds a NaN reduces to NaN, which never wins, so all of it is skipped. By the manual, only
  /// the NaN is, unless it is the row's first element.
  void in_registers() {
    const Int chunks = ceil_div(source.cols, chunk_);
    const Span values = unit_.reg("chunk", source.elem, chunks, source.rows);
    const Span places = unit_.reg("lane", Elem::u16, chunks, source.rows);
    unit_.reduce(lanes::extreme(direction_), values, source, chunk_, &places);
    const std::uint8_t* const value_bytes = unit_.bytes_of(values);
    const std::uint8_t* const place_bytes = unit_.bytes_of(places);
    const std::uint8_t* const elements = unit_.bytes_of(source);
    const bool by_manual = !call_.model.is_device();
    const bool is_denied = unit_.setup().denied.has_value();
    // The best has the highest rank, and a NaN the lowest.
    const auto rank = [elem = source.elem, format = format_of(source.elem),
                       flip = direction_ == Direction::max ? 1 : -1](Bits value) {
      if (!is_float(elem)) return flip * order_key(elem, value);
      return format.is_nan(value) ? std::numeric_limits<Int>::min() : flip * format.key(value);
    };
    const Bits neutral = worst(direction_, source.elem);
    write_results([&](Int row) {
      const auto element = [&](Int col) {
        return load_bits(elements + row * source.pitch + col * size_, size_);
      };
      lanes::Pick best = {by_manual ? element(0) : neutral, 0};
      Int bar =
          by_manual && is_nan(source.elem, best.value) ? std::numeric_limits<Int>::max() : rank(best.value);
      const auto offer = [&](Bits value, Int col) {
        const Int own = rank(value);
        const bool wins = is_denied ? compares_better(value, best.value) : own > bar;
        best = {wins ? value : best.value, wins ? col : best.lane};
        bar = std::max(bar, own);
      };
      for (Int k = 0, i = row * chunks; k < chunks; ++k, ++i) {
        const Bits value = load_bits(value_bytes + i * size_, size_);
        if (by_manual && hides_the_winner(value)) {
          for (Int col = k * chunk_; col < std::min(source.cols, (k + 1) * chunk_); ++col)
            offer(element(col), col);
        } else {
          offer(value, k * chunk_ + load_as<std::uint16_t>(place_bytes + 2 * i));
        }
      }
      return best;
    });
  }

  const Span source;
  const Span winners;

 private:
  [[nodiscard]] Span numbers(const Span& span) const { return span.as(unsigned_of_size(size_)); }

  [[nodiscard]] bool compares_better(Bits a, Bits b) const {
    return unit_.arithmetic().compare(
        direction_ == Direction::max ? lanes::Comparison::gt : lanes::Comparison::lt, source.elem, a, b);
  }

  /// Whether a reduce that gave this may have passed over the first element that compares best.
  [[nodiscard]] bool hides_the_winner(Bits value) const {
    return is_float(source.elem) &&
           (call_.model.saturate || is_nan(source.elem, value) || format_of(source.elem).is_zero(value));
  }

  template <typename PickOf>
  void write_results(const PickOf& pick_of) {
    std::vector<Bits> values(source.rows);
    unit_.put_each_row(row_results(call_[src], call_[idx]), source, [&](Int row) {
      const lanes::Pick pick = pick_of(row);
      values[row] = pick.value;
      return static_cast<Bits>(pick.lane);
    });
    const auto value_of = [&](Int row) { return values[row]; };
    unit_.put_each_row(winners.transposed(), source, value_of);
    if (call_.has(val)) unit_.copy(row_results(call_[src], call_[val]), winners.transposed());
  }

  void write_pairs(const Span& pairs, const Span& input) {
    const Span places = numbers(pairs.columns(1, 1)).with_step(2 * size_);
    unit_.reduce(lanes::extreme(direction_), pairs.with_step(2 * size_), input, chunk_, &places);
  }

  void through_levels(const Levels& levels) {
    const Span scratch = call_[tmp].span(source.rows, 1);
    // Where one row's values reach into the next row of tmp, that row must wait.
    const bool rows_are_apart = scratch.pitch >= levels.all[0].values() + levels.all[0].pairs * size_;
    const Int batch = rows_are_apart && unit_.setup().loops != nullptr ? source.rows : 1;
    for (Int row = 0; row < source.rows; row += batch) {
      const auto at = [&](Int offset, Int count) { return scratch.part(row, offset / size_, batch, count); };
      Span input = source.part(row, 0, batch, source.cols);
      for (const Level& level : levels.used()) {
        write_pairs(at(level.base, level.pairs), input);
        input = at(level.values(), level.pairs);
        unit_.copy(input, at(level.base, level.pairs).with_step(2 * size_));
        unit_.copy(numbers(at(level.base, level.pairs)),
                   numbers(at(level.base + size_, level.pairs)).with_step(2 * size_));
      }
      write_pairs(input, input);
    }
    // The last pair names a chunk, and each level turns that into a lane of the one before.
    write_results([&, first = call_[tmp].address, data = ub_.image().data()](Int row) {
      const auto at = [&](Int offset) {
        return load_bits(data + first + row * scratch.pitch + offset, size_);
      };
      lanes::Pick pick = {at(levels.last_pair()), static_cast<Int>(at(levels.last_pair() + size_))};
      for (std::size_t i = levels.count; i-- > 0;) {
        // Only an overlapping operand can have spoilt the number.
        const Int chunk = std::min(pick.lane, levels.all[i].pairs - 1);
        pick.lane = chunk * chunk_ + static_cast<Int>(at(levels.all[i].base + chunk * size_));
      }
      return pick;
    });
  }

  const Call& call_;
  const ChipMemory& ub_;
  VectorUnit& unit_;
  Direction direction_;
  Int size_;
  Int chunk_;
};

void report_nans(Context& ctx, const Span& source) {
  if (ctx.report.repeats(Id::nan_order)) return;
  const Call& call = ctx.call;
  Int rows = 0;
  std::string example;
  bool differs = false;
  for (Int row = 0; row < source.rows; ++row) {
    if ((ctx.unit.kinds(source.row(row)) & kind::nan) == 0) continue;
    if (++rows > 1 && differs) continue;
    Int col = 0;
    while (!is_nan(source.elem, ctx.unit.at(source, row, col))) ++col;
    const auto found = static_cast<Int>(ctx.unit.at(row_results(call[src], call[idx]), row));
    differs = found != col;
    if (rows > 1 && !differs) continue;
    example = fmt::format(
        "row {}: {} gives column {}{}", row, call.model.is_device() ? call.model.profile->name : "the manual",
        found,
        differs ? fmt::format("; numpy gives column {}", col) : ", the NaN, which other profiles skip");
  }
  if (rows == 0) return;
  ctx.report(
      Id::nan_order, fmt::format("a NaN takes part in {} of {}", counted(rows, "row"), call[src]),
      {example,
       "a2a3 takes the first NaN, as numpy does; the other profiles skip the whole chunk that holds one"},
      {}, Cause::nan);
}

/// Whether some row's winner is a zero that has a zero of the other sign before it.
bool passed_over_a_zero(Context& ctx, const Search& search) {
  const FloatFormat format = format_of(search.source.elem);
  const Span indices = row_results(ctx.call[src], ctx.call[idx]);
  for (Int row = 0; row < search.source.rows; ++row) {
    if (!format.is_zero(ctx.unit.at(search.winners, 0, row))) continue;
    const Int found = std::min(static_cast<Int>(ctx.unit.at(indices, row)), search.source.cols);
    if ((ctx.unit.kinds(search.source.part(row, 0, 1, found)) &
         (kind::positive_zero | kind::negative_zero)) != 0)
      return true;
  }
  return false;
}

/// Says which second runs could show something. Most data needs none.
void judge(Context& ctx, const Search& search, Direction direction) {
  constexpr lanes::Kinds zeros = kind::positive_zero | kind::negative_zero;
  const Call& call = ctx.call;
  lanes::Events& events = ctx.unit.events();
  const bool met_nan = (events & event::nan) != 0;
  if (met_nan) report_nans(ctx, search.source);
  if (!call.model.is_device()) return;
  if (met_nan) ctx.suspect_nan("the device's reduce stops at a NaN, where the manual's search passes it by");
  if (met_nan && call.model.runs_in_memory()) ctx.doubt(Assumption::reduce_nan_lane);
  if (met_nan && call.model.has_short_registers()) ctx.assume(Assumption::register_width);
  if (call.model.saturate && (events & event::not_finite) != 0) ctx.doubt(Assumption::reduce_lane);
  suspect_saturation(ctx);

  const lanes::Kinds won = ctx.unit.kinds(search.winners);
  // Saturation would turn a skipped chunk into +0, which beats any number on the far side of zero.
  const bool zero_could_win =
      met_nan &&
      ctx.unit.holds_anywhere(direction == Direction::max ? lanes::Comparison::le : lanes::Comparison::ge,
                              search.winners, Span::scalar(search.source.elem, 0));
  if ((won & kind::not_finite) == 0 && !zero_could_win) events &= ~event::not_finite;
  if (!call.has(val) || (won & kind::nan) == 0) events &= ~event::nan;
  const bool compares_chunks =
      call.model.runs_in_registers() && search.source.cols > call.lanes(search.source.elem);
  const bool asks_of_zeros =
      (won & zeros) != 0 && (ctx.has_yet_to_report(Assumption::reduce_lane) || ctx.may_suspect());
  const bool asks_of_subnormals = (won & (zeros | kind::subnormal)) != 0 && compares_chunks &&
                                  ctx.has_yet_to_report(Assumption::subnormal_compare);
  if (!asks_of_zeros && !asks_of_subnormals) return;
  const lanes::Kinds all = ctx.unit.kinds(search.source);
  if (asks_of_subnormals && (all & kind::subnormal) != 0) events |= event::close_call;
  if (asks_of_zeros && (all & zeros) == zeros && passed_over_a_zero(ctx, search)) {
    ctx.doubt(Assumption::reduce_lane);
    ctx.suspect("the device's reduce ranks +0 above -0, where the manual takes them for equal");
  }
}

class RowArgReduction final : public Instruction {
 public:
  RowArgReduction(std::string_view mnemonic, Direction direction)
      : Instruction({.name = mnemonic,
                     .forms = arg_forms(direction, "row"),
                     .roles = {input("src"), tmp_role, line(any_width(optional(output("val")))),
                               line(any_width(output("idx")))},
                     .quirks = {follows_its_steps},
                     .lane = lanes::extreme(direction)}),
        direction_(direction) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    // The refused ones pass the header, but its reduce intrinsic is not documented for them.
    const Types listed = TypesByUnit{model.is_device() ? float_elems : base_elems, wider_elems}.on(model);
    return {listed.taken, model.works_in_ub() ? base_elems : narrow_elems};
  }

  void verify(const Call& call, const Reporter& report) const override {
    const Tile& source = call[src];
    const Elem elem = source.elem();
    require_type(call, source);
    rule(call,
         is_index_type(call[idx].elem(), 4) ||
             (call.has(val) && is_index_type(call[idx].elem(), size_of(elem))),
         "{} must be a 32-bit integer, or in value+index mode as wide as the source, not {}", call[idx],
         call[idx].elem());
    if (call.has(val)) require_same_type(call, source, call[val]);
    if (call.model.works_in_ub()) require_same_type(call, source, call[tmp]);
    verify_row_destination(call, report, source, call[idx]);
    if (call.has(val)) verify_row_destination(call, report, source, call[val]);
    if (!call.shapes_known || !call.model.runs_in_memory() || source.is_empty()) return;

    if (const Levels levels(call); levels.count > 0)
      return require_tmp_rows(call, source, call[tmp], levels.last_pair() + 2 * size_of(elem));
    // The lane numbers are widened in place, and the vendor's tests show only this far that the unit reads
    // ahead.
    if (call.has(val) && elem == Elem::f16 && call[idx].elem_bytes() == 4 && call[idx].is_dn() &&
        source.valid_rows > 272)
      refuse(call, "of more than 272 f16 rows into values and a 32-bit DN index", "use a 16-bit index");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (call[src].is_empty()) return;
    const Int rows = call[src].valid_rows;
    const Int size = call[src].elem_bytes();
    bytes.reads(call[src], call[src].valid_bytes());
    bytes.writes(call[idx], bytes_of(row_results(call[src], call[idx])));
    if (call.has(val)) bytes.writes(call[val], bytes_of(row_results(call[src], call[val])));
    if (!call.model.runs_in_memory()) return;

    const Levels levels(call);
    const Tile& scratch = call[tmp];
    bytes.uses_scalar_flag = levels.count > 0 || (call.has(val) && !(call[val].is_dn() && call[idx].is_dn()));
    if (levels.count == 0 && call.has(val)) bytes.writes(scratch, {scratch.address, 2 * rows * size});
    for (const Level& level : levels.used()) {
      bytes.writes(scratch,
                   {scratch.address + level.base, 2 * level.pairs * size, rows, scratch.pitch_bytes()});
      bytes.writes(scratch,
                   {scratch.address + level.values(), level.pairs * size, rows, scratch.pitch_bytes()});
    }
  }

  void body(const Call& call, Context& ctx) const override {
    if (call[src].is_empty()) return;
    Search search(ctx, direction_);
    std::optional<Contests> contests;
    if (ctx.follows_bounds()) contests.emplace(ctx, direction_, search.source, "row", "column");
    call.model.runs_in_memory() ? search.in_memory() : search.in_registers();
    if (contests) contests->settle_indices(row_results(call[src], call[idx]));
    if (contests && call.has(val)) contests->settle_values(row_results(call[src], call[val]));
    if (call[src].elem() == Elem::bf16) ctx.assume(Assumption::bf16_reduce);
    if (is_float(call[src].elem())) judge(ctx, search, direction_);
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    return {.type = call[src].type, .is_needed = call.model.works_in_ub(), .fit = Tmp::Fit::by_rows};
  }

  void check_for(Ptoas& ptoas) const override {
    const TileType& source = ptoas[src];
    ptoas.tells_signs_apart = false;
    ptoas.refuses({Elem::bf16});
    if (ptoas.gives_tmp && !ptoas.is_for_a3())
      ptoas.wants(ptoas[tmp].is_row_major(), "takes only a row_major tmp");
    if (ptoas.gives_tmp && ptoas.is_for_a3() && is_static(source) && !same_valid(ptoas[tmp], source))
      check_tmp(ptoas, source, ptoas[tmp]);
    ptoas.wants(!ptoas.call.has(val), "has no value+index form");
    ptoas.wants(source.valid_rows != 0, "takes no source without valid rows");
    wants_one_column(ptoas, ptoas[idx]);
  }

  void add_results(Standalone& alone) const override {
    add_arg_results(alone, [&](Elem elem) { return column_tile(elem, alone.source().valid_rows); });
  }

 private:
  static void check_tmp(const Ptoas& ptoas, const TileType& source, const TileType& given) {
    const bool has_its_rows = given.layout == Layout::nd && may_equal(given.valid_rows, source.valid_rows);
    if (source.valid_cols * size_of(source.elem) <= repeat_bytes) {
      return ptoas.wants((has_its_rows && at_least(given.valid_cols, 2)) ||
                             (given.layout == Layout::dn && given.cols == 1 &&
                              at_least(given.valid_rows, 2 * source.valid_rows)),
                         "wants a row_major tmp with the source's valid rows and 2 valid columns, or one "
                         "column with twice those rows");
    }
    const Int least = least_arg_tmp_cols(source.elem, source.valid_cols);
    ptoas.wants(
        has_its_rows && given.rows == source.rows && at_least(given.valid_cols, least),
        fmt::format(
            "wants a row_major tmp with the source's physical and valid rows, and at least {} valid columns",
            least));
  }

  Direction direction_;
};

}  // namespace
}  // namespace trowargmax

void add_row_arg_reductions(Table& table) {
  add<trowargmax::RowArgReduction>(table, "trowargmax", Direction::max);
  add<trowargmax::RowArgReduction>(table, "trowargmin", Direction::min);
}

}  // namespace tilesim::isa
