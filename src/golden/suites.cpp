// The suites `smoke` and `full`.
#include <set>

#include "base/text.hpp"
#include "golden/recipe.hpp"
#include "isa/binding.hpp"

namespace tilesim::golden {
namespace {

/// A choice of attributes, and of a tmp, with the words that it adds to a name.
struct Variant {
  std::map<std::string, std::string> attributes = {};
  std::optional<bool> with_tmp = {};
  std::string label = {};
};

std::vector<std::string> choices_of(const isa::Form& form, const isa::Attribute& attribute) {
  if (attribute.choices.empty()) return {"0", "100"};
  const Recipe& recipe = recipe_of(form);
  std::vector<std::string> choices;
  for (Int choice = recipe.first_choice; choice < (recipe.sweeps_attributes ? length(attribute.choices) : 1);
       ++choice)
    choices.push_back(encode(attribute, choice));
  return choices;
}

/// The first has the defaults.
std::vector<Variant> variants_of(const isa::Form& form) {
  std::vector<Variant> variants(1);
  for (const isa::Attribute& attribute : form.instruction->attributes) {
    const std::vector<std::string> choices = choices_of(form, attribute);
    std::vector<Variant> product;
    for (const Variant& base : variants) {
      for (const std::string& choice : choices) {
        Variant& variant = product.emplace_back(base);
        variant.attributes[std::string(attribute.name)] = choice;
        if (choice != choices[0]) variant.label += fmt::format("_{}-{}", attribute.name, choice);
      }
    }
    variants = std::move(product);
  }
  return variants;
}

class FormCases {
 public:
  FormCases(const isa::Form& form, const Model& model, Bits seed)
      : form_(form),
        instruction_(*form.instruction),
        recipe_(recipe_of(form)),
        blank_{.form = &form, .model = model, .seed = seed, .is_of_a_suite = true},
        variants_(variants_of(form)) {
    for (const Elem elem : form.instruction->types(model).taken.members()) {
      for (const Elem to : instruction_.converts ? all_elems.members() : std::vector{elem})
        add_kernel(elem, to);
    }
  }

  void add_smoke() {
    for (const Case& kernel : kernels_) {
      if (kernel.elem == kernels_.back().elem || instruction_.converts) add_chunks(kernel, {});
    }
  }

  void add_full() {
    if (kernels_.empty()) return;
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      add_chunks(kernels_[i], {});
      if (tells_values_apart(kernels_[i])) add_special(kernels_[i], {});
      if (i % 2 == (kernels_.size() - 1) % 2) add_boundary(kernels_[i]);
    }
    add_variants();
    add_scalars();
    add_shapes();
    add_further_types();
  }

  std::vector<Case> cases;

 private:
  void add_kernel(Elem elem, Elem to) {
    Case kernel = blank_;
    kernel.elem = elem;
    if (instruction_.converts) kernel.choices.elem = to;
    const std::optional<Case> trial = fitted(kernel, {4, 64}, {});
    if (!trial || operation_of(*trial).is_idle) return;
    const bool is_further = is_coded(elem) || is_coded(to) || recipe_.further_types.contains(elem) ||
                            (instruction_.wide != nullptr && size_of(elem) == 8);
    (is_further ? further_kernels_ : kernels_).push_back(kernel);
  }

  static Int lanes_of(const Case& kernel) { return repeat_bytes / size_of(kernel.elem); }
  /// Rows this long, or multiples, are whole datablocks in every operand that has their shape.
  [[nodiscard]] Int block(const Case& kernel) const {
    return datablock_bytes /
           (recipe_.has_byte_result
                ? 1
                : std::min(size_of(kernel.elem), size_of(kernel.choices.elem.value_or(kernel.elem))));
  }
  [[nodiscard]] bool tells_values_apart(const Case& kernel) const {
    return recipe_.has_special_data && !is_bitwise(instruction_.lane) &&
           (!recipe_.only_moves || is_float(kernel.elem));
  }

  /// The case with this shape, or the nearest that the profile takes and that fits its UB.
  [[nodiscard]] std::optional<Case> fitted(Case c, Shape valid, Shape spare) const {
    const Shape wanted =
        recipe_.one_row == nullptr ? valid : Shape{1, recipe_.one_row(valid.rows * valid.cols, c.elem)};
    if (recipe_.one_row != nullptr) spare.rows = 0;
    for (valid = wanted; valid.rows > 0; valid.cols > 4 * block(c) ? valid.cols /= 2 : valid.rows /= 2) {
      for (const Int multiple : {Int{1}, Int{2}, c.model.lanes(Elem::f32)}) {
        c.valid = {valid.rows, round_up(valid.cols, multiple)};
        c.shape = {c.valid.rows + spare.rows, round_up(c.valid.cols, block(c)) + spare.cols * block(c)};
        if (is_feasible(c)) return c;
      }
    }
    return std::nullopt;
  }

