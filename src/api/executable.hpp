// What stands behind the public `Trace` and `Kernel`.
#pragma once

#include <mutex>
#include "interp/interpreter.hpp"

namespace tilesim::api {

using program::no_slot;
using program::Node;
using program::Program;
using program::Slot;

struct ParsedTrace {
  /// Fails with `syntax`, `bad-input` or `limit`.
  ParsedTrace(std::string file_name, std::string_view text);
  ParsedTrace(const ParsedTrace&) = delete;
  ParsedTrace& operator=(const ParsedTrace&) = delete;

  /// The function or the pair with this name; with no name, the only candidate.
  [[nodiscard]] program::Entry entry(std::string_view name) const;
  /// With no profile, the function's target decides.
  [[nodiscard]] Model model(const ir::Function& function, const Target& target) const;

  Source source;
  ir::Module module;
  program::Callees callees;
  std::vector<program::Entry> entries;
};

struct SharedBuffer {
  Elem elem;
  std::shared_ptr<device::Allocation> allocation;
  Input first;  ///< What its first contents say of their shape.
};

/// One function, linked and verified for one model.
class Executable {
 public:
  Executable(std::shared_ptr<const ParsedTrace> trace, const program::Entry& entry, const Target& target);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;

  [[nodiscard]] std::vector<Diagnostic> diagnostics() const { return located(findings_); }
  [[nodiscard]] bool is_valid() const { return status_of(findings_.all()) != Status::invalid; }

  [[nodiscard]] std::vector<interp::Named> arguments() const;
  /// An argument by name or position, or a tile by name. Fails with `bad-input`.
  [[nodiscard]] interp::Named input(std::string_view name) const;
  /// Of several with one name, a run that stops at a line means the last that is defined up to there.
  [[nodiscard]] interp::Named output(std::string_view name, int stop_line = 0) const;

  void require_unambiguous(std::string_view name, bool is_input) const;
  [[nodiscard]] Port port_of(const interp::Named& named) const;

  [[nodiscard]] Result run(const Run& run, const device::Instruments& instruments = {}) const;
  [[nodiscard]] Result lint(const Run& run) const;

  const ir::Function& function;
  const Model model;

 private:
  /// The pointers that it may store to; failing those, the tiles that its last instruction writes.
  [[nodiscard]] std::vector<interp::Named> results() const;
  void require_valid() const;
  [[nodiscard]] interp::Named port(std::string_view name, bool is_input, int stop_line = 0) const;
  [[nodiscard]] interp::Job job_of(const Run& run, Findings& findings) const;
  void bind_buffer(const interp::Named& named, const Buffer& buffer, interp::Job& job,
                   Findings& findings) const;
  [[nodiscard]] std::vector<Diagnostic> located(const Findings& findings) const;
  [[nodiscard]] std::vector<program::Placement> place_tiles(const interp::Job& job) const;

  std::shared_ptr<const ParsedTrace> trace_;
  Program program_;
  program::Sites sites_;
  program::Survey survey_;
  mutable std::once_flag is_indexed_;
  mutable std::multimap<std::string_view, Slot> slots_by_name_;  ///< In order. The first search makes it.
  Findings findings_;
};

}  // namespace tilesim::api
