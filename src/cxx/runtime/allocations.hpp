// The device's global memory, which `aclrtMalloc` hands out. Any thread may call these.
#pragma once

#include <optional>

#include "base/blob.hpp"
#include "device/allocation.hpp"

namespace tilesim::runtime {

struct Allocated {
  Blob bytes;
  std::shared_ptr<device::Allocation> allocation;
};

/// Zeros. Fails with `limit`.
void* allocate(Int bytes);
/// Returns whether an allocation started there.
bool release(const void* start);
/// Whether it lies in one of the last few allocations that were released.
bool was_freed(const void* pointer);
/// The allocation that a pointer lies in, or just behind.
std::optional<Allocated> allocation_at(const void* pointer);

/// The smallest allocations, as many as have this many bytes together.
std::vector<Blob> allocations_up_to(Int bytes);

inline Int distance(const void* from, const void* to) {
  return static_cast<Int>(reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from));
}

}  // namespace tilesim::runtime
