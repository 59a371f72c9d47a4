// Keeps signals from leaving files half done, and from ending a run without a report.
#pragma once

#include "data/files.hpp"

namespace tilesim::data {

/// For a program's `main`. Without it, the rest does nothing.
void handle_signals();
/// The part of that which `Uninterrupted` needs. Child processes inherit nothing from it.
void handle_interrupts();

/// While one exists, Ctrl-C and the like wait, and then end the program.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();

  /// Fails if a signal is waiting, so that the caller cleans up instead of going on.
  static void give_way();
};

/// If the file shrinks while this exists, its lost bytes read as zeros, and `require_whole_mappings` fails.
class WatchedMapping {
 public:
  WatchedMapping(Path of_file, ByteView its_bytes);
  WatchedMapping(const WatchedMapping&) = delete;
  WatchedMapping& operator=(const WatchedMapping&) = delete;
  ~WatchedMapping();

  const Path file;
  const ByteView bytes;
};

void require_whole_mappings();

}  // namespace tilesim::data
