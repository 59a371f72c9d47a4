#include "golden/folder.hpp"

#include <fstream>

#include "data/outputs.hpp"

#include <set>

#include "base/text.hpp"

namespace tilesim::golden {
namespace {

/// Without reading it as an input, which would protect it.
bool holds(const Path& file, std::string_view content) {
  std::ifstream stream(file, std::ios::binary);
  return stream && std::equal(std::istreambuf_iterator<char>(stream), {}, content.begin(), content.end());
}

void set_aside(const Path& file) {
  const Path aside = data::name_for_old(file);
  if (aside != file && std::rename(file.c_str(), aside.c_str()) != 0)
    data::fail_in(file, Id::bad_input, "cannot set this file of an older case aside");
}

/// The user has made the case their own, as for a golden that a board wrote.
bool has_other_origin(const Path& folder) {
  std::ifstream stream(folder / cases::golden_case_file);
  for (std::string line; std::getline(stream, line);) {
    if (trim(line).starts_with("origin"))
      return lower_case(line.substr(0, line.find('#'))).find("simulator") == std::string::npos;
  }
  return false;
}

}  // namespace

std::string safe_file_name(std::string_view name) {
  constexpr std::size_t longest = 100;
  std::string safe;
  for (const char c : name.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(c);
    safe += std::isalnum(byte) != 0 || c == '-' || byte >= 0x80 ? c : '_';
  }
  return safe.empty() ? "_" : report::recoded(safe);
}

Json read_index(const Path& folder) {
  const Path path = folder / "index.json";
  Json index = report::read_json(path);
  if (!index.is_object() || !index.contains("cases") || !index["cases"].is_array())
    data::fail_in(path, Id::bad_input, "this is not an index that tilesim golden wrote");
  if (index["format"] != 1) data::fail_in(path, Id::bad_input, "this release reads only \"format\": 1");
  for (const Json& entry : index["cases"]) {
    if (!entry.is_object() || !entry.contains("dir") || !entry["dir"].is_string())
      data::fail_in(path, Id::bad_input, "one of the cases has no \"dir\"");
  }
  return std::move(index["cases"]);
}

GoldenFolder::GoldenFolder(Path path, const std::vector<std::string>& names, bool force)
    : path_(std::move(path)), lock_(path_) {
  std::error_code ignored;
  std::set<std::string> seen;
  for (const std::string& name : names) {
    require(seen.insert(name).second, Id::bad_input, "the case {} is asked for twice", name);
    const std::filesystem::file_status status = std::filesystem::symlink_status(path_ / name, ignored);
    if (std::filesystem::is_symlink(status))
      data::fail_in(path_ / name, Id::bad_input, "this is a link, and might lead out of the output folder");
    if (!force && std::filesystem::exists(status))
      data::fail_in(path_ / name, Id::bad_input, "this case exists already",
                    {"nothing was written; --force replaces it"});
  }
  if (std::filesystem::exists(path_ / "index.json", ignored)) read_index(path_);
  const Path marker = path_ / cases::unfinished_file;
  for (const std::string& name :
       split(std::filesystem::exists(marker, ignored) ? data::read_text(marker) : "", '\n'))
    still_unfinished_ += name.empty() || seen.contains(name) ? "" : name + "\n";
  data::release(marker);
  unfinished_ = still_unfinished_ + join(names, "\n") + "\n";
}

void GoldenFolder::finish() const {
  if (!has_begun_) return;
  if (!still_unfinished_.empty()) return data::write_file(path_ / cases::unfinished_file, still_unfinished_);
  std::error_code ignored;
  std::filesystem::remove(path_ / cases::unfinished_file, ignored);
}

void GoldenFolder::begin() const {
  const std::scoped_lock lock(mutex_);
  if (!has_begun_) data::write_file(path_ / cases::unfinished_file, unfinished_);
  has_begun_ = true;
}

void GoldenFolder::write(const GoldenCase& golden) const {
  const Path folder = path_ / golden.record.name;
  std::error_code ignored;
  const bool is_new = !std::filesystem::exists(folder, ignored);
  data::make_folder(folder);
  std::vector<std::string> changed;
  try {
    data::NewFiles files;
    for (const auto& [name, content] : golden.files) {
      if (std::filesystem::is_symlink(folder / name, ignored))
        data::fail_in(folder / name, Id::bad_input,
                      "this is a link, and might lead out of the output folder");
      if (!is_new && holds(folder / name, content)) continue;
      files.add(folder / name, content);
      changed.push_back(name);
    }
    begin();
    if (!is_new && !changed.empty()) {
      if (!has_other_origin(folder)) changed.clear();
      // What a board wrote for other files must not be judged against these.
      for (const Json& output : golden.entry.at("outputs")) changed.push_back(output.at("dump"));
      for (const std::string& name : changed) set_aside(folder / name);
    }
    files.commit();
  } catch (const Error&) {
    if (is_new) std::filesystem::remove(folder, ignored);
    throw;
  }
}

void GoldenFolder::write_index(const std::vector<GoldenCase>& written) const {
  Json cases = std::filesystem::exists(path_ / "index.json") ? read_index(path_) : Json::array();
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < cases.size(); ++i) positions[cases[i]["dir"]] = i;
  for (const GoldenCase& golden : written)
    cases[positions.try_emplace(golden.record.name, cases.size()).first->second] = golden.entry;
  data::release(path_ / "index.json");
  data::write_file(path_ / "index.json", report::json_text({{"format", 1}, {"cases", cases}}));
}

std::vector<Record> unlisted_cases(const Path& folder, const Json& cases) {
  std::set<std::string> unlisted;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (std::filesystem::exists(entry.path() / cases::golden_case_file, ignored))
      unlisted.insert(entry.path().filename().string());
  }
  for (const Json& entry : cases) unlisted.erase(entry["dir"].get<std::string>());
  std::vector<Record> records;
  for (const std::string& name : unlisted) {
    records.emplace_back().name = name;
    records.back().attempt([&] {
      data::fail_in(folder / name, Id::bad_input, "index.json does not list this case",
                    {"write it again with golden --force, or remove it"});
    });
  }
  return records;
}

}  // namespace tilesim::golden
