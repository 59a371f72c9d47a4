// The words in which verifiers state their rules.
#pragma once

#include "isa/cpp_call.hpp"
#include "isa/instruction.hpp"
#include "isa/ptoas.hpp"
#include "isa/standalone.hpp"

namespace tilesim::isa {

/// A rule of the device: breaking it is `illegal-operand`.
template <typename... Args>
void rule(const Call& call, bool holds, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) [[unlikely]] {
    fail(Id::illegal_operand,
         fmt::format("{}: {}", call.name(), fmt::format(message, std::forward<Args>(args)...)));
  }
}

/// What the vendor compiles, but whose result is not known: `unsupported`.
template <typename... Args>
void refuse_if(const Call& call, bool applies, fmt::format_string<Args...> what, Args&&... args) {
  if (applies) [[unlikely]] {
    fail(Id::unsupported,
         fmt::format("{} {} is not modelled on {}", call.name(),
                     fmt::format(what, std::forward<Args>(args)...), call.model.profile->name));
  }
}

/// The same, where there is a way round.
[[noreturn]] void refuse(const Call& call, const std::string& what, std::string way_round);

// The sets in which the tables give their types.
inline constexpr ElemSet float_elems = {Elem::f16, Elem::f32};
inline constexpr ElemSet base_elems = {Elem::i16, Elem::i32, Elem::f16, Elem::f32};
inline constexpr ElemSet narrow_elems = {Elem::i8, Elem::u8};
inline constexpr ElemSet short_elems = {Elem::i16, Elem::u16};
inline constexpr ElemSet word_elems = {Elem::i32, Elem::u32};
inline constexpr ElemSet integer_elems = narrow_elems | short_elems | word_elems;
inline constexpr ElemSet wider_elems = vector_elems.without(Elem::i8).without(Elem::u8);

/// The types of one row of a family.
struct TypesByUnit {
  ElemSet a2a3;
  ElemSet others;
  ElemSet refused_on_a2a3 = {};
  ElemSet refused_on_others = {};

  /// Leaves out bf16 where the chip lacks it. a5 may compile 64-bit integers wherever it takes i32.
  [[nodiscard]] Types on(const Model& model) const;
};

/// The tile has one of the instruction's types.
void require_type(const Call& call, const Tile& tile);
void require_same_type(const Call& call, const Tile& a, const Tile& b);
void require_same_size(const Call& call, const Tile& a, const Tile& b);
void require_nd(const Call& call, const Tile& tile);
void refuse_unless_nd(const Call& call, const Tile& tile);
void refuse_if_boxed(const Call& call, const Tile& tile);
/// For a footprint, since only that sees the addresses.
void refuse_overlap(const Call& call, const Tile& a, const Tile& b);
/// A scalar of this type can be an element of the other.
void require_element(const Call& call, Elem scalar, Elem elem);

enum class Axes : std::uint8_t { rows, cols, both };

/// `other` should have the valid extents of `main`, over whose region the instruction runs. Two static ones
/// that differ are illegal; otherwise only debug builds check, so that is `shape-mismatch`. An empty region
/// is exempt.
void expect_same_extents(const Call& call, const Reporter& report, const Tile& main, const Tile& other,
                         Axes axes = Axes::both);
/// `outcome` says what the device does instead.
void report_shape_mismatch(
    const Call& call, const Reporter& report, const Tile& main, const Tile& other,
    std::string_view outcome = "the device carries on, past a valid region if need be");
/// For an instruction that a mismatch keeps from doing anything.
inline constexpr std::string_view nothing_is_written =
    "on this chip nothing is written then, so dst keeps its bytes";
/// Several loops of the vendor's run wild on rows of no columns.
void refuse_rows_without_columns(const Call& call, const Tile& tile);

void warn_of_coded_pad(const Call& call, const Reporter& report, const Tile& tile);

inline bool has_same_region(const Tile& a, const Tile& b) {
  return a.valid_rows == b.valid_rows && a.valid_cols == b.valid_cols;
}

/// a2a3 copies whole datablocks, where the other profiles and the manual stop at the last element.
inline Int copied_bytes(const Call& call, Int bytes) {
  return call.model.runs_in_memory() ? up32(bytes) : bytes;
}

/// The lanes that lie on these bytes of a tile.
inline Span span_of(const Tile& tile, const Strided& bytes) {
  return {tile.role, tile.elem(), bytes.start, bytes.bytes / tile.elem_bytes(), bytes.count, bytes.pitch};
}

inline Strided bytes_of(const Span& span) {
  return {span.address, span.cols * size_of(span.elem), span.rows, span.pitch};
}

inline Span number(float value) { return Span::scalar(Elem::f32, std::bit_cast<std::uint32_t>(value)); }

inline bool is_index_type(Elem elem, Int bytes) { return is_integer(elem) && size_of(elem) == bytes; }

// The quirks that several families have.
inline constexpr std::string_view copies_whole_blocks =
    "On a2a3, it writes past the valid columns: to the end of a 32-byte block, or of the row. Bytes that are "
    "copied onto themselves do not count.";
inline constexpr std::string_view writes_byte_pairs =
    "On a2a3, it writes one more byte after an 8-bit row of odd length.";
inline constexpr std::string_view fills_one_run =
    "On a2a3, it ignores the gaps between rows if the valid width is a constant. It writes as many elements "
    "as are valid, in one run from the start of the tile.";
inline constexpr std::string_view follows_its_steps =
    "The result for NaN, signed zeros and saturation depends on the order of the device's steps.";

/// For a departure from the manual that needs no second run.
void report_quirk(const Call& call, const Reporter& report, std::string_view what, Notes notes);

}  // namespace tilesim::isa
