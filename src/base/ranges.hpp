#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/integers.hpp"
#include "base/space.hpp"

namespace tilesim::inline base {

inline Range common(Range a, Range b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }

inline Range hull(Range a, Range b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

/// Lets one map hold the bytes of all the memories on the chip.
inline Range on_chip(Space space, Range bytes) {
  const Int base = static_cast<Int>(index_of(space)) << 48;
  return {base + bytes.begin, base + bytes.end};
}

std::string to_string(Range range);

/// The same bytes, as few ranges as may be and in order.
std::vector<Range> joined(std::vector<Range> ranges);

/// How many elements of this size have a byte in one of the ranges, which are in order.
Int elements_in(const std::vector<Range>& ranges, Int elem_bytes);

/// `count` runs of `bytes`, `pitch` apart.
struct Strided {
  Int start = 0;
  Int bytes = 0;
  Int count = 1;
  Int pitch = 0;

  bool operator==(const Strided&) const = default;
  [[nodiscard]] bool empty() const { return bytes <= 0 || count <= 0; }
  [[nodiscard]] Range run(Int index) const { return {start + index * pitch, start + index * pitch + bytes}; }
  [[nodiscard]] Range hull() const { return empty() ? Range{} : Range{start, run(count - 1).end}; }
  /// Whether all of `range` lies in one run, or in runs that touch.
  [[nodiscard]] bool holds(Range range) const {
    const Strided runs = merged();
    return hull().contains(range) &&
           (runs.count == 1 || runs.run((range.begin - start) / pitch).contains(range));
  }
  /// The same bytes, as one run if the runs touch. That keeps checks on narrow tiles cheap.
  [[nodiscard]] Strided merged() const {
    return count > 1 && pitch > bytes ? *this : Strided{start, hull().size()};
  }
};

inline Strided as_strided(Range range) { return {range.begin, range.size()}; }

/// The hull of the bytes that are in both; empty if there are none.
Range common(const Strided& a, const Strided& b);

/// Disjoint ranges, each with a value. Neighbours with equal values are joined.
template <typename Value>
class RangeMap {
 public:
  bool operator==(const RangeMap&) const = default;
  [[nodiscard]] bool empty() const { return pieces_.empty(); }
  [[nodiscard]] Int piece_count() const { return length(pieces_); }

  /// Calls `visit(part, value)` for each part of `range` that has a value, in order.
  template <typename Visit>
  void visit(Range range, const Visit& visit) const {
    auto piece = pieces_.upper_bound(range.begin);
    if (piece != pieces_.begin()) --piece;
    for (; piece != pieces_.end() && piece->first < range.end; ++piece) {
      const Range part = common(range, {piece->first, piece->second.end});
      if (!part.empty()) visit(part, piece->second.value);
    }
  }

  template <typename Visit>
  void visit_all(const Visit& visit) const {
    for (const auto& [begin, piece] : pieces_) visit(Range{begin, piece.end}, piece.value);
  }

  [[nodiscard]] std::vector<Range> ranges() const {
    std::vector<Range> result;
    result.reserve(pieces_.size());
    for (const auto& [begin, piece] : pieces_) result.push_back({begin, piece.end});
    return result;
  }

  [[nodiscard]] std::optional<Range> first_of_size(Int least_bytes) const {
    for (const auto& [begin, piece] : pieces_) {
      if (piece.end - begin >= least_bytes) return Range{begin, piece.end};
    }
    return std::nullopt;
  }

  /// Whether one piece holds all of `range`.
  [[nodiscard]] bool covers(Range range) const {
    const auto after = pieces_.upper_bound(range.begin);
    return after != pieces_.begin() && std::prev(after)->second.end >= range.end;
  }

  /// Whether one piece holds each of the runs.
  [[nodiscard]] bool covers_each(const Strided& bytes) const {
    const Strided runs = bytes.merged();
    auto piece = pieces_.upper_bound(runs.start);
    if (piece == pieces_.begin()) return false;
    --piece;
    for (Int i = 0; i < runs.count; ++i) {
      while (piece->second.end <= runs.run(i).begin) {
        if (++piece == pieces_.end()) return false;
      }
      if (piece->first > runs.run(i).begin || piece->second.end < runs.run(i).end) return false;
      if (piece->second.end >= runs.hull().end) break;
    }
    return true;
  }

  [[nodiscard]] bool touches(Range range) const {
    const auto after = pieces_.lower_bound(range.end);
    return !range.empty() && after != pieces_.begin() && std::prev(after)->second.end > range.begin;
  }

  void erase(Range range) {
    if (!touches(range)) return;
    const auto last = cut(range.end);
    pieces_.erase(cut(range.begin), last);
  }

  void assign(Range range, const Value& value = {}) {
    if (range.empty()) return;
    // Loops touch the same ranges again and again. Neighbours that become equal this way may stay apart.
    if (const auto same = pieces_.find(range.begin); same != pieces_.end() && same->second.end == range.end) {
      same->second.value = value;
      return;
    }
    erase(range);
    auto next = pieces_.lower_bound(range.end);
    if (next != pieces_.end() && next->first == range.end && next->second.value == value) {
      range.end = next->second.end;
      next = pieces_.erase(next);
    }
    if (next != pieces_.begin()) {
      Piece& before = std::prev(next)->second;
      if (before.end == range.begin && before.value == value) {
        before.end = range.end;
        return;
      }
    }
    pieces_.emplace_hint(next, range.begin, Piece{range.end, value});
  }

 private:
  struct Piece {
    Int end;
    Value value;
    bool operator==(const Piece&) const = default;
  };

  /// Makes `at` a boundary, and returns the first piece from there on.
  auto cut(Int at) {
    const auto next = pieces_.lower_bound(at);
    if (next == pieces_.begin() || std::prev(next)->second.end <= at) return next;
    Piece& before = std::prev(next)->second;
    const auto rest = pieces_.emplace_hint(next, at, before);
    before.end = at;
    return rest;
  }

  std::map<Int, Piece> pieces_;
};

using RangeSet = RangeMap<bool>;

/// Calls `visit(range)` for each run, touching runs as one.
template <typename Visit>
void for_each_run(const Strided& bytes, const Visit& visit) {
  if (bytes.empty()) return;
  const Strided runs = bytes.merged();
  for (Int i = 0; i < runs.count; ++i) visit(runs.run(i));
}

}  // namespace tilesim::inline base
