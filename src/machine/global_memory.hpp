#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/blob.hpp"
#include "base/diagnostics.hpp"
#include "base/ranges.hpp"
#include "base/tile_type.hpp"
#include "machine/atomic_sums.hpp"
#include "machine/memory.hpp"
#include "machine/stored_bytes.hpp"

namespace tilesim::inline machine {

inline constexpr std::size_t view_rank = 5;
using Extents = std::array<Int, view_rank>;

/// A partition that passes the end of its view. That is harmless if no byte beyond the end moves.
struct Overhang {
  std::size_t axis = 0;
  Int inside = 0;    ///< The elements along that axis that lie within the view.
  Diagnostic fault;  ///< For an op that touches the others.
};

/// A pointer, or a strided window in global memory, padded on the left to rank 5. Without data, its numbers
/// may be `dynamic`.
struct View {
  std::size_t buffer = 0;
  Elem elem = Elem::f32;
  std::optional<Int> offset_bytes;
  Extents shape = {1, 1, 1, 1, 1};
  Extents strides = {0, 0, 0, 0, 1};      ///< In elements.
  std::optional<Layout> layout;           ///< If it was stated, or if the strides leave no doubt.
  std::optional<Layout> compiled_layout;  ///< The one that the compiler gives it, if that can be known.
  bool follows_tile = false;              ///< An argument: dense, in the layout of the tile that it meets.

  std::array<bool, view_rank> is_dynamic = {};  ///< The type leaves this extent to run time.
  std::shared_ptr<const Overhang> overhang = {};

  /// Call before all of its elements are used.
  void require_no_overhang() const {
    if (overhang) throw Error(overhang->fault);
  }
  [[nodiscard]] bool has_shape() const { return std::ranges::count(shape, dynamic) == 0; }
  [[nodiscard]] bool has_strides() const { return std::ranges::count(strides, dynamic) == 0; }
  [[nodiscard]] bool is_located() const { return offset_bytes && has_shape() && has_strides(); }
  /// One past its last byte, from the start of its buffer.
  [[nodiscard]] Int reach_bytes() const;
  /// The same, if its last row had the padding of the others.
  [[nodiscard]] Int padded_reach_bytes() const;
  [[nodiscard]] bool is_empty() const { return std::ranges::count(shape, 0) > 0; }
  /// Whether its elements lie side by side, in row-major order.
  [[nodiscard]] bool is_dense() const;
  /// Its rows and their pitch in elements, as generated data is laid out.
  [[nodiscard]] Shape grid() const;
};

/// The bytes of one allocation. Unless an input fixes their number, they grow with the views that are made of
/// them.
class Backing {
 public:
  /// Stores go straight to these bytes.
  explicit Backing(Array bytes) : contents_(std::move(bytes)), is_fixed_(true) {}
  /// With no generator, it starts as zeros that are no data.
  Backing(Elem elem, Generator generator) : contents_{elem, {}}, generator_(std::move(generator)) {}

  void grow(Int bytes, Shape grid);
  /// From here on no growth moves its bytes, so its copies go on sharing them, on any thread. Returns whether
  /// that worked.
  bool pin();
  /// Call when those copies are gone.
  void unpin();
  /// Call before these bytes are touched. Generated data costs only the pages that a run asks for.
  void provide(Range bytes);

  [[nodiscard]] const Array& contents() const { return contents_; }
  [[nodiscard]] Int size() const { return contents_.bytes.size(); }
  [[nodiscard]] bool is_fixed() const { return is_fixed_; }
  [[nodiscard]] bool is_generated() const { return generator_ != nullptr; }
  /// How generated data is laid out. The first view decides that.
  [[nodiscard]] std::optional<Shape> grid() const { return grid_; }
  [[nodiscard]] bool has_data() const { return is_fixed_ || generator_; }

 private:
  struct Pinned;

  void generate(Range bytes);
  void move_to(const Blob& other);

  Array contents_;
  Blob capacity_;
  Generator generator_;
  std::optional<Shape> grid_;
  std::vector<bool> provided_;  ///< For each page.
  std::shared_ptr<Pinned> pinned_;
  bool is_fixed_ = false;
};

/// An allocation while a launch uses it. It is large and changes in long runs, so its state is kept as
/// ranges.
class GlobalBuffer final : public Memory {
 public:
  GlobalBuffer(std::string argument, Backing of_bytes)
      : name(std::move(argument)), backing(std::move(of_bytes)) {
    bytes_ = backing.contents().bytes;
  }

  void grow(Int bytes, Shape grid) {
    backing.grow(bytes, grid);
    bytes_ = backing.contents().bytes;
  }
  bool pin() {
    const bool is_pinned = backing.pin();
    bytes_ = backing.contents().bytes;
    return is_pinned;
  }
  void unpin() {
    backing.unpin();
    bytes_ = backing.contents().bytes;
  }
  /// Takes the state of these bytes from a copy that shares them, and has stored to them.
  void take_over(const GlobalBuffer& copy, Range bytes);
  [[nodiscard]] Elem elem() const { return backing.contents().elem; }
  [[nodiscard]] bool is_fixed() const { return backing.is_fixed(); }

  void find_unwritten(const Strided& bytes, std::vector<Range>& gaps) const override;
  void set_written(const Strided& bytes, bool written) override;
  [[nodiscard]] bool may_have_marks(Range bytes) const override { return approximate.touches(bytes); }
  void visit_marks(Range bytes, const std::function<void(Range, lanes::Mark)>& visit) const override;
  void set_mark(Range bytes, lanes::Mark mark) override {
    mark == 0 ? approximate.erase(bytes) : approximate.assign(bytes, mark);
  }

  [[nodiscard]] std::uint8_t* end(Plane which) override;
  /// A device may store anywhere in it, so all of it is unbounded to the end of the launch. 0 changes
  /// nothing.
  void go_astray(lanes::Mark mark) { stray_mark = std::max(stray_mark, mark); }
  /// Call after that, and after each later store.
  void mark_if_astray();

  std::string name;
  Backing backing;
  bool may_be_stored_to = false;  ///< If not, its reads can race with nothing and need no record.
  bool was_stored_to = false;
  bool is_private = false;  ///< To one block.
  StoredBytes stored;       ///< Kept only if no input fixes its bytes.
  RangeSet unwritten;
  RangeMap<lanes::Mark> approximate;  ///< The marks that are not 0.
  std::array<Blob, 2> ends;           ///< They may be longer than its bytes.
  AtomicSums sums;

  lanes::Mark stray_mark = 0;
};

class GlobalMemory {
 public:
  /// Makes the buffer hold all of the view, or fails.
  void cover(const View& view);

  std::vector<GlobalBuffer> buffers;
};

}  // namespace tilesim::inline machine
