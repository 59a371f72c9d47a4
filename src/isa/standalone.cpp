#include "isa/standalone.hpp"

#include "base/text.hpp"
#include "isa/binding.hpp"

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

Tile cube_tile(Space space, Elem elem, Shape valid) {
  const bool is_row = space == Space::bias || space == Space::scaling;
  TileType type = {.elem = elem,
                   .valid_rows = valid.rows,
                   .valid_cols = valid.cols,
                   .layout = is_row                ? Layout::nd
                             : space == Space::l0b ? Layout::zn
                                                   : Layout::nz,
                   .fractal_bytes = space == Space::l0c ? 1024 : 512,
                   .space = space};
  if (space == Space::left_scales || space == Space::right_scales)
    std::tie(type.layout, type.fractal_bytes) =
        std::pair(space == Space::left_scales ? Layout::zz : Layout::nn, 32);
  const Shape box = is_row ? Shape{1, box_lines} : type.box();
  type.rows = round_up(std::max<Int>(valid.rows, 1), box.rows);
  type.cols = round_up(std::max<Int>(valid.cols, 1), box.cols);
  return {.type = type, .valid_rows = valid.rows, .valid_cols = valid.cols};
}

TileType whole_type(Elem elem, Int rows, Int cols) {
  cols = up32(cols * size_of(elem)) / size_of(elem);
  return {elem, rows, cols, rows, cols};
}

std::vector<std::size_t> operand_roles(const Declaration& instruction) {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < instruction.roles.size(); ++i) {
    const Role& role = instruction.roles[i];
    if (!role.name.empty() && role.kind != Kind::scratch &&
        (!role.is_out || instruction.reads_its_output || role.kind == Kind::view))
      positions.push_back(i);
  }
  return positions;
}

Standalone::Standalone(const Form& of_form, const Model& model)
    : form(of_form), call{form.instruction, model} {
  std::ranges::transform(form.instruction->attributes, call.attributes.begin(), &Attribute::fallback);
}

void Standalone::set_attribute(std::string_view name, std::string_view value) {
  std::vector<std::string> names;
  for (const Attribute& declared : form.instruction->attributes) {
    if (declared.needs_kernel) continue;
    if (lower_case(declared.short_name()) == lower_case(name) ||
        (!name.empty() && declared.other_name == name)) {
      call.attributes[&declared - form.instruction->attributes.data()] =
          decode(*form.instruction, declared, value);
      return;
    }
    names.emplace_back(declared.short_name());
  }
  fail(Id::bad_input, fmt::format("{} has no attribute {}", call.name(), quote(name)),
       names.empty() ? Notes{} : suggest(name, names));
}

Int Standalone::attribute(std::string_view name) const {
  const std::vector<Attribute>& declared = form.instruction->attributes;
  const auto found = std::ranges::find(declared, name, &Attribute::name);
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

const Tile& Standalone::source() const {
  const bool is_second = call.instruction->either_source_leads &&
                         (call[1].valid_rows > call[0].valid_rows || call[1].valid_cols > call[0].valid_cols);
  return call[is_second ? 1 : call.instruction->typed];
}

Shape Standalone::chosen_shape() const {
  require(choices.valid.has_value(), Id::bad_input, "{} needs the shape of its result", call.name());
  return choices.valid.value_or(Shape{});
}

Elem Standalone::chosen_elem() const {
  require(choices.elem.has_value(), Id::bad_input, "{} needs the type of its result", call.name());
  return choices.elem.value_or(Elem::f32);
}

void Standalone::add_results() {
  call.instruction->add_results(*this);
  for (std::size_t role = 0; role < roles().size() && choices.is_dynamic; ++role) {
    TileType& type = call.operands[role].tile.type;
    if (has_tile(role)) type.valid_rows = type.valid_cols = dynamic;
  }
}

void Standalone::survey(Footprint& footprint) {
  for (std::size_t role = 0; role < roles().size(); ++role) {
    if (has_tile(role)) put_at(call.operands[role].tile, static_cast<Int>(role + 1) * far_apart);
  }
  verify(call, {});
  find_footprint(call, footprint);
}

void Standalone::lay_out() {
  const Instruction& instruction = *call.instruction;
  const std::size_t tmp = instruction.role("tmp");
  const Tmp rule = tmp < roles().size() ? instruction.tmp_rule(call) : Tmp{.is_usual = false};
  const bool adds_tmp =
      !call.has(tmp) &&
      (rule.omitted == Tmp::Omitted::by_choice ? choices.with_tmp.value_or(rule.is_usual) : rule.is_usual);
  if (adds_tmp) set_tile(tmp, whole_tile(rule.own_type.value_or(rule.type)));
  Footprint footprint;
  survey(footprint);
  if (adds_tmp) {
    TileType& type = call.operands[tmp].tile.type;
    const Int reach = reach_of(footprint, call[tmp]);
    if (reach > type.bytes() && rule.fit != Tmp::Fit::never_larger)
      type = type.rows == 1 && footprint.written(call[tmp]).size() == reach && rule.fit != Tmp::Fit::by_rows
                 ? one_row(type.elem, reach)
                 : TileType{type.elem, ceil_div(reach, type.pitch_bytes()), type.cols, type.valid_rows,
                            type.valid_cols};
    if (reach == 0 && !call.model.works_in_ub() && rule.fit != Tmp::Fit::never_smaller)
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
  std::array<Int, most_operands> extents{};
  for (std::size_t role = 0; role < roles().size(); ++role) {
    if (!has_tile(role)) continue;
    const Tile& own = call[role];
    if (own.space() != Space::ub) continue;
    extents[role] = up32(std::max(own.type.bytes(), reach_of(footprint, own)));
    if (!roles()[role].is_out && role != tmp) margins[role] = extents[role] - own.type.bytes();
    if (!is_result(role)) continue;
    RangeSet written;
    for (const Access& access : footprint.accesses) {
      if (access.tile == &own && access.use == Use::write)
        for_each_run(access, [&](Range run) { written.assign(run); });
    }
    shows_old[role] = instruction.reads_its_output || !written.covers(own.storage);
    is_idle &= written.empty();
  }
  end = 0;
  const std::size_t first_source = form.instruction->typed;
  for (const bool is_tmp : {false, true}) {
    for (std::size_t role = 0; role < roles().size(); ++role) {
      if (!has_tile(role) || (role == tmp) != is_tmp) continue;
      const bool shares = choices.is_in_place && role == instruction.main_output();
      put_at(call.operands[role].tile, shares                            ? call[first_source].address
                                       : call[role].space() == Space::ub ? end
                                                                         : 0);
      shows_old[role] &= !shares;
      if (!shares) end += extents[role];
    }
  }
}

}  // namespace tilesim::isa
