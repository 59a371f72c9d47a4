// TSORT32 sorts blocks of 32 values with their indices, and TMRGSORT merges sorted lists.
#include <numeric>
#include <utility>

#include "isa/rearrange/ranking.hpp"
#include "isa/rearrange/rearranging.hpp"

namespace tilesim::isa {
namespace sorts {
namespace {

/// A record is 8 bytes: a value in the low half, and its index in the high one.
using Records = std::vector<Bits>;

constexpr Int record_bytes = 8;
constexpr Int block = 32;
constexpr TypesByUnit sorted_types = {float_elems, float_elems};

/// Values rank by sign and magnitude, NaNs too.
std::int32_t rank_of(Elem elem, Bits record) {
  const auto bits = static_cast<std::int32_t>(elem == Elem::f32 ? record : record << 16U);
  return bits < 0 ? bits ^ std::numeric_limits<std::int32_t>::max() : bits;
}

/// Those of equal rank keep their order.
void sort_block(const lanes::Loops& loops, Elem elem, Records& records) {
  std::array<Bits, block> unsorted;
  std::array<std::int32_t, block> ranks;
  std::array<std::int32_t, block> places;
  std::ranges::copy(records, unsorted.begin());
  std::ranges::transform(unsorted, ranks.begin(), [elem](Bits record) { return rank_of(elem, record); });
  loops.find_places(ranks.data(), places.data());
  for (Int i = 0; i < block; ++i) records[places[i]] = unsorted[i];
}

Span records_at(const Tile& tile, Int offset, Int count) {
  return {tile.role, Elem::u64, tile.address + offset, count};
}

void put_records(VectorUnit& unit, const Span& to, const Records& records, lanes::Mark mark) {
  unit.effort.by_definition += length(records);
  unit.put_row(to.columns(0, length(records)), records.data(), mark);
}

void judge_ranks(Context& ctx, const Span& values) {
  constexpr lanes::Kinds zeros = lanes::kind::positive_zero | lanes::kind::negative_zero;
  if (!ctx.call.model.is_device() || !ctx.has_yet_to_report(Assumption::sort_order)) return;
  const lanes::Kinds kinds = ctx.unit.kinds(values);
  if ((kinds & lanes::kind::nan) != 0 || (kinds & zeros) == zeros) ctx.assume(Assumption::sort_order);
}

class SortBlocks final : public Rearranging {
 public:
  enum Operands : std::size_t { src, idx, tmp, dst };

  SortBlocks()
      : Rearranging(
            {.name = "tsort32",
             .forms = {{"Sorts each group of 32 values, largest first, into records of 8 bytes: a value and "
                        "its index."}},
             .roles = {input("src"), holding(Elem::u32, input("idx")), tmp_role, any_width(output("dst"))},
             .quirks = {"It puts the earlier of two equal values first. Without a tmp it ignores a last "
                        "block of fewer than 32."},
             .pads_its_output = true},
            sorted_types) {}

  void verify(const Call& call, const Reporter& report) const override {
    verify_tiles(call);
    require_same_type(call, call[src], call[dst]);
    rule(call, call[idx].elem() == Elem::u32, "{} must hold u32, not {}", call[idx], call[idx].elem());
    expect_same_extents(call, report, call[src], call[dst], Axes::rows);
    if (call[src].is_empty()) expect_same_extents(call, report, call[dst], call[src], Axes::rows);
    if (!call.shapes_known || call[dst].valid_rows == 0) return;
    refuse_if(call, call.model.is_device() && (blocks(call) == 255 || blocks(call) == 510),
              "of 255 or 510 blocks in a row, where a count can wrap,");
    if (!call.has(tmp) && call[src].valid_cols % block != 0 && call.model.is_device())
      report_quirk(call, report, "ignores the partial last block of each row",
                   {"give it a tmp, or a multiple of 32 columns"});
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Int rows = call[dst].valid_rows;
    if (rows == 0) return;
    bytes.reads_region(call[src], rows, width(call));
    bytes.reads_region(call[idx], shares_indices(call) ? 1 : rows, records(call));
    bytes.writes(call[dst], call[dst].rows(rows, records(call) * record_bytes));
    if (pads(call)) bytes.writes(call[tmp], bytes_of(in_tmp(call)));
  }

