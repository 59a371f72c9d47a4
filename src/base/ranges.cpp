#include "base/ranges.hpp"

namespace tilesim::inline base {

std::string to_string(Range range) { return fmt::format("[{}, {})", range.begin, range.end); }

std::vector<Range> joined(std::vector<Range> ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &Range::begin)) std::ranges::sort(ranges, {}, &Range::begin);
  std::size_t count = 0;
  for (const Range range : ranges) {
    if (count > 0 && range.begin <= ranges[count - 1].end) {
      ranges[count - 1].end = std::max(ranges[count - 1].end, range.end);
    } else if (!range.empty()) {
      ranges[count++] = range;
    }
  }
  ranges.resize(count);
  return ranges;
}

Int elements_in(const std::vector<Range>& ranges, Int elem_bytes) {
  Int count = 0;
  Int next = 0;
  for (const Range range : ranges) {
    count += ceil_div(range.end, elem_bytes) - std::max(next, range.begin / elem_bytes);
    next = ceil_div(range.end, elem_bytes);
  }
  return count;
}

Range common(const Strided& a, const Strided& b) {
  if (common(a.hull(), b.hull()).empty()) return {};
  Strided few = a.merged();
  Strided many = b.merged();
  if (few.count > many.count) std::swap(few, many);
  if (many.count == 1) return common(few.hull(), many.hull());

  Range found;
  for_each_run(few, [&](Range run) {
    if (run.end <= many.start) return;
    const Int first = std::max<Int>(0, ceil_div(run.begin - many.start - many.bytes + 1, many.pitch));
    const Int last = std::min(many.count - 1, (run.end - 1 - many.start) / many.pitch);
    if (first <= last) found = hull(found, common(run, {many.run(first).begin, many.run(last).end}));
  });
  return found;
}

}  // namespace tilesim::inline base
