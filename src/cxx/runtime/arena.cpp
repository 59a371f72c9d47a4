#include "cxx/runtime/arena.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <cstring>

#include "base/diagnostics.hpp"
#include "base/limits.hpp"

namespace tilesim::runtime {
namespace {

constexpr Int largest_page = 65536;

/// Pages cost memory only once they are written. With `at`, they replace those that are there.
void* map_zeros(void* at, Int bytes) {
  void* const start =
      ::mmap(at, bytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at == nullptr ? 0 : MAP_FIXED), -1, 0);
  if (start == MAP_FAILED) return nullptr;
  ::madvise(start, bytes, MADV_NOHUGEPAGE);
  ::madvise(start, bytes, MADV_DONTDUMP);
  return start;
}

Int room_for(Int bytes) { return round_up(bytes + 1, largest_page); }

}  // namespace

Arena::Arena() {
  // Valgrind keeps a record of every page that is mapped.
  const char* const preloaded = std::getenv("LD_PRELOAD");  // NOLINT(concurrency-mt-unsafe): as any reader
  const bool is_under_valgrind = preloaded != nullptr && std::strstr(preloaded, "vgpreload") != nullptr;
  rlimit allowed = {};
  ::getrlimit(RLIMIT_AS, &allowed);
  auto size = static_cast<Int>(
      std::min<Bits>(Bits{1} << (is_under_valgrind ? 32U : 38U), std::bit_floor(allowed.rlim_cur / 2)));
  while ((start_ = static_cast<std::uint8_t*>(map_zeros(nullptr, size))) == nullptr) {
    if ((size /= 2) < limits::mib) throw std::bad_alloc();
  }
  size_ = size;
  // The margins hold all that a 32-bit index can reach.
  usable_ = {size / 8, size - size / 8};
  next_ = usable_.begin;
}

Int Arena::find_room(Int bytes, Int gap) const {
  for (Int at : {next_, usable_.begin}) {
    while (at + bytes <= usable_.end) {
      const Int tried = at;
      taken_.visit({at - gap, at + bytes + gap},
                   [&](Range part, bool) { at = std::max(at, part.end + gap); });
      if (at == tried) return at;
    }
  }
  return dynamic;
}

std::uint8_t* Arena::take(Int bytes) {
  const Int room = room_for(bytes);
  // An odd number of pages, since overruns tend to be powers of two.
  const Int wide_gap = round_up(std::max(usable_.size() / 3000, 2 * room), 2 * largest_page) + largest_page;
  Int gap = count_ < 1000 ? wide_gap : largest_page;
  Int at = find_room(room, gap);
  if (at == dynamic) at = find_room(room, gap = largest_page);
  if (at == dynamic) throw std::bad_alloc();
  next_ = at + room + gap;
  ++count_;
  taken_.assign({at, at + room});
  freed_.erase({at - gap, next_});
  return start_ + at;
}

void Arena::give_back(const void* start, Int bytes) {
  const Int at = distance(start_, start);
  const Range room = {at, at + room_for(bytes)};
  --count_;
  taken_.erase(room);
  freed_.assign(room);
  // The wider the range, the more of its page tables go too.
  constexpr Int table_reach = 2 * limits::mib;
  const Range wide = common({room.begin - table_reach, room.end + table_reach}, usable_);
  const Range cleared = taken_.touches(wide) ? room : wide;
  map_zeros(start_ + cleared.begin, cleared.size());
}

bool Arena::was_freed(const void* pointer) const {
  const Int at = distance(start_, pointer);
  return freed_.touches({at, at + 1});
}

}  // namespace tilesim::runtime
