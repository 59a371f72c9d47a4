// Runs a kernel, and lays its data out as the vendor's tests expect.
#include <toml++/toml.h>

#include <set>
#include <sstream>

#include "base/text.hpp"
#include "emit/cpp_writer.hpp"
#include "emit/ir_writer.hpp"
#include "golden/cube/pipeline.hpp"
#include "golden/folder.hpp"
#include "golden/recipe.hpp"
#include "isa/binding.hpp"
#include "machine/assumptions.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::golden {
namespace {

constexpr std::string_view kernel_file = "kernel.pto";

struct SeenInput {
  std::string name;
  std::string extension = "bin";
  std::string scalar;                                        ///< Its value, if it is one.
  std::shared_ptr<Bytes> bytes = std::make_shared<Bytes>();  ///< As they were before the run.
  bool is_read_back = false;
};

void widen_to_physical(const Port& tile, Input& input) {
  const Int size = size_of(elem_of(tile));
  const Int row_bytes = tile.valid.cols * size;
  if (std::min(tile.valid.rows, tile.valid.cols) <= 0 || length(input.bytes) != tile.valid.rows * row_bytes ||
      input.shape.value_or(tile.valid) != tile.valid)
    return;
  const Blob whole = Blob::zeros(tile.physical.rows * tile.physical.cols * size);
  for (Int row = 0; row < tile.valid.rows; ++row)
    std::copy_n(&input.bytes[row * row_bytes], row_bytes, whole.data() + row * tile.physical.cols * size);
  input = {.bytes = whole.view(), .owner = whole.owner(), .origin = input.origin};
}

/// A generated pointer becomes an output too, so that all of it is generated.
void watch_input(const Port& port, Input& input, Run& run, std::vector<SeenInput>& seen) {
  SeenInput& entry = seen.emplace_back();
  entry.name = port.name;
  const Array given = {elem_of(port), Blob::sharing(input.bytes, input.owner)};
  const bool is_tile_data = port.kind == Port::Kind::tile && !input.generator;
  if (is_tile_data && input.shape && std::min(port.valid.rows, port.valid.cols) == dynamic) {
    // Its shape sets the tile's valid region, and only a .npy file keeps one.
    const std::string file = data::npy_bytes({given, input.shape});
    entry.bytes->assign(file.begin(), file.end());
    entry.extension = "npy";
    return;
  }
  if (is_tile_data) widen_to_physical(port, input);
  if (port.kind == Port::Kind::scalar) {
    entry.scalar = input.from_launch == Input::FromLaunch::no            ? exact_text(given.elem, given.at(0))
                   : input.from_launch == Input::FromLaunch::block_index ? "block:idx"
                   : input.from_launch == Input::FromLaunch::block_count ? "block:num"
                                                                         : "block:sub";
  } else if (input.generator) {
    entry.is_read_back = port.kind == Port::Kind::memory;
    if (entry.is_read_back) run.outputs.push_back(port.name);
    input.generator = [generate = input.generator, bytes = entry.bytes, size = size_of(given.elem)](
                          std::span<std::uint8_t> elements, Int first, Shape grid) {
      generate(elements, first, grid);
      bytes->resize(std::max(length(*bytes), first * size + length(elements)));
      std::ranges::copy(elements, bytes->begin() + first * size);
    };
  } else {
    entry.bytes->assign(input.bytes.begin(), input.bytes.end());
  }
}

/// The golden's file and the board's.
using FileNames = std::array<std::string, 2>;
/// A value and an index, in that order, get the vendor's names.
std::vector<FileNames> file_names(const std::vector<Output>& outputs, bool are_value_and_index) {
  if (are_value_and_index && outputs.size() == 2)
    return {{"golden.bin", "output_val.bin"}, {"idx.bin", "output_idx.bin"}};
  if (outputs.size() == 1) return {{"golden.bin", "output.bin"}};
  std::vector<FileNames> names;
  std::set<std::string> taken;
  for (const Output& named : outputs) {
    std::string stem = safe_file_name(named.port.name);
    while (!taken.insert(stem).second) stem += '_';
    names.push_back({fmt::format("golden_{}.bin", stem), fmt::format("output_{}.bin", stem)});
  }
  return names;
}

std::vector<std::string> ids_of(const Record& record) {
  std::set<std::string> ids;
  for (const Diagnostic& diagnostic : record.diagnostics) ids.insert(diagnostic.id);
  // The case has raw files of its own.
  ids.erase(name_of(Id::doubtful_data));
  return {ids.begin(), ids.end()};
}

std::string case_file_text(const cases::RunSpec& spec, const Record& record, toml::table inputs,
                           toml::table goldens) {
  inputs.is_inline(true);
  goldens.is_inline(true);
  toml::table entry{{"name", record.name},
                    {"trace", kernel_file},
                    {"profiles", toml::array{record.profile}},
                    {"made_for", record.profile},
                    {"origin", "simulator"},
                    {"in", std::move(inputs)},
                    {"expect", std::move(goldens)},
                    {"semantics", tilesim::name_of(record.semantics)}};
  if (!spec.function.empty()) entry.insert("func", spec.function);
  if (spec.target.saturate) entry.insert("saturate", true);
  if (spec.run.sync != Sync::by_trace)
    entry.insert("sync", spec.run.sync == Sync::manual ? "manual" : "auto");
  if (spec.run.blocks != 1) entry.insert("blocks", spec.run.blocks);
  if (spec.run.max_steps != limits::default_steps) entry.insert("max_steps", spec.run.max_steps);
  if (spec.run.ub_fill) entry.insert("ub_fill", Int{*spec.run.ub_fill});
  toml::array ids;
  for (const std::string& id : ids_of(record)) ids.push_back(id);
  if (!ids.empty()) entry.insert("diagnostics", std::move(ids));
  std::ostringstream text;
  text << "format = 1\n\n[[case]]\n" << toml::toml_formatter(entry, toml::format_flags::none) << "\n";
  return text.str();
}

Json ranges_json(const std::vector<Range>& ranges) {
  Json json = Json::array();
  for (const Range bytes : ranges) json.push_back({bytes.begin, bytes.end});
  return json;
}

void describe_outputs(const std::vector<Output>& outputs, const Case* of_case, GoldenCase& golden,
                      toml::table& goldens) {
  const bool assumes_nan_bits =
      std::ranges::count(golden.record.diagnostics, describe(Assumption::nan_bits), &Diagnostic::subject) > 0;
  const bool has_index = of_case != nullptr && of_case->instruction().has_role("val");
  const auto names = file_names(outputs, has_index);
  // Other instructions compare unsigned values as what they are.
  const bool takes_unsigned_for_float = of_case == nullptr || recipe_of(*of_case->form).has_vendor_layout;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& name = outputs[i].port.name;
    const Array data = array_of(outputs[i]);
    require(data.count() > 0, Id::bad_input, "the output %{} is empty", name);
    golden.files[names[i][0]] = data::as_text(data.bytes.view());
    goldens.insert(name, names[i][0]);
    // On a2a3 an unsigned value goes through the float max too. No index can have a NaN's bits there.
    const bool may_be_nan = is_float(data.elem) || (is_unsigned(data.elem) && takes_unsigned_for_float);
    golden.entry["outputs"].push_back(
        {{"name", name},
         {"dtype", tilesim::name_of(data.elem)},
         {"count", data.count()},
         {"golden", names[i][0]},
         {"dump", names[i][1]},
         {"undefined_bytes", ranges_json(outputs[i].undefined)},
         {"approximate_bytes", ranges_json(outputs[i].approximate)},
         {"nan_bits_assumed", assumes_nan_bits && may_be_nan && !(has_index && i == 1)}});
    if (const std::optional<Bound>& bound = outputs[i].bound;
        bound && (of_case == nullptr || !of_case->needs_exact_bits))
      golden.entry["outputs"].back()["bound"] = {{"steps", bound->steps},
                                                 {"relative", bound->relative},
                                                 {"skips_subnormals", bound->skips_subnormals}};
  }
}

