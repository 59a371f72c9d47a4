#include <algorithm>
#include <unordered_map>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "machine/sync_rules.hpp"
#include "program/fifos.hpp"
#include "program/sites.hpp"

namespace tilesim::program {
namespace {

bool places_tiles(const ir::Region& region) {
  return std::ranges::any_of(region.ops, [](const ir::Op& op) {
    return op.name == "pto.tassign" || (op.name.starts_with("pto.alloc_") && allocation_operands(op)[0]) ||
           std::ranges::any_of(op.regions, places_tiles);
  });
}

class Linker {
 public:
  Linker(Program& program, const Callees& callees, const KnownOps& known, const Model& model,
         Findings& findings)
      : program_(program), callees_(callees), known_(known), model_(model), findings_(findings) {}

  void link_entry(const Entry& entry) {
    program_.function = entry[0];
    std::vector<Frame> frames;
    for (const ir::Function* const function : entry) add_arguments(frames.emplace_back(Frame{*function}));
    if (const std::size_t shared = entry[0]->body.arguments.size();
        program_.body.arguments.size() == shared + 1) {
      const ir::Value* const last = program_.slots[program_.body.arguments.back()];
      if (last->name == fmt::format("arg{}", shared) && last->type.kind == ir::Kind::number &&
          last->type.elem == Elem::i32)
        program_.renamed_subblock = last;
    }
    for (Frame& frame : frames) {
      const ir::Function& function = frame.function;
      program_.has_addresses |= places_tiles(function.body);
      stack_ = {&function};
      on_cores(function.kind, program_.body,
               [&] { program_.body.yields = append(frame, function.body, program_.body); });
      if (!function.body.ops.empty()) program_.body.end = function.body.ops.back().where;
    }
    choose_cores();
    if (refused_.empty()) fifos_.finish();
  }

 private:
  /// One instance of a function.
  struct Frame {
    const ir::Function& function;
    std::unordered_map<ir::ValueId, Slot> slots = {};
    FifoLinker::Names fifos = {};
  };

  /// In a pair, the arguments of one name are one.
  void add_arguments(Frame& frame) {
    std::vector<Slot>& all = program_.body.arguments;
    std::map<std::string_view, Slot> earlier;
    for (const Slot slot : all) earlier.emplace(program_.slots[slot]->name, slot);
    for (const ir::ValueId id : frame.function.body.arguments) {
      const ir::Value& value = frame.function.values[id];
      const auto same = earlier.find(value.name);
      if (same == earlier.end() || value.type.holds_tiles()) {
        all.push_back(slots(frame, {id})[0]);
      } else if (frame.slots[id] = same->second; !ir::agree(program_.type(same->second), value.type)) {
        fail(Id::illegal_operand,
             fmt::format("%{} has another type in @{}, which runs beside this function", value.name,
                         program_.function->name),
             {}, value.where);
      }
    }
  }

  Slot add_value(ir::Value value) { return new_slot(program_.added_values.emplace_back(std::move(value))); }

  Node& add_node(Body& into, std::string_view name, Where where) {
    ir::Op& op = program_.added_ops.emplace_back();
    op.name = name;
    op.where = where;
    return into.nodes.emplace_back(Node{.op = &op, .known = known_.at(name), .core = stated_});
  }

  /// Links a function or a section. No core runs one that lies within code for the other type.
  template <typename Link>
  void on_cores(std::optional<CoreType> kind, Body& into, const Link& link) {
    if (!kind) return link();
    if (stated_.value_or(*kind) != kind) return;
    const std::optional<CoreType> outer = std::exchange(stated_, kind);
    const std::size_t first = into.nodes.size();
    kinds_.insert(*kind);
    link();
    stated_ = outer;
    if (outer || kind != CoreType::vector || !model_.has(Trait::joined_cores)) return;
    // PTOAS keeps vec1 out of code that takes whole entries and never asks which vector core runs it.
    bool is_unsplit = false;
    bool asks = false;
    const std::span<Node> nodes = std::span(into.nodes).subspan(first);
    for (const Node& node : nodes) {
      for_each_within(node, [&](const Node& each) {
        is_unsplit |=
            each.known.reaches_other_cores && each.attribute("split") != nullptr && each.attributes[0] == 0;
        asks |= each.op->name.starts_with("pto.get_subblock_");
      });
    }
    for (Node& node : nodes) node.skips_vec1 = is_unsplit && !asks;
  }

