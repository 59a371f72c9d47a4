// The hazards that lie within one instruction.
#pragma once

#include "machine/footprint.hpp"
#include "machine/memories.hpp"

namespace tilesim::checks {

/// The message and the advice for a tile that the scratch at 184 KiB lands on.
std::string hidden_scratch_text(std::string_view op, const Tile& victim);
inline constexpr std::string_view hidden_scratch_advice =
    "keep tiles below 184 KiB, or give the instruction a tmp of 8192 bytes";

/// Fails if an operand that the instruction uses is misaligned, or if an access leaves its memory on the
/// chip.
void check_bounds(const Footprint& footprint, const Memories& memories);

/// The parts of a write that lie outside the tile that it is meant for.
std::vector<Range> overrun(const Access& write);

/// Reports `tmp-overrun`.
void check_tmp_size(const Footprint& footprint, const Tile& tmp, const Reporter& report);

/// Reports `operand-overlap`, and `tile-clobber` on an operand. Returns whether operands overlap.
bool check_operands(const Footprint& footprint, const Reporter& report);

/// `%a, declared at line 3`.
std::string declared(const Tile& tile);

}  // namespace tilesim::checks