/// An instruction may copy stale bytes of its tmp, or of its result, into that result's padding. A run on the
/// opposite UB shows which.
void mark_stale_bytes(const Trace& trace, cases::RunSpec spec, GoldenCase& golden) {
  spec.run.ub_fill = 0x32;
  const std::vector<Output> others = replay(trace, spec).result.outputs;
  for (std::size_t i = 0; i < others.size(); ++i) {
    Json& output = golden.entry["outputs"][i];
    const std::string& own = golden.files.at(output.at("golden"));
    const std::string_view other = data::as_text(others[i].bytes);
    if (own == other) continue;
    RangeSet stale;
    for (const Range bytes : others[i].undefined) stale.assign(bytes);
    for (Int at = 0; at < length(own); ++at) {
      if (own[at] != other[at]) stale.assign({at, at + 1});
    }
    output["undefined_bytes"] = ranges_json(stale.ranges());
  }
}

/// From a second run, so that the case file and its findings are those of a plain one.
void add_bounds(const Trace& trace, cases::RunSpec spec, GoldenCase& golden) {
  spec.on_input = nullptr;
  spec.run.with_bounds = true;
  spec.run.with_results = false;
  spec.run.outputs.clear();
  for (const Json& output : golden.entry["outputs"])
    spec.run.outputs.push_back("%" + output.at("name").get<std::string>());
  auto [record, result] = replay(trace, spec);
  if (!result.finished) throw Error(record.diagnostics.back());
  for (std::size_t i = 0; i < result.outputs.size(); ++i) {
    const Output& output = result.outputs[i];
    Json& entry = golden.entry["outputs"][i];
    entry["approximate_bytes"] = ranges_json(output.approximate);
    if (output.approximate.empty() || !output.bounds) continue;
    entry["bounds"]["assumptions"] = output.bounds->assumptions;
    for (const auto& [key, bytes] : {std::pair("low", output.bounds->low), {"high", output.bounds->high}}) {
      const std::string file = fmt::format("{}_{}", key, entry.at("golden").get<std::string>());
      golden.files[file] = data::as_text(bytes);
      entry["bounds"][key] = file;
    }
  }
  // These say what the bounds decide, and what they leave open.
  golden.record.diagnostics = std::move(record.diagnostics);
  std::erase_if(result.outputs, [](const Output& output) { return output.approximate.empty(); });
  cases::add_bounded_outputs(result.outputs, golden.record);
}

