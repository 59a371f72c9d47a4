#include "cli/golden_sweep.hpp"

#include "base/text.hpp"
#include "data/generators.hpp"
#include "golden/folder.hpp"
#include "golden/recipe.hpp"

namespace tilesim::cli {
namespace {

using golden::Case;

/// A matmul's has a third extent, which is left as it is if the text has none.
Shape parse_shape(std::string_view flag, const std::string& text, const Case& of_case, Int& third) {
  std::vector<Int> extents;
  for (const std::string& part : split(lower_case(text), 'x'))
    extents.push_back(parse_integer(part).value_or(0));
  require((extents.size() == 2 || (extents.size() == 3 && of_case.is_for_cube())) &&
              std::ranges::min(extents) > 0,
          Id::bad_input, "--{} takes {} at least 1, not {}", flag,
          of_case.is_for_cube() ? "MxKxN, each" : "ROWSxCOLS, both", quote(text));
  require(std::ranges::max(extents) <= limits::tile_extent, Id::limit,
          "--{} {} passes the limit of {} rows or columns", flag, text, limits::tile_extent);
  if (extents.size() == 3) third = extents[2];
  return {extents[0], extents[1]};
}

/// Replaces each case by one for each of the flag's values.
template <typename Set>
void multiply(std::vector<Case>& cases, const std::vector<std::string>& values, const Set& set) {
  if (values.empty()) return;
  require(length(cases) * length(values) <= limits::golden_cases, Id::limit,
          "this sweep passes the limit of {} cases", limits::golden_cases);
  std::vector<Case> product;
  for (const Case& base : cases) {
    for (const std::string& value : values) set(product.emplace_back(base), value);
  }
  cases = std::move(product);
}

/// The file has the physical or the valid shape. Without `--shape`, a matrix gives both.
void take_input(Case& c, const Path& path) {
  const data::Data data = data::read_data(path, c.elem);
  c.remarks = data.remarks;
  if (c.shape.rows == 0) {
    if (!data.shape)
      data::fail_in(path, Id::bad_input, "this file does not say what shape it has; give --shape");
    c.shape = {data.shape->rows, round_up(data.shape->cols, datablock_bytes / size_of(c.elem))};
    if (c.valid.rows == 0) c.valid = *data.shape;
  }
  if (!data.fits(c.shape) && !data.fits(c.valid)) {
    data::fail_in(path, Id::bad_input,
                  fmt::format("these {} elements of {} have neither the shape {}x{} nor the valid shape",
                              data.array.count(), c.elem, c.shape.rows, c.shape.cols));
  }
  const isa::Form& form = *c.form;
  const isa::Role& main = form.instruction->roles[form.instruction->typed];
  require(!main.is_out, Id::bad_input, "{} has no source that --input could fill", form.instruction->name);
  c.given[std::string(main.name)] = [given = data.array,
                                     cols = data.fits(c.shape) ? c.shape.cols : c.valid.cols,
                                     shape = c.shape](const Tile& tile) {
    require(isa::physical_shape(tile) == shape, Id::bad_input,
            "this instruction's source has the shape {}x{}, so --input cannot fill it", tile.type.rows,
            tile.type.cols);
    Array array = Array::zeros(given.elem, shape.rows * shape.cols);
    for (Int i = 0; i < given.count(); ++i) array.set(i / cols * shape.cols + i % cols, given.at(i));
    return array;
  };
}

/// Sweeps a flag that only some instructions have. `name` gets what tells the cases apart.
template <typename Set>
void multiply_named(std::vector<Case>& cases, const std::vector<std::string>& values, std::string_view label,
                    const Set& set) {
  multiply(cases, values, [&](Case& to, const std::string& value) {
    set(to, value);
    to.name += fmt::format("_{}{}", label, golden::safe_file_name(value));
  });
}

void sweep_operands(const Options& options, std::vector<Case>& cases) {
  for (const auto& [name, list] : options.bindings("attr"))
    multiply_named(cases, split(list.text, ','), golden::safe_file_name(name) + "-",
                   [&, &name = name](Case& to, const std::string& value) { to.attributes[name] = value; });
  multiply_named(cases, options.list("scalar"), "scalar", [](Case& to, const std::string& value) {
    require(std::ranges::count_if(to.form->instruction->roles, &isa::Role::is_number) == 1, Id::bad_input,
            "--scalar has no meaning for {}", to.instruction().name);
    to.scalar = value;
  });
  multiply_named(cases, options.list("tmp"), "tmp-", [](Case& to, const std::string& value) {
    to.choices.with_tmp = cases::parse_choice("--tmp", value, {"no", "yes"}) == 1;
  });
  multiply(cases, options.list("to"), [](Case& to, const std::string& dtype) {
    require(to.instruction().converts || to.is_for_cube(), Id::bad_input, "--to has no meaning for {}",
            to.instruction().name);
    to.choices.elem = parse_elem(dtype);
  });
}

void choose_data(Case& c, const std::string& kind) {
  const golden::Recipe& recipe = golden::recipe_of(*c.form);
  c.data = lower_case(kind.empty() ? recipe.usual_data : kind);
  std::vector<std::string> kinds = data::generator_kinds();
  kinds.insert(kinds.end(), {"chosen", "special"});
  const std::size_t position = cases::parse_choice("--data", c.data, kinds);
  if (recipe.set_data != nullptr && position >= data::generator_kinds().size()) recipe.set_data(c);
}

}  // namespace

std::vector<std::string> operations_in(const Options& options, const std::string& fallback) {
  std::vector<std::string> names;
  for (const std::string& word : options.list("op", fallback)) {
    if (lower_case(word) == "all") {
      names = isa::computing_names();
    } else if (const std::string name(isa::find_form(word).instruction->name);
               std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
  }
  return names;
}

std::vector<Case> sweep(const Options& options, const Model& model) {
  require(options.has("dtype") && (options.has("shape") || options.has("input")), Id::bad_input,
          "give --dtype and --shape, or --suite, or a trace");
  require(!options.has("input") || !options.has("data"), Id::bad_input,
          "--input replaces --data; give one of the two");
  std::vector<Case> cases(1);
  cases[0].model = model;
  multiply(cases, operations_in(options, "tcolargmax"),
           [](Case& to, const std::string& op) { to.form = &isa::find_form(op); });
  multiply(cases, options.list("mode"),
           [](Case& to, const std::string& mode) { to.form = &isa::find_form(to.instruction().name, mode); });
  multiply(cases, options.list("dtype"),
           [](Case& to, const std::string& dtype) { to.elem = parse_elem(dtype); });
  multiply(cases, options.list("shape"), [](Case& to, const std::string& shape) {
    to.valid = to.shape = parse_shape("shape", shape, to, to.width);
    to.valid_width = to.width;
  });
  multiply(cases, options.list("valid"), [](Case& to, const std::string& valid) {
    to.valid = parse_shape("valid", valid, to, to.valid_width);
  });
  multiply(cases, options.list("seed"),
           [](Case& to, const std::string& seed) { to.seed = data::parse_seed(seed); });
  sweep_operands(options, cases);

  const bool names_valid = options.list("valid").size() > 1;
  const std::vector<std::string> sources =
      options.has("data") ? options.list("data") : std::vector{options.text("input")};
  multiply(cases, sources, [&](Case& to, const std::string& source) {
    options.has("input") ? take_input(to, source) : choose_data(to, source);
    const bool converts = to.instruction().converts;
    // Without --to, a conversion goes to the other common float.
    if (converts && !to.choices.elem)
      to.choices.elem = to.elem == Elem::f32 || size_of(to.elem) == 1 ? Elem::f16 : Elem::f32;
    const bool is_usual = to.form == &isa::find_form(to.instruction().name);
    const auto third = [&](Int extent) { return to.is_for_cube() ? fmt::format("x{}", extent) : ""; };
    std::string op(to.instruction().name);
    std::ranges::replace(op, '.', '_');
    to.name = fmt::format(
        "{}_{}{}_{}x{}{}_{}{}{}{}{}{}", op, to.elem,
        to.choices.elem ? fmt::format("-{}", *to.choices.elem) : "", to.shape.rows, to.shape.cols,
        third(to.width),
        options.has("input") ? golden::safe_file_name(Path(source).stem().string()) : to.data,
        names_valid ? fmt::format("_valid{}x{}{}", to.valid.rows, to.valid.cols, third(to.valid_width)) : "",
        to.seed == 1 ? "" : fmt::format("_seed{}", to.seed), is_usual ? "" : "_",
        is_usual ? "" : to.form->mode, to.name);
  });
  return cases;
}

}  // namespace tilesim::cli
