#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

/// The bytes that TEXPANDS writes. Several of a2a3's sequences start with one.
Strided filled_bytes(const Call& call, const Tile& tile);

}  // namespace tilesim::isa
