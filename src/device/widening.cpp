#include "device/widening.hpp"

#include <cmath>

namespace tilesim::device {
namespace {

constexpr float lost = std::numeric_limits<float>::infinity();

/// Exact operands count as half a step of an f32 wide.
constexpr double least_width = 0x1p-24;

}  // namespace

void Widening::before(const Footprint& footprint, Memories& memories) {
  widest_operand_ = 0;
  for (const Access& access : footprint.accesses) {
    if (access.writes()) continue;
    // A load only shows how wide its data was.
    if (access.is_global()) return void(widest_operand_ = lost);
    memories[access.space()].widths.visit(access.bytes.hull(), [&](Range /*part*/, float width) {
      widest_operand_ = std::max<double>(widest_operand_, width);
    });
  }
}

void Widening::after(const isa::Call& call, const Footprint& footprint, Memories& memories,
                     const lanes::Loops* loops) {
  for (const Access& access : footprint.accesses) {
    if (!access.writes() || access.is_global()) continue;
    ChipMemory& memory = memories[access.space()];
    const Range bytes = access.bytes.hull();
    const Elem elem = access.tile->elem();
    if (!memory.may_have_marks(bytes) || access.tile->is_scratch || access.list != nullptr) {
      memory.widths.erase(bytes);
      continue;
    }
    // Integers have no width, and pass on that of their operands.
    auto width = static_cast<float>(widest_operand_);
    if (is_float(elem)) {
      const Strided runs = access.bytes.merged();
      const lanes::Shadowed rows = {elem,
                                    runs.count,
                                    runs.bytes / size_of(elem),
                                    {nullptr, runs.pitch},
                                    memory.marks() + runs.start,
                                    memory.end(Plane::low) + runs.start,
                                    memory.end(Plane::high) + runs.start};
      const lanes::Spread spread = loops != nullptr ? loops->spread(rows) : spread_of(rows);
      width = spread.has_unbounded ? lost : spread.widest > 0 ? spread.widest / spread.largest : 0;
    }
    memory.widths.assign(bytes, width);
    if (std::isinf(widest_operand_)) continue;
    const Step step = {call.name(), call.where, widest_operand_, width,
                       width / std::max(widest_operand_, least_width)};
    if (std::isinf(width)) {
      if (!loss_) loss_ = step;
    } else if (call.instruction->computes || call.instruction->lays_matrices) {
      if (step.growth > (most_ ? most_->growth : 1)) most_ = step;
    }
  }
}

void Widening::report(Findings& findings, const std::function<bool()>& reaches_an_output) const {
  if (most_) {
    Reporter{&findings, most_->where}.note(
        Id::approximate,
        fmt::format("the bounds widen most at this {}, {}to {:.2g} of the largest value", most_->op,
                    most_->from > 0 ? fmt::format("from {:.2g} ", most_->from) : "", most_->to),
        {}, "widening");
  }
  if (loss_ && !findings.has(Id::approximate, loss_->where, isa::Context::open_topic) &&
      reaches_an_output()) {
    Reporter{&findings, loss_->where}.note(
        Id::approximate, fmt::format("this {} is the first to leave a float unbounded", loss_->op),
        {"a result is unbounded if it may be NaN, if its divisor may be zero, or if it follows an open "
         "decision"},
        "loss");
  }
}

}  // namespace tilesim::device
