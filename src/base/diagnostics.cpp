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
      "tile-clobber uninit-read dn-misread sync-race sync-deadlock stray-index tmp-overrun index-rounded "
      "unsigned-as-float nan-order device-quirk undefined-output assumed-behaviour compiler-rejects "
      "shape-mismatch unknown-attribute approximate",
      ' ');
  return names;
}

const std::string& name_of(Id id) { return id_names()[static_cast<std::size_t>(id)]; }

std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

Status status_of(const Diagnostic& diagnostic, bool strict) {
  if (diagnostic.severity == Severity::note) return Status::pass;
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
  place(diagnostic, where);
  return diagnostic;
}

void place(Diagnostic& diagnostic, Where where) {
  if (diagnostic.line != 0 || !diagnostic.file.empty()) return;
  diagnostic.line = where.line;
  diagnostic.column = where.column;
  diagnostic.file = where.file;
}

Diagnostic with_remedy(Diagnostic diagnostic, std::string_view remedy, std::string_view subject) {
  diagnostic.remedy = remedy;
  diagnostic.subject = subject;
  return diagnostic;
}

void fail(Id id, std::string message, Notes notes, Where where) {
  throw Error(diagnose(id, std::move(message), std::move(notes), where));
}

void Findings::insert(Key<std::string> key, Diagnostic diagnostic) {
  const auto [entry, is_new] = seen_.try_emplace(std::move(key), all_.size());
  if (is_new) {
    all_.push_back(std::move(diagnostic));
  } else {
    ++all_[entry->second].count;
  }
}

void Findings::add(Diagnostic diagnostic, std::string_view topic) {
  Key<std::string> key(diagnostic.line, diagnostic.column, diagnostic.id, topic, diagnostic.file);
  insert(std::move(key), std::move(diagnostic));
}

void Findings::add_once(Diagnostic diagnostic, std::string_view topic) {
  Key<std::string> key(-1, 0, diagnostic.id, topic, "");
  if (!seen_.contains(key)) insert(std::move(key), std::move(diagnostic));
}

bool Findings::repeat(Id id, Where where, std::string_view topic) {
  const auto entry =
      seen_.find(Key<std::string_view>(where.line, where.column, name_of(id), topic, where.file));
  if (entry != seen_.end()) ++all_[entry->second].count;
  return entry != seen_.end();
}

bool Findings::has(Id id, Where where, std::string_view topic) const {
  return seen_.contains(Key<std::string_view>(-1, 0, name_of(id), topic, "")) ||
         seen_.contains(Key<std::string_view>(where.line, where.column, name_of(id), topic, where.file));
}

void Reporter::operator()(Id id, std::string message, Notes notes, std::string_view topic) const {
  if (findings == nullptr) return;
  findings->add(with_remedy(diagnose(id, std::move(message), std::move(notes), where), {},
                            id == Id::assumed_behaviour ? topic : ""),
                topic);
}

void Reporter::note(Id id, std::string message, Notes notes, std::string_view topic) const {
  if (findings == nullptr) return;
  Diagnostic diagnostic = diagnose(id, std::move(message), std::move(notes), where);
  diagnostic.severity = Severity::note;
  findings->add_once(std::move(diagnostic), topic);
}

std::string to_string(const Diagnostic& diagnostic) {
  std::string text = diagnostic.file.empty() ? "tilesim" : diagnostic.file;
  if (diagnostic.line > 0) text += fmt::format(":{}:{}", diagnostic.line, diagnostic.column);
  text += fmt::format(": {}: {} [{}]\n", name_of(diagnostic.severity), diagnostic.message, diagnostic.id);
  if (!diagnostic.source_line.empty()) text += excerpt(diagnostic.source_line, diagnostic.column);
  for (const std::string& note : diagnostic.notes) text += fmt::format("  note: {}\n", note);
  if (diagnostic.count > 1)
    text += fmt::format("  note: found {} times; this is the first\n", diagnostic.count);
  return printable(text);
}

}  // namespace tilesim
