// The ops that are no instructions. Each file named `*_ops.cpp` lists its own.
#pragma once

#include "interp/job.hpp"

namespace tilesim::interp {

class Interpreter;
using Handler = void (*)(Interpreter& interpreter, const Node& node);
using Handlers = std::map<std::string_view, Handler>;

Handlers scalar_ops();
Handlers float_ops();
Handlers control_ops();
Handlers tile_ops();
Handlers view_ops();
Handlers sync_ops();
Handlers core_ops();
Handlers signal_ops();
Handlers fifo_ops();
Handlers local_array_ops();
void run_instruction(Interpreter& in, const Node& node);

/// The position of a compare's predicate, which the trace gives by name or by that number.
std::size_t predicate_of(const Node& node, const std::vector<std::string>& predicates);

struct OpTable {
  program::KnownOps known;
  std::vector<Handler> handlers;  ///< By code.
};
const OpTable& op_table();

}  // namespace tilesim::interp
