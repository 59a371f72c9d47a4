#include "emit/ir_writer.hpp"

#include "isa/memory/bursts.hpp"

#include <cmath>

#include <set>
#include <utility>
#include "base/text.hpp"
#include "isa/binding.hpp"
#include "numeric/floats.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::emit {
namespace {

std::string float_literal(Elem elem, Bits bits) {
  if (!std::isfinite(to_double(format_of(elem), bits))) return hex_text(elem, bits);
  std::string text = value_text(elem, bits);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

}  // namespace

IrWriter::Value IrWriter::constant(const std::string& stem, const std::string& literal,
                                   std::string_view type) {
  const auto [entry, is_new] = constants_.try_emplace(fmt::format("{} : {}", literal, type));
  if (is_new) {
    entry->second = "%" + fresh_name(stem);
    const std::string statement = fmt::format("{} = arith.constant {}", entry->second, entry->first);
    current_ ? add(statement) : void(head_ += "    " + statement + "\n");
  }
  return {entry->second, std::string(type)};
}

std::string IrWriter::index(Int value) {
  return constant(fmt::format("c{}{}", value < 0 ? "m" : "", std::abs(value)), std::to_string(value), "index")
      .name;
}

IrWriter::Value IrWriter::tile(const Tile& tile, std::string_view role) {
  const auto [name, is_new] = name_tile(tile, role);
  Value value = {"%" + name, ir_type_of(tile.type)};
  if (!is_new) return value;
  std::string text = value.name + " = pto.alloc_tile";
  if (tile.address != dynamic && !tile.follows_operand)
    text +=
        " addr = " + constant(fmt::format("at{}", tile.address), std::to_string(tile.address), "i64").name;
  if (tile.type.valid_rows == dynamic) text += " valid_row = " + index(tile.valid_rows);
  if (tile.type.valid_cols == dynamic) text += " valid_col = " + index(tile.valid_cols);
  add(text + " : " + value.type);
  return value;
}

IrWriter::Value IrWriter::pointer(const View& view) {
  const std::string& name = pointers.at(view.buffer).name;
  const Elem elem = pointers.at(view.buffer).elem;
  const Int offset = view.offset_bytes.value_or(0);
  const auto type = [](Elem of) { return fmt::format("!pto.ptr<{}>", ir_name_of(of)); };
  if (elem == view.elem && offset == 0) return {"%" + name, type(elem)};
  Value moved = {"%" + fresh_name(name + "_at"), type(view.elem)};
  if (elem == view.elem && offset % size_of(elem) == 0) {
    add(fmt::format("{0} = pto.addptr %{1}, {2} : {3} -> {3}", moved.name, name,
                    index(offset / size_of(elem)), moved.type));
    return moved;
  }
  // A pointer has one element type, so another view of its memory goes through the address.
  add(fmt::format("{}.start = pto.ptrtoint %{} : {} -> i64", moved.name, name, type(elem)));
  add(fmt::format("{0}.address = arith.addi {0}.start, {1} : i64", moved.name,
                  constant(fmt::format("at{}", offset), std::to_string(offset), "i64").name));
  add(fmt::format("{0} = pto.inttoptr {0}.address : i64 -> {1}", moved.name, moved.type));
  return moved;
}

IrWriter::Value IrWriter::partition(const View& view, const Tile& tile) {
  const std::string base = pointer(view).name;
  std::size_t first = 0;
  while (first < view_rank - 2 && view.shape[first] == 1 && !view.is_dynamic[first] &&
         view.layout != Layout::nz)
    ++first;
  // A view may pass the end of its memory, where the bursts are too short to follow it.
  Extents inside = view.shape;
  if (const Int moved = tile.as_nd().valid_cols; !tile.type.is_boxed() && moved > 0)
    inside[isa::burst_axis(tile)] = std::min(inside[isa::burst_axis(tile)], moved);
  if (view.reach_bytes() <= pointers.at(view.buffer).bytes.value_or(view.reach_bytes())) inside = view.shape;
  std::string whole_type;
  std::vector<std::string> extents;
  std::string type;
  std::vector<std::string> sizes;
  std::vector<std::string> strides;
  for (std::size_t axis = first; axis < view_rank; ++axis) {
    type += view.shape[axis] == 0 || view.is_dynamic[axis] ? "?x" : fmt::format("{}x", view.shape[axis]);
    whole_type += inside[axis] == 0 ? "?x" : fmt::format("{}x", inside[axis]);
    sizes.push_back(index(view.shape[axis]));
    extents.push_back(index(inside[axis]));
    strides.push_back(index(view.strides[axis]));
  }

  if (pointers.at(view.buffer).has_whole_rows) {
    extents.back() = index(view.strides[3]);
    whole_type = fmt::format("{}x{}x", view.shape[3], view.strides[3]);
  }
  whole_type = fmt::format("!pto.tensor_view<{}{}>", whole_type, ir_name_of(view.elem));
  const std::string whole = fresh_name(pointers.at(view.buffer).name + "_view");
  add(fmt::format(
      "%{} = pto.make_tensor_view {}, shape = [{}], strides = [{}]{} : {}", whole, base, join(extents),
      join(strides),
      view.layout ? fmt::format(" {{layout = #pto.layout<{}>}}", lower_case(name_of(*view.layout))) : "",
      whole_type));
  Value part = {"%" + fresh_name(pointers.at(view.buffer).name + "_part"),
                fmt::format("!pto.partition_tensor_view<{}{}>", type, ir_name_of(view.elem))};
  add(fmt::format("{} = pto.partition_view %{}, offsets = [{}], sizes = [{}] : {} -> {}", part.name, whole,
                  join(std::vector(sizes.size(), index(0))), join(sizes), whole_type, part.type));
  return part;
}

IrWriter::Value IrWriter::scalar(const isa::Call& call, std::size_t role) {
  const Elem elem = call.instruction->roles[role].elem == Elem::f32 ? Elem::f32 : call.operands[role].elem;
  if (is_float(elem))
    return constant("x", float_literal(elem, static_cast<Bits>(call.scalar(role, elem).address)),
                    ir_name_of(elem));
  if (size_of(elem) == 8 && call.instruction->roles[role].kind == isa::Kind::index)
    return {index(call.integer(role)), "index"};
  return constant("n", std::to_string(call.integer(role)), ir_name_of(signed_of_size(size_of(elem))));
}

IrWriter::Value IrWriter::operand(const isa::Call& call, std::size_t role) {
  switch (call.instruction->roles[role].kind) {
    case isa::Kind::view: return partition(call.view(role), call[call.instruction->typed]);
    case isa::Kind::pointer: return pointer(call.view(role));
    case isa::Kind::scalar:
    case isa::Kind::index: return scalar(call, role);
    case isa::Kind::counts: return constant("executed", "dense<0>", "vector<4xi16>");
    default: return tile(call[role], call.instruction->roles[role].name);
  }
}

void IrWriter::issue(const isa::Call& call) {
  const isa::Instruction& instruction = *call.instruction;
  std::array<std::vector<std::string>, 2> names;
  std::array<std::vector<std::string>, 2> types;
  std::string apart;
  core_ = instruction.core.value_or(core_);
  for (std::size_t role = 0; role < instruction.roles.size(); ++role) {
    if (!call.has(role)) continue;
    const auto [name, type] = operand(call, role);
    if (const std::string_view lead = instruction.roles[role].lead; !lead.empty()) {
      apart = fmt::format("{}{} : {}", lead, name, type);
      continue;
    }
    names[instruction.roles[role].is_out ? 1 : 0].push_back(name);
    types[instruction.roles[role].is_out ? 1 : 0].push_back(type);
  }
  if (instruction.roles[0].kind == isa::Kind::pointer) {
    const std::string elem = ir_name_of(call.view(0).elem);
    return add(instruction.has_result ? fmt::format("%{} = pto.{} {}[{}] : {} -> {}", fresh_name("value"),
                                                    call.name(), names[0][0], names[0][1], types[0][0], elem)
                                      : fmt::format("pto.{} {}, {}[{}] : {}, {}", call.name(), names[0][1],
                                                    names[1][0], names[0][0], types[1][0], elem));
  }
  std::set<std::string> entries;
  std::string last_word;
  for (std::size_t i = 0; i < instruction.attributes.size(); ++i) {
    const isa::Attribute& attribute = instruction.attributes[i];
    if (call.attributes[i] == attribute.fallback && attribute.stated != isa::Stated::always &&
        (attribute.stated == isa::Stated::never || !call.has(instruction.role("tmp"))))
      continue;
    const std::string value =
        fmt::format(fmt::runtime(attribute.in_ir), encode(attribute, call.attributes[i]));
    if (value.starts_with('"')) last_word = ", " + value;
    if (!value.starts_with('"')) entries.insert(fmt::format("{} = {}", attribute.name, value));
  }
  const std::string attributes = entries.empty() ? "" : fmt::format(" {{{}}}", fmt::join(entries, ", "));
  const bool is_inside = instruction.has_attributes_inside;
  const std::string ins = fmt::format("pto.{} ins({}{}{} : {}{})", call.instruction->name, join(names[0]),
                                      last_word.empty() ? "" : ",", is_inside ? attributes : "",
                                      join(types[0]), last_word + apart);
  add(instruction.has_result
          ? fmt::format("%{} = {} outs : {}", fresh_name("value"), ins, ir_name_of(call.result))
          : fmt::format("{} outs({} : {}){}", ins, join(names[1]), join(types[1]),
                        is_inside ? "" : attributes));
}

void IrWriter::flag(std::string_view op, checks::Flag flag) {
  add(fmt::format("pto.{}[<{}>, <{}>, <EVENT_ID{}>]", op, name_of(flag.from), name_of(flag.to), flag.id));
}

void IrWriter::barrier(Pipe pipe) { add(fmt::format("pto.barrier <{}>", name_of(pipe))); }

void IrWriter::begin_loop(Int passes) {
  add(fmt::format("scf.for %{} = {} to {} step {} {{", fresh_name("pass"), index(0), index(passes),
                  index(1)));
  indent_ += 2;
}

void IrWriter::token(std::string_view op, Pipe pipe, Int id) {
  add(fmt::format("pto.{} \"{}\", {}, 0", op, name_of(pipe), id));
}

void IrWriter::set_mask_norm() { add("pto.set_mask_norm"); }

void IrWriter::signal(bool sets, const Signal& signal) {
  add(ir_text_of(sets, signal) +
      (sets || signal.is_direct() || signal.pipe == Pipe::all ? "" : " {tilesim.keeps_pipe}"));
}

void IrWriter::meet(const Meeting& meeting) {
  std::string operands;
  if (meeting.workspace != nullptr) {
    const Value workspace = pointer(*meeting.workspace);
    operands = fmt::format("{}, {} : {}, i32", workspace.name,
                           constant("cores", std::to_string(meeting.count), "i32").name, workspace.type);
  }
  add(fmt::format("pto.syncall({}) mode = #pto.sync_all_mode<{}>, core_type = #pto.sync_core_type<{}>",
                  operands, operands.empty() ? "hard" : "soft",
                  std::array{"aiv_only", "aic_only", "mix"}[static_cast<std::size_t>(meeting.cores)]));
}

void IrWriter::flush(const View* view) {
  if (view == nullptr) return add("pto.cmo.cacheinvalid all #pto.address_space<gm>");
  const Value line = pointer(*view);
  add(fmt::format("pto.cmo.cacheinvalid {} single_cache_line : {}", line.name, line.type));
}

void IrWriter::switch_to(CoreId core) {
  if (current_ == core) return;
  other_bytes_ += length(body_);
  if (current_) parts_[*current_] = {std::move(body_), std::move(tiles_), std::move(constants_)};
  const auto [part, is_new] = parts_.try_emplace(core);
  std::tie(body_, tiles_, current_) =
      std::tuple(std::exchange(part->second.body, {}), std::exchange(part->second.tiles, {}), core);
  constants_ = std::exchange(part->second.constants, {});
  other_bytes_ -= length(body_);
  indent_ = core.seat == Seat::alone ? 6 : 8;
}

void IrWriter::add_parts(std::string& text, Parts::const_iterator first, Parts::const_iterator end) const {
  constexpr int few_blocks = 8;
  if (const int span = first == end ? 0 : std::prev(end)->first.block - first->first.block;
      span >= few_blocks) {
    const int half = first->first.block + (span + 1) / 2;
    const auto middle = std::find_if(first, end, [&](const auto& part) { return part.first.block >= half; });
    text += fmt::format(
        "    %half{0} = arith.constant {0} : i64\n    %is_below{0} = arith.cmpi slt, %block, %half{0} : "
        "i64\n    scf.if %is_below{0} {{\n",
        half);
    add_parts(text, first, middle);
    text += "    } else {\n";
    add_parts(text, middle, end);
    text += "    }\n";
    return;
  }
  for (; first != end; ++first) {
    const auto& [core, part] = *first;
    const bool is_alone = core.seat == Seat::alone;
    const std::string name =
        fmt::format("{}{}", is_alone ? "block" : fmt::format("{}_of_", name_of(core.seat)), core.block);
    const std::string& body = core == current_ ? body_ : part.body;
    text += fmt::format(
        "    %number_{0} = arith.constant {1} : i64\n    %is_{0} = arith.cmpi eq, %{2}, %number_{0} : i64\n",
        name, is_alone ? core.block : 2 * core.block + subblock_of(core.seat),
        is_alone ? "block" : "core_number");
    text += is_alone ? fmt::format("    scf.if %is_{} {{\n{}    }}\n", name, body)
                     : fmt::format("    pto.section.{} {{\n      scf.if %is_{} {{\n{}      }}\n    }}\n",
                                   is_vector(core.seat) ? "vector" : "cube", name, body);
  }
}

std::string IrWriter::text_of_cores() const {
  std::string text = "    %block = pto.get_block_idx\n";
  if (parts_.begin()->first.seat != Seat::alone)
    text +=
        "    %subblock = pto.get_subblock_idx\n    %first_core = arith.addi %block, %block : i64\n"
        "    %core_number = arith.addi %first_core, %subblock : i64\n";
  add_parts(text, parts_.begin(), parts_.end());
  // A launch that ended early may not have come to its vector cores.
  return parts_.rbegin()->first == CoreId{0, Seat::cube} ? text + "    pto.section.vector {\n    }\n" : text;
}

std::string IrWriter::text(std::string_view function, const Profile* profile) const {
  std::vector<std::string> arguments;
  arguments.reserve(pointers.size());
  for (const auto& [buffer, pointer] : pointers)
    arguments.push_back(fmt::format("%{}: !pto.ptr<{}>", pointer.name, ir_name_of(pointer.elem)));
  // PTOAS has no name for the Kirin chips, and a wrong target is worse than none.
  const std::string target =
      profile == nullptr || profile->ptoas_target.empty()
          ? ""
          : fmt::format("attributes {{pto.target_arch = \"{}\"}} ", profile->ptoas_target);
  const bool is_mixed = current_ && current_->seat != Seat::alone;
  return fmt::format(
      "module {}{{\n  func.func @{}({}) attributes {{pto.entry{}}} "
      "{{\n{}{}    return\n  }}\n}}\n",
      target, function, join(arguments),
      is_mixed ? "" : fmt::format(", pto.kernel_kind = #pto.kernel_kind<{}>", name_of(core_)), head_,
      current_ ? text_of_cores() : body_);
}

}  // namespace tilesim::emit
