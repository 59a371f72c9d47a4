#include "cxx/runtime/program_report.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>

#include "data/outputs.hpp"

namespace tilesim::runtime {
namespace {

/// Keeps the other processes that write reports out of a file's folder.
class FolderLock {
 public:
  explicit FolderLock(const data::Path& file)
      : descriptor_(::open(file.parent_path().c_str(), O_RDONLY | O_CLOEXEC)) {
    ::flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { ::close(descriptor_); }

 private:
  int descriptor_;
};

bool is_a_file(const data::Path& path) {
  std::error_code ignored;
  return path != "-" && std::filesystem::is_regular_file(path, ignored) && !data::names_open_stream(path);
}

/// `r.json` becomes `r.1.json`, or the next name that is free.
void keep_if_failing(const data::Path& path) {
  bool fails = false;
  try {
    fails = report::status_in(report::read_json(path)) != Status::pass;
  } catch (const std::exception&) {
    // It is no report.
  }
  data::release(path);
  for (int number = 1; fails; ++number) {
    const data::Path kept =
        data::Path(path).replace_extension(fmt::format("{}{}", number, path.extension().string()));
    std::error_code error;
    if (std::filesystem::exists(kept, error)) continue;
    std::filesystem::rename(data::identity_of(path), kept, error);
    if (error) data::fail_in(path, Id::bad_input, "cannot keep this failing report: " + error.message());
    return;
  }
}

}  // namespace

ProgramReport::ProgramReport(console::ReportFiles::File file) : file_(std::move(file)) {
  const FolderLock lock(file_.path);
  if (is_a_file(file_.path)) keep_if_failing(file_.path);
  file_.remove_old();
}

void ProgramReport::write() const {
  const FolderLock lock(file_.path);
  if (is_a_file(file_.path)) keep_if_failing(file_.path);
  file_.write(report::make_report(runs_));
}

std::vector<std::string> with_report_located(std::vector<std::string> words, const data::Path& folder) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t start = words[i].starts_with("--json=") ? std::string_view("--json=").size() : 0;
    std::string name = words[i].substr(start);
    if ((start == 0 && (i == 0 || words[i - 1] != "--json")) || name.empty() || name.starts_with('-'))
      continue;
    boost::replace_all(name, "%p", std::to_string(::getpid()));
    words[i].replace(start, std::string::npos, (folder / name).string());
  }
  return words;
}

}  // namespace tilesim::runtime
