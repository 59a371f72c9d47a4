#include "cases/replay.hpp"

#include "base/text.hpp"

namespace tilesim::harness {
namespace {

run::Job job_of(const run::Kernel& kernel, const RunSpec& spec) {
  run::Job job;
  Int total_bytes = 0;
  for (const auto& [name, source] : spec.inputs) {
    const run::Port port = kernel.input(name);
    const auto [entry, is_new] = job.inputs.try_emplace(port.slot, load_input(source, port));
    require(is_new, Id::bad_input, "%{} is bound twice", port.value->name);
    total_bytes += entry->second.bytes.size();
    require(total_bytes <= job.max_global_bytes, Id::limit, "the inputs together pass the limit of {} MiB",
            job.max_global_bytes / limits::mib);
    if (spec.on_input) spec.on_input(port, entry->second);
  }
  if (!spec.ub_in.empty()) job.ub_image = read_bytes(spec.ub_in);
  job.ub_fill = spec.ub_fill.value_or(job.ub_fill);
  job.sync = spec.sync;
  job.blocks = spec.blocks;
  job.max_steps = spec.max_steps;
  job.wants_map = spec.wants_map || !spec.ub_golden.empty();
  job.log = spec.log;
  return job;
}

/// Adds the job's outputs, and returns their names: those asked for, those with goldens, then the kernel's
/// results.
std::vector<std::string> add_outputs(const run::Kernel& kernel, const RunSpec& spec, run::Job& job) {
  std::vector<std::string> names = spec.outputs;
  for (const auto& [name, source] : spec.goldens) names.push_back(name);
  for (const std::string& name : names) job.outputs.push_back(kernel.output(name));
  if (!spec.wants_all_results) return names;
  for (const run::Port& port : kernel.results()) {
    if (std::ranges::count(job.outputs, port.slot, &run::Port::slot) > 0) continue;
    job.outputs.push_back(port);
    names.push_back(port.value->name);
  }
  return names;
}

void compare_ub(const RunSpec& spec, const Blob& image, const run::Outcome& outcome, Record& record) {
  if (image.size() != outcome.ub.size()) {
    fail_in(spec.ub_golden, Id::bad_input,
            fmt::format("this image has {} bytes, but the UB of {} has {}", image.size(), record.profile,
                        outcome.ub.size()));
  }
  const Comparison& result =
      record.outputs.emplace_back(compare("UB", {Elem::u8, outcome.ub}, {Elem::u8, image}));
  if (result.mismatches > 0)
    record.diagnostics.push_back(
        ub_mismatch(result, outcome.ub, image, outcome.map, spec.ub_golden.string()));
}

void replay_or_throw(const run::Trace& trace, const RunSpec& spec, Replay& result) {
  Record& record = result.record;
  const ir::Function& function = trace.function(spec.function);
  const Profile& profile = trace.profile(function, spec.target.profile);
  record.profile = profile.name;
  if (record.name.empty()) record.name = function.name;
  const run::Kernel kernel(trace, function, {&profile, spec.target.semantics, spec.target.saturate});
  record.diagnostics = kernel.diagnostics();
  if (!kernel.is_valid()) return;

  run::Job job = job_of(kernel, spec);
  const std::vector<std::string> names = add_outputs(kernel, spec, job);
  std::vector<Data> goldens;
  for (const auto& [name, source] : spec.goldens)
    goldens.push_back(load_data(source, kernel.output(name).type().elem));
  const Blob ub_golden = spec.ub_golden.empty() ? Blob() : read_bytes(spec.ub_golden);

  run::Outcome outcome = kernel.run(job);
  record.diagnostics = std::move(outcome.diagnostics);
  if (!outcome.finished) return;
  for (std::size_t i = 0; i < goldens.size(); ++i) {
    const std::size_t position = spec.outputs.size() + i;
    const run::Output& output = outcome.outputs[position];
    const ir::Value& value = *job.outputs[position].value;
    const std::string origin = spec.goldens[i].second.origin();
    Comparison& comparison = record.outputs.emplace_back(
        compare(value.name, output.data, golden_for(output, value.name, goldens[i], origin)));
    comparison.cols = output.valid && output.valid->rows > 1 ? output.valid->cols : 0;
    if (comparison.mismatches == 0) continue;
    Diagnostic& diagnostic = record.diagnostics.emplace_back(mismatch(comparison, origin));
    diagnostic.line = value.where.line;
    diagnostic.column = value.where.column;
    trace.source.locate(diagnostic);
  }
  if (!spec.ub_golden.empty()) compare_ub(spec, ub_golden, outcome, record);

  for (std::size_t i = 0; i < names.size(); ++i)
    result.outputs.push_back({names[i], std::move(outcome.outputs[i])});
  record.map = std::move(outcome.map);
  result.ub = outcome.ub;
  result.finished = true;
}

}  // namespace

std::unique_ptr<run::Trace> load_trace(const Path& path) {
  return std::make_unique<run::Trace>(path.string(),
                                      as_text(read_bytes(path, limits::text_file_bytes).view()));
}

Replay replay(const run::Trace& trace, const RunSpec& spec) {
  Replay result;
  result.record.profile = spec.target.profile;
  result.record.semantics = spec.target.semantics;
  result.record.file = spec.trace.string();
  result.record.attempt([&] { replay_or_throw(trace, spec, result); });
  result.record.status = status_of(result.record.diagnostics);
  return result;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-./:=,+@%").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string run_command(const RunSpec& spec) {
  std::vector<std::string> words = {"tilesim", "run", spec.trace.string(), "--profile", spec.target.profile};
  const auto add = [&](bool applies, const std::string& flag, const std::string& value) {
    if (applies) words.insert(words.end(), {flag, value});
  };
  add(!spec.function.empty(), "--func", spec.function);
  add(spec.target.semantics == Semantics::manual, "--semantics", "manual");
  add(spec.sync != Sync::by_trace, "--sync", spec.sync == Sync::manual ? "manual" : "auto");
  add(spec.blocks != 1, "--blocks", std::to_string(spec.blocks));
  add(spec.max_steps != limits::default_steps, "--max-steps", std::to_string(spec.max_steps));
  add(!spec.ub_in.empty(), "--ub-in", spec.ub_in.string());
  add(spec.ub_fill.has_value(), "--ub-fill", std::to_string(spec.ub_fill.value_or(0)));
  add(!spec.ub_golden.empty(), "--ub-expect", spec.ub_golden.string());
  if (spec.target.saturate) words.emplace_back("--saturate");
  for (const NamedSources* sources : {&spec.inputs, &spec.goldens}) {
    for (const auto& [name, source] : *sources) {
      if (source.numbers) return {};
      std::error_code ignored;
      add(true, sources == &spec.inputs ? "--in" : "--expect",
          name + "=" +
              (std::filesystem::exists(source.path(), ignored) ? source.path().string() : source.text));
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
    if (lower_case(word) == "all") return profile_names();
    if (const std::string name(find_profile(word).name); std::ranges::count(names, name) == 0)
      names.push_back(name);
  }
  return names;
}

Semantics parse_semantics(std::string_view text) {
  return parse_choice("semantics", text, {"device", "manual"}) == 0 ? Semantics::device : Semantics::manual;
}

Sync parse_sync(std::string_view text) {
  return parse_choice("sync", text, {"auto", "manual"}) == 0 ? Sync::automatic : Sync::manual;
}

}  // namespace tilesim::harness
