#include "faults/case_files.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>
#include <string>

#include "support/cli.hpp"

namespace faults::case_files {

std::vector<Bits> read_elements(const std::filesystem::path& path, int count, int element_bytes) {
  const std::string bytes = support::read_file(path);
  if (std::ssize(bytes) != std::int64_t{count} * element_bytes) {
    throw std::runtime_error(path.string() + " does not hold " + std::to_string(count) + " elements");
  }
  std::vector<Bits> elements(static_cast<std::size_t>(count));
  auto byte = bytes.begin();
  for (Bits& element : elements) {
    for (int i = 0; i < element_bytes; ++i) element |= Bits{static_cast<std::uint8_t>(*byte++)} << (8 * i);
  }
  return elements;
}

void write_elements(const std::filesystem::path& path, const std::vector<Bits>& elements, int element_bytes) {
  std::ofstream file(path, std::ios::binary);
  for (const Bits element : elements) {
    for (int i = 0; i < element_bytes; ++i) file.put(static_cast<char>(element >> (8 * i)));
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
}

void read_data(Case& c) {
  c.input = read_elements(c.dir / "input.bin", c.rows * c.cols, c.type.bytes);
  c.golden.indices =
      read_elements(c.dir / (c.with_values ? "idx.bin" : "golden.bin"), c.dst_cols, c.index_bytes());
  if (c.with_values) c.golden.values = read_elements(c.dir / "golden.bin", c.dst_cols, c.type.bytes);
}

void sort_by_size(std::vector<Case>& cases) {
  std::ranges::stable_sort(cases, {}, [](const Case& c) { return c.input.size(); });
}

/// The rows of a tab-separated file, keyed by its header.
std::vector<std::map<std::string, std::string>> read_table(const std::filesystem::path& path) {
  std::istringstream lines(support::read_file(path));
  std::string header;
  std::getline(lines, header);
  std::vector<std::map<std::string, std::string>> table;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream keys(header);
    std::istringstream cells(line);
    auto& row = table.emplace_back();
    for (std::string key; keys >> key;) cells >> row[key];
  }
  return table;
}

}  // namespace faults::case_files

namespace faults {

std::vector<Case> read_suite(const std::filesystem::path& dir, const Profile& profile) {
  const auto index = nlohmann::json::parse(support::read_file(dir / "index.json"));
  std::vector<Case> cases;
  for (const auto& entry : index.at("cases")) {
    const auto text = [&](const char* key) { return entry.at(key).get<std::string>(); };
    Case& c = cases.emplace_back();
    c.dir = dir / text("dir");
    if (text("profile") != profile.name || text("semantics") != "device") {
      throw std::runtime_error(c.dir.string() + " is not for a " + std::string(profile.name) + " device");
    }
    c.profile = profile;
    c.type = format_named(text("dtype"));
    c.minimum = text("op") == "tcolargmin";
    c.with_values = text("mode") == "value-index";
    entry.at("rows").get_to(c.rows);
    entry.at("cols").get_to(c.cols);
    entry.at("valid_rows").get_to(c.valid_rows);
    entry.at("valid_cols").get_to(c.valid_cols);
    entry.at("dst_cols").get_to(c.dst_cols);
    entry.at("saturate").get_to(c.saturate);
    case_files::read_data(c);
  }
  case_files::sort_by_size(cases);
  return cases;
}

std::vector<Case> read_vendor_cases(const std::filesystem::path& dir, const Profile& profile) {
  std::vector<Case> cases;
  for (const auto& row : case_files::read_table(dir / "CASES.tsv")) {
    if (row.at("dir").starts_with("a2a3/") != profile.memory_algorithm) continue;
    Case& c = cases.emplace_back();
    c.dir = dir / row.at("dir");
    c.profile = profile;
    c.type = format_named(row.at("src_dtype"));
    c.minimum = row.at("op") == "tcolargmin";
    c.with_values = row.at("mode") == "value+index";
    c.rows = std::stoi(row.at("rows"));
    c.cols = std::stoi(row.at("cols"));
    c.valid_rows = std::stoi(row.at("valid_rows"));
    c.valid_cols = std::stoi(row.at("valid_cols"));
    c.dst_cols = std::stoi(row.at("golden_cols"));
    case_files::read_data(c);
  }
  case_files::sort_by_size(cases);
  return cases;
}

void write_dump(const Case& c, const Dump& dump) {
  case_files::write_elements(c.dir / (c.with_values ? "output_idx.bin" : "output.bin"), dump.indices,
                             c.index_bytes());
  if (c.with_values) case_files::write_elements(c.dir / "output_val.bin", dump.values, c.type.bytes);
}

}  // namespace faults