  /// Returns whether the profile takes it.
  bool add(Case kernel, const Variant& variant, std::string_view kind, Shape valid, Shape spare = {}) {
    kernel.attributes = variant.attributes;
    kernel.choices.with_tmp = variant.with_tmp;
    // The scalar follows from the name, and may decide whether the case is taken.
    kernel.name = fmt::format(
        "{}_{}{}_{}x{}_{}{}{}{}", instruction_.name, kernel.elem,
        instruction_.converts ? fmt::format("-{}", kernel.choices.elem.value_or(kernel.elem)) : "",
        valid.rows, valid.cols, kind, form_.mode.empty() ? "" : "_", form_.mode, variant.label);
    std::optional<Case> c = fitted(kernel, valid, spare);
    if (!c) return false;
    const std::string asked = fmt::format("_{}x{}_", valid.rows, valid.cols);
    c->name.replace(c->name.find(asked), asked.size(), fmt::format("_{}x{}_", c->valid.rows, c->valid.cols));
    if (names_.insert(c->name).second) cases.push_back(std::move(*c));
    return true;
  }

  bool add_chunks(const Case& kernel, const Variant& variant) {
    return add(kernel, variant, "chunks", {recipe_.rows, 2 * lanes_of(kernel) + lanes_of(kernel) * 3 / 4 + 5},
               {1, 1});
  }

  bool add_special(const Case& kernel, const Variant& variant) {
    return add(with_special_data(kernel), variant, "special", recipe_.special_shape(lanes_of(kernel)));
  }

  /// Widths around a datablock and a repeat, with another pitch in each operand.
  void add_boundary(Case kernel) {
    const Int chunk = lanes_of(kernel);
    const std::array widths = {chunk + 1, chunk / 8 - 1,         chunk - 1,    Int{1},
                               chunk,     2 * chunk + chunk / 8, chunk / 8 + 1};
    const Shape valid = {std::array<Int, 4>{3, 17, 2, 8}[turn_ % 4], widths[turn_ % widths.size()]};
    ++turn_;
    if (recipe_.second_shape != nullptr) kernel.second = recipe_.second_shape(valid, turn_);
    kernel.varies_pitch = !recipe_.keeps_pitches;
    add(kernel, {}, "boundary", valid, {1, 0});
  }

  /// Each on every type; or, if that would be very many, on the next type that takes it.
  void add_variants() {
    std::vector<Variant> variants(variants_.begin() + 1, variants_.end());
    const bool takes_turns = variants.size() * kernels_.size() > 48 && !instruction_.converts;
    for (const Variant& variant : variants) {
      for (std::size_t i = 0; i < kernels_.size(); ++i) {
        const Case& kernel = kernels_[(turn_ + i) % kernels_.size()];
        const bool is_taken =
            instruction_.converts ? add(kernel, variant, "rounding", {2, 251}) : add_chunks(kernel, variant);
        // Most of a conversion's modes meet the special values alike.
        const bool is_plain_rounding = !instruction_.converts || variant.attributes.at("rmode") == "RINT" ||
                                       (variant.label == "_rmode-TRUNC" && is_float(kernel.elem));
        if (is_taken && is_float(kernel.elem) && !takes_turns && is_plain_rounding &&
            tells_values_apart(kernel) && !recipe_.only_moves)
          add_special(kernel, variant);
        if (is_taken && takes_turns) break;
      }
      ++turn_;
    }
    for (const Case& kernel : kernels_) {
      for (const bool with_tmp : {true, false}) add_other_tmp(kernel, with_tmp);
    }
  }

  void add_other_tmp(const Case& kernel, bool with_tmp) {
    Case usual = kernel;
    usual.shape = {1, 64};
    usual.valid = {1, 37};
    if (recipe_.tmp_matters == nullptr || !recipe_.tmp_matters(kernel) || !is_feasible(usual) ||
        operation_of(usual).call.has(instruction_.role("tmp")) == with_tmp)
      return;
    for (Variant variant : instruction_.has_source_tile() ? std::vector<Variant>(1) : variants_) {
      variant.with_tmp = with_tmp;
      variant.label += with_tmp ? "_with-tmp" : "_no-tmp";
      add_chunks(kernel, variant);
      if (tells_values_apart(kernel)) add_special(kernel, variant);
    }
  }

