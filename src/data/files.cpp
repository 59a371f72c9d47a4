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

#include "data/outputs.hpp"
#include "data/signals.hpp"

namespace tilesim::data {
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

void write_all(Descriptor& file, const std::function<std::string_view()>& next, const Path& name) {
  if (file.number < 0) fail_to("write", name);
  for (std::string_view content = next(); !content.empty(); content = content.empty() ? next() : content) {
    const ssize_t written = ::write(file.number, content.data(), content.size());
    if (written < 0) fail_to("write", name);
    content.remove_prefix(written);
  }
  if (::close(std::exchange(file.number, -1)) != 0) fail_to("write", name);
}

/// The open descriptor that the path stands for, as /dev/stdout does, or -1.
int descriptor_behind(const Path& path, const struct stat& status) {
  const bool names_one = path.parent_path() == "/dev/fd" || path.parent_path() == "/proc/self/fd";
  if (names_one) return std::atoi(path.filename().c_str());
  for (const int number : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat own = {};
    if (::fstat(number, &own) == 0 && own.st_dev == status.st_dev && own.st_ino == status.st_ino)
      return number;
  }
  return -1;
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
  protect(status);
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
    auto* const start = static_cast<std::uint8_t*>(mapped);
    const auto unmap = [size, watch = std::make_shared<WatchedMapping>(path, ByteView(start, size))](
                           std::uint8_t* data) mutable {
      watch.reset();
      ::munmap(data, size);
    };
    return {{start, unmap}, status.st_size};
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

bool names_open_stream(const Path& path) {
  struct stat status = {};
  return ::stat(path.c_str(), &status) == 0 && descriptor_behind(path, status) >= 0;
}

Path name_for_old(const Path& path) {
  Path free = path;
  for (std::error_code ignored; std::filesystem::exists(std::filesystem::symlink_status(free, ignored));)
    free += ".old";
  return free;
}

void require_writable(const Path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    fail_to("write", path, std::make_error_code(std::errc::is_a_directory));
  const Path place = std::filesystem::exists(path, ignored) ? path : path.parent_path() / ".";
  if (::access(place.c_str(), W_OK) != 0) fail_to("write", path);
}

NewFiles::~NewFiles() {
  for (const auto& [temporary, target] : staged_) ::unlink(temporary.c_str());
}

StreamedFile::StreamedFile(Path path) : path_(std::move(path)), spool_(std::tmpfile(), std::fclose) {
  if (spool_ == nullptr) fail_to("write", path_);
}

void StreamedFile::commit() {
  std::string piece(limits::mib, 0);
  if (std::fflush(spool_.get()) != 0 || std::ferror(spool_.get()) != 0) fail_to("write", path_);
  std::rewind(spool_.get());
  NewFiles file;
  file.add_pieces(path_, [&] {
    return std::string_view(piece.data(), std::fread(piece.data(), 1, piece.size(), spool_.get()));
  });
  if (std::ferror(spool_.get()) != 0) fail_to("write", path_);
  file.commit();
}

void NewFiles::add(const Path& path, std::string_view content,
                   std::optional<std::filesystem::perms> permissions) {
  add_pieces(
      path, [&] { return std::exchange(content, {}); }, permissions);
}

void NewFiles::add_pieces(const Path& path, const std::function<std::string_view()>& next,
                          std::optional<std::filesystem::perms> permissions) {
  struct stat status = {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (const int open = exists ? descriptor_behind(path, status) : -1;
      open >= 0 || (exists && !S_ISREG(status.st_mode))) {
    // A stream, a pipe or a device cannot be replaced.
    std::fflush(nullptr);
    Descriptor file(open >= 0 ? ::dup(open) : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return write_all(file, next, path);
  }
  if (exists && ::access(path.c_str(), W_OK) != 0) fail_to("write", path);
  require_unprotected(path);
  if (!uninterrupted_) uninterrupted_ = std::make_shared<Uninterrupted>();
  Uninterrupted::give_way();
  std::error_code is_no_link;
  const Path linked = std::filesystem::read_symlink(path, is_no_link);
  const Path target = exists ? identity_of(path) : is_no_link ? path : path.parent_path() / linked;
  const Path temporary =
      target.parent_path() / fmt::format(".tilesim-{}-{:08x}.tmp", ::getpid(), std::random_device()());
  if (exists) permissions = static_cast<std::filesystem::perms>(status.st_mode);
  const mode_t mode = permissions ? static_cast<mode_t>(*permissions) & 0777U : 0666U;
  Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (file.number >= 0) staged_.emplace_back(temporary, target);
  if (file.number >= 0 && permissions) ::fchmod(file.number, mode);
  write_all(file, next, path);
}

void NewFiles::commit() {
  for (const auto& [temporary, target] : staged_) {
    if (::rename(temporary.c_str(), target.c_str()) != 0) fail_to("write", target);
  }
  staged_.clear();
  uninterrupted_.reset();
}

FolderLock::FolderLock(const Path& folder) {
  std::error_code ignored;
  if (!std::filesystem::exists(folder, ignored)) made_ = folder;
  make_folder(folder);
  Descriptor opened(::open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (::flock(opened.number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail_in(folder, Id::bad_input, "another tilesim is writing to this folder",
            {"wait for it, or choose another folder"});
  descriptor_ = std::exchange(opened.number, -1);
}

FolderLock::~FolderLock() {
  if (!made_.empty()) ::rmdir(made_.c_str());
  ::close(descriptor_);
}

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

}  // namespace tilesim::data
