// What all launches of one program share: `TILESIM_OPTIONS`, the report and the exit code.
#pragma once

#include <mutex>
#include <set>

#include "base/source.hpp"
#include "console/console.hpp"
#include "console/report_files.hpp"
#include "cxx/runtime/settings.hpp"

namespace tilesim::runtime {

/// Any thread may call it.
class Process {
 public:
  /// The first call reads the options, and ends the program if they are wrong.
  static Process& get();

  /// Prints the findings that no earlier launch had at their lines, and keeps the record for the report.
  void publish(report::Record record, std::string_view folder);
  /// For a fault that the program cannot outlive. Anything published before it is reported too.
  [[noreturn]] void end(int exit_code);
  [[noreturn]] void refuse(Diagnostic cause, std::string_view folder = {});

  /// Of the kernel behind this function, at this place in the source.
  bool is_first_launch(void (*block)(void*));

  void print(std::string_view line);
  /// Empty if the file cannot be read. `folder` is the one in which it was compiled.
  std::string source_line(std::string_view folder, Where where);

  Settings settings;

 private:
  Process();
  /// Writes the report, and returns the exit code that the launches have earned.
  int conclude();

  std::recursive_mutex mutex_;
  console::Console console_;
  std::optional<console::ReportFiles> files_;
  report::Json runs_ = report::Json::array();
  Status worst_ = Status::pass;
  std::set<std::tuple<std::string, int, std::string, Severity, std::string>> shown_;
  std::map<data::Path, std::optional<Source>> sources_;
  std::set<void (*)(void*)> launched_;
  int id_;  ///< A child of `fork` writes no report.
};

}  // namespace tilesim::runtime
