#include "cases/replay.hpp"

#include <utility>

#include "base/text.hpp"
#include "data/signals.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::cases {
namespace {

void compare_ub(const RunSpec& spec, const Blob& image, const Result& result, Record& record) {
  const Array ub = array_of(result.ub);
  if (image.size() != ub.count())
    data::fail_in(spec.ub_golden, Id::bad_input,
                  fmt::format("this image has {} bytes, but the UB of {} has {}", image.size(),
                              record.profile, ub.count()));
  const Comparison& comparison = record.outputs.emplace_back(compare("UB", ub, {Elem::u8, image}));
  if (comparison.mismatches > 0)
    record.diagnostics.push_back(
        report::ub_mismatch(comparison, ub.bytes, image, result.map, spec.ub_golden.string()));
}

void require_unambiguous_outputs(const Kernel& kernel, const RunSpec& spec) {
  for (const std::string& name : spec.run.outputs) kernel.require_unambiguous(name, false);
  for (const auto& [name, source] : spec.goldens) kernel.require_unambiguous(name, false);
}

void replay_or_throw(const Trace& trace, const RunSpec& spec, Replay& replayed) {
  Record& record = replayed.record;
  const Kernel kernel = trace.kernel(spec.target, spec.function);
  record.profile = kernel.profile();
  if (record.name.empty()) record.name = kernel.function();
  record.diagnostics = kernel.diagnostics();
  if (!kernel.is_valid()) return;

  if (!spec.is_of_a_case) require_unambiguous_outputs(kernel, spec);
  std::vector<Diagnostic> remarks;
  Run run = with_inputs(kernel, spec, remarks);
  const std::size_t first_golden = run.outputs.size();
  std::vector<Data> goldens;
  for (const auto& [name, source] : spec.goldens) {
    run.outputs.push_back(name);
    goldens.push_back(data::load_data(source, elem_of(kernel.output(name)), spec.allows_rounded_goldens()));
    std::ranges::move(goldens.back().remarks, std::back_inserter(remarks));
  }
  const Blob ub_image = spec.ub_in.empty() ? Blob() : data::read_bytes(spec.ub_in);
  const Blob ub_golden = spec.ub_golden.empty() ? Blob() : data::read_bytes(spec.ub_golden);
  run.ub_image = ub_image.view();
  run.with_map |= !spec.ub_golden.empty();

  // Only a mismatch pays for its writers, with a second run. The first must leave it the inputs as they were.
  std::vector<std::shared_ptr<void>> borrowed;
  for (auto& [name, input] : run.inputs) {
    if (!goldens.empty() && kernel.input(name).may_be_stored_to) borrowed.push_back(std::move(input.owner));
  }
  Result result = kernel.run(run);
  data::require_whole_mappings();
  record.diagnostics = std::move(remarks);
  std::ranges::move(result.diagnostics, std::back_inserter(record.diagnostics));
  record.stopped = result.stopped;
  record.unchecked = result.unchecked;
  if (!result.finished) return;
  for (const Output& output : result.outputs) {
    if (output.never_stored > 0) record.never_stored[output.port.name] = output.never_stored;
  }
  run.log = run.print = nullptr;
  run.on_event = nullptr;
  run.on_result = nullptr;
  run.with_writers = true;
  Result second;
  for (std::size_t i = 0; i < goldens.size(); ++i) {
    const auto with_writers = [&]() -> const Output& {
      if (!second.finished) second = kernel.run(run);
      return second.outputs.at(first_golden + i);
    };
    compare_output(trace, result.outputs[first_golden + i], goldens[i], spec.goldens[i].second.origin(),
                   spec.tolerance, with_writers, record);
  }
  if (!spec.ub_golden.empty()) compare_ub(spec, ub_golden, result, record);
  record.map = std::move(result.map);
  replayed.result = std::move(result);
}

}  // namespace

