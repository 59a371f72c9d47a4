#include "data/outputs.hpp"

#include <fstream>
#include <mutex>

#include "base/text.hpp"

namespace tilesim::data {
namespace {

struct Inputs {
  std::mutex mutex;
  std::set<std::pair<dev_t, ino_t>> files;
};

/// It is never destroyed, since a report may be written while the program ends.
Inputs& all_inputs() {
  static auto* const inputs = new Inputs;
  return *inputs;
}

std::optional<struct stat> status_of_file(const Path& path) {
  struct stat status = {};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? std::optional(status) : std::nullopt;
}

bool is_named_like(const Path& path, std::string_view endings) {
  const std::string given = "/" + lower_case(path.string());
  const std::string real = lower_case(identity_of(path).string());
  return std::ranges::any_of(split(endings, ' '), [&](const std::string& ending) {
    return given.ends_with(ending) || real.ends_with(ending);
  });
}

bool starts_with_any(const Path& file, std::initializer_list<std::string_view> starts) {
  std::string start(16, '\0');
  start.resize(std::ifstream(file).read(start.data(), length(start)).gcount());
  return start.empty() ||
         std::ranges::any_of(starts, [&](std::string_view one) { return start.starts_with(one); });
}

/// A slip such as `--json kernel.pto` or `-o main.cpp` must not cost the user a file.
bool is_of_another_kind(const Path& path, OutputKind kind) {
  // What the shell has opened for the output is the user's choice.
  if (!status_of_file(path) || names_open_stream(path)) return false;
  if (kind == OutputKind::preprocessed && starts_with_any(path, {"# 0 \"", "# 1 \""})) return false;
  if (is_named_like(path, ".pto .toml /index.json .cpp .cc .cxx .cce .c .hpp .h .py")) return true;
  switch (kind) {
    case OutputKind::data: return false;
    case OutputKind::raw: return is_named_like(path, ".npy .csv .txt");
    case OutputKind::program:
    case OutputKind::preprocessed: return is_named_like(path, ".npy .csv");
    default:
      return is_named_like(path, ".npy .csv .bin") || !(starts_with_any(path, {"{", "<?xml", "<!DOCTYPE"}) ||
                                                        is_named_like(path, ".json .xml .html .htm"));
  }
}

}  // namespace

void protect(const struct stat& input) {
  const std::scoped_lock lock(all_inputs().mutex);
  if (S_ISREG(input.st_mode)) all_inputs().files.emplace(input.st_dev, input.st_ino);
}

void protect(const Path& input) {
  if (const auto status = status_of_file(input)) protect(*status);
}

void release(const Path& path) {
  const std::scoped_lock lock(all_inputs().mutex);
  if (const auto status = status_of_file(path)) all_inputs().files.erase({status->st_dev, status->st_ino});
}

void require_unprotected(const Path& output) {
  const std::scoped_lock lock(all_inputs().mutex);
  if (const auto status = status_of_file(output);
      status && all_inputs().files.contains({status->st_dev, status->st_ino}))
    fail_in(output, Id::bad_input, "an output would overwrite this file, which the same command reads",
            {"give the output another name"});
}

void Outputs::claim(const Path& path, OutputKind kind) {
  claim_name(path, kind);
  if (!path.empty()) require_writable(path);
}

void Outputs::claim_name(const Path& path, OutputKind kind) {
  // A device, such as /dev/null, may serve any number.
  if (std::error_code ignored; path.empty() || std::filesystem::is_character_file(path, ignored)) return;
  require_unprotected(path);
  if (is_of_another_kind(path, kind))
    fail_in(path, Id::bad_input, "an output would overwrite this file, which is of another kind",
            {"give the output another name, or remove the file first"});
  if (!taken_.insert(identity_of(path)).second)
    fail_in(path, Id::bad_input, "two outputs would overwrite each other in this file");
}

}  // namespace tilesim::data
