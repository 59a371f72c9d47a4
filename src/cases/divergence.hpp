// Where two chips part.
#pragma once

#include "cases/replay.hpp"

namespace tilesim::cases {

struct Divergence {
  Moment moment;
  std::array<std::string, 2> profiles;
  std::string element;  ///< Such as `%max[3, 0]`.
  Int count = 0;        ///< Of the elements of that result that differ.
  std::array<std::string, 2> values;
  std::vector<std::string> reasons;
};

/// Runs one trace on several profiles, and finds the first instruction whose valid result differs.
class ProfileComparison {
 public:
  ProfileComparison(const Trace& trace, RunSpec spec) : trace_(trace), spec_(std::move(spec)) {}

  Replay replay_on(const std::string& profile);
  /// Among those that have run. It runs the two that part once more, for their values.
  [[nodiscard]] std::optional<Divergence> divergence() const;

 private:
  struct Course {
    std::string profile;
    /// A hash of each result, with its position in the run. The order in which cores take turns depends on
    /// the profile, so each has its own list.
    std::map<Iteration, std::vector<std::pair<std::size_t, std::size_t>>> results;
    std::vector<Diagnostic> diagnostics;
  };

  [[nodiscard]] std::pair<Moment, Output> result_of(const Course& course, std::size_t position) const;

  const Trace& trace_;
  RunSpec spec_;
  std::vector<Course> courses_;
};

}  // namespace tilesim::cases