  void choose_cores() {
    program_.is_mixed = kinds_.size() > 1;
    for (const auto& [core, op] : unstated_) {
      if (program_.is_mixed)
        fail(Id::illegal_operand,
             fmt::format("{} needs a {} core, but every core of this mixed kernel runs it", op->name,
                         name_of(core)),
             {fmt::format("put it in pto.section.{} {{ ... }}", name_of(core))}, op->where);
      if (kinds_.insert(core); kinds_.size() > 1)
        refuse("a function with instructions for both types of core and no sections for them", op->where,
               {"put them in pto.section.cube { ... } and pto.section.vector { ... }"});
    }
    if (!program_.is_mixed && !kinds_.empty()) program_.core = *kinds_.begin();
    if (program_.is_mixed) require_several_cores(*model_.profile, "a mixed kernel");
  }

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
    std::vector<Slot> fifos;
    for (const ir::Op& op : region.ops) {
      try {
        count(1);
        require((!ir::is_terminator(op.name) && op.successors.empty()) || &op == &region.ops.back(),
                Id::syntax, "{} must be the last op of its region", op.name);
        if (ir::is_terminator(op.name)) {
          require((op.name == "func.return") == (&region == &frame.function.body), Id::syntax,
                  "{} cannot end this region", op.name);
          yields = slots(frame, op.operands);
        } else if (op.name == "func.call") {
          inline_call(frame, op, into);
        } else if ((op.name == "scf.execute_region" || op.name == "pto.fusion_region") &&
                   op.regions.size() == 1) {
          inline_region(frame, op, into);
        } else if ((op.name == "pto.section.vector" || op.name == "pto.section.cube") &&
                   op.regions.size() == 1) {
          on_cores(op.name.ends_with("cube") ? CoreType::cube : CoreType::vector, into,
                   [&] { append(frame, op.regions[0], into); });
        } else {
          append_op(frame, op, into);
          if (refused_.empty() && fifo_op_of(op.name) == FifoOp::initialise)
            fifos.push_back(program_.fifos.back().handle);
        }
      } catch (Error& error) {
        place(error.diagnostic, op.where);
        throw;
      }
    }
    for (auto fifo = fifos.rbegin(); fifo != fifos.rend(); ++fifo)
      add_node(into, end_of_fifo, region.ops.back().where).operands = {*fifo};
    --depth_;
    return yields;
  }

  void require_types(const std::vector<Slot>& given, const ir::Function& owner,
                     const std::vector<ir::ValueId>& wanted, std::string_view mismatch) const {
    const auto agree = [&](Slot slot, ir::ValueId value) {
      return ir::agree(program_.type(slot), owner.values[value].type);
    };
    require(std::ranges::equal(given, wanted, agree), Id::syntax, "{}", mismatch);
  }

  void inline_call(Frame& caller, const ir::Op& op, Body& into) {
    const std::string* name = ir::find(op.attributes, "callee");
    const auto [callee, end] = callees_.equal_range(name == nullptr ? std::string_view() : *name);
    if (callee == end)
      return refuse(
          fmt::format("a call to @{}, which has no body in this file,", name == nullptr ? "" : *name),
          op.where);
    const ir::Function& function = *callee->second;
    require(std::ranges::count(stack_, &function) == 0, Id::limit,
            "@{} calls itself, and the limit of recursion is 0", function.name);

    const std::vector<Slot> arguments = slots(caller, op.operands);
    require_types(arguments, function, function.body.arguments,
                  "the arguments of this call do not match the function's");
    Frame frame{function};
    for (std::size_t i = 0; i < arguments.size(); ++i) frame.slots[function.body.arguments[i]] = arguments[i];
    stack_.push_back(&function);
    std::vector<Slot> returned;
    on_cores(function.kind, into, [&] {
      returned = append(frame, function.body, into);
      require_types(returned, caller.function, op.results,
                    "the results of this call do not match the function's");
    });
    stack_.pop_back();
    for (std::size_t i = 0; i < returned.size(); ++i) caller.slots[op.results[i]] = returned[i];
  }

  void inline_region(Frame& frame, const ir::Op& op, Body& into) {
    require(op.regions[0].arguments.empty(), Id::syntax, "the region of {} takes no arguments", op.name);
    const std::vector<Slot> yields = append(frame, op.regions[0], into);
    require_types(yields, frame.function, op.results, "what this region yields does not match its results");
    for (std::size_t i = 0; i < yields.size(); ++i) frame.slots[op.results[i]] = yields[i];
  }

