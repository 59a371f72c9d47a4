#include "console/console.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "data/files.hpp"

namespace tilesim::console {
namespace {

void check_stdout() {
  if (std::ferror(stdout) == 0) return;
  std::clearerr(stdout);
  data::fail_in("standard output", Id::bad_input, "cannot write: " + std::generic_category().message(errno));
}

bool has_colour() {
  const char* const refusal =
      std::getenv("NO_COLOR");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  return ::isatty(STDERR_FILENO) != 0 && (refusal == nullptr || *refusal == '\0');
}

}  // namespace

void Console::print(std::string_view text) const { results_ == stdout ? write_stdout(text) : remark(text); }

void Console::write_stdout(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  check_stdout();
}

void Console::flush() {
  std::fflush(stdout);
  check_stdout();
}

void Console::remark(std::string_view text) {
  std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void Console::report(const Diagnostic& diagnostic) {
  std::string text = to_string(diagnostic);
  const std::string word = fmt::format("{}:", name_of(diagnostic.severity));
  const int colour = diagnostic.severity == Severity::error     ? 31
                     : diagnostic.severity == Severity::warning ? 35
                                                                : 36;
  if (has_colour())
    text.replace(text.find(word), word.size(), fmt::format("\033[1;{}m{}\033[0m", colour, word));
  remark(text);
}

void Console::report_all(const std::vector<Diagnostic>& diagnostics, Status status) {
  for (const Diagnostic& found : diagnostics) {
    const bool is_brief = found.severity == Severity::note && status == Status::pass;
    report(is_brief
               ? Diagnostic{found.id, found.severity, found.message, found.file, found.line, found.column}
               : found);
  }
}

Progress::Progress(Int total) : is_shown_(::isatty(STDERR_FILENO) != 0 && total > 1), total_(total) {}

Progress::~Progress() {
  constexpr std::string_view blank = "\r                                                  \r";
  if (is_shown_) Console::remark(blank);
}

void Progress::advance(bool failed) {
  if (!is_shown_) return;
  const std::scoped_lock lock(mutex_);
  failed_ += failed ? 1 : 0;
  if (++done_ % ceil_div(total_, 200) == 0)
    Console::remark(fmt::format("\r{}/{} done, {} failed", done_, total_, failed_));
}

}  // namespace tilesim::console
