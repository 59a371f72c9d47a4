// Memory whose bounds are known. Any thread may call these.
#pragma once

#include <optional>

#include "base/blob.hpp"
#include "cxx/runtime/arena.hpp"
#include "device/allocation.hpp"

namespace tilesim::runtime {

struct Allocated {
  enum class Kind : std::uint8_t {
    device,  ///< From `aclrtMalloc`.
    host,    ///< From `aclrtMallocHost`.
    array,   ///< Lent by Python.
  };

  Kind kind;
  Blob bytes;
  std::shared_ptr<device::Allocation> allocation;
  std::string name = {};  ///< Of an array.

  [[nodiscard]] Range part(const void* start, Int size) const {
    return {distance(bytes.data(), start), distance(bytes.data(), start) + size};
  }
};

/// It reads as zeros, but the device's counts as unwritten. Fails with `limit`.
void* allocate(Allocated::Kind kind, Int bytes);
void release(const Allocated& memory);
bool was_freed(const void* pointer);
/// The allocation that a pointer lies in, or just behind.
std::optional<Allocated> allocation_at(const void* pointer);

}  // namespace tilesim::runtime
