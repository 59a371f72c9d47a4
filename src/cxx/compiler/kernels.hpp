// Which kernels of a file need the cube core.
#pragma once

#include <map>

#include "cxx/compiler/tokens.hpp"

namespace tilesim::compiler {

/// The name in the declaration that goes on at this token, or `Tokens::none`. Its parameters follow it, after
/// any template arguments.
Int name_of_function(const Tokens& tokens, Int from);

/// For the name of each `__global__` function: whether it mentions the cube unit or an op between cores,
/// itself or through the names that it uses.
std::map<std::string, bool> find_kernels(std::string_view preprocessed);

}  // namespace tilesim::compiler
