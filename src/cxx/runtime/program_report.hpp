#pragma once

#include "console/report_files.hpp"

namespace tilesim::runtime {

/// The file of `--json`. Several processes may be given the same name, so a failing report is never lost: it
/// gets a numbered name before another takes its place.
class ProgramReport {
 public:
  /// Takes the old report away, so that it cannot outlive a crash.
  explicit ProgramReport(console::ReportFiles::File file);

  void add(const report::Record& record) { runs_.push_back(to_json(record)); }
  [[nodiscard]] bool is_empty() const { return runs_.empty(); }
  void write() const;

 private:
  console::ReportFiles::File file_;
  report::Json runs_ = report::Json::array();
};

/// The words, with the process's id for `%p` in the name of the report, which starts in `folder`.
std::vector<std::string> with_report_located(std::vector<std::string> words, const data::Path& folder);

}  // namespace tilesim::runtime
