#include "cxx/runtime/allocations.hpp"

#include "base/limits.hpp"
#include "cxx/runtime/lock.hpp"

namespace tilesim::runtime {
namespace {

struct Allocations {
  Arena arena;
  std::map<const void*, Allocated, std::greater<>> by_start;
};

Allocations& allocations() {
  static Allocations all;
  return all;
}

}  // namespace

void* allocate(Allocated::Kind kind, Int bytes) {
  require(bytes != 0, Id::bad_input, "the size is 0");
  require(bytes > 0 && bytes <= limits::global_memory_bytes, Id::limit, "{} bytes pass the limit of {} MiB",
          static_cast<Bits>(bytes), limits::global_memory_bytes / limits::mib);
  const std::scoped_lock lock(shared_state());
  const Blob memory =
      Blob::sharing({allocations().arena.take(bytes), static_cast<std::size_t>(bytes)}, nullptr);
  device::Allocation::State state = {Backing({Elem::u8, memory})};
  if (kind == Allocated::Kind::device) state.unwritten.assign({0, bytes});
  allocations().by_start[memory.data()] = {kind, memory,
                                           std::make_shared<device::Allocation>(std::move(state))};
  return memory.data();
}

void release(const Allocated& memory) {
  const std::scoped_lock lock(shared_state());
  if (allocations().by_start.erase(memory.bytes.data()) > 0)
    allocations().arena.give_back(memory.bytes.data(), memory.bytes.size());
}

bool was_freed(const void* pointer) {
  const std::scoped_lock lock(shared_state());
  return Arena::holds(pointer) && allocations().arena.was_freed(pointer);
}

std::optional<Allocated> allocation_at(const void* pointer) {
  constexpr Int just_behind = 512;
  if (!Arena::holds(pointer)) return std::nullopt;
  const std::scoped_lock lock(shared_state());
  const auto below = allocations().by_start.lower_bound(pointer);
  if (below == allocations().by_start.end() ||
      distance(below->first, pointer) >= below->second.bytes.size() + just_behind)
    return std::nullopt;
  return below->second;
}

}  // namespace tilesim::runtime
