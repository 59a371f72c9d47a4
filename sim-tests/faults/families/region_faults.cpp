// Faults in which rows and columns an instruction visits, and in the path that all results take.
#include "faults/families/defects.hpp"

namespace faults::families::regions {

using namespace defects;

const Names kTwoTiles = " tadd tsub tmul tmax tmin tprelu tand tor txor tshl tshr tdiv trem tfmod tpow ";
const Names kOneTile =
    " tneg tabs trelu tnot tadds tsubs tmuls tmaxs tmins tlrelu taxpy tands tors txors tshls tshrs trems "
    "tfmods "
    " tpows tdivs trecip tsqrt texp tlog trsqrt tcvt tquant tdequant tmov ";
const Names kLaneWise = kTwoTiles + kOneTile + kRowForms + kColumnForms + kParts + kPartArgs;

/// These write each element of dst's valid region.
const Names kWriters =
    kLaneWise +
    "tsel tsels trowexpand tcolexpand texpands tfillpad ttri textract tconcat ttrans tgather mgather ";
const Names kRowWriters = kWriters + kRowFolds + kRowArgs + "tcmp tcmps tsort32 tgatherb ";

/// A place in dst, whose valid region has `rows` rows and `cols` columns.
struct Place {
  int row;
  int col;
  int rows;
  int cols;
  int lanes;
};

/// The chosen elements of dst keep what they held.
Defect drops(bool (*dropped)(const Place&)) {
  return [=](Board& board) {
    board.run();
    const Tile& dst = board.dst();
    const int lanes = board.machine.lanes(dst.type);
    for (int r = 0; r < dst.valid_rows; ++r) {
      for (int c = 0; c < dst.valid_cols; ++c) {
        if (dropped({r, c, dst.valid_rows, dst.valid_cols, lanes})) {
          board.machine.set(dst, r, c, board.initial.get(dst, r, c));
        }
      }
    }
  };
}

Defect drops_last_row() {
  return drops([](const Place& p) { return p.row == p.rows - 1; });
}

void overruns_the_block(Board& board) {
  board.run();
  const Tile& dst = board.dst();
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = dst.valid_cols; c % block_elems(dst.type) != 0; ++c) {
      board.machine.set(dst, r, c, board.machine.get(dst, r, dst.valid_cols - 1));
    }
  }
}

void overruns_by_a_row(Board& board) {
  board.run();
  const Tile& dst = board.dst();
  for (int c = 0; c < dst.valid_cols; ++c) {
    board.machine.set(dst, dst.valid_rows, c, board.machine.get(dst, dst.valid_rows - 1, c));
  }
}

void zeroes_the_rest(Board& board) {
  board.run();
  const Tile& dst = board.dst();
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = round_up(dst.valid_cols, block_elems(dst.type)); c < dst.cols; ++c)
      board.machine.set(dst, r, c, 0);
  }
}

/// A source with dst's region and another pitch, in several rows.
std::function<bool(const Case&)> has_own_pitch(int source) {
  return [=](const Case& c) {
    const Tile& src = c.instruction.ins.at(source);
    return src.nd() && src.same_region(dst_of(c)) && src.valid_rows > 1 && src.cols != dst_of(c).cols;
  };
}

int chunk_of(const Case& c) { return c.profile.register_bytes / dst_of(c).elem_bytes(); }
bool has_tail(const Case& c) {
  return dst_of(c).valid_cols > chunk_of(c) && dst_of(c).valid_cols % chunk_of(c) != 0;
}
bool is_tall(const Case& c) { return dst_of(c).valid_rows > 255; }

