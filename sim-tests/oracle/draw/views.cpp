// Cases in which an instruction reaches its tile through a subview or a treshape.
#include "oracle/draw/draws.hpp"

namespace oracle::draw::views {

/// A window of whole blocks, so that it is aligned and its own type is legal.
Window window_of(Random& random, const Tile& parent) {
  const int block = block_elems(parent.type);
  const int lines = parent.dn() ? parent.cols : parent.rows;
  const int blocks = (parent.dn() ? parent.rows : parent.cols) / block;
  const int window_lines = random.between(1, lines);
  const int window_blocks = random.percent(35) ? blocks : random.between(1, blocks);
  const int line = random.between(0, lines - window_lines);
  const int first = block * random.between(0, blocks - window_blocks);
  if (parent.dn()) return {first, line, block * window_blocks, window_lines};
  return {line, first, window_lines, block * window_blocks};
}

/// The longer pitch of `compact=2` keeps a window aligned only if it starts in certain rows. Whether the
/// manual has that pitch is not stated.
void make_compact(Random& random, Tile& parent, Window& window) {
  parent.compact = random.pick({1, 2, 2});
  if (parent.compact != 2) return;
  window.row = random.pick({0, block_elems(parent.type)});
  parent.valid_rows = parent.rows += window.row + 1;
}

Tile reshaped(Draft& draft, const Tile& parent, Type type) {
  const int blocks = parent.bytes() / 32;
  int rows = draft.random.between(1, 8);
  while (blocks % rows != 0) --rows;
  Tile view{"view", type, rows, blocks / rows * block_elems(type)};
  view.valid_rows = draft.random.between(1, view.rows);
  view.valid_cols = draft.random.between(1, view.cols);
  view.dynamic_rows = view.dynamic_cols = draft.random.percent(30);
  view.pad = parent.pad;
  view.address = parent.address;
  return view;
}

Instruction use_of(Draft& draft, const Tile& view, int free_address) {
  const std::string mnemonic = draft.row.mnemonic;
  Tile other{"other", view.type, 1, round_up(view.valid_cols, block_elems(view.type)), 1, view.valid_cols};
  other.address = free_address;
  if (mnemonic == "texpands") return draft.instruction({}, {view});
  if (mnemonic == "tfillpad") return draft.instruction({other}, {view});
  return draft.instruction({view}, {mnemonic.starts_with("tcol") ? other : view});
}

}  // namespace oracle::draw::views

namespace oracle::draw {

bool maybe_on_a_view(Draft& draft) {
  Random& random = draft.random;
  if (draft.wants_int64 || !random.percent(15)) return false;
  const bool fills = std::string(draft.row.mnemonic) == "texpands";
  const auto any_type = [&] { return draft.type_among(draft.row.types.taken(draft.machine.profile)); };
  const Type type = any_type();
  const int lines = random.between(1, 12);
  const int length = block_elems(type) * random.between(1, 10);
  const bool dn = fills && random.percent(25);
  Tile parent{"parent", type, dn ? length : lines, dn ? lines : length};
  parent.layout = dn ? Layout::dn : Layout::nd;
  parent.pad = random.pick({Pad::zero, Pad::max, Pad::min});
  parent.address = 32 * random.between(0, 1000);

  Tile view;
  if (random.percent(70)) {
    Window window = views::window_of(random, parent);
    if (!dn && !draft.machine.manual && random.percent(25)) views::make_compact(random, parent, window);
    view = subview(parent, "view", window);
    draft.trace.subview(parent, view.name, window);
  } else {
    view = views::reshaped(draft, parent, any_type());
    draft.trace.treshape(parent, view);
  }
  // A narrow window has its parent's shape, so it can reach almost a whole parent further.
  const Instruction instruction = views::use_of(draft, view, parent.address + 2 * parent.bytes());
  const bool narrow = view.valid_cols < view.cols || view.valid_rows < view.rows;
  // The manual pads every physical element, and does not say which those are for a window.
  if (narrow && instruction.op == Op::tfillpad && draft.machine.manual) throw Unspecified{};
  draft.result.may_have_hazard = narrow && (fills || instruction.op == Op::tfillpad);
  draft.run(instruction);
  return true;
}

}  // namespace oracle::draw
