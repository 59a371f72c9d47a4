// The extension module `tilesim._core`: the public C++ API, with nothing added. Arrays cross it as buffers,
// so it does not depend on any version of numpy.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "tilesim/ops.hpp"

#include "gil.hpp"

namespace py = pybind11;
using namespace tilesim;
using python::WithoutGil;

namespace {

/// A trace may hold any bytes, and a message may quote them.
py::str text(std::string_view bytes) {
  return py::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}

py::list texts(const std::vector<std::string>& lines) {
  py::list list;
  for (const std::string& line : lines) list.append(text(line));
  return list;
}

/// Bytes of a result, which an array keeps alive as its base.
struct ResultBytes {
  std::span<const std::uint8_t> bytes;
  std::shared_ptr<void> owner;
};

py::object memory(std::span<const std::uint8_t> bytes, const std::shared_ptr<void>& owner) {
  if (owner && !bytes.empty()) return py::cast(ResultBytes{bytes, owner});
  return py::bytearray(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

/// Keeps arrays from being resized or freed while the GIL is released.
class Borrowed {
 public:
  /// `pair` is a dense array and the name of its type.
  Elements take(const py::handle& pair) {
    const auto [array, dtype] = pair.cast<std::pair<py::buffer, std::string>>();
    const py::buffer_info& view = views_.emplace_back(array.request());
    return {
        dtype,
        {view.shape.begin(), view.shape.end()},
        {static_cast<const std::uint8_t*>(view.ptr), static_cast<std::size_t>(view.size * view.itemsize)}};
  }

 private:
  std::vector<py::buffer_info> views_;
};

Target target_of(std::string profile, bool is_manual, bool saturate) {
  return {std::move(profile), is_manual ? Semantics::manual : Semantics::device, saturate};
}

Input input_of(const py::handle& value, const std::string& name, Borrowed& borrowed) {
  if (py::isinstance<Input::FromLaunch>(value)) return {.from_launch = value.cast<Input::FromLaunch>()};
  if (py::isinstance<Buffer>(value)) return {.buffer = value.cast<Buffer>()};
  const Elements elements = borrowed.take(value);
  Input input = {.bytes = elements.bytes, .origin = "the input " + name, .dtype = elements.dtype};
  input.is_untyped = elements.dtype.empty();
  if (elements.extents.size() >= 2) {
    Shape& shape = input.shape.emplace(Shape{1, elements.extents.back()});
    for (std::size_t axis = 0; axis + 1 < elements.extents.size(); ++axis)
      shape.rows *= elements.extents[axis];
  }
  return input;
}

py::tuple execute(const Kernel& kernel, Run run, const py::dict& inputs, const py::object& ub,
                  bool only_lints) {
  Borrowed borrowed;
  for (const auto& [name, value] : inputs)
    run.inputs[name.cast<std::string>()] = input_of(value, name.cast<std::string>(), borrowed);
  if (!ub.is_none()) run.ub_image = borrowed.take(ub).bytes;
  std::vector<std::string> printed;
  run.print = [&](std::string_view line) { printed.emplace_back(line); };
  Result result;
  {
    WithoutGil released;
    run.poll = [&] {
      released.borrow([] {
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      });
    };
    result = only_lints ? kernel.lint(run) : kernel.run(run);
  }
  return py::make_tuple(std::move(result), texts(printed));
}

py::tuple compute_arrays(std::string instruction, const py::list& operands, Target target, std::string mode,
                         std::map<std::string, std::string> attributes, std::string dtype,
                         std::string result_dtype, std::vector<std::int64_t> shape,
                         std::optional<bool> with_tmp,
                         std::optional<std::pair<std::int64_t, std::int64_t>> tile) {
  Borrowed borrowed;
  Computation computation = {
      std::move(target), std::move(instruction),  std::move(mode),  {},      std::move(attributes),
      std::move(dtype),  std::move(result_dtype), std::move(shape), with_tmp};
  if (tile) computation.tile = Shape{tile->first, tile->second};
  for (const py::handle operand : operands) computation.operands.push_back(borrowed.take(operand));
  Computed computed;
  {
    const WithoutGil released;
    computed = compute(computation);
  }
  py::list results;
  for (const Elements& result : computed.results)
    results.append(py::make_tuple(memory(result.bytes, result.owner), result.dtype, result.extents));
  return py::make_tuple(results, std::move(computed.diagnostics));
}

/// numpy takes no bf16 through DLPack, so such a tensor is relabelled as u16. Returns whether it was one.
bool relabel_bf16(const py::capsule& capsule) {
  // The start of DLPack's DLTensor.
  struct Tensor {
    void* data;
    std::int32_t device_type;
    std::int32_t device_id;
    std::int32_t rank;
    std::uint8_t type_code;
  };
  constexpr std::uint8_t unsigned_code = 1;
  constexpr std::uint8_t bfloat_code = 4;
  auto* const tensor = static_cast<Tensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  if (tensor == nullptr) throw py::error_already_set();
  const bool is_bf16 = tensor->type_code == bfloat_code;
  if (is_bf16) tensor->type_code = unsigned_code;
  return is_bf16;
}

void bind_diagnostics(py::module_& module) {
  py::class_<Diagnostic>(module, "Diagnostic")
      .def_readonly("id", &Diagnostic::id)
      .def_property_readonly("severity",
                             [](const Diagnostic& self) {
                               return self.severity == Severity::error  ? "error"
                                      : self.severity == Severity::note ? "note"
                                                                        : "warning";
                             })
      .def_property_readonly("message", [](const Diagnostic& self) { return text(self.message); })
      .def_property_readonly("file", [](const Diagnostic& self) { return text(self.file); })
      .def_readonly("line", &Diagnostic::line)
      .def_readonly("column", &Diagnostic::column)
      .def_property_readonly("notes", [](const Diagnostic& self) { return texts(self.notes); })
      .def_readonly("count", &Diagnostic::count)
      .def_readonly("iteration", &Diagnostic::iteration)
      .def_readonly("remedy", &Diagnostic::remedy)
      .def_readonly("subject", &Diagnostic::subject)
      .def("__str__", [](const Diagnostic& self) { return text(to_string(self)); });

  // The module keeps this alive.
  static const py::handle failure = py::exception<Error>(module, "Failure");
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      PyErr_SetObject(failure.ptr(), py::cast(error.diagnostic).ptr());
    }
  });
}

