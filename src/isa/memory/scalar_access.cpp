// The scalar pipe's access to one element: TGETVAL and TSETVAL in the UB, load_scalar and store_scalar in
// global memory. Offsets count elements as they lie in memory.
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace {

class ElementAccess final : public Instruction {
 public:
  ElementAccess(std::string_view mnemonic, std::vector<Role> operands, std::string summary)
      : Instruction({.name = mnemonic,
                     .forms = {{std::move(summary)}},
                     .roles = std::move(operands),
                     .pipe = Pipe::s,
                     .computes = false,
                     .stands_alone = false}),
        offset_(position_of(Kind::index)),
        value_(position_of(Kind::scalar)) {
    typed = region = std::min(position_of(Kind::tile), position_of(Kind::pointer));
    has_result = value_ == roles.size();
    if (!is_in_ub()) core.reset();
    has_generic_destination_first = is_in_ub() && !has_result;
  }

  [[nodiscard]] Types listed_types(const Model& /*model*/) const override { return {plain_elems}; }

  void verify(const Call& call, const Reporter& /*report*/) const override {
    require_element(call, has_result ? call.result : call.operands[value_].elem, elem(call));
    if (!call.shapes_known || !is_in_ub()) return;
    const Tile& tile = call[typed];
    require(offset_bytes(call) >= 0 && offset_bytes(call) < tile.declared_bytes(), Id::out_of_range,
            "{}: element {} lies outside the {} of {}", name, call.integer(offset_),
            tile.declared_bytes() / tile.elem_bytes(), tile);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (is_in_ub()) {
      has_result ? bytes.reads(call[typed], element(call)) : bytes.writes(call[typed], element(call));
    } else if (call.view(typed).is_located()) {
      bytes.global(has_result ? Use::read : Use::write, call.view(typed).buffer, element(call)).has_no_view =
          true;
    }
  }

  void body(const Call& call, Context& ctx) const override {
    const Strided bytes = element(call);
    Memory& memory = is_in_ub() ? static_cast<Memory&>(ctx.ub) : ctx.buffer_of(call.view(typed));
    if (has_result) {
      ctx.result = load_bits(memory.read(bytes), bytes.bytes);
      if (ctx.unit.setup().follows_marks) ctx.result_shadow = {memory.highest_mark(bytes.hull())};
      if (ctx.follows_bounds())
        ctx.result_shadow =
            shadow_of(elem(call), ctx.result_shadow.mark, memory.bounds_at(elem(call), bytes.start));
      return;
    }
    store_bits(memory.write(bytes), bytes.bytes, call.operands[value_].scalar);
    const lanes::Shadow& shadow = call.operands[value_].shadow;
    if (ctx.follows_bounds()) return memory.set_shadow(bytes.hull(), shadow);
    if (ctx.unit.setup().follows_marks) memory.set_mark(bytes.hull(), shadow.mark);
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants_signless_scalars = false;
    if (is_in_ub() && has_result) ptoas.wants_signless_tile();
  }

  void spell(CppCall& cpp) const override {
    cpp.name = has_result ? "(void)" + cpp[typed] + ".GetValue" : cpp[typed] + ".SetValue";
    cpp.arguments.erase(cpp.arguments.begin());
  }

 private:
  [[nodiscard]] std::size_t position_of(Kind kind) const {
    return std::ranges::find(roles, kind, &Role::kind) - roles.begin();
  }
  [[nodiscard]] bool is_in_ub() const { return roles[typed].kind == Kind::tile; }
  [[nodiscard]] Elem elem(const Call& call) const {
    return is_in_ub() ? call[typed].elem() : call.view(typed).elem;
  }
  [[nodiscard]] Int offset_bytes(const Call& call) const {
    return checked_mul_add(call.integer(offset_), size_of(elem(call)));
  }

  [[nodiscard]] Strided element(const Call& call) const {
    return {
        (is_in_ub() ? call[typed].address : call.view(typed).offset_bytes.value_or(0)) + offset_bytes(call),
        size_of(elem(call))};
  }

  std::size_t offset_;
  std::size_t value_;
};

}  // namespace

void add_scalar_accesses(Table& table) {
  using Roles = std::vector<Role>;
  const Role offset = input("offset", Kind::index);
  const Role value = input("value", Kind::scalar);
  add<ElementAccess>(
      table, "tgetval", Roles{any_shape(input("src")), offset},
      "Gives one element of a tile, as in `%v = pto.tgetval ins(%t, %at : !t, index) outs : f32`.");
  add<ElementAccess>(table, "tsetval", Roles{offset, value, any_shape(output("dst"))},
                     "Writes one element of a tile.");
  add<ElementAccess>(
      table, "load_scalar", Roles{input("src", Kind::pointer), offset},
      "Gives one element of global memory, as in `%v = pto.load_scalar %p[%at] : !pto.ptr<f32> -> f32`.");
  add<ElementAccess>(
      table, "store_scalar", Roles{output("dst", Kind::pointer), offset, value},
      "Writes one element of global memory, as in `pto.store_scalar %v, %p[%at] : !pto.ptr<f32>, f32`.");
}

}  // namespace tilesim::isa
