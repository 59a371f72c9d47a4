// Everything that leaves Acc, for global memory or for Mat.
#include "oracle/cube/model/arithmetic.hpp"

namespace oracle::cube::drain_detail {

/// The part of an Acc that an instruction reads, and the pitch with which it does.
struct Window {
  int pitch = 0;
  int rows = 0;
  int cols = 0;
  Corner from = {};
};

void count_forms(Core& core, const std::string& op, Type from, Type to, const Drain& drain) {
  core.forms.insert(op);
  core.forms.insert((drain.quantises() ? "quantised " : "plain ") + name_of(from) + " to " + name_of(to));
  const std::string mnemonic = op.substr(0, op.find(' '));
  if (drain.relu) core.forms.insert(mnemonic + " with relu");
  if (drain.word) core.forms.insert(mnemonic + " with a word");
  if (drain.scaling) core.forms.insert(mnemonic + " with a scaling tile");
  if (drain.atomic) core.forms.insert("atomic " + name_of(to));
}

/// The converted elements, row by row.
std::vector<Value> read_out(Core& core, const std::string& op, const Tile& src, const Window& window, Type to,
                            const Drain& drain) {
  const Layout from = src.with_pitch(window.pitch);
  core.check_pitch(Place::acc, from, window.from, window.rows, window.cols);
  std::vector<Value> values;
  bool has_defined = false;
  for (int r = window.from.i; r < window.from.i + window.rows; ++r) {
    for (int c = window.from.j; c < window.from.j + window.cols; ++c) {
      std::optional<Value> word;
      if (drain.word) word = Value{*drain.word};
      if (drain.scaling) word = core[Place::scaling].read(drain.scaling->address + 8 * c, 8);
      const Value element = core[Place::acc].read(from.at(r, c), 4);
      values.push_back(convert(core.chip, src.type, to, element, drain.relu, word));
      has_defined = has_defined || values.back().is_defined();
    }
  }
  // A form of which nothing can be compared has not been tested.
  if (has_defined) count_forms(core, op, src.type, to, drain);
  return values;
}

void write_to_mat(Core& core, const Tile& dst, Corner corner, const Window& window,
                  const std::vector<Value>& values) {
  const Layout to = dst.own_layout();
  const Mark mark = mark_of(to, corner, window.rows, window.cols);
  for (int r = 0; r < window.rows; ++r) {
    for (int c = 0; c < window.cols; ++c) {
      core[Place::mat].write(to.at(corner.i + r, corner.j + c), to.size, values[r * window.cols + c], mark);
    }
  }
}

/// Undefined elements are mere padding as long as each box also has a defined one.
void report_undefined(Core& core, const Window& window, const std::vector<Value>& values) {
  std::set<std::pair<int, int>> with_defined;
  bool has_undefined = false;
  for (int e = 0; e < window.rows * window.cols; ++e) {
    if (values[e].is_defined()) with_defined.emplace(e / window.cols / 16, e % window.cols / 16);
    has_undefined = has_undefined || !values[e].is_defined();
  }
  const bool is_padding = std::ssize(with_defined) == up(window.rows, 16) * up(window.cols, 16) / 256;
  if (has_undefined) core.report(is_padding ? "undefined-output (note)" : "undefined-output");
}

}  // namespace oracle::cube::drain_detail

namespace oracle::cube {

void store_acc(Core& core, const View& dst, const Tile& src, const Drain& drain) {
  const int rows = src.valid_rows;
  const drain_detail::Window window = {src.is_compact() ? up(rows, 16) : src.rows, rows, src.valid_cols};
  const std::vector<Value> values =
      drain_detail::read_out(core, "tstore of acc to " + spelling_of(dst.form), src, window, dst.type, drain);
  drain_detail::report_undefined(core, window, values);
  if (dst.form == Form::nd && dst.n(3) != rows) core.report("shape-mismatch");

  Memory& memory = core.global[dst.buffer];
  const int size = size_of(dst.type);
  const int first = dst.at(0);
  const int n4 = dst.n(4);
  const int t3 = dst.t(3);
  for (int r = 0; r < rows; ++r) {
    for (int c = 0; c < window.cols; ++c) {
      const int address =
          first + size * (dst.form == Form::nd ? r * t3 + c : c / n4 * rows * n4 + r * n4 + c % n4);
      Value value = values[r * window.cols + c];
      if (drain.atomic) {
        const Value old = memory.read(address, size);
        value.bits = add(dst.type, old.bits, value.bits, core.chip.saturate && dst.type == Type::f16);
        value.depend_on(old);
      }
      memory.write(address, size, value);
    }
  }
}

void insert_acc(Core& core, const Tile& dst, const Tile& src, std::optional<Corner> corner,
                const Drain& drain) {
  drain_detail::Window window = {src.rows, src.rows, up(src.valid_cols, dst.own_layout().box_width())};
  if (dst.form == Form::nd || dst.form == Form::dn) {
    window = {src.is_dynamic ? up(src.valid_rows, 16) : src.rows, src.valid_rows, src.valid_cols};
  }
  const std::string op = (corner ? "tinsert of acc to " : "tmov of acc to ") + spelling_of(dst.form);
  drain_detail::write_to_mat(core, dst, corner.value_or(Corner{}), window,
                             drain_detail::read_out(core, op, src, window, dst.type, drain));
}

void extract_acc(Core& core, const Tile& dst, const Tile& src, Corner corner, const Drain& drain) {
  const drain_detail::Window window = {src.rows, dst.valid_rows,
                                       up(dst.valid_cols, dst.own_layout().box_width()), corner};
  const std::string op = "textract of acc to " + spelling_of(dst.form);
  drain_detail::write_to_mat(core, dst, {}, window,
                             drain_detail::read_out(core, op, src, window, dst.type, drain));
}

}  // namespace oracle::cube