  [[nodiscard]] Int most_tmp_bytes(const Call& call) const override {
    if (call[src].valid_cols != dynamic || !call.model.is_device()) return 0;
    return round_up(std::min(call[src].type.cols, widest_in_tmp(call)), block) * call[src].elem_bytes();
  }

  void body(const Call& call, Context& ctx) const override {
    const Elem elem = call[src].elem();
    const Span values = call[src].span(call[dst].valid_rows, width(call));
    if (values.empty()) return;
    const Span indices = call[idx]
                             .span(1, records(call))
                             .with_rows(values.rows, shares_indices(call) ? 0 : call[idx].pitch_bytes());
    const Bits pad = format_of(elem).sign() | format_of(elem).quiet_nan();
    const auto value_at = [&](Int row, Int col) {
      return col < values.cols ? ctx.unit.at(values, row, col) : pad;
    };
    const auto goes_first = [&](Bits x, Bits y) {
      return rank_of(elem, x) != rank_of(elem, y) ? rank_of(elem, x) > rank_of(elem, y)
                                                  : !call.model.is_device() && x >> 32U < y >> 32U;
    };
    judge_ranks(ctx, values);
    Records sorted;
    for (Int row = 0; row < values.rows; ++row) {
      for_each_chunk(indices.cols, block, [&](Int first, Int count) {
        sorted.assign(count, pad);
        const Int given = std::min(count, values.cols - first);
        const std::uint8_t* const own = ctx.unit.bytes_of(values.part(row, first, 1, given));
        const std::uint8_t* const numbers = ctx.unit.bytes_of(indices.part(row, first, 1, count));
        for (Int i = 0; i < given; ++i)
          sorted[i] =
              elem == Elem::f32 ? load_as<std::uint32_t>(own + 4 * i) : load_as<std::uint16_t>(own + 2 * i);
        for (Int i = 0; i < count; ++i) sorted[i] |= Bits{load_as<std::uint32_t>(numbers + 4 * i)} << 32U;
        const lanes::Mark mark =
            std::max(ctx.unit.mark_of(values.part(row, first, 1, std::min(count, values.cols - first))),
                     ctx.unit.mark_of(indices.part(row, first, 1, count)));
        Ranking ranking(ctx);
        if (ctx.follows_bounds() && mark != 0) {
          std::vector<Int> order(count);
          std::iota(order.begin(), order.end(), first);
          std::ranges::stable_sort(order, goes_first, [&](Int col) { return sorted[col - first]; });
          for (const Int col : order)
            ranking.add(col < values.cols ? values.part(row, col, 1, 1) : Span::scalar(elem, pad),
                        indices.part(row, col, 1, 1));
        }
        const lanes::Loops* const loops = ctx.unit.setup().loops;
        loops != nullptr&& call.model.is_device() ? sort_block(*loops, elem, sorted)
                                                  : void(std::ranges::stable_sort(sorted, goes_first));
        const auto is_out_of_order = [&](Bits x, Bits y) {
          return static_cast<std::uint32_t>(x ^ y) == 0 && x > y;
        };
        if (std::ranges::adjacent_find(sorted, is_out_of_order) != sorted.end())
          ctx.suspect("the device gives a tie to the earlier position, the manual to the smaller index");
        const Span result =
            records_at(call[dst], row * call[dst].pitch_bytes() + first * record_bytes, count);
        put_records(ctx.unit, result, sorted, mark);
        if (ctx.follows_bounds() && mark != 0) ranking.settle(result);
      });
    }
    if (!pads(call)) return;
    const Span kept = in_tmp(call);
    for (Int col = 0; col < kept.cols; ++col)
      ctx.unit.put(kept, 0, col, value_at(values.rows - 1, indices.cols - kept.cols + col),
                   ctx.unit.mark_of(values.part(values.rows - 1, indices.cols - kept.cols + col, 1,
                                                indices.cols - kept.cols + col < values.cols ? 1 : 0)));
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    const bool has_tail = call[src].valid_cols % block != 0;
    return {.type = call[src].type,
            .is_added = has_tail,
            .is_usual = has_tail,
            .omitted = Tmp::Omitted::by_choice};
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.sizes_tmp_by_valid = false;
    ptoas.must_add_tmp = ptoas.omits_tmp && ptoas[src].valid_cols % block != 0;
    ptoas.wants_tmp_bytes(ptoas[src].bytes());
  }

