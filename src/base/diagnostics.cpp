#include "base/diagnostics.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include <array>
#include <utility>
#include "base/text.hpp"

namespace tilesim::inline base {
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

struct IdRow {
  std::string_view name;
  Status status;  ///< That of a run with this finding. One that lets it pass is a warning.
};

constexpr auto id_rows = [] {
  using enum Status;
  return std::to_array<IdRow>(
      {{"syntax", invalid},         {"unsupported", invalid},   {"illegal-operand", invalid},
       {"misaligned", invalid},     {"out-of-range", invalid},  {"bad-input", invalid},
       {"limit", invalid},          {"mismatch", fail},         {"operand-overlap", fail},
       {"tile-clobber", fail},      {"uninit-read", fail},      {"dn-misread", fail},
       {"sync-race", fail},         {"sync-deadlock", fail},    {"stray-index", fail},
       {"tmp-overrun", pass},       {"index-rounded", pass},    {"unsigned-as-float", pass},
       {"nan-order", pass},         {"device-quirk", pass},     {"undefined-output", pass},
       {"assumed-behaviour", pass}, {"compiler-rejects", pass}, {"shape-mismatch", pass},
       {"unknown-attribute", pass}, {"approximate", pass},      {"flag-left-set", pass},
       {"doubtful-data", pass},     {"empty-launch", pass},     {"pitch-mismatch", fail},
       {"flag-overflow", fail}});
}();

}  // namespace

const std::vector<std::string>& id_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all(id_rows.size());
    std::ranges::transform(id_rows, all.begin(), &IdRow::name);
    return all;
  }();
  return names;
}

const std::string& name_of(Id id) { return id_names()[static_cast<std::size_t>(id)]; }

std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

Status status_of(const Diagnostic& diagnostic, bool strict) {
  if (diagnostic.severity == Severity::note) return Status::pass;
  if (diagnostic.severity == Severity::warning) return strict ? Status::fail : Status::pass;
  const auto* const row = std::ranges::find(id_rows, diagnostic.id, &IdRow::name);
  return row != id_rows.end() && row->status == Status::invalid ? Status::invalid : Status::fail;
}

Status status_of(const std::vector<Diagnostic>& diagnostics, bool strict) {
  Status worst = Status::pass;
  for (const Diagnostic& diagnostic : diagnostics) worst = std::max(worst, status_of(diagnostic, strict));
  return worst;
}

