// PTOAS's rules about the ops that are no instructions. Each instruction states its own.
#include "program/compiler_rules.hpp"
#include "program/fifos.hpp"

namespace tilesim::program {
namespace {

class FunctionRules {
 public:
  FunctionRules(const Program& program, Findings& findings) : program_(program), findings_(findings) {}

  void check(const Body& body) {
    for (const Node& node : body.nodes) {
      check(node);
      for (const Body& inner : node.bodies) check(inner);
    }
  }

 private:
  void check(const Node& node) {
    const std::string& name = node.op->name;
    const Reporter report = {&findings_, node.op->where};
    if (program_.function->is_bare || node.op->form == ir::Syntax::ssa) {
      report.note(Id::compiler_rejects, "PTOAS does not read the manual's forms",
                  {"it wants functions, and instructions as ins(...) outs(...)"}, "forms");
    } else if (name.starts_with("arith.") && name != "arith.constant") {
      check_scalar_types(node, report);
    } else if (name == "arith.constant") {
      const Elem elem = program_.type(node.results[0]).elem;
      check_scalar_types(node, report);
      check_literal(node, report);
      if (!is_float(elem) || format_of(elem).is_finite(node.literal.value_or(0))) return;
      report_rejection(report, "constant", "prints an infinity or a NaN as text that is not C++",
                       fmt::format("the largest finite value works: 0x{:X}",
                                   (*node.literal & format_of(elem).sign()) | (highest(elem) - 1)));
    } else if (name == "pto.partition_view" && program_.type(node.operands[0]).kind == ir::Kind::partition) {
      report_rejection(report, "partition_view", "never partitions a partition",
                       "partition the tensor view itself, with the offsets added up");
    } else if (name == "pto.subview" && node.operands.size() == 3 && has_dynamic(node.results[0], 1)) {
      report_rejection(report, "subview", "wants valid [...] where the result has a '?'",
                       "add valid [%rows, %cols], or give the result static extents");
    } else if (name == "pto.set_mask_norm") {
      report_rejection(report, "op", "has no form of set_mask_norm");
    } else if (name == "pto.set_validshape") {
      if (!has_dynamic(node.operands[0], 2))
        report_rejection(report, "set_validshape", "wants both valid extents to be '?'",
                         "declare the tile with valid=?x?");
      if (std::ranges::count(program_.body.arguments, node.operands[0]) > 0)
        report_rejection(report, "set_validshape", "does not change a function's argument",
                         "set the valid shape in the caller");
    } else if (needs_kernel_kind(node) && !std::exchange(knows_of_kernel_kind_, true)) {
      report_rejection(
          report, "flag", "cannot tell which kind of core runs it",
          fmt::format(
              "write attributes {{pto.kernel_kind = #pto.kernel_kind<{}>}} behind the function's arguments",
              name_of(program_.core)));
    }
  }

  /// PTOAS reads its input with MLIR, whose arithmetic is stricter about types than tilesim's.
  void check_scalar_types(const Node& node, const Reporter& report) const {
    const auto count = [&](const auto& holds) {
      const auto of_slot = [&](Slot slot) { return holds(program_.type(slot)); };
      return std::ranges::count_if(node.operands, of_slot) + std::ranges::count_if(node.results, of_slot);
    };
    const std::string& name = node.op->name;
    const auto has_sign = [](const ir::Type& type) {
      return type.kind == ir::Kind::number && (is_unsigned(type.elem) || type.spelled_signed);
    };
    if (name != "arith.select" && count(has_sign) > 0)
      report_rejection(report, name, "takes only signless integers in arith",
                       "use iN, and give the result its sign with builtin.unrealized_conversion_cast");
    const Int indices = count([](const ir::Type& type) { return type.kind == ir::Kind::index; });
    if (name.starts_with("arith.index_cast") && indices != 1)
      report_rejection(report, name, "wants index on exactly one side",
                       "between integers use arith.trunci, arith.extsi or arith.extui");
  }

  void check_literal(const Node& node, const Reporter& report) const {
    const std::string* literal = node.attribute("value");
    if (literal == nullptr || !is_float(program_.type(node.results[0]).elem) ||
        literal->find_first_not_of("+-0123456789eE") != std::string::npos)
      return;
    std::string with_point = *literal;
    with_point.insert(std::min(literal->find_first_of("eE"), literal->size()), ".0");
    report_rejection(report, "constant", "wants a decimal point in a float", "write " + with_point);
  }

  [[nodiscard]] bool has_dynamic(Slot slot, int least) const {
    const TileType& type = program_.type(slot).tile;
    return (type.valid_rows == dynamic ? 1 : 0) + (type.valid_cols == dynamic ? 1 : 0) >= least;
  }

  /// The cube core has these two pipes as well.
  [[nodiscard]] bool needs_kernel_kind(const Node& node) const {
    const std::string& name = node.op->name;
    const std::string* pipe = name.starts_with("pto.set_flag")    ? node.attribute("src_pipe")
                              : name.starts_with("pto.wait_flag") ? node.attribute("dst_pipe")
                                                                  : nullptr;
    return pipe != nullptr && (*pipe == "PIPE_MTE2" || *pipe == "PIPE_S") && !node.core;
  }

