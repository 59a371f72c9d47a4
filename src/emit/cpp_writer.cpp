#include "emit/cpp_writer.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "base/text.hpp"
#include "isa/binding.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::emit {
namespace {

using Words = std::vector<std::string>;

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return upper;
}

std::string capitalised(std::string_view text) {
  return std::string(text).replace(0, 1, upper_case(text.substr(0, 1)));
}

std::string tile_type_text(const TileType& type) {
  const bool is_boxed_by_rows = type.layout == Layout::nz || type.layout == Layout::zz;
  Words words = {"TileType::Vec",
                 std::string(cpp_name_of(type.elem)),
                 std::to_string(type.rows),
                 std::to_string(type.cols),
                 type.is_row_major() ? "BLayout::RowMajor" : "BLayout::ColMajor",
                 std::to_string(type.valid_rows),
                 std::to_string(type.valid_cols)};
  if (type.is_boxed() || type.pad != Pad::null || type.fractal_bytes != 512) {
    constexpr std::array pads = {"Null", "Zero", "Max", "Min"};
    const auto pad = static_cast<Bits>(type.pad);
    words.insert(words.end(), {!type.is_boxed()   ? "SLayout::NoneBox"
                               : is_boxed_by_rows ? "SLayout::RowMajor"
                                                  : "SLayout::ColMajor",
                               std::to_string(type.fractal_bytes),
                               pad < pads.size() ? fmt::format("PadValue::{}", pads[pad])
                                                 : fmt::format("PadValue({:#x})", pad)});
  }
  if (type.has_longer_pitch) words.emplace_back("CompactMode::RowPlusOne");
  return fmt::format("Tile<{}>", join(words));
}

std::string scalar_text(Elem elem, Bits bits) {
  const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (elem == Elem::f32 && std::isfinite(single))
    return fmt::format("float({})", static_cast<double>(single) == 0 && std::signbit(single)
                                        ? "-0.0"
                                        : fmt::format("{}", static_cast<double>(single)));
  if (!is_float(elem)) return fmt::format("{}({})", cpp_name_of(elem), value_text(elem, bits));
  return fmt::format("__builtin_bit_cast({}, {}({}))", cpp_name_of(elem),
                     cpp_name_of(unsigned_of_size(size_of(elem))), hex_text(elem, bits));
}

/// C++ has these without a tmp too.
bool may_omit_tmp(std::string_view op) {
  return op.starts_with("trowexpand") || op == "tcolsum" || op == "tcvt" || op == "tsort32" ||
         op == "trsqrt" || op == "tci" || op == "tquant";
}

/// One call, from the general rule: the destinations, and then the inputs in the order of the IR.
class Spelling {
 public:
  /// `operands` are by role, and empty where a role is left out.
  Spelling(const isa::Call& call, Words operands)
      : call_(call), op_(call.name()), operands_(std::move(operands)) {
    for (const bool is_out : {true, false}) {
      for (std::size_t role = 0; role < operands_.size(); ++role) {
        if (call.instruction->roles[role].is_out == is_out && !operands_[role].empty())
          arguments_.push_back(operands_[role]);
      }
    }
    spell_arithmetic();
    spell_movement();
  }

  [[nodiscard]] std::string text() const {
    if (op_ == "tgetval") return fmt::format("(void){}.GetValue({});", of("src"), of("offset"));
    if (op_ == "tsetval") return fmt::format("{}.SetValue({}, {});", of("dst"), of("offset"), of("value"));
    return fmt::format("{}{}({});", upper_case(op_), parameters_.empty() ? "" : "<" + join(parameters_) + ">",
                       join(arguments_));
  }

