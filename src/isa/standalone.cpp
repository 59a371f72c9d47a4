#include "isa/standalone.hpp"

#include "base/text.hpp"
#include "isa/binding.hpp"
#include "isa/reduce/tcolargmax.hpp"
#include "isa/usual_tmp.hpp"

namespace tilesim::isa {
namespace {

constexpr Int far_apart = Int{1} << 40;

void put_at(Tile& tile, Int address) {
  tile.address = address;
  tile.window = {address, tile.type.reach_bytes()};
  tile.storage = tile.window.hull();
}

Int reach_of(const Footprint& footprint, const Tile& tile) {
  Int reach = 0;
  for (const Access& access : footprint.accesses)
    reach = std::max(reach, access.tile == &tile ? access.bytes.hull().end - tile.address : 0);
  return reach;
}

Tile whole_tile(const TileType& type) {
  return {.type = type, .valid_rows = type.rows, .valid_cols = type.cols};
}

TileType one_row(Elem elem, Int bytes) { return nd_tile(elem, {1, up32(bytes) / size_of(elem)}).type; }

}  // namespace

Tile nd_tile(Elem elem, Shape valid, Shape physical) {
  const Int cols = round_up(std::max({valid.cols, physical.cols, Int{1}}), datablock_bytes / size_of(elem));
  return {.type = {elem, std::max({valid.rows, physical.rows, Int{1}}), cols, valid.rows, valid.cols},
          .valid_rows = valid.rows,
          .valid_cols = valid.cols};
}

Tile column_tile(Elem elem, Int rows) {
  return {.type = {elem, nd_tile(elem, {1, rows}).type.cols, 1, rows, 1, Layout::dn},
          .valid_rows = rows,
          .valid_cols = 1};
}

Selection selection_of(Int pattern, Int cols) {
  constexpr std::array<std::array<Int, 2>, 7> steps_and_firsts = {
      {{2, 0}, {2, 1}, {4, 0}, {4, 1}, {4, 2}, {4, 3}, {1, 0}}};
  const auto [step, first] = steps_and_firsts.at(pattern);
  return {ceil_div(cols - first, step), step};
}

Standalone::Standalone(const Form& of_form, const Model& model)
    : form(of_form), call{form.instruction, model} {
  std::ranges::transform(form.instruction->attributes, call.attributes.begin(), &isa::Attribute::fallback);
}

void Standalone::set_attribute(std::string_view name, std::string_view value) {
  std::vector<std::string> names;
  for (const isa::Attribute& declared : form.instruction->attributes) {
    if (lower_case(declared.name) == lower_case(name) || (!name.empty() && declared.other_name == name)) {
      call.attributes[names.size()] = decode(*form.instruction, declared, value);
      return;
    }
    names.emplace_back(declared.name);
  }
  fail(Id::bad_input, fmt::format("{} has no attribute {}", form.name(), quote(name)),
       names.empty() ? Notes{} : suggest(name, names));
}

Int Standalone::attribute(std::string_view name) const {
  const std::vector<isa::Attribute>& declared = form.instruction->attributes;
  const auto found = std::ranges::find(declared, name, &isa::Attribute::name);
  return found == declared.end() ? 0 : call.attributes[found - declared.begin()];
}

void Standalone::set_tile(std::size_t role, Tile tile) {
  tile.name = roles().at(role).name;
  call.operands[role] = {true, tile};
}

void Standalone::set_scalar(std::size_t role, Elem elem, Bits bits) {
  call.operands.at(role) = {.is_given = true, .elem = elem, .scalar = low_bits(bits, 8 * size_of(elem))};
}

void Standalone::set_view(std::size_t role, Elem elem, Shape shape, Int pitch) {
  const Int all = shape.rows * pitch;
  view_ = std::make_shared<const View>(
      View{0, elem, 0, {1, 1, 1, shape.rows, shape.cols}, {all, all, all, pitch, 1}});
  call.operands.at(role) = {.is_given = true, .view = view_.get()};
}

void Standalone::move(std::string_view role, Int address) { put_at(tile(role), address); }

/// Without a wish, an instruction gets a tmp wherever C++ or PTOAS would ask for one.
bool Standalone::takes_tmp(const Choices& choices) const {
  if (!form.has_role("tmp") || form.family == Family::by_block || form.math == Math::power) return false;
  const Tile& source = call[form.instruction->typed];
  const bool is_precise = attribute("precisionType") != 0;
  if (form.family == Family::convert) {
    const Tile& dst = call[form.role("dst")];
    const bool may_detour =
        !is_float(dst.elem()) &&
        (source.elem() == Elem::f16 ? dst.elem_bytes() <= 2
                                    : source.elem() == Elem::f32 && dst.elem_bytes() == 2);
    return choices.with_tmp.value_or(call.model.is_a2a3() && may_detour && attribute("satmode") == 0);
  }
  if (form.family == Family::column_reduce) return attribute("isBinary") != 0;
  if (form.family == Family::by_column) return choices.with_tmp.value_or(call.model.is_a2a3() || is_precise);
  if (form.family == Family::fill)
    return choices.with_tmp.value_or(call.model.is_a2a3() && !is_unsigned(source.elem()));
  if (form.family == Family::sort) return choices.with_tmp.value_or(source.valid_cols % 32 != 0);
  if (form.family == Family::quantise) return call.model.is_a2a3();
  return form.math != Math::root || choices.with_tmp.value_or(is_precise);
}

TileType Standalone::first_tmp() const {
  const Tile& source = call[form.instruction->typed];
  if (form.family == Family::column_arg) {
    return one_row(
        source.elem(),
        std::max(isa::tcolargmax::most_tmp_bytes(source.elem(), source.valid_cols, form.with_values()),
                 source.elem_bytes() * isa::least_arg_tmp_cols(source.elem(), source.valid_cols)));
  }
  if (form.family == Family::match)
    return nd_tile(Elem::u8, {source.type.rows, ceil_div(source.type.cols, 8)}).type;
  if (form.math == Math::root) return one_row(source.elem(), datablock_bytes);
  return usual_tmp(*form.instruction, [&](std::size_t role) { return call[role].type; });
}

void Standalone::survey(Footprint& footprint) {
  for (std::size_t role = 0; role < roles().size(); ++role) {
    if (has_tile(role)) put_at(call.operands[role].tile, static_cast<Int>(role + 1) * far_apart);
  }
  verify(call, {});
  find_footprint(call, footprint);
}

void Standalone::lay_out(const Choices& choices) {
  const std::size_t tmp = form.role("tmp");
  const bool adds_tmp = takes_tmp(choices) && !call.has(tmp);
  if (adds_tmp) set_tile(tmp, whole_tile(first_tmp()));
  Footprint footprint;
  survey(footprint);
  if (adds_tmp) {
    TileType& type = call.operands[tmp].tile.type;
    const Int reach = reach_of(footprint, call[tmp]);
    // The compare form of tgather writes past any tmp.
    if (reach > type.bytes() && form.family != Family::match)
      type =
          type.rows == 1 && footprint.written(call[tmp]).size() == reach && form.family != Family::row_reduce
              ? one_row(type.elem, reach)
              : TileType{type.elem, ceil_div(reach, type.pitch_bytes()), type.cols, type.valid_rows,
                         type.valid_cols};
    if (reach == 0 && !call.model.is_a2a3() && form.family != Family::column_reduce)
      type = one_row(type.elem, datablock_bytes);
    set_tile(tmp, whole_tile(type));
    call.operands[tmp].tile.valid_rows = type.valid_rows == dynamic ? type.rows : type.valid_rows;
    call.operands[tmp].tile.valid_cols = type.valid_cols == dynamic ? type.cols : type.valid_cols;
    survey(footprint);
  }

  runs_on_vector_pipe =
      footprint.pipe == Pipe::v && std::ranges::none_of(footprint.accesses, &Access::is_on_scalar_pipe);
  uses_hidden_scratch = footprint.uses(hidden_scratch());
  is_idle = !form.instruction->follows_indices && !view_;
  std::array<Int, isa::most_operands> extents{};
  for (std::size_t role = 0; role < roles().size(); ++role) {
    if (!has_tile(role)) continue;
    const Tile& own = call[role];
    extents[role] = up32(std::max(own.type.bytes(), reach_of(footprint, own)));
    if (!roles()[role].is_out && role != tmp) margins[role] = extents[role] - own.type.bytes();
    if (!is_result(role)) continue;
    RangeSet written;
    for (const Access& access : footprint.accesses) {
      if (access.tile == &own && access.use == Use::write)
        for_each_run(access, [&](Range run) { written.assign(run); });
    }
    shows_old[role] = form.reads_its_output || !written.covers(own.storage);
    is_idle &= written.empty();
  }
  end = 0;
  const std::size_t first_source = form.instruction->typed;
  for (const bool is_tmp : {false, true}) {
    for (std::size_t role = 0; role < roles().size(); ++role) {
      if (!has_tile(role) || (role == tmp) != is_tmp) continue;
      const bool shares = choices.is_in_place && role == main_output(*form.instruction);
      put_at(call.operands[role].tile, shares ? call[first_source].address : end);
      shows_old[role] &= !shares;
      if (!shares) end += extents[role];
    }
  }
}

}  // namespace tilesim::isa
