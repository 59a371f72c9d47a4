// TLOAD, TSTORE and TPREFETCH.
#include <numeric>
#include "base/text.hpp"
#include "isa/memory/bursts.hpp"
#include "isa/memory/runs.hpp"
#include "isa/rules.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::isa {
namespace transfers {
namespace {

enum Operands : std::size_t { src, dst };

void finish_transfer(const Context& ctx, const Tile& tile, const View& view, const Bursts& bursts,
                     bool is_load) {
  if (bursts.per_group > Bursts::documented_most)
    ctx.assume(Assumption::many_bursts, "split it into transfers of at most 4095 rows");
  const Log* const log = ctx.unit.setup().log;
  if (log == nullptr) return;
  const Strided runs = bursts.in_ub;
  const Array first = {tile.elem(), ctx.ub.image().part(runs.start, runs.bytes)};
  std::string values;
  for (Int i = 0; i < std::min<Int>(first.count(), 8); ++i)
    values += " " + value_text(first.elem, first.at(i));
  (*log)(fmt::format("  {} of {} bytes: UB@{} {} %{}@{} ={}{}", counted(runs.count, "burst"), runs.bytes,
                     runs.start, is_load ? "<-" : "->", ctx.buffer_of(view).name,
                     view.offset_bytes.value_or(0), values, first.count() > 8 ? " ..." : ""));
}

constexpr std::string_view burst_quirk =
    "It copies each row of a row-major view, or column of a column-major one, as one run of bytes. It "
    "ignores the stride inside it.";

void check_view_layout(const Ptoas& ptoas, const View& view) {
  const TileType& own = ptoas.main();
  // PTOAS's own a5 lowering takes the NZ view that has all its rows in one extent.
  if (!view.compiled_layout || (own.layout == Layout::nz && view.shape[3] == 1)) return;
  ptoas.wants(view.compiled_layout == own.layout,
              fmt::format("takes the view for {}, and the tile is {}", name_of(*view.compiled_layout),
                          name_of(own.layout)),
              "it infers a layout from constant extents and strides: DN if they are dense, and NZ if the "
              "third extent from the end is 16");
}

class Load final : public Instruction {
 public:
  Load()
      : Instruction({.name = "tload",
                     .forms = {{"Reads a tile from a view of global memory."}},
                     .roles = {input("src", Kind::view), any_shape(output("dst"))},
                     .quirks = {burst_quirk},
                     .typed = dst,
                     .region = dst,
                     .pipe = Pipe::mte2,
                     .coded = code_elems | float4_elems,
                     .computes = false,
                     .is_transfer = true,
                     .stands_alone = false}) {}

  [[nodiscard]] Types listed_types(const Model& /*model*/) const override { return {plain_elems}; }

  void verify(const Call& call, const Reporter& report) const override {
    verify_transfer(call, report, call[dst], call.view(src), true);
    warn_of_coded_pad(call, report, call[dst]);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const View& view = call.view(src);
    if (is_empty_transfer(call[dst], view)) return;
    const Bursts bursts(call, call[dst], view);
    bursts.for_each_part_in_ub([&](const Strided& to) {
      bytes.writes(call[dst], {to.start, up32(to.bytes), to.count, to.pitch});
    });
    if (!view.is_located()) return;
    const bool is_one_write = bytes.accesses.size() == 1;
    std::size_t group = 0;
    bursts.for_each_group([&](const Strided& /*to*/, const Strided& from) {
      Access& carry = bytes.global(Use::carry, view.buffer, from);
      carry.carried_to = is_one_write ? 0 : group;
      carry.first_run = is_one_write ? static_cast<Int>(group) * bursts.per_group : 0;
      ++group;
    });
  }

  void body(const Call& call, Context& ctx) const override {
    const View& view = call.view(src);
    if (is_empty_transfer(call[dst], view)) return;
    const Bursts bursts(call, call[dst], view);
    bursts.for_each_group([&](const Strided& to, const Strided& from) {
      copy_runs(ctx, ctx.ub, to, ctx.buffer_of(view), from);
    });
    bursts.for_each_part_in_ub(
        [&](const Strided& to) { pad_last_datablocks(ctx, call[dst], to, call[dst].type.pad); });
    finish_transfer(ctx, call[dst], view, bursts, true);
  }