void compare_output(const Trace& trace, const Output& output, const Data& golden, const std::string& origin,
                    const Tolerance& tolerance, const std::function<const Output&()>& with_writers,
                    Record& record) {
  const Array got = array_of(output);
  const auto tolerates = [&](const Comparison::Difference& difference) {
    return accepts(tolerance, got.elem, difference.got, difference.want);
  };
  Comparison& comparison = record.outputs.emplace_back(
      compare(output.port.name, got, report::golden_for(output, output.port.name, golden, origin), {},
              tolerates, {output.bounds ? &*output.bounds : nullptr, true, is_given(tolerance)}));
  comparison.cols = output.shape && output.shape->rows > 1 ? output.shape->cols : 0;
  comparison.approximate = elements_in(output.approximate, size_of(got.elem));
  const auto add = [&](Diagnostic diagnostic) {
    place(diagnostic, {output.port.line, output.port.column});
    trace.locate(record.diagnostics.emplace_back(std::move(diagnostic)));
  };
  if (comparison.unjudged > 0) add(unjudged(comparison, origin));
  if (comparison.mismatches == 0) return;
  if (output.port.kind != Port::Kind::scalar) report::add_writers(comparison, with_writers());
  add(mismatch(comparison, origin));
}

void add_bounded_outputs(const std::vector<Output>& outputs, Record& record) {
  for (const Output& output : outputs) {
    if (!output.bounds || std::ranges::count(record.outputs, output.port.name, &Comparison::name) > 0)
      continue;
    const Elem elem = elem_of(output.port);
    record.outputs.push_back({.name = output.port.name,
                              .elem = elem,
                              .approximate = elements_in(output.approximate, size_of(elem)),
                              .widths = widths_of(output),
                              .assumptions = output.bounds->assumptions});
  }
}

std::vector<Path> RunSpec::input_files() const {
  std::vector<Path> files = {trace, ub_in};
  for (const auto& [name, source] : inputs) files.push_back(source.path());
  for (const RunSpec& step : steps) std::ranges::move(step.input_files(), std::back_inserter(files));
  return files;
}

Run with_inputs(const Kernel& kernel, const RunSpec& spec, std::vector<Diagnostic>& remarks) {
  Run run = spec.run;
  std::set<std::string> bound;
  Int total_bytes = 0;
  const auto bind = [&](const std::string& name, const Port& port, Input input) {
    require(bound.insert(port.name).second, Id::bad_input, "%{} is bound twice", port.name);
    total_bytes += length(input.bytes);
    require(total_bytes <= limits::global_memory_bytes, Id::limit,
            "the inputs together pass the limit of {} MiB", limits::global_memory_bytes / limits::mib);
    if (spec.on_input) spec.on_input(port, input, run);
    run.inputs[name] = std::move(input);
  };
  const data::DataSource* wildcard = nullptr;
  for (const auto& [name, source] : spec.inputs) {
    if (name == "*") {
      require(std::exchange(wildcard, &source) == nullptr, Id::bad_input, "* is bound twice");
    } else {
      if (!spec.is_of_a_case) kernel.require_unambiguous(name, true);
      const Port port = kernel.input(name);
      Input input = data::load_input(source, port, remarks);
      input.is_untyped &= !spec.has_own_inputs;
      bind(name, port, std::move(input));
    }
  }
  const std::vector<Port> arguments = kernel.arguments();
  std::vector<std::string> zeroed;
  for (Int position = 0; wildcard != nullptr && position < length(arguments); ++position) {
    const Port& port = arguments[position];
    if (port.kind == Port::Kind::scalar || port.is_scratch || bound.contains(port.name)) continue;
    bind(port.name, port, data::wildcard_input(*wildcard, port, position));
    if (!is_float(elem_of(port))) zeroed.push_back("%" + port.name);
  }
  if (!zeroed.empty() && !lower_case(wildcard->text).starts_with("gen:zeros")) {
    remarks.push_back(with_severity(
        Severity::note,
        diagnose(Id::doubtful_data,
                 fmt::format("* gives integers zeros, so these got zeros: {}", join(zeroed)),
                 {"an integer may be an index, so it gets other data only if it is bound by name"})));
  }
  return run;
}

