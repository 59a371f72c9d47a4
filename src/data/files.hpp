// Reading and writing files. Every failure is a `bad-input` or a `limit` that names the file.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "base/blob.hpp"
#include "base/limits.hpp"
#include "tilesim/tilesim.hpp"

namespace tilesim::data {

using Path = std::filesystem::path;

/// A large file is mapped, not copied. Changing the bytes never changes the file.
Blob read_bytes(const Path& path, Int limit_bytes = limits::global_memory_bytes);
std::string read_text(const Path& path, Int limit_bytes = limits::text_file_bytes);

inline std::string_view as_text(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

[[noreturn]] void fail_in(const Path& file, Id id, std::string message, Notes notes = {}, Where where = {});

/// The one spelling of a path, whether or not it exists.
Path identity_of(const Path& path);

/// Whether it stands for a descriptor that is open already, as /dev/stdout does.
bool names_open_stream(const Path& path);

class Uninterrupted;

/// Fails unless a file could be written there.
void require_writable(const Path& path);

/// Files that appear whole, and only once all of them have been written.
class NewFiles {
 public:
  NewFiles() = default;
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles();

  /// Fails if the command has read the file.
  /// It keeps the permissions of the file that it replaces.
  void add(const Path& path, std::string_view content,
           std::optional<std::filesystem::perms> permissions = {});
  /// `next` gives the content piece by piece, and then an empty one.
  void add_pieces(const Path& path, const std::function<std::string_view()>& next,
                  std::optional<std::filesystem::perms> permissions = {});
  void commit();

 private:
  std::vector<std::pair<Path, Path>> staged_;  ///< The temporary name, and the real one.
  std::shared_ptr<Uninterrupted> uninterrupted_;
};

/// A file that is too large to be kept in memory. Until `commit` it lies in one without a name, so that it
/// too appears whole.
class StreamedFile {
 public:
  explicit StreamedFile(Path path);

  void append(std::string_view text) { std::fwrite(text.data(), 1, text.size(), spool_.get()); }
  void commit();

 private:
  Path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spool_;
};

/// Fails if another tilesim process has the folder, where the file system can tell. It makes the folder, and
/// removes it again if nothing was put there.
class FolderLock {
 public:
  explicit FolderLock(const Path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
  Path made_;
};

void write_file(const Path& path, std::string_view content);
void make_folder(const Path& path);
/// `path` with `.old` added, as often as it takes to find a free name.
Path name_for_old(const Path& path);

}  // namespace tilesim::data
