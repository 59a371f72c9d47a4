#include <algorithm>
#include <unordered_map>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "program/program.hpp"

namespace tilesim::run {
namespace {

bool is_terminator(std::string_view name) {
  return name == "func.return" || name == "scf.yield" || name == "scf.condition";
}

std::string signature_text(const isa::Instruction& instruction) {
  std::array<std::vector<std::string>, 2> sides;
  for (const isa::Role& role : instruction.behaviour->roles) {
    if (!role.name.empty())
      sides[role.is_out ? 1 : 0].push_back(role.is_optional ? fmt::format("[{}]", role.name)
                                                            : std::string(role.name));
  }
  return fmt::format("ins({}) outs({})", join(sides[0]), join(sides[1]));
}

/// Gives each role its operand, or `no_slot`.
std::vector<Slot> by_role(const isa::Instruction& instruction, const ir::Op& op,
                          const std::vector<Slot>& operands) {
  const auto& roles = instruction.behaviour->roles;
  const auto count = [&](bool is_out, bool only_optional) {
    return std::ranges::count_if(roles, [&](const isa::Role& role) {
      return !role.name.empty() && role.is_out == is_out && (role.is_optional || !only_optional);
    });
  };
  // The generic form does not say where its destinations start. PTOAS has no form with the optional one.
  const bool is_split = op.form == ir::Form::dps || op.form == ir::Form::ssa;
  const Int outs =
      is_split ? static_cast<Int>(op.outs)
               : count(true, false) -
                     (length(operands) < count(true, false) + count(false, false) ? count(true, true) : 0);
  const std::array<Int, 2> missing = {count(false, false) - (length(operands) - outs),
                                      count(true, false) - outs};
  if (missing[0] < 0 || missing[0] > count(false, true) || missing[1] < 0 || missing[1] > count(true, true)) {
    fail(Id::illegal_operand, fmt::format("{} takes {}, but has {}", instruction.name,
                                          signature_text(instruction), counted(length(operands), "operand")));
  }
  std::vector<Slot> bound;
  bound.reserve(roles.size());
  auto next = operands.begin();
  for (const isa::Role& role : roles)
    bound.push_back(role.name.empty() || (role.is_optional && missing[role.is_out ? 1 : 0] > 0) ? no_slot
                                                                                                : *next++);
  return bound;
}

bool fits_role(const isa::Role& role, const ir::Type& type) {
  const bool wants_scalar = role.kind == ir::Kind::number || role.kind == ir::Kind::index;
  return wants_scalar ? type.is_scalar() : type.kind == role.kind;
}

class Linker {
 public:
  Linker(Program& program, const Callees& callees, const Model& model, Findings& findings)
      : program_(program), callees_(callees), model_(model), findings_(findings) {}

  void link_entry(const ir::Function& function) {
    Frame frame{function};
    stack_.push_back(&function);
    program_.function = &function;
    program_.body = block(frame, function.body);
  }

 private:
  /// One instance of a function.
  struct Frame {
    const ir::Function& function;
    std::unordered_map<ir::ValueId, Slot> slots = {};
  };

  Slot new_slot(const ir::Value& value) {
    if (value.type.kind == ir::Kind::unmodelled && !value.type.gap.empty())
      refuse(value.type.gap, value.where);
    if (value.type.kind == ir::Kind::untyped) {
      fail(Id::syntax, fmt::format("%{} has no type", value.name),
           {fmt::format("declare it with .arg %{} : TYPE", value.name)}, value.where);
    }
    program_.slots.push_back(&value);
    program_.is_inlined.push_back(stack_.size() > 1);
    return program_.slots.size() - 1;
  }

  std::vector<Slot> slots(Frame& frame, const std::vector<ir::ValueId>& values) {
    std::vector<Slot> result;
    result.reserve(values.size());
    for (const ir::ValueId value : values) {
      const auto [entry, is_new] = frame.slots.try_emplace(value);
      if (is_new) entry->second = new_slot(frame.function.values[value]);
      result.push_back(entry->second);
    }
    count(length(values) / 8);
    return result;
  }

  void count(Int ops) {
    ops_ += ops;
    require(ops_ <= limits::ops, Id::limit,
            "with its calls inlined, this function passes the limit of {} ops", limits::ops);
  }

  void refuse(const std::string& what, Where where, Notes notes = {}) {
    const auto [first, is_new] = refused_.try_emplace(what, where);
    findings_.add(diagnose(Id::unsupported, what + " is not modelled", std::move(notes), first->second),
                  what);
  }

  Body block(Frame& frame, const ir::Region& region) {
    Body result;
    result.arguments = slots(frame, region.arguments);
    result.yields = append(frame, region, result);
    if (!region.ops.empty()) result.end = region.ops.back().where;
    return result;
  }

  /// Returns the operands of the region's terminator.
  std::vector<Slot> append(Frame& frame, const ir::Region& region, Body& into) {
    require(++depth_ <= 2 * limits::nesting, Id::limit,
            "regions and calls together pass the nesting limit of {}", 2 * limits::nesting);
    std::vector<Slot> yields;
    for (const ir::Op& op : region.ops) {
      try {
        count(1);
        if (is_terminator(op.name)) {
          require(&op == &region.ops.back(), Id::syntax, "{} must be the last op of its region", op.name);
          require((op.name == "func.return") == (&region == &frame.function.body), Id::syntax,
                  "{} cannot end this region", op.name);
          yields = slots(frame, op.operands);
        } else if (op.name == "func.call") {
          inline_call(frame, op, into);
        } else if (op.name == "pto.section.vector" && op.regions.size() == 1) {
          append(frame, op.regions[0], into);
        } else {
          append_op(frame, op, into);
        }
      } catch (Error& error) {
        error.place(op.where);
        throw;
      }
    }
    --depth_;
    return yields;
  }

