#include "base/diagnostics.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace tilesim {
namespace {

/// The source line and a caret under `column`. A long line is cut to a window around the caret.
std::string excerpt(std::string_view line, int column) {
  constexpr std::size_t window = 120;
  const auto continues_character = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80; };
  const std::size_t caret = std::min(line.size(), static_cast<std::size_t>(std::max(column, 1) - 1));
  std::size_t first = caret > window - 20 ? caret - window / 2 : 0;
  std::size_t last = std::min(line.size(), first + window);
  while (first < caret && continues_character(line[first])) ++first;
  while (last < line.size() && continues_character(line[last])) ++last;

  std::string indent = first > 0 ? "   " : "";
  for (const char c : line.substr(first, caret - first)) {
    if (!continues_character(c)) indent += c == '\t' ? '\t' : ' ';
  }
  return fmt::format("{}{}{}\n{}^\n", first > 0 ? "..." : "", line.substr(first, last - first),
                     last < line.size() ? "..." : "", indent);
}

}  // namespace

const std::vector<std::string>& id_names() {
  static const std::vector<std::string> names = split(
      "syntax unsupported illegal-operand misaligned out-of-range bad-input limit mismatch operand-overlap "
      "tile-clobber uninit-read dn-misread sync-race sync-deadlock tmp-overrun index-rounded "
      "unsigned-as-float nan-order device-quirk undefined-output assumed-behaviour compiler-rejects",
      ' ');
  return names;
}

const std::string& name_of(Id id) { return id_names()[static_cast<std::size_t>(id)]; }

Status status_of(const Diagnostic& diagnostic, bool strict) {
  if (diagnostic.severity == Severity::warning) return strict ? Status::fail : Status::pass;
  const auto position = std::find(id_names().begin(), id_names().end(), diagnostic.id) - id_names().begin();
  return position < static_cast<int>(Id::mismatch) ? Status::invalid : Status::fail;
}

Status status_of(const std::vector<Diagnostic>& diagnostics, bool strict) {
  Status worst = Status::pass;
  for (const Diagnostic& diagnostic : diagnostics) worst = std::max(worst, status_of(diagnostic, strict));
  return worst;
}

Diagnostic diagnose(Id id, std::string message, Notes notes, Where where) {
  Diagnostic diagnostic;
  diagnostic.id = name_of(id);
  diagnostic.severity = id < Id::tmp_overrun ? Severity::error : Severity::warning;
  diagnostic.message = std::move(message);
  diagnostic.notes = std::move(notes);
  diagnostic.line = where.line;
  diagnostic.column = where.column;
  return diagnostic;
}

void Error::place(Where where) {
  if (diagnostic.line != 0 || !diagnostic.file.empty()) return;
  diagnostic.line = where.line;
  diagnostic.column = where.column;
}

void fail(Id id, std::string message, Notes notes, Where where) {
  throw Error(diagnose(id, std::move(message), std::move(notes), where));
}

void Findings::add(Diagnostic diagnostic, std::string_view subject) {
  const auto [entry, is_new] = seen_.try_emplace(
      {diagnostic.line, diagnostic.column, diagnostic.id, std::string(subject)}, all_.size());
  if (is_new) {
    all_.push_back(std::move(diagnostic));
  } else {
    ++all_[entry->second].count;
  }
}

bool Findings::repeat(Id id, Where where) {
  const auto entry = seen_.find({where.line, where.column, name_of(id), {}});
  if (entry != seen_.end()) ++all_[entry->second].count;
  return entry != seen_.end();
}

void Reporter::operator()(Id id, std::string message, Notes notes, std::string_view subject) const {
  if (findings != nullptr) findings->add(diagnose(id, std::move(message), std::move(notes), where), subject);
}

std::string to_string(const Diagnostic& diagnostic) {
  std::string text = diagnostic.file.empty() ? "tilesim" : diagnostic.file;
  if (diagnostic.line > 0) text += fmt::format(":{}:{}", diagnostic.line, diagnostic.column);
  text += fmt::format(": {}: {} [{}]\n", diagnostic.severity == Severity::error ? "error" : "warning",
                      diagnostic.message, diagnostic.id);
  if (!diagnostic.source_line.empty()) text += excerpt(diagnostic.source_line, diagnostic.column);
  for (const std::string& note : diagnostic.notes) text += fmt::format("  note: {}\n", note);
  if (diagnostic.count > 1)
    text += fmt::format("  note: found {} times; this is the first\n", diagnostic.count);
  return printable(text);
}

}  // namespace tilesim