  const Program& program_;
  Findings& findings_;
  bool knows_of_kernel_kind_ = false;
};

void check_fifo(const FifoSide& side, const Model& model, Findings& findings) {
  const Reporter report = {&findings, side.op->where};
  const std::string* const nosplit = ir::find(side.op->attributes, "nosplit");
  const bool is_whole = side.splits.contains(Split::none);
  const bool is_split = side.splits.size() > (is_whole ? 1U : 0U);
  if ((is_whole && is_split) || (nosplit != nullptr && (*nosplit == "true" ? is_split : is_whole)))
    report_rejection(report, "FIFO", "wants split = 0 on all ops of a FIFO or on none, as nosplit says");
  if (ir::find(side.op->attributes, "local_slot_num") != nullptr &&
      (model.has(Trait::joined_cores) || side.plan.local_slots > side.plan.slots))
    report_rejection(report, "FIFO", "takes local_slot_num only on a2a3, and no larger than slot_num");
}

void check_between_cores(const Program& program, const Sites& sites, const Model& model, Findings& findings) {
  for (const FifoSide& side : program.fifos) check_fifo(side, model, findings);
  const bool places_tiles =
      std::ranges::any_of(sites.all, [](const Site& site) { return site.is_allocation && site.has_address; });
  const bool leaves_tiles = std::ranges::any_of(
      sites.all, [](const Site& site) { return site.is_allocation && !site.has_address; });
  for (const Reserved& buffer : program.reserved) {
    if (buffer.base ? leaves_tiles : places_tiles)
      report_rejection(
          {&findings, buffer.op->where}, "buffer", "wants a base exactly if the tiles have addresses",
          buffer.base ? "write auto = true, without a base" : "write auto = false, base = ADDRESS");
  }
  const Node* first_flag = nullptr;
  bool has_base = model.has(Trait::joined_cores);
  for (const Node& outer : program.body.nodes) {
    for_each_within(outer, [&](const Node& node) {
      has_base |= node.op->name == "pto.set_ffts";
      if (node.known.reaches_other_cores && node.attribute("pipe") != nullptr && first_flag == nullptr)
        first_flag = &node;
      if (fifo_op_of(node.op->name) != FifoOp::push || node.operands.size() < 2 ||
          program.type(node.operands[1]).tile.space != Space::l0c)
        return;
      const TileType& tile = program.type(node.operands[1]).tile;
      const Int extent = node.attributes[0] == 1   ? tile.valid_rows
                         : node.attributes[0] == 2 ? tile.valid_cols
                                                   : 0;
      if (extent > 0 && extent % 2 != 0)
        report_rejection({&findings, node.op->where}, "push", "wants an even extent along the split");
    });
  }
  if (first_flag != nullptr && !has_base)
    report_rejection(
        {&findings, first_flag->op->where}, "flag",
        "wants pto.set_ffts in a function with flags between cores",
        "take an argument %ffts: !pto.ptr<i64>, and begin with pto.set_ffts %ffts : !pto.ptr<i64>");
}

void check_mixed_placement(const Program& program, const Sites& sites, Findings& findings) {
  const auto find = [&](bool has_address) {
    return std::ranges::find_if(
        sites.all, [&](const Site& site) { return site.is_allocation && site.has_address == has_address; });
  };
  if (find(true) == sites.all.end() || find(false) == sites.all.end()) return;
  report_rejection({&findings, program.slots[find(false)->slot]->where}, "tile",
                   "wants an address on every alloc_tile, or on none",
                   fmt::format("the tile at line {} has one", program.slots[find(true)->slot]->where.line));
}

/// tilesim gives an omitted tmp the bytes that are used, and PTOAS those that it declares.
void check_room_for_omitted_tmps(const Program& program, const Sites& sites, Survey survey,
                                 const Model& model, Findings& findings) {
  const auto fits = [&] {
    try {
      place(program, sites, survey, {}, *model.profile);
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  if (program.added_values.empty() || program.has_addresses || program.function->is_bare || !fits()) return;
  const ir::Value* largest = &program.added_values.front();
  for (const Site& site : sites.all) {
    const ir::Value& value = *program.slots[site.slot];
    if (!value.name.empty() || !site.is_only_tmp) continue;
    Int& bytes = survey.family_tmp_bytes[sites.family[site.slot]];
    bytes = std::max(bytes, value.type.tile.bytes());
    if (value.type.tile.bytes() > largest->type.tile.bytes()) largest = &value;
  }
  if (fits()) return;
  report_rejection(
      {&findings, largest->where}, "instruction",
      fmt::format("adds a tmp of {} bytes, for which the UB has no room", largest->type.tile.bytes()),
      "give the instruction a smaller tmp of its own");
}

}  // namespace

void check_compiler_rules(const Program& program, const Node& node, const isa::Call& call,
                          const Reporter& report) {
  isa::Ptoas ptoas = {.call = call,
                      .report = report,
                      .gives_tmp = !node.tmp_was_omitted && call.has(node.instruction->role("tmp")),
                      .omits_tmp = node.tmp_was_omitted && node.op->form != ir::Syntax::ssa,
                      .has_addresses = program.has_addresses};
  ptoas.attributes.insert(node.op->attributes.begin(), node.op->attributes.end());
  for (std::size_t role = 0; role < node.operands.size(); ++role) {
    if (node.operands[role] == no_slot) continue;
    const ir::Type& type = program.type(node.operands[role]);
    ptoas.operands[role] = {type.tile,           type.elem,
                            type.spelled_signed, type.kind != ir::Kind::number,
                            type.shape,          node.operands[role]};
  }
  ptoas.check();
}

void check_compiler_rules(const Program& program, const Sites& sites, const Survey& survey,
                          const Model& model, Findings& findings) {
  FunctionRules(program, findings).check(program.body);
  check_mixed_placement(program, sites, findings);
  check_between_cores(program, sites, model, findings);
  check_room_for_omitted_tmps(program, sites, survey, model, findings);
}

}  // namespace tilesim::program
