// Runs the oracle's random cases through the internal API, which has the hooks that the public one lacks.
#pragma once

#include "oracle/cases.hpp"
#include "support/traces.hpp"

namespace support {

/// `adjust(kernel, job)` may change the job first.
template <typename Adjust>
tilesim::run::Outcome run_drawn(const oracle::Case& drawn, const Adjust& adjust) {
  using namespace tilesim;
  const run::Trace trace("<trace>", drawn.trace);
  const run::Kernel kernel(trace, trace.function({}),
                           {&find_profile(drawn.profile), drawn.semantics, drawn.saturate});
  REQUIRE(kernel.is_valid());
  run::Job job;
  job.ub_image = Blob::copy_of(drawn.ub_image);
  for (const auto& [name, bytes] : drawn.inputs) job.inputs[kernel.input(name).slot] = {Blob::copy_of(bytes)};
  for (const run::Port& port : kernel.results()) job.outputs.push_back({port.slot, port.value});
  adjust(kernel, job);
  return kernel.run(job);
}

/// Calls `visit(drawn)` for the cases of each family that are not refused.
template <typename Visit>
void for_each_drawn(std::uint64_t first_seed, int draws, const Visit& visit) {
  for (const oracle::Family family : oracle::kFamilies) {
    const int count = oracle::scaled(family == oracle::Family::tcolargmax ? 4 * draws : draws);
    for (int i = 0; i < count; ++i) {
      const oracle::Case drawn = oracle::draw_case(family, first_seed + i);
      if (drawn.refused()) continue;
      INFO(oracle::describe(drawn));
      visit(drawn);
    }
  }
}

inline bool same_outputs(const tilesim::run::Outcome& a, const tilesim::run::Outcome& b) {
  return std::ranges::equal(a.outputs, b.outputs, [](const auto& x, const auto& y) {
    return std::ranges::equal(x.data.bytes.view(), y.data.bytes.view());
  });
}

}  // namespace support
