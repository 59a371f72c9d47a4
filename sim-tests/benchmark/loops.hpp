// Times the body of a kernel's loop, and the memcpy that it is held against.
#pragma once

#include <cstring>

#include "benchmark/measure.hpp"
#include "machine/memory.hpp"
#include "tilesim/kernel.hpp"

namespace benchmark {

/// The kernel loops `%trips` times. What a run costs beside the loop is taken off.
inline Timed per_trip(const tilesim::Kernel& kernel, const tilesim::Run& run, std::int64_t trips) {
  return [=] {
    const auto seconds_for = [&](std::int64_t count) {
      tilesim::Run counted = run;
      counted.inputs["trips"].bytes = {reinterpret_cast<const std::uint8_t*>(&count), sizeof count};
      return seconds_of([&] {
        const tilesim::Result result = kernel.run(counted);
        if (result.status != tilesim::Status::pass) throw tilesim::Error(result.diagnostics.at(0));
      });
    };
    return (seconds_for(trips + 1) - seconds_for(1)) / static_cast<double>(trips);
  };
}

inline Timed per_memcpy(std::int64_t bytes) {
  return [=] {
    constexpr int copies = 1000;
    // Both are aligned as the UB is, which is memcpy's best case.
    const tilesim::ChipMemory from(bytes, 1);
    const tilesim::ChipMemory to(bytes, 2);
    void* (*volatile const copy)(void*, const void*, std::size_t) = std::memcpy;
    return seconds_of([&] {
             for (int i = 0; i < copies; ++i)
               copy(to.image().data(), from.image().data(), static_cast<std::size_t>(bytes));
           }) /
           copies;
  };
}

}  // namespace benchmark
