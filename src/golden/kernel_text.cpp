#include <set>

#include "base/text.hpp"
#include "golden/reduce_case.hpp"
#include "ir/type.hpp"
#include "isa/reduce/tcolargmax.hpp"
#include "program/compiler_rules.hpp"

namespace tilesim::harness {
namespace {

/// The most that one load may move on any profile.
constexpr Int rows_per_load = 4095;

/// Collects a function's statements, and the constants that they use.
class KernelWriter {
 public:
  std::string index(Int value) {
    indices_.insert(value);
    return fmt::format("%c{}", value);
  }

  /// Declares a tile, and returns it as an operand with its type.
  std::pair<std::string, std::string> tile(const std::string& name, Int address, Elem elem, Shape shape,
                                           Shape valid) {
    addresses_.insert(address);
    const std::string type = to_string(ir::tile_type({elem, shape.rows, shape.cols, valid.rows, valid.cols}));
    add(fmt::format("%{} = pto.alloc_tile addr = %at{} : {}", name, address, type));
    return {"%" + name, type};
  }

  void view(const std::string& pointer, Elem elem, Shape shape) {
    add(fmt::format("%{0}_view = pto.make_tensor_view %{0}, shape = [{1}, {2}], strides = [{2}, {3}] : {4}",
                    pointer, index(shape.rows), index(shape.cols), index(1),
                    view_type("tensor_view", elem, shape)));
  }

  /// A load or a store of `part`, from `first_row` of the pointer's view.
  void transfer(bool is_load, const std::string& pointer, Elem elem, Shape whole, Int first_row, Shape part,
                const std::pair<std::string, std::string>& tile) {
    const std::string name = fmt::format("%{}_part{}", pointer, first_row / rows_per_load);
    const std::string type = view_type("partition_tensor_view", elem, part);
    add(fmt::format("{} = pto.partition_view %{}_view, offsets = [{}, {}], sizes = [{}, {}] : {} -> {}", name,
                    pointer, index(first_row), index(0), index(part.rows), index(part.cols),
                    view_type("tensor_view", elem, whole), type));
    add(is_load ? fmt::format("pto.tload ins({} : {}) outs({} : {})", name, type, tile.first, tile.second)
                : fmt::format("pto.tstore ins({} : {}) outs({} : {})", tile.first, tile.second, name, type));
  }

  void hand_over(std::string_view from, std::string_view to) {
    for (const std::string_view op : {"set", "wait"})
      add(fmt::format("pto.{}_flag[<PIPE_{}>, <PIPE_{}>, <EVENT_ID0>]", op, from, to));
  }

  void add(const std::string& statement) { body_ += fmt::format("    {}\n", statement); }

  [[nodiscard]] std::string statements() const {
    std::string text;
    for (const Int value : indices_) text += fmt::format("    %c{0} = arith.constant {0} : index\n", value);
    for (const Int value : addresses_) text += fmt::format("    %at{0} = arith.constant {0} : i64\n", value);
    return text + body_;
  }

 private:
  static std::string view_type(std::string_view kind, Elem elem, Shape shape) {
    return fmt::format("!pto.{}<{}x{}x{}>", kind, shape.rows, shape.cols, ir_name_of(elem));
  }

