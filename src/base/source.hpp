#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.hpp"

namespace tilesim::inline base {

/// A user's text file, with its lines indexed. Lines end in LF, CRLF or CR, and a BOM is dropped.
class Source {
 public:
  /// Fails if `text` is not 8-bit text.
  Source(std::string name, std::string_view text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] int line_count() const { return static_cast<int>(line_starts_.size()); }
  [[nodiscard]] std::string_view line(int number) const;
  [[nodiscard]] Where where(std::size_t offset) const;

  /// Fills in the file and the source line of a diagnostic that has no file yet.
  void locate(Diagnostic& diagnostic) const;

  /// Runs `work`, and locates any error that it throws in this file.
  template <typename Work>
  auto locating(const Work& work) const {
    try {
      return work();
    } catch (Error& error) {
      locate(error.diagnostic);
      throw;
    }
  }

 private:
  std::string name_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
};

}  // namespace tilesim::inline base
