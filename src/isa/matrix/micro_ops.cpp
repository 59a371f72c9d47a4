// The six transfers on bare pointers with which PTOAS's own tests for a5 feed and drain the cube unit. The
// parser leaves them only the operands that may vary.
#include "isa/matrix/matrix.hpp"

namespace tilesim::isa {
namespace micro_ops {
namespace {

enum Operands : std::size_t { src, first, second, third, fourth, dst };

constexpr Int most_number = Int{1} << 24;

Role pointer_into(Space space, Role role) {
  role.is_address = true;
  return space == Space::global ? Role{role.name, Kind::pointer, role.is_out} : any_shape(in(space, role));
}

struct Row {
  std::string_view name;
  std::string_view summary;
  Space from;
  Space to;
  std::array<std::string_view, 4> numbers;
  Pipe pipe;
  ElemSet types;
  void (*plan)(const Call& call, Moves& moves);
};

Region as_bytes(Region region) {
  region.matrix.elem = Elem::u8;
  return region;
}

void load_boxes(const Call& call, Moves& moves) {
  const Tile& to = call[dst];
  const Shape shape = {call.integer(first), call.integer(second)};
  refuse_if(call, call.integer(third) % to.elem_bytes() != 0 || shape.rows > call.integer(fourth),
            "with more rows than a strip has, or with rows that start inside an element,");
  moves.copy_into_lines(
      region_in(call.view(src), Layout::nd, call.integer(third) / to.elem_bytes(), shape),
      {{Layout::nz, to.address, to.elem(), call.integer(fourth), {0, 0, shape.rows, shape.cols}}, &to});
}

void load_bytes(const Call& call, Moves& moves) {
  moves.copy(as_bytes(region_in(call.view(src), Layout::nd, 0, {1, call.integer(first)})),
             as_bytes(run_in(call[dst], call.integer(first))));
}

void feed_left(const Call& call, Moves& moves) {
  const Int count = up16(call.integer(first)) * round_up(call.integer(second), line_of(call[src].elem()));
  moves.copy(run_in(call[src], count), run_in(call[dst], count));
}

void feed_right(const Call& call, Moves& moves) {
  refuse_if(call, call.attributes[0] == 0, "without transpose = true");
  const Elem elem = call[src].elem();
  const Int side = std::max(box_lines, line_of(elem));
  const Patch all = {0, 0, round_up(call.integer(first), side), round_up(call.integer(second), side)};
  require(all.rows * all.cols <= call.model.profile->room(Space::l0b).bytes, Id::out_of_range,
          "{}: {}x{} elements do not fit L0B", call.name(), all.rows, all.cols);
  moves.copy_in_order(
      {{Layout::nz, call[src].address, elem, up16(call.integer(first)), all}, &call[src], 0, false},
      {{Layout::zn, call[dst].address, elem, up16(call.integer(second)), all}, &call[dst], 0, false});
}

void feed_bias(const Call& call, Moves& moves) {
  moves.copy(run_in(call[src], call.integer(first)), run_in(call[dst], call.integer(first)));
}

void store(const Call& call, Moves& moves) {
  const Shape shape = {call.integer(first), call.integer(second)};
  refuse_if(call, shape.rows > 1 && call.integer(fourth) < shape.cols,
            "with rows that overlap in global memory");
  Region from = acc_region(call[src], call.integer(third), {0, 0, shape.rows, shape.cols});
  from.has_physical_pitch = false;
  moves.copy(from, region_in(call.view(dst), Layout::nd, call.integer(fourth), shape));
}

class MicroOp final : public MatrixMove {
 public:
  explicit MicroOp(const Row& row)
      : MatrixMove({.name = row.name,
                    .forms = {{std::string(row.summary)}},
                    .roles = {pointer_into(row.from, input("src"))},
                    .typed = row.from == Space::global ? dst : src,
                    .pipe = row.pipe,
                    .coded = row.types.contains(Elem::i8) ? float8_elems : ElemSet{}},
                   row.types),
        row_(row) {
    region = typed;
    for (const std::string_view number : row.numbers)
      roles.push_back(number.empty() ? Role() : input(number, Kind::index));
    roles.push_back(pointer_into(row.to, output("dst")));
    if (row.to == Space::l0b) attributes = {flag_attribute("transpose")};
  }

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return model.has(Trait::joined_cores) ? Types{row_.types} : Types{{}, plain_elems};
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    MatrixMove::footprint(call, bytes);
    for (Access& access : bytes.accesses) access.has_no_view = access.is_global();
    if (row_.to == Space::global) bytes.outcome = Outcome::store;
  }

  void body(const Call& call, Context& ctx) const override {
    if (row_.to != Space::global) return MatrixMove::body(call, ctx);
    Moves moves;
    plan(call, moves);
    for (const Flow& flow : moves.copies) ctx.assume(ctx.cube.drain(flow.to, flow.from, {}).assumptions);
  }

 private:
  void verify_matrices(const Call& call, const Reporter& /*report*/) const override {
    const auto elem_of = [&](std::size_t role) {
      return roles[role].is_tile() ? call[role].elem() : call.view(role).elem;
    };
    if (row_.to == Space::global) {
      verify_drained_type(call, elem_of(src), elem_of(dst), false, true);
    } else if (row_.to == Space::bias) {
      verify_bias_types(call, call[src], call[dst]);
    } else {
      rule(call, size_of(elem_of(src)) == size_of(elem_of(dst)),
           "its two pointers must have elements of one size");
    }
    for (std::size_t role = first; role < dst; ++role) {
      rule(call, offset_of(call, role) >= 0 && offset_of(call, role) <= most_number,
           "{} must be from 0 to {}, not {}", roles[role].name, most_number, offset_of(call, role));
    }
  }

  void plan(const Call& call, Moves& moves) const override {
    if (call.integer(first) > 0 && (!call.has(second) || call.integer(second) > 0)) row_.plan(call, moves);
  }

  Row row_;
};

}  // namespace
}  // namespace micro_ops

void add_cube_micro_ops(Table& table) {
  using namespace micro_ops;
  using enum Space;
  // clang-format off
  const std::array<micro_ops::Row, 6> rows = {{
      {"mte_gm_l1_frac", "Loads rows that lie `step` bytes apart into NZ strips of `height` rows.", global, l1,
       {"rows", "cols", "step", "height"}, Pipe::mte2, vector_elems, load_boxes},
      {"mte_gm_l1", "Loads so many bytes.", global, l1, {"bytes"}, Pipe::mte2, plain_elems, load_bytes},
      {"mte_l1_l0a", "Copies the boxes of an m x k matrix as they lie.", l1, l0a, {"m", "k"}, Pipe::mte1, factor_elems, feed_left},
      {"mte_l1_l0b", "Copies a k x n matrix from NZ to ZN.", l1, l0b, {"k", "n"}, Pipe::mte1, factor_elems, feed_right},
      {"mte_l1_bt", "Copies so many elements to the bias table.", l1, bias, {"count"}, Pipe::mte1,
       {Elem::i32, Elem::f16, Elem::bf16, Elem::f32}, feed_bias},
      {"mte_l0c_gm", "Stores m x n elements from strips of `height` rows, to rows that lie `stride` elements apart.", l0c, global,
       {"m", "n", "height", "stride"}, Pipe::fix, sum_elems, store},
  }};
  // clang-format on
  for (const micro_ops::Row& row : rows) add<MicroOp>(table, row);
}

}  // namespace tilesim::isa
