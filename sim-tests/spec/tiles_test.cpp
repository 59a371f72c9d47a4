// Where a tile's elements lie, and what a load puts behind them.
#include <utility>

#include "oracle/trace.hpp"
#include "spec/bench.hpp"
#include "support/catch.hpp"

namespace spec::tiles_test {

tilesim::RunResult run(const oracle::Profile& profile, const oracle::Trace& trace, const std::string& input,
                       const Bytes& bytes) {
  tilesim::RunRequest request;
  request.target.profile = profile.name;
  request.inputs[input] = bytes;
  request.ub_fill = kBackground;
  return tilesim::run_trace(trace.text(), request);
}

/// The height and width of a box.
std::pair<int, int> box_of(const Tile& tile) {
  const int width = tile.fractal == 512 ? 32 / tile.elem_bytes() : tile.fractal == 1024 ? 16 : 2;
  const bool inner_row_major = tile.layout == Layout::nz || tile.layout == Layout::zz;
  return inner_row_major ? std::pair{16, width} : std::pair{width, 16};
}

int offset_of(const Tile& tile, int r, int c) {
  const auto [h, w] = box_of(tile);
  switch (tile.layout) {
    case Layout::nd: return r * tile.cols + c;
    case Layout::dn: return c * tile.rows + r;
    case Layout::nz: return (c / w) * tile.rows * w + r * w + c % w;
    case Layout::zn: return (r / h) * tile.cols * h + c * h + r % h;
    case Layout::zz: return (r / h) * tile.cols * h + (c / w) * h * w + (r % h) * w + c % w;
    case Layout::nn: return (c / w) * tile.rows * w + (r / h) * h * w + (c % w) * h + r % h;
  }
  return -1;
}

/// Fills the tile by name with 0, 1, 2 and so on in row-major order, and gives back its bytes in the UB.
Bytes numbered(const Tile& tile) {
  oracle::Trace trace;
  trace.alloc(tile);
  const Bytes numbers = elements(tile.type, "0.." + std::to_string(tile.rows * tile.cols - 1));
  const tilesim::RunResult result = run(oracle::kProfiles[1], trace, tile.name, numbers);
  REQUIRE(verdict(result) == "runs");
  return slice(result.ub, tile.address, tile.bytes());
}

void check_offsets(const Tile& tile) {
  oracle::Machine expected;
  expected.ub.resize(tile.bytes());
  for (int r = 0; r < tile.rows; ++r) {
    for (int c = 0; c < tile.cols; ++c) {
      expected.write(offset_of(tile, r, c) * tile.elem_bytes(), tile.elem_bytes(), r * tile.cols + c);
    }
  }
  CHECK(first_difference(numbered(tile), expected.ub) == -1);
}

TEST_CASE("every layout puts each element at its offset", "[spec]") {
  for (const Layout layout : {Layout::nd, Layout::dn, Layout::nz, Layout::zn, Layout::zz, Layout::nn}) {
    for (const Type type : {Type::u8, Type::u16, Type::u32}) {
      for (const int fractal : {512, 1024, 32}) {
        INFO("layout " << static_cast<int>(layout) << ", " << oracle::name_of(type) << ", fractal "
                       << fractal);
        check_offsets({"t", type, 64, 96, 64, 96, 256, layout, Pad::null, fractal});
      }
    }
  }
}

TEST_CASE("the valid region moves no element", "[spec]") {
  for (const Layout layout : {Layout::nd, Layout::dn, Layout::nz}) {
    check_offsets({"t", Type::u16, 32, 48, 5, 7, 256, layout});
  }
}

TEST_CASE("an NZ tile with a ragged height is still dense", "[spec]") {
  CHECK(numbered(with_layout({"t", Type::u32, 3, 16}, Layout::nz)) ==
        elements(Type::u32, "0..7 16..23 32..39  8..15 24..31 40..47"));
}

/// Loads one row into the first of two rows of two blocks each, and gives back all four blocks.
Bytes loaded(const oracle::Profile& profile, Type type, Pad pad, const std::string& row) {
  const Bytes memory = elements(type, row);
  const int count = static_cast<int>(memory.size()) / oracle::size_of(type);
  oracle::Trace trace;
  trace.tload(with_pad({"t", type, 2, 2 * oracle::block_elems(type), 1, count}, pad),
              {type, Layout::nd, {1, count}, {count, 1}, {0, 0}, {1, count}});
  return slice(run(profile, trace, oracle::Trace::kPointer, memory).ub, 0, 128);
}

TEST_CASE("a load pads to the end of the block, by default with the row's first element", "[spec]") {
  for (const oracle::Profile& profile : oracle::kProfiles) {
    INFO(profile.name);
    CHECK(loaded(profile, Type::f32, Pad::null, "7 8 9") == elements(Type::f32, "7 8 9 7 7 7 7 7 24*_"));
    CHECK(loaded(profile, Type::f32, Pad::min, "7 8 9") == elements(Type::f32, "7 8 9 5*-inf 24*_"));
  }
}

struct PadValues {
  Type type;
  const char* max;
  const char* min;
};

TEST_CASE("pads are zero, or the infinities and extremes of the type", "[spec]") {
  const PadValues table[] = {
      {Type::f16, "0x7C00", "0xFC00"},
      {Type::bf16, "0x7F80", "0xFF80"},
      {Type::f32, "0x7F800000", "0xFF800000"},
      {Type::i8, "0x7F", "0x80"},
      {Type::i16, "0x7FFF", "0x8000"},
      {Type::i32, "0x7FFFFFFF", "0x80000000"},
      {Type::u8, "0xFF", "0x0"},
      {Type::u16, "0xFFFF", "0x0"},
      {Type::u32, "0xFFFFFFFF", "0x0"},
  };
  for (const oracle::Profile& profile : oracle::kProfiles) {
    for (const PadValues& row : table) {
      if (row.type == Type::bf16 && !profile.has_bf16) continue;
      INFO(profile.name << ", " << oracle::name_of(row.type));
      const int block = oracle::block_elems(row.type);
      const auto padded_with = [&](const char* pad) {
        return elements(
            row.type, "1 " + std::to_string(block - 1) + "*" + pad + " " + std::to_string(3 * block) + "*_");
      };
      CHECK(loaded(profile, row.type, Pad::zero, "1") == padded_with("0x0"));
      CHECK(loaded(profile, row.type, Pad::max, "1") == padded_with(row.max));
      CHECK(loaded(profile, row.type, Pad::min, "1") == padded_with(row.min));
    }
  }
}

}  // namespace spec::tiles_test
