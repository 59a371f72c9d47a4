#pragma once

#include <new>

#include "data/files.hpp"
#include "machine/profile.hpp"
#include "report/compare.hpp"

namespace tilesim::report {

using data::Path;

struct ProbeVerdict {
  std::string assumption;
  bool confirmed = false;
  std::string saw;
};

/// One entry of a report.
struct Record {
  std::string name;
  std::string file;
  std::string profile;
  Semantics semantics = Semantics::device;
  Status status = Status::invalid;
  std::vector<Diagnostic> diagnostics;
  std::vector<Comparison> outputs;
  std::vector<std::string> expected;  ///< The diagnostic ids that its case lists.
  std::vector<std::string> commands;  ///< They reproduce a failure.
  std::vector<MapEntry> map;
  std::optional<ProbeVerdict> probe;
  std::optional<Moment> stopped;
  std::vector<std::string> unchecked = {};
  std::map<std::string, Int> never_stored = {};  ///< The outputs that have such elements.

  /// Runs `work`, and keeps an error that ends it as a diagnostic.
  template <typename Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      diagnostics.push_back(error.diagnostic);
    } catch (const std::bad_alloc&) {
      diagnostics.push_back(diagnose(Id::limit, "this passes the memory that the machine allows"));
    }
  }
};

/// Which part of a selection a report covers.
struct Shard {
  Int index = 1;  ///< From 1.
  Int count = 1;
  Int total_runs = 0;
  std::string selection;  ///< A fingerprint of all the cases and their files, so that `merge` can tell a
                          ///< foreign shard.
};

}  // namespace tilesim::report
