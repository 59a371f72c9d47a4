#include "api/array_operands.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "numeric/recast.hpp"

namespace tilesim::api {
namespace {

bool has_one_column(const Elements& operand) {
  return operand.extents.size() == 1 || operand.extents.back() == 1;
}

Shape matrix_shape(const std::vector<Int>& extents) {
  return {extents.size() == 2 ? extents[0] : 1, extents.back()};
}

void check_extents(const std::vector<Int>& extents, std::string_view name) {
  require(extents.size() <= 2, Id::bad_input, "{} has {} dimensions, and a tile has two", name,
          extents.size());
  require(std::ranges::all_of(extents, [](Int extent) { return extent > 0; }), Id::bad_input,
          "{} has no element", name);
}

bool takes_operands(const isa::Form& form, const std::vector<Elements>& operands) {
  const std::vector<std::size_t> roles = operand_roles(*form.instruction);
  for (std::size_t i = 0; i < roles.size(); ++i) {
    const isa::Role& role = form.instruction->roles[roles[i]];
    if (i < operands.size() ? operands[i].extents.empty() != role.is_number() : !role.is_optional)
      return false;
  }
  return operands.size() <= roles.size() && (form.columns.empty() || !form.instruction->either_source_leads ||
                                             std::ranges::any_of(operands, has_one_column));
}

std::string usage_of(const isa::Form& form) {
  std::vector<std::string> parts;
  for (const std::size_t position : operand_roles(*form.instruction)) {
    const isa::Role& role = form.instruction->roles[position];
    parts.push_back(fmt::format("{}the {} {}", role.is_optional ? "perhaps " : "",
                                role.is_number() ? "number" : "array", role.name));
  }
  return fmt::format("{} takes {}", form.mode.empty() ? "it" : fmt::format("the mode {}", form.mode),
                     join(parts));
}

/// Of those that take the operands, the first that has the most of the attributes.
const isa::Form& choose_form(const Computation& computation) {
  const std::vector<const isa::Form*> forms =
      computation.mode.empty() ? isa::forms_named(computation.instruction)
                               : std::vector{&isa::find_form(computation.instruction, computation.mode)};
  const auto known_attributes = [&](const isa::Form* form) {
    return std::ranges::count_if(form->instruction->attributes, [&](const isa::Attribute& attribute) {
      return computation.attributes.contains(std::string(attribute.name));
    });
  };
  const isa::Form* best = nullptr;
  for (const isa::Form* form : forms) {
    if (takes_operands(*form, computation.operands) &&
        (best == nullptr || known_attributes(form) > known_attributes(best)))
      best = form;
  }
  if (best != nullptr) return *best;
  Notes usages;
  std::ranges::transform(forms, std::back_inserter(usages),
                         [](const isa::Form* form) { return usage_of(*form); });
  fail(Id::bad_input, fmt::format("{} does not take these operands", forms[0]->instruction->name), usages);
}

/// numpy's default types are wider than the vector unit's.
Elem narrowed(std::string_view dtype) {
  return dtype == "f64"   ? Elem::f32
         : dtype == "i64" ? Elem::i32
         : dtype == "u64" ? Elem::u32
                          : parse_elem(dtype);
}

}  // namespace

ArrayOperands::ArrayOperands(const Computation& computation)
    : form(choose_form(computation)),
      roles(operand_roles(*form.instruction)),
      computation_(computation),
      model_{&find_profile(computation.target.profile), computation.target.semantics,
             computation.target.saturate},
      elem_(main_elem()) {
  for (std::size_t i = 0; i < computation.operands.size(); ++i)
    check_extents(computation.operands[i].extents, form.instruction->roles[roles[i]].name);
  check_extents(computation.shape, "the result");
  require(!computation.tile || !form.instruction->lays_matrices, Id::bad_input, "{} takes no tile",
          form.instruction->name);
  if (computation.tile) check_tile(*computation.tile);
  require(computation.shape.empty() || form.instruction->takes_shape, Id::bad_input, "{} takes no shape",
          form.instruction->name);
  for (const isa::Attribute& attribute : form.instruction->attributes) {
    require(!attribute.is_required || computation.attributes.contains(std::string(attribute.name)) ||
                computation.attributes.contains(std::string(attribute.other_name)),
            Id::bad_input, "{} needs the attribute {}", form.instruction->name, attribute.name);
  }
}

Elem ArrayOperands::main_elem() const {
  if (!computation_.dtype.empty()) return parse_elem(computation_.dtype);
  // An index says nothing of the elements.
  if (form.instruction->roles[0].kind == isa::Kind::index) return Elem::f32;
  const auto typed = std::ranges::find(roles, form.instruction->typed);
  const std::string& dtype = computation_.operands[typed == roles.end() ? 0 : typed - roles.begin()].dtype;
  return form.instruction->converts && dtype == "i64" ? Elem::i64 : narrowed(dtype);
}

Elem ArrayOperands::elem_of_operand(std::size_t position) const {
  // An instruction may take several types of mask or index, so only numpy's default ones are surely replaced.
  const std::string& given = computation_.operands[position].dtype;
  return form.instruction->operand_elem(
      roles[position], elem_,
      given == "i64" || given == "f64" ? std::nullopt : std::optional(narrowed(given)));
}

bool ArrayOperands::is_column(std::size_t position) const {
  const std::vector<Elements>& operands = computation_.operands;
  return std::ranges::count(form.columns, roles[position]) > 0 && has_one_column(operands[position]) &&
         (position > 0 || !form.instruction->either_source_leads || !has_one_column(operands[1]));
}

Shape ArrayOperands::shape_of_operand(std::size_t position) const {
  const std::vector<Int>& extents = computation_.operands[position].extents;
  return is_column(position) ? Shape{extents[0], 1} : matrix_shape(extents);
}

std::size_t ArrayOperands::main_source() const {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < computation_.operands.size(); ++i) {
    const isa::Role& role = form.instruction->roles[roles[i]];
    if (!role.is_source_tile() || is_column(i)) continue;
    // Of a broadcast, it is the full operand.
    const bool is_larger = found && form.instruction->either_source_leads && i == 1 &&
                           computation_.operands[i].bytes.size() > computation_.operands[*found].bytes.size();
    if (!found || roles[i] == form.instruction->typed || is_larger) found = i;
  }
  require(found.has_value(), Id::bad_input, "{} has no source whose tile could have another shape",
          form.instruction->name);
  return found.value_or(0);
}

