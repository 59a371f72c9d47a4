#include "console/report_files.hpp"
#include "data/outputs.hpp"

#include <fstream>

#include "base/text.hpp"
#include "console/options.hpp"

namespace tilesim::console {
namespace {

/// `merge --json shard-*.json` names a shard as the report.
void refuse_shard(const data::Path& path) {
  std::string start(128, '\0');
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
    std::ifstream(path).read(start.data(), length(start));
  if (start.find("\"shard\": {") != std::string::npos)
    data::fail_in(path, Id::bad_input, "an output would overwrite this file, which is the report of a shard");
}

}  // namespace

ReportFiles::ReportFiles(const std::vector<std::string>& words, bool only_json) {
  namespace po = boost::program_options;
  const std::map<std::string, decltype(File::text)> forms = {
      {"junit", report::junit_text}, {"html", report::html_text}, {"json", report::json_text}};
  po::options_description flags;
  for (const auto& [flag, text] : forms) flags.add_options()(flag.c_str(), po::value<std::string>());
  std::vector<po::option> options;
  try {
    options = parse_words(flags, words, true).options;
  } catch (const po::error&) {
    // The command's own parser meets the same fault, and words it.
    return;
  }
  // Any other word may name an input, or an output that does not exist yet.
  std::set<data::Path> others;
  for (const po::option& other : options) {
    if (forms.contains(other.string_key) || other.position_key == 0 || other.value.empty()) continue;
    const std::string& word = other.value.front();
    others.insert({data::identity_of(word), data::identity_of(word.substr(word.find('=') + 1))});
  }
  data::Outputs outputs;
  for (const std::string flag : {"junit", "html", "json"}) {
    const auto own = std::ranges::find(options, flag, &po::option::string_key);
    if (own == options.end() || own->value.front().starts_with("--") || (only_json && flag != "json"))
      continue;
    std::error_code ignored;
    const data::Path path = own->value.front();
    try {
      if (path != "-") {
        if (others.contains(data::identity_of(path)) && !std::filesystem::is_character_file(path, ignored))
          data::fail_in(path, Id::bad_input, "a report would overwrite this file, which has another use");
        if (words[0] == "merge") refuse_shard(path);
        outputs.claim(path, data::OutputKind::report);
      }
      files_.push_back({path, forms.at(flag)});
    } catch (const Error& error) {
      refusal_ = error.diagnostic;
    }
  }
}

void ReportFiles::File::remove_old() {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (path == "-" || !fs::is_regular_file(status) || data::names_open_stream(path)) return;
  if (fs::remove(data::identity_of(path), ignored)) permissions = status.permissions();
}

void ReportFiles::remove_old() { std::ranges::for_each(files_, &File::remove_old); }

void ReportFiles::check() const {
  if (refusal_) throw Error(*refusal_);
}

bool ReportFiles::use_stdout() const { return std::ranges::count(files_, data::Path("-"), &File::path) > 0; }

void ReportFiles::File::write(const report::Json& report) const {
  if (path != "-") {
    data::NewFiles file;
    file.add(path, text(report), permissions);
    return file.commit();
  }
  Console::write_stdout(text(report));
  Console::flush();
}

}  // namespace tilesim::console
