#include "interleavings/accesses.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace interleavings::operands {

/// Rows are one block long, so that no load is padded.
constexpr int row_bytes = 32;

constexpr const char* view_type = "!pto.tensor_view<4x16xf32>";
constexpr const char* window_type = "!pto.partition_tensor_view<2x8xf32>";

struct Operand {
  std::string name;
  std::string type;
  int start = 0;
  ByteSet bytes;
};

struct LargeShape {
  const char* type;
  bool is_long;
  int repeats;  ///< Those that hold valid bytes, `step` repeats apart.
  int step = 1;
  const char* extents = "";
};

constexpr std::array<LargeShape, 9> large_shapes = {{
    {"16x64xf32", true, 16},
    {"32x64xf32, valid=17x64", true, 17},
    {"121x16xf16", true, 16},
    {"2x1024xf32, valid=1x961", true, 16},
    {"15x64xf32", false, 15},
    {"16x64xf16", false, 8},
    {"2x1024xf32, valid=1x960", false, 15},
    {"16x128xf32, valid=16x64", false, 16, 2},
    {"16x64xf32, valid=?x64", false, 16, 1, " valid_row = %c16"},
}};

ByteSet byte_range(int start, int size) {
  ByteSet bytes;
  for (int i = start; i < start + size; ++i) bytes.set(static_cast<std::size_t>(i));
  return bytes;
}

ByteSet two_rows(int start, int pitch_bytes) {
  return byte_range(start, row_bytes) | byte_range(start + pitch_bytes, row_bytes);
}

class Builder {
 public:
  Builder(Dice& dice, Chip chip) : dice_(dice), chip_(chip) {
    for (int i = 0; i <= 16; ++i) declare(fmt::format("%c{0} = arith.constant {0} : index", i));
    declare("%one = arith.constant 1.0 : f32");
    for (int i = 0; i < buffer_count; ++i) {
      declare(fmt::format(
          "%view{0} = pto.make_tensor_view %g{0}, shape = [%c4, %c16], strides = [%c16, %c1] : {1}", i,
          view_type));
    }
    for (Operand& tile : tiles_) tile = data_tile();
  }

  Op draw() {
    switch (dice_.below(14)) {
      case 12: return store_scalar();
      case 13: return trowexpand();
      case 0: return tgetval();
      case 1: return tsetval();
      case 2: return tcolargmax();
      case 3:
      case 4:
      case 5: return tmax();
      case 6:
      case 7:
      case 8: return tload();
      default: return tstore();
    }
  }

  /// The third tile sometimes starts one repeat into the first.
  std::vector<Op> draw_large(int count) {
    const LargeShape& shape = large_shapes.at(dice_.below(large_shapes.size()));
    const std::array tiles = {large_tile(shape, 0), large_tile(shape, 40),
                              large_tile(shape, dice_.pick({1, 80, 80}))};
    std::vector<Op> ops;
    std::size_t last = 0;
    for (int i = 0; i < count; ++i) {
      const Operand& a = tiles.at(last);
      const Operand& b = tiles.at(dice_.one_in(2) ? last : dice_.below(tiles.size()));
      last = dice_.below(tiles.size());
      // An instruction that overlaps itself in part is an error already.
      const auto straddles = [&](const Operand& src) {
        return src.bytes != tiles.at(last).bytes && (src.bytes & tiles.at(last).bytes).any();
      };
      if (straddles(a) || straddles(b)) last = 1;
      Op& op = ops.emplace_back(vector_op("tmax", a, b, tiles.at(last)));
      op.sources = {a.bytes, b.bytes};
      op.is_long = shape.is_long;
    }
    return ops;
  }

  [[nodiscard]] const std::string& declarations() const { return declarations_; }

 private:
  void declare(const std::string& line) { declarations_ += "  " + line + "\n"; }
  std::string fresh_name() { return fmt::format("%v{}", names_++); }
  const Operand& any_tile() { return tiles_.at(dice_.below(tiles_.size())); }

  Operand alloc_tile(const char* shape, int rows, int pitch_bytes) {
    Operand tile{fresh_name(), fmt::format("!pto.tile_buf<vec, {}>", shape), row_bytes * dice_.below(10), {}};
    tile.bytes = rows == 1 ? byte_range(tile.start, pitch_bytes) : two_rows(tile.start, pitch_bytes);
    declare(fmt::format("{}_at = arith.constant {} : i64", tile.name, tile.start));
    declare(fmt::format("{0} = pto.alloc_tile addr = {0}_at : {1}", tile.name, tile.type));
    return tile;
  }

  Operand large_tile(const LargeShape& shape, int first_repeat) {
    Operand tile{
        fresh_name(), fmt::format("!pto.tile_buf<vec, {}>", shape.type), first_repeat * repeat_bytes, {}};
    for (int i = 0; i < shape.repeats; ++i) tile.bytes |= byte_range(first_repeat + i * shape.step, 1);
    declare(fmt::format("{}_at = arith.constant {} : i64", tile.name, tile.start));
    declare(fmt::format("{0} = pto.alloc_tile addr = {0}_at{1} : {2}", tile.name, shape.extents, tile.type));
    return tile;
  }