  void append_op(Frame& frame, const ir::Op& op, Body& into) {
    Node node;
    node.op = &op;
    node.core = stated_;
    const bool is_instruction = !instructions_named(op.name).empty();
    if (!is_instruction && !known_.contains(op.name)) return refuse_op(op);
    if (!is_instruction) node.known = known_.at(op.name);
    if (op.name.starts_with("cf.") && op.form == ir::Syntax::generic)
      return refuse("the generic form of " + op.name, op.where);
    program_.has_sync |= node.known.synchronises;
    program_.may_meet |= node.known.reaches_other_cores || op.name == "scf.while" || op.name == ir::blocks_op;
    node.operands = slots(frame, op.operands);
    for (const ir::Region& region : op.regions) node.bodies.push_back(block(frame, region));
    node.results = slots(frame, op.results);
    if (!refused_.empty()) return;

    if (is_instruction) {
      bind_instruction(program_, node, {&findings_, op.where});
      if (node.instruction->core) run_on(*node.instruction->core, op);
      add_omitted_tmp(node, into);
      if (node.instruction->is_transfer)
        program_.transferred.insert(node.operands.begin(), node.operands.end());
    } else {
      check_other_attributes(op, {&findings_, op.where});
      if (const auto core = fifos_.link(node, frame.function, frame.fifos)) run_on(*core, op);
    }
    if (const std::string* value = node.attribute("value");
        op.name == "arith.constant" && value != nullptr && node.results.size() == 1) {
      node.literal = constant_bits(*value, program_.type(node.results[0]));
    }
    into.nodes.push_back(std::move(node));
  }

  void run_on(CoreType core, const ir::Op& op) {
    require(stated_.value_or(core) == core, Id::illegal_operand,
            "{} with these operands needs a {} core, but this code is for a {} core", op.name, name_of(core),
            name_of(stated_.value_or(core)));
    if (!stated_ && std::ranges::count(unstated_, core, &decltype(unstated_)::value_type::first) == 0)
      unstated_.emplace_back(core, &op);
  }

  void refuse_op(const ir::Op& op) {
    Notes notes;
    if (!refused_.contains("the op " + op.name)) {
      std::vector<std::string> known;
      for (const auto& instruction : isa::instructions())
        known.push_back(fmt::format("pto.{}", instruction->name));
      if (const auto near = nearest(op.name, known))
        notes.push_back("the nearest modelled instruction is " + *near);
    }
    refuse("the op " + op.name, op.where, std::move(notes));
  }

  /// Where PTOAS would refuse to add one, an instruction that cannot do without still gets it.
  void add_omitted_tmp(Node& user, Body& into) {
    const std::size_t tmp = user.instruction->role("tmp");
    user.tmp_was_omitted = tmp < user.operands.size() && user.operands[tmp] == no_slot;
    if (!user.tmp_was_omitted) return;
    isa::Call call = {.instruction = user.instruction, .model = model_, .attributes = user.attributes};
    for (std::size_t role = 0; role < user.operands.size(); ++role) {
      if (user.operands[role] == no_slot) continue;
      const TileType& type = program_.type(user.operands[role]).tile;
      call.operands[role] = {true,
                             {.type = type, .valid_rows = type.valid_rows, .valid_cols = type.valid_cols}};
    }
    const isa::Tmp rule = user.instruction->tmp_rule(call);
    if (!rule.is_needed && (!rule.is_added || program_.has_addresses)) return;
    Node& node = add_node(into, "pto.declare_tile", user.op->where);
    node.results = {add_value({"", ir::tile_type(rule.type), user.op->where})};
    user.operands[tmp] = node.results[0];
  }

  Program& program_;
  const Callees& callees_;
  const KnownOps& known_;
  const Model& model_;
  Findings& findings_;
  std::vector<const ir::Function*> stack_;
  std::map<std::string, Where> refused_;
  Int ops_ = 0;
  int depth_ = 0;

  std::optional<CoreType> stated_;                            ///< By the function or the section at hand.
  std::set<CoreType> kinds_;                                  ///< All that are stated.
  std::vector<std::pair<CoreType, const ir::Op*>> unstated_;  ///< The first op of each type outside those.
  FifoLinker fifos_ = {program_, callees_, *model_.profile,
                       [this](ir::Value value) { return add_value(std::move(value)); }};
};

}  // namespace

Callees callees_of(const ir::Module& module) {
  Callees callees;
  for (const ir::Function& function : module.functions) {
    if (function.has_body) callees.emplace(function.name, &function);
  }
  return callees;
}

void link(Program& program, const Entry& entry, const Callees& callees, const KnownOps& known,
          const Model& model, Findings& findings) {
  Linker(program, callees, known, model, findings).link_entry(entry);
}

}  // namespace tilesim::program
