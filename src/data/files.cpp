#include "data/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>
#include <utility>

namespace tilesim::harness {
namespace {

[[noreturn]] void fail_to(std::string_view verb, const Path& path,
                          std::error_code cause = {errno, std::generic_category()}) {
  fail_in(path, cause == std::errc::not_enough_memory ? Id::limit : Id::bad_input,
          fmt::format("cannot {} this file: {}", verb, cause.message()));
}

struct Descriptor {
  explicit Descriptor(int opened) : number(opened) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) ::close(number);
  }
  int number;
};

void write_all(Descriptor& file, std::string_view content, const Path& name) {
  if (file.number < 0) fail_to("write", name);
  while (!content.empty()) {
    const ssize_t written = ::write(file.number, content.data(), content.size());
    if (written < 0) fail_to("write", name);
    content.remove_prefix(written);
  }
  if (::close(std::exchange(file.number, -1)) != 0) fail_to("write", name);
}

}  // namespace

void fail_in(const Path& file, Id id, std::string message, Notes notes, Where where) {
  Diagnostic diagnostic = diagnose(id, std::move(message), std::move(notes), where);
  diagnostic.file = file.string();
  throw Error(std::move(diagnostic));
}

Blob read_bytes(const Path& path, Int limit_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status = {};
  if (file.number < 0 || ::fstat(file.number, &status) != 0) fail_to("read", path);
  const auto check_size = [&](Int size) {
    if (size > limit_bytes)
      fail_in(path, Id::limit,
              fmt::format("this file passes the limit of {} MiB", limit_bytes / limits::mib));
  };
  check_size(status.st_size);
  if (S_ISCHR(status.st_mode) && ::isatty(file.number) == 0)
    limit_bytes = std::min(limit_bytes, limits::text_file_bytes);

  if (const auto size = static_cast<std::size_t>(status.st_size);
      S_ISREG(status.st_mode) && status.st_size >= limits::mib) {
    void* const mapped =
        ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file.number, 0);
    if (mapped == MAP_FAILED) fail_to("read", path);  // NOLINT(performance-no-int-to-ptr)
    return {{static_cast<std::uint8_t*>(mapped), [size](std::uint8_t* data) { ::munmap(data, size); }},
            status.st_size};
  }
  const auto bytes = std::make_shared<Bytes>();
  std::array<std::uint8_t, 16384> piece;
  while (const ssize_t count = ::read(file.number, piece.data(), piece.size())) {
    if (count < 0) fail_to("read", path);
    check_size(length(*bytes) + count);
    bytes->insert(bytes->end(), piece.begin(), piece.begin() + count);
  }
  return {{bytes, bytes->data()}, length(*bytes)};
}

std::string read_text(const Path& path, Int limit_bytes) {
  return std::string(as_text(read_bytes(path, limit_bytes).view()));
}

Path identity_of(const Path& path) {
  std::error_code error;
  const Path resolved = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : resolved;
}

bool PathClaims::claim(const Path& path) {
  std::error_code ignored;
  return path.empty() || std::filesystem::is_character_file(path, ignored) ||
         taken_.insert(identity_of(path)).second;
}

NewFiles::~NewFiles() {
  for (const auto& [temporary, target] : staged_) ::unlink(temporary.c_str());
}

void NewFiles::add(const Path& path, std::string_view content) {
  struct stat status = {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    // A pipe or a device cannot be replaced.
    Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return write_all(file, content, path);
  }
  if (exists && ::access(path.c_str(), W_OK) != 0) fail_to("write", path);
  const Path target = exists ? identity_of(path) : path;
  const Path temporary =
      target.parent_path() / fmt::format(".tilesim-{}-{:08x}.tmp", ::getpid(), std::random_device()());
  Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         exists ? status.st_mode & 0777U : 0666U));
  if (file.number >= 0) staged_.emplace_back(temporary, target);
  write_all(file, content, path);
}

void NewFiles::commit() {
  for (const auto& [temporary, target] : staged_) {
    if (::rename(temporary.c_str(), target.c_str()) != 0) fail_to("write", target);
  }
  staged_.clear();
}

FolderLock::FolderLock(const Path& folder) : descriptor_(::open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  ::flock(descriptor_, LOCK_EX);
}

FolderLock::~FolderLock() { ::close(descriptor_); }

void write_file(const Path& path, std::string_view content) {
  NewFiles file;
  file.add(path, content);
  file.commit();
}

void make_folder(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) fail_in(path, Id::bad_input, "cannot make this folder: " + error.message());
}

}  // namespace tilesim::harness