void ArrayOperands::check_tile(Shape tile) const {
  const std::size_t main = main_source();
  const std::string_view name = form.instruction->roles[roles[main]].name;
  const Shape valid = shape_of_operand(main);
  const Int block = datablock_bytes / size_of(elem_of_operand(main));
  require(tile.rows >= valid.rows && tile.cols >= valid.cols, Id::bad_input,
          "{} is {}x{}, and does not fit a tile of {}x{}", name, valid.rows, valid.cols, tile.rows,
          tile.cols);
  require(
      tile.cols % block == 0, Id::bad_input,
      "the rows of a tile are multiples of 32 bytes, so that of {} needs a multiple of {} columns, not {}",
      name, block, tile.cols);
}

Shape ArrayOperands::physical_shape_of(std::size_t position) const {
  return computation_.tile && shape_of_operand(position) == shape_of_operand(main_source())
             ? *computation_.tile
             : Shape{};
}

std::optional<isa::Standalone> ArrayOperands::attempt(const Cut& cut) const {
  isa::Standalone operation(form, model_);
  for (const auto& [name, value] : computation_.attributes) operation.set_attribute(name, value);
  isa::Choices& choices = operation.choices;
  choices.with_tmp = computation_.with_tmp;
  const bool fills = !form.instruction->has_source_tile();
  if (!computation_.shape.empty()) choices.valid = cut.of(matrix_shape(computation_.shape));
  if (fills) std::tie(choices.elem, choices.with_tmp) = std::pair(elem_, choices.with_tmp.value_or(false));
  if (!computation_.result_dtype.empty()) choices.elem = parse_elem(computation_.result_dtype);
  const auto is_huge = [&](Shape shape) {
    return std::max(shape.rows, shape.cols) > limits::tile_extent ||
           shape.rows * shape.cols > model_.profile->ub_bytes();
  };
  if ((choices.valid && is_huge(*choices.valid)) || (computation_.tile && is_huge(*computation_.tile)))
    return std::nullopt;
  for (std::size_t i = 0; i < computation_.operands.size(); ++i) {
    const Elements& operand = computation_.operands[i];
    const isa::Role& role = form.instruction->roles[roles[i]];
    const Elem elem = elem_of_operand(i);
    if (operand.extents.empty()) {
      operation.set_scalar(roles[i], elem, recast_scalar(operand.dtype, operand.bytes, elem, role.name));
      continue;
    }
    const Shape shape = cut.of(shape_of_operand(i));
    if (role.kind == isa::Kind::view) {
      operation.set_view(roles[i], elem, shape, shape.cols);
    } else if (form.instruction->lays_matrices) {
      operation.set_tile(roles[i],
                         isa::cube_tile(static_cast<Space>(std::countr_zero(role.spaces)), elem, shape));
    } else if (is_huge(shape)) {
      return std::nullopt;
    } else if (role.is_out) {
      std::tie(choices.elem, choices.valid) = std::pair(elem, shape);
    } else {
      operation.set_tile(roles[i], is_column(i) ? isa::column_tile(elem, shape.rows)
                                                : isa::nd_tile(elem, shape, physical_shape_of(i)));
    }
  }
  // With static extents, a2a3 would take these padded rows for one dense run, and the caller chose no
  // padding.
  if (!computation_.tile && (fills || is_bitwise(form.instruction->lane))) {
    const Int cols = choices.valid ? choices.valid->cols : operation.call[0].valid_cols;
    choices.is_dynamic = cols * size_of(elem_) % datablock_bytes != 0;
  }
  operation.add_results();
  if (form.instruction->reads_its_output)
    require(isa::valid_shape(operation.tile("dst")) == choices.valid, Id::bad_input,
            "{}: dst must have the shape of src", form.instruction->name);
  operation.lay_out();
  form.instruction->fence_padding(operation.call);
  return operation.end <= operation.room() ? std::optional(operation) : std::nullopt;
}