  void add_results(Standalone& alone) const override {
    const Tile& source = alone.source();
    alone.set_result(
        nd_tile(source.elem(),
                {source.valid_rows, round_up(source.valid_cols, block) * record_bytes / source.elem_bytes()},
                {source.type.rows, 0}));
  }

 private:
  static bool shares_indices(const Call& call) { return call[idx].valid_rows == 1; }
  static Int width(const Call& call) {
    return call[src].valid_cols - (call.has(tmp) ? 0 : call[src].valid_cols % block);
  }
  static Int blocks(const Call& call) { return ceil_div(width(call), block); }
  static bool pads(const Call& call) { return call.model.is_device() && width(call) % block != 0; }
  static Int records(const Call& call) { return pads(call) ? blocks(call) * block : width(call); }

  /// Of a wider row, only the last block is padded in tmp.
  static Int widest_in_tmp(const Call& call) {
    return 8160 / (call.model.works_in_ub() ? 1 : call[src].elem_bytes());
  }
  static Span in_tmp(const Call& call) {
    return {"tmp", call[src].elem(), call[tmp].address,
            call[src].valid_cols > widest_in_tmp(call) ? block : records(call)};
  }
};

struct Merged {
  Records records;
  std::array<Int, 4> taken{};
  lanes::Mark mark = 0;
  bool was_sorted = true;
  std::vector<Span> sources = {};  ///< Of the records, while bounds are followed.
};

/// Keeps taking the best head. Earlier lists win ties.
Merged merge(VectorUnit& unit, Elem elem, std::span<const Span> lists, bool stops_when_one_ends) {
  Merged merged;
  // A head is its record's rank above the number of its list, so that the largest is the one to take.
  constexpr Int none = std::numeric_limits<Int>::min();
  std::array<Int, 4> heads = {none, none, none, none};
  std::array<const std::uint8_t*, 4> records{};
  const auto head_of = [&](Int i) {
    return merged.taken[i] == lists[i].cols
               ? none
               : Int{rank_of(elem, load_as<Bits>(records[i] + merged.taken[i] * record_bytes))} * 4 + 3 - i;
  };
  Int total = 0;
  for (Int i = 0; i < length(lists); ++i) {
    merged.mark = std::max(merged.mark, unit.mark_of(lists[i]));
    records[i] = unit.bytes_of(lists[i]);
    heads[i] = head_of(i);
    total += lists[i].cols;
  }
  merged.records.resize(total);
  const bool keeps_sources = unit.setup().has_bounds && merged.mark != 0;
  for (Int count = 0, before = std::numeric_limits<Int>::max(); count < total; ++count) {
    const Int best = std::max(std::max(heads[0], heads[1]), std::max(heads[2], heads[3]));
    const Int i = 3 - (best & 3);
    merged.was_sorted &= std::exchange(before, best >> 2) >= best >> 2;
    if (keeps_sources) merged.sources.push_back(lists[i].columns(merged.taken[i], 1));
    merged.records[count] = load_as<Bits>(records[i] + merged.taken[i]++ * record_bytes);
    heads[i] = head_of(i);
    if (heads[i] == none && stops_when_one_ends) total = count + 1;
  }
  merged.records.resize(total);
  return merged;
}

/// Merges into `to`, and returns a mark only if the device may take other numbers of records.
Merged merge_into(Context& ctx, const Span& to, Elem elem, std::span<const Span> lists,
                  bool stops_when_one_ends) {
  Merged merged = merge(ctx.unit, elem, lists, stops_when_one_ends);
  const Span records = to.columns(0, length(merged.records));
  Ranking ranking(ctx);
  bool is_ranked = !merged.sources.empty();
  if (is_ranked) {
    const Merged all = stops_when_one_ends ? merge(ctx.unit, elem, lists, false) : merged;
    for (const Span& record : all.sources) {
      ranking.add(record.as(elem), record.as(Elem::u32).columns(1, 1));
      // A sort leaves zeros behind a value of 16 bits.
      is_ranked &= size_of(elem) == 4 || ctx.unit.bounds_at(record.as(elem), 0, 1) == lanes::Interval();
    }
    is_ranked &= all.was_sorted && (!stops_when_one_ends || ranking.decides_first(records.cols));
    ctx.unit.premises.insert(premise::sorted_lists);
  }
  put_records(ctx.unit, records, merged.records, merged.mark);
  if (is_ranked) ranking.settle(records);
  if (!merged.was_sorted) ctx.assume(Assumption::merge_unsorted);
  if (is_ranked || !stops_when_one_ends) merged.mark = 0;
  return merged;
}

constexpr Int longest_list = 4095;

class MergeRuns final : public Rearranging {
 public:
  enum Operands : std::size_t { src, block_len, dst };

