#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tilesim {

enum class Severity {
  warning,
  error,
  note,  ///< Never fails a run, even a strict one.
};

/// How a run ended. The command line exits with 0, 1 and 2 for these.
enum class Status {
  pass,     ///< It ran; there may be warnings.
  fail,     ///< It ran, and found a hazard or a mismatch.
  invalid,  ///< The trace or the request is wrong, or uses something that is not modelled.
};

/// `block`, in a mixed kernel the core, and then the variables of the enclosing loops, the outermost first.
using Iteration = std::vector<std::pair<std::string, std::int64_t>>;

/// The core has this key, which no variable can have. Its value is a position among the names.
inline constexpr std::string_view core_key = "@core";
inline constexpr std::array<std::string_view, 3> core_names = {"cube", "vec0", "vec1"};

/// `block 0, %col = 512`, or `block 0, vec1, %col = 512`.
std::string to_string(const Iteration& iteration);

/// One finding. `id` is stable across releases; the wording is not.
struct Diagnostic {
  std::string id;
  Severity severity = Severity::error;
  std::string message;
  std::string file;  ///< Empty if the finding belongs to no file.
  int line = 0;      ///< From 1; 0 if it belongs to no line.
  int column = 0;
  std::string source_line;
  std::vector<std::string> notes;  ///< The numbers and the fix.
  std::int64_t count = 1;          ///< How often the same finding came up.
  /// What the caller could give to mend it, for a front end to advise in its own words: `data` or `number`
  /// for the port named `subject`, `function`, `profile`, `max_steps`, `blocks`, `tolerance`, or a
  /// `conversion` to the type `subject`. Mostly empty.
  std::string remedy = {};
  std::string subject = {};  ///< Of `assumed-behaviour`: the fact.
  Iteration iteration = {};  ///< Where it first came up; empty if that was not during a run.
  int step = 0;              ///< Of a chain, from 1.
};

/// `file:line:column: severity: message [id]`, then the source line with a caret, then the notes.
std::string to_string(const Diagnostic& diagnostic);

}  // namespace tilesim
