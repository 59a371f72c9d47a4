// Runs a kernel, and lays its data out as the vendor's tests expect.
#include <toml++/toml.h>

#include <set>
#include <sstream>

#include "base/text.hpp"
#include "golden/folder.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::harness {
namespace {

constexpr std::string_view kernel_file = "kernel.pto";

struct SeenInput {
  std::string name;
  std::string extension = "bin";
  std::string scalar;                                        ///< Its value, if it is one.
  std::shared_ptr<Bytes> bytes = std::make_shared<Bytes>();  ///< As they were before the run.
};

void widen_to_physical(const TileType& tile, run::Input& input) {
  const Shape valid = {tile.valid_rows, tile.valid_cols};
  const Int row_bytes = valid.cols * size_of(tile.elem);
  if (std::min(valid.rows, valid.cols) <= 0 || input.bytes.size() != valid.rows * row_bytes ||
      input.shape.value_or(valid) != valid)
    return;
  const Blob whole = Blob::zeros(tile.bytes());
  for (Int row = 0; row < valid.rows; ++row)
    std::copy_n(input.bytes.data() + row * row_bytes, row_bytes, whole.data() + row * tile.pitch_bytes());
  input.bytes = whole;
  input.shape.reset();
}

void watch_input(const run::Port& port, run::Input& input, std::vector<SeenInput>& seen) {
  SeenInput& entry = seen.emplace_back();
  entry.name = port.value->name;
  const TileType& tile = port.type().tile;
  const bool is_tile_data = port.type().kind == ir::Kind::tile && !input.generator;
  if (is_tile_data && input.shape && std::min(tile.valid_rows, tile.valid_cols) == dynamic) {
    // Its shape sets the tile's valid region, and only a .npy file keeps one.
    const std::string file = npy_bytes({{tile.elem, input.bytes}, input.shape});
    entry.bytes->assign(file.begin(), file.end());
    entry.extension = "npy";
    return;
  }
  if (is_tile_data) widen_to_physical(tile, input);
  if (port.type().is_scalar()) {
    entry.scalar = exact_text(port.type().elem, Array{port.type().elem, input.bytes}.at(0));
  } else if (input.generator) {
    input.generator = [generate = input.generator, bytes = entry.bytes](const Array& array, Int first,
                                                                        Grid grid) {
      generate(array, first, grid);
      bytes->resize(first * size_of(array.elem));
      bytes->insert(bytes->end(), array.bytes.view().begin() + length(*bytes), array.bytes.view().end());
    };
  } else {
    entry.bytes->assign(input.bytes.view().begin(), input.bytes.view().end());
  }
}

/// The golden's file and the board's, for each output. A value and an index get the vendor's names.
std::vector<std::array<std::string, 2>> file_names(const std::vector<NamedOutput>& outputs) {
  if (outputs.size() == 1) return {{"golden.bin", "output.bin"}};
  const auto index_likeness = [](const NamedOutput& named) {
    const std::string name = lower_case(named.name);
    return is_float(named.output.data.elem)                                                 ? 0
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
  for (const NamedOutput& named : outputs) {
    std::string stem = safe_file_name(named.name);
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
  if (spec.sync != Sync::by_trace) entry.insert("sync", spec.sync == Sync::manual ? "manual" : "auto");
  if (spec.blocks != 1) entry.insert("blocks", spec.blocks);
  if (spec.max_steps != limits::default_steps) entry.insert("max_steps", spec.max_steps);
  if (spec.ub_fill) entry.insert("ub_fill", Int{*spec.ub_fill});
  toml::array ids;
  for (const std::string& id : ids_of(record)) ids.push_back(id);
  if (!ids.empty()) entry.insert("diagnostics", std::move(ids));
  std::ostringstream text;
  text << "format = 1\n\n[[case]]\n" << toml::toml_formatter(entry, toml::format_flags::none) << "\n";
  return text.str();
}

void describe_outputs(const Replay& result, GoldenCase& golden, toml::table& goldens) {
  const bool assumes_nan_bits = std::ranges::any_of(result.record.diagnostics, [](const Diagnostic& found) {
    return found.message.ends_with(describe(Assumption::nan_bits));
  });
  const auto names = file_names(result.outputs);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto& [name, output] = result.outputs[i];
    require(output.data.count() > 0, Id::bad_input, "the output %{} is empty", name);
    golden.files[names[i][0]] = as_text(output.data.bytes.view());
    goldens.insert(name, names[i][0]);
    Json undefined = Json::array();
    for (const Range bytes : output.undefined) undefined.push_back({bytes.begin, bytes.end});
    // On a2a3 an unsigned value goes through the float max too. No index can have a NaN's bits there.
    const bool may_be_nan = is_float(output.data.elem) || is_unsigned(output.data.elem);
    golden.entry["outputs"].push_back(
        {{"name", name},
         {"dtype", tilesim::name_of(output.data.elem)},
         {"count", output.data.count()},
         {"golden", names[i][0]},
         {"dump", names[i][1]},
         {"undefined_bytes", undefined},
         {"nan_bits_assumed", assumes_nan_bits && may_be_nan && names[i][0] != "idx.bin"}});
  }
}

GoldenCase run_for_golden(const run::Trace& trace, RunSpec spec, const std::string& name, const Json& details,
                          bool allows_hazards) {
  std::vector<SeenInput> seen;
  spec.wants_all_results = spec.outputs.empty();
  spec.on_input = [&](const run::Port& port, run::Input& input) { watch_input(port, input, seen); };
  const Replay result = replay(trace, spec);
  GoldenCase golden = {result.record, {}, {}};
  golden.record.name = name;
  if (result.finished && allows_hazards) golden.record.status = Status::pass;
  if (golden.record.status != Status::pass) return golden;
  require(!result.outputs.empty(), Id::bad_input,
          "this kernel stores nothing; name the tiles to keep with --keep");

  golden.entry = {{"dir", name},
                  {"profile", result.record.profile},
                  {"semantics", tilesim::name_of(spec.target.semantics)}};
  golden.entry.update(details);
  golden.entry.update({{"saturate", spec.target.saturate},
                       {"diagnostics", ids_of(result.record)},
                       {"kernel", kernel_file},
                       {"blocks", spec.blocks}});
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
  describe_outputs(result, golden, goldens);
  golden.files[std::string(kernel_file)] = trace.source.text();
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
    const run::Trace trace({}, kernel_text(reduce));
    const run::Kernel kernel(trace, trace.function({}), reduce.model);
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
  return run_for_golden(run::Trace(spec.trace.string(), kernel_text(reduce)), spec, reduce.name, details,
                        !reduce.assumption.empty());
}

GoldenCase golden_of(const RunSpec& spec, const std::string& name) {
  return run_for_golden(*load_trace(spec.trace), spec, name, Json::object(), false);
}

}  // namespace tilesim::harness