void ArrayOperands::refuse() const {
  if (const std::optional<Shape>& tile = computation_.tile) {
    fail(Id::out_of_range,
         fmt::format("{} on a tile of {}x{} {} does not fit the {} KiB UB of {}", form.instruction->name,
                     tile->rows, tile->cols, elem_, model_.profile->ub_bytes() / 1024, model_.profile->name));
  }
  Shape whole = computation_.shape.empty() ? Shape{} : matrix_shape(computation_.shape);
  for (std::size_t i = 0; i < computation_.operands.size(); ++i) {
    if (form.instruction->roles[roles[i]].kind != isa::Kind::tile) continue;
    const Shape own = shape_of_operand(i);
    if (static_cast<double>(own.rows) * static_cast<double>(own.cols) >
        static_cast<double>(whole.rows) * static_cast<double>(whole.cols))
      whole = own;
  }
  const auto largest = [&](Shape shape, Int Shape::*extent) {
    Int fitting = 0;
    for (Int too_many = std::min(shape.*extent, model_.profile->ub_bytes()) + 1; too_many - fitting > 1;) {
      shape.*extent = (fitting + too_many) / 2;
      try {
        (attempt({whole, shape}) ? fitting : too_many) = shape.*extent;
      } catch (const Error&) {
        too_many = shape.*extent;
      }
    }
    return shape.*extent = fitting, shape;
  };
  const Shape lower = largest(whole, &Shape::rows);
  const Shape narrower = largest(whole, &Shape::cols);
  std::vector<std::string> sizes;
  for (const Shape shape :
       {lower, narrower, lower.rows + narrower.cols > 0 ? Shape{} : largest({1, whole.cols}, &Shape::cols)}) {
    if (shape.rows > 0 && shape.cols > 0) sizes.push_back(fmt::format("{}x{}", shape.rows, shape.cols));
  }
  fail(Id::out_of_range,
       fmt::format("{} on {}x{} {} does not fit the {} KiB UB of {}{}", form.instruction->name, whole.rows,
                   whole.cols, elem_, model_.profile->ub_bytes() / 1024, model_.profile->name,
                   sizes.empty() ? "" : fmt::format("; {} would", join(sizes, " or "))),
       {"tilesim does not split it, since the bits may depend on where a kernel does"});
}

isa::Standalone ArrayOperands::lay_out() const {
  std::optional<isa::Standalone> operation = attempt({});
  if (!operation) refuse();
  return std::move(*operation);
}

}  // namespace tilesim::api