 private:
  /// Empty if the call has no such operand; and so for an attribute.
  [[nodiscard]] std::string of(std::string_view role) const {
    const auto& roles = call_.instruction->roles;
    const auto found = std::ranges::find(roles, role, &isa::Role::name);
    return found == roles.end() ? "" : operands_[found - roles.begin()];
  }
  [[nodiscard]] std::string attribute(std::string_view name) const {
    const auto& attributes = call_.instruction->attributes;
    const auto found = std::ranges::find(attributes, name, &isa::Attribute::name);
    return found == attributes.end() ? "" : encode(*found, call_.attributes[found - attributes.begin()]);
  }
  [[nodiscard]] Words all_of(std::string_view roles) const {
    Words words;
    for (const std::string& role : split(roles, ' ')) {
      if (!of(role).empty()) words.push_back(of(role));
    }
    return words;
  }
  /// The template arguments: the types of these operands, and then the rest.
  void spell_types(std::string_view roles, const Words& rest) {
    for (const std::string& operand : all_of(roles)) parameters_.push_back("decltype(" + operand + ")");
    parameters_.insert(parameters_.end(), rest.begin(), rest.end());
  }

  void spell_arithmetic() {
    // A trace means what PTOAS makes of it, which drops the precision of tdivs.
    if (attribute("precisionType") == "high_precision" && (op_ != "tdivs" || call_.is_from_cpp)) {
      const std::string kind = op_.find("div") != std::string_view::npos ? "Div"
                               : op_ == "tpows"                          ? "Pow"
                               : op_ == "trems"                          ? "RemS"
                               : op_ == "tfmods"                         ? "FmodS"
                                                                         : capitalised(op_.substr(1));
      parameters_ = {kind + "Algorithm::HIGH_PRECISION"};
    }
    if (op_.starts_with("tpartarg")) arguments_ = all_of("val a b idx aIdx bIdx");
    if (op_.starts_with("tcmp")) arguments_.push_back("CmpMode::" + upper_case(attribute("cmpMode")));
    if (op_ == "tcolsum" && !of("tmp").empty()) arguments_.push_back(attribute("isBinary"));
    if (op_ == "tcvt")
      arguments_.insert(arguments_.end(),
                        {"RoundMode::CAST_" + attribute("rmode"), "SaturationMode::" + attribute("satmode")});
    if (op_ == "tquant") {
      parameters_ = {"QuantType::" + attribute("quant_type")};
      arguments_ = all_of("dst src scale tmp");
      if (!of("offset").empty()) arguments_.push_back("&" + of("offset"));
    }
  }

  void spell_movement() {
    const std::string pattern = "MaskPattern::" + attribute("maskPattern");
    const std::string axis = upper_case(attribute("axis"));
    const std::string coalesce = "Coalesce::" + capitalised(attribute("coalesce"));
    if (attribute("atomicType") == "atomic_add") {
      spell_types("src dst", {"AtomicType::AtomicAdd"});
    } else if (op_ == "tfillpad" &&
               (call_[0].type.rows != call_[1].type.rows || call_[0].type.cols != call_[1].type.cols)) {
      parameters_ = {"TFillPadMode::Expand"};
    } else if (op_ == "tci") {
      spell_types("dst tmp start", {attribute("descending") == "true" ? "1" : "0"});
    } else if (op_ == "ttri") {
      spell_types("dst", {attribute("upperOrLower")});
    } else if (op_ == "tgather" && !axis.empty()) {
      spell_types("dst src", {pattern, "GatherAxis::GATHER_" + axis});
    } else if (op_ == "tscatter" && !axis.empty()) {
      parameters_ = {pattern, "ScatterAxis::SCATTER_" + axis};
    } else if (op_ == "tgather" && !of("k").empty()) {
      spell_types("dst src k cdst tmp", {"CmpMode::" + upper_case(attribute("cmpMode"))});
      arguments_ = all_of("dst src k cdst tmp");
      arguments_.push_back(attribute("offset"));
    } else if (!of("executed").empty()) {
      spell_types("dst tmp a b c d", {attribute("exhausted")});
      arguments_ = all_of("dst executed tmp a b c d");
    } else if (op_ == "mgather") {
      parameters_ = {coalesce, "GatherOOB::" + capitalised(attribute("gatherOob"))};
    } else if (op_ == "mscatter") {
      parameters_ = {coalesce, "ScatterAtomicOp::" + capitalised(attribute("scatterAtomicOp")),
                     "ScatterOOB::" + capitalised(attribute("scatterOob"))};
      if (attribute("scatterConflict") == "default") parameters_.emplace_back("ScatterConflict::Default");
    }
  }

