#include "base/source.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace tilesim::inline base {

Source::Source(std::string name, std::string_view text)
    : name_(std::move(name)), text_(without_bom(text)), line_starts_{0} {
  locating([&] {
    require(text_.find('\0') == std::string::npos, Id::bad_input,
            "this is not UTF-8 text: it holds zero bytes, as UTF-16 and binary files do; save it as UTF-8");
  });
  for (std::size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n')) {
      line_starts_.push_back(static_cast<std::uint32_t>(i + 1));
    }
  }
}

std::string_view Source::line(int number) const {
  if (number < 1 || number > line_count()) return {};
  const auto index = static_cast<std::size_t>(number);
  const std::size_t end = number == line_count() ? text_.size() : line_starts_[index];
  std::string_view result = text().substr(line_starts_[index - 1], end - line_starts_[index - 1]);
  while (result.ends_with('\n') || result.ends_with('\r')) result.remove_suffix(1);
  return result;
}

Where Source::where(std::size_t offset) const {
  const auto next = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  return {static_cast<int>(next - line_starts_.begin()), static_cast<int>(offset - *(next - 1)) + 1};
}

void Source::locate(Diagnostic& diagnostic) const {
  // Every finding in a file of one huge line would otherwise hold a copy of it.
  constexpr std::size_t longest_line = 4096;
  if (!diagnostic.file.empty()) return;
  diagnostic.file = name_;
  const std::string_view text = line(diagnostic.line);
  if (static_cast<std::size_t>(diagnostic.column) < longest_line)
    diagnostic.source_line = text.substr(0, longest_line);
}

}  // namespace tilesim::inline base
