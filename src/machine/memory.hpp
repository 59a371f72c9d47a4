#pragma once

#include <functional>

#include "base/blob.hpp"
#include "base/space.hpp"
#include "machine/lanes/loops.hpp"
#include "machine/span.hpp"
#include "machine/written_bytes.hpp"

namespace tilesim::inline machine {

/// The bytes that a body really touched.
struct Touches {
  RangeSet reads;
  RangeSet writes;
};

/// Flat bytes with their state: whether anything has written them, their marks and their bounds. Tiles and
/// views are only names for parts of one.
class Memory {
 public:
  virtual ~Memory() = default;

  [[nodiscard]] Int size() const { return bytes_.size(); }
  [[nodiscard]] const Blob& image() const { return bytes_; }
  [[nodiscard]] std::uint8_t* read(const Strided& bytes) const { return touch(bytes, &Touches::reads); }
  [[nodiscard]] std::uint8_t* write(const Strided& bytes) const { return touch(bytes, &Touches::writes); }

  /// Appends them to `gaps`, in order.
  virtual void find_unwritten(const Strided& bytes, std::vector<Range>& gaps) const = 0;
  virtual void set_written(const Strided& bytes, bool written) = 0;

  /// Most kernels have no marks, and then pay for no more than this.
  [[nodiscard]] virtual bool may_have_marks(Range bytes) const = 0;
  /// Visits each stretch of equal marks, those of 0 too.
  virtual void visit_marks(Range bytes, const std::function<void(Range, lanes::Mark)>& visit) const = 0;
  virtual void set_mark(Range bytes, lanes::Mark mark) = 0;
  [[nodiscard]] lanes::Mark highest_mark(Range bytes) const;

  /// The plane of one end of the bounds. It takes no room until it is asked for.
  [[nodiscard]] virtual std::uint8_t* end(Plane which) = 0;
  [[nodiscard]] lanes::Interval bounds_at(Elem elem, Int address);
  /// Of one element.
  void set_shadow(Range element, const lanes::Shadow& shadow);
  /// Gives each element of `bytes` its two ends. The arrays stand for those bytes, and may be the planes
  /// themselves.
  void read_bounds(Elem elem, Range bytes, std::uint8_t* low, std::uint8_t* high);
  /// Call once the planes hold the bounds of the marked elements. It gives the marks their form.
  void take_bounds(Elem elem, Range bytes);

  Touches* recorder = nullptr;

 protected:
  Blob bytes_;

 private:
  [[nodiscard]] std::uint8_t* touch(const Strided& bytes, RangeSet Touches::*kind) const {
    // Footprints are checked against their memories first, so only a wrong footprint gets here.
    if (!Range{0, size()}.contains(bytes.hull())) throw std::logic_error("an instruction left its footprint");
    if (recorder != nullptr) for_each_run(bytes, [&](Range run) { (recorder->*kind).assign(run); });
    return bytes_.data() + (bytes.empty() ? 0 : bytes.start);
  }
};

/// One of a core's own. It is small and changes element by element, so its state lies in planes beside its
/// bytes.
class ChipMemory final : public Memory {
 public:
  ChipMemory(Int size, std::uint8_t fill);

  void find_unwritten(const Strided& bytes, std::vector<Range>& gaps) const override {
    written.for_each(bytes, false, [&](Range gap) { gaps.push_back(gap); });
  }
  void set_written(const Strided& bytes, bool is_written) override {
    is_written ? written.write(bytes) : for_each_run(bytes, [&](Range run) { written.set(run, false); });
  }
  [[nodiscard]] bool may_have_marks(Range bytes) const override { return marked_.touches(bytes); }
  void visit_marks(Range bytes, const std::function<void(Range, lanes::Mark)>& visit) const override;
  void set_mark(Range bytes, lanes::Mark mark) override;

  [[nodiscard]] std::uint8_t* end(Plane which) override;

  /// One mark for each byte. They take no room until a kernel first computes something approximate.
  [[nodiscard]] lanes::Mark* marks();
  void clear_marks(const Strided& bytes);
  /// Call before marks are written through that plane.
  void expect_marks(Range bytes) { marked_.assign(bytes, true); }

  WrittenBytes written;
  RangeMap<float> widths;  ///< Of the bounds of each result, for the search where they widen most.

 private:
  Blob marks_;
  std::array<Blob, 2> ends_;
  RangeSet marked_;
};

}  // namespace tilesim::inline machine