  void require_types(const std::vector<Slot>& given, const ir::Function& owner,
                     const std::vector<ir::ValueId>& wanted, std::string_view what) const {
    const auto agree = [&](Slot slot, ir::ValueId value) {
      return ir::agree(program_.type(slot), owner.values[value].type);
    };
    require(std::ranges::equal(given, wanted, agree), Id::syntax,
            "the {} of this call do not match the function's", what);
  }

  void inline_call(Frame& caller, const ir::Op& op, Body& into) {
    const std::string* name = ir::find(op.attributes, "callee");
    const auto callee = callees_.find(name == nullptr ? std::string_view() : *name);
    if (callee == callees_.end())
      return refuse(
          fmt::format("a call to @{}, which has no body in this file,", name == nullptr ? "" : *name),
          op.where);
    const ir::Function& function = *callee->second;
    require(std::ranges::count(stack_, &function) == 0, Id::limit,
            "@{} calls itself, and the limit of recursion is 0", function.name);

    const std::vector<Slot> arguments = slots(caller, op.operands);
    require_types(arguments, function, function.body.arguments, "arguments");
    Frame frame{function};
    for (std::size_t i = 0; i < arguments.size(); ++i) frame.slots[function.body.arguments[i]] = arguments[i];
    stack_.push_back(&function);
    const std::vector<Slot> returned = append(frame, function.body, into);
    stack_.pop_back();
    require_types(returned, caller.function, op.results, "results");
    for (std::size_t i = 0; i < returned.size(); ++i) caller.slots[op.results[i]] = returned[i];
  }

  void append_op(Frame& frame, const ir::Op& op, Body& into) {
    Node node;
    node.op = &op;
    node.instruction = isa::find_instruction(op.name);
    node.handler = node.instruction != nullptr ? run_instruction : nullptr;
    for (const auto find : {find_scalar_op, find_control_op, find_tile_op, find_view_op, find_sync_op}) {
      if (node.handler == nullptr) node.handler = find(op.name);
    }
    if (node.handler == nullptr) return refuse_op(op);
    program_.has_sync |= find_sync_op(op.name) != nullptr;
    node.operands = slots(frame, op.operands);
    for (const ir::Region& region : op.regions) node.bodies.push_back(block(frame, region));
    node.results = slots(frame, op.results);
    if (!refused_.empty()) return;

    if (node.instruction != nullptr) bind_instruction(node, into);
    if (const std::string* value = node.attribute("value");
        op.name == "arith.constant" && value != nullptr && node.results.size() == 1) {
      node.literal = constant_bits(*value, program_.type(node.results[0]), Id::syntax);
    }
    into.nodes.push_back(std::move(node));
  }

  void refuse_op(const ir::Op& op) {
    Notes notes;
    if (!refused_.contains("the op " + op.name)) {
      std::vector<std::string> known;
      for (const isa::Instruction& instruction : isa::instructions())
        known.push_back(fmt::format("pto.{}", instruction.name));
      if (const auto near = nearest(op.name, known))
        notes.push_back("the nearest modelled instruction is " + *near);
    }
    refuse("the op " + op.name, op.where, std::move(notes));
  }

  void bind_instruction(Node& node, Body& into) {
    const isa::Instruction& instruction = *node.instruction;
    if (const std::string* atomic = node.attribute("atomicType");
        atomic != nullptr && *atomic != "atomic_none") {
      return refuse(fmt::format("{} with {}", node.op->name, *atomic), node.op->where);
    }
    const bool has_result = instruction.behaviour->has_result;
    require(node.results.size() == (has_result ? 1 : 0), Id::syntax, "{} has {} result", instruction.name,
            has_result ? "one" : "no");
    node.operands = by_role(instruction, *node.op, node.operands);
    for (std::size_t i = 0; i < isa::most_operands; ++i) {
      const isa::Role& role = instruction.behaviour->roles[i];
      if (node.operands[i] == no_slot) {
        if (role.name == "tmp" && model_.has_memory_unit()) node.operands[i] = add_tmp(node, into);
      } else if (const ir::Type& type = program_.type(node.operands[i]); !fits_role(role, type)) {
        fail(Id::illegal_operand, fmt::format("{}: the operand {} cannot be of the type {}", instruction.name,
                                              role.name, to_string(type)));
      }
    }
  }

  /// PTOAS gives an omitted tmp the source's type.
  Slot add_tmp(Node& user, Body& into) {
    ir::Op& op = program_.added_ops.emplace_back();
    op.name = "pto.declare_tile";
    op.where = user.op->where;
    program_.added_values.push_back({"", program_.type(user.operands[0]), op.where});
    Node& node = into.nodes.emplace_back();
    node.op = &op;
    node.handler = find_tile_op(op.name);
    node.results = {new_slot(program_.added_values.back())};
    user.tmp_was_omitted = true;
    return node.results[0];
  }

  Program& program_;
  const Callees& callees_;
  const Model& model_;
  Findings& findings_;
  std::vector<const ir::Function*> stack_;
  std::map<std::string, Where> refused_;
  Int ops_ = 0;
  int depth_ = 0;
};

}  // namespace

Callees callees_of(const ir::Module& module) {
  Callees callees;
  for (const ir::Function& function : module.functions) {
    if (function.has_body) callees.try_emplace(function.name, &function);
  }
  return callees;
}

void link(Program& program, const ir::Function& function, const Callees& callees, const Model& model,
          Findings& findings) {
  Linker(program, callees, model, findings).link_entry(function);
}

}  // namespace tilesim::run
