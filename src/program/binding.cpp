// Holds an op against the declarations of its name.
#include "isa/binding.hpp"
#include "base/text.hpp"
#include "program/program.hpp"

namespace tilesim::program {
namespace {

using isa::Kind;

/// Gives each role its operand, or `no_slot`. Nothing if their number does not fit.
std::optional<std::vector<Slot>> by_role(const isa::Instruction& instruction, const ir::Op& op,
                                         const std::vector<Slot>& operands) {
  // The generic form does not say where its destinations start. PTOAS has no form with the optional one.
  const bool is_split = op.form == ir::Syntax::dps || op.form == ir::Syntax::ssa;
  const Int most_ins = arity_of(instruction, false).most;
  const auto [most_outs, optional_outs] = arity_of(instruction, true);
  const Int outs = is_split ? static_cast<Int>(op.outs)
                            : most_outs - (length(operands) < most_ins + most_outs ? optional_outs : 0);
  const auto given = given_roles(instruction, length(operands) - outs, outs);
  if (!given || (length(operands) - outs == most_ins && ir::find(op.attributes, "no_tmp") != nullptr))
    return std::nullopt;
  std::vector<Slot> bound(instruction.roles.size(), no_slot);
  for (std::size_t role = 0, next = 0; role < bound.size(); ++role) {
    if ((*given)[role]) bound[role] = operands[next++];
  }
  return bound;
}

bool fits_role(const isa::Role& role, const ir::Type& type) {
  switch (role.kind) {
    case Kind::view: return type.kind == ir::Kind::partition;
    case Kind::pointer: return type.kind == ir::Kind::pointer;
    case Kind::scalar: return type.kind == ir::Kind::number || type.kind == ir::Kind::index;
    case Kind::index: return type.is_integer();
    case Kind::counts: return type.kind == ir::Kind::counts;
    default: return type.kind == (role.is_address ? ir::Kind::tile_pointer : ir::Kind::tile);
  }
}

bool takes_spaces(const Program& program, const isa::Instruction& instruction,
                  const std::vector<Slot>& bound) {
  for (std::size_t i = 0; i < bound.size(); ++i) {
    const isa::Role& role = instruction.roles[i];
    if (bound[i] != no_slot && role.is_tile() && !role.takes(program.type(bound[i]).tile.space)) return false;
  }
  return true;
}

/// What the compiler notes for itself, or older tests carry. None changes a result.
bool is_harmless(const isa::Instruction& instruction, std::string_view key) {
  constexpr auto everywhere = std::to_array<std::string_view>(
      {"operandSegmentSizes", "no_tmp", "src0eqdst", "src1Col", "highPrecision"});
  return key.starts_with("pto.fusion.") || std::ranges::count(everywhere, key) > 0 ||
         (instruction.is_transfer && (key == "layout" || key == "pto.inferred_layout"));
}

/// Those that PTOAS defines and that are not modelled, each with the value at which it changes nothing.
constexpr auto unmodelled_attributes =
    std::to_array<std::array<std::string_view, 2>>({{"reluPreMode", "no_relu"},
                                                    {"stPhase", "unspecified"},
                                                    {"init_out_buffer", "false"},
                                                    {"accToVecMode"},
                                                    {"grpAxis"},
                                                    {"tinsertMode"},
                                                    {"pad_mode"}});

void report_unknown(std::string_view op, const std::string& key, const std::vector<std::string>& known,
                    const Reporter& report) {
  Notes notes = suggest(key, known);
  notes.emplace_back("PTOAS defines no such attribute here, so it has no effect; correct or remove it");
  report(Id::unknown_attribute, fmt::format("{} has no attribute {}", op, quote(key)), std::move(notes), key);
}

void decode_attributes(Node& node, const Reporter& report) {
  const isa::Instruction& instruction = *node.instruction;
  std::ranges::transform(instruction.attributes, node.attributes.begin(), &isa::Attribute::fallback);
  std::array<bool, isa::most_attributes> is_given{};
  for (const auto& [key, value] : node.op->attributes) {
    const auto declared =
        std::ranges::find_if(instruction.attributes, [&, &key = key](const isa::Attribute& attribute) {
          return attribute.name == key || attribute.other_name == key;
        });
    const auto* const unmodelled =
        std::ranges::find(unmodelled_attributes, key, [](const auto& entry) { return entry[0]; });
    if (declared != instruction.attributes.end()) {
      const auto position = declared - instruction.attributes.begin();
      require(!std::exchange(is_given[position], true), Id::syntax, "{} is given {} twice", instruction.name,
              declared->name);
      node.attributes[position] = decode(instruction, *declared, value);
    } else if (unmodelled != unmodelled_attributes.end()) {
      require(!value.empty() && lower_case(value) == (*unmodelled)[1], Id::unsupported,
              "{} with {} = {} is not modelled", instruction.name, key, quote(value));
    } else if (!is_harmless(instruction, key)) {
      std::vector<std::string> names;
      for (const isa::Attribute& attribute : instruction.attributes) names.emplace_back(attribute.name);
      report_unknown(instruction.name, key, names, report);
    }
  }
}

}  // namespace

const std::vector<const isa::Instruction*>& instructions_named(std::string_view op_name) {
  constexpr std::string_view dialect = "pto.";
  return isa::find_instructions(op_name.starts_with(dialect) ? op_name.substr(dialect.size())
                                                             : std::string_view());
}

void check_other_attributes(const ir::Op& op, const Reporter& report) {
  const std::string known = op.name == "pto.make_tensor_view" ? "layout"
                            : op.name == "pto.tprint"         ? "printFormat"
                                                              : "";
  for (const auto& [key, value] : op.attributes) {
    if (!known.empty() && key != known && key != "operandSegmentSizes" && !key.starts_with("pto."))
      report_unknown(op.name, key, {known}, report);
  }
}

void bind_instruction(const Program& program, Node& node, const Reporter& report) {
  const ir::Op& op = *node.op;
  const isa::Instruction& first = *instructions_named(op.name).front();
  if (op.form == ir::Syntax::generic && first.has_generic_destination_first && !node.operands.empty() &&
      program.type(node.operands[0]).holds_tiles())
    std::rotate(node.operands.begin(), node.operands.begin() + 1, node.operands.end());

  std::vector<std::string> signatures;
  std::string problem;
  std::string_view unmodelled;
  std::vector<Space> spaces;
  for (const Slot slot : node.operands) {
    const ir::Type& type = program.type(slot);
    if (type.kind == ir::Kind::tile || type.kind == ir::Kind::tile_pointer) spaces.push_back(type.tile.space);
  }
  const bool is_in_ub = std::ranges::count(spaces, Space::ub) == length(spaces);
  bool lacks_only_spaces = false;
  for (const isa::Instruction* instruction : instructions_named(op.name)) {
    // A mistake is held against the declarations for its own kind of tile.
    const bool is_rival = instruction->lays_matrices != is_in_ub || first.lays_matrices;
    if (is_rival) signatures.push_back(signature_text(*instruction));
    const std::optional<std::vector<Slot>> bound = by_role(*instruction, op, node.operands);
    if (!bound) continue;
    std::string mismatch;
    for (const isa::Attribute& attribute : instruction->attributes) {
      if (attribute.is_required && node.attribute(attribute.name) == nullptr)
        mismatch = fmt::format("this form needs the attribute {}", attribute.name);
    }
    for (std::size_t i = 0; i < bound->size() && mismatch.empty(); ++i) {
      if ((*bound)[i] != no_slot && !fits_role(instruction->roles[i], program.type((*bound)[i])))
        mismatch = fmt::format("the operand {} cannot be of the type {}", instruction->roles[i].name,
                               to_string(program.type((*bound)[i])));
    }
    if (!mismatch.empty()) {
      if (problem.empty() && is_rival) problem = mismatch;
      if (op.outs > 0 && unmodelled.empty()) unmodelled = instruction->other_operands;
      continue;
    }
    if (!takes_spaces(program, *instruction, *bound)) {
      lacks_only_spaces = true;
      continue;
    }
    require(node.results.size() == (instruction->has_result ? 1 : 0), Id::syntax, "{} has {} result",
            instruction->name, instruction->has_result ? "one" : "no");
    node.instruction = instruction;
    node.operands = *bound;
    return decode_attributes(node, report);
  }
  if (lacks_only_spaces || signatures.empty()) isa::refuse_spaces(first.name, spaces);
  require(unmodelled.empty(), Id::unsupported, "{}", unmodelled);
  require(problem.empty(), Id::illegal_operand, "{}: {}", first.name, problem);
  require(!first.has_further_operands || !is_in_ub || node.operands.size() <= first.roles.size(),
          Id::unsupported,
          "{} with more operands than {}, as for a quantisation or a fractal layout, is not modelled",
          first.name, signatures[0]);
  fail(Id::illegal_operand, fmt::format("{} takes {}, but has {}", first.name, join(signatures, " or "),
                                        counted(length(node.operands), "operand")));
}

}  // namespace tilesim::program
