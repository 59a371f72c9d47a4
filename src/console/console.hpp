#pragma once

#include <cstdio>
#include <mutex>
#include <string_view>

#include "base/integers.hpp"
#include "data/files.hpp"

namespace tilesim::console {

using data::Path;

/// Results go to stdout, and diagnostics to stderr.
class Console {
 public:
  /// When stdout carries a report, the other results move to stderr.
  void keep_stdout_for_report() { results_ = stderr; }

  /// Fails if nobody reads it any more, or the disk is full.
  void print(std::string_view text) const;
  static void report(const Diagnostic& diagnostic);
  /// Of a run that passed, each note gets only its first line.
  static void report_all(const std::vector<Diagnostic>& diagnostics, Status status);
  static void remark(std::string_view text);
  static void write_stdout(std::string_view text);
  static void flush();

 private:
  std::FILE* results_ = stdout;
};

/// A line that counts finished work, on a terminal only. Threads may share it.
class Progress {
 public:
  explicit Progress(Int total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(bool failed);

 private:
  bool is_shown_;
  Int total_;
  Int done_ = 0;
  Int failed_ = 0;
  std::mutex mutex_;
};

}  // namespace tilesim::console
