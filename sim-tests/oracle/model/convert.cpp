// TCVT.
#include <cmath>

#include "oracle/model/models.hpp"

namespace oracle::model::convert {

/// Wide enough for every 64-bit integer.
long double exact_value(Type type, Bits bits) {
  if (type == Type::i64) return static_cast<long double>(static_cast<std::int64_t>(bits));
  return value_of(type, bits);
}

Ties rounding_of(const std::string& mode, Type from, Type to) {
  if (mode == "ROUND") return Ties::away;
  if (mode == "FLOOR") return Ties::floor;
  if (mode == "CEIL") return Ties::ceil;
  if (mode == "ODD" && from == Type::f32 && to == Type::f16) return Ties::odd;
  const bool none = mode == "NONE" || mode == "ODD";
  return mode == "TRUNC" || (none && !is_float(to)) ? Ties::trunc : Ties::to_even;
}

Bits to_integer(Type from, Type to, Bits bits, Ties ties, bool clamp) {
  long double value = exact_value(from, bits);
  if (std::isnan(value)) return 0;
  if (is_float(from)) value = whole(static_cast<double>(value), ties);
  if (clamp || std::isinf(value) || (from == Type::i16 && to == Type::u32)) {
    if (value >= exact_value(to, highest(to))) return highest(to);
    if (value <= exact_value(to, lowest(to))) return lowest(to);
  }
  const auto magnitude = static_cast<Bits>(std::fmod(std::fabs(value), 0x1p64L));
  return (value < 0 ? 0 - magnitude : magnitude) & all_ones(to);
}

Bits saturated(Type type, Bits bits) {
  const Bits magnitude = bits & ~sign_bit(type);
  return magnitude > highest(type) ? 0 : magnitude == highest(type) ? bits - 1 : bits;
}

bool is_one_of_the_six(Type from, Type to) {
  return (to == Type::i16 && has(kFloats | kI32, from)) || (from == Type::f16 && has(kBytes, to)) ||
         (from == Type::i64 && to == Type::i32);
}

struct Conversion {
  Conversion(Machine& target, const Instruction& given) : machine(target), instruction(given) {}

  Machine& machine;
  const Instruction& instruction;
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const Tile* tmp = instruction.tmp();
  Type from = src.type;
  Type to = dst.type;
  Ties ties = rounding_of(instruction.attribute("rmode", "RINT"), from, to);
  bool on = instruction.is("satmode", "ON");
  bool clamp = on || (machine.a2a3_device() && tmp == nullptr && !is_one_of_the_six(from, to));
  bool detour = !on && !machine.manual &&
                ((is_float(from) && to == Type::i16) || (from == Type::f16 && to == Type::i8)) &&
                (machine.profile.a2a3 ? tmp != nullptr : is_flat(src, dst));
  int lanes = std::min(machine.lanes(from), machine.lanes(to));

  Bits first_step(Bits bits) const {
    const bool a2a3 = machine.profile.a2a3;
    return to_integer(from, a2a3 || to == Type::i16 ? Type::i32 : Type::i16, bits, ties, a2a3);
  }

  Bits to_float(Bits bits) const {
    if (from == Type::f32 && to == Type::f32) {
      const Bits rounded = bits_of(to, whole(value_of(from, bits), ties));
      if (!machine.profile.a2a3 || rounded != sign_bit(to)) return rounded;
      return machine.manual ? kOpen : 0;
    }
    const double value = sticky(exact_value(from, bits));
    const Bits rounded = bits_of(to, value, from == Type::i32 && to == Type::f16 ? Ties::to_even : ties);
    if (machine.manual && rounded != bits_of(to, value, ties)) return kOpen;
    if (to == Type::f32) return rounded;
    if (from == Type::bf16) return on ? saturated(to, rounded) : rounded;
    // The manual passes the stated setting on, where the device obeys the float mode.
    if (machine.manual && on != machine.saturate && saturated(to, rounded) != rounded) return kOpen;
    return machine.saturate ? saturated(to, rounded) : rounded;
  }

  Bits convert(Bits bits) const {
    if (is_float(to)) return to_float(bits);
    return detour ? first_step(bits) & all_ones(to) : to_integer(from, to, bits, ties, clamp);
  }

  void leave_traces_in_tmp(Lanes wide, int r, int k) const {
    for (Bits& bits : wide) bits = first_step(bits);
    if (from == Type::f32) {
      const int offset = std::ssize(wide) == lanes ? 256 * (k % 255) : r % 255 * src.pitch();
      return machine.write_lanes(tmp->address + offset, 4, wide);
    }
    for (int first = 0; first < std::ssize(wide); first += 64) {
      Lanes piece(wide.begin() + first, wide.begin() + std::min<long>(first + 64, std::ssize(wide)));
      machine.write_lanes(tmp->address, 4, piece);
      if (to != Type::i8) continue;
      for (Bits& bits : piece) bits &= 255;
      machine.write_lanes(tmp->address, 2, piece);
      for (Bits& bits : piece) bits = bits_of(Type::f16, static_cast<double>(bits));
      machine.write_lanes(tmp->address + 128, 2, piece);
    }
  }

