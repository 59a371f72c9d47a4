// The line of the user's code that called the runtime, where no header could pass it. It comes from the line
// tables, which `tilesim-c++` asks the compiler for, through addr2line.
#pragma once

#include "base/diagnostics.hpp"

namespace tilesim::runtime {

/// The innermost line on the stack that is not a library's. Its number is 0 if none is known. If the return
/// address into that code is given, the stack need not be searched.
Where calling_line(const void* return_address = nullptr);

/// Whether it lies in the code or the static data of the program or of a library.
bool is_static(const void* pointer);

}  // namespace tilesim::runtime
