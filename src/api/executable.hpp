#pragma once

#include <memory>

#include "interp/job.hpp"
#include "program/placement.hpp"

namespace tilesim::run {

/// A parsed trace file.
class Trace {
 public:
  /// Fails with `syntax`, `bad-input` or `limit`.
  Trace(std::string file_name, std::string_view text);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  /// The function with this name; with no name, the only candidate.
  [[nodiscard]] const ir::Function& function(std::string_view name) const;
  /// The profile with this name; with no name, the function's target.
  [[nodiscard]] const Profile& profile(const ir::Function& function, std::string_view name) const;

  Source source;
  ir::Module module;
  Callees callees;
};

struct Linted {
  std::vector<Diagnostic> diagnostics;
  int needs_data_from_line = 0;  ///< From there on, races and unwritten reads could not be followed.
};

/// One function, verified for one model.
class Kernel {
 public:
  /// `as_lint` adds the compiler's rules.
  Kernel(const Trace& trace, const ir::Function& function, const Model& model, bool as_lint = false);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  /// What verifying found. Only a valid kernel can be bound and run.
  [[nodiscard]] std::vector<Diagnostic> diagnostics() const { return located(findings_); }
  [[nodiscard]] bool is_valid() const { return status_of(findings_.all()) != Status::invalid; }

  /// An argument by name or position, or a tile by name. Fails with `bad-input`.
  [[nodiscard]] Port input(std::string_view name) const;
  [[nodiscard]] Port output(std::string_view name) const;
  /// The pointers that it may store to; failing those, the tiles that its last instruction writes.
  [[nodiscard]] std::vector<Port> results() const;

  [[nodiscard]] Outcome run(const Job& job) const;
  /// Everything that can be found without data.
  [[nodiscard]] Linted lint(Int max_steps = limits::default_steps) const;

 private:
  [[nodiscard]] std::vector<Port> arguments() const;
  [[nodiscard]] Port port(std::string_view name, bool is_input) const;
  [[nodiscard]] std::vector<Diagnostic> located(const Findings& findings) const;
  [[nodiscard]] std::vector<Space> place_tiles(const Job& job) const;
  void check_mixed_placement();

  const Trace& trace_;
  Model model_;
  Program program_;
  Sites sites_;
  Survey survey_;
  Findings findings_;
};

}  // namespace tilesim::run
