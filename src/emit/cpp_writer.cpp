#include "emit/cpp_writer.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "base/text.hpp"
#include "isa/cpp_call.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::emit {
namespace {

using Words = std::vector<std::string>;

/// C++ counts 4-bit elements, and tilesim their pairs.
Int in_elements(Int extent, Int packing) { return extent == dynamic ? dynamic : extent * packing; }

std::string tile_type_text(TileType type, Shape packing) {
  const std::string_view location = location_of(type.space);
  const std::string name = type.space >= Space::left_scales
                               ? std::string(name_of(type.space))
                               : upper_case(location.substr(0, 1)) + std::string(location.substr(1));
  type.rows *= packing.rows;
  type.cols *= type.elem == Elem::i4x2 ? 1 : packing.cols;
  type.valid_rows = in_elements(type.valid_rows, packing.rows);
  type.valid_cols = in_elements(type.valid_cols, packing.cols);
  // The vendor's alias has the order of boxes that the chip wants.
  if (type.space == Space::l0a)
    return fmt::format("TileLeft{}<{}, {}, {}, {}, {}>", type.compact == Compact::yes ? "Compact" : "",
                       cpp_name_of(type.elem), type.rows, type.cols, type.valid_rows, type.valid_cols);
  const bool is_boxed_by_rows = type.layout == Layout::nz || type.layout == Layout::zz;
  Words words = {"TileType::" + name,
                 std::string(cpp_name_of(type.elem)),
                 std::to_string(type.rows),
                 std::to_string(type.cols),
                 type.is_row_major() ? "BLayout::RowMajor" : "BLayout::ColMajor",
                 std::to_string(type.valid_rows),
                 std::to_string(type.valid_cols)};
  if (type.is_boxed() || type.pad != Pad::null || type.fractal_bytes != 512) {
    constexpr std::array pads = {"Null", "Zero", "Max", "Min"};
    const auto pad = static_cast<Bits>(type.pad);
    words.insert(words.end(), {!type.is_boxed()   ? "SLayout::NoneBox"
                               : is_boxed_by_rows ? "SLayout::RowMajor"
                                                  : "SLayout::ColMajor",
                               std::to_string(type.fractal_bytes),
                               pad < pads.size() ? fmt::format("PadValue::{}", pads[pad])
                                                 : fmt::format("PadValue({:#x})", pad)});
  }
  constexpr std::array modes = {"Null", "Normal", "RowPlusOne", "RowAlignedPadding"};
  if (type.compact != Compact::no)
    words.push_back(fmt::format("CompactMode::{}", modes[static_cast<std::size_t>(type.compact)]));
  return fmt::format("Tile<{}>", join(words));
}

/// Scales lie in a view as they do in their tile.
std::string_view layout_text(const isa::Call& call, const View& view) {
  const TileType& tile = call[call.instruction->typed].type;
  if (tile.space != Space::l1 || tile.fractal_bytes != 32 || tile.rows == 1)
    return name_of(view.layout.value_or(Layout::nd));
  return tile.layout == Layout::zz ? "MX_A_ZZ" : "MX_B_NN";
}

std::string scalar_text(Elem elem, Bits bits) {
  const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (elem == Elem::f32 && std::isfinite(single))
    return fmt::format("float({})", static_cast<double>(single) == 0 && std::signbit(single)
                                        ? "-0.0"
                                        : fmt::format("{}", static_cast<double>(single)));
  if (!is_float(elem)) return fmt::format("{}({})", cpp_name_of(elem), value_text(elem, bits));
  return fmt::format("__builtin_bit_cast({}, {}({}))", cpp_name_of(elem),
                     cpp_name_of(unsigned_of_size(size_of(elem))), hex_text(elem, bits));
}

}  // namespace

