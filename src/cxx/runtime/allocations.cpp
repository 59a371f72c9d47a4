#include "cxx/runtime/allocations.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "base/limits.hpp"

namespace tilesim::runtime {
namespace {

/// Also the room behind an allocation, so that a pointer just past its end belongs to no other.
constexpr Int alignment = 512;

constexpr std::size_t most_held_back = 64;

struct Allocations {
  std::mutex mutex;
  std::map<const void*, Allocated, std::greater<>> by_start;
  std::deque<Blob> freed;  ///< The latest are held back, so that a pointer to one is told from the host's.
  Int freed_bytes = 0;
};

Allocations& allocations() {
  // A program's own static objects may free their memory at any time.
  static auto* const all = new Allocations;
  return *all;
}

}  // namespace

void* allocate(Int bytes) {
  require(bytes >= 0 && bytes <= limits::global_memory_bytes, Id::limit, "{} bytes pass the limit of {} MiB",
          static_cast<Bits>(bytes), limits::global_memory_bytes / limits::mib);
  const Blob space = Blob::zeros(bytes + 2 * alignment);
  const Blob memory = space.part(distance(space.data(), nullptr) & (alignment - 1), bytes);
  const std::scoped_lock lock(allocations().mutex);
  allocations().by_start[memory.data()] = {memory,
                                           std::make_shared<device::Allocation>(Backing({Elem::u8, memory}))};
  return memory.data();
}

bool release(const void* start) {
  const std::scoped_lock lock(allocations().mutex);
  Allocations& all = allocations();
  const auto node = all.by_start.extract(start);
  if (!node) return false;
  all.freed_bytes += all.freed.emplace_back(node.mapped().bytes).size();
  for (; all.freed.size() > most_held_back || (all.freed_bytes > 64 * limits::mib && all.freed.size() > 1);
       all.freed.pop_front())
    all.freed_bytes -= all.freed.front().size();
  return true;
}

bool was_freed(const void* pointer) {
  const std::scoped_lock lock(allocations().mutex);
  return std::ranges::any_of(allocations().freed, [&](const Blob& memory) {
    return static_cast<Bits>(distance(memory.data(), pointer)) <= static_cast<Bits>(memory.size());
  });
}

std::vector<Blob> allocations_up_to(Int bytes) {
  const std::scoped_lock lock(allocations().mutex);
  std::vector<Blob> all;
  for (const auto& [start, memory] : allocations().by_start) all.push_back(memory.bytes);
  std::ranges::stable_sort(all, {}, &Blob::size);
  all.erase(std::ranges::find_if(all, [&](const Blob& memory) { return (bytes -= memory.size()) < 0; }),
            all.end());
  return all;
}

std::optional<Allocated> allocation_at(const void* pointer) {
  const std::scoped_lock lock(allocations().mutex);
  const auto below = allocations().by_start.lower_bound(pointer);
  if (below == allocations().by_start.end() ||
      distance(below->first, pointer) >= below->second.bytes.size() + alignment)
    return std::nullopt;
  return below->second;
}

}  // namespace tilesim::runtime
