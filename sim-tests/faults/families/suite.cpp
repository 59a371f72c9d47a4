// Reads the folder that `tilesim golden` writes.
#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>
#include <stdexcept>

#include "faults/families/families.hpp"
#include "oracle/table.hpp"

namespace faults::families::reading {

using Json = nlohmann::json;
using Path = std::filesystem::path;

oracle::Bytes bytes_in(const Path& path) {
  oracle::Bytes bytes(std::filesystem::file_size(path));
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    throw std::runtime_error("cannot read " + path.string());
  }
  return bytes;
}

std::string text(const Json& object, const char* key) { return object.at(key).get<std::string>(); }
int number(const Json& object, const char* key) { return object.at(key).get<int>(); }
bool given(const Json& object, const char* key) { return object.contains(key) && !object.at(key).is_null(); }

oracle::Type type_of(const Json& operand) {
  const std::string name = text(operand, "dtype");
  for (const oracle::Type type : oracle::kComputeTypes) {
    if (oracle::name_of(type) == name) return type;
  }
  if (name != "i64") throw std::runtime_error("there is no element type " + name);
  return oracle::Type::i64;
}

oracle::Tile tile_of(const Json& operand) {
  oracle::Tile tile{text(operand, "role"), type_of(operand), number(operand, "rows"),
                    number(operand, "cols")};
  tile.valid_rows = number(operand, "valid_rows");
  tile.valid_cols = number(operand, "valid_cols");
  tile.dynamic_rows = operand.value("dynamic_rows", false);
  tile.dynamic_cols = operand.value("dynamic_cols", false);
  tile.address = number(operand, "address");
  tile.pad = static_cast<oracle::Pad>(number(operand, "pad"));
  const std::string layout = text(operand, "layout");
  if (layout != "ND" && layout != "DN") throw std::runtime_error("there is no layout " + layout);
  tile.layout = layout == "DN" ? oracle::Layout::dn : oracle::Layout::nd;
  return tile;
}

void add_tile(Case& c, const Path& dir, const Json& operand) {
  const oracle::Tile tile = tile_of(operand);
  const int margin = given(operand, "margin") ? number(operand, "margin") : 0;
  if (tile.address < 0 || tile.address + tile.bytes() + margin > c.profile.ub_bytes) {
    throw std::runtime_error(tile.name + " lies outside the UB");
  }
  // The oracle looks for TQUANT's tmp among the outputs, and for every other among the inputs.
  const bool is_output = tile.is_tmp() ? c.instruction.op == "tquant" : operand.at("is_output").get<bool>();
  (is_output ? c.instruction.outs : c.instruction.ins).push_back(tile);
  if (!given(operand, "input")) return;

  oracle::Bytes bytes = bytes_in(dir / text(operand, "input"));
  if (std::ssize(bytes) != tile.bytes()) throw std::runtime_error(tile.name + "'s input has the wrong size");
  Fill behind{tile.address + tile.bytes(), oracle::Bytes(margin)};
  for (int i = 0; i < margin; ++i) behind.bytes[i] = bytes.at(i % 32);
  // Margins go first, so that none covers a tile.
  if (margin > 0) c.fills.insert(c.fills.begin(), std::move(behind));
  c.fills.push_back({tile.address, std::move(bytes)});
}

void add_view(Case& c, const Path& dir, const Json& operand) {
  const int rows = number(operand, "rows");
  const int pitch = number(operand, "pitch");
  c.instruction.view = oracle::GlobalView{type_of(operand), oracle::Layout::nd,
                                          {rows, pitch},    {pitch, 1},
                                          {0, 0},           {rows, number(operand, "cols")}};
  c.table = bytes_in(dir / text(operand, "input"));
}

void add_scalar(oracle::Instruction& instruction, const Json& operand, int earlier_scalars) {
  if (instruction.op == "textract" || instruction.op == "tinsert") {
    (earlier_scalars == 0 ? instruction.corner.row : instruction.corner.col) = number(operand, "value");
    return;
  }
  if (instruction.op == "trandom")
    instruction.words.at(earlier_scalars) = operand.at("bits").get<std::uint32_t>();
  instruction.scalar = operand.at("bits").get<oracle::Bits>();
  if (instruction.op == "ttri") instruction.scalar &= oracle::all_ones(oracle::Type::i32);
  if (instruction.op == "tdivs" && instruction.ins.empty()) instruction.other_form = "st";
}

