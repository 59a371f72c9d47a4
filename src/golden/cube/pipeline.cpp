#include "golden/cube/pipeline.hpp"

#include "isa/binding.hpp"

namespace tilesim::golden {
namespace {

bool has_phase(const isa::Call& call) {
  Footprint footprint;
  find_footprint(call, footprint);
  return footprint.phase != Phase::none;
}

}  // namespace

Tile Pipeline::place(const std::string& name, Tile tile, Shape physical) {
  TileType& type = tile.type;
  type.rows = std::max(type.rows, physical.rows);
  type.cols = std::max(type.cols, physical.cols);
  verify(type);
  model.profile->require_memory(type.space);
  const Room& room = model.profile->room(type.space);
  Int& used = used_[index_of(type.space)];
  tile.address = used;
  tile.name = names_.emplace_back(name);
  used += round_up(type.bytes(), std::max<Int>(room.alignment, type.is_boxed() ? 512 : 0));
  require(used <= room.bytes, Id::out_of_range, "its tiles need {} bytes, but the {} of {} has {}", used,
          name_of(type.space), model.profile->name, room.bytes);
  return tile;
}

const View& Pipeline::add_buffer(const std::string& name, Elem elem, Layout layout, Shape shape,
                                 const Values& values, bool is_output) {
  const Int line = datablock_bytes / size_of(elem);
  // Rows have a gap, which an instruction must neither read nor write. PTOAS knows DN only by its being
  // dense.
  const Int pitch = layout == Layout::nd ? shape.cols + (shape.rows > 1 ? line : 0) : shape.rows;
  Matrix matrix = {layout,
                   0,
                   elem,
                   pitch,
                   {0, 0, shape.rows, shape.cols},
                   is_output && size_of(elem) == 4 ? box_lines : line};
  const Int all = matrix.hull().end / size_of(elem);
  View view = {buffers.size(), elem, 0, {1, 1, 1, shape.rows, shape.cols}, {all, all, all, pitch, 1}, layout};
  if (layout == Layout::dn) std::swap(view.strides[3], view.strides[4]);
  if (layout == Layout::nz) {
    view.shape = {1, shape.cols / matrix.line, shape.rows / box_lines, box_lines, matrix.line};
    view.strides = {all, shape.rows * matrix.line, box_lines * matrix.line, matrix.line, 1};
  }
  Buffer& buffer =
      buffers.emplace_back(Buffer{name, elem, {}, is_output, layout == Layout::nz ? matrix.line : pitch});
  if (values) {
    const Array data = Array::zeros(elem, all);
    for (Int row = 0; row < shape.rows; ++row) {
      for (Int col = 0; col < (layout == Layout::nd && row + 1 < shape.rows ? pitch : shape.cols); ++col)
        data.set(matrix.at(row, col) / size_of(elem), values(row, col));
    }
    buffer.data = data;
  }
  return views_.emplace_back(view);
}

const View& Pipeline::window(const View& whole, Patch part) {
  View& view = views_.emplace_back(whole);
  view.offset_bytes = (part.row * whole.strides[3] + part.col) * size_of(whole.elem);
  view.shape = {1, 1, 1, part.rows, part.cols};
  return view;
}

const View& Pipeline::in_boxes_of_scales(const View& row, Int groups) {
  const Int all = row.shape[4];
  return views_.emplace_back(View{row.buffer,
                                  row.elem,
                                  0,
                                  {1, all / groups / box_lines, groups / 2, box_lines, 2},
                                  {all, groups * box_lines, 32, 2, 1}});
}

void Pipeline::issue(std::string_view name, const std::vector<isa::Operand>& operands,
                     const Attributes& attributes) {
  isa::Call call = isa::bind(name, operands);
  call.model = model;
  for (std::size_t i = 0; i < call.instruction->attributes.size(); ++i) {
    const isa::Attribute& attribute = call.instruction->attributes[i];
    if (const auto given = attributes.find(attribute.short_name()); given != attributes.end())
      call.attributes[i] = decode(*call.instruction, attribute, given->second);
  }
  verify(call, {});
  steps_.push_back({call});
}

Tile Pipeline::load(const std::string& name, Elem elem, Shape shape, const Values& values, bool is_boxed) {
  Tile tile = is_boxed ? isa::cube_tile(Space::l1, elem, shape) : isa::nd_tile(elem, shape);
  tile.type.space = Space::l1;
  tile = place(name + "_mat", tile, {0, is_boxed ? up16(shape.cols) : 0});
  issue("tload", {operand(add_buffer(name, elem, Layout::nd, shape, values)), operand(tile)});
  return tile;
}

Tile Pipeline::feed(const std::string& name, const Tile& mat, Space space, Shape valid) {
  const Elem elem = space == Space::bias && is_float(mat.elem()) ? Elem::f32 : mat.elem();
  const Tile tile = place(name, isa::cube_tile(space, elem, valid), isa::physical_shape(mat));
  issue("tmov", {operand(mat), operand(tile)});
  return tile;
}

void Pipeline::write(emit::Writer& writer) const {
  const isa::Call* before = nullptr;
  for (const auto& [call, passes] : steps_) {
    const Pipe pipe = call.instruction->pipe;
    if (before != nullptr && !(pipe == Pipe::fix && has_phase(call)))
      before->instruction->pipe == pipe ? writer.barrier(pipe)
                                        : writer.hand_over(before->instruction->pipe, pipe);
    if (passes > 1) writer.begin_loop(passes);
    writer.issue(call);
    if (passes > 1) writer.end_loop();
    before = &call;
  }
  writer.barrier(Pipe::all);
}

}  // namespace tilesim::golden