  void check_for(Ptoas& ptoas) const override { check_view_layout(ptoas, ptoas.call.view(src)); }
};

class Store final : public Instruction {
 public:
  Store()
      : Instruction({.name = "tstore",
                     .forms = {{"Writes a tile to a view of global memory."}},
                     .roles = {any_shape(input("src")), output("dst", Kind::view)},
                     .attributes = {atomic_attribute()},
                     .quirks = {burst_quirk},
                     .pipe = Pipe::mte3,
                     .coded = code_elems | float4_elems,
                     .computes = false,
                     .is_transfer = true,
                     .has_further_operands = true}) {}

  [[nodiscard]] Types listed_types(const Model& /*model*/) const override { return {plain_elems}; }

  void verify(const Call& call, const Reporter& report) const override {
    if (adds(call)) verify_atomic_add(call, call.view(dst).elem);
    if (is_lost(call))
      return report_quirk(call, report, "stores nothing from a ZZ tile of one row",
                          {"treshape it to a row-major tile first"});
    verify_transfer(call, report, call[src], call.view(dst), false);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const View& view = call.view(dst);
    if (is_empty_transfer(call[src], view) || is_lost(call)) return;
    const Bursts bursts(call, call[src], view);
    if (!view.is_located())
      return bursts.for_each_part_in_ub([&](const Strided& from) { bytes.carries(call[src], from); });
    bursts.for_each_group([&](const Strided& from, const Strided& to) {
      bytes.carries(call[src], from);
      bytes.global(Use::write, view.buffer, to).is_atomic = adds(call);
    });
  }

  void body(const Call& call, Context& ctx) const override {
    const View& view = call.view(dst);
    if (is_empty_transfer(call[src], view) || is_lost(call)) return;
    const Bursts bursts(call, call[src], view);
    bursts.for_each_group([&](const Strided& from, const Strided& to) {
      GlobalBuffer& buffer = ctx.buffer_of(view);
      adds(call) ? combine_runs(ctx, lanes::Op::add, view.elem, buffer, to, from)
                 : copy_runs(ctx, buffer, to, ctx.ub, from);
    });
    finish_transfer(ctx, call[src], view, bursts, false);
  }

  void check_for(Ptoas& ptoas) const override {
    const TileType& tile = ptoas[src];
    if (tile.rows > 1 && tile.cols > 1) check_view_layout(ptoas, ptoas.call.view(dst));
    const std::vector<Int>& shape = ptoas.operands[dst].shape;
    if (!is_static(tile) || std::ranges::count(shape, dynamic) > 0) return;
    const Int count =
        std::reduce(shape.begin(), shape.end(), Int{1}, [](Int a, Int b) { return checked_mul_add(a, b); });
    const Int valid = tile.valid_rows * tile.valid_cols;
    ptoas.wants(count == valid || valid == 0, "wants as many elements in the view as in the valid region");
  }

  void spell(CppCall& cpp) const override {
    if (adds(cpp.call)) cpp.state_types({cpp[src], cpp[dst]}, {"AtomicType::AtomicAdd"});
  }

 private:
  static bool adds(const Call& call) { return call.attributes[0] != 0; }
  static bool is_lost(const Call& call) {
    return call[src].type.layout == Layout::zz && call[src].type.rows == 1;
  }
};

/// It loads a view through the tile to warm a cache. What it leaves in the tile is of no use.
class Prefetch final : public Instruction {
 public:
  Prefetch()
      : Instruction({.name = "tprefetch",
                     .forms = {{"Warms a cache with a view of global memory, and leaves dst undefined."}},
                     .roles = {input("src", Kind::view), any_shape(output("dst"))},
                     .typed = dst,
                     .region = dst,
                     .pipe = Pipe::mte2,
                     .coded = code_elems | float4_elems,
                     .computes = false,
                     .is_transfer = true,
                     .stands_alone = false}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return model.has(Trait::prefetch) ? Types{plain_elems} : Types{};
  }

  void verify(const Call& call, const Reporter& /*report*/) const override {
    call.view(src).require_no_overhang();
    require_type(call, call[dst]);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    bytes.clobbers(call[dst], {call[dst].address, call[dst].type.bytes()});
  }

  void body(const Call& /*call*/, Context& /*ctx*/) const override {}

  void check_for(Ptoas& ptoas) const override { check_view_layout(ptoas, ptoas.call.view(src)); }
};

}  // namespace
}  // namespace transfers

void add_transfers(Table& table) {
  add<transfers::Load>(table);
  add<transfers::Store>(table);
  add<transfers::Prefetch>(table);
}

}  // namespace tilesim::isa
