// The float ops of the arith dialect. The scalar unit is taken to follow IEEE.
#include "base/text.hpp"
#include "interp/interpreter.hpp"
#include "interp/op_table.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::interp {
namespace floats {
namespace {

FloatFormat format_in(const Interpreter& in, const Node& node, Slot slot) {
  const ir::Type& type = in.type(slot);
  require(type.kind == ir::Kind::number && is_float(type.elem), Id::illegal_operand, "{} takes floats",
          node.op->name);
  require(type.elem == Elem::f32 || type.elem == Elem::f16, Id::unsupported, "{} of {} is not modelled",
          node.op->name, type.elem);
  return format_of(type.elem);
}

void require_like(const Interpreter& in, const Node& node, Slot other) {
  require(agree(in.type(node.operands[0]), in.type(other)), Id::syntax, "the types of {} must be alike",
          node.op->name);
}

void set_result(Interpreter& in, const Node& node, FloatFormat format, Rounded result) {
  in.values[node.results[0]] = Scalar(result.bits);
  const std::string_view fact = describe(Assumption::scalar_floats);
  const bool is_plain = !result.inexact && format.is_finite(result.bits) && !format.is_subnormal(result.bits);
  if (is_plain || !in.is_real() || !in.model().is_device() ||
      in.reporter(node).has_made(Id::assumed_behaviour, fact))
    return;
  in.reporter(node).note(Id::assumed_behaviour,
                         fmt::format("the result of {} assumes that {}", node.op->name, fact), {}, fact);
}

template <Rounded (*compute)(FloatFormat, Bits, Bits)>
void binary(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 2, 1);
  const FloatFormat format = format_in(in, node, node.operands[0]);
  for (const Slot other : {node.operands[1], node.results[0]}) require_like(in, node, other);
  const Scalar a = in.scalar(node.operands[0]);
  const Scalar b = in.scalar(node.operands[1]);
  in.values[node.results[0]] = Scalar();
  if (a && b) set_result(in, node, format, compute(format, *a, *b));
}

Rounded subtract(FloatFormat format, Bits a, Bits b) { return add(format, a, b ^ format.sign()); }

void negate(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  const FloatFormat format = format_in(in, node, node.operands[0]);
  require_like(in, node, node.results[0]);
  const Scalar x = in.scalar(node.operands[0]);
  in.values[node.results[0]] = x ? Scalar(*x ^ format.sign()) : Scalar();
}

template <bool widens>
void resize(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  const FloatFormat from = format_in(in, node, node.operands[0]);
  const FloatFormat to = format_in(in, node, node.results[0]);
  require(widens ? to.sign() > from.sign() : to.sign() < from.sign(), Id::syntax,
          "the result of {} must be {} than its operand", node.op->name, widens ? "wider" : "narrower");
  in.values[node.results[0]] = Scalar();
  if (const Scalar x = in.scalar(node.operands[0])) set_result(in, node, to, convert(from, to, *x));
}

void compare(Interpreter& in, const Node& node) {
  // In the order of their numbers in the generic form. Each holds for less, equal, greater and unordered as
  // the bits of its answer say, from the lowest.
  static const std::vector<std::string> predicates =
      split("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true", ' ');
  constexpr std::array<unsigned, 16> answers = {0, 2, 4, 6, 1, 3, 5, 7, 10, 12, 14, 9, 11, 13, 8, 15};
  Interpreter::expect(node, 2, 1);
  const FloatFormat format = format_in(in, node, node.operands[0]);
  require_like(in, node, node.operands[1]);
  require(in.type(node.results[0]).kind == ir::Kind::boolean, Id::syntax, "the result of {} is an i1",
          node.op->name);
  const unsigned answer = answers[predicate_of(node, predicates)];
  const Scalar a = in.scalar(node.operands[0]);
  const Scalar b = in.scalar(node.operands[1]);
  in.values[node.results[0]] = Scalar();
  if (!a || !b) return;
  const Int lead = format.key(*a) - format.key(*b);
  const unsigned relation = format.is_nan(*a) || format.is_nan(*b) ? 3 : lead < 0 ? 0 : lead == 0 ? 1 : 2;
  in.values[node.results[0]] = Scalar(answer >> relation & 1U);
}

}  // namespace
}  // namespace floats

Handlers float_ops() {
  return {{"arith.addf", floats::binary<add>},      {"arith.subf", floats::binary<floats::subtract>},
          {"arith.mulf", floats::binary<multiply>}, {"arith.divf", floats::binary<divide>},
          {"arith.negf", floats::negate},           {"arith.extf", floats::resize<true>},
          {"arith.truncf", floats::resize<false>},  {"arith.cmpf", floats::compare}};
}

}  // namespace tilesim::interp