Trace load_trace(const Path& path) {
  return Trace(data::as_text(data::read_bytes(path, limits::text_file_bytes).view()), path.string());
}

Replay replay(const Trace& trace, const RunSpec& spec) {
  Replay result;
  result.record.profile = spec.target.profile;
  result.record.semantics = spec.target.semantics;
  result.record.file = spec.trace.string();
  result.record.attempt([&] { replay_or_throw(trace, spec, result); });
  result.record.status = status_of(result.record.diagnostics);
  return result;
}

std::string as_operand(const Path& path) {
  return (path.string().starts_with('-') ? "." / path : path).string();
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-./:=,+@%").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) {
    const std::string one(1, c);
    word += c == '\''               ? R"('\'')"
            : printable(one) == one ? one
                                    : fmt::format(R"sh('"$(printf '\{:03o}')"')sh", static_cast<int>(c));
  }
  return word + "'";
}

std::string run_command(const RunSpec& spec) {
  if (!spec.steps.empty()) return {};
  std::vector<std::string> words = {"tilesim", "run", as_operand(spec.trace), "--profile",
                                    spec.target.profile};
  const auto add = [&](bool applies, const std::string& flag, const std::string& value) {
    if (applies) words.insert(words.end(), {flag, value});
  };
  add(!spec.function.empty(), "--func", spec.function);
  add(spec.target.semantics == Semantics::manual, "--semantics", "manual");
  add(spec.run.sync != Sync::by_trace, "--sync", spec.run.sync == Sync::manual ? "manual" : "auto");
  add(spec.run.states_blocks, "--blocks", std::to_string(spec.run.blocks));
  add(spec.run.max_steps != limits::default_steps, "--max-steps", std::to_string(spec.run.max_steps));
  add(!spec.ub_in.empty(), "--ub-in", as_operand(spec.ub_in));
  add(spec.run.ub_fill.has_value(), "--ub-fill", std::to_string(spec.run.ub_fill.value_or(0)));
  add(!spec.ub_golden.empty(), "--ub-expect", as_operand(spec.ub_golden));
  for (const auto& [flag, bound] :
       {std::pair("--rtol", spec.tolerance.rtol), {"--atol", spec.tolerance.atol}})
    add(bound.has_value(), flag, fmt::format("{}", bound.value_or(0)));
  add(spec.tolerance.ulp.has_value(), "--ulp", std::to_string(spec.tolerance.ulp.value_or(0)));
  if (spec.target.saturate) words.emplace_back("--saturate");
  if (spec.run.with_bounds) words.emplace_back("--bounds");
  for (const data::NamedSources* sources : {&spec.inputs, &spec.goldens}) {
    for (const auto& [name, source] : *sources) {
      if (source.numbers) return {};
      std::error_code ignored;
      const bool is_file = !is_number(source.text) && std::filesystem::exists(source.path(), ignored);
      add(true, sources == &spec.inputs ? "--in" : "--expect",
          name + "=" + (is_file ? source.path().string() : source.text));
    }
  }
  std::ranges::transform(words, words.begin(), shell_word);
  return join(words, " ");
}

std::size_t parse_choice(std::string_view what, std::string_view text,
                         const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, lower_case(trim(text)));
  if (found == choices.end())
    fail(Id::bad_input, fmt::format("{} cannot be {}", what, quote(text)), suggest(text, choices));
  return found - choices.begin();
}

std::vector<std::string> parse_profiles(const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const std::string& word : words) {
    if (lower_case(word) == "all") {
      names = profile_names();
    } else if (const std::string name(find_profile(word).name); std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
  }
  return names;
}

Semantics parse_semantics(std::string_view text) {
  return parse_choice("semantics", text, {"device", "manual"}) == 0 ? Semantics::device : Semantics::manual;
}

Sync parse_sync(std::string_view text) {
  return parse_choice("sync", text, {"auto", "manual"}) == 0 ? Sync::automatic : Sync::manual;
}

}  // namespace tilesim::cases