std::vector<oracle::Span> spans_of(const Json& output, const char* key) {
  std::vector<oracle::Span> spans;
  if (!given(output, key)) return spans;
  for (const Json& range : output.at(key)) {
    const int begin = range.at(0).get<int>();
    spans.push_back({begin, range.at(1).get<int>() - begin});
  }
  return spans;
}

void add_output(Case& c, const Path& dir, const Json& entry, const Json& operand) {
  Output& output = c.outputs.emplace_back();
  output.type = type_of(operand);
  output.golden = bytes_in(dir / text(operand, "golden"));
  if (text(operand, "kind") == "tile") output.address = number(operand, "address");
  if (std::ssize(output.golden) != (output.address ? tile_of(operand).bytes() : std::ssize(c.table))) {
    throw std::runtime_error(text(operand, "golden") + " has the wrong size");
  }
  for (const Json& rules : entry.at("outputs")) {
    if (rules.at("golden") != operand.at("golden")) continue;
    output.undefined = spans_of(rules, "undefined_bytes");
    output.approximate = spans_of(rules, "approximate_bytes");
    output.nan_bits_assumed = rules.value("nan_bits_assumed", entry.value("nan_bits_assumed", false));
    if (given(rules, "bound")) {
      output.bound = Bound{rules.at("bound").value("steps", 0), rules.at("bound").value("relative", 0.0)};
    }
  }
}

oracle::Type value_type(const oracle::Instruction& instruction) {
  const std::string& op = instruction.op.name;
  const bool from_dst = instruction.sources().empty() || op.starts_with("tsel") || op == "mgather" ||
                        op == "tgatherb" || op == "taxpy";
  return (from_dst ? instruction.outs : instruction.ins).at(0).type;
}

Case case_of(const Path& suite, const Json& entry, const oracle::Profile& profile) {
  Case c;
  c.name = text(entry, "dir");
  c.profile = profile;
  c.saturate = entry.at("saturate").get<bool>();
  c.instruction.op = oracle::row_of(text(entry, "op")).mnemonic;
  if (given(entry, "attributes")) {
    for (const auto& attribute : entry.at("attributes").items()) {
      c.instruction.attributes[attribute.key()] = attribute.value().get<std::string>();
    }
  }
  const Path dir = suite / c.name;
  int scalars = 0;
  for (const Json& operand : entry.at("operands")) {
    const std::string kind = text(operand, "kind");
    if (kind == "tile") add_tile(c, dir, operand);
    if (kind == "view") add_view(c, dir, operand);
    if (kind == "scalar") add_scalar(c.instruction, operand, scalars++);
    if (kind != "counts" && given(operand, "golden")) add_output(c, dir, entry, operand);
  }
  if (c.instruction.op == "tcmps" && scalars == 0) c.instruction.other_form = "{";
  c.type = value_type(c.instruction);
  return c;
}

}  // namespace faults::families::reading

namespace faults::families {

std::vector<Case> read_suite(const std::filesystem::path& dir, const oracle::Profile& profile) {
  const oracle::Bytes bytes = reading::bytes_in(dir / "index.json");
  const auto index = nlohmann::json::parse(std::string(bytes.begin(), bytes.end()));
  std::vector<Case> cases;
  // The model of the board has no cube unit, no 8- or 4-bit types, and no 64-bit arithmetic.
  const std::regex is_beyond_it(R"(e\dm\d|hif8|i4x2|_[iu]64_|^tquant\.mx)");
  for (const auto& entry : index.at("cases")) {
    if (reading::text(entry, "profile") != profile.name || reading::given(entry, "assumption") ||
        reading::given(entry, "core") || reading::text(entry, "op").starts_with("tcolarg") ||
        std::regex_search(reading::text(entry, "dir"), is_beyond_it)) {
      continue;
    }
    try {
      cases.push_back(reading::case_of(dir, entry, profile));
    } catch (const std::exception& error) {
      throw std::runtime_error(reading::text(entry, "dir") + ": " + error.what());
    }
  }
  return cases;
}

}  // namespace faults::families