GoldenCase run_for_golden(const Trace& trace, cases::RunSpec spec, const std::string& name,
                          const Json& details, const Case* of_case) {
  std::vector<SeenInput> seen;
  spec.run.with_results = spec.run.outputs.empty();
  // A later run must find the inputs as they were.
  std::vector<std::shared_ptr<void>> borrowed;
  spec.on_input = [&](const Port& port, Input& input, Run& run) {
    watch_input(port, input, run, seen);
    if (port.may_be_stored_to) borrowed.push_back(std::move(input.owner));
  };
  auto [record, result] = replay(trace, spec);
  GoldenCase golden = {record, {}, {}};
  golden.record.name = name;
  if (result.finished && of_case != nullptr && !of_case->assumption.empty())
    golden.record.status = Status::pass;
  if (golden.record.status != Status::pass) return golden;
  const auto first_read_back = result.outputs.begin() + length(spec.run.outputs);
  const auto end_of_read_back = first_read_back + std::ranges::count(seen, true, &SeenInput::is_read_back);
  const auto is_only_an_input = [&](const Output& output) {
    return !spec.run.with_results || !output.port.may_be_stored_to;
  };
  result.outputs.erase(std::remove_if(first_read_back, end_of_read_back, is_only_an_input), end_of_read_back);
  require(!result.outputs.empty(), Id::bad_input,
          "this kernel stores nothing; name the tiles to keep with --keep");

  golden.entry = {
      {"dir", name}, {"profile", record.profile}, {"semantics", tilesim::name_of(spec.target.semantics)}};
  golden.entry.update(details);
  golden.entry.update({{"saturate", spec.target.saturate},
                       {"diagnostics", ids_of(record)},
                       {"kernel", kernel_file},
                       {"blocks", spec.run.blocks}});
  toml::table inputs;
  const auto file_count =
      std::ranges::count_if(seen, [](const SeenInput& input) { return !input.bytes->empty(); });
  for (const SeenInput& input : seen) {
    if (input.scalar.empty() && input.bytes->empty()) continue;
    const std::string source =
        !input.scalar.empty()
            ? input.scalar
            : fmt::format("input{}.{}", file_count == 1 ? "" : std::to_string(golden.files.size() + 1),
                          input.extension);
    if (input.scalar.empty()) golden.files[source] = data::as_text(*input.bytes);
    inputs.insert(input.name, source);
    golden.entry["inputs"][input.name] = source;
  }
  toml::table goldens;
  describe_outputs(result.outputs, of_case, golden, goldens);
  golden.files[std::string(kernel_file)] = trace.text();
  golden.files[std::string(cases::golden_case_file)] =
      case_file_text(spec, golden.record, std::move(inputs), std::move(goldens));
  // A probe is there to show the device's own bits. In a trace, atomic adds and branches leave no marks
  // without bounds.
  const bool is_approximate =
      std::ranges::any_of(result.outputs, [](const Output& output) { return !output.approximate.empty(); });
  if (of_case == nullptr || (is_approximate && of_case->assumption.empty() && !of_case->needs_exact_bits))
    add_bounds(trace, spec, golden);
  return golden;
}

