// The parser with the interpreter: lints and runs each function. The size of the input picks the model.
#include "data/generators.hpp"
#include "machine/profile.hpp"

namespace {

using namespace tilesim;

void try_kernel(const Kernel& kernel, std::size_t size) {
  if (!kernel.is_valid()) return;
  Run run = {
      .with_results = true, .blocks = 1 + static_cast<int>(size % 2), .max_steps = 5000, .with_map = true};
  static constexpr std::array<std::uint8_t, 8> forty = {40};
  for (const Port& port : kernel.arguments()) {
    const Elem elem = port.dtype == "index" ? Elem::i64 : parse_elem(port.dtype == "i1" ? "u8" : port.dtype);
    if (port.kind == Port::Kind::scalar) {
      run.inputs[port.name].bytes = std::span(forty).first(static_cast<std::size_t>(size_of(elem)));
    } else {
      run.inputs[port.name].generator = data::make_generator(size % 4 < 2 ? "edge" : "ties", 1, elem);
    }
  }
  static_cast<void>(kernel.lint({.max_steps = run.max_steps}));
  for (const Diagnostic& diagnostic : kernel.run(run).diagnostics) to_string(diagnostic);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const Trace trace({reinterpret_cast<const char*>(data), size}, "fuzz");
  const Target target = {std::string(profiles()[size % 3 == 0 ? 1 + size % 4 : 0].name),
                         size % 5 == 0 ? Semantics::manual : Semantics::device, size % 7 == 0};
  for (const Kernel& kernel : trace.kernels(target)) try_kernel(kernel, size);
  return 0;
} catch (const Error& error) {
  to_string(error.diagnostic);
  return 0;
}
