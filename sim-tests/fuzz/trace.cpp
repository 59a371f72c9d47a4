// The parser with the interpreter: lints and runs each function. The size of the input picks the model.
#include "api/kernel.hpp"
#include "data/generators.hpp"

namespace {

using namespace tilesim;

void try_function(const run::Trace& trace, const ir::Function& function, const Model& model) {
  const run::Kernel kernel(trace, function, model, true);
  if (!kernel.is_valid()) return;
  run::Job job;
  job.max_steps = 5000;
  job.max_global_bytes = limits::mib;
  job.blocks = 1 + static_cast<int>(function.values.size() % 2);
  job.wants_map = true;
  job.outputs = kernel.results();
  for (std::size_t i = 0; i < function.body.arguments.size(); ++i) {
    const run::Port port = kernel.input(std::to_string(i));
    run::Input& input = job.inputs[port.slot];
    if (port.type().is_scalar()) {
      input.bytes = Blob::zeros(size_of(port.type().elem));
      *input.bytes.data() = 40;
    } else if (port.type().kind != ir::Kind::multi_tile) {
      input.generator = harness::make_generator(trace.source.text().size() % 2 == 0 ? "edge" : "ties", 1);
    }
  }
  static_cast<void>(kernel.lint(job.max_steps));
  for (const Diagnostic& diagnostic : kernel.run(job).diagnostics) to_string(diagnostic);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const run::Trace trace("fuzz", {reinterpret_cast<const char*>(data), size});
  const Model model = {&profiles()[size % 3 == 0 ? 1 + size % 4 : 0],
                       size % 5 == 0 ? Semantics::manual : Semantics::device, size % 7 == 0};
  for (const auto& [name, function] : trace.callees) try_function(trace, *function, model);
  return 0;
} catch (const Error& error) {
  to_string(error.diagnostic);
  return 0;
}