  /// Scalars at the edges of their type, against special data. The widest type of each kind stands for all.
  void add_scalars() {
    if (!instruction_.has_role("scalar") || !instruction_.has_source_tile()) return;
    const bool shifts =
        instruction_.lane == lanes::Op::shift_left || instruction_.lane == lanes::Op::shift_right;
    for (Case kernel : kernels_) {
      if (size_of(kernel.elem) < (shifts ? 2 : 4) || is_unsigned(kernel.elem)) continue;
      const std::vector<std::string> scalars = shifts
                                                   ? split(fmt::format("0 {}", 8 * size_of(kernel.elem)), ' ')
                                               : instruction_.lane == lanes::Op::power ? split("0 -1 -3", ' ')
                                               : is_float(kernel.elem) ? split("0 -0 1e-40 1.5", ' ')
                                                                       : split("16777217 -2147483647", ' ');
      for (const std::string& scalar : scalars) {
        kernel.scalar = scalar;
        std::string label = "_x" + scalar;
        std::ranges::replace(label, '.', 'p');
        add_special(kernel, {.label = label});
      }
    }
  }

  /// A code that is only moved is like any other, so one stands for all.
  void add_further_types() {
    for (const Case& kernel : further_kernels_) {
      if (is_coded(kernel.elem) && !instruction_.converts && kernel.elem != Elem::e4m3) continue;
      add(kernel, {}, "chunks", {recipe_.rows, size_of(kernel.elem) == 8 ? 44 : 180}, {1, 1});
      if (tells_values_apart(kernel)) add(with_special_data(kernel), {}, "special", {8, 64});
      if (!float4_elems.contains(kernel.choices.elem.value_or(Elem::f32))) continue;
      for (const Variant& variant : variants_) {
        if (variant.attributes.at("satmode") == "OFF") add(kernel, variant, "rounding", {2, 256});
      }
    }
  }

  static Case with_special_data(Case kernel) { return kernel.data = "special", kernel; }

  /// The types take turns, from f32 down.
  void add_shapes() {
    constexpr auto everyday =
        std::to_array<Shape>({{64, 128}, {128, 128}, {16, 1024}, {256, 32}, {1024, 16}, {96, 80}, {112, 48}});
    std::size_t next = 0;
    const auto kernel = [&] { return kernels_[kernels_.size() - 1 - next++ % kernels_.size()]; };
    // A further form of one instruction shares most of its loops with the first.
    const bool is_usual = &form_ == &isa::find_form(instruction_.name);
    for (std::size_t i = 0; i < (is_usual ? everyday.size() : 2); ++i)
      add(kernel(), {}, "everyday", everyday[i]);
    Case tall = kernel();
    add(tall, {}, "tall", {301, block(tall) + 3});
    if (!is_usual) return;
    // A row of more than 255 repeats fills half the UB, so few instructions have room for one.
    Case wide = kernels_.back();
    add(wide, {}, "wide", {1, 257 * lanes_of(wide) + 3});
    Case one_row = kernel();
    add(one_row, {}, "one-row", {1, 2 * lanes_of(one_row)}, {1, 1});
    Case run_time = kernel();
    run_time.choices.is_dynamic = !instruction_.converts;
    add(run_time, {}, "dynamic", {3, lanes_of(run_time) + 9}, {1, 1});
  }

  const isa::Form& form_;
  const isa::Instruction& instruction_;
  const Recipe& recipe_;
  const Case blank_;
  const std::vector<Variant> variants_;
  std::vector<Case> kernels_;  ///< One for each type, or pair of types.
  /// These take no turns with the others, so that a seed keeps its cases when a type is added.
  std::vector<Case> further_kernels_;
  std::set<std::string> names_;
  std::size_t turn_ = 0;
};

}  // namespace

SmallCase Corners::add(std::string_view name, std::string_view op, Elem elem, Shape valid, Shape shape) {
  SmallCase added(cases, model, op, elem, valid, shape);
  added.c.name =
      fmt::format("{}_{}_{}x{}_{}", added.c.instruction().name, elem, valid.rows, valid.cols, name);
  return added;
}

std::vector<Case> suite_of(const Forms& forms, const Model& model, Bits seed, bool is_full) {
  std::vector<Case> all;
  std::set<const Recipe*> done;
  for (const isa::Form* form : forms) {
    const Recipe& recipe = recipe_of(*form);
    if (recipe.suite == nullptr) {
      FormCases of(*form, model, seed);
      is_full ? of.add_full() : of.add_smoke();
      std::ranges::move(of.cases, std::back_inserter(all));
    } else if (done.insert(&recipe).second) {
      Forms own = forms;
      std::erase_if(own, [&](const isa::Form* other) { return &recipe_of(*other) != &recipe; });
      std::ranges::move(recipe.suite(own, model, seed, is_full), std::back_inserter(all));
    }
  }
  Corners corners = {model};
  for (const Family& family : families()) {
    if (is_full && family.add_corners != nullptr) family.add_corners(corners);
  }
  for (Case& corner : corners.cases) {
    corner.seed = seed;
    corner.is_of_a_suite = true;
    if (std::ranges::count(forms, corner.form) > 0 && is_feasible(corner)) all.push_back(std::move(corner));
  }
  return all;
}

}  // namespace tilesim::golden
