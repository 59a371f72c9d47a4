// What the instructions that index, move and sort have in common.
#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

class Rearranging : public Instruction {
 public:
  Rearranging(Declaration declaration, const TypesByUnit& listed)
      : Instruction(std::move(declaration)), types_(listed) {}

  /// These refuse bf16 where it is only assumed.
  [[nodiscard]] Types listed_types(const Model& model) const override {
    const Types all = types_.on(model);
    const bool doubts_bf16 = model.profile->bf16 == Support::assumed && all.taken.contains(Elem::bf16);
    return doubts_bf16 ? Types{all.taken.without(Elem::bf16), all.refused | wide_elems | ElemSet{Elem::bf16}}
                       : Types{all.taken, all.refused | wide_elems};
  }

 protected:
  /// Checks the main type, and that every tile is ND.
  void verify_tiles(const Call& call) const {
    require_type(call, call[typed]);
    for (std::size_t role = 0; role < roles.size(); ++role) {
      if (call.has(role) && roles[role].kind == Kind::tile) refuse_unless_nd(call, call[role]);
    }
    if (call.shapes_known) refuse_rows_without_columns(call, call[region]);
  }

 private:
  TypesByUnit types_;
};

/// The compare form of TGATHER shares these.
inline void check_gather_for(Ptoas& ptoas) {
  ptoas.tells_signs_apart = false;
  ptoas.wants(!ptoas.must_add_tmp, "wants a tmp on A2/A3");
  ptoas.wants(ptoas.main().elem != Elem::bf16, "takes bf16 only with a pattern");
}

inline constexpr TypesByUnit any_vector_type = {vector_elems, vector_elems};

}  // namespace tilesim::isa
