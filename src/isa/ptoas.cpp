#include "isa/ptoas.hpp"

namespace tilesim::isa {

void report_rejection(const Reporter& report, std::string_view what, std::string_view reason,
                      std::string advice) {
  report(Id::compiler_rejects, fmt::format("PTOAS would refuse this {}: it {}", what, reason),
         {advice.empty() ? "the device can run it through the vendor's C++ library" : std::move(advice)},
         reason);
}

void Ptoas::check() {
  const std::vector<Role>& roles = call.instruction->roles;
  must_add_tmp = omits_tmp && call.instruction->tmp_rule(call).is_needed;
  call.instruction->check_for(*this);
  for (std::size_t role = 0; role < roles.size(); ++role) {
    if (!call.has(role)) continue;
    const Operand& own = operands[role];
    if (roles[role].kind == Kind::scalar && wants_signless_scalars)
      wants(!own.has_sign(), "takes only a signless or float scalar", "pass the same bits as iN");
    if (roles[role].kind != Kind::tile) continue;
    wants(!is_custom(own.tile.pad), "has no custom pads");
    for (std::size_t other = 0; other < role && tells_signs_apart; ++other) {
      wants(!call.has(other) || roles[other].kind != Kind::tile || operands[other].elem != own.elem ||
                operands[other].is_spelled_signed == own.is_spelled_signed,
            "takes iN and siN for different types", "spell them alike");
    }
  }
  if (!must_add_tmp) return;
  wants(!has_addresses, "cannot add the omitted tmp where tiles have addresses",
        "give the instruction a tmp");
  wants(is_static(main()) || !sizes_tmp_by_valid, "cannot add the omitted tmp for a source with a '?'",
        "give the instruction a tmp");
}

void Ptoas::refuses(ElemSet for_a3, ElemSet for_a5) const {
  wants(!(is_for_a3() ? for_a3 : for_a5).contains(main().elem), fmt::format("takes no {} here", main().elem));
}

void Ptoas::wants_equal_shapes() const {
  for (std::size_t role = 0; role < call.instruction->roles.size(); ++role) {
    if (call.has(role) && call.instruction->roles[role].kind == Kind::tile)
      wants(same_shape((*this)[role], main()), "wants equal physical shapes");
  }
}

void Ptoas::wants_extract_to_fit() const {
  const Instruction& extract = *call.instruction;
  const TileType& src = (*this)[extract.role("src")];
  const TileType& dst = (*this)[extract.role("dst")];
  wants(call.integer(extract.role("row")) <= src.rows - dst.rows &&
            call.integer(extract.role("col")) <= src.cols - dst.cols,
        "wants the physical shape of dst to fit into src at these offsets");
}

void Ptoas::wants_signless_tile() const {
  wants(!operands[call.instruction->typed].has_sign(), "takes no uiN or siN tile here",
        "view the tile as signless with pto.bitcast");
}

void Ptoas::wants_element_as(std::size_t scalar, std::string_view reason) const {
  wants(!operands[scalar].is_index && operands[scalar].elem == main().elem, reason);
}

void Ptoas::wants_tmp_bytes(Int bytes) const {
  if (gives_tmp && is_for_a3())
    wants((*this)[call.instruction->role("tmp")].bytes() >= bytes,
          fmt::format("wants a tmp of at least {} bytes", bytes));
}

}  // namespace tilesim::isa
