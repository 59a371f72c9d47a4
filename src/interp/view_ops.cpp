// Pointers and views into global memory.
#include "base/text.hpp"
#include "interp/interpreter.hpp"

namespace tilesim::run {
namespace {

/// The type of a view result, whose rank must match the op's two lists.
const ir::Type& ranked_result(const Interpreter& in, const Node& node, ir::Kind kind) {
  Interpreter::expect(node, std::max<std::size_t>(node.operands.size(), 3) | 1U, 1);
  const ir::Type& type = in.result_type(node, kind);
  const std::size_t rank = node.operands.size() / 2;
  require(rank <= view_rank, Id::unsupported, "a view of rank {} is not modelled; the highest is 5", rank);
  require(type.shape.size() == rank, Id::illegal_operand,
          "the result has rank {}, but the lists have {} entries", type.shape.size(), rank);
  return type;
}

/// An extent from an operand, held to the type's.
Int extent(const Interpreter& in, Slot slot, Int in_type, Int least) {
  const std::optional<Int> value = in.integer(slot);
  const std::string& name = in.launch.program.slots[slot]->name;
  require(value.value_or(least) >= least, Id::illegal_operand,
          "a size of this view must be at least {}, but %{} is {}", least, name, value.value_or(0));
  require(!value || in_type == dynamic || *value == in_type, Id::illegal_operand,
          "%{} is {}, but the result type has {} there", name, value.value_or(0), in_type);
  return value.value_or(in_type);
}

std::optional<Layout> layout_of(const Node& node, const View& view) {
  const bool is_matrix = view.shape[3] > 1 && view.shape[4] > 1;
  const bool is_dense_dn = is_matrix && view.strides[3] == 1 && view.strides[4] == view.shape[3];
  const std::string* written = node.attribute("layout");
  if (written == nullptr) return is_dense_dn ? std::optional(Layout::dn) : std::nullopt;

  const std::string name = lower_case(*written);
  require(name == "nd" || name == "dn" || name == "nz", Id::unsupported, "the view layout {} is not modelled",
          quote(name));
  const bool is_row_major = is_matrix && view.strides[4] == 1 && view.strides[3] > 1;
  require(name == "dn" ? !is_row_major : !is_dense_dn, Id::illegal_operand,
          "the view states the layout {}, but its strides are {} major", name,
          is_row_major ? "row" : "column");
  return name == "nd" ? Layout::nd : name == "dn" ? Layout::dn : Layout::nz;
}

void make_tensor_view(Interpreter& in, const Node& node) {
  const ir::Type& type = ranked_result(in, node, ir::Kind::view);
  View view = in.view(node.operands[0], ir::Kind::pointer);
  require(type.elem == view.elem, Id::illegal_operand,
          "the view's element type, {}, must be the pointer's, {}", type.elem, view.elem);
  const std::size_t rank = type.shape.size();
  view.shape.fill(1);
  view.strides.fill(0);
  for (std::size_t i = 0; i < rank; ++i) {
    const std::optional<Int> stride = in.integer(node.operands[1 + rank + i]);
    require(stride.value_or(0) >= 0, Id::unsupported, "a negative stride is not modelled");
    view.shape[view_rank - rank + i] = extent(in, node.operands[1 + i], type.shape[i], 0);
    view.strides[view_rank - rank + i] = stride.value_or(dynamic);
  }
  view.layout = layout_of(node, view);

  Launch& launch = in.launch;
  if (in.is_real()) {
    launch.memory.cover(view);
    launch.view_reach[view.buffer] = std::max(launch.view_reach[view.buffer], view.reach_bytes());
  } else if (launch.mode == Mode::survey && view.is_located() && view.offset_bytes >= 0) {
    View& largest = launch.survey.largest_views.try_emplace(view.buffer, view).first->second;
    if (view.reach_bytes() > largest.reach_bytes()) largest = view;
  }
  in.values[node.results[0]] = std::make_shared<const View>(view);
}

void partition_view(Interpreter& in, const Node& node) {
  const ir::Type& type = ranked_result(in, node, ir::Kind::partition);
  const ir::Type& whole = in.type(node.operands[0]);
  View view = in.view(node.operands[0], whole.kind == ir::Kind::partition ? whole.kind : ir::Kind::view);
  const std::size_t rank = type.shape.size();
  require(type.elem == view.elem && whole.shape.size() == rank, Id::illegal_operand,
          "a partition must have its view's rank and element type");
  view.follows_tile = false;
  for (std::size_t i = 0; i < rank; ++i) {
    const std::size_t axis = view_rank - rank + i;
    const std::optional<Int> offset = in.integer(node.operands[1 + i]);
    const Int size = extent(in, node.operands[1 + rank + i], type.shape[i], 1);
    const Int available = view.shape[axis];
    require(offset.value_or(0) >= 0, Id::out_of_range, "the offset in dimension {} is negative: {}", i,
            offset.value_or(0));
    if (available != dynamic && size != dynamic && offset.value_or(0) > available - size) {
      fail(Id::out_of_range,
           fmt::format("in dimension {}, {} elements from offset {} do not lie within the view's {}", i, size,
                       offset.value_or(0), available),
           {"a ragged last chunk needs a smaller size, and a tile with a run-time valid shape"});
    }
    view.shape[axis] = size;
    if (!offset || view.strides[axis] == dynamic) view.offset_bytes.reset();
    if (offset && view.offset_bytes)
      view.offset_bytes = checked_mul_add(checked_mul_add(*offset, view.strides[axis]), size_of(view.elem),
                                          *view.offset_bytes);
  }
  in.values[node.results[0]] = std::make_shared<const View>(view);
}

void add_to_pointer(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 2, 1);
  View pointer = in.view(node.operands[0], ir::Kind::pointer);
  require(in.result_type(node, ir::Kind::pointer).elem == pointer.elem, Id::illegal_operand,
          "pto.addptr must keep the element type");
  const std::optional<Int> elements = in.integer(node.operands[1]);
  pointer.offset_bytes =
      elements && pointer.offset_bytes
          ? std::optional(checked_mul_add(*elements, size_of(pointer.elem), *pointer.offset_bytes))
          : std::nullopt;
  in.values[node.results[0]] = std::make_shared<const View>(pointer);
}

}  // namespace

Handler find_view_op(std::string_view name) {
  return name == "pto.make_tensor_view" ? make_tensor_view
         : name == "pto.partition_view" ? partition_view
         : name == "pto.addptr"         ? add_to_pointer
                                        : nullptr;
}

}  // namespace tilesim::run
