#include "cli/report_files.hpp"

#include "base/text.hpp"
#include "cli/console.hpp"

namespace tilesim::cli {
namespace {

/// The position of the word that holds the flag's value.
std::optional<std::size_t> value_position(const std::vector<std::string>& words, const std::string& flag) {
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (words[i] == flag && i + 1 < words.size() && !words[i + 1].starts_with("--")) return i + 1;
    if (words[i].starts_with(flag + "=")) return i;
  }
  return std::nullopt;
}

/// A slip such as `--json kernel.pto` must not cost the user a file. It counts as taken if its name says that
/// it is no report, or if another word names it too.
bool is_taken(const harness::Path& path, const std::vector<std::string>& words, std::size_t own_word) {
  std::error_code ignored;
  if (path == "-" || std::filesystem::is_character_file(path, ignored)) return false;
  const std::string name = "/" + lower_case(path.filename().string());
  for (const std::string_view ending : {".pto", ".case.toml", ".bin", ".npy", ".csv", "/index.json"}) {
    if (name.ends_with(ending) && std::filesystem::exists(path, ignored)) return true;
  }
  const harness::Path identity = harness::identity_of(path);
  for (std::size_t i = 1; i < words.size(); ++i) {
    const harness::Path other = words[i].substr(words[i].rfind('=') + 1);
    if (i != own_word && other.filename() == path.filename() && harness::identity_of(other) == identity)
      return true;
  }
  return false;
}

}  // namespace

ReportFiles::ReportFiles(const std::vector<std::string>& words) {
  using Form = std::pair<std::string, decltype(File::text)>;
  for (const auto& [flag, text] : {Form("--junit", harness::junit_text), Form("--html", harness::html_text),
                                   Form("--json", harness::json_text)}) {
    const std::optional<std::size_t> position = value_position(words, flag);
    if (!position) continue;
    const harness::Path path =
        words[*position].substr(words[*position].starts_with("--") ? flag.size() + 1 : 0);
    if (is_taken(path, words, *position)) {
      refused_ = path;
    } else {
      files_.push_back({path, text});
    }
  }
}

void ReportFiles::check() const {
  if (!refused_.empty())
    harness::fail_in(refused_, Id::bad_input, "a report would overwrite this file, which has another use");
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
