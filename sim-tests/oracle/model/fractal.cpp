// a5's moves into ZN tiles, and between NZ tiles.
#include "oracle/model/models.hpp"

namespace oracle::model::fractals {

int nz_address(const Tile& tile, int row, int col) {
  const int w = block_elems(tile.type);
  return tile.address + ((col / w * tile.rows + row) * w + col % w) * tile.elem_bytes();
}

}  // namespace oracle::model::fractals

namespace oracle::model {

void tmov_to_zn(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const int s = dst.elem_bytes();
  const int w = block_elems(dst.type);
  const int cols = dst.valid_cols;
  Rules rules(machine, instruction);
  rules.reject_if(!machine.is_a5());
  rules.refuse_if(dst.valid_rows % w != 0 || cols % 16 != 0);
  rules.unspecified_if(src.type != dst.type || !src.same_region(dst) || (machine.manual && cols != dst.cols));
  if (!rules.enforce(dst.empty()) || spoiled_by_overlap(machine, instruction)) return;
  const int pitch = machine.manual ? src.pitch() : cols * s;
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < cols; ++c) {
      machine.write(dst.address + ((r / w * cols + c) * w + r % w) * s, s,
                    machine.read(src.address + r * pitch + c * s, s));
    }
  }
}

void nz_window(Machine& machine, const Instruction& instruction) {
  const bool inserts = instruction.op == "tinsert";
  const Tile& small = inserts ? instruction.ins[0] : instruction.outs[0];
  const Tile& large = inserts ? instruction.outs[0] : instruction.ins[0];
  const Window& corner = instruction.corner;
  const int s = small.elem_bytes();
  const int cols = round_up(small.valid_cols, block_elems(small.type));
  const bool outside = corner.row + small.valid_rows > large.rows || corner.col + cols > large.cols;
  Rules rules(machine, instruction);
  rules.share_type({small, large});
  rules.refuse_if(!machine.is_a5() || small.compact != 0 || large.compact != 0);
  rules.refuse_if(small.valid_rows == 1 && small.valid_cols == 1);
  rules.reject_if(corner.col % block_elems(small.type) != 0);
  rules.require(!outside);
  rules.fault_if(outside, "out-of-range");
  if (!rules.enforce(small.empty())) return;
  for (int r = 0; r < small.valid_rows; ++r) {
    for (int c = 0; c < cols; ++c) {
      const int in_small = fractals::nz_address(small, r, c);
      const int in_large = fractals::nz_address(large, corner.row + r, corner.col + c);
      // Whether the manual completes the last block of a row is not stated.
      const bool open = machine.manual && c >= small.valid_cols;
      machine.write(inserts ? in_large : in_small, s,
                    open ? kOpen : machine.read(inserts ? in_small : in_large, s));
    }
  }
}

}  // namespace oracle::model
