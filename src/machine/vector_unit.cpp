#include "machine/vector_unit.hpp"

#include "base/text.hpp"
#include "numeric/floats.hpp"
#include "numeric/number_text.hpp"

namespace tilesim {
namespace {

constexpr Int logged_lanes = 8;

std::string operand_text(const Lanes& lanes) {
  return lanes.in_register ? std::string(lanes.name) : fmt::format("{}@{}", lanes.name, lanes.address);
}

template <typename Text>
std::string log_line(std::string_view op, Elem elem, Int count, const std::string& operands, Int results,
                     const Text& lane_text) {
  std::string line = fmt::format("  {:<16} x{:<3} {:<44} =", fmt::format("{}.{}", op, elem), count, operands);
  for (Int lane = 0; lane < std::min(results, logged_lanes); ++lane) line += " " + lane_text(lane);
  return results > logged_lanes ? line + " ..." : line;
}

/// Gives the loop the commonest types as constants, which makes it several times faster.
template <typename Loop>
void with_constant(Elem elem, const Loop& loop) {
  if (elem == Elem::f32) return loop(std::integral_constant<Elem, Elem::f32>());
  if (elem == Elem::f16) return loop(std::integral_constant<Elem, Elem::f16>());
  if (elem == Elem::i32) return loop(std::integral_constant<Elem, Elem::i32>());
  loop(elem);
}

/// Packed lanes get their step as a constant, so that the compiler can vectorise the loop.
template <typename T, typename Loop>
void with_step(const Lanes& lanes, const Loop& loop) {
  lanes.stride_bytes == 0 ? loop(lanes.count, std::integral_constant<Int, sizeof(T)>())
                          : loop(lanes.count, lanes.stride_bytes);
}

template <typename T>
void gather(const std::uint8_t* from, const Lanes& lanes, VectorUnit::Values& values) {
  with_step<T>(lanes, [&](Int count, auto step) {
    for (Int lane = 0; lane < count; ++lane) values[lane] = load_as<T>(from + lane * step);
  });
}

template <typename T>
void scatter(std::uint8_t* to, const Lanes& lanes, const VectorUnit::Values& values) {
  with_step<T>(lanes, [to, from = values.data()](Int count, auto step) {
    for (Int lane = 0; lane < count; ++lane) store_as(to + lane * step, static_cast<T>(from[lane]));
  });
}

}  // namespace

VectorUnit::Values VectorUnit::read(const Lanes& lanes) const {
  const std::uint8_t* from = lanes.in_register ? &registers_[lanes.address] : ub_.read(lanes.bytes());
  Values values;
  switch (size_of(lanes.elem)) {
    case 1: gather<std::uint8_t>(from, lanes, values); break;
    case 2: gather<std::uint16_t>(from, lanes, values); break;
    default: gather<std::uint32_t>(from, lanes, values);
  }
  return values;
}

void VectorUnit::write(const Lanes& lanes, const Values& values) {
  std::uint8_t* to = lanes.in_register ? &registers_[lanes.address] : ub_.write(lanes.bytes());
  switch (size_of(lanes.elem)) {
    case 1: return scatter<std::uint8_t>(to, lanes, values);
    case 2: return scatter<std::uint16_t>(to, lanes, values);
    default: return scatter<std::uint32_t>(to, lanes, values);
  }
}

void VectorUnit::record(std::string_view op, const Lanes& dst, std::initializer_list<Lanes> sources) const {
  if (log_ == nullptr) return;
  std::vector<std::string> names;
  for (const Lanes& source : sources) names.push_back(operand_text(source));
  const Values values = read(dst);
  (*log_)(log_line(op, dst.elem, dst.count, operand_text(dst) + (names.empty() ? "" : " <- " + join(names)),
                   dst.count, [&](Int lane) { return value_text(dst.elem, values[lane]); }));
}

void VectorUnit::vdup(const Lanes& dst, Bits value) {
  Values values;
  values.fill(static_cast<std::uint32_t>(value));
  write(dst, values);
  record(dst.in_register ? "vdup" : "vector_dup", dst, {});
}

void VectorUnit::vcopy(const Lanes& dst, const Lanes& src) {
  write(dst, read(src));
  record(dst.in_register == src.in_register ? "vcopy" : dst.in_register ? "vlds" : "vsts", dst, {src});
}

void VectorUnit::vadds(const Lanes& dst, const Lanes& src, Bits scalar) {
  Values values = read(src);
  with_constant(dst.elem, [&](auto elem) {
    for (Int lane = 0; lane < dst.count; ++lane)
      values[lane] = static_cast<std::uint32_t>(arithmetic_.add(elem, values[lane], scalar));
  });
  write(dst, values);
  record("vadds", dst, {src});
}

template <bool or_equal>
Mask VectorUnit::compare(std::string_view op, Direction direction, const Lanes& a, const Lanes& b) {
  const Values left = read(a);
  const Values right = read(b);
  Mask mask{};
  with_constant(a.elem, [&](auto elem) {
    for (Int lane = 0; lane < a.count; ++lane) {
      mask[lane] = or_equal ? arithmetic_.holds(direction, elem, left[lane], right[lane])
                            : arithmetic_.beats(direction, elem, left[lane], right[lane]);
    }
  });
  if (log_ != nullptr) {
    (*log_)(log_line(op, a.elem, a.count, fmt::format("mask <- {}, {}", operand_text(a), operand_text(b)),
                     a.count, [&](Int lane) { return std::string(mask[lane] ? "1" : "0"); }));
  }
  return mask;
}

Mask VectorUnit::vcmp_beats(Direction direction, const Lanes& a, const Lanes& b) {
  return compare<false>(direction == Direction::max ? "vcmp_gt" : "vcmp_lt", direction, a, b);
}

Mask VectorUnit::vcmp_holds(Direction direction, const Lanes& a, const Lanes& b) {
  return compare<true>(direction == Direction::max ? "vcmp_ge" : "vcmp_le", direction, a, b);
}

void VectorUnit::vsel(const Lanes& dst, const Mask& mask, const Lanes& if_set, const Lanes& if_clear) {
  const Values chosen = read(if_set);
  Values values = read(if_clear);
  for (Int lane = 0; lane < dst.count; ++lane)
    values[lane] ^= (values[lane] ^ chosen[lane]) * static_cast<std::uint32_t>(mask[lane]);
  write(dst, values);
  record("vsel", dst, {if_set, if_clear});
}

void VectorUnit::vextreme(Direction direction, const Lanes& dst, const Lanes& a, const Lanes& b) {
  Values values = read(a);
  const Values others = read(b);
  for (Int lane = 0; lane < dst.count; ++lane) {
    values[lane] =
        static_cast<std::uint32_t>(arithmetic_.extreme(direction, dst.elem, values[lane], others[lane]));
  }
  write(dst, values);
  record(direction == Direction::max ? "vmax" : "vmin", dst, {a, b});
}

void VectorUnit::vconv(const Lanes& dst, const Lanes& src) {
  const bool to_float = dst.elem == Elem::f16;
  Values values = read(src);
  for (Int lane = 0; lane < dst.count; ++lane) {
    const auto bits = static_cast<std::uint16_t>(values[lane]);
    values[lane] =
        to_float ? s16_to_f16(static_cast<std::int16_t>(bits)) : static_cast<std::uint32_t>(f16_to_s32(bits));
  }
  write(dst, values);
  record(to_float ? "vconv_s16" : "vconv_f16", dst, {src});
}

Pick VectorUnit::vreduce(Direction direction, const Lanes& src) {
  const Values values = read(src);
  const Pick pick = arithmetic_.reduce(direction, src.elem, std::span(values).first(src.count));
  if (log_ != nullptr) {
    (*log_)(log_line(
        direction == Direction::max ? "vcmax" : "vcmin", src.elem, src.count, operand_text(src), 1,
        [&](Int) { return fmt::format("{} in lane {}", value_text(src.elem, pick.value), pick.lane); }));
  }
  return pick;
}

}  // namespace tilesim
