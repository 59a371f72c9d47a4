// The functions of `tilesim/tilesim.hpp`, on top of `Kernel`.
#include "base/blob.hpp"
#include "base/text.hpp"

namespace tilesim {
namespace {

RunResult run_or_throw(std::string_view text, const RunRequest& request) {
  Run run = {.outputs = request.outputs,
             .ub_image = request.ub_image,
             .ub_fill = request.ub_fill,
             .sync = request.sync,
             .blocks = request.blocks};
  for (const auto& [name, bytes] : request.inputs)
    run.inputs[name] = {.bytes = bytes, .origin = "the input " + quote(name)};
  const Result result = Trace(text, request.file_name).kernel(request.target, request.function).run(run);
  RunResult copy = {result.status, result.diagnostics, {}, {result.ub.bytes.begin(), result.ub.bytes.end()}};
  for (std::size_t i = 0; i < result.outputs.size(); ++i)
    copy.outputs[request.outputs[i]].assign(result.outputs[i].bytes.begin(), result.outputs[i].bytes.end());
  return copy;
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
