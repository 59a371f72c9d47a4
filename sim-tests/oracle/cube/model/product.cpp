// TMATMUL and TGEMV, of whose tiles only three extents and the addresses count.
#include <cmath>

#include "oracle/cube/model/arithmetic.hpp"

namespace oracle::cube::product_detail {

std::vector<Factors> rows_of_a(Core& core, const Product& product, int m, int depth) {
  const Tile& left = product.left;
  Layout from = left.with_pitch(core.chip.is_a5 ? up(m, 16) : up(depth, block_elems(left.type)));
  if (product.is_gemv) from.form = Form::nd;
  core.check_pitch(Place::left, from, {}, m, depth);
  std::vector<Factors> rows(m);
  for (int r = 0; r < m; ++r) {
    for (int k = 0; k < depth; ++k)
      rows[r].append(left.type, core[Place::left].read(from.at(r, k), from.size));
  }
  return rows;
}

std::vector<Factors> columns_of_b(Core& core, const Tile& right, int depth, int n) {
  const Layout from = right.with_pitch(up(n, 16));
  core.check_pitch(Place::right, from, {}, depth, n);
  std::vector<Factors> columns(n);
  for (int c = 0; c < n; ++c) {
    for (int k = 0; k < depth; ++k) {
      columns[c].append(right.type, core[Place::right].read(from.at(k, c), from.size));
    }
  }
  return columns;
}

/// A NaN operand may fault. It is open whether the start counts as an operand.
void check_nans(Core& core, const Product& product, const Value& start, const Factors& a, const Factors& b) {
  if (a.has_nan || b.has_nan) core.report_cause("device-quirk");
  if (start.bits != 0 && std::isnan(value_of(product.acc.type, start.bits))) core.allow("device-quirk");
}

void count_forms(Core& core, const Product& product, const std::set<Accuracy>& accuracies) {
  const std::string start = product.bias ? ".bias" : product.acc_in ? ".acc" : "";
  core.forms.insert((product.is_gemv ? "tgemv" : "tmatmul") + start);
  const std::string sum = name_of(product.left.type) + " sum";
  if (accuracies.contains(Accuracy::exact)) core.forms.insert("exact " + sum);
  if (accuracies.contains(Accuracy::approximate)) core.forms.insert("approximate " + sum);
}

}  // namespace oracle::cube::product_detail

namespace oracle::cube {

void multiply(Core& core, const Product& product) {
  const int m = product.is_gemv ? 1 : product.left.valid_rows;
  const int depth = product.is_gemv ? product.right.valid_rows : product.left.valid_cols;
  const int n = product.right.valid_cols;
  if (m == 0 || depth == 0 || n == 0) {
    core.forms.insert("empty product");
    return;
  }

  const std::vector<Factors> a = product_detail::rows_of_a(core, product, m, depth);
  const std::vector<Factors> b = product_detail::columns_of_b(core, product.right, depth, n);
  const Layout to = product.acc.with_pitch(up(m, 16));
  const Mark mark = mark_of(to, {}, m, n);
  if (product.acc_in) core.check_pitch(Place::acc, to, {}, m, n);
  if (product.acc_in && product.acc_in->address != product.acc.address) core.report("device-quirk");

  std::set<Accuracy> of_defined;
  for (int r = 0; r < up(m, 16); ++r) {
    for (int c = 0; c < up(n, 16); ++c) {
      Value result = {.state = State::unspecified};
      if (r < m && c < n) {
        Value start;
        if (product.bias) start = core[Place::bias].read(product.bias->address + 4 * c, 4);
        if (product.acc_in) start = core[Place::acc].read(to.at(r, c), 4);
        result = sum_of_products(core.chip, product.left.type, start, a[r], b[c]);
        if (result.is_defined()) product_detail::check_nans(core, product, start, a[r], b[c]);
      }
      if (result.is_defined()) of_defined.insert(result.accuracy);
      core[Place::acc].write(to.at(r, c), 4, result, mark);
    }
  }
  if (of_defined.empty()) {
    product.acc_in ? core.report_cause("uninit-read") : core.report("uninit-read");
    core.causes.emplace("uninit-read", core.line);
  } else {
    product_detail::count_forms(core, product, of_defined);
  }
}

}  // namespace oracle::cube
