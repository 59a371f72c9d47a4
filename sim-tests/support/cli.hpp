// Runs the built tilesim command, as a user would.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace support {

struct CliResult {
  int exit_code = 0;
  std::string out;
  std::string err;
};

/// Runs `tilesim args...` without a shell, and waits for it.
CliResult tilesim_cli(const std::vector<std::string>& args);

CliResult run_program(std::vector<std::string> words);

/// Runs a bash script in `folder`, with the built tilesim first on the PATH.
CliResult shell(const std::string& script, const std::filesystem::path& folder);

/// A fresh folder that is removed with the object.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The path of `name` in this folder.
  [[nodiscard]] std::string operator/(std::string_view name) const;
  /// Writes a file, making its folders, and returns its path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

/// The root of the checkout.
std::filesystem::path source_dir();

/// The folder that holds `vendor-cases` and `pto-corpus`, if TILESIM_VENDOR_DATA names one.
std::optional<std::filesystem::path> vendor_data();

}  // namespace support