Target target_of(const Model& model) {
  return {std::string(model.profile->name), model.semantics, model.saturate};
}

Json operand_json(const Standalone& operation, std::size_t role) {
  const isa::Call& call = operation.call;
  const isa::Role& declared = operation.roles()[role];
  const isa::Operand& operand = call.operands[role];
  const Tile& tile = operand.tile;
  Json json = {{"role", declared.name}, {"is_output", declared.is_out}};
  if (declared.is_tile()) {
    json.update({{"kind", "tile"},
                 {"dtype", tilesim::name_of(tile.elem())},
                 {"rows", tile.type.rows},
                 {"cols", tile.type.cols},
                 {"valid_rows", tile.valid_rows},
                 {"valid_cols", tile.valid_cols},
                 {"dynamic_rows", tile.type.valid_rows == dynamic},
                 {"dynamic_cols", tile.type.valid_cols == dynamic},
                 {"layout", tilesim::name_of(tile.type.layout)},
                 {"pad", static_cast<Bits>(tile.type.pad)},
                 {"address", tile.address}});
    if (operation.margins[role] > 0) json["margin"] = operation.margins[role];
  } else if (operand.view != nullptr) {
    json.update({{"kind", "view"},
                 {"dtype", tilesim::name_of(operand.view->elem)},
                 {"rows", operand.view->shape[3]},
                 {"cols", operand.view->shape[4]},
                 {"pitch", operand.view->strides[3]}});
  } else {
    json.update({{"kind", declared.kind == isa::Kind::counts ? "counts" : "scalar"},
                 {"dtype", tilesim::name_of(operand.elem)},
                 {"bits", operand.scalar}});
    if (declared.kind == isa::Kind::index) json["value"] = call.integer(role);
  }
  return json;
}

/// What index.json says of any case.
Json details_of(const Case& of_case, Int tmp_bytes) {
  return {{"op", of_case.instruction().name},
          {"mode", of_case.form->mode},
          {"dtype", tilesim::name_of(of_case.elem)},
          {"rows", of_case.shape.rows},
          {"cols", of_case.shape.cols},
          {"valid_rows", of_case.valid.rows},
          {"valid_cols", of_case.valid.cols},
          {"tmp_bytes", tmp_bytes},
          {"seed", of_case.seed}};
}

