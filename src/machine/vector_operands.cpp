// How the vector unit finds, reads and writes the lanes of its operands.
#include <numeric>

#include "base/text.hpp"
#include "machine/vector_unit.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::inline machine {
namespace {

std::uint8_t* aligned(Bytes& bytes) {
  return bytes.data() + -reinterpret_cast<std::uintptr_t>(bytes.data()) % lanes::pattern_bytes;
}

/// Makes room for `size` aligned bytes and the slack behind them, and keeps what is there.
std::uint8_t* with_room(Bytes& bytes, Int size) {
  constexpr Int margin = lanes::pattern_bytes + lanes::slack_bytes;
  if (length(bytes) < size + margin) {
    Bytes larger(2 * size + margin);
    if (!bytes.empty()) std::copy_n(aligned(bytes), length(bytes) - margin, aligned(larger));
    bytes.swap(larger);
  }
  return aligned(bytes);
}

/// A word in which one element repeats.
Bits repeated(Bits element, Int size) {
  constexpr std::array<Bits, 4> ones = {0x0101010101010101, 0x0001000100010001, 0x0000000100000001, 1};
  return low_bits(element, 8 * size) * ones[std::countr_zero(static_cast<Bits>(size))];
}

}  // namespace

void VectorUnit::start(const Setup& setup) {
  setup_ = setup;
  const Model& model = setup.model;
  arithmetic_ = lanes::Arithmetic(
      {model.saturate, model.saturate && model.has(Trait::saturates_integers), setup.watched}, setup.denied);
  registers_used_ = 0;
}

Span VectorUnit::reg(std::string_view name, Elem elem, Int cols, Int rows) {
  const Span span = {name, elem, registers_used_,       cols, rows, cols * size_of(elem),
                     0,    0,    Span::Place::registers};
  registers_used_ += round_up(rows * span.pitch, lanes::pattern_bytes);
  with_room(registers_[0], registers_used_);
  for (std::size_t plane = 1; setup_.follows_marks && plane < (setup_.has_bounds ? 4 : 2); ++plane)
    with_room(registers_[plane], registers_used_);
  return span;
}

std::uint8_t* VectorUnit::locate(const Span& span, const Span& shape, bool writes) {
  if (span.place == Span::Place::registers)
    return aligned(registers_[static_cast<std::size_t>(span.plane)]) + span.address;
  if (span.plane != Plane::data)
    return (span.plane == Plane::marks ? ub_.marks() : ub_.end(span.plane)) + span.address;
  const Int size = size_of(span.elem);
  const Int count = span.period == 0 ? shape.cols : std::min(shape.cols, span.period);
  const auto touch = [&](const Strided& bytes) { return writes ? ub_.write(bytes) : ub_.read(bytes); };
  if (span.step_bytes() == size || ub_.recorder == nullptr)
    return touch({span.address, (count - 1) * span.step_bytes() + size, shape.rows, span.pitch});
  for (Int row = 0; row < shape.rows; ++row) touch({span.address + row * span.pitch, size, count, span.step});
  return ub_.image().data() + span.address;
}

lanes::Rows VectorUnit::rows_of(const Span& span, const Span& shape, std::size_t slot) {
  if (span.period == 0) return {locate(span, shape, false), span.pitch};
  const Int size = size_of(span.elem);
  const Int rows = span.pitch == 0 ? 1 : shape.rows;
  std::uint8_t* const patterns = with_room(patterns_[slot], rows * lanes::pattern_bytes);
  const auto fill = [&](Int row, Bits element) {
    for (Int at = 0; at < lanes::pattern_bytes; at += 8)
      store_as(patterns + row * lanes::pattern_bytes + at, repeated(element, size));
  };
  if (span.place == Span::Place::scalar) {
    fill(0, static_cast<Bits>(span.address));
  } else {
    const std::uint8_t* const from = locate(span, shape, false);
    for (Int row = 0; row < rows; ++row) {
      if (span.period == 1) fill(row, load_bits(from + row * span.pitch, size));
      // The only other period is a datablock.
      for (Int at = 0; span.period > 1 && at < lanes::pattern_bytes; at += datablock_bytes)
        std::memcpy(patterns + row * lanes::pattern_bytes + at, from + row * span.pitch, datablock_bytes);
    }
  }
  return {patterns, rows == 1 ? 0 : lanes::pattern_bytes, lanes::pattern_bytes - 1};
}

