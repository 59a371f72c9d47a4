#include "checks/sparse_set.hpp"

namespace tilesim::checks {
namespace {

/// Calls `visit(word, mask)` for the bits of a range, until that returns true.
template <typename Visit>
void for_each_word(Range range, const Visit& visit) {
  for (Int word = range.begin / 64; word * 64 < range.end; ++word) {
    const Bits mask = low_bits(~Bits{0}, range.end - word * 64) &
                      ~low_bits(~Bits{0}, std::max<Int>(range.begin - word * 64, 0));
    if (visit(word, mask)) return;
  }
}

}  // namespace

bool SparseSet::add(Range range) {
  Bits added = 0;
  if (const Int pages = ceil_div(range.end, 64 * page_words); length(pages_) < pages) pages_.resize(pages);
  for_each_word(range, [&](Int word, Bits mask) {
    std::vector<Bits>& page = pages_[word / page_words];
    if (page.empty()) page.resize(page_words);
    added |= mask & ~page[word % page_words];
    page[word % page_words] |= mask;
    return false;
  });
  return added != 0;
}

Int SparseSet::find(Range range) const {
  Int first = range.end;
  for_each_word(common(range, {0, length(pages_) * page_words * 64}), [&](Int word, Bits mask) {
    const std::vector<Bits>& page = pages_[word / page_words];
    const Bits found = page.empty() ? 0 : page[word % page_words] & mask;
    if (found != 0) first = word * 64 + std::countr_zero(found);
    return found != 0;
  });
  return first;
}

}  // namespace tilesim::checks