/// And of the instruction of one for the vector unit.
Json details_of(const Case& of_case, const Standalone& operation) {
  const isa::Call& call = operation.call;
  const isa::Form& form = operation.form;
  const std::size_t tmp = form.instruction->role("tmp");
  Json details = details_of(of_case, operation.has_tile(tmp) ? call[tmp].type.bytes() : 0);
  if (recipe_of(form).has_vendor_layout) {
    const Tile& idx = call[form.instruction->role("idx")];
    details.update({{"idx_dtype", tilesim::name_of(idx.elem())}, {"dst_cols", idx.type.cols}});
    for (std::size_t role = 0; role < operation.roles().size(); ++role) {
      if (call.has(role)) details[fmt::format("{}_addr", operation.roles()[role].name)] = call[role].address;
    }
  }
  if (of_case.loaded_cols) details["loaded_cols"] = *of_case.loaded_cols;
  if (!of_case.assumption.empty()) details["assumption"] = of_case.assumption;
  details["attributes"] = Json::object();
  for (std::size_t i = 0; i < form.instruction->attributes.size(); ++i) {
    const isa::Attribute& attribute = form.instruction->attributes[i];
    if (call.attributes[i] >= 0 || attribute.choices.empty())
      details["attributes"][std::string(attribute.name)] = encode(attribute, call.attributes[i]);
  }
  return details;
}

/// Once the files have their names.
void describe_operands(const Standalone& operation, const std::vector<Argument>& arguments, Json& entry) {
  std::size_t next_output = 0;
  for (std::size_t role = 0; role < operation.roles().size(); ++role) {
    if (!operation.call.has(role)) continue;
    Json operand = operand_json(operation, role);
    for (const Argument& argument : arguments) {
      if (argument.role == role && argument.is_input) operand["input"] = entry["inputs"][argument.name];
      if (argument.role != role || !argument.is_output) continue;
      Json& output = entry["outputs"][next_output++];
      operand["golden"] = output["golden"];
      output["cols"] = operand.contains("pitch") ? operand["pitch"] : operand["cols"];
    }
    entry["operands"].push_back(std::move(operand));
  }
  for (const Argument& argument : arguments) entry["arguments"].push_back(argument.name);
}

Json details_of(const Case& of_case, const Pipeline& steps) {
  Json details = details_of(of_case, 0);
  if (of_case.is_for_cube())
    details.update({{"core", name_of(CoreType::cube)},
                    {"width", of_case.width},
                    {"valid_width", of_case.valid_width},
                    {"attributes", of_case.attributes}});
  if (!of_case.assumption.empty()) details["assumption"] = of_case.assumption;
  if (!of_case.reading.empty()) details["reading"] = of_case.reading;
  for (const Pipeline::Buffer& buffer : steps.buffers) details["arguments"].push_back(buffer.name);
  return details;
}

/// A case's kernel, for either unit.
struct CaseKernel {
  struct Parameter {
    emit::Pointer pointer;
    std::optional<Array> data;
    bool is_output;
  };

  std::vector<Parameter> parameters;
  std::function<void(emit::Writer&)> write;
  Json details;
};

