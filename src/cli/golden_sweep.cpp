#include "cli/golden_sweep.hpp"

#include "base/text.hpp"
#include "data/generators.hpp"
#include "golden/folder.hpp"

namespace tilesim::cli {
namespace {

using harness::ReduceCase;

Shape parse_shape(std::string_view flag, const std::string& text) {
  const std::vector<std::string> parts = split(lower_case(text), 'x');
  const Shape shape = {parts.size() == 2 ? parse_integer(parts[0]).value_or(0) : 0,
                       parts.size() == 2 ? parse_integer(parts[1]).value_or(0) : 0};
  require(shape.rows > 0 && shape.cols > 0, Id::bad_input, "--{} takes ROWSxCOLS, both at least 1, not {}",
          flag, quote(text));
  require(std::max(shape.rows, shape.cols) <= limits::tile_extent, Id::limit,
          "--{} {} passes the limit of {} rows or columns", flag, text, limits::tile_extent);
  return shape;
}

/// Replaces each case by one for each of the flag's values.
template <typename Set>
void multiply(std::vector<ReduceCase>& cases, const std::vector<std::string>& values, const Set& set) {
  if (values.empty()) return;
  require(length(cases) * length(values) <= limits::golden_cases, Id::limit,
          "this sweep passes the limit of {} cases", limits::golden_cases);
  std::vector<ReduceCase> product;
  for (const ReduceCase& base : cases) {
    for (const std::string& value : values) set(product.emplace_back(base), value);
  }
  cases = std::move(product);
}

/// The file has the physical or the valid shape. Without `--shape`, a matrix gives both.
void take_input(ReduceCase& reduce, const Path& path) {
  const harness::Data data = harness::read_data(path, reduce.elem);
  if (reduce.shape.rows == 0) {
    if (!data.shape)
      harness::fail_in(path, Id::bad_input, "this file does not say what shape it has; give --shape");
    reduce.shape = {data.shape->rows, round_up(data.shape->cols, datablock_bytes / size_of(reduce.elem))};
    if (reduce.valid.rows == 0) reduce.valid = *data.shape;
  }
  if (!data.fits(reduce.shape) && !data.fits(reduce.valid)) {
    harness::fail_in(path, Id::bad_input,
                     fmt::format("these {} elements of {} have neither the shape {}x{} nor the valid shape",
                                 data.array.count(), reduce.elem, reduce.shape.rows, reduce.shape.cols));
  }
  reduce.input = [given = data.array, cols = data.fits(reduce.shape) ? reduce.shape.cols : reduce.valid.cols,
                  shape = reduce.shape] {
    Array array = Array::zeros(given.elem, shape.rows * shape.cols);
    for (Int i = 0; i < given.count(); ++i) array.set(i / cols * shape.cols + i % cols, given.at(i));
    return array;
  };
}

}  // namespace

std::vector<ReduceCase> sweep(const Options& options, const Model& model) {
  require(options.has("dtype") && (options.has("shape") || options.has("input")), Id::bad_input,
          "give --dtype and --shape, or --suite, or a trace");
  require(!options.has("input") || !options.has("data"), Id::bad_input,
          "--input replaces --data; give one of the two");
  std::vector<ReduceCase> cases(1);
  cases[0].model = model;
  multiply(cases, options.list("op"), [](ReduceCase& to, const std::string& op) {
    to.direction = harness::parse_choice("--op", op, {"tcolargmax", "tcolargmin"}) == 0 ? Direction::max
                                                                                        : Direction::min;
  });
  multiply(cases, options.list("mode"), [](ReduceCase& to, const std::string& mode) {
    to.with_values = harness::parse_choice("--mode", mode, {"index", "value-index"}) == 1;
  });
  multiply(cases, options.list("dtype"),
           [](ReduceCase& to, const std::string& dtype) { to.elem = parse_elem(dtype); });
  multiply(cases, options.list("shape"), [](ReduceCase& to, const std::string& shape) {
    to.valid = to.shape = parse_shape("shape", shape);
  });
  multiply(cases, options.list("valid"),
           [](ReduceCase& to, const std::string& valid) { to.valid = parse_shape("valid", valid); });
  multiply(cases, options.list("seed"),
           [](ReduceCase& to, const std::string& seed) { to.seed = harness::parse_seed(seed); });

  const bool names_valid = options.list("valid").size() > 1;
  multiply(
      cases, options.has("input") ? std::vector{options.text("input")} : options.list("data", "random"),
      [&](ReduceCase& to, const std::string& data) {
        if (options.has("input")) {
          take_input(to, data);
        } else {
          to.input = [generator = harness::make_generator(data, to.seed, to.elem), elem = to.elem,
                      shape = to.shape,
                      rows = to.valid.rows] { return harness::generate(generator, elem, shape, rows); };
        }
        to.dst_cols = to.shape.cols;
        to.name = fmt::format(
            "{}_{}_{}x{}_{}{}{}{}", to.op(), to.elem, to.shape.rows, to.shape.cols,
            options.has("input") ? harness::safe_file_name(Path(data).stem().string()) : lower_case(data),
            names_valid ? fmt::format("_valid{}x{}", to.valid.rows, to.valid.cols) : "",
            to.seed == 1 ? "" : fmt::format("_seed{}", to.seed), to.with_values ? "_value-index" : "");
      });
  return cases;
}

}  // namespace tilesim::cli
