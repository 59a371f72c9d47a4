#include "machine/memory.hpp"

namespace tilesim::inline machine {
namespace {

Blob with_slack(Int size, std::uint8_t fill) {
  // Vector loads that straddle cache lines would halve the speed of the loops.
  constexpr Int cache_line = 64;
  const Blob space = Blob::filled(size + cache_line + lanes::slack_bytes, fill);
  return space.part(static_cast<Int>(-reinterpret_cast<std::uintptr_t>(space.data()) % cache_line), size);
}

}  // namespace

lanes::Mark Memory::highest_mark(Range bytes) const {
  lanes::Mark highest = 0;
  visit_marks(bytes, [&](Range /*part*/, lanes::Mark mark) { highest = std::max(highest, mark); });
  return highest;
}

ChipMemory::ChipMemory(Int size, std::uint8_t fill) : written(size) { bytes_ = with_slack(size, fill); }

lanes::Mark* ChipMemory::marks() {
  if (marks_.size() == 0) marks_ = with_slack(size(), 0);
  return marks_.data();
}

void ChipMemory::visit_marks(Range bytes, const std::function<void(Range, lanes::Mark)>& visit) const {
  if (marks_.size() == 0) return visit(bytes, 0);
  constexpr Int leap = 256;
  const lanes::Mark* const plane = marks_.data();
  for (Int at = bytes.begin; at < bytes.end; bytes.begin = at) {
    while (bytes.end - at > leap && std::memcmp(plane + at, plane + at + 1, leap) == 0) at += leap;
    at = std::find_if(plane + at, plane + bytes.end,
                      [first = plane[at]](lanes::Mark mark) { return mark != first; }) -
         plane;
    visit({bytes.begin, at}, plane[bytes.begin]);
  }
}

void ChipMemory::set_mark(Range bytes, lanes::Mark mark) {
  if (mark == 0 && !may_have_marks(bytes)) return;
  bytes = common(bytes, {0, size()});
  std::fill_n(marks() + bytes.begin, bytes.size(), mark);
  mark == 0 ? marked_.erase(bytes) : expect_marks(bytes);
}

}  // namespace tilesim::inline machine
