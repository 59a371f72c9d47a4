// What stands behind the public `Trace` and `Kernel`.
#pragma once

#include "interp/interpreter.hpp"

namespace tilesim::run {

struct ParsedTrace {
  /// Fails with `syntax`, `bad-input` or `limit`.
  ParsedTrace(std::string file_name, std::string_view text);
  ParsedTrace(const ParsedTrace&) = delete;
  ParsedTrace& operator=(const ParsedTrace&) = delete;

  /// The function with this name; with no name, the only candidate.
  [[nodiscard]] const ir::Function& function(std::string_view name) const;
  /// With no profile, the function's target decides.
  [[nodiscard]] Model model(const ir::Function& function, const Target& target) const;

  Source source;
  ir::Module module;
  Callees callees;
};

/// One function, linked and verified for one model.
class Executable {
 public:
  Executable(std::shared_ptr<const ParsedTrace> trace, const ir::Function& of_function, const Target& target);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;

  [[nodiscard]] std::vector<Diagnostic> diagnostics() const { return located(findings_); }
  [[nodiscard]] bool is_valid() const { return status_of(findings_.all()) != Status::invalid; }

  [[nodiscard]] std::vector<Named> arguments() const;
  /// An argument by name or position, or a tile by name. Fails with `bad-input`.
  [[nodiscard]] Named input(std::string_view name) const;
  /// Of several with one name, a run that stops at a line means the last that is defined up to there.
  [[nodiscard]] Named output(std::string_view name, int stop_line = 0) const;

  void require_unambiguous(std::string_view name, bool is_input) const;
  [[nodiscard]] Port port_of(const Named& named) const;

  [[nodiscard]] Result run(const Run& run, const Instruments& instruments = {}) const;
  [[nodiscard]] Result lint(const Run& run) const;

  const ir::Function& function;
  const Model model;

 private:
  /// The pointers that it may store to; failing those, the tiles that its last instruction writes.
  [[nodiscard]] std::vector<Named> results() const;
  [[nodiscard]] Named port(std::string_view name, bool is_input, int stop_line = 0) const;
  [[nodiscard]] Job job_of(const Run& run) const;
  [[nodiscard]] Launch launch_of(Mode mode, const Job& job, Findings& findings) const;
  [[nodiscard]] std::vector<Diagnostic> located(const Findings& findings) const;
  [[nodiscard]] std::vector<Space> place_tiles(const Job& job) const;

  std::shared_ptr<const ParsedTrace> trace_;
  Program program_;
  Sites sites_;
  Survey survey_;
  Findings findings_;
};

}  // namespace tilesim::run
