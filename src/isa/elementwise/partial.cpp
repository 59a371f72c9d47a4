// TPARTARGMAX and TPARTARGMIN: merges two tiles of values with their indices, element by element.
#include "base/text.hpp"
#include "isa/rules.hpp"
#include "numeric/floats.hpp"

namespace tilesim::isa {
namespace tpartargmax {
namespace {

enum Operands : std::size_t { a, b, a_idx, b_idx, val, idx };

ElemSet types(const Model& /*model*/) { return {Elem::f16, Elem::f32}; }

bool fits_in(const Tile& small, const Tile& big) {
  return small.valid_rows <= big.valid_rows && small.valid_cols <= big.valid_cols;
}

void verify(const Call& call) {
  for (const std::size_t role : {b, val}) require_same_type(call, call[a], call[role]);
  require_type(call, call[a]);
  for (const std::size_t role : {b_idx, idx}) require_same_type(call, call[a_idx], call[role]);
  refuse_if(call, call[idx].elem_bytes() == 8, "with {} indices", call[idx].elem());
  rule(call, is_index_type(call[idx].elem(), 4) || is_index_type(call[idx].elem(), call[val].elem_bytes()),
       "the indices must be 32-bit integers, or 16-bit ones beside f16 values, not {}", call[idx].elem());
  for (const Operand& operand : call.operands) refuse_unless_nd(call, operand.tile);
  if (!call.shapes_known) return;
  require_same_valid_region(call, call[a], call[a_idx]);
  require_same_valid_region(call, call[b], call[b_idx]);
  require_same_valid_region(call, call[val], call[idx]);
  if (call[val].is_empty())
    return rule(call, !call.model.runs_in_memory(), "{} must not be empty on {}", call[val],
                call.model.profile->name);
  rule(call,
       fits_in(call[a], call[val]) && fits_in(call[b], call[val]) &&
           (fits_in(call[val], call[a]) || fits_in(call[val], call[b])),
       "one source must have the valid region of {}, {}x{}, and the other must fit inside it, but they have "
       "{}x{} and {}x{}",
       call[val], call[val].valid_rows, call[val].valid_cols, call[a].valid_rows, call[a].valid_cols,
       call[b].valid_rows, call[b].valid_cols);
}

void compiler_rules(const Call& call) {
  compiler_rule(call, call[idx].elem_bytes() == 4, "takes only 32-bit indices");
  const TileType& first = call.operands[a].type->tile;
  const auto same_shape = [&](const Operand& operand) {
    return operand.type->tile.rows == first.rows && operand.type->tile.cols == first.cols;
  };
  compiler_rule(call, std::ranges::all_of(call.operands, same_shape), "wants six equal physical shapes");
  compiler_wants_same_spelling(call, a_idx, idx);
  compiler_wants_same_spelling(call, b_idx, idx);
}

/// The three tiles of the values, or of the indices.
struct Side {
  const Tile& big;  ///< The source that has the destination's valid region.
  const Tile& small;
  const Tile& dst;
};

/// A rectangle that is copied from `big`.
struct Copy {
  Int first_row = 0;
  Int rows = 0;
  Int first_col = 0;
  Int cols = 0;  ///< May pass the valid ones.
};

class Plan {
 public:
  explicit Plan(const Call& call) : call_(call), a_is_big_(fits_in(call[val], call[a])) {}

  [[nodiscard]] std::array<Side, 2> sides() const {
    const auto side = [&](std::size_t first, std::size_t second, std::size_t dst) {
      return Side{call_[a_is_big_ ? first : second], call_[a_is_big_ ? second : first], call_[dst]};
    };
    return {side(a, b, val), side(a_idx, b_idx, idx)};
  }

  [[nodiscard]] const Tile& small() const { return call_[a_is_big_ ? b : a]; }

  /// Where the widths differ, a2a3 copies all of `big` before it merges.
  [[nodiscard]] bool copies_first() const {
    return call_.model.runs_in_memory() && small().valid_cols != call_[val].valid_cols;
  }

  [[nodiscard]] std::array<Copy, 2> copies(const Side& side) const {
    const Int merged_rows = copies_first() ? 0 : small().valid_rows;
    Copy below = {merged_rows, side.dst.valid_rows - merged_rows, 0, side.dst.valid_cols};
    if (call_.model.runs_in_memory()) {
      const bool whole_rows = side.big.pitch_bytes() == side.dst.pitch_bytes();
      below.cols =
          (whole_rows ? side.dst.pitch_bytes() : up32(side.dst.valid_row_bytes())) / side.dst.elem_bytes();
    }
    return {below, Copy{0, merged_rows, small().valid_cols, side.dst.valid_cols - small().valid_cols}};
  }

  /// A 32-bit step on a2a3 has 64 lanes, half of an f16 chunk.
  [[nodiscard]] bool loses_lanes() const {
    return call_.model.runs_in_memory() && call_[idx].elem_bytes() > call_[val].elem_bytes();
  }

  /// How many of a chunk's `count` lanes reach `dst`.
  [[nodiscard]] Int merged_lanes(const Tile& dst, Int count) const {
    const bool is_cut = loses_lanes() && (&dst == &call_[idx] || count == lanes_of(Elem::f16));
    return is_cut ? std::min(count, lanes_of(Elem::i32)) : count;
  }

