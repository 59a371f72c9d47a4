#include "cli/report_files.hpp"

#include "base/text.hpp"
#include "cli/command.hpp"

namespace tilesim::cli {
namespace {

/// A slip such as `--json kernel.pto` must not cost the user a file.
bool is_no_report(const harness::Path& path) {
  const std::string name = "/" + lower_case(path.filename().string());
  constexpr std::array endings = {".pto", ".case.toml", ".bin", ".npy", ".csv", "/index.json"};
  std::error_code ignored;
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); }) &&
         std::filesystem::exists(path, ignored);
}

}  // namespace

ReportFiles::ReportFiles(const std::vector<std::string>& words) {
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
    if (own == options.end() || own->value.front().starts_with("--")) continue;
    const harness::Path path = own->value.front();
    harness::PathClaims claims;
    for (auto other = options.begin(); other != options.end(); ++other) {
      const harness::Path named =
          other->value.empty() ? "" : other->value.front().substr(other->value.front().rfind('=') + 1);
      if (other != own && other->position_key != 0 && named.filename() == path.filename())
        claims.claim(named);
    }
    try {
      if (path != "-" && (is_no_report(path) || !claims.claim(path)))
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
