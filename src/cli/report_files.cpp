#include "cli/report_files.hpp"

#include <fstream>

#include "base/text.hpp"
#include "cli/command.hpp"

namespace tilesim::cli {
namespace {

std::string start_of(const harness::Path& file) {
  std::string start(128, '\0');
  start.resize(std::ifstream(file).read(start.data(), length(start)).gcount());
  return start;
}

/// A slip such as `--json kernel.pto` or `merge --json shard-*.json` must not cost the user a file.
bool is_no_report(const harness::Path& path, bool merges) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  // What the shell has opened for the report is the user's choice.
  if (path.parent_path() == "/dev" || path.parent_path() == "/dev/fd" ||
      path.parent_path() == "/proc/self/fd")
    return false;
  const auto ends_in = [&](std::string_view endings) {
    return std::ranges::any_of(split(endings, ' '), [&](const std::string& ending) {
      return ("/" + lower_case(path.string())).ends_with(ending) ||
             lower_case(harness::identity_of(path).string()).ends_with(ending);
    });
  };
  const std::string start = start_of(path);
  const bool may_be_report =
      start.empty() || start.starts_with('{') || start.starts_with("<?xml") || start.starts_with("<!DOCTYPE");
  return ends_in(".pto .case.toml .bin .npy .csv /index.json") ||
         (!may_be_report && ends_in(".txt .cpp .hpp .h .py")) ||
         (merges && start.find("\"shard\": {") != std::string::npos);
}

}  // namespace

ReportFiles::ReportFiles(const std::vector<std::string>& words, bool only_json) {
  namespace po = boost::program_options;
  const std::map<std::string, decltype(File::text)> forms = {
      {"junit", harness::junit_text}, {"html", harness::html_text}, {"json", harness::json_text}};
  po::options_description flags;
  for (const auto& [flag, text] : forms) flags.add_options()(flag.c_str(), po::value<std::string>());
  std::vector<po::option> options;
  try {
    options =
        po::command_line_parser(words).options(flags).style(flag_style).allow_unregistered().run().options;
  } catch (const po::error&) {
    // The command's own parser meets the same fault, and words it.
    return;
  }
  for (const std::string flag : {"junit", "html", "json"}) {
    const auto own = std::ranges::find(options, flag, &po::option::string_key);
    if (own == options.end() || own->value.front().starts_with("--") || (only_json && flag != "json"))
      continue;
    const harness::Path path = own->value.front();
    harness::PathClaims claims;
    for (auto other = options.begin(); other != options.end(); ++other) {
      if (other == own || other->position_key == 0 || other->value.empty()) continue;
      const std::string& word = other->value.front();
      claims.claim(word);
      claims.claim(word.substr(word.find('=') + 1));
    }
    try {
      if (path != "-" && (is_no_report(path, words[0] == "merge") || !claims.claim(path)))
        harness::fail_in(path, Id::bad_input, "a report would overwrite this file, which has another use");
      if (path != "-") harness::require_writable(path);
      files_.push_back({path, forms.at(flag)});
    } catch (const Error& error) {
      refusal_ = error.diagnostic;
    }
  }
}

void ReportFiles::check() const {
  if (refusal_) throw Error(*refusal_);
}

bool ReportFiles::use_stdout() const {
  return std::ranges::count(files_, harness::Path("-"), &File::path) > 0;
}

void ReportFiles::File::write(const harness::Json& report) const {
  if (path != "-") return harness::write_file(path, text(report));
  Console::write_stdout(text(report));
  Console::flush();
}

}  // namespace tilesim::cli
