// What all launches of one program share: `TILESIM_OPTIONS`, the reports and the exit code.
#pragma once

#include "base/source.hpp"
#include "console/console.hpp"
#include "cxx/runtime/program_report.hpp"
#include "cxx/runtime/scopes.hpp"

namespace tilesim::runtime {

/// What holds for one launch, or one call of the host.
struct Context {
  std::shared_ptr<const Settings> settings;
  std::shared_ptr<Scope> scope;
  std::optional<Diagnostic> refusal;  ///< Why the options are wrong, if there is a scope to tell.
  ProgramReport* report = nullptr;
};

/// Any thread may call it.
class Process {
 public:
  static Process& get();

  /// Reads the options again if they have changed. Without a scope, wrong ones end the program.
  Context context();
  /// Prints a finding now, unless its line has had it before or a scope will be told.
  void show(Diagnostic diagnostic, std::string_view folder, const Context& context);
  /// The same for all findings of a record, which is then kept for the report.
  void publish(report::Record record, std::string_view folder, const Context& context);
  /// From now on every finding is printed, since the program will not get back to its scope.
  void expect_end();
  /// Writes the reports, and returns the exit code that the launches have earned.
  int conclude();
  /// For a fault that the program cannot outlive.
  [[noreturn]] void end(int least_exit_code);
  [[noreturn]] void refuse(Diagnostic cause, std::string_view folder, const Context& context);
  /// The worst status of the forked children that have not ended with it as their exit code. It asks only
  /// once.
  Status take_status_of_children();

  void print(std::string_view line);
  /// Empty if the file cannot be read. `folder` is the one in which it was compiled.
  std::string source_line(std::string_view folder, Where where);

  std::atomic<bool> has_seen_its_line = false;  ///< One that `--watch` or `--stop-at` names.
  std::atomic<bool> can_record = true;          ///< False once a recording could not be written.

 private:
  using Key = std::tuple<std::string, int, std::string, Severity, std::string>;
  using Counts = std::array<std::atomic<int>, 3>;

  Process();
  void start_as_child();
  void read_options(const std::string& text);
  /// Gives it its source line, and returns what it shares with its repetitions.
  Key complete(Diagnostic& diagnostic, std::string_view folder);
  [[nodiscard]] bool hands_over(const Context& context) const;
  void earn(Status status);

  const data::Path first_folder_;
  const std::string first_options_;
  std::optional<std::string> options_;
  Context of_options_;
  console::Console console_;
  std::map<data::Path, ProgramReport> reports_;
  Status worst_ = Status::pass;
  std::set<Key> shown_;
  std::map<data::Path, std::optional<Source>> sources_;
  bool is_ending_ = false;
  bool is_child_ = false;
  Counts* children_;  ///< By status, in memory that `fork` shares. A child that calls `_exit` stays counted.
};

}  // namespace tilesim::runtime