Faults all() {
  Faults list = {
      Fault("last-row-dropped-at-odd-heights", kRowWriters, drops_last_row()).when([](const Case& c) {
        return dst_of(c).valid_rows > 1 && dst_of(c).valid_rows % 2 == 1;
      }),
      Fault("last-row-dropped-at-multiples-of-16", kRowWriters, drops_last_row()).when([](const Case& c) {
        return dst_of(c).valid_rows % 16 == 0 && dst_of(c).valid_rows <= 128;
      }),
      Fault("single-row-dropped", kRowWriters, drops_last_row()).when([](const Case& c) {
        return dst_of(c).valid_rows == 1;
      }),
      Fault("row-counter-wraps-at-256", kRowWriters,
            drops([](const Place& p) { return p.row >= p.rows % 256; }))
          .when(is_tall),
      Fault("row-after-a-batch-of-255-dropped", kRowWriters,
            drops([](const Place& p) { return p.row == 255; }))
          .when(is_tall)
          .shared(),
      Fault("repeat-counter-stops-at-255-in-a-dense-tile", kLaneWise,
            drops([](const Place& p) { return p.row * p.cols + p.col >= 255 * p.lanes; }))
          .when([](const Case& c) {
            const Tile& dst = dst_of(c);
            return dst.valid_cols == dst.cols && dst.valid_rows * dst.cols > 255 * chunk_of(c);
          })
          .shared(),
      Fault("row-stride-wraps-at-256-blocks", kLaneWise, drops([](const Place& p) { return p.row > 0; }))
          .when([](const Case& c) { return dst_of(c).valid_rows > 1 && dst_of(c).pitch() >= 8192; })
          .shared(),
      Fault("tail-after-full-chunks-dropped", kWriters + kColumnFolds + "tci",
            drops([](const Place& p) { return p.col >= p.cols / p.lanes * p.lanes; }))
          .when(has_tail)
          .but(kOnRegisters, "tdequant"),
      Fault("full-last-chunk-gets-an-empty-mask", kWriters + kColumnFolds + "tci",
            drops([](const Place& p) { return p.col >= p.cols - p.lanes; }))
          .when([](const Case& c) { return dst_of(c).valid_cols % chunk_of(c) == 0; }),
      Fault("chunks-after-the-second-dropped", kWriters + kColumnFolds + "tci",
            drops([](const Place& p) { return p.col >= 2 * p.lanes; }))
          .when([](const Case& c) { return dst_of(c).valid_cols > 2 * chunk_of(c); }),
      Fault("mask-rounded-up-to-a-block", kWriters + kColumnFolds + "tci", overruns_the_block)
          .when([](const Case& c) {
            return dst_of(c).nd() && dst_of(c).valid_cols % block_elems(dst_of(c).type) != 0;
          }),
      Fault("row-below-the-region-written", kRowWriters, overruns_by_a_row).when([](const Case& c) {
        return !dst_of(c).empty() && dst_of(c).valid_rows < dst_of(c).rows;
      }),
      Fault("blocks-beside-the-region-zeroed", kWriters, zeroes_the_rest).when([](const Case& c) {
        return dst_of(c).nd() && dst_of(c).valid_cols + block_elems(dst_of(c).type) <= dst_of(c).cols;
      }),
      Fault("first-source-steps-by-dsts-pitch", kLaneWise,
            inside(after([](Board& b) { b.src().cols = b.dst().cols; })))
          .when(has_own_pitch(0))
          .but(kOnA2a3, "tmov"),
      Fault("second-source-steps-by-dsts-pitch", kTwoTiles + kParts + kPartArgs + "tsel",
            inside(after([](Board& b) { b.instruction.ins[1].cols = b.dst().cols; })))
          .when(has_own_pitch(1)),
      Fault("second-source-steps-by-the-firsts-pitch", kTwoTiles + kParts + kPartArgs,
            inside(after([](Board& b) { b.instruction.ins[1].cols = b.src().cols; })))
          .when([](const Case& c) {
            return src_of(c).cols != c.instruction.ins[1].cols && src_of(c).same_region(c.instruction.ins[1]);
          }),
      Fault("dynamic-width-taken-as-physical", kTwoTiles + kOneTile, after([](Board& b) {
              for (Tile* tile : b.instruction.tiles()) {
                if (tile->nd() && tile->valid_cols > 1) tile->valid_cols = std::min(tile->cols, b.dst().cols);
              }
            }))
          .when([](const Case& c) { return dst_of(c).dynamic_cols && dst_of(c).valid_cols < dst_of(c).cols; })
          .shared(),
      Fault("result-bit-0-stuck-at-0", kWriters + kRowFolds + kColumnFolds,
            in_results([](Type, Bits bits) { return bits & ~Bits{1}; }))
          .but(kEverywhere,
               "ttri tdiv tdivs trecip tsqrt texp tlog trsqrt trem trems tfmod tfmods trowexpanddiv "
               "tcolexpanddiv trowexpandexpdif tcolexpandexpdif"),
      Fault("result-bit-below-the-sign-stuck-at-0", kWriters + kRowFolds + kColumnFolds + "tci",
            in_results([](Type type, Bits bits) { return bits & ~(sign_bit(type) >> 1); }))
          .but(kEverywhere, "ttri"),
  };
  for (int rows = 16; rows <= 128; rows += 16) {
    list.push_back(Fault("last-row-dropped-at-height-" + std::to_string(rows), kRowWriters, drops_last_row())
                       .when([=](const Case& c) { return dst_of(c).valid_rows == rows; })
                       .shared());
  }
  return list;
}

}  // namespace faults::families::regions

faults::families::Faults faults::families::region_faults() { return regions::all(); }