  /// The wider tile has a gap between its rows, where another tile can lie without conflict.
  Operand data_tile() {
    return dice_.one_in(3) ? alloc_tile("2x16xf32, valid=2x8", 2, 64) : alloc_tile("2x8xf32", 2, 32);
  }

  /// Two windows may overlap by a single element, or interleave without touching.
  Operand window() {
    const int buffer = dice_.below(buffer_count);
    const int row = dice_.below(3);
    const int col = dice_.pick({0, 1, 8});
    const int start = ub_window_bytes + buffer * buffer_bytes + 4 * (16 * row + col);
    Operand part{fresh_name(), window_type, start, two_rows(start, 64)};
    declare(
        fmt::format("{} = pto.partition_view %view{}, offsets = [%c{}, %c{}], sizes = [%c2, %c8] : {} -> {}",
                    part.name, buffer, row, col, view_type, window_type));
    return part;
  }

  static Op access(Pipe pipe, const std::string& text, const ByteSet& reads, const ByteSet& writes) {
    return {.kind = Kind::access, .pipe = pipe, .text = text, .reads = reads, .writes = writes};
  }

  static Op transfer(const char* name, Pipe pipe, const Operand& from, const Operand& to) {
    return access(
        pipe, fmt::format("pto.{} ins({} : {}) outs({} : {})", name, from.name, from.type, to.name, to.type),
        from.bytes, to.bytes);
  }

  static Op vector_op(const char* name, const Operand& a, const Operand& b, const Operand& dst) {
    return access(Pipe::v,
                  fmt::format("pto.{} ins({}, {} : {}, {}) outs({} : {})", name, a.name, b.name, a.type,
                              b.type, dst.name, dst.type),
                  a.bytes | b.bytes, dst.bytes);
  }

  Op tload() {
    const Operand source = window();
    return transfer("tload", Pipe::mte2, source, any_tile());
  }

  Op tstore() {
    const Operand target = window();
    return transfer("tstore", Pipe::mte3, any_tile(), target);
  }

  Op tmax() {
    const Operand& a = any_tile();
    const Operand& b = any_tile();
    return vector_op("tmax", a, b, any_tile());
  }

  /// For eight f32 columns a2a3 writes two blocks of tmp. a5 does not touch it.
  Op tcolargmax() {
    const Operand& source = any_tile();
    const Operand tmp = alloc_tile("1x16xf32", 1, 2 * row_bytes);
    Op op = vector_op("tcolargmax", source, tmp, alloc_tile("1x8xi32", 1, row_bytes));
    op.reads = source.bytes;
    if (chip_ == Chip::a2a3) op.writes |= tmp.bytes;
    return op;
  }

  Op tgetval() {
    const Operand& tile = any_tile();
    const int element = dice_.below(8);
    return access(Pipe::s,
                  fmt::format("{} = pto.tgetval ins({}, %c{} : {}, index) outs : f32", fresh_name(),
                              tile.name, element, tile.type),
                  byte_range(tile.start + 4 * element, 4), {});
  }

  Op tsetval() {
    const Operand& tile = any_tile();
    const int element = dice_.below(8);
    return access(
        Pipe::s,
        fmt::format("pto.tsetval ins(%c{}, %one : index, f32) outs({} : {})", element, tile.name, tile.type),
        {}, byte_range(tile.start + 4 * element, 4));
  }

  Op store_scalar() {
    const int buffer = dice_.below(buffer_count);
    const int element = dice_.pick({0, 15, 16});
    return access(Pipe::s,
                  fmt::format("pto.store_scalar %one, %g{}[%c{}] : !pto.ptr<f32>, f32", buffer, element), {},
                  byte_range(ub_window_bytes + buffer * buffer_bytes + 4 * element, 4));
  }

  /// It spreads one element over a row, on a2a3 through the scalar pipe.
  Op trowexpand() {
    const Operand source = alloc_tile("1x8xf32", 1, row_bytes);
    const Operand dst = alloc_tile("1x8xf32", 1, row_bytes);
    Op op = transfer("trowexpand", Pipe::v, source, dst);
    op.reads = byte_range(source.start, 4);
    op.uses_flag_inside = chip_ == Chip::a2a3;
    return op;
  }

  Dice& dice_;
  Chip chip_;
  std::string declarations_;
  int names_ = 0;
  std::array<Operand, 4> tiles_;
};

}  // namespace interleavings::operands

namespace interleavings {

Accesses draw_accesses(Dice& dice, Chip chip, int count) {
  operands::Builder builder(dice, chip);
  Accesses accesses;
  for (int i = 0; i < count; ++i) accesses.ops.push_back(builder.draw());
  accesses.declarations = builder.declarations();
  return accesses;
}

Accesses draw_large_accesses(Dice& dice, int count) {
  operands::Builder builder(dice, Chip::a2a3);
  std::vector<Op> ops = builder.draw_large(count);
  return {builder.declarations(), std::move(ops)};
}

}  // namespace interleavings
