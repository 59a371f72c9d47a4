// `signatures` of `tilesim/ops.hpp`.
#include "isa/binding.hpp"
#include "isa/forms.hpp"
#include "tilesim/ops.hpp"

namespace tilesim {
namespace {

Signature::Attribute public_attribute(const isa::Attribute& declared) {
  return {std::string(declared.name), choices_of(declared), default_of(declared)};
}

Signature signature_of(const isa::Form& form) {
  const isa::Instruction& instruction = *form.instruction;
  Signature signature = {std::string(form.name()), std::string(form.mode), summary_of(form)};
  for (const std::size_t position : operand_roles(form)) {
    const isa::Role& role = instruction.roles[position];
    signature.operands.push_back({std::string(role.name), role.kind >= isa::Kind::scalar, role.is_optional});
  }
  for (const isa::Role& role : instruction.roles) {
    if (role.is_out && role.kind != isa::Kind::scratch && (!role.is_optional || form.with_values()))
      signature.results.emplace_back(role.name);
  }
  std::ranges::transform(instruction.attributes, std::back_inserter(signature.attributes), public_attribute);
  for (const Profile& profile : profiles())
    signature.dtypes[std::string(profile.name)] = instruction.types({&profile}).taken.names();
  signature.takes_result_dtype = form.family == isa::Family::convert;
  signature.takes_shape = form.takes_shape();
  signature.takes_tmp = form.has_role("tmp");
  signature.takes_tile = form.family != isa::Family::row_expand &&
                         std::ranges::any_of(instruction.roles, [](const isa::Role& role) {
                           return !role.name.empty() && role.kind == isa::Kind::tile && !role.is_out;
                         });
  signature.may_be_approximate = instruction.may_be_approximate;
  return signature;
}

}  // namespace

std::vector<Signature> signatures() {
  std::vector<Signature> all;
  for (const isa::Form& form : isa::forms()) {
    if (form.family != isa::Family::store) all.push_back(signature_of(form));
  }
  return all;
}

}  // namespace tilesim
