#pragma once

#include <set>

#include "data/files.hpp"

namespace tilesim::report {

/// Writes the Trace Event JSON that Perfetto opens, as the events come. Each core is a process there, and
/// each of its pipes a thread.
class TimelineFile {
 public:
  explicit TimelineFile(data::Path path) : file_(std::move(path)) {}

  void add(const Event& event);
  /// Until then the file does not have its name.
  void commit();

 private:
  /// The process and the thread. It names them when they first come up.
  std::pair<Int, Int> track_of(const Event::Place& place);
  void write(const std::string& object);

  data::StreamedFile file_;
  std::set<std::pair<Int, Int>> tracks_;
  Int arrows_ = 0;
  bool is_empty_ = true;
};

}  // namespace tilesim::report
