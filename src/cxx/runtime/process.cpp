#include "cxx/runtime/process.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include "base/text.hpp"
#include "cxx/runtime/lock.hpp"

namespace tilesim::runtime {
namespace {

std::string options_text() {
  const char* const variable =
      std::getenv("TILESIM_OPTIONS");  // NOLINT(concurrency-mt-unsafe): as any reader
  return variable == nullptr ? "" : variable;
}

data::Path present_folder() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

}  // namespace

Process::Process()
    : first_folder_(present_folder()),
      first_options_(options_text()),
      children_(static_cast<Counts*>(
          ::mmap(nullptr, sizeof(Counts), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
  if (children_ == MAP_FAILED) throw std::bad_alloc();
  ::pthread_atfork([] { shared_state().lock(); }, [] { shared_state().unlock(); },
                   [] { get().start_as_child(); });
}

Process& Process::get() {
  static Process process;
  return process;
}

void Process::start_as_child() {
  std::construct_at(&shared_state());
  is_child_ = true;
  worst_ = Status::pass;
  shown_.clear();
  options_.reset();
  // A session may still point to one of the parent's.
  static std::vector<decltype(reports_)> of_parents;
  of_parents.push_back(std::exchange(reports_, {}));
  for (const std::shared_ptr<Scope>& scope : Scope::all()) scope->collects = false;
}

void Process::read_options(const std::string& text) {
  options_ = text;
  of_options_ = {std::make_shared<const Settings>()};
  const data::Path folder = text == first_options_ ? first_folder_ : present_folder();
  try {
    const std::vector<std::string> words = with_report_located(option_words(text), folder);
    const console::ReportFiles files(words, true);
    files.check();
    if (files.use_stdout()) console_.keep_stdout_for_report();
    for (const auto& file : files.all())
      of_options_.report = &reports_.try_emplace(file.path, file).first->second;
    of_options_.settings = std::make_shared<const Settings>(parse_settings(words, {}, folder));
  } catch (Error& error) {
    error.diagnostic.message.insert(0, "TILESIM_OPTIONS: ");
    of_options_.refusal = error.diagnostic;
  }
}

Context Process::context() {
  const std::scoped_lock lock(shared_state());
  if (const std::string text = options_text(); text != options_) read_options(text);
  Context context = of_options_;
  context.scope = Scope::current();
  if (context.refusal && !context.scope) refuse(*context.refusal, {}, context);
  if (context.scope && context.scope->settings) context.settings = context.scope->settings;
  return context;
}

std::string Process::source_line(std::string_view folder, Where where) {
  const std::scoped_lock lock(shared_state());
  const auto [entry, is_new] = sources_.try_emplace(data::Path(folder) / where.file);
  std::error_code ignored;
  if (is_new && std::filesystem::is_regular_file(entry->first, ignored))
    report::Record().attempt(
        [&, &entry = *entry] { entry.second.emplace(std::string(), data::read_text(entry.first)); });
  return entry->second ? std::string(entry->second->line(where.line).substr(0, 4096)) : "";
}

Process::Key Process::complete(Diagnostic& diagnostic, std::string_view folder) {
  if (diagnostic.line > 0) {
    diagnostic.source_line = source_line(folder, {diagnostic.line, 0, diagnostic.file});
    const std::size_t first = diagnostic.source_line.find_first_not_of(" \t");
    diagnostic.column = first == std::string::npos ? 1 : static_cast<int>(first) + 1;
    // A line table has whole paths.
    const std::string start = fmt::format("{}/", folder.empty() ? first_folder_.native() : folder);
    if (diagnostic.file.starts_with(start)) diagnostic.file.erase(0, start.size());
  }
  // A launch that is given up always says why, and one line may lean on several facts.
  const bool says_why = status_of(diagnostic) == Status::invalid || diagnostic.line == 0;
  return {diagnostic.file, diagnostic.line, diagnostic.id, diagnostic.severity,
          says_why ? diagnostic.message : diagnostic.subject};
}

bool Process::hands_over(const Context& context) const {
  return context.scope && context.scope->collects && !is_ending_;
}

void Process::earn(Status status) {
  if (status <= worst_) return;
  if (is_child_ && worst_ != Status::pass) --(*children_)[static_cast<std::size_t>(worst_)];
  if (is_child_) ++(*children_)[static_cast<std::size_t>(status)];
  worst_ = status;
}

void Process::show(Diagnostic diagnostic, std::string_view folder, const Context& context) {
  const std::scoped_lock lock(shared_state());
  if (hands_over(context)) return;
  earn(status_of(diagnostic, context.settings->strict));
  if (shown_.insert(complete(diagnostic, folder)).second) console::Console::report(diagnostic);
}

void Process::publish(report::Record record, std::string_view folder, const Context& context) {
  const std::scoped_lock lock(shared_state());
  std::set<Key> keys;
  std::vector<Diagnostic> news;
  for (Diagnostic& diagnostic : record.diagnostics) {
    if (!shown_.contains(*keys.insert(complete(diagnostic, folder)).first)) news.push_back(diagnostic);
  }
  record.status = status_of(record.diagnostics, context.settings->strict);
  if (context.report != nullptr) context.report->add(record);
  if (hands_over(context)) return context.scope->records.push_back(std::move(record));
  shown_.merge(keys);
  console::Console::report_all(news, record.status);
  earn(record.status);
}

void Process::expect_end() {
  const std::scoped_lock lock(shared_state());
  is_ending_ = true;
  for (const std::shared_ptr<Scope>& scope : Scope::all()) {
    for (report::Record& record : std::exchange(scope->records, {})) {
      if (scope->collects)
        publish(std::move(record), {}, {scope->settings ? scope->settings : of_options_.settings});
    }
  }
}

Status Process::take_status_of_children() {
  Status worst = Status::pass;
  for (const Status status : {Status::fail, Status::invalid}) {
    if (!is_child_ && (*children_)[static_cast<std::size_t>(status)].exchange(0) > 0) worst = status;
  }
  return worst;
}

int Process::conclude() {
  const std::scoped_lock lock(shared_state());
  for (auto& [path, file] : reports_) {
    if (file.is_empty())
      file.add(
          {.name = "no launch", .profile = of_options_.settings->target.profile, .status = Status::pass});
    report::Record writing;
    writing.attempt([&, &file = file] { file.write(); });
    std::ranges::for_each(writing.diagnostics, console::Console::report);
    earn(status_of(writing.diagnostics));
  }
  if (const auto& settings = of_options_.settings;
      settings && !has_seen_its_line && (settings->stop_at.line > 0 || !settings->watch.empty()))
    console::Console::remark("tilesim: no instruction ran at a line that --watch or --stop-at names\n");
  if (const Status status = take_status_of_children(); status > worst_) {
    console::Console::remark(
        "tilesim: a launch failed in a child process, which ended without its exit code\n");
    worst_ = status;
  }
  if (is_child_ && worst_ != Status::pass) --(*children_)[static_cast<std::size_t>(worst_)];
  return static_cast<int>(worst_);
}

void Process::end(int least_exit_code) {
  expect_end();
  const int earned = conclude();
  std::fflush(nullptr);
  std::_Exit(std::max(earned, least_exit_code));
}

void Process::refuse(Diagnostic cause, std::string_view folder, const Context& context) {
  publish({.name = "tilesim", .diagnostics = {std::move(cause)}}, folder, context);
  end(static_cast<int>(Status::invalid));
}

void Process::print(std::string_view line) {
  console_.print(printable(fmt::format("{}\n", line)));
  console::Console::flush();
}

}  // namespace tilesim::runtime
