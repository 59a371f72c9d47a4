#include <array>
#include <csignal>
#include <sstream>

#include "base/text.hpp"
#include "cli/command.hpp"

namespace tilesim::cli {
namespace {

constexpr int exit_code_of_a_bug = 3;

constexpr std::array commands = {&run_command,  &lint_command,  &check_command,    &golden_command,
                                 &diff_command, &merge_command, &profiles_command, &explain_command};

std::string overview() {
  std::string text =
      "tilesim: a bit-accurate simulator of column argmax on the Ascend tile unit\n\nUsage: tilesim COMMAND "
      "[FLAGS]\n\n";
  for (const Command* command : commands)
    text += fmt::format("  {:<10}{}\n", command->name, command->summary);
  return text +
         "\n`tilesim COMMAND --help` shows its flags and an example; `tilesim --version` shows the release.\n"
         "Exit codes: 0 passed, 1 mismatch or hazard, 2 invalid or unsupported input, 3 a bug in tilesim.\n";
}

const Command& find_command(const std::string& word) {
  std::vector<std::string> names;
  for (const Command* command : commands) {
    if (command->name == word) return *command;
    names.emplace_back(command->name);
  }
  if (word.starts_with('-')) names.insert(names.end(), {"--help", "--version"});
  fail(Id::bad_input, "there is no command " + quote(word), suggest(word, names));
}

/// The value of a report flag. It is looked for by hand, because a wrong command line gets its report too.
std::string report_path(const std::vector<std::string>& words, const std::string& flag) {
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (words[i] == flag && i + 1 < words.size() && !words[i + 1].starts_with("--")) return words[i + 1];
    if (words[i].starts_with(flag + "=")) return words[i].substr(flag.size() + 1);
  }
  return {};
}

/// A slip such as `--json kernel.pto` must not cost the user a trace, a case or a golden.
void refuse_to_overwrite(const Path& path) {
  const std::string name = lower_case(path.filename().string());
  for (const std::string_view ending : {".pto", ".case.toml", ".bin", ".npy", ".csv"}) {
    if (name.ends_with(ending) && std::filesystem::exists(path))
      harness::fail_in(path, Id::bad_input, "a report would overwrite this file, which is not one");
  }
}

void write_reports(const Json& report, const std::vector<std::string>& words) {
  using Form = std::string (*)(const Json&);
  harness::NewFiles files;
  for (const auto& [flag, form] : {std::pair<std::string, Form>("--json", harness::json_text),
                                   {"--junit", harness::junit_text},
                                   {"--html", harness::html_text}}) {
    const std::string path = report_path(words, flag);
    if (path.empty()) continue;
    refuse_to_overwrite(path);
    path == "-" ? Console::write_stdout(form(report)) : files.add(path, form(report));
    files.commit();
  }
}

/// Returns nothing if the words only asked for help or the version.
std::optional<Json> dispatch(std::vector<std::string> words, const Console& console) {
  if (words.empty()) {
    Console::remark(overview() + "\n");
    fail(Id::bad_input, "a command is missing");
  }
  if (words[0] == "help" && words.size() > 1) words = {words[1], "--help"};
  if (words[0] == "--version" || words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    console.print(words[0] == "--version" ? fmt::format("tilesim {}\n", version()) : overview());
    return std::nullopt;
  }
  const Command& command = find_command(words[0]);
  Flags flags;
  command.declare(flags);
  flags.value("json", "FILE", "write the report as JSON; - is standard output");
  flags.toggle("help,h", "show this help");
  const Options options(flags, {words.begin() + 1, words.end()});
  if (!options.has("help")) return command.execute(options, console);
  std::ostringstream help;
  help << flags.description;
  console.print(fmt::format("Usage: tilesim {} {}\n\n{}\n\n{}\nExample:\n  {}\n", command.name,
                            command.operands, command.summary, help.str(), command.example));
  return std::nullopt;
}

/// Runs one stage. If it fails, the failure is printed and becomes the report.
template <typename Stage>
void attempt(std::optional<Json>& report, const Stage& stage) {
  harness::Record failure;
  failure.name = "tilesim";
  failure.attempt(stage);
  if (failure.diagnostics.empty()) return;
  Console::report(failure.diagnostics[0]);
  report = harness::make_report(std::vector{failure});
}

int run_words(const std::vector<std::string>& words) {
  Console console;
  if (report_path(words, "--json") == "-") console.keep_stdout_for_json();
  std::optional<Json> report;
  attempt(report, [&] {
    report = dispatch(words, console);
    Console::flush();
  });
  attempt(report, [&] {
    if (report) write_reports(*report, words);
    if (report_path(words, "--json") == "-") Console::flush();
  });
  return report ? static_cast<int>(harness::status_in(*report)) : 0;
}

int report_bug(const std::vector<std::string>& words, std::string_view what) {
  harness::Record bug;
  bug.diagnostics = {{"internal-error", Severity::error, fmt::format("this is a bug in tilesim: {}", what)}};
  Console::report(bug.diagnostics[0]);
  std::optional<Json> ignored;
  attempt(ignored, [&] { write_reports(harness::make_report(std::vector{bug}), words); });
  return exit_code_of_a_bug;
}

}  // namespace
}  // namespace tilesim::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only reporting a bug can still throw
  // A closed pipe or a file size limit then fails a write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const std::vector<std::string> words(argv + 1, argv + argc);
  try {
    return tilesim::cli::run_words(words);
  } catch (const std::exception& error) {
    return tilesim::cli::report_bug(words, error.what());
  }
}