 private:
  const Call& call_;
  bool a_is_big_;
};

Strided rectangle(const Tile& tile, const Copy& part) {
  return {lanes(tile, part.first_row, part.first_col, 0).address, part.cols * tile.elem_bytes(), part.rows,
          tile.pitch_bytes()};
}

void footprint(const Call& call, Footprint& bytes) {
  if (call[val].is_empty()) return;
  const Plan plan(call);
  const Int cols = plan.small().valid_cols;
  for (const Side& side : plan.sides()) {
    for (const Copy& copy : plan.copies(side)) {
      bytes.copies(side.big, rectangle(side.big, copy), side.dst, rectangle(side.dst, copy),
                   (side.dst.valid_cols - copy.first_col) * side.dst.elem_bytes());
    }
    for_each_chunk(cols, plan.loses_lanes() ? lanes_of(Elem::f16) : cols, [&](Int col, Int count) {
      const Copy merged = {0, plan.small().valid_rows, col, plan.merged_lanes(side.dst, count)};
      bytes.reads(side.big, rectangle(side.big, merged));
      bytes.reads(side.small, rectangle(side.small, merged));
      bytes.writes(side.dst, rectangle(side.dst, merged));
    });
    bytes.allow_in_place(side.big, side.dst);
    if (!plan.copies_first()) bytes.allow_in_place(side.small, side.dst);
  }
}

/// The lanes that go to the challenger, which is `a` on a2a3 and otherwise `b`. The three rules differ on
/// ties and on NaN.
Mask challenge(const Call& call, VectorUnit& unit, const Lanes& first, const Lanes& second) {
  if (call.model.runs_in_memory()) return unit.vcmp_holds(call.direction(), first, second);
  return call.model.is_device() ? unit.vcmp_beats(call.direction(), second, first)
                                : unit.vcmp_holds(call.direction(), second, first);
}

struct NanCount {
  Int elements = 0;
  Int row = 0;
  Int col = 0;
};

void merge(const Call& call, const Plan& plan, Core& core, NanCount& nans) {
  const Elem elem = call[val].elem();
  for_each_repeat(plan.small().valid_rows, plan.small().valid_cols, elem, [&](Int row, Int col, Int chunk) {
    const auto at = [&](std::size_t role, std::size_t dst) {
      return lanes(call[role], row, col, plan.merged_lanes(call[dst], chunk));
    };
    const Mask won = challenge(call, core.unit, at(a, val), at(b, val));
    if (core.arithmetic.met_nan) {
      const VectorUnit::Values first = core.unit.read(at(a, val));
      const VectorUnit::Values second = core.unit.read(at(b, val));
      for (Int lane = 0; lane < at(a, val).count; ++lane) {
        if ((is_nan(elem, first[lane]) || is_nan(elem, second[lane])) && nans.elements++ == 0)
          nans = {1, row, col + lane};
      }
    }
    const bool by_a = call.model.runs_in_memory();
    core.unit.vsel(at(val, val), won, at(by_a ? a : b, val), at(by_a ? b : a, val));
    core.unit.vsel(at(idx, idx), won, at(by_a ? a_idx : b_idx, idx), at(by_a ? b_idx : a_idx, idx));
  });
}

void copy_from_big(const Plan& plan, VectorUnit& unit) {
  for (const Side& side : plan.sides()) {
    for (const Copy& copy : plan.copies(side)) {
      for_each_repeat(copy.rows, copy.cols, side.dst.elem(), [&](Int row, Int col, Int count) {
        const auto at = [&](const Tile& tile) {
          return lanes(tile, copy.first_row + row, copy.first_col + col, count);
        };
        unit.vcopy(at(side.dst), at(side.big));
      });
    }
  }
}

void body(const Call& call, Core& core) {
  if (call[val].is_empty()) return;
  const Plan plan(call);
  NanCount nans;
  if (plan.copies_first()) copy_from_big(plan, core.unit);
  merge(call, plan, core, nans);
  if (!plan.copies_first()) copy_from_big(plan, core.unit);

  // The manual gives ties to b. A merge in place on a is a running best, where keeping a is the textbook's
  // answer and what the kernel relies on, so its ties are not worth a warning.
  if (call[val].address != call[a].address)
    core.possible_quirk = "the device gives a tie to a, as numpy does, but the manual gives it to b";
  if (nans.elements == 0) return;
  call.report(
      Id::nan_order,
      fmt::format("a NaN takes part in {} of this {}", counted(nans.elements, "element"), call.name()),
      {fmt::format("the first is [{}, {}]: beside a NaN a2a3 takes b and the other profiles keep a; numpy "
                   "takes the NaN",
                   nans.row, nans.col)});
}

}  // namespace
}  // namespace tpartargmax

extern const Behaviour partial_arg_merge = {
    .roles = {input("a"), input("b"), input("aIdx"), input("bIdx"), output("val"), output("idx")},
    .types = tpartargmax::types,
    .verify = tpartargmax::verify,
    .compiler_rules = tpartargmax::compiler_rules,
    .footprint = tpartargmax::footprint,
    .body = tpartargmax::body,
};

}  // namespace tilesim::isa
