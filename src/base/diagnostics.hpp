#pragma once

#include <fmt/format.h>

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "tilesim/kernel.hpp"

namespace tilesim::inline base {

enum class Id {
  syntax,
  unsupported,
  illegal_operand,
  misaligned,
  out_of_range,
  bad_input,
  limit,
  mismatch,
  operand_overlap,
  tile_clobber,
  uninit_read,
  dn_misread,
  sync_race,
  sync_deadlock,
  stray_index,
  tmp_overrun,
  index_rounded,
  unsigned_as_float,
  nan_order,
  device_quirk,
  undefined_output,
  assumed_behaviour,
  compiler_rejects,
  shape_mismatch,
  unknown_attribute,
  approximate,
  flag_left_set,
  doubtful_data,
  empty_launch,
  pitch_mismatch,
  flag_overflow,
};

const std::vector<std::string>& id_names();
const std::string& name_of(Id id);
std::string_view name_of(Severity severity);

/// The status that one diagnostic, or the worst of several, gives a run.
Status status_of(const Diagnostic& diagnostic, bool strict = false);
Status status_of(const std::vector<Diagnostic>& diagnostics, bool strict = false);

struct Where {
  int line = 0;
  int column = 0;
  std::string_view file = {};  ///< Empty within a trace, which fills in its own name afterwards.

  auto operator<=>(const Where&) const = default;
};

using Notes = std::vector<std::string>;

Diagnostic diagnose(Id id, std::string message, Notes notes = {}, Where where = {});

/// Gives a diagnostic its place, unless it has one. Whoever knows the place does so, on an error's way up.
void place(Diagnostic& diagnostic, Where where);

Diagnostic with_severity(Severity severity, Diagnostic diagnostic);

/// The diagnostic, with what the caller could give to mend it.
Diagnostic with_remedy(Diagnostic diagnostic, std::string_view remedy, std::string_view subject = {});

[[noreturn]] void fail(Id id, std::string message, Notes notes = {}, Where where = {});

/// Fails unless `holds`. The message is only formatted on failure.
template <typename... Args>
void require(bool holds, Id id, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) [[unlikely]]
    fail(id, fmt::format(message, std::forward<Args>(args)...));
}

/// An iteration that is cheap to keep. Null stands for none.
using When = std::shared_ptr<const Iteration>;

/// What several findings may stem from. Only the first of them is then a warning.
enum class Cause : std::uint8_t { own, nan };

/// The findings of one run. Those with the same id, place and topic are kept once, with a count.
class Findings {
 public:
  /// One that has no iteration gets the present one.
  void add(Diagnostic diagnostic, std::string_view topic = {}, Cause cause = Cause::own);
  /// Keeps one finding on this topic, wherever it comes up.
  void add_once(Diagnostic diagnostic, std::string_view topic);
  /// For a check that knows its advice only later. Null if there is no such finding.
  Diagnostic* find(Id id, Where where, std::string_view topic);
  /// Takes a finding back, since another has turned out to be its cause.
  void withdraw(Id id, Where where, std::string_view topic);

  /// Counts a finding again, if it is here already.
  bool repeat(Id id, Where where, std::string_view topic = {});
  /// Whether it is here, from this place or for the whole run.
  [[nodiscard]] bool has(Id id, Where where, std::string_view topic) const;
  [[nodiscard]] bool has_anywhere(Id id, std::string_view topic) const;
  [[nodiscard]] std::vector<Diagnostic> all() const;
  /// Both these and `later` began as copies of `start`. Adds what `later` has found since, if it would have
  /// found the same after these. Returns whether it did.
  bool append(const Findings& start, const Findings& later);

  [[nodiscard]] When now() const { return clock ? clock() : nullptr; }

  std::function<When()> clock;                    ///< Set by a front end while it runs.
  std::function<void(const Diagnostic&)> on_new;  ///< Sees each finding as it arises, before any late advice.
  bool binds_tiles = true;  ///< Whether a finding may advise to give a tile its data from outside.
  bool is_closed = false;   ///< Drops new findings: the device would not have come this far.

 private:
  template <typename Text>
  using Key = std::tuple<int, int, Text, Text, Text>;  ///< Line, column, id, topic and file.
  /// Finds a key without a copy of its texts.
  struct Before {
    using is_transparent = void;
    bool operator()(const Key<std::string_view>& a, const Key<std::string_view>& b) const { return a < b; }
  };

  struct Entry {
    Diagnostic diagnostic;
    bool is_shown = true;
  };

  void insert(Key<std::string> key, Diagnostic diagnostic, Cause cause = Cause::own);
  /// Other than by counts, and by findings that a run has only once.
  [[nodiscard]] bool has_changed_since(const Findings& start) const;
  Entry* entry_of(Id id, Where where, std::string_view topic);

  std::vector<Entry> all_;
  std::map<Key<std::string>, std::size_t, Before> seen_;
  std::optional<std::size_t> first_nan_;
  std::set<int> later_nan_lines_;
};

/// Findings, bound to the op that is being executed.
struct Reporter {
  Findings* findings = nullptr;  ///< Null for a trial run, whose findings are dropped.
  Where where;

  void operator()(Id id, std::string message, Notes notes = {}, std::string_view topic = {},
                  Cause cause = Cause::own) const;
  /// With the severity `note`, and once in a run.
  void note(Id id, std::string message, Notes notes, std::string_view topic) const;

  // These spare a loop the work for a finding that has been made before.
  [[nodiscard]] bool repeats(Id id, std::string_view topic = {}) const {
    return findings == nullptr || findings->repeat(id, where, topic);
  }
  [[nodiscard]] bool has_made(Id id, std::string_view topic) const {
    return findings == nullptr || findings->has(id, where, topic);
  }
};

}  // namespace tilesim::inline base
