#pragma once

#include <fmt/format.h>

#include <exception>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "tilesim/diagnostic.hpp"

namespace tilesim {

/// In the order of their exit codes: invalid, then hazards, then warnings.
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
  tmp_overrun,
  index_rounded,
  unsigned_as_float,
  nan_order,
  device_quirk,
  undefined_output,
  assumed_behaviour,
  compiler_rejects,
};

const std::vector<std::string>& id_names();
const std::string& name_of(Id id);

/// The status that one diagnostic, or the worst of several, gives a run.
Status status_of(const Diagnostic& diagnostic, bool strict = false);
Status status_of(const std::vector<Diagnostic>& diagnostics, bool strict = false);

struct Where {
  int line = 0;
  int column = 0;
};

using Notes = std::vector<std::string>;

Diagnostic diagnose(Id id, std::string message, Notes notes = {}, Where where = {});

/// A diagnostic that ends the work at hand. Whoever knows the file or the line adds it on the way up.
struct Error : std::exception {
  explicit Error(Diagnostic cause) : diagnostic(std::move(cause)) {}
  [[nodiscard]] const char* what() const noexcept override { return diagnostic.message.c_str(); }
  void place(Where where);

  Diagnostic diagnostic;
};

[[noreturn]] void fail(Id id, std::string message, Notes notes = {}, Where where = {});

/// Fails unless `holds`. The message is only formatted on failure.
template <typename... Args>
void require(bool holds, Id id, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) [[unlikely]]
    fail(id, fmt::format(message, std::forward<Args>(args)...));
}

/// The findings of one run. Those with the same id, place and subject are kept once, with a count.
class Findings {
 public:
  void add(Diagnostic diagnostic, std::string_view subject = {});

  /// Counts a finding again, if it is here already.
  bool repeat(Id id, Where where);
  [[nodiscard]] const std::vector<Diagnostic>& all() const { return all_; }

 private:
  using Key = std::tuple<int, int, std::string, std::string>;
  std::vector<Diagnostic> all_;
  std::map<Key, std::size_t> seen_;
};

/// Findings, bound to the op that is being executed.
struct Reporter {
  Findings* findings = nullptr;  ///< Null for a trial run, whose findings are dropped.
  Where where;

  void operator()(Id id, std::string message, Notes notes = {}, std::string_view subject = {}) const;
  /// Spares a loop the wording of a finding that has been made before.
  [[nodiscard]] bool repeats(Id id) const { return findings == nullptr || findings->repeat(id, where); }
};

}  // namespace tilesim