void bind_results(py::module_& module) {
  py::class_<ResultBytes>(module, "Memory", py::buffer_protocol()).def_buffer([](const ResultBytes& self) {
    return py::buffer_info(const_cast<std::uint8_t*>(self.bytes.data()), std::ssize(self.bytes));
  });
  const auto pair_of = [](Shape shape) { return std::pair(shape.rows, shape.cols); };
  py::class_<Port>(module, "Port")
      .def_readonly("name", &Port::name)
      .def_property_readonly("kind",
                             [](const Port& self) {
                               return self.kind == Port::Kind::scalar ? "scalar"
                                      : self.kind == Port::Kind::tile ? "tile"
                                                                      : "memory";
                             })
      .def_readonly("dtype", &Port::dtype)
      .def_property_readonly("valid", [=](const Port& self) { return pair_of(self.valid); })
      .def_readonly("may_be_stored_to", &Port::may_be_stored_to);
  py::class_<Range>(module, "Range").def_readonly("begin", &Range::begin).def_readonly("end", &Range::end);
  py::class_<Bounds>(module, "Bounds")
      .def_property_readonly("low", [](const Bounds& self) { return memory(self.low, self.owner); })
      .def_property_readonly("high", [](const Bounds& self) { return memory(self.high, self.owner); })
      .def_readonly("assumptions", &Bounds::assumptions);
  py::class_<Output>(module, "Output")
      .def_readonly("bounds", &Output::bounds)
      .def_readonly("port", &Output::port)
      .def_property_readonly("memory", [](const Output& self) { return memory(self.bytes, self.owner); })
      .def_property_readonly(
          "extents",
          [](const Output& self) {
            return self.shape ? std::vector{self.shape->rows, self.shape->cols} : self.extents;
          })
      .def_readonly("undefined", &Output::undefined)
      .def_readonly("approximate", &Output::approximate)
      .def_readonly("never_stored", &Output::never_stored);
  py::class_<Buffer>(module, "Buffer")
      .def(py::init([](const py::handle& elements) {
        Borrowed borrowed;
        const Input contents = input_of(elements, "of a buffer", borrowed);
        return Buffer(contents.dtype, contents);
      }))
      .def("_read", [](const Buffer& self) { return self.read(); })
      .def("_handle", [](const Buffer& self) { return reinterpret_cast<std::uintptr_t>(self.handle()); });
  py::class_<Result>(module, "Result")
      .def_property_readonly("status", [](const Result& self) { return static_cast<int>(self.status); })
      .def_readonly("diagnostics", &Result::diagnostics)
      .def_readonly("outputs", &Result::outputs)
      .def_readonly("ub", &Result::ub)
      .def_readonly("unchecked", &Result::unchecked)
      .def_readonly("has_met_condition", &Result::has_met_condition)
      .def_property_readonly("stopped_at", [](const Result& self) {
        return self.stopped ? std::optional(self.stopped->line) : std::nullopt;
      });
}

