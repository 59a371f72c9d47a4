#pragma once

#include "report/report.hpp"

namespace tilesim::console {

/// Where `--junit`, `--html` and `--json` ask for the report. The words are searched by hand, because a wrong
/// command line gets its report too.
class ReportFiles {
 public:
  struct File {
    data::Path path;
    std::string (*text)(const report::Json& report);

    std::optional<std::filesystem::perms> permissions = {};  ///< Of the older report that was removed.

    void remove_old();
    void write(const report::Json& report) const;
  };

  ReportFiles(const std::vector<std::string>& words, bool only_json);

  /// Fails if a report cannot be written, or would overwrite something else. Such a one is not among `all`.
  void check() const;
  /// Call when the work starts, so that a run which is killed leaves no older verdict in its place.
  void remove_old();
  [[nodiscard]] bool use_stdout() const;
  /// The JSON comes last, so that it can tell of the others' failures.
  [[nodiscard]] const std::vector<File>& all() const { return files_; }

 private:
  std::vector<File> files_;
  std::optional<Diagnostic> refusal_;
};

}  // namespace tilesim::console
