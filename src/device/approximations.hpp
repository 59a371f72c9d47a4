// Follows which bytes are only approximate. The vector unit moves their marks; this decides when it must.
#pragma once

#include "isa/instruction.hpp"
#include "machine/memories.hpp"

namespace tilesim::device {

/// An instruction that gave approximate results. It may outlive its launch.
struct Origin {
  std::string file;
  int line = 0;
  int column = 0;
  std::string_view op;
  std::optional<Bound> bound;
  std::string_view reason;
};

/// What the marks of one launch stand for, in the order in which it met them.
class ApproximateCauses {
 public:
  /// `file` is that of the calls that name none. With bounds, the marks leave room for their forms.
  ApproximateCauses(std::string file, bool has_bounds)
      : file_(std::move(file)), step_(has_bounds ? lanes::form_bits + 1 : 1) {}

  lanes::Mark mark_of(const isa::Call& call, bool is_for_order);
  /// For a result of an earlier launch.
  lanes::Mark mark_of(const std::shared_ptr<const Origin>& origin);
  [[nodiscard]] const std::shared_ptr<const Origin>& origin_of(lanes::Mark mark) const {
    return known(mark).origin;
  }
  /// `texp at line 12`.
  [[nodiscard]] std::string describe(lanes::Mark mark) const;
  /// The note `approximate`, once for each `subject`.
  void note(Findings& findings, lanes::Mark mark, const std::string& subject, Int count, Int total) const;
  /// Call before each instruction. No bound survives any work on an approximate result.
  void follow_bound(const isa::Call& call, const Footprint& footprint, bool reads_marks);
  [[nodiscard]] std::optional<Bound> bound() const {
    return is_bounded_ ? std::optional(widest_) : std::nullopt;
  }

  /// Whether each mark that both have means the same in both.
  [[nodiscard]] bool agrees_with(const ApproximateCauses& other) const;
  /// Of one that agrees.
  void append(const ApproximateCauses& later);

 private:
  void widen(const Bound& to);

  Bound widest_;
  bool is_bounded_ = true;

  struct Known {
    std::shared_ptr<const Origin> origin;
    Where where;
    bool is_earlier = false;
  };
  template <typename Matches, typename Make>
  lanes::Mark find_or_add(const Matches& matches, const Make& make);

  [[nodiscard]] std::size_t most_marks() const { return 255 / step_; }
  [[nodiscard]] const Known& known(lanes::Mark mark) const {
    return causes_[std::min(most_marks() - mark / step_, causes_.size() - 1)];
  }

  std::string file_;
  std::size_t step_;
  std::vector<Known> causes_;
};

/// Whether it adds floats to global memory in a run with bounds, so that their order may show.
bool adds_in_any_order(const isa::Call& call, const Footprint& footprint);

/// Call before an instruction's body. Returns whether that must follow marks. If not, what it writes is
/// cleared of them.
bool prepare_marks(const isa::Call& call, const Footprint& footprint, Memories& memories,
                   ApproximateCauses& causes);

}  // namespace tilesim::device