  void chunk(int r, int k) const {
    Lanes values;
    for (int c = k * lanes; c < std::min(dst.valid_cols, (k + 1) * lanes); ++c)
      values.push_back(machine.get(src, r, c));
    if (detour && machine.profile.a2a3) leave_traces_in_tmp(values, r, k);
    for (int i = 0; i < std::ssize(values); ++i) machine.set(dst, r, k * lanes + i, convert(values[i]));
  }
};

/// Whether the full chunks of some row land on a partial chunk that a2a3 has yet to read.
bool spoils_a_tail(const Conversion& cvt) {
  const int tail = cvt.dst.valid_cols % cvt.lanes;
  const int full = cvt.dst.valid_cols - tail;
  for (int r = 0; tail > 0 && full > 0 && r < cvt.dst.valid_rows; ++r) {
    const Span written{cvt.dst.at(r, 0), full * size_of(cvt.to)};
    for (int earlier = 0; earlier < r; ++earlier) {
      if (written.overlaps({cvt.src.at(earlier, full), tail * size_of(cvt.from)})) return true;
    }
  }
  return false;
}

bool check(const Conversion& cvt) {
  Machine& machine = cvt.machine;
  const bool listed = has(conversions_from(machine.profile, cvt.from), cvt.to);
  const bool ragged = cvt.dst.valid_cols % cvt.lanes != 0;
  Rules rules = elementwise_shapes(machine, cvt.instruction, Like::tcvt);
  rules.require_type(cvt.from);
  rules.require_type(cvt.to);
  rules.require(listed || machine.a2a3_device());
  rules.refuse_if(machine.is_kirin() && listed && (cvt.from == Type::i64 || cvt.to == Type::i64));
  const bool long_stride = machine.profile.a2a3 && ragged && cvt.dst.valid_rows > 1 &&
                           std::max(cvt.src.pitch(), cvt.dst.pitch()) >= 8192;
  rules.refuse_quirk_if(long_stride);
  rules.unspecified_if(long_stride && !listed);
  rules.refuse_quirk_if(machine.is_dev() && size_of(cvt.from) == 4 && size_of(cvt.to) == 1 && ragged &&
                        !is_flat(cvt.src, cvt.dst));
  return rules.enforce(cvt.dst.empty()) && listed;
}

}  // namespace oracle::model::convert

namespace oracle::model {

TypeSet conversions_from(const Profile& profile, Type from) {
  const TypeSet on_registers = profile.a2a3 ? 0 : ~0U;
  switch (from) {
    case Type::f32: return kBase | kI64 | (profile.has_bf16 ? kBf16 : 0);
    case Type::f16: return kF32 | kI32 | kI16 | kBytes;
    case Type::bf16: return profile.has_bf16 ? kF32 | kI32 | (kF16 & on_registers) : 0;
    case Type::i64: return kF32 | kI32;
    case Type::i32: return kF32 | kI16 | kI64 | (profile.a2a3 ? kF16 : kU16 | kU8);
    case Type::u32: return (kI16 | kU16 | kU8) & on_registers;
    case Type::i16: return kFloats | ((kI32 | kU32 | kU8) & on_registers);
    case Type::i8: return kF16 | ((kI32 | kI16) & on_registers);
    case Type::u8: return kF16 | (kU16 & on_registers);
    case Type::u16:
    case Type::u64: break;
  }
  return 0;
}

void tcvt(Machine& machine, const Instruction& instruction) {
  const convert::Conversion cvt(machine, instruction);
  if (!convert::check(cvt)) return;
  const int rows = cvt.dst.valid_rows;
  const int full = cvt.dst.valid_cols / cvt.lanes;
  const bool ragged = cvt.dst.valid_cols % cvt.lanes != 0;
  const bool tails_last = machine.a2a3_device();
  for (int r = 0; r < rows; ++r) {
    for (int k = 0; k < full + (ragged && !tails_last); ++k) cvt.chunk(r, k);
  }
  for (int r = 0; ragged && tails_last && r < rows; ++r) cvt.chunk(r, full);
  if (machine.profile.a2a3 && cvt.src.address == cvt.dst.address) {
    machine.hazard = convert::spoils_a_tail(cvt);
    if (tails_last && ragged && full > 0 && rows > 1) machine.expect("operand-overlap", machine.hazard);
  }
}

}  // namespace oracle::model
