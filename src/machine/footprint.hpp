#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "machine/pipe.hpp"
#include "machine/tile.hpp"

namespace tilesim {

enum class Use : std::uint8_t {
  read,   ///< The bytes affect the result.
  carry,  ///< They are only copied, so they may be unwritten; their copies then are too.
  write,  ///< The instruction may read them back.
};

struct Access {
  Use use = Use::read;
  Strided bytes;
  const Tile* tile = nullptr;  ///< The operand, or null for global memory.
  std::size_t buffer = 0;
  std::string_view label = {};  ///< Of a region of tmp.
  std::size_t carried_to = 0;   ///< The position of the write that receives a carry.

  [[nodiscard]] bool writes() const { return use == Use::write; }
};

/// The bytes that one instruction touches. The hazard checks see nothing else of it. Lanes that a register
/// loads past the valid columns reach no result, and are left out.
class Footprint {
 public:
  void start(std::string_view instruction, Pipe on) {
    op = instruction;
    pipe = on;
    accesses.clear();
    in_place_.clear();
  }

  void reads(const Tile& tile, const Strided& bytes) { add({Use::read, bytes, &tile}); }
  void writes(const Tile& tile, const Strided& bytes, std::string_view label = {}) {
    add({Use::write, bytes, &tile, 0, label});
  }
  void global(Use use, std::size_t buffer, const Strided& bytes) { add({use, bytes, nullptr, buffer}); }

  /// `from` is copied, run by run, to the write that is added next.
  void carries(const Tile& tile, const Strided& from) {
    add({Use::carry, from, &tile, 0, {}, accesses.size() + 1});
  }

  /// Each run of `from` is copied to `to`; only its first `needed_bytes` are meant.
  void copies(const Tile& src, Strided from, const Tile& dst, Strided to, Int needed_bytes) {
    if (from.empty()) return;
    reads(src, {from.start, needed_bytes, from.count, from.pitch});
    writes(dst, {to.start, needed_bytes, to.count, to.pitch});
    carries(src, {from.start + needed_bytes, from.bytes - needed_bytes, from.count, from.pitch});
    writes(dst, {to.start + needed_bytes, to.bytes - needed_bytes, to.count, to.pitch});
  }

  void allow_overlap(const Tile& a, const Tile& b) { in_place_.emplace_back(&a, &b); }

  /// Allows the overlap if both have the same address and pitch.
  void allow_in_place(const Tile& a, const Tile& b) {
    if (a.address == b.address && a.as_nd().pitch_bytes() == b.as_nd().pitch_bytes()) allow_overlap(a, b);
  }

  [[nodiscard]] bool may_overlap(const Tile* a, const Tile* b) const {
    return std::ranges::any_of(in_place_,
                               [&](auto pair) { return pair == std::pair(a, b) || pair == std::pair(b, a); });
  }

  [[nodiscard]] bool uses(const Tile& tile) const {
    return std::ranges::count(accesses, &tile, &Access::tile) > 0;
  }

  /// The hull of what is written through one operand.
  [[nodiscard]] Range written(const Tile& tile) const {
    Range all;
    for (const Access& access : accesses) {
      if (access.tile == &tile && access.writes()) all = hull(all, access.bytes.hull());
    }
    return all;
  }

  std::string_view op;
  Pipe pipe = Pipe::v;
  std::vector<Access> accesses;

 private:
  void add(const Access& access) {
    if (!access.bytes.empty()) accesses.push_back(access);
  }

  std::vector<std::pair<const Tile*, const Tile*>> in_place_;
};

}  // namespace tilesim