  const isa::Call& call_;
  std::string_view op_;
  Words operands_;
  Words parameters_;
  Words arguments_;
};

}  // namespace

std::string_view cpp_name_of(Elem elem) {
  constexpr std::array names = {"int8_t",  "uint8_t",  "int16_t", "uint16_t",   "int32_t", "uint32_t",
                                "int64_t", "uint64_t", "half",    "bfloat16_t", "float"};
  return names[static_cast<std::size_t>(elem)];
}

std::string CppWriter::tile(const Tile& tile, std::string_view role) {
  const auto [name, is_new] = name_tile(tile, role);
  if (!is_new) return name;
  Words extents;
  if (tile.type.valid_rows == dynamic) extents.push_back(std::to_string(tile.valid_rows));
  if (tile.type.valid_cols == dynamic) extents.push_back(std::to_string(tile.valid_cols));
  add(fmt::format("{} {}{};", tile_type_text(tile.type), name,
                  extents.empty() ? "" : "(" + join(extents) + ")"));
  if (tile.address != dynamic) add(fmt::format("TASSIGN({}, {:#x});", name, tile.address));
  return name;
}

std::string CppWriter::tensor(const View& view) {
  const std::string& pointer = pointers.at(view.buffer).name;
  const Elem elem = pointers.at(view.buffer).elem;
  const Int offset = view.offset_bytes.value_or(0) / size_of(view.elem);
  std::string name = fresh_name(pointer + "_view");
  const std::string base =
      elem == view.elem ? pointer : fmt::format("(__gm__ {}*){}", cpp_name_of(view.elem), pointer);
  add(fmt::format("GlobalTensor<{}, pto::Shape<{}>, pto::Stride<{}>, Layout::{}> {}({}{});",
                  cpp_name_of(view.elem), fmt::join(view.shape, ", "), fmt::join(view.strides, ", "),
                  name_of(view.layout.value_or(Layout::nd)), name, base,
                  offset == 0 ? "" : fmt::format(" + {}", offset)));
  return name;
}

std::string CppWriter::operand(const isa::Call& call, std::size_t role) {
  const isa::Role& declared = call.instruction->roles[role];
  if (declared.kind == isa::Kind::scratch && !call.has(role) && !may_omit_tmp(call.name())) {
    const Int cols = datablock_bytes / call[call.instruction->typed].elem_bytes();
    return tile({{call[call.instruction->typed].elem(), 1, cols, 1, cols}, 0}, "unused_tmp");
  }
  if (!call.has(role)) return {};
  if (declared.is_tile()) return tile(call[role], declared.name);
  if (declared.kind == isa::Kind::view) return tensor(call.view(role));
  if (declared.kind == isa::Kind::index) return std::to_string(call.integer(role));
  if (declared.kind != isa::Kind::counts)
    return scalar_text(call.operands[role].elem, call.operands[role].scalar);
  std::string name = fresh_name("executed");
  add(fmt::format("MrgSortExecutedNumList {};", name));
  return name;
}

void CppWriter::issue(const isa::Call& call) {
  Words operands(call.instruction->roles.size());
  for (std::size_t role = 0; role < operands.size(); ++role) operands[role] = operand(call, role);
  add(Spelling(call, std::move(operands)).text());
}

void CppWriter::flag(std::string_view op, checks::Flag flag) {
  add(fmt::format("{}({}, {}, EVENT_ID{});", op, name_of(flag.from), name_of(flag.to), flag.id));
}

void CppWriter::barrier(Pipe pipe) { add(fmt::format("pipe_barrier({});", name_of(pipe))); }

std::string CppWriter::text(std::string_view function) const {
  Words arguments;
  arguments.reserve(pointers.size());
  for (const auto& [buffer, pointer] : pointers)
    arguments.push_back(fmt::format("__gm__ {}* {}", cpp_name_of(pointer.elem), pointer.name));
  return fmt::format("__global__ AICORE void {}({}) {{\n{}}}\n", function, join(arguments), body_);
}

}  // namespace tilesim::emit
