// The classes of `tilesim/kernel.hpp`.
#include "api/executable.hpp"

namespace tilesim {

Trace::Trace(std::string_view text, std::string file_name)
    : parsed_(std::make_shared<const api::ParsedTrace>(std::move(file_name), text)) {}

std::string_view Trace::text() const { return parsed_->source.text(); }

Kernel Trace::kernel(const Target& target, std::string_view function) const {
  return Kernel(std::make_shared<const api::Executable>(parsed_, parsed_->entry(function), target));
}

std::vector<Kernel> Trace::kernels(const Target& target) const {
  std::vector<Kernel> all;
  for (const program::Entry& entry : parsed_->entries)
    all.push_back(Kernel(std::make_shared<const api::Executable>(parsed_, entry, target)));
  return all;
}

void Trace::locate(Diagnostic& diagnostic) const { parsed_->source.locate(diagnostic); }

const std::string& Kernel::function() const { return executable_->function.name; }

std::string_view Kernel::profile() const { return executable_->model.profile->name; }

std::vector<Diagnostic> Kernel::diagnostics() const { return executable_->diagnostics(); }

bool Kernel::is_valid() const { return executable_->is_valid(); }

std::vector<Port> Kernel::arguments() const {
  std::vector<Port> ports;
  for (const interp::Named& argument : executable_->arguments())
    ports.push_back(executable_->port_of(argument));
  return ports;
}

Port Kernel::input(std::string_view name) const { return executable_->port_of(executable_->input(name)); }

Port Kernel::output(std::string_view name) const { return executable_->port_of(executable_->output(name)); }

void Kernel::require_unambiguous(std::string_view name, bool is_input) const {
  executable_->require_unambiguous(name, is_input);
}

Result Kernel::run(const Run& run) const { return executable_->run(run); }

Result Kernel::lint(const Run& run) const { return executable_->lint(run); }

}  // namespace tilesim