Diagnostic diagnose(Id id, std::string message, Notes notes, Where where) {
  Diagnostic diagnostic;
  diagnostic.id = name_of(id);
  diagnostic.severity =
      id_rows[static_cast<std::size_t>(id)].status == Status::pass ? Severity::warning : Severity::error;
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

Diagnostic with_severity(Severity severity, Diagnostic diagnostic) {
  diagnostic.severity = severity;
  return diagnostic;
}

Diagnostic with_remedy(Diagnostic diagnostic, std::string_view remedy, std::string_view subject) {
  diagnostic.remedy = remedy;
  diagnostic.subject = subject;
  return diagnostic;
}

void fail(Id id, std::string message, Notes notes, Where where) {
  throw Error(diagnose(id, std::move(message), std::move(notes), where));
}

void Findings::insert(Key<std::string> key, Diagnostic diagnostic, Cause cause) {
  if (is_closed) return;
  const auto [entry, is_new] = seen_.try_emplace(std::move(key), all_.size());
  if (!is_new) {
    ++all_[entry->second].diagnostic.count;
    return;
  }
  if (!binds_tiles && diagnostic.id == name_of(Id::uninit_read)) diagnostic.remedy.clear();
  if (const When when = diagnostic.iteration.empty() ? now() : nullptr) diagnostic.iteration = *when;
  bool is_shown = true;
  if (cause == Cause::nan && first_nan_) {
    // One note keeps each id in the report, where a case file may ask for it.
    diagnostic.severity = Severity::note;
    is_shown = std::ranges::none_of(
        all_, [&](const Entry& other) { return other.is_shown && other.diagnostic.id == diagnostic.id; });
    if (diagnostic.line != all_[*first_nan_].diagnostic.line) later_nan_lines_.insert(diagnostic.line);
  } else if (cause == Cause::nan) {
    first_nan_ = all_.size();
  }
  if (on_new && is_shown) on_new(diagnostic);
  all_.push_back({std::move(diagnostic), is_shown});
}

void Findings::add(Diagnostic diagnostic, std::string_view topic, Cause cause) {
  Key<std::string> key(diagnostic.line, diagnostic.column, diagnostic.id, topic, diagnostic.file);
  insert(std::move(key), std::move(diagnostic), cause);
}

void Findings::add_once(Diagnostic diagnostic, std::string_view topic) {
  Key<std::string> key(-1, 0, diagnostic.id, topic, "");
  if (!seen_.contains(key)) insert(std::move(key), std::move(diagnostic));
}

bool Findings::has_anywhere(Id id, std::string_view topic) const {
  return std::ranges::any_of(seen_, [&](const auto& entry) {
    return std::get<2>(entry.first) == name_of(id) && std::get<3>(entry.first) == topic;
  });
}

Findings::Entry* Findings::entry_of(Id id, Where where, std::string_view topic) {
  const auto entry =
      seen_.find(Key<std::string_view>(where.line, where.column, name_of(id), topic, where.file));
  return entry == seen_.end() ? nullptr : &all_[entry->second];
}

Diagnostic* Findings::find(Id id, Where where, std::string_view topic) {
  Entry* const entry = entry_of(id, where, topic);
  return entry == nullptr ? nullptr : &entry->diagnostic;
}

void Findings::withdraw(Id id, Where where, std::string_view topic) {
  if (Entry* const entry = entry_of(id, where, topic)) entry->is_shown = false;
}

bool Findings::repeat(Id id, Where where, std::string_view topic) {
  if (is_closed) return true;
  Diagnostic* const earlier = find(id, where, topic);
  if (earlier != nullptr) ++earlier->count;
  return earlier != nullptr;
}

bool Findings::has(Id id, Where where, std::string_view topic) const {
  return is_closed || seen_.contains(Key<std::string_view>(-1, 0, name_of(id), topic, "")) ||
         seen_.contains(Key<std::string_view>(where.line, where.column, name_of(id), topic, where.file));
}

bool Findings::has_changed_since(const Findings& start) const {
  return std::ranges::any_of(seen_, [&](const auto& known) {
    const auto& [key, position] = known;
    if (position >= start.all_.size()) return std::get<0>(key) >= 0;
    const Entry& then = start.all_[position];
    return all_[position].is_shown != then.is_shown ||
           all_[position].diagnostic.notes != then.diagnostic.notes;
  });
}

bool Findings::append(const Findings& start, const Findings& later) {
  const bool has_news = later.has_changed_since(start);
  if (has_changed_since(start) || (has_news && all_.size() > start.all_.size())) return false;
  const Findings earlier = has_news ? std::exchange(*this, later) : Findings();
  for (std::size_t i = 0; i < start.all_.size(); ++i)
    all_[i].diagnostic.count +=
        (has_news ? earlier : later).all_[i].diagnostic.count - start.all_[i].diagnostic.count;
  std::map<std::size_t, Key<std::string>> unseen;
  for (const auto& [key, position] : later.seen_) {
    if (!seen_.contains(key)) unseen.emplace(position, key);
  }
  for (const auto& [position, key] : unseen) {
    seen_.emplace(key, all_.size());
    all_.push_back(later.all_[position]);
  }
  return true;
}

std::vector<Diagnostic> Findings::all() const {
  std::vector<Diagnostic> shown;
  for (std::size_t i = 0; i < all_.size(); ++i) {
    if (all_[i].is_shown) shown.push_back(all_[i].diagnostic);
    if (i != first_nan_ || later_nan_lines_.empty()) continue;
    shown.back().notes.push_back(fmt::format("a NaN also decides results at line{} {}",
                                             later_nan_lines_.size() > 1 ? "s" : "",
                                             fmt::join(later_nan_lines_, ", ")));
  }
  return shown;
}

void Reporter::operator()(Id id, std::string message, Notes notes, std::string_view topic,
                          Cause cause) const {
  if (findings == nullptr) return;
  findings->add(with_remedy(diagnose(id, std::move(message), std::move(notes), where), {},
                            id == Id::assumed_behaviour ? topic : ""),
                topic, cause);
}

void Reporter::note(Id id, std::string message, Notes notes, std::string_view topic) const {
  if (findings == nullptr) return;
  Diagnostic diagnostic = diagnose(id, std::move(message), std::move(notes), where);
  diagnostic.severity = Severity::note;
  findings->add_once(std::move(diagnostic), topic);
}

}  // namespace tilesim::inline base

namespace tilesim {

std::string to_string(const Iteration& iteration) {
  std::string text;
  for (const auto& [name, value] : iteration)
    text += text.empty()       ? fmt::format("block {}", value)
            : name == core_key ? fmt::format(", {}", core_names.at(value))
                               : fmt::format(", %{} = {}", name, value);
  return text;
}

std::string to_string(const Diagnostic& diagnostic) {
  std::string text = diagnostic.file.empty() ? "tilesim" : diagnostic.file;
  if (diagnostic.line > 0) text += fmt::format(":{}:{}", diagnostic.line, diagnostic.column);
  text += fmt::format(": {}: {} [{}]\n", name_of(diagnostic.severity), diagnostic.message, diagnostic.id);
  if (!diagnostic.source_line.empty()) text += excerpt(diagnostic.source_line, diagnostic.column);
  // Outside every loop of block 0, the line says it all.
  if (const Iteration& when = diagnostic.iteration; when.size() > 1 || (!when.empty() && when[0].second != 0))
    text += fmt::format("  note: in {}\n", to_string(when));
  for (const std::string& note : diagnostic.notes) text += fmt::format("  note: {}\n", note);
  if (diagnostic.count > 1)
    text += fmt::format("  note: found {} times; this is the first\n", diagnostic.count);
  return printable(text);
}

}  // namespace tilesim