  MergeRuns()
      : Rearranging(
            {.name = "tmrgsort",
             .forms = {{"Merges each four sorted runs of records, which are blockLen elements long.",
                        "runs"}},
             .roles = {input("src"), input("blockLen", Kind::index), output("dst")},
             .attributes = {flag_attribute("exhausted")},
             .quirks = {"On the register profiles, it skips a last group that has fewer than four runs."},
             .computes = false,
             .has_attributes_inside = true},
            sorted_types) {}

  void verify(const Call& call, const Reporter& report) const override {
    verify_tiles(call);
    require_same_type(call, call[src], call[dst]);
    rule(call, call[src].type.rows == 1 && call[dst].type.rows == 1, "all tiles must have one row");
    if (!call.shapes_known) return;
    const Int run = call.integer(block_len);
    rule(call, run > 0 && run <= longest_list * record_bytes / call[src].elem_bytes(),
         "blockLen must be positive, and a run at most {} records", longest_list);
    const bool is_regular = run % 64 == 0 && groups(call) <= 255;
    rule(call, !call.model.works_in_ub() || (is_regular && groups(call) > 0),
         "blockLen must be a multiple of 64 that makes 1 to 255 groups of four runs");
    rule(call, call.model.runs_in_registers() || call[src].valid_cols % (4 * run) == 0,
         "the {} columns of {} must divide into groups of four runs", call[src].valid_cols, call[src]);
    refuse_if(call, !is_regular, "of more than 255 groups, or with a blockLen that is no multiple of 64,");
    if (const Int rest = call[src].valid_cols % (4 * run); rest != 0)
      report_quirk(
          call, report, "skips what is left after the last group of four runs",
          {fmt::format("the last {} columns of {} are not merged, where the manual refuses such a source",
                       rest, call[src])});
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    bytes.reads(call[src], {call[src].address, groups(call) * 4 * run_bytes(call)});
    bytes.writes(call[dst], {call[dst].address, groups(call) * 4 * run_bytes(call)});
  }

  void body(const Call& call, Context& ctx) const override {
    const Int run = run_bytes(call);
    for (Int at = 0; at < groups(call) * 4 * run; at += 4 * run) {
      const auto list = [&](Int i) { return records_at(call[src], at + i * run, run / record_bytes); };
      merge_into(ctx, records_at(call[dst], at, 0), call[src].elem(),
                 std::array{list(0), list(1), list(2), list(3)}, false);
    }
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants(ptoas[src].cols == ptoas[dst].cols, "wants src and dst to be equally wide");
  }

