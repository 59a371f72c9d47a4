// The integers of the arith dialect, and the ops that ask which block is running. Integers wrap, as in MLIR.
#include <cmath>

#include "base/text.hpp"
#include "interp/interpreter.hpp"
#include "numeric/floats.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::interp {
namespace {

/// An integer operand, read both ways.
struct Number {
  Int s;
  Bits u;
};

std::optional<Number> number(const Interpreter& in, Slot slot) {
  const std::optional<Int> value = in.integer(slot);
  // A survey visits code that may never run, where even constants may divide by zero.
  if (!value || in.exec.mode == Mode::survey) return std::nullopt;
  return Number{*value, low_bits(static_cast<Bits>(*value), in.type(slot).width())};
}

void set_integer(Interpreter& in, const Node& node, Scalar bits) {
  const ir::Type& type = in.type(node.results[0]);
  require(type.is_integer(), Id::illegal_operand, "the result of {} must be an integer", node.op->name);
  in.values[node.results[0]] = bits ? Scalar(low_bits(*bits, type.width())) : Scalar();
}

template <typename Compute>
void on_two_integers(Interpreter& in, const Node& node, const Compute& compute) {
  Interpreter::expect(node, 2, 1);
  const std::optional<Number> a = number(in, node.operands[0]);
  const std::optional<Number> b = number(in, node.operands[1]);
  set_integer(in, node, a && b ? Scalar(static_cast<Bits>(compute(*a, *b))) : Scalar());
}

template <auto compute>
void binary(Interpreter& in, const Node& node) {
  on_two_integers(in, node, compute);
}

template <auto compute>
void division(Interpreter& in, const Node& node) {
  on_two_integers(in, node, [&](Number a, Number b) {
    require(b.u != 0, Id::illegal_operand, "{}: division by zero; %{} is 0", node.op->name,
            in.exec.program.slots[node.operands[1]]->name);
    return compute(a, b);
  });
}

template <auto compute>
void shift(Interpreter& in, const Node& node) {
  on_two_integers(in, node, [&](Number a, Number b) {
    const Int width = in.type(node.operands[0]).width();
    require(b.u < static_cast<Bits>(width), Id::unsupported, "{} of {} bits by {} is not modelled",
            node.op->name, width, b.s);
    return compute(a, b.u);
  });
}

// Dividing the lowest value by -1 would trap on the host.
Int quotient(Number a, Number b) { return b.s == -1 ? static_cast<Int>(-static_cast<Bits>(a.s)) : a.s / b.s; }
Int remainder(Number a, Number b) { return b.s == -1 ? 0 : a.s % b.s; }
Int ceiling(Number a, Number b) {
  return quotient(a, b) + (remainder(a, b) != 0 && (a.s < 0) == (b.s < 0) ? 1 : 0);
}
Int floor(Number a, Number b) {
  return quotient(a, b) - (remainder(a, b) != 0 && (a.s < 0) != (b.s < 0) ? 1 : 0);
}

void compare(Interpreter& in, const Node& node) {
  // In the order of their numbers in the generic form.
  static const std::vector<std::string> predicates = split("eq ne slt sle sgt sge ult ule ugt uge", ' ');
  const std::size_t which = predicate_of(node, predicates);
  on_two_integers(in, node, [&](Number a, Number b) {
    return std::array{
        a.u == b.u, a.u != b.u, a.s<b.s, a.s <= b.s, a.s> b.s, a.s >= b.s, a.u<b.u, a.u <= b.u, a.u> b.u,
        a.u >= b.u}[which];
  });
}

enum class Width : std::uint8_t { any, wider, narrower };

template <bool is_signed, Width width = Width::any>
void resize(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  const Int growth = in.type(node.results[0]).width() - in.type(node.operands[0]).width();
  require(width == Width::any || (width == Width::wider ? growth > 0 : growth < 0), Id::syntax,
          "the result of {} must be {} than its operand", node.op->name,
          width == Width::wider ? "wider" : "narrower");
  const std::optional<Number> value = number(in, node.operands[0]);
  set_integer(in, node, value ? Scalar(is_signed ? static_cast<Bits>(value->s) : value->u) : Scalar());
}

void float_to_integer(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  const Scalar bits = in.scalar(node.operands[0]);
  const Elem elem = in.type(node.operands[0]).elem;
  require(is_float(elem), Id::illegal_operand, "the operand of arith.fptosi must be a float");
  if (!bits || in.exec.mode == Mode::survey) return set_integer(in, node, {});
  const ir::Type& result = in.type(node.results[0]);
  const Scalar value =
      exact_element(std::trunc(to_double(format_of(elem), *bits)), signed_of_size(size_of(result.elem)));
  if (!value)
    fail(Id::illegal_operand,
         fmt::format("arith.fptosi: {} does not fit {}", value_text(elem, *bits), to_string(result)));
  set_integer(in, node, value);
}

void integer_to_float(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  const ir::Type& result = in.type(node.results[0]);
  require(result.kind == ir::Kind::number && is_float(result.elem), Id::illegal_operand,
          "the result of arith.sitofp must be a float");
  const std::optional<Number> value = number(in, node.operands[0]);
  in.values[node.results[0]] =
      value ? Scalar(float_from_integer(format_of(result.elem), value->s).bits) : Scalar();
}

/// `arith` has no `uiN` or `siN`, so such scalars come from this cast.
void change_sign(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  const ir::Type& from = in.type(node.operands[0]);
  const ir::Type& to = in.type(node.results[0]);
  require(from.kind == ir::Kind::number && to.kind == from.kind && from.is_integer() && to.is_integer() &&
              from.width() == to.width(),
          Id::unsupported, "{} from {} to {} is not modelled", node.op->name, to_string(from), to_string(to));
  in.values[node.results[0]] = in.scalar(node.operands[0]);
}

void constant(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 0, 1);
  require(node.literal.has_value(), Id::syntax, "arith.constant has no value");
  in.values[node.results[0]] = node.literal;
}

