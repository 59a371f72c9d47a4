// `signatures` of `tilesim/ops.hpp`.
#include "isa/binding.hpp"
#include "isa/standalone.hpp"
#include "tilesim/ops.hpp"

namespace tilesim {
namespace {

Signature signature_of(const isa::Form& form) {
  const isa::Instruction& instruction = *form.instruction;
  Signature signature = {std::string(instruction.name), std::string(form.mode), form.summary};
  for (const std::size_t position : operand_roles(instruction)) {
    const isa::Role& role = instruction.roles[position];
    signature.operands.push_back({std::string(role.name), role.is_number(), role.is_optional});
    signature.takes_tile |=
        role.is_source_tile() && !instruction.lays_matrices &&
        (instruction.either_source_leads || std::ranges::count(form.columns, position) == 0);
  }
  for (const isa::Role& role : instruction.roles) {
    if (role.is_out && role.kind != isa::Kind::scratch && (!role.is_optional || form.with_values))
      signature.results.emplace_back(role.name);
  }
  for (const isa::Attribute& attribute : instruction.attributes) {
    if (!attribute.needs_kernel)
      signature.attributes.push_back(
          {std::string(attribute.short_name()), choices_of(attribute), default_of(attribute)});
  }
  for (const Profile& profile : profiles())
    signature.dtypes[std::string(profile.name)] = instruction.types({&profile}).taken.names();
  signature.takes_result_dtype = instruction.converts;
  signature.takes_shape = instruction.takes_shape;
  signature.takes_tmp = instruction.has_role("tmp");
  signature.may_be_approximate = instruction.may_be_approximate;
  return signature;
}

}  // namespace

std::vector<Signature> signatures() {
  std::vector<Signature> all;
  for (const std::string& name : isa::computing_names()) {
    for (const isa::Form* form : isa::forms_named(name)) all.push_back(signature_of(*form));
  }
  return all;
}

}  // namespace tilesim
