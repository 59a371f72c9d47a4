// The scalar pipe's access to one element: TGETVAL and TSETVAL in the UB, load_scalar and store_scalar in
// global memory. Offsets count elements as they lie in memory.
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace {

/// Where an instruction has its operands. A read has no value.
struct Positions {
  std::size_t memory;
  std::size_t offset;
  std::size_t value = most_operands;
};

template <Positions at>
struct ElementAccess {
  static constexpr bool writes = at.value < most_operands;

  static Elem elem(const Call& call) { return call.operands[at.memory].type->elem; }

  static Int offset_bytes(const Call& call) {
    const Operand& offset = call.operands[at.offset];
    return checked_mul_add(sign_extend(offset.scalar, offset.type->width()), size_of(elem(call)));
  }

  static void verify(const Call& call) {
    rule(call, call.operands[at.offset].type->is_integer(), "the offset must be an integer");
    if constexpr (writes) {
      require_element(call, *call.operands[at.value].type, elem(call));
    } else {
      require_element(call, *call.result, elem(call));
    }
    if (!call.shapes_known || call.operands[at.memory].view != nullptr) return;
    const Tile& tile = call[at.memory];
    require(offset_bytes(call) >= 0 && offset_bytes(call) < tile.declared_bytes(), Id::out_of_range,
            "{}: element {} lies outside the {} of {}", call.name(), offset_bytes(call) / tile.elem_bytes(),
            tile.declared_bytes() / tile.elem_bytes(), tile);
  }

  static Strided element(const Call& call) {
    const View* view = call.operands[at.memory].view;
    return {(view != nullptr ? view->offset_bytes.value_or(0) : call[at.memory].address) + offset_bytes(call),
            size_of(elem(call))};
  }

  static void footprint(const Call& call, Footprint& bytes) {
    const View* view = call.operands[at.memory].view;
    if (view == nullptr)
      return writes ? bytes.writes(call[at.memory], element(call))
                    : bytes.reads(call[at.memory], element(call));
    if (view->is_located()) bytes.global(writes ? Use::write : Use::read, view->buffer, element(call));
  }

  static void body(const Call& call, Core& core) {
    const View* view = call.operands[at.memory].view;
    const Strided bytes = element(call);
    const auto global = [&] {
      return core.memory.buffers[view->buffer].contents().bytes.data() + bytes.start;
    };
    if constexpr (writes) {
      store_bits(view != nullptr ? global() : core.ub.write(bytes), bytes.bytes,
                 call.operands[at.value].scalar);
    } else {
      core.result = load_bits(view != nullptr ? global() : core.ub.read(bytes), bytes.bytes);
    }
  }

  static constexpr Behaviour with_roles(const std::array<Role, most_operands>& roles) {
    return {.roles = roles,
            .pipe = Pipe::s,
            .has_result = !writes,
            .is_companion = false,
            .types = [](const Model&) { return all_elems; },
            .verify = verify,
            .footprint = footprint,
            .body = body};
  }
};

constexpr Role offset_role = input("offset", ir::Kind::index);
constexpr Role value_role = input("value", ir::Kind::number);

}  // namespace

extern const Behaviour get_element = ElementAccess<Positions{0, 1}>::with_roles({input("src"), offset_role});
extern const Behaviour set_element =
    ElementAccess<Positions{2, 0, 1}>::with_roles({offset_role, value_role, output("dst")});
extern const Behaviour load_scalar =
    ElementAccess<Positions{0, 1}>::with_roles({input("src", ir::Kind::pointer), offset_role});
extern const Behaviour store_scalar = ElementAccess<Positions{0, 1, 2}>::with_roles(
    {output("dst", ir::Kind::pointer), offset_role, value_role});

}  // namespace tilesim::isa