 private:
  static Int run_bytes(const Call& call) { return call.integer(block_len) * call[src].elem_bytes(); }
  static Int groups(const Call& call) { return call[src].valid_cols / (4 * call.integer(block_len)); }
};

class MergeLists final : public Rearranging {
 public:
  MergeLists(std::size_t lists, std::string_view mode)
      : Rearranging(
            {.name = "tmrgsort",
             .forms = {{"Merges sorted lists of records. `executed` says how many it took from each.", mode}},
             .roles = roles_of(lists),
             .attributes = {flag_attribute("exhausted", Stated::beside_tmp)},
             .computes = false,
             .follows_indices = true,
             .has_attributes_inside = true},
            sorted_types),
        tmp_(lists),
        dst_(lists + 1) {}

  void verify(const Call& call, const Reporter& /*report*/) const override {
    verify_tiles(call);
    for (std::size_t role = 0; role <= dst_; ++role) {
      require_same_type(call, call[0], call[role]);
      rule(call, call[role].type.rows == 1, "{} must have one row", call[role]);
    }
    if (!call.shapes_known) return;
    refuse_rows_without_columns(call, call[dst_]);
    for (const Span& list : lists_of(call)) {
      refuse_if(call, list.cols == 0, "of an empty list");
      rule(call, list.cols <= longest_list, "a list may have at most {} records, not {}", longest_list,
           list.cols);
    }
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    Int total = 0;
    const std::vector<Span> lists = lists_of(call);
    for (std::size_t role = 0; role < tmp_; ++role) {
      const Strided list = bytes_of(lists[role]);
      stops_early(call) ? bytes.peeks(call[role], list) : bytes.reads(call[role], list);
      bytes.allow_overlap(call[role], call[dst_]);
      total += list.bytes;
    }
    if (call.model.is_device()) {
      if (!stops_early(call)) bytes.writes(call[tmp_], {call[tmp_].address, total}).leaves_result = true;
      bytes.peeks(call[tmp_], {call[tmp_].address, copied(call)});
    }
    bytes.writes(call[dst_], {call[dst_].address, copied(call)});
    if (stops_early(call)) bytes.holds_back = pipe_set(Pipe::s);
  }

  [[nodiscard]] Int most_tmp_bytes(const Call& call) const override {
    Int total = 0;
    for (std::size_t role = 0; role < tmp_ && call.model.is_device(); ++role)
      total += (call[role].valid_cols == dynamic ? call[role].type.cols : call[role].valid_cols) *
               call[role].elem_bytes();
    return total;
  }

  void follow_indices(Context& ctx, Footprint& bytes) const override {
    const Call& call = ctx.call;
    const std::vector<Span> lists = lists_of(call);
    std::array<Int, 4> taken{};
    std::ranges::transform(lists, taken.begin(), &Span::cols);
    if (stops_early(call)) taken = merge(ctx.unit, call[0].elem(), lists, true).taken;
    const Int merged = std::reduce(taken.begin(), taken.end()) * record_bytes;
    // The first record that it leaves in a list has been compared too.
    for (std::size_t role = 0; role < tmp_ && stops_early(call); ++role)
      bytes.reads(call[role],
                  {call[role].address, std::min(taken[role] + 1, lists[role].cols) * record_bytes});
    if (stops_early(call) && call.model.is_device())
      bytes.writes(call[tmp_], {call[tmp_].address, merged}).leaves_result = true;
    // Behind the records, dst gets what tmp held. By the manual it keeps its own bytes.
    const Tile& stale = call[call.model.is_device() ? tmp_ : dst_];
    bytes.copies(stale, {stale.address + merged, copied(call) - merged}, call[dst_],
                 {call[dst_].address + merged, copied(call) - merged}, 0);
  }

