// Cases of TLOAD, TSTORE and TPREFETCH.
#include <algorithm>

#include "oracle/draw/draws.hpp"

namespace oracle::draw::transfers {

std::vector<int> window_sizes(Draft& draft, Type type, Layout layout) {
  Random& random = draft.random;
  if (layout == Layout::nz) {
    return {random.between(1, 2), random.between(1, 4), random.between(1, 3), 16, block_elems(type)};
  }
  std::vector<int> sizes;
  for (int outer = random.pick({0, 0, 0, 1, 3}); outer > 0; --outer) sizes.push_back(random.between(1, 3));
  const int bursts = sizes.empty() ? draft.height() : random.between(1, 4);
  const int length = draft.width(type);
  sizes.push_back(layout == Layout::nd ? bursts : length);
  sizes.push_back(layout == Layout::nd ? length : bursts);
  return sizes;
}

/// A dense tensor that holds a window of these sizes, often with a margin around it.
GlobalView tensor_around(Random& random, Type type, Layout layout, const std::vector<int>& sizes) {
  const int rank = static_cast<int>(sizes.size());
  GlobalView view{type, layout, sizes, std::vector<int>(rank), std::vector<int>(rank), sizes};
  for (int axis = 0; axis < (layout == Layout::nz ? 3 : rank); ++axis) {
    const int margin = random.pick({0, 0, 1, axis >= rank - 2 ? 7 : 2});
    view.shape[axis] += margin;
    view.offsets[axis] = random.between(0, margin);
  }
  int stride = 1;
  for (int i = rank - 1; i >= 0; --i) {
    const int axis = layout == Layout::dn && i >= rank - 2 ? 2 * rank - 3 - i : i;
    view.strides[axis] = stride;
    stride *= view.shape[axis];
  }
  return view;
}

Tile tile_for(Draft& draft, const GlobalView& view) {
  const std::vector<int>& n = view.sizes;
  int elements = 1;
  for (const int size : n) elements *= size;
  const int rows = view.layout == Layout::nd   ? elements / n.back()
                   : view.layout == Layout::dn ? n[n.size() - 2]
                                               : 16 * n[2];
  const Type type = draft.random.percent(20) ? draft.type_of_size(size_of(view.type)) : view.type;
  return draft.tile("tile", type, rows, elements / rows, view.layout);
}

/// Departs from the usual transfer in one way, legal or not.
void vary(Draft& draft, Tile& tile, GlobalView& view, bool load) {
  Random& random = draft.random;
  const int rank = static_cast<int>(view.sizes.size());
  switch (random.between(0, 8)) {
    case 0: tile.type = random.pick(kComputeTypes); break;
    case 1: ++(random.percent(50) ? tile.valid_rows : tile.valid_cols); break;
    case 2:
      if (tile.valid_rows > 1 && tile.valid_cols > 1) tile.layout = tile.nd() ? Layout::dn : Layout::nd;
      break;
    case 3:
      if (tile.nd() && view.sizes[rank - 2] > 1)
        view.strides[rank - 2] = random.between(0, tile.valid_cols - 1);
      break;
    case 4:
      // Within a burst the stride is ignored.
      if (tile.nd() && view.strides[rank - 2] > 1) {
        for (int& stride : view.strides) stride *= 2;
      }
      break;
    case 5:
      if (tile.nd() && tile.pitch() == 32) tile.rows = random.between(4095, 4096);
      break;
    case 6:
      if (!tile.boxed()) {
        const bool no_rows = random.percent(50);
        view.sizes[rank - (no_rows ? 2 : 1)] = 0;
        (no_rows ? tile.valid_rows : tile.valid_cols) = 0;
        tile.dynamic_rows = tile.dynamic_cols = true;
      }
      break;
    default:
      if (load && tile.boxed() && tile.elem_bytes() <= 4) {
        tile.fractal = 1024;
        tile.cols = round_up(tile.cols, 16);
      }
  }
  make_legal(tile);
}

/// Gives an unboxed tile a valid region that is not the view's. The result is the memory to add behind the
/// tensor, for bursts that are longer than the view's.
int disagree(Draft& draft, Tile& tile, GlobalView& view) {
  Random& random = draft.random;
  int& lines = tile.nd() ? tile.valid_rows : tile.valid_cols;
  int& length = tile.nd() ? tile.valid_cols : tile.valid_rows;
  int& room = tile.nd() ? tile.rows : tile.cols;
  const int pitch = tile.nd() ? tile.cols : tile.rows;
  const int view_length = length;
  if (random.percent(75))
    length = random.between(random.percent(10) ? 0 : 1, random.pick({length, length, pitch}));
  if (lines > 1 && random.percent(6)) lines = room = lines - 1;
  if (random.percent(45)) lines = random.between(random.percent(25) ? 0 : 1, room);
  view.dynamic_rows = random.percent(30);
  view.dynamic_cols = random.percent(30);
  // a5 has a rule of its own for static widths.
  if (draft.machine.is_a5() && random.percent(50)) tile.dynamic_cols = view.dynamic_cols = false;
  if (random.percent(6)) {
    // Too many lines do no harm, since nothing reads their number.
    ++(random.percent(70) ? lines = room : length = pitch);
    tile.dynamic_rows = tile.dynamic_cols = true;
  }
  if (length > view_length) return random.percent(85) ? tile.bytes() : 0;
  // A short last chunk: the tensor ends with the valid elements, and the partition keeps its full size.
  const std::size_t axis = view.sizes.size() - (tile.nd() ? 1 : 2);
  if (random.percent(40)) view.shape[axis] = view.offsets[axis] + std::max(length, 1);
  return 0;
}

/// A store of one row or one column may go to a tensor of the other layout.
void cross_layouts(Draft& draft, Tile& tile, GlobalView& view) {
  const int length = draft.width(view.type);
  const bool column = draft.random.percent(50);
  const std::vector<int> sizes = {column ? length : 1, column ? 1 : length};
  view = tensor_around(draft.random, view.type, column ? Layout::nd : Layout::dn, sizes);
  tile = draft.tile("tile", view.type, sizes[0], sizes[1], column ? Layout::dn : Layout::nd);
  (column ? tile.cols : tile.rows) = 1;
}

int tensor_bytes(const GlobalView& view) {
  int last = 0;
  for (int axis = 0; axis < std::ssize(view.shape); ++axis)
    last += (view.shape[axis] - 1) * view.strides[axis];
  return (last + 1) * size_of(view.type);
}

/// PTOAS's own NZ view counts single rows instead of boxes of 16.
void count_single_rows(GlobalView& view) {
  view.shape[2] *= 16;
  view.sizes[2] *= 16;
  view.offsets[2] *= 16;
  view.strides[2] /= 16;
  view.shape[3] = view.sizes[3] = 1;
}

Instruction transfer(Draft& draft, bool load) {
  Random& random = draft.random;
  const Type type = random.percent(4) ? Type::i64 : random.pick(kComputeTypes);
  const Layout layout = random.pick({Layout::nd, Layout::nd, Layout::dn, Layout::nz});
  GlobalView view = tensor_around(random, type, layout, window_sizes(draft, type, layout));
  Tile tile = tile_for(draft, view);
  int spare_bytes = random.pick({0, 0, 64});
  if (load && draft.machine.is_a5() && tile.boxed() && random.percent(40)) {
    count_single_rows(view);
  } else if (!tile.boxed() && random.percent(45)) {
    spare_bytes = disagree(draft, tile, view);
  } else if (!load && random.percent(10)) {
    cross_layouts(draft, tile, view);
  } else if (random.percent(35)) {
    vary(draft, tile, view, load);
  }
  Instruction instruction = load ? draft.instruction({}, {tile}) : draft.instruction({tile}, {});
  instruction.view = view;
  draft.place(instruction);
  draft.machine.gm = random.bytes(tensor_bytes(view) + spare_bytes);
  return instruction;
}

}  // namespace oracle::draw::transfers

namespace oracle::draw {

void tload(Draft& draft) { draft.run(transfers::transfer(draft, true)); }

void tstore(Draft& draft) {
  Instruction instruction = transfers::transfer(draft, false);
  if (draft.random.percent(draft.machine.is_kirin() ? 10 : 45)) {
    instruction.attributes["atomicType"] = draft.random.percent(90) ? "atomic_add" : "atomic_none";
    const Type type = instruction.view.value().type;
    for (int at = 0; at < std::min<long>(std::ssize(draft.machine.gm), 8192); at += size_of(type)) {
      draft.machine.write_gm(at, size_of(type), draw_element(draft.random, type, draft.data));
    }
  }
  draft.run(instruction);
}

void tprefetch(Draft& draft) {
  const Type type = draft.type_among(kAll);
  const GlobalView view = transfers::tensor_around(draft.random, type, Layout::nd,
                                                   transfers::window_sizes(draft, type, Layout::nd));
  Instruction instruction = draft.instruction({}, {transfers::tile_for(draft, view)});
  instruction.view = view;
  draft.place(instruction);
  draft.machine.gm = draft.random.bytes(transfers::tensor_bytes(view));
  draft.run(instruction);
}

}  // namespace oracle::draw
