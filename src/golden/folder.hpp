// A folder of goldens, as `golden` writes it and `diff` reads it.
#pragma once

#include <mutex>

#include "cases/check.hpp"
#include "golden/case.hpp"
#include "report/report.hpp"

namespace tilesim::golden {

/// One case, ready to be written.
// NOLINTNEXTLINE(bugprone-exception-escape): making an empty Json throws nothing
struct GoldenCase {
  Record record;  ///< Named as its folder is.
  Json entry;     ///< For index.json.
  std::map<std::string, std::string> files;
  std::string in_cpp = {};  ///< The kernel, if that was asked for. Its name is `kernel`.
};

/// The files are there only if the record's status allows it.
GoldenCase golden_of(const Case& of_case, const std::string& name, bool with_cpp);
GoldenCase golden_of(const cases::RunSpec& spec, const std::string& name);

/// Fails unless the case is legal and fits its memories.
void verify_case(const Case& of_case);

class GoldenFolder {
 public:
  /// Fails if one of the cases is there already, unless `force`. From the first `write` until `finish`, the
  /// folder counts as incomplete.
  GoldenFolder(Path path, const std::vector<std::string>& names, bool force);

  /// May be called from several threads.
  void write(const GoldenCase& golden) const;
  /// Adds the entries to index.json, which keeps those of other cases.
  void write_index(const std::vector<GoldenCase>& written) const;
  void finish() const;

 private:
  void begin() const;

  Path path_;
  data::FolderLock lock_;
  mutable std::mutex mutex_;
  mutable bool has_begun_ = false;
  std::string unfinished_;        ///< The cases that are to come.
  std::string still_unfinished_;  ///< The cases that an earlier run left out, and this one does not write.
};

/// The `cases` of a folder's index.json.
Json read_index(const Path& folder);

/// A failure for each case folder that the index lacks, as an interrupted `golden` leaves them.
std::vector<Record> unlisted_cases(const Path& folder, const Json& cases);

/// A name that can only be a file in one folder.
std::string safe_file_name(std::string_view name);

}  // namespace tilesim::golden
