// Pointers and views into global memory.
#include "base/text.hpp"
#include "interp/interpreter.hpp"
#include "program/compiler_rules.hpp"

namespace tilesim::interp {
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
Int extent(const Interpreter& in, Slot slot, Int in_type) {
  const std::optional<Int> value = in.integer(slot);
  const std::string& name = in.exec.program.slots[slot]->name;
  require(value.value_or(0) >= 0, Id::illegal_operand,
          "a size of this view must not be negative, but %{} is {}", name, value.value_or(0));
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

/// The layout that PTOAS gives a view, from the literals alone. Nothing where the tile's may decide.
std::optional<Layout> compiled_layout_of(const Interpreter& in, const Node& node, const View& view) {
  if (!view.has_shape() || !view.has_strides()) return view.layout.value_or(Layout::nd);
  const auto [d0, d1, d2, d3, d4] = view.shape;
  const bool is_nz = d2 == 16 && d3 <= 512 && d2 * d3 * size_of(view.elem) == 512 && view.strides[4] == 1 &&
                     view.strides[3] == d4;
  if (!is_nz && (d3 == 1 || d4 == 1)) return view.layout;
  const Layout inferred = is_nz                                           ? Layout::nz
                          : view.strides[3] == 1 && view.strides[4] == d3 ? Layout::dn
                                                                          : Layout::nd;
  if (view.layout.value_or(inferred) != inferred) {
    isa::report_rejection(in.reporter(node), "view",
                          fmt::format("infers the layout {} from the extents and strides, where {} is stated",
                                      name_of(inferred), name_of(*view.layout)));
  }
  return view.layout.value_or(inferred);
}

/// A matrix that is read at another width is sheared, and nothing later would show that.
void check_input_shape(const GlobalBuffer& buffer, const Input* input, const View& view) {
  if (input == nullptr || !input->shape) return;
  const auto [rows, cols] = *input->shape;
  if (std::min(rows, cols) <= 1 || view.offset_bytes != 0 || view.shape[3] <= 1 || view.strides[4] != 1)
    return;
  const Shape grid = view.grid();
  const bool is_reshaped = view.reach_bytes() == buffer.size() && rows != grid.cols;
  const bool is_sheared = cols != grid.cols && view.strides[3] >= view.shape[4] && !is_reshaped;
  if (!is_sheared && !(input->may_have_header && rows == grid.rows + 1)) return;
  fail(Id::bad_input,
       fmt::format("the input of %{} is {}x{}, but this view has {} rows that are {} apart", buffer.name,
                   rows, cols, grid.rows, grid.cols),
       {is_sheared ? "transpose or cut the data, or flatten it if this reading is meant"
                   : "its first row counts from 0, like a header of unnamed columns; save it without one "
                     "(header=False)"});
}

std::array<bool, view_rank> dynamic_extents(const ir::Type& type) {
  std::array<bool, view_rank> result{};
  std::ranges::transform(type.shape, result.end() - length(type.shape),
                         [](Int extent) { return extent == dynamic; });
  return result;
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
    view.shape[view_rank - rank + i] = extent(in, node.operands[1 + i], type.shape[i]);
    view.strides[view_rank - rank + i] = stride.value_or(dynamic);
  }
  view.is_dynamic = dynamic_extents(type);
  view.layout = layout_of(node, view);

  Execution& exec = in.exec;
  if (exec.checks_compiler_rules) view.compiled_layout = compiled_layout_of(in, node, view);
  if (in.is_real()) {
    cover(exec, view);
    if (Int& reach = exec.view_reach[view.buffer]; view.reach_bytes() > reach) {
      reach = view.reach_bytes();
      if (view.is_dense() && view.offset_bytes == 0) {
        exec.dense_extents[view.buffer].assign(view.shape.end() - static_cast<Int>(rank), view.shape.end());
        exec.dense_reach[view.buffer] = reach;
      }
    }
  } else if (exec.mode == Mode::survey && view.is_located() && view.offset_bytes >= 0) {
    View& largest = exec.survey.largest_views.try_emplace(view.buffer, view).first->second;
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
  view.require_no_overhang();
  view.follows_tile = false;
  view.is_dynamic = dynamic_extents(type);
  Extents sizes = {1, 1, 1, 1, 1};
  for (std::size_t i = 0; i < rank; ++i)
    sizes[view_rank - rank + i] = extent(in, node.operands[1 + rank + i], type.shape[i]);
  // The offsets of an empty view do not matter.
  const bool is_empty = std::ranges::count(sizes, 0) > 0;
  const bool may_be_empty = std::ranges::count(sizes, dynamic) > 0;
  if (is_empty) view.shape = sizes;
  for (std::size_t i = 0; i < rank && !is_empty; ++i) {
    const std::size_t axis = view_rank - rank + i;
    const std::optional<Int> offset = in.integer(node.operands[1 + i]);
    const Int size = sizes[axis];
    const Int available = view.shape[axis];
    require(offset.value_or(0) >= 0 || may_be_empty, Id::out_of_range,
            "the offset in dimension {} is negative: {}", i, offset.value_or(0));
    if (available != dynamic && !may_be_empty && offset.value_or(0) > available - size) {
      const Diagnostic fault = diagnose(
          Id::out_of_range,
          fmt::format("in dimension {}, {} elements from offset {} do not lie within the view's {}", i, size,
                      offset.value_or(0), available),
          {"for a ragged last chunk, give what remains as the size, and as the tile's run-time valid extent"},
          node.op->where);
      // Only a burst can be shorter than its view, and it runs along one of the last two axes.
      if (view.overhang || axis < view_rank - 2 || offset.value_or(0) > available ||
          !in.exec.program.transferred.contains(node.results[0]))
        throw Error(fault);
      view.overhang = std::make_shared<const Overhang>(Overhang{axis, available - offset.value_or(0), fault});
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

template <Extents View::*numbers>
void view_number(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 2, 1);
  const ir::Type& type = in.type(node.operands[0]);
  const View& view = in.view(node.operands[0], type.kind == ir::Kind::partition ? type.kind : ir::Kind::view);
  const std::optional<Int> axis = in.integer(node.operands[1]);
  require(axis.value_or(0) >= 0 && axis.value_or(0) < length(type.shape), Id::out_of_range,
          "a view of rank {} has no dimension {}", type.shape.size(), axis.value_or(0));
  require(in.type(node.results[0]).kind == ir::Kind::index, Id::syntax,
          "the result of {} is of the type index", node.op->name);
  const Int number =
      axis && in.exec.mode != Mode::survey ? (view.*numbers)[view_rank - type.shape.size() + *axis] : dynamic;
  in.values[node.results[0]] = number == dynamic ? Scalar() : Scalar(number);
}

/// Each buffer lies at an address of its own, far from the others.
constexpr int buffer_address_bits = 40;

void pointer_to_integer(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  const View& pointer = in.view(node.operands[0], ir::Kind::pointer);
  const ir::Type& result = in.type(node.results[0]);
  require(result.is_integer() && result.width() == 64, Id::syntax, "the result of pto.ptrtoint is an i64");
  in.values[node.results[0]] =
      pointer.offset_bytes ? Scalar(((pointer.buffer + 1) << buffer_address_bits) + *pointer.offset_bytes)
                           : Scalar();
}

void integer_to_pointer(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  View pointer = {0, in.result_type(node, ir::Kind::pointer).elem};
  if (const std::optional<Int> address = in.integer(node.operands[0]);
      address && in.exec.mode != Mode::survey) {
    pointer.buffer = (static_cast<Bits>(*address) >> buffer_address_bits) - 1;
    pointer.offset_bytes = low_bits(*address, buffer_address_bits);
    const std::vector<GlobalBuffer>& buffers = in.exec.launch.memory.buffers;
    // Only a made-up address can store to memory that the kernel otherwise just reads.
    const bool is_stored_to = in.exec.sites.is_stored_to[in.exec.sites.family[node.results[0]]];
    require(pointer.buffer < buffers.size() && (!is_stored_to || buffers[pointer.buffer].may_be_stored_to),
            Id::out_of_range, "the address {:#x} lies in no argument's memory; derive it from pto.ptrtoint",
            *address);
    require(*address % size_of(pointer.elem) == 0, Id::unsupported,
            "a pointer to {} at byte {} of its memory, which is not aligned to its elements, is not modelled",
            pointer.elem, *pointer.offset_bytes);
  }
  in.values[node.results[0]] = std::make_shared<const View>(pointer);
}

}  // namespace

void cover(Execution& exec, const View& view) {
  check_input_shape(exec.launch.memory.buffers[view.buffer], exec.buffer_inputs[view.buffer], view);
  exec.launch.memory.cover(view);
  Int& reach = exec.row_reach[view.buffer];
  reach = std::max(reach, view.padded_reach_bytes());
}

Handlers view_ops() {
  return {{"pto.make_tensor_view", make_tensor_view},
          {"pto.partition_view", partition_view},
          {"pto.addptr", add_to_pointer},
          {"pto.get_tensor_view_dim", view_number<&View::shape>},
          {"pto.get_tensor_view_stride", view_number<&View::strides>},
          {"pto.ptrtoint", pointer_to_integer},
          {"pto.inttoptr", integer_to_pointer}};
}

}  // namespace tilesim::interp
