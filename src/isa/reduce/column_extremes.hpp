#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

/// The fast path's core: each column's extreme, and its first row unless `rows` is null. Returns false if the
/// data holds a value whose handling differs between profiles or leans on an assumption; the micro-ops decide
/// then.
bool plain_column_extremes(const Call& call, const Tile& source, const FastCore& core, const Array& values,
                           std::uint16_t* rows);

}  // namespace tilesim::isa
