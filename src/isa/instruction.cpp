#include "isa/instruction.hpp"

#include "base/text.hpp"
#include "isa/binding.hpp"
#include "isa/rules.hpp"
#include "isa/standalone.hpp"
#include "isa/wide_integers.hpp"

namespace tilesim::isa {

namespace {

/// Nothing checks a run-time extent until an instruction uses it.
void check_extents(const Call& call, const Tile& tile, const Role& role) {
  const auto check = [&](bool is_used, Int valid, Int physical, std::string_view what) {
    require(!is_used || valid <= physical || tile.is_empty() || call[call.instruction->region].is_empty(),
            Id::illegal_operand, "{}: {} has {} valid {}, but only {} physical ones", call.name(), tile,
            valid, what, physical);
  };
  check(role.uses_valid_rows, tile.valid_rows, tile.type.rows, "rows");
  check(role.uses_valid_cols, tile.valid_cols, tile.type.cols, "columns");
}

}  // namespace

Instruction::Instruction(Declaration declaration)
    : Declaration(std::move(declaration)), wide(wide_form_of(*this)) {
  for (Form& form : forms) form.instruction = this;
}

std::vector<std::string_view> Instruction::all_quirks() const {
  std::vector<std::string_view> all = quirks;
  if (wide != nullptr) all.push_back(wide_quirk(*wide));
  return all;
}

Types Instruction::types(const Model& model) const {
  Types all = listed_types(model);
  if (wide != nullptr && model.has(Trait::computes_i64)) all.taken = all.taken | wide_elems;
  if (model.has(Trait::takes_codes)) all.taken = all.taken | coded;
  if (model.has(Trait::takes_codes) || !model.has(Trait::converts_float8) || lays_matrices ||
      all.taken.members().empty())
    return all;
  ElemSet& float8 = is_transfer && !follows_indices ? all.taken : all.refused;
  float8 = float8 | (coded & float8_elems);
  return all;
}

Call bind(std::string_view name, const std::vector<Operand>& operands) {
  for (const Instruction* const instruction : find_instructions(name)) {
    const Int outputs = std::max<Int>(1, std::ranges::count_if(instruction->roles, [](const Role& role) {
                                        return role.is_out && !role.is_optional;
                                      }));
    const auto given = given_roles(*instruction, length(operands) - outputs, outputs);
    bool fits = given.has_value();
    Call call = {instruction};
    for (std::size_t i = 0, next = 0; given && fits && i < instruction->roles.size(); ++i) {
      if (!(*given)[i]) continue;
      const Tile& tile = (call.operands[i] = operands[next++]).tile;
      const Role& role = instruction->roles[i];
      fits = role.is_tile() == (tile.address != dynamic) && (!role.is_tile() || role.takes(tile.space()));
    }
    std::ranges::transform(instruction->attributes, call.attributes.begin(), &Attribute::fallback);
    if (fits) return call;
  }
  throw std::logic_error(fmt::format("{} does not take the operands that it was given", name));
}

void verify(Call& call, const Reporter& report) {
  for_each_tile(call, [](Tile& tile, const Role& role) {
    tile.role = role.name;
    tile.is_scratch = role.kind == Kind::scratch;
  });
  for_each_tile(call, [&](const Tile& tile, const Role& role) { check_extents(call, tile, role); });
  call.instruction->verify(call, report);
  if (runs_in_pairs(call)) verify_wide(call, report);
}

void find_footprint(const Call& call, Footprint& footprint) {
  footprint.start(call.name(), call.instruction->pipe);
  footprint.is_in_transit = !call.part_of.empty();
  runs_in_pairs(call) ? wide_footprint(call, footprint) : call.instruction->footprint(call, footprint);
}

void follow_indices(Context& ctx, Footprint& footprint) {
  runs_in_pairs(ctx.call) ? follow_wide_indices(ctx, footprint)
                          : ctx.call.instruction->follow_indices(ctx, footprint);
}

void run_body(Context& ctx) {
  runs_in_pairs(ctx.call) ? run_wide_body(ctx) : ctx.call.instruction->body(ctx.call, ctx);
}

std::string signature_text(const Declaration& declaration) {
  std::array<std::vector<std::string>, 2> sides;
  for (const Role& role : declaration.roles) {
    if (role.name.empty()) continue;
    std::vector<std::string> locations;
    for (const Space space : tile_spaces) {
      if (role.takes(space) && role.spaces != space_set(Space::ub) &&
          std::ranges::count(locations, location_of(space)) == 0)
        locations.emplace_back(location_of(space));
    }
    const std::string text =
        fmt::format("{}{}{}", role.name, locations.empty() ? "" : ": ", join(locations, " or "));
    sides[role.is_out ? 1 : 0].push_back(role.is_optional ? "[" + text + "]" : text);
  }
  return fmt::format("ins({}) outs({})", join(sides[0]), join(sides[1]));
}

Elem Instruction::operand_elem(std::size_t role, Elem main, std::optional<Elem> given) const {
  if (roles[role].takes_any_integer && given && !is_float(*given)) return *given;
  return roles[role].elem.value_or(roles[role].kind == Kind::index ? Elem::i32 : main);
}

void Instruction::add_results(Standalone& alone) const {
  if (!roles[main_output()].is_tile()) return;
  const Elem elem = has_source_tile() && !converts ? alone.source().elem() : alone.chosen_elem();
  alone.set_result(takes_shape ? alone.shaped(elem, alone.chosen_shape()) : alone.like(alone.source(), elem));
}

Span Call::scalar(std::size_t role, Elem elem) const {
  const Operand& operand = operands[role];
  if (operand.elem == elem) return Span::scalar(elem, operand.scalar, operand.shadow);
  lanes::Arithmetic host({});
  const lanes::Conversion conversion = {is_float(elem) ? Rounding::ties_to_even : Rounding::toward_zero};
  lanes::Shadow shadow = operand.shadow;
  if (has_bounds && shadow.mark != 0)
    shadow = shadow_of(elem, shadow.mark,
                       bound(conversion, operand.elem, elem,
                             lanes::Planes(operand.elem, operand.scalar, shadow).as(operand.elem)));
  return Span::scalar(elem, lanes::convert(host, operand.elem, elem, operand.scalar, conversion), shadow);
}

bool Context::seeks_open_decisions() const {
  return follows_bounds() && !report.has_made(Id::approximate, open_topic);
}

void Context::leave_open(Int count, std::string_view noun, const std::string& example) const {
  if (count == 0 || report.findings == nullptr) return;
  report.findings->add(
      with_severity(
          Severity::note,
          diagnose(Id::approximate, fmt::format("{}: {}", call.name(), example),
                   {fmt::format("the bounds leave {} open here", counted(count, noun))}, report.where)),
      open_topic);
}

bool Context::has_yet_to_report(Assumption assumption) const {
  return call.model.is_device() && !report.has_made(Id::assumed_behaviour, describe(assumption));
}

void Context::assume(Assumption assumption, const std::string& detail, Cause cause) const {
  const std::string_view fact = describe(assumption);
  if (!call.model.is_device() || (is_ordinary(assumption) ? !has_yet_to_report(assumption)
                                                          : report.repeats(Id::assumed_behaviour, fact)))
    return;
  std::string message = fmt::format("the result of {} assumes that {}", call.name(), fact);
  Notes notes = detail.empty() ? Notes{} : Notes{detail};
  if (is_ordinary(assumption))
    return report.note(Id::assumed_behaviour, std::move(message), std::move(notes), fact);
  notes.emplace_back("the vendor's documents do not settle this; only a board can");
  report(Id::assumed_behaviour, std::move(message), std::move(notes), fact, cause);
}

void Context::assume(const Assumptions& assumptions) const {
  for (std::size_t i = 0; i < assumptions.size() && assumptions.any(); ++i) {
    const auto assumption = static_cast<Assumption>(i);
    const bool is_of_nan = assumptions[static_cast<std::size_t>(Assumption::nan_bits)] &&
                           (assumption == Assumption::nan_bits || assumption == Assumption::float_mode);
    if (assumptions[i]) assume(assumption, {}, is_of_nan ? Cause::nan : Cause::own);
  }
}

void Context::suspect(std::string_view cause, bool is_ordinary) {
  if (!call.model.is_device() || (!suspicion.empty() && !is_ordinary_suspicion)) return;
  suspicion = cause;
  is_ordinary_suspicion = is_ordinary;
}

void Context::suspect_nan(std::string_view cause) {
  suspect(cause);
  if (suspicion == cause) cause_of_suspicion = Cause::nan;
}

void Context::keep_events_shown_in(const Span& results) const {
  namespace event = lanes::event;
  namespace kind = lanes::kind;
  constexpr lanes::Events rare = event::nan | event::not_finite | event::subnormal;
  if ((unit.events() & rare) == 0) return;
  const lanes::Kinds found = unit.kinds(results);
  unit.events() &= ~rare | ((found & kind::nan) != 0 ? event::nan : 0) |
                   ((found & kind::not_finite) != 0 ? event::not_finite : 0) |
                   ((found & kind::tiny) != 0 ? event::subnormal : 0);
}

}  // namespace tilesim::isa