GoldenCase golden_of(const Case& of_case, const CaseKernel& kernel, const std::string& name, bool with_cpp) {
  cases::RunSpec spec;
  spec.trace = Path(name) / kernel_file;
  spec.target = target_of(of_case.model);
  emit::IrWriter in_ir;
  emit::CppWriter in_cpp;
  bool changes_an_input = false;
  for (const auto& [pointer, data, is_output] : kernel.parameters) {
    in_ir.pointers[in_ir.pointers.size()] = pointer;
    // The host need not know the element types.
    in_cpp.pointers[in_cpp.pointers.size()] = {pointer.name};
    if (data) spec.inputs.push_back({pointer.name, {.bytes = data->bytes}});
    if (is_output) spec.run.outputs.push_back(pointer.name);
    changes_an_input |= data && is_output;
  }
  kernel.write(in_ir);
  std::string function(of_case.instruction().name);
  std::ranges::replace(function, '.', '_');
  const Trace trace(fmt::format("// Written by tilesim golden for {}. The tiles have addresses, so PTOAS "
                                "needs --pto-level=level3.\n{}",
                                of_case.model.profile->name, in_ir.text(function, of_case.model.profile)),
                    spec.trace.string());
  GoldenCase golden = run_for_golden(trace, spec, name, kernel.details, &of_case);
  std::ranges::copy(of_case.remarks, std::back_inserter(golden.record.diagnostics));
  if (golden.record.status != Status::pass) return golden;
  // The first run has changed a table that it stores to, and such an instruction has no tmp.
  if (!changes_an_input && !of_case.is_pipeline()) mark_stale_bytes(trace, spec, golden);
  const std::vector<Diagnostic> linted = trace.kernel(spec.target).lint().diagnostics;
  golden.entry["ptoas_accepts"] =
      !of_case.model.profile->ptoas_target.empty() &&
      std::ranges::count(linted, tilesim::name_of(Id::compiler_rejects), &Diagnostic::id) == 0;
  if (with_cpp) {
    kernel.write(in_cpp);
    golden.in_cpp = in_cpp.text("kernel");
  }
  return golden;
}

GoldenCase golden_of_pipeline(const Case& of_case, const std::string& name, bool with_cpp) {
  const Pipeline steps = pipeline_of(of_case);
  CaseKernel kernel = {{}, [&](emit::Writer& writer) { steps.write(writer); }, details_of(of_case, steps)};
  for (const Pipeline::Buffer& buffer : steps.buffers)
    kernel.parameters.push_back({{buffer.name, buffer.elem}, buffer.data, buffer.is_output});
  GoldenCase golden = golden_of(of_case, kernel, name, with_cpp);
  std::size_t next = 0;
  for (const Pipeline::Buffer& buffer : steps.buffers) {
    if (!buffer.is_output || golden.record.status != Status::pass) continue;
    Json& output = golden.entry["outputs"][next++];
    output["cols"] = buffer.cols;
    for (const Json& bytes : ranges_json(buffer.unsure)) output["undefined_bytes"].push_back(bytes);
  }
  return golden;
}

}  // namespace

void verify_case(const Case& of_case) {
  try {
    if (of_case.is_pipeline()) return void(pipeline_of(of_case));
    const Int bytes = operation_of(of_case).end;
    const Profile& profile = *of_case.model.profile;
    require(is_feasible(of_case), Id::out_of_range, "its tiles need {} bytes, but the UB of {} has {}", bytes,
            profile.name, profile.ub_bytes());
  } catch (Error& error) {
    error.diagnostic.message.insert(0, fmt::format("the case {}: ", of_case.name));
    throw;
  }
}

GoldenCase golden_of(const Case& of_case, const std::string& name, bool with_cpp) {
  if (of_case.is_pipeline()) return golden_of_pipeline(of_case, name, with_cpp);
  const Standalone operation = operation_of(of_case);
  const std::vector<Argument> arguments = arguments_of(operation);
  CaseKernel kernel = {{},
                       [&](emit::Writer& writer) { write_kernel(of_case, operation, writer); },
                       details_of(of_case, operation)};
  for (const Argument& argument : arguments) {
    kernel.parameters.push_back(
        {{argument.name, argument.elem, recipe_of(operation.form).has_vendor_layout},
         argument.is_input ? std::optional(data_of(of_case, operation, argument.role)) : std::nullopt,
         argument.is_output});
  }
  GoldenCase golden = golden_of(of_case, kernel, name, with_cpp);
  if (golden.record.status == Status::pass) describe_operands(operation, arguments, golden.entry);
  return golden;
}

GoldenCase golden_of(const cases::RunSpec& spec, const std::string& name) {
  return run_for_golden(cases::load_trace(spec.trace), spec, name, Json::object(), nullptr);
}

}  // namespace tilesim::golden
