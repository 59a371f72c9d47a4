// Runs a kernel, and lays its data out as the vendor's tests expect.
#include <toml++/toml.h>

#include <set>
#include <sstream>

#include "base/text.hpp"
#include "golden/folder.hpp"
#include "machine/assumptions.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::harness {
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
    const std::string file = npy_bytes({given, input.shape});
    entry.bytes->assign(file.begin(), file.end());
    entry.extension = "npy";
    return;
  }
  if (is_tile_data) widen_to_physical(port, input);
  if (port.kind == Port::Kind::scalar) {
    entry.scalar = input.from_launch == Input::FromLaunch::no            ? exact_text(given.elem, given.at(0))
                   : input.from_launch == Input::FromLaunch::block_index ? "block:idx"
                                                                         : "block:num";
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

/// The golden's file and the board's, for each output. A value and an index get the vendor's names.
std::vector<std::array<std::string, 2>> file_names(const std::vector<Output>& outputs) {
  if (outputs.size() == 1) return {{"golden.bin", "output.bin"}};
  const auto index_likeness = [](const Output& named) {
    const std::string name = lower_case(named.port.name);
    return is_float(elem_of(named.port))                                                    ? 0
           : name.find("idx") != std::string::npos || name.find("ind") != std::string::npos ? 2
                                                                                            : 1;
  };
  std::vector<std::array<std::string, 2>> names = {{"golden.bin", "output_val.bin"},
                                                   {"idx.bin", "output_idx.bin"}};
  if (outputs.size() == 2 && index_likeness(outputs[0]) != index_likeness(outputs[1])) {
    if (index_likeness(outputs[0]) > index_likeness(outputs[1])) std::swap(names[0], names[1]);
    return names;
  }
  names.clear();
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
  return {ids.begin(), ids.end()};
}

std::string case_file_text(const RunSpec& spec, const Record& record, toml::table inputs,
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

void describe_outputs(const std::vector<Output>& outputs, GoldenCase& golden, toml::table& goldens) {
  const bool assumes_nan_bits =
      std::ranges::count(golden.record.diagnostics, describe(Assumption::nan_bits), &Diagnostic::subject) > 0;
  const auto names = file_names(outputs);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& name = outputs[i].port.name;
    const Array data = array_of(outputs[i]);
    require(data.count() > 0, Id::bad_input, "the output %{} is empty", name);
    golden.files[names[i][0]] = as_text(data.bytes.view());
    goldens.insert(name, names[i][0]);
    // On a2a3 an unsigned value goes through the float max too. No index can have a NaN's bits there.
    const bool may_be_nan = is_float(data.elem) || is_unsigned(data.elem);
    golden.entry["outputs"].push_back(
        {{"name", name},
         {"dtype", tilesim::name_of(data.elem)},
         {"count", data.count()},
         {"golden", names[i][0]},
         {"dump", names[i][1]},
         {"undefined_bytes", ranges_json(outputs[i].undefined)},
         {"approximate_bytes", ranges_json(outputs[i].approximate)},
         {"nan_bits_assumed", assumes_nan_bits && may_be_nan && names[i][0] != "idx.bin"}});
  }
}

GoldenCase run_for_golden(const Trace& trace, RunSpec spec, const std::string& name, const Json& details,
                          bool allows_hazards) {
  std::vector<SeenInput> seen;
  spec.run.with_results = spec.run.outputs.empty();
  spec.on_input = [&](const Port& port, Input& input, Run& run) { watch_input(port, input, run, seen); };
  auto [record, result] = replay(trace, spec);
  GoldenCase golden = {record, {}, {}};
  golden.record.name = name;
  if (result.finished && allows_hazards) golden.record.status = Status::pass;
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
    if (input.scalar.empty()) golden.files[source] = as_text(*input.bytes);
    inputs.insert(input.name, source);
    golden.entry["inputs"][input.name] = source;
  }
  toml::table goldens;
  describe_outputs(result.outputs, golden, goldens);
  golden.files[std::string(kernel_file)] = trace.text();
  golden.files[std::string(golden_case_file)] =
      case_file_text(spec, golden.record, std::move(inputs), std::move(goldens));
  return golden;
}

}  // namespace

void verify_case(const ReduceCase& reduce) {
  try {
    verify(TileType{reduce.elem, reduce.shape.rows, reduce.shape.cols, reduce.valid.rows, reduce.valid.cols});
    const Int bytes = ReduceLayout(reduce).end;
    const Profile& profile = *reduce.model.profile;
    require(bytes <= profile.ub_bytes, Id::out_of_range, "its tiles need {} bytes, but the UB of {} has {}",
            bytes, profile.name, profile.ub_bytes);
    const Kernel kernel =
        Trace(kernel_text(reduce))
            .kernel({std::string(profile.name), reduce.model.semantics, reduce.model.saturate});
    if (!kernel.is_valid()) throw Error(kernel.diagnostics().front());
  } catch (const Error& error) {
    Diagnostic cause = {error.diagnostic.id, Severity::error,
                        fmt::format("the case {}: {}", reduce.name, error.diagnostic.message)};
    cause.notes = error.diagnostic.notes;
    throw Error(cause);
  }
}

GoldenCase golden_of(const ReduceCase& reduce) {
  const ReduceLayout layout(reduce);
  Json details = {{"op", reduce.op()},
                  {"mode", reduce.mode()},
                  {"dtype", tilesim::name_of(reduce.elem)},
                  {"idx_dtype", tilesim::name_of(reduce.idx_elem())},
                  {"rows", reduce.shape.rows},
                  {"cols", reduce.shape.cols},
                  {"valid_rows", reduce.valid.rows},
                  {"valid_cols", reduce.valid.cols},
                  {"dst_cols", reduce.dst_cols},
                  {"tmp_bytes", layout.tmp_declared_bytes},
                  {"seed", reduce.seed},
                  {"src_addr", layout.src},
                  {"idx_addr", layout.idx},
                  {"tmp_addr", layout.tmp}};
  if (reduce.with_values) details["val_addr"] = layout.val;
  if (reduce.loaded_cols) details["loaded_cols"] = *reduce.loaded_cols;
  if (!reduce.assumption.empty()) details["assumption"] = reduce.assumption;

  RunSpec spec;
  spec.trace = Path(reduce.name) / kernel_file;
  spec.target = {std::string(reduce.model.profile->name), reduce.model.semantics, reduce.model.saturate};
  spec.inputs = {{"src", {.bytes = reduce.input().bytes}}};
  return run_for_golden(Trace(kernel_text(reduce), spec.trace.string()), spec, reduce.name, details,
                        !reduce.assumption.empty());
}

GoldenCase golden_of(const RunSpec& spec, const std::string& name) {
  return run_for_golden(load_trace(spec.trace), spec, name, Json::object(), false);
}

}  // namespace tilesim::harness
