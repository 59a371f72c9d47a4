#include "cxx/runtime/process.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "console/options.hpp"

namespace tilesim::runtime {

Process::Process() : id_(::getpid()) {
  try {
    const char* const variable = std::getenv("TILESIM_OPTIONS");  // NOLINT(concurrency-mt-unsafe): read once
    const std::vector<std::string> words = option_words(variable == nullptr ? "" : variable);
    files_.emplace(words, true).check();
    if (files_->use_stdout()) console_.keep_stdout_for_report();
    settings = parse_settings(words);
    files_->remove_old();
  } catch (Error& error) {
    error.diagnostic.message.insert(0, "TILESIM_OPTIONS: ");
    refuse(error.diagnostic);
  }
  // The table is made first, so that it outlives the handler.
  id_names();
  ::on_exit(
      [](int status, void* process) {
        const int earned = static_cast<Process*>(process)->conclude();
        // The C library goes on with the remaining handlers, under the new code.
        if (status == 0 && earned != 0) std::exit(earned);  // NOLINT(concurrency-mt-unsafe)
      },
      this);
}

Process& Process::get() {
  // It is never destroyed: other threads may still launch while the program ends.
  static auto* const process = new Process;
  return *process;
}

std::string Process::source_line(std::string_view folder, Where where) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = sources_.try_emplace(data::Path(folder) / where.file);
  std::error_code ignored;
  if (is_new && std::filesystem::is_regular_file(entry->first, ignored))
    report::Record().attempt(
        [&, &entry = *entry] { entry.second.emplace(std::string(), data::read_text(entry.first)); });
  return entry->second ? std::string(entry->second->line(where.line).substr(0, 4096)) : "";
}

void Process::publish(report::Record record, std::string_view folder) {
  const std::scoped_lock lock(mutex_);
  decltype(shown_) keys;
  std::vector<Diagnostic> news;
  for (Diagnostic& diagnostic : record.diagnostics) {
    if (diagnostic.line > 0) {
      diagnostic.source_line = source_line(folder, {diagnostic.line, 0, diagnostic.file});
      const std::size_t first = diagnostic.source_line.find_first_not_of(" \t");
      diagnostic.column = first == std::string::npos ? 1 : static_cast<int>(first) + 1;
    }
    // A launch that is given up always says why, and one line may lean on several facts.
    const bool ends_it = status_of(diagnostic) == Status::invalid;
    const auto key = keys.emplace(diagnostic.file, diagnostic.line, diagnostic.id, diagnostic.severity,
                                  ends_it ? diagnostic.message : diagnostic.subject)
                         .first;
    if (!shown_.contains(*key)) news.push_back(diagnostic);
  }
  shown_.merge(keys);
  record.status = status_of(record.diagnostics, settings.strict);
  console::Console::report_all(news, record.status);
  worst_ = std::max(worst_, record.status);
  if (files_ && !files_->all().empty()) runs_.push_back(to_json(record));
}

bool Process::is_first_launch(void (*block)(void*)) {
  const std::scoped_lock lock(mutex_);
  return launched_.insert(block).second;
}

int Process::conclude() {
  const std::scoped_lock lock(mutex_);
  if (::getpid() != id_) return 0;
  if (runs_.empty())
    runs_.push_back(to_json(
        report::Record{.name = "no launch", .profile = settings.target.profile, .status = Status::pass}));
  for (std::size_t i = 0; files_ && i < files_->all().size(); ++i) {
    report::Record writing;
    writing.attempt([&] { files_->all()[i].write(report::make_report(runs_)); });
    std::ranges::for_each(writing.diagnostics, console::Console::report);
    worst_ = std::max(worst_, status_of(writing.diagnostics));
  }
  return static_cast<int>(worst_);
}

void Process::end(int exit_code) {
  conclude();
  std::fflush(nullptr);
  std::_Exit(exit_code);
}

void Process::refuse(Diagnostic cause, std::string_view folder) {
  publish({.name = "tilesim", .diagnostics = {std::move(cause)}}, folder);
  end(static_cast<int>(Status::invalid));
}

void Process::print(std::string_view line) { console_.print(printable(fmt::format("{}\n", line))); }

}  // namespace tilesim::runtime
