#pragma once

#include <vector>

#include "base/ranges.hpp"

namespace tilesim::inline machine {

/// One bit for each byte of a memory: whether anything has written it.
class WrittenBytes {
 public:
  explicit WrittenBytes(Int size) : words_(size / 64 + 1) {}

  [[nodiscard]] Int size() const { return 64 * (length(words_) - 1); }
  void set(Range range, bool written);
  /// Marks every run as written. That costs little if the same runs were marked a moment ago, as in a loop.
  void write(const Strided& bytes);
  /// Calls `visit(range)` for each stretch of `bytes` that is in the given state.
  template <typename Visit>
  void for_each(const Strided& bytes, bool written, const Visit& visit) const {
    if (find(bytes.hull(), written) == bytes.hull().end) return;
    for_each_run(bytes, [&](Range run) {
      while ((run.begin = find(run, written)) < run.end) {
        const Int end = find(run, !written);
        visit(Range{run.begin, end});
        run.begin = end;
      }
    });
  }
  /// The first byte of `range` in the given state, or its end.
  [[nodiscard]] Int find(Range range, bool written) const;

 private:
  std::vector<Bits> words_;
  std::vector<Strided> recent_;  ///< Known to be written.
  mutable RangeSet
      long_stretches_;  ///< Known to be written, so that checking a large tile does not cost its size.
};

}  // namespace tilesim::inline machine
