#include <array>
#include <sstream>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "console/report_files.hpp"
#include "data/signals.hpp"

namespace tilesim::cli {
namespace {

constexpr int exit_code_of_a_bug = 3;

constexpr std::array commands = {&run_command,  &lint_command,  &check_command,    &golden_command,
                                 &diff_command, &merge_command, &profiles_command, &explain_command};

std::string overview() {
  std::string text =
      "tilesim: a bit-accurate simulator of kernels on the Ascend tile unit\n\nUsage: tilesim COMMAND "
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

bool writes_only_json(std::string_view word) {
  const auto* const command = std::ranges::find(commands, word, &Command::name);
  if (command == commands.end()) return false;
  Flags flags;
  (*command)->declare(flags);
  return flags.description.find_nothrow("junit", false) == nullptr;
}

/// Returns nothing if the words only asked for help or the version.
std::optional<Json> dispatch(std::vector<std::string> words, const Console& console,
                             console::ReportFiles& files) {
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
  if (!options.has("help")) {
    files.remove_old();
    return command.execute(options, console);
  }
  std::ostringstream help;
  help << flags.description;
  console.print(fmt::format("Usage: tilesim {} {}\n\n{}\n\n{}\nExample:\n  {}\n", command.name,
                            command.operands, command.summary, help.str(), command.example));
  return std::nullopt;
}

/// Runs one stage. If it fails, the failure is printed and joins the report.
template <typename Stage>
void attempt(std::optional<Json>& report, const Stage& stage) {
  report::Record failure;
  failure.name = "tilesim";
  failure.attempt(stage);
  if (failure.diagnostics.empty()) return;
  advise(failure);
  Console::report(failure.diagnostics[0]);
  Json runs = report ? std::move(report->at("runs")) : Json::array();
  runs.push_back(to_json(failure));
  if (!report) report = Json::object();
  report->update(report::make_report(std::move(runs)));
}

int run_words(const std::vector<std::string>& words) {
  Console console;
  std::optional<Json> report;
  console::ReportFiles files(words, !words.empty() && writes_only_json(words[0]));
  if (files.use_stdout()) console.keep_stdout_for_report();
  int exit_code = 0;
  try {
    attempt(report, [&] {
      files.check();
      report = dispatch(words, console, files);
      if (report && report::status_in(*report) != Status::invalid) data::require_whole_mappings();
      Console::flush();
    });
  } catch (const std::exception& error) {
    report::Record bug;
    bug.diagnostics = {
        {"internal-error", Severity::error, fmt::format("this is a bug in tilesim: {}", error.what())}};
    Console::report(bug.diagnostics[0]);
    report = report::make_report(std::vector{bug});
    exit_code = exit_code_of_a_bug;
  }
  if (!report) return 0;
  for (const console::ReportFiles::File& file : files.all()) attempt(report, [&] { file.write(*report); });
  return std::max(exit_code, static_cast<int>(report::status_in(*report)));
}

/// Memory can run out where no exception may be thrown, such as in a destructor.
[[noreturn]] void end_abruptly() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    Console::remark(
        "tilesim: error: this passes the memory that the machine allows; try fewer --jobs [limit]\n");
    std::_Exit(static_cast<int>(Status::invalid));
  } catch (const std::exception& error) {
    Console::remark(error.what());
  }
  Console::remark("\ntilesim: error: this is a bug in tilesim\n");
  std::_Exit(exit_code_of_a_bug);
}

}  // namespace
}  // namespace tilesim::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): end_abruptly reports it
  tilesim::data::handle_signals();
  std::set_terminate(tilesim::cli::end_abruptly);
  return tilesim::cli::run_words({argv + 1, argv + argc});
}