std::string CppWriter::tile(const Tile& tile, std::string_view role, bool counts_bytes) {
  Tile as_declared = tile;
  // Such a move needs a declaration of its own.
  if (counts_bytes && is_pair(tile.elem())) as_declared.name = "bytes";
  const auto [name, is_new] = name_tile(as_declared, role);
  if (!is_new) return name;
  const Shape packing = counts_bytes ? Shape{1, 1} : tile.type.packing();
  Words extents;
  if (tile.type.valid_rows == dynamic) extents.push_back(std::to_string(tile.valid_rows * packing.rows));
  if (tile.type.valid_cols == dynamic) extents.push_back(std::to_string(tile.valid_cols * packing.cols));
  add(fmt::format("{} {}{};", tile_type_text(tile.type, packing), name,
                  extents.empty() ? "" : "(" + join(extents) + ")"));
  if (tile.address != dynamic) add(fmt::format("TASSIGN({}, {:#x});", name, tile.address));
  return name;
}

std::string CppWriter::tensor(const View& view, std::string_view layout) {
  const std::string& pointer = pointers.at(view.buffer).name;
  const Elem elem = pointers.at(view.buffer).elem;
  const Int offset = view.offset_bytes.value_or(0) / size_of(view.elem);
  std::string name = fresh_name(pointer + "_view");
  const std::string base =
      elem == view.elem ? pointer : fmt::format("(__gm__ {}*){}", cpp_name_of(view.elem), pointer);
  Extents shape = view.shape;
  Extents strides = view.strides;
  const std::size_t inner = view.layout == Layout::dn ? 3 : 4;
  for (std::size_t axis = 0; axis < view_rank && is_pair(view.elem); ++axis)
    (axis == inner ? shape : strides)[axis] *= 2;
  add(fmt::format("GlobalTensor<{}, pto::Shape<{}>, pto::Stride<{}>, Layout::{}> {}({}{});",
                  cpp_name_of(view.elem), fmt::join(shape, ", "), fmt::join(strides, ", "), layout, name,
                  base, offset == 0 ? "" : fmt::format(" + {}", offset)));
  return name;
}

std::string CppWriter::operand(const isa::Call& call, std::size_t role) {
  const isa::Role& declared = call.instruction->roles[role];
  if (declared.kind == isa::Kind::scratch && !call.has(role) &&
      call.instruction->tmp_rule(call).omitted == isa::Tmp::Omitted::never) {
    const Int cols = datablock_bytes / call[call.instruction->typed].elem_bytes();
    return tile({{call[call.instruction->typed].elem(), 1, cols, 1, cols}, 0}, "unused_tmp");
  }
  if (!call.has(role)) return {};
  if (declared.is_tile()) return tile(call[role], declared.name, call.instruction->counts_bytes_in_cpp);
  if (declared.kind == isa::Kind::view) return tensor(call.view(role), layout_text(call, call.view(role)));
  if (declared.kind == isa::Kind::index) return std::to_string(call.integer(role));
  if (declared.kind != isa::Kind::counts)
    return scalar_text(call.operands[role].elem, call.operands[role].scalar);
  std::string name = fresh_name("executed");
  add(fmt::format("MrgSortExecutedNumList {};", name));
  return name;
}

void CppWriter::issue(const isa::Call& call) {
  Words operands(call.instruction->roles.size());
  for (std::size_t role = 0; role < operands.size(); ++role) operands[role] = operand(call, role);
  add(isa::CppCall(call, std::move(operands)).text());
}

void CppWriter::flag(std::string_view op, checks::Flag flag) {
  add(fmt::format("{}({}, {}, EVENT_ID{});", op, name_of(flag.from), name_of(flag.to), flag.id));
}

void CppWriter::barrier(Pipe pipe) { add(fmt::format("pipe_barrier({});", name_of(pipe))); }

void CppWriter::begin_loop(Int passes) {
  add(fmt::format("for (int pass = 0; pass < {}; ++pass) {{", passes));
  indent_ += 2;
}

std::string CppWriter::text(std::string_view function) const {
  Words arguments;
  arguments.reserve(pointers.size());
  for (const auto& [buffer, pointer] : pointers)
    arguments.push_back(fmt::format("__gm__ {}* {}", cpp_name_of(pointer.elem), pointer.name));
  return fmt::format("__global__ AICORE void {}({}) {{\n{}}}\n", function, join(arguments), body_);
}

}  // namespace tilesim::emit
