// The one rule for every file that tilesim writes: it replaces no file that the same command reads, and none
// whose name marks it as another kind of file.
#pragma once

#include <sys/stat.h>

#include "data/files.hpp"

namespace tilesim::data {

enum class OutputKind : std::uint8_t {
  data,          ///< In the format that its name asks for.
  raw,           ///< Bytes, whatever its name.
  report,        ///< JSON, XML or HTML.
  program,       ///< What a compiler writes.
  preprocessed,  ///< It may well have the name of a source.
};

/// Keeps every output off this file. Reading a file does that too.
void protect(const Path& input);
void protect(const struct stat& input);
/// For a file that was read in order to be written anew.
void release(const Path& path);
/// Fails if the file is protected.
void require_unprotected(const Path& output);

/// The outputs that the user has named for one command.
class Outputs {
 public:
  /// Call before the work starts. Fails unless such an output may go there, and could.
  void claim(const Path& path, OutputKind kind);
  /// The same for a file that another program writes, and which reports for itself if it cannot.
  void claim_name(const Path& path, OutputKind kind);

 private:
  std::set<Path> taken_;
};

}  // namespace tilesim::data