  std::set<Int> indices_;
  std::set<Int> addresses_;
  std::string body_;
};

/// All of the physical tile is loaded, so that what lies outside the valid region really is in the UB.
void write_loads(KernelWriter& kernel, const ReduceCase& reduce, Int address,
                 const std::pair<std::string, std::string>& source) {
  const Shape whole = reduce.shape;
  kernel.view("src", reduce.elem, whole);
  for (Int row = 0; row < whole.rows; row += rows_per_load) {
    const Shape part = {std::min(rows_per_load, whole.rows - row), reduce.loaded_cols.value_or(whole.cols)};
    const bool is_the_source = part == whole && reduce.valid == whole;
    const auto tile = is_the_source ? source
                                    : kernel.tile(fmt::format("rows_from_{}", row),
                                                  address + row * whole.cols * size_of(reduce.elem),
                                                  reduce.elem, {part.rows, whole.cols}, part);
    kernel.transfer(true, "src", reduce.elem, whole, row, part, tile);
  }
}

}  // namespace

ReduceLayout::ReduceLayout(const ReduceCase& reduce) : src(reduce.src_address.value_or(0)) {
  const Int size = size_of(reduce.elem);
  tmp_declared_bytes =
      !reduce.model.is_a2a3()
          ? datablock_bytes
          : std::max(
                up32(isa::tcolargmax::most_tmp_bytes(reduce.elem, reduce.valid.cols, reduce.with_values)),
                size * run::least_arg_tmp_cols(reduce.elem, reduce.valid.cols));
  const Int first_free = reduce.src_address ? 0 : up32(reduce.shape.rows * reduce.shape.cols * size);
  idx = reduce.idx_address.value_or(first_free);
  val = first_free + up32(reduce.dst_cols * size_of(reduce.idx_elem()));
  tmp = val + (reduce.with_values ? up32(reduce.dst_cols * size) : 0);
  end = tmp + tmp_declared_bytes;
}

std::string kernel_text(const ReduceCase& reduce) {
  const ReduceLayout layout(reduce);
  const Shape row = {1, reduce.dst_cols};
  const Shape valid_row = {1, reduce.valid.cols};
  const Shape tmp_shape = {1, layout.tmp_declared_bytes / size_of(reduce.elem)};
  KernelWriter kernel;
  const auto source = kernel.tile("src_tile", layout.src, reduce.elem, reduce.shape, reduce.valid);
  const auto tmp = kernel.tile("tmp_tile", layout.tmp, reduce.elem, tmp_shape, tmp_shape);

  struct Result {
    std::string pointer;
    Elem elem;
    std::pair<std::string, std::string> tile;
  };
  std::vector<Result> results;
  if (reduce.with_values)
    results.push_back({"val", reduce.elem, kernel.tile("val_tile", layout.val, reduce.elem, row, valid_row)});
  results.push_back({reduce.with_values ? "idx" : "dst", reduce.idx_elem(),
                     kernel.tile("idx_tile", layout.idx, reduce.idx_elem(), row, valid_row)});

  std::vector<std::string> arguments = {fmt::format("%src: !pto.ptr<{}>", ir_name_of(reduce.elem))};
  std::vector<std::string> outs;
  std::vector<std::string> out_types;
  for (const Result& result : results) {
    arguments.push_back(fmt::format("%{}: !pto.ptr<{}>", result.pointer, ir_name_of(result.elem)));
    outs.push_back(result.tile.first);
    out_types.push_back(result.tile.second);
  }
  write_loads(kernel, reduce, layout.src, source);
  kernel.hand_over("MTE2", "V");
  kernel.add(fmt::format("pto.{} ins({}, {} : {}, {}) outs({} : {})", reduce.op(), source.first, tmp.first,
                         source.second, tmp.second, join(outs), join(out_types)));
  kernel.hand_over("V", "MTE3");
  for (const Result& result : results) {
    kernel.view(result.pointer, result.elem, row);
    kernel.transfer(false, result.pointer, result.elem, row, 0, valid_row, result.tile);
  }
  kernel.add("pto.barrier <PIPE_ALL>");

  // PTOAS has no name for the Kirin chips, and a wrong target is worse than none.
  const Profile& profile = *reduce.model.profile;
  const std::string target =
      profile.intrinsics == Support::assumed
          ? ""
          : fmt::format("attributes {{pto.target_arch = \"{}\"}} ", reduce.model.is_a2a3() ? "a3" : "a5");
  return fmt::format(
      "// Written by tilesim golden for {}. The tiles have addresses, so PTOAS needs --pto-level=level3.\n"
      "module {}{{\n  func.func @{}({}) attributes {{pto.entry, pto.kernel_kind = #pto.kernel_kind<vector>}} "
      "{{\n{}    return\n  }}\n}}\n",
      profile.name, target, reduce.op(), join(arguments), kernel.statements());
}

}  // namespace tilesim::harness
