// THISTOGRAM, the step of a radix select.
#include <numeric>

#include "isa/rules.hpp"

namespace tilesim::isa {
namespace histogram {
namespace {

constexpr Int bins = 256;

class Histogram final : public Instruction {
 public:
  enum Operands : std::size_t { src, idx, dst };

  Histogram()
      : Instruction(
            {.name = "thistogram",
             .forms =
                 {{"Counts the elements of each row by one of their bytes. Element k of the result is the "
                   "number whose byte is at most k. Only those count whose higher bytes equal idx."}},
             .roles = {input("src"), holding(Elem::u8, any_shape(input("idx"))), any_shape(output("dst"))},
             .attributes = {{.name = "byte",
                             .choices = {"0 false", "1 true", "2", "3"},
                             .fallback = 1,
                             .other_name = "isMSB"}},
             .computes = false}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    constexpr ElemSet counted = {Elem::u16, Elem::u32};
    if (!model.has(Trait::counts_bytes)) return {};
    return model.has_short_registers() ? Types{{}, counted} : Types{counted};
  }

  void verify(const Call& call, const Reporter& /*report*/) const override {
    const TileType& filter = call[idx].type;
    require_type(call, call[src]);
    require_nd(call, call[src]);
    require_nd(call, call[dst]);
    rule(call, call[dst].elem() == Elem::u32, "{} must hold u32, not {}", call[dst], call[dst].elem());
    rule(call, filter.elem == Elem::u8, "{} must hold u8, not {}", call[idx], filter.elem);
    rule(call, higher_bytes(call) >= 0, "{} has no byte {}", call[src].elem(), call.attributes[0]);
    if (call[src].elem() == Elem::u16) {
      rule(call, call[idx].is_dn() && filter.cols == 1, "beside u16, {} must be col_major with one column",
           call[idx]);
    } else if (higher_bytes(call) > 0) {
      require_nd(call, call[idx]);
      rule(call, filter.rows == higher_bytes(call) && filter.cols == call[src].type.cols,
           "for byte {} of u32, {} must be {}x{}", call.attributes[0], call[idx], higher_bytes(call),
           call[src].type.cols);
    }
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    bytes.reads(call[src], call[src].valid_bytes());
    if (call[src].valid_rows > 0) bytes.reads(call[idx], bytes_of(filters(call)));
    bytes.writes(call[dst], bytes_of(results(call)));
  }

  void body(const Call& call, Context& ctx) const override {
    const Span all = call[src].valid_span();
    const Int size = size_of(all.elem);
    const Int shift = 8 * call.attributes[0];
    ctx.unit.effort.by_definition += all.rows * (all.cols + bins) / 4;
    for (Int row = 0; row < all.rows; ++row) {
      const Span filter = size == 2 ? filters(call).part(row, 0, higher_bytes(call), 1) : filters(call);
      Bits wanted = 0;
      for (Int i = 0; i < filter.rows; ++i) wanted = wanted << 8U | ctx.unit.at(filter, i);
      std::array<std::uint32_t, bins> counts{};
      const std::uint8_t* const elements = all.cols == 0 ? nullptr : ctx.unit.bytes_of(all.row(row));
      for (Int col = 0; col < all.cols; ++col) {
        const Bits rest = load_bits(elements + col * size, size) >> shift;
        counts[rest % bins] += rest / bins == wanted ? 1 : 0;
      }
      std::partial_sum(counts.begin(), counts.end(), counts.begin());
      ctx.unit.put_row(results(call).row(row), counts.data(),
                       std::max(ctx.unit.mark_of(all.row(row)), ctx.unit.mark_of(filter)));
    }
  }

  void spell(CppCall& cpp) const override { cpp.parameters = {"HistByte::BYTE_" + cpp.attribute(0)}; }

  /// The caller gives a filter byte for each row of u16, or for each higher byte of u32.
  void add_results(Standalone& alone) const override {
    const Call& call = alone.call;
    const Int given = call[idx].valid_rows;
    const Int needed = call[src].elem() == Elem::u16 ? call[src].valid_rows : higher_bytes(call);
    require(higher_bytes(call) <= 0 || given == needed, Id::bad_input, "{}: idx needs {} rows here, not {}",
            name, needed, given);
    if (call[src].elem() == Elem::u16 && call[idx].valid_cols == 1)
      alone.set_tile(idx, column_tile(Elem::u8, given));
    if (call[src].elem() == Elem::u32) {
      // The rows of the u8 filter have as many columns as those of src, and are whole datablocks.
      const Int cols = up32(call[src].type.cols);
      alone.set_tile(src, nd_tile(Elem::u32, valid_shape(call[src]), {call[src].type.rows, cols}));
      alone.set_tile(idx, nd_tile(Elem::u8, valid_shape(call[idx]), {given, cols}));
    }
    alone.set_result(nd_tile(Elem::u32, {call[src].valid_rows, bins}));
  }

 private:
  static Int higher_bytes(const Call& call) { return call[src].elem_bytes() - 1 - call.attributes[0]; }
  static Span filters(const Call& call) {
    return call[idx].span(higher_bytes(call) * (call[src].elem() == Elem::u16 ? call[src].valid_rows : 1), 1);
  }
  static Span results(const Call& call) {
    return call[dst].span(1, bins).with_rows(call[src].valid_rows, bins * 4);
  }
};

}  // namespace
}  // namespace histogram

void add_histogram(Table& table) { add<histogram::Histogram>(table); }

}  // namespace tilesim::isa
