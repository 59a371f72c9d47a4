// Cases of the instructions that work element by element.
#include <algorithm>
#include <utility>

#include "oracle/draft.hpp"

namespace oracle::draw_elementwise {

Type arithmetic_type(Draft& draft) {
  return draft.type({Type::i16, Type::i32, Type::f16, Type::f16, Type::f32}, {});
}

/// Sometimes empty.
Tile any_region(Draft& draft, const std::string& name, Type type, Layout layout = Layout::nd) {
  int lines = draft.random.percent(3) ? 0 : draft.height();
  int length = draft.random.percent(2) ? 0 : draft.width(type);
  if (layout == Layout::dn) std::swap(lines, length);
  return draft.tile(name, type, lines, length, layout);
}

Tile like(Draft& draft, const std::string& name, const Tile& other) {
  return draft.tile(name, other.type, other.valid_rows, other.valid_cols, other.layout);
}

/// A DN tile whose valid elements lie side by side.
Tile dense_dn(Draft& draft, Type type) {
  const int cols = draft.random.pick({1, 1, 2, 5});
  Tile tile{"src", type, round_up(draft.width(type), block_elems(type)), cols};
  tile.layout = Layout::dn;
  if (cols == 1) tile.valid_rows = draft.random.between(1, tile.rows);
  return tile;
}

Tile renamed(Tile tile, const std::string& name) {
  tile.name = name;
  return tile;
}

Bits scalar(Draft& draft, Type type) {
  if (type == Type::i64) return 1;
  return draw_element(draft.random, type, draft.random.percent(70) ? draft.data : Data::plain);
}

/// Places the operands, sometimes with the destination on a source: as that very tile, or as a twin of it.
void place_maybe_in_place(Draft& draft, Instruction& instruction) {
  if (draft.maybe_spoil(instruction) || !draft.random.percent(25)) return draft.place(instruction);
  Tile& dst = instruction.outs[0];
  Tile& src = instruction.ins[draft.random.bits() % instruction.ins.size()];
  if (draft.random.percent(50)) {
    dst = src;
    return draft.place(instruction);
  }
  src.rows = dst.rows = std::max(src.rows, dst.rows);
  src.cols = dst.cols = std::max(src.cols, dst.cols);
  draft.place(instruction, 0, {{dst.name, src.name}});
}

}  // namespace oracle::draw_elementwise

namespace oracle {

void draw_tmax(Draft& draft) {
  using namespace draw_elementwise;
  const Tile a = any_region(draft, "a", arithmetic_type(draft));
  Instruction instruction{
      Op::tmax, {a, like(draft, "b", a)}, {like(draft, "dst", a)}, draft.random.percent(50)};
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

void draw_tadds(Draft& draft) {
  using namespace draw_elementwise;
  const Type type = arithmetic_type(draft);
  const bool dn = draft.random.percent(12);
  Tile src = dn ? dense_dn(draft, type) : any_region(draft, "src", type);
  const Tile dst = dn ? renamed(src, "dst") : like(draft, "dst", src);
  if (!dn && src.rows <= 8 && draft.random.percent(8)) {
    src.cols = 8192 / size_of(type) - draft.random.pick({0, block_elems(type)});
  }
  Instruction instruction{Op::tadds, {src}, {dst}};
  place_maybe_in_place(draft, instruction);
  instruction.scalar = scalar(draft, instruction.outs[0].type);
  draft.run(instruction);
}

void draw_texpands(Draft& draft) {
  using namespace draw_elementwise;
  const Type type = draft.type({}, {});
  const Layout layout = draft.random.percent(30) ? Layout::dn : Layout::nd;
  Instruction instruction{Op::texpands, {}, {any_region(draft, "dst", type, layout)}};
  draft.maybe_spoil(instruction);
  draft.place(instruction);
  instruction.scalar = scalar(draft, instruction.outs[0].type);
  draft.run(instruction);
}

void draw_tmov(Draft& draft) {
  using namespace draw_elementwise;
  Random& random = draft.random;
  const Type type = draft.type({}, {});
  const Layout layout = random.percent(25) ? Layout::dn : Layout::nd;
  const bool dense = layout == Layout::dn && random.percent(70);
  const Tile src = dense ? dense_dn(draft, type) : any_region(draft, "src", type, layout);
  Tile dst = renamed(src, "dst");
  if (random.percent(draft.machine.profile.a2a3 ? 5 : 40)) {
    dst = any_region(draft, "dst", type, layout);
  } else if (!dense) {
    if (random.percent(40)) dst.valid_rows = random.between(1, dst.rows);
    if (random.percent(60)) dst.valid_cols = random.percent(50) ? dst.cols : random.between(1, dst.cols);
    dst.dynamic_cols = random.percent(35);
  }
  if (random.percent(25)) dst.type = draft.type_of_size(size_of(type));
  Instruction instruction{Op::tmov, {src}, {dst}};
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

void draw_tfillpad(Draft& draft) {
  using namespace draw_elementwise;
  Random& random = draft.random;
  const Type type = draft.type({}, {});
  Tile src = any_region(draft, "src", type);
  if (random.percent(5)) {
    const int rows = random.between(509, 512);
    src = draft.tile("src", type, rows, random.between(1, block_elems(type)));
  }
  Tile dst = draft.tile("dst", type, src.rows, src.cols);
  if (random.percent(25)) dst.type = draft.type_of_size(size_of(type));
  dst.valid_rows = random.between(random.percent(10) ? 0 : src.valid_rows, dst.rows);
  if (random.percent(40)) dst.valid_cols = random.between(0, dst.cols);
  if (random.percent(96)) dst.pad = random.pick({Pad::zero, Pad::max, Pad::min});
  if (random.percent(35)) src.pad = dst.pad;
  if (random.percent(2)) src.cols = dst.cols + block_elems(type);
  Instruction instruction{Op::tfillpad, {src}, {dst}};
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

}  // namespace oracle
