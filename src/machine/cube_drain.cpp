// The way out of L0C: ReLU, then a conversion or a quantisation, then an atomic add.
#include "machine/cube_unit.hpp"

namespace tilesim::inline machine {
namespace {

/// The fields of a word of quantisation.
struct Word {
  explicit Word(Bits bits)
      : scale(bits & 0xFFFFE000U), offset(sign_extend(bits >> 37U, 9)), is_signed((bits >> 46U & 1U) != 0) {}

  Bits scale;
  Int offset;
  bool is_signed;  ///< Whatever the destination's type.
};

/// Of the results of a conversion to a 16-bit float.
Assumptions leanings_of(lanes::Kinds results, bool saturates) {
  return leaning_on(Assumption::nan_bits, (results & lanes::kind::nan) != 0) |
         leaning_on(Assumption::float_mode, (results & lanes::kind::not_finite) != 0 && !saturates) |
         leaning_on(Assumption::drained_subnormals, (results & lanes::kind::subnormal) != 0);
}

lanes::Conversion conversion_to_code(Elem to, bool saturates) {
  return {.rounding = to == Elem::hif8 ? Rounding::ties_away : Rounding::ties_to_even,
          .saturates = saturates};
}

Bits quantised_float(Bits scaled, Elem to, bool saturates) {
  if (lanes::Arithmetic unit({}); is_coded(to))
    return lanes::convert(unit, Elem::f32, to, scaled, conversion_to_code(to, saturates));
  return lanes::Arithmetic({}).finish(to, tilesim::convert(f32_format, format_of(to), scaled).bits,
                                      saturates);
}

Bits quantised_byte(Bits scaled, const Word& word) {
  constexpr double most = 255;
  const double whole =
      f32_format.is_nan(scaled)
          ? 0
          : to_double(f32_format, round_to_whole(f32_format, scaled, Rounding::ties_to_even));
  const Int value = static_cast<Int>(std::clamp(whole, -most - 1, most)) + word.offset;
  return low_bits(word.is_signed ? std::clamp<Int>(value, -128, 127) : std::clamp<Int>(value, 0, 255), 8);
}

void add_element(Patches& patches, Int row, Int col) {
  const bool goes_on =
      !patches.empty() && patches.back().row == row && patches.back().col + patches.back().cols == col;
  goes_on ? void(++patches.back().cols) : patches.push_back({{row, col, 1, 1}});
}

/// The negative numbers lie from the sign bit on, and in f32 end at minus infinity.
void rectify(Elem elem, std::uint8_t* at, Int count) {
  const std::uint32_t last = elem == Elem::f32 ? 0xFF800000U : 0xFFFFFFFFU;
  for (std::uint8_t* const end = at + 4 * count; at != end; at += 4) {
    const auto x = load_as<std::uint32_t>(at);
    store_as(at, x >= 0x80000000U && x <= last ? 0U : x);
  }
}

/// Each step that rounds may be a step off.
lanes::Interval bound_quantised(Elem from, Elem to, lanes::Interval x, const Word& word, bool saturates) {
  const auto at_ends = [](lanes::Interval ends, const auto& compute) {
    const Rounded low = compute(ends.low);
    const Rounded high = compute(ends.high);
    return lanes::stepped(f32_format,
                          hull(Elem::f32, lanes::Interval{low.bits, low.bits}, {high.bits, high.bits}),
                          low.inexact || !ends.is_point() ? 1 : 0);
  };
  if (from != Elem::f32)
    x = at_ends(x, [](Bits end) { return float_from_integer(f32_format, sign_extend(end, 32)); });
  const lanes::Interval y =
      closed(Elem::f32, at_ends(x, [&](Bits end) { return multiply(f32_format, end, word.scale); }));
  if (is_nan(Elem::f32, y.low)) return lanes::unbounded(to);
  if (is_coded(to)) return lanes::bound(conversion_to_code(to, saturates), Elem::f32, to, y);
  if (is_float(to))
    return closed(
        to, lanes::Interval{quantised_float(y.low, to, saturates), quantised_float(y.high, to, saturates)});
  return closed(to, lanes::Interval{quantised_byte(y.low, word), quantised_byte(y.high, word)});
}

}  // namespace

void CubeUnit::verify_word(Bits word, const Model& model) {
  const Bits scale = Word(word).scale;
  require(f32_format.is_finite(scale) && !f32_format.is_subnormal(scale), Id::illegal_operand,
          "the scale in the word of quantisation {:#x} must not be subnormal, infinite or NaN", word);
  require(model.has(Trait::joined_cores) || (word >> 36U & 1U) == 0, Id::unsupported,
          "the word of quantisation {:#x} asks for a shift with bit 36, which is not modelled", word);
}

/// From `first_` to `second_`.
Assumptions CubeUnit::convert_plainly() {
  const Elem from = first_.matrix.elem;
  const Elem to = second_.matrix.elem;
  if (from == to) return std::swap(first_.bytes, second_.bytes), Assumptions();
  const lanes::Conversion conversion = {.saturates = setup().model.saturate};
  if (const lanes::ConvertLoop loop =
          setup().loops == nullptr ? nullptr : setup().loops->find_convert(from, to)) {
    loop({1, first_.count(), second_.rows(), first_.rows()}, conversion, 0);
  } else {
    lanes::Arithmetic unit({});
    for (Int i = 0; i < first_.count(); ++i)
      store_bits(second_.data() + i * size_of(to), size_of(to),
                 lanes::convert(unit, from, to, load_bits(first_.data() + 4 * i, 4), conversion));
  }
  return leanings_of(kinds(second_), conversion.saturates);
}

/// Likewise.
Assumptions CubeUnit::quantise(const Drain& drain) {
  const Elem to = second_.matrix.elem;
  const Int cols = first_.matrix.cols();
  if (drain.words) {
    gather(third_, *drain.words);
    third_.blank(undefined_in(*drain.words));
    for (Int col = 0; col < cols; ++col) verify_word(load_bits(third_.data() + 8 * col, 8), setup().model);
  }
  bool is_special = false;
  inexact_.clear();
  for (Int row = 0, i = 0; row < first_.matrix.rows(); ++row) {
    for (Int col = 0; col < cols; ++col, ++i) {
      const Word word(drain.words ? load_bits(third_.data() + 8 * col, 8) : drain.word.value_or(0));
      const Bits bits = load_bits(first_.data() + 4 * i, 4);
      const Rounded x = first_.matrix.elem == Elem::f32
                            ? Rounded{bits}
                            : float_from_integer(f32_format, sign_extend(bits, 32));
      const Rounded y = tilesim::multiply(f32_format, x.bits, word.scale);
      if (x.inexact || y.inexact) add_element(inexact_, row, col);
      is_special |= is_integer(to) && (word.offset < 0 || f32_format.is_nan(y.bits));
      store_bits(second_.data() + i * size_of(to), size_of(to),
                 is_integer(to) ? quantised_byte(y.bits, word)
                                : quantised_float(y.bits, to, setup().model.saturate));
    }
  }
  vector_unit_.effort.by_definition += 2 * first_.count();
  if (is_coded(to)) return leaning_on(Assumption::drained_codes, true);
  return is_float(to) ? leanings_of(kinds(second_), setup().model.saturate)
                      : leaning_on(Assumption::quantised_specials, is_special);
}

/// Adds what the destination holds to `second_`.
Assumptions CubeUnit::add_to(const Region& to, const Patches& blanks) {
  const Elem elem = to.matrix.elem;
  const Int size = size_of(elem);
  gather(first_, to);
  first_.blank(blanks);
  lanes::Arithmetic adder(
      {.saturates = setup().model.saturate, .watched = lanes::event::inexact | lanes::event::overflow});
  if (const lanes::MapLoop loop =
          setup().loops == nullptr ? nullptr : setup().loops->find_map(lanes::Op::add, elem)) {
    adder.events = loop({1, first_.count(), second_.rows(), first_.rows(), second_.rows()}, adder.mode);
  } else {
    for (Int at = 0; at < first_.count() * size; at += size)
      store_bits(second_.data() + at, size,
                 adder.add(elem, load_bits(first_.data() + at, size), load_bits(second_.data() + at, size)));
  }
  return leaning_on(Assumption::atomic_add, adder.events != 0);
}

/// Leaves the results in `second_`. It takes the elements in `blanks` for zeros.
Assumptions CubeUnit::convert(const Region& to, const Region& from, const Drain& drain,
                              const Patches& blanks) {
  gather(first_, from);
  first_.blank(blanks);
  second_.shape(dense_matrix(to.matrix.elem, to.matrix.rows(), to.matrix.cols()));
  Assumptions leaned;
  if (drain.has_relu) {
    if (from.matrix.elem == Elem::f32)
      leaned |= leaning_on(Assumption::relu_of_specials,
                           (kinds(first_) & (lanes::kind::nan | lanes::kind::negative_zero)) != 0);
    rectify(from.matrix.elem, first_.data(), first_.count());
  }
  leaned |= drain.word || drain.words ? quantise(drain) : convert_plainly();
  return drain.adds ? leaned | add_to(to, blanks) : leaned;
}

Patches CubeUnit::bound_drain(const Region& to, const Region& from, const Drain& drain) {
  const Elem elem = to.matrix.elem;
  const Int cols = to.matrix.cols();
  const bool saturates = setup().model.saturate;
  const bool quantises = drain.word || drain.words;
  gather(source_ends_, from);
  const Int count = source_ends_.low.count();
  const lanes::Interval any = lanes::unbounded(from.matrix.elem);
  std::vector<Int> unbounded;
  for (Int i = 0; i < count; ++i) {
    if (source_ends_.at(i) == any) unbounded.push_back(i);
  }
  for (Scratch Ends::*const end : {&Ends::low, &Ends::high}) {
    if (drain.has_relu) rectify(from.matrix.elem, (source_ends_.*end).data(), count);
    second_.shape(dense_matrix(elem, to.matrix.rows(), cols));
    if (!quantises) first_ = source_ends_.*end, convert_plainly();
    ends_.*end = second_;
  }
  if (quantises) {
    vector_unit_.premises.insert(premise::quantisation);
    if (drain.words) gather(third_, *drain.words);
    for (Int i = 0; i < count; ++i) {
      const Word word(drain.words ? load_bits(third_.data() + 8 * (i % cols), 8) : drain.word.value_or(0));
      ends_.set(i, bound_quantised(from.matrix.elem, elem, source_ends_.at(i), word, saturates));
    }
  }
  for (const Patch words :
       drain.words ? marks_in(memories_.of(*drain.words), drain.words->matrix) : Patches()) {
    for (Int i = 0; i < to.matrix.rows() * words.cols; ++i)
      unbounded.push_back(i / words.cols * cols + words.col + i % words.cols);
  }
  for (const Int i : unbounded) ends_.set(i, lanes::unbounded(elem));

  Patches unordered;
  for (Int i = 0; drain.adds && i < count; ++i) {
    const lanes::Interval sum =
        vector_unit_.bound_atomic(lanes::Op::add, elem, memories_.global.buffers[to.buffer],
                                  to.matrix.at(i / cols, i % cols), ends_.at(i));
    ends_.set(i, sum);
    if (is_float(elem) && !sum.is_point()) add_element(unordered, i / cols, i % cols);
  }
  return unordered;
}

Met CubeUnit::drain(const Region& to, const Region& from, const Drain& drain) {
  if (to.matrix.empty()) return {};
  if (!drain.has_relu && !drain.word && !drain.words && !drain.adds && to.matrix.elem == from.matrix.elem)
    return copy(to, from), Met();
  const Patches unordered = setup().follows_bounds() ? bound_drain(to, from, drain) : Patches();
  inexact_.clear();
  // Undefined elements are converted like the others, but what they meet is no finding.
  const Patches undefined = undefined_in(to);
  const Assumptions of_defined = undefined.empty() ? Assumptions() : convert(to, from, drain, undefined);
  const Assumptions of_all = convert(to, from, drain, {});
  copy_elements(bytes_of(to), to.matrix, second_.data(), second_.matrix);
  vector_unit_.effort.in_loops += 16 * second_.count();
  if (setup().follows_marks) {
    Memory& memory = memories_.of(to);
    if (!drain.adds) set_mark(memory, to.matrix, 0);
    for (const Patches* const patches : std::array<const Patches*, 2>{&inexact_, &unordered}) {
      for (const Patch patch : *patches) set_mark(memory, to.matrix.part(patch), setup().mark);
    }
    if (drain.words) pass_marks(to, *drain.words, Reach::column);
    pass_marks(to, from, Reach::element);
    unmark(to, undefined);
    if (setup().has_bounds) put_bounds(to);
  }
  record(drain.adds ? "drain.add" : "drain", to, {&from});
  return {undefined.empty() ? of_all : of_defined};
}

}  // namespace tilesim::inline machine
