// What the hardware makes of a program: a queue of steps for each pipe, and the counters between them.
#pragma once

#include <utility>
#include <vector>

#include "interleavings/cores/program.hpp"

namespace interleavings::cores {

/// The units [begin, end) of a memory that several cores can reach.
struct Access {
  int memory = 0;
  int begin = 0;
  int end = 0;
  bool writes = false;
};

struct Step {
  enum class Does { nothing, access, set, wait };

  Does does = Does::nothing;
  /// Other queues, each with the number of its steps that must be done first.
  std::vector<std::pair<int, int>> needs = {};
  Access access = {};
  /// A wait takes 1 from it. A set adds 1 to it, and there it only tallies the sets that are not yet joined.
  int counter = 0;
  std::vector<int> joined = {};  ///< Of a set: once all these tallies are above 0, each gives up 1,
  std::vector<int> gains = {};   ///< and each of these counters gains 1.
};

struct Machine {
  /// `pipe_count` for each core. That of S holds the steps that stop the core from issuing later ones.
  std::vector<std::vector<Step>> queues;
  int counters = 0;
};

Machine machine_of(const Program& program);

}  // namespace interleavings::cores
