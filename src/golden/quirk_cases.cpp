// Corners in which a device leaves the manual, or another profile, and which the shapes and data of the
// families do not reach. Every profile that takes a case gets it, so each also shows that the others lack the
// quirk.
#include "golden/small_case.hpp"

namespace tilesim::golden {
namespace {

using isa::nd_tile;

class Corners {
 public:
  explicit Corners(const Model& model) : model_(model) {}

  SmallCase add(std::string_view name, std::string_view op, Elem elem, Shape valid, Shape shape = {}) {
    SmallCase added(cases, model_, op, elem, valid, shape);
    added.c.name = fmt::format("{}_{}_{}x{}_{}", added.c.form->name(), elem, valid.rows, valid.cols, name);
    return added;
  }

  std::vector<Case> cases;

 private:
  Model model_;
};

void add_reduction_corners(Corners& of) {
  using enum Elem;
  for (const char* op : {"trowsum", "trowmax", "trowmin"}) {
    for (const Shape shape : {Shape{64, 128}, {32, 256}, {16, 512}, {8, 1024}})
      of.add("static", op, f32, shape);
    of.add("narrow-tmp", op, f32, {1, 100}).tile("tmp", nd_tile(f32, {1, 8}));
  }
  for (const char* op : {"trowsum", "trowprod", "trowmax", "trowmin"})
    of.add("row-major-result", op, f32, {5, 70}).tile("dst", nd_tile(f32, {5, 1}));
  for (const char* op : {"trowargmax", "trowargmin"})
    of.add("row-major-result", op, f32, {5, 70}).tile("idx", nd_tile(i32, {5, 1}));
  for (const char* op : {"tpartadd", "tpartmul", "tpartmax", "tpartmin"})
    of.add("special-rest", op, f32, {4, 64}).data("special").c.second = {1, 64};
  for (const Int chunks : {1, 3, 5, 7, 10})
    of.add("slots", "trowsum", f32, {6, 64 * chunks + (chunks == 1 ? 0 : 9)});
  of.add("negative-zeros", "trowsum", f32, {1, 64}).with("src", "-0");
  of.add("partial-overflow", "trowprod", f16, {1, 3}).with("src", "256 0.00390625 256");
  for (const Int rows : {1, 7, 16})
    of.add("binary", "tcolsum", f32, {rows, 64}).attribute("isBinary", "true");
  for (const char* op : {"trowargmax", "trowargmin"}) {
    of.add("two-levels", op, f32, {2, 4200});
    of.add("one-repeat", op, f16, {40, 100}).data("special");
  }
  for (const char* op : {"tpartargmax", "tpartargmin"}) {
    const Tile narrow = nd_tile(i16, {3, 150});
    of.add("narrow-indices", op, f16, {3, 150}).tile("aIdx", narrow).tile("bIdx", narrow).tile("idx", narrow);
  }
}

void add_broadcast_corners(Corners& of) {
  using enum Elem;
  for (const char* op : {"trowexpandsub", "trowexpanddiv", "trowexpandexpdif"}) {
    of.add("column-first", op, f32, {5, 70})
        .tile("a", isa::column_tile(f32, 5))
        .tile("b", nd_tile(f32, {5, 70}));
  }
  for (const char* op : {"tcolexpandsub", "tcolexpanddiv", "tcolexpandexpdif"})
    of.add("row-first", op, f32, {5, 70}).tile("a", nd_tile(f32, {1, 70})).tile("b", nd_tile(f32, {5, 70}));
  of.add("block-pitch", "trowexpandadd block", i32, {4, 16}).tile("b", nd_tile(i32, {4, 8}, {4, 16}));
  of.add("full-pitch", "trowexpandadd", i32, {4, 8}, {4, 16}).tile("dst", nd_tile(i32, {4, 8}));
  of.add("two-batches", "trowexpandadd", f32, {475, 8}, {480, 8});
  for (const char* op : {"tcolexpandadd", "tcolexpandmul"}) of.add("many-rows", op, f32, {257, 8});
  of.add("row-major-source", "trowexpand", f32, {5, 70}).tile("src", nd_tile(f32, {5, 1}));
}

void add_lane_corners(Corners& of) {
  using enum Elem;
  of.add("large-scalar", "tsubs", i32, {2, 8}).scalar("16777217");
  of.add("zeros", "tlrelu", f32, {1, 3}).with("src", "0 -0 -2").scalar("-1");
  of.add("wider-result", "taxpy", f16, {3, 100}, {3, 112}).to(f32);
  for (const Elem elem : {f32, f16}) of.add("in-place", "tdivs", elem, {4, 64}).in_place();
  for (const char* op : {"tadd", "tmul", "texp", "tmaxs"}) of.add("in-place", op, f32, {5, 70}).in_place();
  of.add("in-place", "tcvt", f32, {16, 128}).to(f16).in_place();
  for (const auto& [from, to] : {std::pair{i8, f32}, {i16, i32}, {u8, u16}})
    of.add(fmt::format("to-{}", to), "tcvt", from, {2, 32}).to(to);
  for (const char* op : {"tadd", "tadds", "tabs", "tmov"}) of.add("long-pitch", op, f32, {3, 70}, {3, 2056});
  for (const Elem to : {i16, i8})
    of.add(fmt::format("not-flat-{}", to), "tcvt", f16, {4, 121}, {4, 128}).to(to).data("special");
  of.add("two-pitches", "tcmp", f32, {3, 200})
      .attribute("cmpMode", "lt")
      .tile("b", nd_tile(f32, {3, 200}, {3, 232}));
  of.add("wide-mask", "tsel", f32, {4, 64}).tile("mask", nd_tile(u32, {4, 2}));
  of.add("bytes", "tsel", i8, {2, 512});
}

void add_movement_corners(Corners& of) {
  using enum Elem;
  of.add("wider-result", "tmov", i32, {3, 3}, {3, 16}).tile("dst", nd_tile(i32, {3, 16}));
  Tile padded = nd_tile(i32, {3, 3}, {5, 16});
  padded.type.pad = Pad::zero;
  of.add("equal-pads", "tfillpad", i32, {3, 3}, {5, 16}).tile("src", padded);
  of.add("short-result", "tfillpad", i32, {2, 3}, {5, 16}).tile("dst", padded);
  of.add("larger-result", "tfillpad", f32, {3, 13}).c.choices.valid = Shape{6, 40};
  of.add("wide-diagonal", "ttri", f32, {4, 3}, {5, 16}).scalar("3");
  of.add("whole-block", "tconcat", i32, {3, 8}).c.second = {3, 3};
  of.add("ragged-rows", "ttrans", f32, {5, 11}, {16, 16});
  const auto at_odd_column = [](Standalone& operation) { operation.set_scalar(2, i64, 3); };
  for (const char* op : {"textract", "tinsert"})
    of.add("odd-column", op, f32, {6, 40}).c.reshape = at_odd_column;
  of.add("one-element", "textract", f32, {1, 1}, {4, 16}).tile("src", nd_tile(f32, {4, 16})).c.relocate =
      at_odd_column;
  of.add("one-element", "tinsert", f32, {1, 1}).tile("dst", nd_tile(f32, {4, 16})).c.relocate = at_odd_column;
  of.add("eight-bits", "tgather", i8, {2, 32});
  of.add("one-row", "tgather compare", f32, {1, 100}).attribute("cmpMode", "gt");
  of.add("remainder", "tmrgsort", f32, {1, 320});
  of.add("one-row-of-indices", "tsort32", f32, {3, 64}).tile("idx", nd_tile(u32, {1, 64}));
}

}  // namespace

std::vector<Case> quirk_cases(const std::vector<const isa::Form*>& forms, const Model& model, Bits seed) {
  Corners corners(model);
  for (const auto add :
       {add_reduction_corners, add_broadcast_corners, add_lane_corners, add_movement_corners})
    add(corners);
  std::erase_if(corners.cases, [&](Case& c) {
    c.seed = seed;
    c.is_of_a_suite = true;
    return std::ranges::count(forms, c.form) == 0 || !is_feasible(c);
  });
  return corners.cases;
}

}  // namespace tilesim::golden
