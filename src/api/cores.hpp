#pragma once

#include "interp/interpreter.hpp"

namespace tilesim::api {

/// The interpreters of an execution's cores. It keeps those of block 0, or of the block in which the run was
/// stopped.
class Cores {
 public:
  explicit Cores(interp::Execution& exec) : exec_(exec) {}

  /// Returns where it was stopped, if it was.
  std::optional<Moment> run();
  /// After a real run: gives the result the memories of that block, and returns the job's outputs, with gaps
  /// for those in global memory.
  std::vector<interp::MarkedOutput> read(Result& result);

 private:
  interp::Execution& exec_;
  std::map<CoreId, interp::Interpreter> cores_;
  CoreId shown_ = {0, exec_.launch.crew.is_mixed ? Seat::vec0 : Seat::alone};
};

}  // namespace tilesim::api