lanes::Task VectorUnit::task_of(const Span& dst, const Span& a, const Span& b) {
  lanes::Task task = {dst.rows, dst.cols, {locate(dst, dst, true), dst.pitch}, rows_of(a, dst, 0)};
  task.b = &a == &b ? task.a : rows_of(b, dst, 1);
  const auto is_one_run = [&](const Span& span) {
    return span.period == 0 ? span.pitch == dst.cols * size_of(span.elem)
                            : span.period == 1 && span.pitch == 0;
  };
  if (is_one_run(dst) && is_one_run(a) && is_one_run(b)) task.cols *= std::exchange(task.rows, 1);
  effort.in_loops += dst.rows * dst.cols;
  return task;
}

bool VectorUnit::can_loop(std::initializer_list<const Span*> operands) const {
  return setup_.loops != nullptr &&
         std::ranges::all_of(operands, [](const Span* span) { return span->is_packed(); });
}

void VectorUnit::read(const Span& span, Int count, Values& values) {
  const Int size = size_of(span.elem);
  if (span.place == Span::Place::scalar) {
    std::fill_n(values.begin(), count, low_bits(span.address, 8 * size));
    return;
  }
  const std::uint8_t* const from = locate(span, span.part(0, 0, 1, count), false);
  for (Int lane = 0; lane < count; ++lane)
    values[lane] = load_bits(from + (span.address_of(0, lane) - span.address), size);
}

void VectorUnit::write(const Span& span, const Values& values) {
  std::uint8_t* const to = locate(span, span, true);
  for (Int lane = 0; lane < span.cols; ++lane)
    store_bits(to + lane * span.step_bytes(), size_of(span.elem), values[lane]);
  effort.by_definition += span.cols;
}

void VectorUnit::record(std::string_view op, const Span& dst, std::initializer_list<Span> sources) {
  constexpr Int logged_lanes = 8;
  if (setup_.log == nullptr || dst.plane != Plane::data) return;
  const auto text = [](const Span& span) {
    if (span.place == Span::Place::scalar) return value_text(span.elem, static_cast<Bits>(span.address));
    return span.place == Span::Place::registers ? std::string(span.name)
                                                : fmt::format("{}@{}", span.name, span.address);
  };
  std::vector<std::string> names;
  for (const Span& source : sources) {
    if (names.empty() || names.back() != text(source)) names.push_back(text(source));
  }
  const Span& first = *sources.begin();
  const bool is_mask = op.starts_with("vcmp");
  const Int count = is_mask ? first.cols : dst.cols;
  std::string line =
      fmt::format("  {:<16} x{:<3} {:<44} =", fmt::format("{}.{}", op, is_mask ? first.elem : dst.elem),
                  count, fmt::format("{} <- {}", text(dst), join(names)));
  for (Int lane = 0; lane < std::min(count, logged_lanes); ++lane)
    line += " " + (is_mask ? std::to_string(at(dst) >> lane & 1U) : value_text(dst.elem, at(dst, 0, lane)));
  (*setup_.log)(count > logged_lanes ? line + " ..." : line);
}

Bits VectorUnit::at(const Span& span, Int row, Int col) {
  if (span.place == Span::Place::scalar) return static_cast<Bits>(span.address);
  return load_bits(bytes_of(span.part(row, col, 1, 1)), size_of(span.elem));
}

bool VectorUnit::holds_anywhere(lanes::Comparison comparison, const Span& a, const Span& b) {
  const Setup watching = setup_;
  const lanes::Events met = events();
  setup_.log = nullptr;
  setup_.follows_marks = false;
  const Span mask = mask_for(a);
  compare(comparison, mask, a, b);
  setup_ = watching;
  events() = met;
  const std::uint8_t* const bits = bytes_of(mask);
  return std::accumulate(bits, bits + mask.rows * mask.cols, std::uint8_t{0}, std::bit_or<std::uint8_t>()) !=
         0;
}

