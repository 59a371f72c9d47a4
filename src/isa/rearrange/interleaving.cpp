// TINTERLEAVE shuffles two rows into each other like halves of a deck of cards, and TDEINTERLEAVE undoes
// that.
#include "isa/rearrange/rearranging.hpp"

namespace tilesim::isa {
namespace interleaving {
namespace {

class Shuffle final : public Rearranging {
 public:
  enum Operands : std::size_t { s0, s1, d0, d1 };

  Shuffle(std::string_view mnemonic, Form form, bool interleaves, bool has_two_sources = true)
      : Rearranging({.name = mnemonic,
                     .forms = {std::move(form)},
                     .roles = {input("src0"), has_two_sources ? input("src1") : Role{}, output("dst0"),
                               output("dst1")},
                     .region = has_two_sources ? d0 : s0,
                     .computes = false},
                    any_vector_type),
        interleaves_(interleaves) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return model.has(Trait::shuffles) ? Rearranging::listed_types(model) : Types{};
  }

  void verify(const Call& call, const Reporter& report) const override {
    verify_tiles(call);
    for_each_tile(call, [&](const Tile& tile, const Role& /*role*/) {
      require_same_type(call, call[s0], tile);
      expect_same_extents(call, report, call[region], tile, call.has(s1) ? Axes::both : Axes::rows);
    });
    if (!call.shapes_known || call[region].is_empty()) return;
    const Int cols = call[region].valid_cols;
    refuse_if(call, cols < 2, "of one column");
    refuse_if(call, interleaves_ && cols % (2 * call.lanes(call[s0].elem())) == 1, "of {} columns", cols);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Int rows = call[region].valid_rows;
    const Int cols = call[region].valid_cols;
    for (const std::size_t role : {s0, s1}) {
      if (call.has(role))
        bytes.reads_region(call[role], rows, interleaves_ && role == s0 ? cols : cols / 2 * 2);
    }
    for (const std::size_t role : {d0, d1})
      bytes.writes(call[role],
                   bytes_of(call[role].span(rows, interleaves_ ? cols : cols / 2 * (call.has(s1) ? 2 : 1))));
  }

  void body(const Call& call, Context& ctx) const override {
    const Int cols = call[region].valid_cols;
    const Int half = cols / 2;
    const auto part = [&](std::size_t role, Int first, Int count, Int step) {
      return call[role]
          .span(call[region].valid_rows, 1)
          .columns(first, count)
          .with_step(step == 1 ? 0 : step * call[role].elem_bytes());
    };
    for (const Int to : {0, 1}) {
      for (Int from = 0; from < (call.has(s1) ? 2 : 1); ++from) {
        const Int count = interleaves_ && from == 0 ? cols - half : half;
        interleaves_ ? ctx.unit.copy(part(d0 + to, from, count, 2), part(s0 + from, to * half, count, 1))
                     : ctx.unit.copy(part(d0 + to, from * half, count, 1), part(s0 + from, to, count, 2));
      }
    }
  }

  void check_for(Ptoas& ptoas) const override { ptoas.lacks_the_op(); }
  void spell(CppCall& cpp) const override { cpp.arguments = cpp.given({d1, d0, s1, s0}); }

  void add_results(Standalone& alone) const override {
    const Tile& from = alone.source();
    for (const std::size_t role : {d0, d1})
      alone.set_tile(role, alone.call.has(s1)
                               ? alone.like(from, from.elem())
                               : alone.shaped(from.elem(), {from.valid_rows, from.valid_cols / 2}));
  }

 private:
  bool interleaves_;
};

}  // namespace
}  // namespace interleaving

void add_interleaving(Table& table) {
  using interleaving::Shuffle;
  add<Shuffle>(table, "tinterleave",
               Form{"Takes the elements of a row from src0 and src1 in turn. dst0 gets the first half of "
                    "that, and dst1 the second."},
               true);
  add<Shuffle>(table, "tdeinterleave",
               Form{"Gives dst0 the even-numbered elements of a row of src0 and then of src1, and dst1 the "
                    "odd-numbered ones.",
                    "two-tiles"},
               false);
  add<Shuffle>(
      table, "tdeinterleave",
      Form{"Gives dst0 the even-numbered elements of each row, and dst1 the odd-numbered ones.", "one-tile"},
      false, false);
}

}  // namespace tilesim::isa
