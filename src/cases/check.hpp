#pragma once

#include <map>
#include <mutex>

#include "cases/case_file.hpp"

namespace tilesim::cases {

struct CheckOptions {
  std::vector<Path> paths;
  std::vector<std::string> profiles;  ///< Empty selects all.
  std::vector<std::string> filters;
  std::optional<report::Shard> shard;
  Int jobs = 1;
  bool strict = false;
  std::vector<std::string> names = {};  ///< Whole ones. They select beside the filters.
  bool will_update = false;             ///< Then the cases beside a named file count among the others.
};

/// While `golden` writes a folder, a file of this name in it lists the cases that are to come.
inline constexpr std::string_view unfinished_file = ".tilesim-unfinished";
/// Fails if the folder has that file.
void require_finished(const Path& folder);

struct Selection {
  std::vector<CaseRun> runs;
  std::vector<CaseRun> others;  ///< What the filters and the shard left out.
  std::optional<report::Shard> shard;
};

/// In an order that depends only on the names. Fails if nothing is selected; one shard of it may be empty.
Selection select_cases(const CheckOptions& options);

/// Parses each trace once, for all threads.
class TraceCache {
 public:
  const Trace& get(const Path& path);

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<Trace> trace;
    std::optional<Diagnostic> problem;
  };
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

/// Runs and compares one trace, or a chain of them.
Replay replay_case(const RunSpec& spec, TraceCache& traces);

/// `with_map` runs a case that fails again, for a picture of its UB.
Record check_case(const CaseRun& run, TraceCache& traces, bool strict, bool with_map);

/// Runs a case without its goldens. The outputs that they are for come back, in order.
Replay replay_for_update(const CaseRun& run, TraceCache& traces);
/// The first error of a run that its case does not list, or null.
const Diagnostic* unlisted_error(const CaseRun& run, const Record& record);

struct Update {
  Path path;
  Int values = 0;
  std::optional<Int> changed;  ///< None if there was no golden of this size.
  Int never_stored = 0;
  std::optional<Path> kept = {};  ///< The old golden, if tilesim is not known to have written it.
};

/// Rewrites the goldens whose origin is the simulator, and returns those that changed.
std::vector<Update> update_goldens(const Selection& selection, TraceCache& traces, Int jobs);

}  // namespace tilesim::cases