void bind_kernels(py::module_& module) {
  py::class_<Target>(module, "Target").def(py::init(&target_of));
  py::enum_<Input::FromLaunch>(module, "FromLaunch")
      .value("block_index", Input::FromLaunch::block_index)
      .value("block_count", Input::FromLaunch::block_count)
      .value("subblock_index", Input::FromLaunch::subblock_index);
  py::enum_<Sync>(module, "Sync")
      .value("by_trace", Sync::by_trace)
      .value("automatic", Sync::automatic)
      .value("manual", Sync::manual);
  py::class_<Watch>(module, "Watch")
      .def(py::init([](std::vector<std::string> names, int line, bool at_nan,
                       const std::vector<std::pair<std::string, std::string>>& when) {
        return Watch{std::move(names), line, at_nan, {when.begin(), when.end()}};
      }));
  py::class_<Run>(module, "Run")
      .def(py::init<>())
      .def_readwrite("outputs", &Run::outputs)
      .def_readwrite("with_results", &Run::with_results)
      .def_readwrite("with_bounds", &Run::with_bounds)
      .def_readwrite("ub_fill", &Run::ub_fill)
      .def_readwrite("sync", &Run::sync)
      .def_readwrite("blocks", &Run::blocks)
      .def_readwrite("states_blocks", &Run::states_blocks)
      .def_readwrite("max_steps", &Run::max_steps)
      .def_readwrite("jobs", &Run::jobs)
      .def_readwrite("watch", &Run::watch);
  py::class_<Kernel>(module, "Kernel")
      .def_property_readonly("function", &Kernel::function)
      .def_property_readonly("profile", &Kernel::profile)
      .def("arguments", &Kernel::arguments)
      .def("input", &Kernel::input)
      .def("require_unambiguous", &Kernel::require_unambiguous)
      .def("execute", &execute);
  py::class_<Trace>(module, "Trace")
      .def(py::init<std::string_view, std::string>(), py::call_guard<WithoutGil>())
      .def("text", [](const Trace& self) { return py::bytes(self.text().data(), self.text().size()); })
      .def("kernel", &Trace::kernel, py::call_guard<WithoutGil>())
      .def("kernels", &Trace::kernels, py::call_guard<WithoutGil>());
}

void bind_ops(py::module_& module) {
  py::class_<Signature::Operand>(module, "Operand")
      .def_readonly("name", &Signature::Operand::name)
      .def_readonly("is_number", &Signature::Operand::is_number)
      .def_readonly("is_optional", &Signature::Operand::is_optional);
  py::class_<Signature::Attribute>(module, "Attribute")
      .def_readonly("name", &Signature::Attribute::name)
      .def_readonly("choices", &Signature::Attribute::choices)
      .def_readonly("fallback", &Signature::Attribute::fallback);
  py::class_<Signature>(module, "Signature")
      .def_readonly("instruction", &Signature::instruction)
      .def_readonly("mode", &Signature::mode)
      .def_readonly("summary", &Signature::summary)
      .def_readonly("operands", &Signature::operands)
      .def_readonly("results", &Signature::results)
      .def_readonly("attributes", &Signature::attributes)
      .def_readonly("dtypes", &Signature::dtypes)
      .def_readonly("takes_result_dtype", &Signature::takes_result_dtype)
      .def_readonly("takes_shape", &Signature::takes_shape)
      .def_readonly("takes_tmp", &Signature::takes_tmp)
      .def_readonly("takes_tile", &Signature::takes_tile)
      .def_readonly("may_be_approximate", &Signature::may_be_approximate);
  module.def("signatures", &signatures);
  module.def("compute", &compute_arrays);
  module.def("find_mismatch", [](const py::handle& got, const py::handle& want, const py::list& ends,
                                 bool are_of_got, std::optional<double> rtol, std::optional<double> atol,
                                 std::optional<std::int64_t> ulp, const std::string& name) {
    Borrowed borrowed;
    if (ends.empty()) return find_mismatch(borrowed.take(got), borrowed.take(want), {rtol, atol, ulp}, name);
    const Bounds bounds = {borrowed.take(ends[0]).bytes, borrowed.take(ends[1]).bytes};
    return find_mismatch_with_bounds(borrowed.take(got), borrowed.take(want), bounds, are_of_got,
                                     {rtol, atol, ulp}, name);
  });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  WithoutGil::guard_exit();
  bind_diagnostics(module);
  bind_results(module);
  bind_kernels(module);
  bind_ops(module);
  module.def("relabel_bf16", &relabel_bf16);
  module.def("profile_names", &profile_names);
  module.def("version", &version);
}
