#pragma once

#include <functional>

#include "base/tile_type.hpp"
#include "isa/declaration.hpp"

namespace tilesim::isa {

/// The tmp that PTOAS declares for an instruction on a2a3. `type_of` gives that of another operand, by role.
TileType usual_tmp(const Declaration& instruction, const std::function<TileType(std::size_t role)>& type_of);

/// The valid columns that PTOAS wants of an arg-reduction's tmp on a2a3, for a source this wide.
Int least_arg_tmp_cols(Elem elem, Int source_cols);

/// The role of the first destination that no call leaves out.
std::size_t main_output(const Declaration& instruction);

}  // namespace tilesim::isa