  void body(const Call& call, Context& ctx) const override {
    const std::vector<Span> lists = lists_of(call);
    const Span result = records_at(call[dst_], 0, copied(call)).as(Elem::u8);
    Int total = 0;
    for (const Span& list : lists) total += list.cols;
    const Int count = std::max(total, ceil_div(result.cols, record_bytes));
    const Span held =
        call.model.is_device() ? records_at(call[tmp_], 0, count) : ctx.unit.reg("merged", Elem::u64, count);
    if (!call.model.is_device()) ctx.unit.copy(held.as(Elem::u8).columns(0, result.cols), result);
    const Merged merged = merge_into(ctx, held, call[0].elem(), lists, stops_early(call));
    ctx.unit.copy(result, held.as(Elem::u8));
    if (ctx.follows_bounds() && merged.mark != 0) {
      ctx.leave_open(1, "merge",
                     "values of different lists overlap, so a board may stop after other records");
      ctx.unit.raise_marks(result, merged.mark);
      ctx.ub.set_mark(
          {call[tmp_].address, call[tmp_].address + (call.model.is_device() ? total * record_bytes : 0)},
          merged.mark);
    }
    ctx.result_shadow = {merged.mark};
    ctx.result = stops_early(call) ? 0 : call.operands[dst_ + 1].scalar;
    for (std::size_t i = 0; i < tmp_ && stops_early(call); ++i)
      ctx.result |= static_cast<Bits>(merged.taken[i]) << (16 * i);
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    Int cols = 0;
    for (std::size_t role = 0; role < tmp_; ++role) cols += call[role].type.cols;
    return {whole_type(call[0].elem(), 1, std::max(cols, call[dst_].type.cols)), true};
  }

  void check_for(Ptoas& ptoas) const override { ptoas.sizes_tmp_by_valid = false; }

  void spell(CppCall& cpp) const override {
    // tmp comes before the lists, and the counts have no template argument.
    std::rotate(cpp.arguments.begin() + 2, cpp.arguments.end() - 1, cpp.arguments.end());
    CppCall::Words tiles = cpp.arguments;
    tiles.erase(tiles.begin() + 1);
    cpp.state_types(tiles, {cpp.attribute(0)});
  }

  void add_results(Standalone& alone) const override {
    Int cols = 0;
    for (std::size_t role = 0; role < tmp_; ++role) cols += alone.call[role].valid_cols;
    alone.set_result(nd_tile(alone.source().elem(), {1, cols}));
    alone.set_scalar(dst_ + 1, Elem::u64, 0);
  }

 private:
  static std::vector<Role> roles_of(std::size_t lists) {
    std::vector<Role> all = {input("a"), input("b"), input("c"), input("d")};
    all.resize(lists);
    all.insert(all.end(), {tmp_role, output("dst"), output("executed", Kind::counts)});
    return all;
  }

  static bool stops_early(const Call& call) { return call.attributes[0] != 0; }
  [[nodiscard]] Int copied(const Call& call) const {
    return round_up(call[dst_].valid_row_bytes(), call.model.is_device() ? datablock_bytes : 1);
  }

  [[nodiscard]] std::vector<Span> lists_of(const Call& call) const {
    std::vector<Span> lists;
    lists.reserve(tmp_);
    for (std::size_t role = 0; role < tmp_; ++role)
      lists.push_back(records_at(call[role], 0, call[role].valid_row_bytes() / record_bytes));
    return lists;
  }

  std::size_t tmp_;
  std::size_t dst_;
};

}  // namespace
}  // namespace sorts

void add_sorts(Table& table) {
  add<sorts::SortBlocks>(table);
  add<sorts::MergeRuns>(table);
  add<sorts::MergeLists>(table, 2U, "two-lists");
  add<sorts::MergeLists>(table, 3U, "three-lists");
  add<sorts::MergeLists>(table, 4U, "four-lists");
}

}  // namespace tilesim::isa
