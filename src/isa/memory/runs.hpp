// Moves bytes between any two memories, and their marks and bounds with them.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

void copy_runs(Context& ctx, Memory& to, const Strided& in_to, Memory& from, const Strided& in_from);
/// The same, but each element is combined with what the buffer holds.
void combine_runs(Context& ctx, lanes::Op op, Elem elem, GlobalBuffer& buffer, const Strided& in_buffer,
                  const Strided& in_ub, bool has_no_order = false);
/// A load fills the rest of each burst's last datablock with the pad; with a null pad, with the burst's first
/// element.
void pad_last_datablocks(Context& ctx, const Tile& tile, const Strided& bursts, Pad pad);

}  // namespace tilesim::isa
