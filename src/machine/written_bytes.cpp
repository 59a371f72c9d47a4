#include "machine/written_bytes.hpp"

namespace tilesim::inline machine {

constexpr Int long_bytes = 2048;

void WrittenBytes::set(Range range, bool written) {
  if (range.empty()) return;
  if (!written) {
    long_stretches_.erase(range);
    recent_.clear();
  }
  if (written && range.size() >= long_bytes) long_stretches_.assign(range);
  const Bits fill = written ? ~Bits{0} : 0;
  const auto set_part = [&](Int word, Bits mask) { words_[word] = (words_[word] & ~mask) | (fill & mask); };
  const Int first = range.begin / 64;
  const Int last = range.end / 64;
  const Bits from_begin = ~Bits{0} << (range.begin % 64);
  const Bits before_end = low_bits(~Bits{0}, range.end % 64);
  if (first == last) return set_part(first, from_begin & before_end);
  set_part(first, from_begin);
  std::memset(&words_[first + 1], written ? 0xFF : 0, (last - first - 1) * sizeof(Bits));
  set_part(last, before_end);
}

void WrittenBytes::write(const Strided& bytes) {
  constexpr std::size_t most_recent = 8;
  if (std::ranges::count(recent_, bytes) > 0 || find(bytes.hull(), false) == bytes.hull().end) return;
  for_each_run(bytes, [&](Range run) { set(run, true); });
  if (recent_.size() == most_recent) recent_.clear();
  recent_.push_back(bytes);
}

Int WrittenBytes::find(Range range, bool written) const {
  if (range.empty() || (!written && long_stretches_.covers(range))) return range.end;
  const Bits other = written ? 0 : ~Bits{0};
  const Int last = range.end / 64;
  Int word = range.begin / 64;
  Bits found = (words_[word] ^ other) & (~Bits{0} << (range.begin % 64));
  // Most ranges are in one state throughout. They are then equal to themselves, shifted by a word.
  if (found == 0 && last - word > 8 && words_[word + 1] == other &&
      std::memcmp(&words_[word + 1], &words_[word + 2], (last - word - 2) * sizeof(Bits)) == 0) {
    word = last - 1;
  }
  while (found == 0 && word < last) found = words_[++word] ^ other;
  const Int first = std::min(range.end, word * 64 + std::countr_zero(found));
  if (!written && first - range.begin >= long_bytes) long_stretches_.assign({range.begin, first});
  return first;
}

}  // namespace tilesim::inline machine
