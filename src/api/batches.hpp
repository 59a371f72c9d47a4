// Blocks on threads. A *batch* is a run of blocks with an execution of its own. Each starts from the findings
// of the batches that have been accepted so far, and they are accepted in order. One that started without a
// finding that could have changed its own is taken back and run again. If two meet in global memory, or one
// fails, all are taken back, and one thread then says what happened.
#pragma once

#include "interp/interpreter.hpp"

namespace tilesim::api {

/// Does what `Cores` would. Returns none, and leaves the execution as it was, if that takes one thread.
std::optional<std::vector<interp::MarkedOutput>> run_in_batches(interp::Execution& exec, Result& result);

}  // namespace tilesim::api
