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

lanes::Interval Memory::bounds_at(Elem elem, Int address) {
  const Int size = size_of(elem);
  Bits marks = 0;
  visit_marks({address, address + size}, [&marks, address](Range part, lanes::Mark mark) {
    marks |= low_bits(lanes::in_every_byte(mark), 8 * part.size()) << 8 * (part.begin - address);
  });
  const Bits data = load_bits(bytes_.data() + address, size);
  if (marks == 0) return {data, data};
  return lanes::Planes(
             data, marks,
             {load_bits(end(Plane::low) + address, size), load_bits(end(Plane::high) + address, size)})
      .as(elem);
}

void Memory::set_shadow(Range element, const lanes::Shadow& shadow) {
  set_mark(element, lanes::after_move(shadow.mark, lanes::piece_of(element.begin | element.size())));
  if (shadow.mark == 0) return;
  store_bits(end(Plane::low) + element.begin, element.size(), shadow.low);
  store_bits(end(Plane::high) + element.begin, element.size(), shadow.high);
}

void Memory::read_bounds(Elem elem, Range bytes, std::uint8_t* low, std::uint8_t* high) {
  const Int size = size_of(elem);
  Int done = bytes.begin;
  const auto one_by_one = [&](Int until) {
    for (; done < until; done += size) {
      const lanes::Interval bounds = bounds_at(elem, done);
      store_bits(low + done - bytes.begin, size, bounds.low);
      store_bits(high + done - bytes.begin, size, bounds.high);
    }
  };
  visit_marks(bytes, [&](Range part, lanes::Mark mark) {
    one_by_one(part.begin);
    const Int whole = std::max<Int>(part.end - done, 0) / size * size;
    if (mark != 0 && (!is_float(elem) || lanes::form_in(mark) != lanes::form_of(elem))) return;
    for (const auto& [to, which] : {std::pair(low, Plane::low), {high, Plane::high}}) {
      const std::uint8_t* const from = (mark == 0 ? bytes_.data() : end(which)) + done;
      if (from != to + done - bytes.begin) std::copy_n(from, whole, to + done - bytes.begin);
    }
    done += whole;
  });
  one_by_one(bytes.end);
}

void Memory::take_bounds(Elem elem, Range bytes) {
  const Int size = size_of(elem);
  const lanes::Form form = bytes.begin % size == 0 ? lanes::form_of(elem) : lanes::Form::none;
  std::vector<std::pair<Range, lanes::Mark>> parts;
  const auto add = [&](Range part, lanes::Mark mark) {
    !parts.empty() && parts.back().first.end == part.begin&& parts.back().second == mark
        ? void(parts.back().first.end = part.end)
        : void(parts.emplace_back(part, mark));
  };
  visit_marks(bytes, [&](Range part, lanes::Mark mark) {
    if (mark == 0) return;
    if (is_float(elem)) return add(part, lanes::with_form(mark, form));
    const std::uint8_t* const low = end(Plane::low);
    const std::uint8_t* const high = end(Plane::high);
    for (Int at = part.begin; at < part.end; at += size)
      add({at, at + size},
          load_bits(low + at, size) == load_bits(high + at, size) ? 0 : lanes::with_form(mark, form));
  });
  for (const auto& [part, mark] : parts) set_mark(part, mark);
}

ChipMemory::ChipMemory(Int size, std::uint8_t fill) : written(size) { bytes_ = with_slack(size, fill); }

lanes::Mark* ChipMemory::marks() {
  if (marks_.size() == 0) marks_ = with_slack(size(), 0);
  return marks_.data();
}

std::uint8_t* ChipMemory::end(Plane which) {
  Blob& plane = ends_[which == Plane::low ? 0 : 1];
  if (plane.size() == 0) plane = with_slack(size(), 0);
  return plane.data();
}

void ChipMemory::visit_marks(Range bytes, const std::function<void(Range, lanes::Mark)>& visit) const {
  if (marks_.size() == 0) return visit(bytes, 0);
  constexpr Int leap = 256;
  const lanes::Mark* const plane = marks_.data();
  for (Int at = bytes.begin; at < bytes.end; bytes.begin = at) {
    while (bytes.end - at > leap && load_as<Bits>(plane + at) == load_as<Bits>(plane + at + 8) &&
           std::memcmp(plane + at, plane + at + 1, leap) == 0)
      at += leap;
    at = std::find_if(plane + at, plane + bytes.end,
                      [first = plane[at]](lanes::Mark mark) { return mark != first; }) -
         plane;
    visit({bytes.begin, at}, plane[bytes.begin]);
  }
}

void ChipMemory::clear_marks(const Strided& bytes) {
  const Range all = bytes.hull();
  lanes::Mark* const plane = marks();
  for_each_run(bytes, [&](Range run) { std::fill_n(plane + run.begin, run.size(), 0); });
  // Mostly there are none between the runs either.
  if (std::memcmp(plane + all.begin, plane + all.begin + 1, static_cast<std::size_t>(all.size() - 1)) == 0)
    return marked_.erase(all);
  for_each_run(bytes, [&](Range run) { marked_.erase(run); });
}

void ChipMemory::set_mark(Range bytes, lanes::Mark mark) {
  if (mark == 0 && !may_have_marks(bytes)) return;
  bytes = common(bytes, {0, size()});
  std::fill_n(marks() + bytes.begin, bytes.size(), mark);
  mark == 0 ? marked_.erase(bytes) : expect_marks(bytes);
}

}  // namespace tilesim::inline machine
