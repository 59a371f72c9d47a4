// Moves bytes between the UB and global memory, and their marks with them.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

void load_runs(Context& ctx, const Strided& in_ub, const Buffer& buffer, const Strided& in_buffer);
void store_runs(Context& ctx, Buffer& buffer, const Strided& in_buffer, const Strided& in_ub);
/// The same, but each element is combined with what the buffer holds.
void combine_runs(Context& ctx, lanes::Op op, Elem elem, Buffer& buffer, const Strided& in_buffer,
                  const Strided& in_ub);
/// A load fills the rest of each burst's last datablock with the pad; with a null pad, with the burst's first
/// element.
void pad_last_datablocks(Context& ctx, const Tile& tile, const Strided& bursts, Pad pad);

lanes::Mark highest_mark(const Buffer& buffer, Range bytes);

}  // namespace tilesim::isa