lanes::Mark VectorUnit::mark_of(const Span& span) {
  if (!setup_.follows_marks || span.place == Span::Place::scalar || span.empty())
    return setup_.unbounded(span.shadow.mark);
  const lanes::Mark* const marks = locate(span.marks(), span, false);
  lanes::Mark highest = 0;
  const Int together = span.is_packed() && span.period == 0 ? span.cols : 1;
  for (Int row = 0; row < span.rows; ++row) {
    for (Int col = 0; col < span.cols; col += together) {
      const lanes::Mark* const first = marks + (span.address_of(row, col) - span.address);
      for (Int i = 0, bytes = together * size_of(span.elem); i < bytes; ++i)
        highest = std::max(highest, first[i]);
    }
  }
  return setup_.unbounded(highest);
}

Span VectorUnit::as_scalar(const Span& span) {
  const lanes::Mark mark = mark_of(span.part(0, 0, 1, 1));
  return Span::scalar(
      span.elem, at(span),
      setup_.follows_bounds() ? shadow_of(span.elem, mark, bounds_at(span)) : lanes::Shadow{mark});
}

lanes::Kinds VectorUnit::kinds(const Span& span) {
  if (span.empty()) return 0;
  if (can_loop({&span}) && span.period == 0 && size_of(span.elem) < 8) {
    const bool is_one_run = span.pitch == span.cols * size_of(span.elem);
    return setup_.loops->kinds({is_one_run ? 1 : span.rows,
                                is_one_run ? span.rows * span.cols : span.cols,
                                {},
                                rows_of(span, span, 0)},
                               span.elem);
  }
  lanes::Kinds found = 0;
  for (Int row = 0; row < span.rows; ++row) {
    for (Int col = 0; col < span.cols; ++col) found |= lanes::kind_of(span.elem, at(span, row, col));
  }
  return found;
}

void VectorUnit::move(Int to_address, Int from_address, Int bytes, lanes::Mark also) {
  std::memmove(ub_.write({to_address, bytes}), ub_.read({from_address, bytes}),
               static_cast<std::size_t>(bytes));
  effort.by_definition += 1;
  if (!setup_.follows_marks) return;
  lanes::Mark* const marks = ub_.marks();
  for (Int i = 0; i < bytes; ++i) marks[to_address + i] = std::max(marks[from_address + i], also);
  if (!setup_.has_bounds) return;
  for (const Plane end : ends_of_bounds)
    std::memmove(ub_.end(end) + to_address, ub_.end(end) + from_address, static_cast<std::size_t>(bytes));
  drop_split_forms({{}, Elem::u8, to_address, bytes},
                   also != 0 ? 0 : lanes::piece_of(to_address | from_address | bytes));
}

void VectorUnit::put(const Span& span, Int row, Int col, Bits value, lanes::Mark mark) {
  const Span element = span.part(row, col, 1, 1);
  store_bits(locate(element, element, true), size_of(span.elem), value);
  if (setup_.follows_marks) std::fill_n(locate(element.marks(), element, true), size_of(span.elem), mark);
}

void VectorUnit::put_row(const Span& row, const void* elements, lanes::Mark mark) {
  const Int bytes = row.cols * size_of(row.elem);
  std::memcpy(locate(row, row, true), elements, static_cast<std::size_t>(bytes));
  if (setup_.follows_marks) std::fill_n(locate(row.marks(), row, true), bytes, mark);
}

void VectorUnit::raise_marks(const Span& span, lanes::Mark mark) {
  if (mark == 0 || !setup_.follows_marks || span.empty()) return;
  if (span.place == Span::Place::ub)
    ub_.expect_marks({span.address, span.address_of(span.rows - 1, span.cols - 1) + size_of(span.elem)});
  map_on(lanes::Op::max, span.marks(), span.marks(), Span::scalar(span.elem, 0, {mark}).marks());
  if (setup_.has_bounds) drop_split_forms(span, 0);
}

}  // namespace tilesim::inline machine
