// TLOAD, TSTORE and TPREFETCH.
#include "base/text.hpp"
#include "isa/memory/bursts.hpp"
#include "isa/memory/global.hpp"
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
                     runs.start, is_load ? "<-" : "->", ctx.memory.buffers[view.buffer].name,
                     view.offset_bytes.value_or(0), values, first.count() > 8 ? " ..." : ""));
}

class Load final : public Instruction {
 public:
  Load()
      : Instruction({.name = "tload",
                     .roles = {input("src", Kind::view), any_height(any_width(output("dst")))},
                     .typed = dst,
                     .region = dst,
                     .pipe = Pipe::mte2,
                     .computes = false}) {}

  [[nodiscard]] Types types(const Model& /*model*/) const override { return {all_elems}; }

  void verify(const Call& call, const Reporter& report) const override {
    verify_transfer(call, report, call[dst], call.view(src), true);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const View& view = call.view(src);
    if (is_empty_transfer(call[dst], view)) return;
    const Bursts bursts(call, call[dst], view);
    bursts.for_each_part_in_ub([&](const Strided& to) {
      bytes.writes(call[dst], {to.start, up32(to.bytes), to.count, to.pitch});
    });
    if (view.is_located())
      bursts.for_each_group(
          [&](const Strided&, const Strided& from) { bytes.global(Use::read, view.buffer, from); });
  }

  void body(const Call& call, Context& ctx) const override {
    const View& view = call.view(src);
    if (is_empty_transfer(call[dst], view)) return;
    const Bursts bursts(call, call[dst], view);
    bursts.for_each_group([&](const Strided& to, const Strided& from) {
      load_runs(ctx, to, ctx.memory.buffers[view.buffer], from);
    });
    bursts.for_each_part_in_ub(
        [&](const Strided& to) { pad_last_datablocks(ctx, call[dst], to, call[dst].type.pad); });
    finish_transfer(ctx, call[dst], view, bursts, true);
  }
};

class Store final : public Instruction {
 public:
  Store()
      : Instruction({.name = "tstore",
                     .roles = {any_height(any_width(input("src"))), output("dst", Kind::view)},
                     .attributes = {{"atomicType", {"atomic_none", "atomic_add"}}},
                     .pipe = Pipe::mte3,
                     .computes = false,
                     .has_further_operands = true}) {}

  [[nodiscard]] Types types(const Model& /*model*/) const override { return {all_elems}; }

  void verify(const Call& call, const Reporter& report) const override {
    if (adds(call)) {
      const Elem elem = call.view(dst).elem;
      rule(call, !call.model.is_kirin(), "{} has no atomic stores", call.model.profile->name);
      rule(call, base_elems.contains(elem) || elem == Elem::i8 || elem == Elem::bf16,
           "an atomic store cannot add {}", elem);
    }
    verify_transfer(call, report, call[src], call.view(dst), false);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const View& view = call.view(dst);
    if (is_empty_transfer(call[src], view)) return;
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
    if (is_empty_transfer(call[src], view)) return;
    const Bursts bursts(call, call[src], view);
    bursts.for_each_group([&](const Strided& from, const Strided& to) {
      Buffer& buffer = ctx.memory.buffers[view.buffer];
      adds(call) ? combine_runs(ctx, lanes::Op::add, view.elem, buffer, to, from)
                 : store_runs(ctx, buffer, to, from);
    });
    finish_transfer(ctx, call[src], view, bursts, false);
  }

 private:
  static bool adds(const Call& call) { return call.attributes[0] != 0; }
};

/// It loads a view through the tile to warm a cache. What it leaves in the tile is of no use.
class Prefetch final : public Instruction {
 public:
  Prefetch()
      : Instruction({.name = "tprefetch",
                     .roles = {input("src", Kind::view), any_height(any_width(output("dst")))},
                     .typed = dst,
                     .region = dst,
                     .pipe = Pipe::mte2,
                     .computes = false}) {}

  [[nodiscard]] Types types(const Model& model) const override {
    return model.is_kirin() ? Types{} : Types{all_elems};
  }

  void verify(const Call& call, const Reporter& /*report*/) const override {
    call.view(src).require_no_overhang();
    require_type(call, call[dst]);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    bytes.clobbers(call[dst], {call[dst].address, call[dst].type.bytes()});
  }

  void body(const Call& /*call*/, Context& /*ctx*/) const override {}
};

}  // namespace
}  // namespace transfers

void add_transfers(Table& table) {
  add<transfers::Load>(table);
  add<transfers::Store>(table);
  add<transfers::Prefetch>(table);
}

}  // namespace tilesim::isa
