// The public API, on top of `Kernel`.
#include "api/kernel.hpp"
#include "base/text.hpp"

namespace tilesim {
namespace {

Bytes to_bytes(const Blob& blob) { return {blob.view().begin(), blob.view().end()}; }

RunResult run_or_throw(std::string_view text, const RunRequest& request) {
  const run::Trace trace(request.file_name, text);
  const ir::Function& function = trace.function(request.function);
  const run::Kernel kernel(
      trace, function,
      {&trace.profile(function, request.target.profile), request.target.semantics, request.target.saturate});
  if (!kernel.is_valid()) return {Status::invalid, kernel.diagnostics(), {}, {}};

  run::Job job;
  for (const auto& [name, bytes] : request.inputs) {
    const run::Port port = kernel.input(name);
    const bool is_new =
        job.inputs
            .try_emplace(port.slot, run::Input{Blob::copy_of(bytes), {}, {}, "the input " + quote(name)})
            .second;
    require(is_new, Id::bad_input, "%{} is bound twice", port.value->name);
  }
  for (const std::string& name : request.outputs) job.outputs.push_back(kernel.output(name));
  job.ub_image = Blob::copy_of(request.ub_image);
  job.ub_fill = request.ub_fill.value_or(job.ub_fill);
  job.sync = request.sync;
  job.blocks = request.blocks;

  const run::Outcome outcome = kernel.run(job);
  RunResult result = {status_of(outcome.diagnostics), outcome.diagnostics, {}, to_bytes(outcome.ub)};
  for (std::size_t i = 0; i < outcome.outputs.size(); ++i)
    result.outputs[request.outputs[i]] = to_bytes(outcome.outputs[i].data.bytes);
  return result;
}

ColumnResult reduce_or_throw(const ColumnReduce& reduce, ByteView matrix) {
  const Elem elem = parse_elem(reduce.dtype);
  const Int size = size_of(elem);
  require(reduce.rows > 0 && reduce.cols > 0, Id::illegal_operand,
          "the matrix must have at least one row and one column");
  require(checked_mul_add(checked_mul_add(reduce.rows, reduce.cols), size) == length(matrix), Id::bad_input,
          "{} bytes are not a {}x{} matrix of {}", matrix.size(), reduce.rows, reduce.cols, elem);

  const Elem index_elem = reduce.with_values ? signed_of_size(size) : Elem::i32;
  const auto tile = [&](Int rows, Elem of) {
    return fmt::format("!pto.tile<{0}x{1}x{2}, valid={0}x{3}>", rows,
                       up32(reduce.cols * size_of(of)) / size_of(of), ir_name_of(of), reduce.cols);
  };
  RunRequest request;
  request.target = reduce.target;
  request.inputs["src"] = {matrix.begin(), matrix.end()};
  request.outputs =
      reduce.with_values ? std::vector<std::string>{"idx", "val"} : std::vector<std::string>{"idx"};
  RunResult run =
      run_or_throw(fmt::format("{}%idx = {} %src : {} -> {}{}", reduce.with_values ? "%val, " : "",
                               reduce.minimum ? "tcolargmin" : "tcolargmax", tile(reduce.rows, elem),
                               reduce.with_values ? tile(1, elem) + ", " : "", tile(1, index_elem)),
                   request);

  ColumnResult result = {run.status, std::move(run.diagnostics), {}, std::move(run.outputs["val"])};
  const Array indices = {index_elem, Blob::copy_of(run.outputs["idx"])};
  for (Int col = 0; col < indices.count(); ++col)
    result.indices.push_back(static_cast<std::int32_t>(indices.at(col)));
  return result;
}

}  // namespace

RunResult run_trace(std::string_view text, const RunRequest& request) try {
  return run_or_throw(text, request);
} catch (const Error& error) {
  return {Status::invalid, {error.diagnostic}, {}, {}};
}

ColumnResult column_arg_reduce(const ColumnReduce& reduce, std::span<const std::uint8_t> matrix) try {
  return reduce_or_throw(reduce, matrix);
} catch (const Error& error) {
  return {Status::invalid, {error.diagnostic}, {}, {}};
}

std::string_view version() { return TILESIM_VERSION; }

}  // namespace tilesim
