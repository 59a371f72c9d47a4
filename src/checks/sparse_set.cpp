#include "checks/sparse_set.hpp"

namespace tilesim::checks {
namespace {

constexpr Int page_words = 512;
constexpr Int page_bits = 64 * page_words;

Range within_page(Int at, Int end) {
  return {at % page_bits, std::min(end - at + at % page_bits, page_bits)};
}

/// Calls `visit(word, mask)` for the bits of a range that is not empty.
template <typename Visit>
void for_each_word(Range range, const Visit& visit) {
  const Int first = range.begin / 64;
  const Int last = (range.end - 1) / 64;
  const Bits head = ~Bits{0} << (range.begin % 64);
  const Bits tail = low_bits(~Bits{0}, range.end - 64 * last);
  if (first == last) return visit(first, head & tail);
  visit(first, head);
  for (Int word = first + 1; word < last; ++word) visit(word, ~Bits{0});
  visit(last, tail);
}

}  // namespace

bool SparseSet::add(Range range) {
  Bits added = 0;
  if (const Int pages = ceil_div(range.end, page_bits); length(pages_) < pages) pages_.resize(pages);
  for (Int at = range.begin; at < range.end; at = round_up(at + 1, page_bits)) {
    std::vector<Bits>& page = pages_[at / page_bits];
    if (page.empty()) page.resize(page_words);
    for_each_word(within_page(at, range.end), [&, words = page.data()](Int word, Bits mask) {
      added |= mask & ~words[word];
      words[word] |= mask;
    });
  }
  return added != 0;
}

Int SparseSet::find(Range range) const {
  for (Int at = range.begin; at < std::min(range.end, length(pages_) * page_bits);
       at = round_up(at + 1, page_bits)) {
    const std::vector<Bits>& page = pages_[at / page_bits];
    if (page.empty()) continue;
    Int first = page_bits;
    for_each_word(within_page(at, range.end), [&, words = page.data()](Int word, Bits mask) {
      if ((words[word] & mask) != 0)
        first = std::min(first, 64 * word + std::countr_zero(words[word] & mask));
    });
    if (first < page_bits) return at - at % page_bits + first;
  }
  return range.end;
}

}  // namespace tilesim::checks
