// The kernel of a case.
#include "golden/recipe.hpp"

namespace tilesim::golden {
namespace {

/// Nothing loads or stores int4, so it goes as bytes.
Elem moved_as(Elem elem) { return elem == Elem::i4x2 ? Elem::u8 : elem; }

class KernelOfCase {
 public:
  KernelOfCase(const Case& of_case, const Standalone& operation, emit::Writer& writer)
      : case_(of_case), op_(operation), writer_(writer), call_(operation.call) {
    for (std::size_t role = 0; role < op_.roles().size(); ++role) {
      if (op_.has_tile(role))
        call_.operands[role].tile.name = keep(fmt::format("{}_tile", op_.roles()[role].name));
    }
  }

  void write() {
    const std::vector<Argument> arguments = arguments_of(op_);
    View table;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::size_t role = arguments[i].role;
      if (!op_.has_tile(role)) {
        table = call_.view(role);
        table.buffer = i;
        call_.operands[role].view = &table;
      } else if (arguments[i].is_input) {
        transfer_all(i, role, true);
        load_margin(i, role);
      }
    }
    order(Pipe::mte2, Pipe::v);
    writer_.issue(call_);
    order(Pipe::v, Pipe::mte3);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].is_output && op_.has_tile(arguments[i].role))
        transfer_all(i, arguments[i].role, false);
    }
    writer_.barrier(Pipe::all);
  }

 private:
  std::string_view keep(std::string name) { return names_.emplace_back(std::move(name)); }

  void order(Pipe from, Pipe to) {
    op_.runs_on_vector_pipe ? writer_.hand_over(from, to) : writer_.barrier(Pipe::all);
  }

  /// The tile's valid region, from `first_row` of the argument on.
  void transfer(std::size_t buffer, const Tile& tile, Int first_row, bool is_load) {
    const Int all = tile.valid_rows * tile.type.cols;
    const View view = {buffer,
                       tile.elem(),
                       first_row * tile.pitch_bytes(),
                       {1, 1, 1, tile.valid_rows, tile.valid_cols},
                       {all, all, all, tile.type.cols, 1}};
    isa::Call call = {isa::find_instructions(is_load ? "tload" : "tstore").front(), call_.model};
    call.operands[is_load ? 0 : 1] = {.is_given = true, .view = &view};
    call.operands[is_load ? 1 : 0] = {true, tile};
    writer_.issue(call);
  }

  void transfer_all(std::size_t buffer, std::size_t role, bool is_load) {
    const Tile whole = call_[role].as_nd();
    // The vendor's tests store just the valid columns.
    if (!is_load && recipe_of(op_.form).has_vendor_layout) return transfer(buffer, whole, 0, false);
    for (Int row = 0; row < whole.type.rows; row += case_.rows_per_load) {
      const Int rows = std::min(case_.rows_per_load, whole.type.rows - row);
      Tile part = isa::nd_tile(moved_as(whole.elem()), {rows, case_.loaded_cols.value_or(whole.type.cols)},
                               {rows, whole.type.cols});
      part.address = whole.address + row * whole.pitch_bytes();
      part.name =
          part.type == call_[role].type ? whole.name : keep(fmt::format("{}_whole", op_.roles()[role].name));
      transfer(buffer, part, row, is_load);
    }
  }

  /// What the instruction reads behind a source must not be left to chance.
  void load_margin(std::size_t buffer, std::size_t role) {
    const Tile& source = call_[role];
    for (Int at = 0; at < op_.margins[role]; at += datablock_bytes) {
      Tile block = isa::nd_tile(source.elem(), {1, datablock_bytes / source.elem_bytes()});
      block.address = source.storage.end + at;
      block.name = keep(fmt::format("{}_margin", op_.roles()[role].name));
      transfer(buffer, block, 0, true);
    }
  }

  const Case& case_;
  const Standalone& op_;
  emit::Writer& writer_;
  isa::Call call_;
  std::deque<std::string> names_;
};

}  // namespace

std::vector<Argument> arguments_of(const Standalone& operation) {
  const Recipe& recipe = recipe_of(operation.form);
  std::vector<Argument> inputs;
  std::vector<Argument> outputs;
  for (std::size_t role = 0; role < operation.roles().size(); ++role) {
    const isa::Role& declared = operation.roles()[role];
    const std::string name(declared.name);
    if (declared.kind == isa::Kind::view)
      inputs.push_back({name, role, operation.call.view(role).elem, true, declared.is_out});

    const bool shows_tmp = declared.kind == isa::Kind::scratch && recipe.loads_tmp;
    if (!operation.call.has(role) || (declared.kind != isa::Kind::tile && !shows_tmp)) continue;
    const Elem elem = moved_as(operation.call[role].elem());
    if (!declared.is_out || (operation.shows_old[role] && !recipe.has_vendor_layout))
      inputs.push_back({declared.is_out ? name + "_before" : name, role, elem, true});
    if (declared.is_out)
      outputs.push_back(
          {recipe.has_vendor_layout && !operation.form.with_values ? "dst" : name, role, elem, false, true});
  }
  inputs.insert(inputs.end(), outputs.begin(), outputs.end());
  return inputs;
}

void write_kernel(const Case& of_case, const Standalone& operation, emit::Writer& writer) {
  KernelOfCase(of_case, operation, writer).write();
}

}  // namespace tilesim::golden
