// Which goldens `check --update` has written. Each folder that has some lists them in a file of its own.
#pragma once

#include "report/report.hpp"

namespace tilesim::cases {

using data::Path;
using report::Json;

class Ledgers {
 public:
  /// Adds the new golden to `files`. An old one that tilesim is not known to have written is kept beside it,
  /// and then its new name is returned.
  std::optional<Path> replace(const Path& golden, std::string_view content, data::NewFiles& files);
  /// Adds the ledgers themselves.
  void write(data::NewFiles& files) const;

 private:
  std::map<Path, Json> by_folder_;
};

/// For a case whose origin is not the simulator. Fails if an update for another case has put tilesim's own
/// result in the place of this golden.
void refuse_displacing_golden(const Path& golden);

}  // namespace tilesim::cases