void select(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 3, 1);
  const ir::Type& result = in.type(node.results[0]);
  require(agree(in.type(node.operands[1]), result) && agree(in.type(node.operands[2]), result), Id::syntax,
          "the choices of arith.select must have the result's type");
  require(in.type(node.operands[0]).kind == ir::Kind::boolean, Id::syntax,
          "the condition of arith.select must be an i1");
  const std::optional<Number> condition = number(in, node.operands[0]);
  // An argument without a value must fail under its own name.
  if (condition && result.is_scalar()) static_cast<void>(in.scalar(node.operands[condition->u != 0 ? 1 : 2]));
  in.values[node.results[0]] = condition ? in.values[node.operands[condition->u != 0 ? 1 : 2]]
                                         : in.blurred(in.values[node.operands[1]]);
}

template <auto answer>
void block_query(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 0, 1);
  set_integer(in, node, in.exec.knows_block() ? Scalar(answer(in)) : Scalar());
}

template <auto answer>
void subblock_query(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 0, 1);
  set_integer(in, node, in.exec.knows_subblock() ? Scalar(answer(in.id.seat)) : Scalar());
}

void query_block_index(Interpreter& in, const Node& node) {
  if (!in.exec.block_query) in.exec.block_query = node.op->where;
  block_query<[](const Interpreter& of) { return of.id.block; }>(in, node);
}

}  // namespace

std::size_t predicate_of(const Node& node, const std::vector<std::string>& predicates) {
  const std::string* written = node.attribute("predicate");
  const std::string_view name = written == nullptr ? std::string_view() : *written;
  const Int position = std::ranges::find(predicates, name) - predicates.begin();
  const Int which = position < length(predicates) ? position : parse_integer(name).value_or(-1);
  if (which < 0 || which >= length(predicates))
    fail(Id::syntax, fmt::format("{} has no predicate {}", node.op->name, quote(name)),
         suggest(name, predicates));
  return which;
}

Handlers scalar_ops() {
  return {
      {"arith.constant", constant},
      {"arith.addi", binary<[](Number a, Number b) { return a.u + b.u; }>},
      {"arith.subi", binary<[](Number a, Number b) { return a.u - b.u; }>},
      {"arith.muli", binary<[](Number a, Number b) { return a.u * b.u; }>},
      {"arith.andi", binary<[](Number a, Number b) { return a.u & b.u; }>},
      {"arith.ori", binary<[](Number a, Number b) { return a.u | b.u; }>},
      {"arith.xori", binary<[](Number a, Number b) { return a.u ^ b.u; }>},
      {"arith.maxsi", binary<[](Number a, Number b) { return std::max(a.s, b.s); }>},
      {"arith.minsi", binary<[](Number a, Number b) { return std::min(a.s, b.s); }>},
      {"arith.maxui", binary<[](Number a, Number b) { return std::max(a.u, b.u); }>},
      {"arith.minui", binary<[](Number a, Number b) { return std::min(a.u, b.u); }>},
      {"arith.divsi", division<quotient>},
      {"arith.remsi", division<remainder>},
      {"arith.ceildivsi", division<ceiling>},
      {"arith.floordivsi", division<floor>},
      {"arith.divui", division<[](Number a, Number b) { return a.u / b.u; }>},
      {"arith.remui", division<[](Number a, Number b) { return a.u % b.u; }>},
      {"arith.shli", shift<[](Number a, Bits count) { return a.u << count; }>},
      {"arith.shrsi", shift<[](Number a, Bits count) { return (a.s >> count); }>},
      {"arith.shrui", shift<[](Number a, Bits count) { return (a.u >> count); }>},
      {"arith.cmpi", compare},
      {"arith.select", select},
      {"arith.index_cast", resize<true>},
      {"arith.extsi", resize<true, Width::wider>},
      {"arith.trunci", resize<true, Width::narrower>},
      {"arith.index_castui", resize<false>},
      {"arith.extui", resize<false, Width::wider>},
      {"arith.fptosi", float_to_integer},
      {"arith.sitofp", integer_to_float},
      {"builtin.unrealized_conversion_cast", change_sign},
      {"pto.get_block_idx", query_block_index},
      {"pto.get_block_num", block_query<[](const Interpreter& in) { return in.exec.launch.crew.blocks; }>},
      {"pto.get_subblock_idx", subblock_query<subblock_of>},
      {"pto.get_subblock_num", subblock_query<subblocks_of>},
  };
}

}  // namespace tilesim::interp
