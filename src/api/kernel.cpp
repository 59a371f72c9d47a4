// The classes of `tilesim/kernel.hpp`.
#include "api/executable.hpp"
#include "numeric/recast.hpp"

namespace tilesim {
namespace {

/// Calls `work` with a run whose inputs have the types of their ports.
template <typename Work>
Result with_recast_inputs(const Kernel& kernel, Run run, const Work& work) try {
  for (auto& [name, input] : run.inputs) {
    if (input.dtype.empty() || !kernel.is_valid()) continue;
    const Port port = kernel.input(name);
    const std::string subject = "%" + port.name;
    const bool is_scalar = port.kind == Port::Kind::scalar;
    const Array array =
        is_scalar ? Array::zeros(elem_of(port), 1) : recast(input.dtype, input.bytes, elem_of(port), subject);
    if (is_scalar) array.set(0, recast_scalar(input.dtype, input.bytes, array.elem, subject));
    require(port.dtype != "i1" || array.at(0) <= 1, Id::bad_input, "{} is an i1, so it must be 0 or 1",
            subject);
    if (array.bytes.data() == input.bytes.data()) continue;
    input.bytes = array.bytes.view();
    input.owner = array.bytes.owner();
  }
  return work(run);
} catch (const Error& error) {
  return {.diagnostics = {error.diagnostic}};
}

}  // namespace

Trace::Trace(std::string_view text, std::string file_name)
    : parsed_(std::make_shared<const run::ParsedTrace>(std::move(file_name), text)) {}

std::string_view Trace::text() const { return parsed_->source.text(); }

Kernel Trace::kernel(const Target& target, std::string_view function) const {
  return Kernel(std::make_shared<const run::Executable>(parsed_, parsed_->function(function), target));
}

std::vector<Kernel> Trace::kernels(const Target& target) const {
  std::vector<Kernel> all;
  for (const ir::Function& function : parsed_->module.functions) {
    if (function.has_body)
      all.push_back(Kernel(std::make_shared<const run::Executable>(parsed_, function, target)));
  }
  return all;
}

void Trace::locate(Diagnostic& diagnostic) const { parsed_->source.locate(diagnostic); }

const std::string& Kernel::function() const { return executable_->function.name; }

std::string_view Kernel::profile() const { return executable_->model.profile->name; }

std::vector<Diagnostic> Kernel::diagnostics() const { return executable_->diagnostics(); }

bool Kernel::is_valid() const { return executable_->is_valid(); }

std::vector<Port> Kernel::arguments() const {
  std::vector<Port> ports;
  for (const run::Named& argument : executable_->arguments()) ports.push_back(executable_->port_of(argument));
  return ports;
}

Port Kernel::input(std::string_view name) const { return executable_->port_of(executable_->input(name)); }

Port Kernel::output(std::string_view name) const { return executable_->port_of(executable_->output(name)); }

Result Kernel::run(const Run& run) const {
  return with_recast_inputs(*this, run, [&](const Run& exact) { return executable_->run(exact); });
}

Result Kernel::lint(const Run& run) const {
  return with_recast_inputs(*this, run, [&](const Run& exact) { return executable_->lint(exact); });
}

}  // namespace tilesim
