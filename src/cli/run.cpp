#include <set>

#include "base/text.hpp"
#include "cases/divergence.hpp"
#include "cli/command.hpp"
#include "data/outputs.hpp"
#include "numeric/number_text.hpp"
#include "report/memory_map.hpp"
#include "report/timeline.hpp"

namespace tilesim::cli {
namespace {

using cases::Replay;

void declare_run(Flags& flags) {
  flags.target("a2a3, a5, kirin9030, kirinX90, kirinDev0000 or all (default: the trace's target)");
  flags.launch();
  flags.value("jobs,j", "N", "run the blocks on up to N threads (default: one for each processor)");
  flags.repeated("out", "NAME=FILE", "write a pointer's memory, a tile's valid region or a scalar");
  flags.repeated("expect", "NAME=FILE", "compare the same with a golden, bit for bit");
  flags.tolerance();
  flags.toggle("bounds",
               "work out how far a sound device may be from each approximate element; --expect allows that");
  flags.value("ub-in", "FILE", "start from this raw UB image");
  flags.value("ub-out", "FILE", "write the whole UB after the run");
  flags.value("ub-expect", "FILE", "compare the whole UB with this image");
  flags.repeated("watch", "NAME", "print a tile or a scalar each time that it is written");
  flags.value("stop-at", "LINE|nan",
              "end the run after this line, or after the first instruction that gives a NaN");
  flags.repeated("when", "NAME=VALUE",
                 "watch, stop and log only while this scalar, block or core has this value");
  flags.toggle("log", "print each micro-op");
  flags.toggle("map", "draw where the tiles lie in each memory");
  flags.value("timeline", "FILE", "write the ops of each pipe and core, for Perfetto");
  flags.toggle("strict", "warnings fail");
}

Watch watch_of(const Options& options) {
  Watch watch = {options.all("watch")};
  watch.stop_at_nan = lower_case(options.text("stop-at")) == "nan";
  const Int line = watch.stop_at_nan || !options.has("stop-at")
                       ? 0
                       : parse_integer(trim(options.text("stop-at"))).value_or(0);
  require((line > 0 && line <= limits::text_file_bytes) || watch.stop_at_nan || !options.has("stop-at"),
          Id::bad_input, "--stop-at takes a line's number or nan, not {}", quote(options.text("stop-at")));
  watch.stop_at_line = static_cast<int>(line);
  for (const auto& [name, value] : options.bindings("when")) watch.when.emplace(name, value.text);
  require(watch.when.empty() || options.has("watch") || options.has("stop-at") || options.has("log"),
          Id::bad_input, "--when needs --watch, --stop-at or --log");
  return watch;
}

/// Memory may be written back to the file that it came from, and so may the UB. Returns those files.
std::vector<Path> check_destinations(const cases::RunSpec& spec, const data::NamedSources& outs,
                                     const Path& ub_out, const Path& timeline) {
  const auto is_same = [](const Path& a, const Path& b) {
    return data::identity_of(a) == data::identity_of(b);
  };
  const auto bare = [](std::string_view name) { return name.substr(name.starts_with('%') ? 1 : 0); };
  std::vector<Path> written_back;
  for (const auto& input : spec.inputs) {
    const Path path = input.second.path();
    const bool comes_back = std::ranges::any_of(outs, [&](const auto& out) {
      return bare(out.first) == bare(input.first) && is_same(out.second.path(), path);
    });
    comes_back ? written_back.push_back(path) : data::protect(path);
  }
  !ub_out.empty() && is_same(spec.ub_in, ub_out) ? written_back.push_back(ub_out) : data::protect(spec.ub_in);
  for (const Path& input : {spec.trace, spec.ub_golden}) data::protect(input);
  for (const auto& [name, source] : spec.goldens) data::protect(source.path());

  data::Outputs outputs;
  for (const auto& [name, file] : outs) {
    data::check_data_extension(file.path());
    outputs.claim(file.path(), data::OutputKind::data);
  }
  outputs.claim(ub_out, data::OutputKind::raw);
  outputs.claim(timeline, data::OutputKind::report);
  return written_back;
}

/// The first elements of the first rows.
std::vector<std::string> preview(const Output& output) {
  constexpr Int shown_rows = 8;
  constexpr Int shown_cols = 16;
  const Array data = array_of(output);
  const Shape shape = output.shape && output.shape->cols > 1 ? *output.shape : Shape{1, data.count()};
  std::vector<std::string> lines;
  for (Int row = 0; row < std::min(shape.rows, shown_rows); ++row) {
    std::vector<std::string> values;
    for (Int col = 0; col < std::min(shape.cols, shown_cols); ++col) {
      const Int index = row * shape.cols + col;
      const Range bytes = {index * size_of(data.elem), (index + 1) * size_of(data.elem)};
      const bool is_undefined =
          std::ranges::any_of(output.undefined, [&](Range gap) { return !common(gap, bytes).empty(); });
      values.push_back(is_undefined ? "_" : value_text(data.elem, data.at(index)));
    }
    lines.push_back(join(values, " ") + (shape.cols > shown_cols ? " ..." : ""));
  }
  if (shape.rows > shown_rows) lines.emplace_back("...");
  return lines;
}

std::string heading(const Output& output) {
  const Array data = array_of(output);
  return printable(fmt::format("{} ({} {})", output.port.name,
                               output.shape ? fmt::format("{}x{}", output.shape->rows, output.shape->cols)
                                            : std::to_string(data.count()),
                               data.elem));
}

/// Each output once, with a line for each profile if there are several.
std::string outputs_text(const std::vector<Replay>& replays) {
  const auto reference =
      std::ranges::find(replays, true, [](const Replay& replay) { return replay.result.finished; });
  std::string text;
  std::set<std::string> shown;
  for (std::size_t i = 0; reference != replays.end() && i < reference->result.outputs.size(); ++i) {
    const Output& first = reference->result.outputs[i];
    if (!shown.insert(first.port.name).second) continue;
    const std::vector<std::string> own = preview(first);
    text += heading(first) + (replays.size() == 1
                                  ? fmt::format(":{}{}\n", own.size() > 1 ? "\n  " : " ", join(own, "\n  "))
                                  : ":\n");
    for (const Replay& replay : replays) {
      if (replays.size() == 1 || !replay.result.finished) continue;
      const Array data = array_of(replay.result.outputs[i]);
      const Array theirs = array_of(first);
      const Comparison other = data.count() == theirs.count() ? compare({}, data, theirs) : Comparison{};
      text += fmt::format("  {:<14}{}\n", replay.record.profile,
                          join(preview(replay.result.outputs[i]), "\n                "));
      if (other.mismatches == 0) continue;
      const auto& [index, got, want] = other.first[0];
      text += fmt::format("  {:<14}differs from {} in {}; [{}] is {}, not {}\n", "",
                          reference->record.profile, counted(other.mismatches, "element"), index,
                          value_and_hex(data.elem, got), value_and_hex(data.elem, want));
    }
  }
  return text;
}

std::string divergence_text(const cases::Divergence& found) {
  std::string text =
      fmt::format("{} and {} first differ after {} at line {} ({}), in {}:\n  {} is {} on {}, and {} on {}\n",
                  found.profiles[0], found.profiles[1], found.moment.op, found.moment.line,
                  to_string(found.moment.iteration), counted(found.count, "element"), found.element,
                  found.values[0], found.profiles[0], found.values[1], found.profiles[1]);
  for (const std::string& reason : found.reasons) text += fmt::format("  because {}\n", reason);
  return printable(text);
}

Json divergence_json(const cases::Divergence& found) {
  Json json = report::to_json(found.moment);
  json.update({{"profiles", found.profiles},
               {"element", found.element},
               {"values", found.values},
               {"reasons", found.reasons}});
  return json;
}

std::string verdict_text(const report::Record& record, bool should_stop, bool missed_condition) {
  std::string text = fmt::format("{}: {}", record.profile.empty() ? "tilesim" : record.profile,
                                 report::name_of(record.status));
  if (const std::optional<Moment>& at = record.stopped) {
    text += printable(
        fmt::format("; stopped after {} at line {} ({})", at->op, at->line, to_string(at->iteration)));
  } else if (should_stop) {
    text += "; it never came to the stop";
  }
  if (missed_condition) text += "; the condition of --when never held";
  for (const Comparison& output : record.outputs) {
    if (output.compared == 0) continue;
    const Int unbounded = output.widths.value_or(Widths()).unbounded;
    text += output.mismatches == 0
                ? fmt::format("; {} matches in {} {}", output.name,
                              unbounded == 0 ? "all" : fmt::format("{} of", output.compared - unbounded),
                              counted(output.compared, "element"))
                : fmt::format("; {} differs in {} of {}", output.name, output.mismatches,
                              counted(output.compared, "element"));
    if (output.tolerated > 0)
      text += fmt::format(" ({} within the {}; at most {} apart)", output.tolerated,
                          output.widths ? "bounds" : "tolerance", counted(output.max_ulp, "ulp"));
  }
  for (const auto& [name, count] : record.never_stored)
    text += "; " + printable(report::never_stored_text(name, count));
  if (!record.unchecked.empty()) text += "; " + report::unchecked_text(record.unchecked);
  return text + "\n";
}

void write_outputs(const Replay& replay, const data::NamedSources& outs, const std::string& ub_out) {
  data::NewFiles files;
  for (std::size_t i = 0; i < outs.size(); ++i) {
    const Path path = outs[i].second.path();
    const data::Data data = cases::data_of(replay.result.outputs[i]);
    path.extension() == ".bin" ? files.add(path, data::as_text(data.array.bytes.view()))
                               : files.add(path, encode_data(path, data));
  }
  if (!ub_out.empty()) files.add(ub_out, data::as_text(replay.result.ub.bytes));
  files.commit();
}

Json execute_run(const Options& options, const Console& console) {
  cases::RunSpec spec = options.run_spec(options.operands("the trace", 1, 1)[0]);
  const data::NamedSources outs = options.bindings("out");
  for (const auto& [name, file] : outs) spec.run.outputs.push_back(name);
  spec.goldens = options.bindings("expect");
  spec.run.with_results = true;
  spec.run.jobs = static_cast<int>(options.jobs());
  spec.ub_in = options.text("ub-in");
  spec.ub_golden = options.text("ub-expect");
  spec.run.with_map = options.has("map");
  spec.tolerance = options.tolerance();
  spec.run.with_bounds = options.has("bounds");
  spec.run.watch = watch_of(options);
  spec.run.print = [&](std::string_view line) { console.print(printable(fmt::format("{}\n", line))); };
  if (options.has("log")) spec.run.log = spec.run.print;
  std::vector<std::string> profiles = options.profiles();
  require(profiles.size() <= 1 || (outs.empty() && !options.has("ub-out") && !options.has("timeline")),
          Id::bad_input, "--out, --ub-out and --timeline need one profile, not several");
  if (profiles.empty()) profiles.emplace_back();
  const std::vector<Path> written_back =
      check_destinations(spec, outs, options.text("ub-out"), options.text("timeline"));
  require(!options.has("timeline") || !options.has("json") ||
              data::identity_of(options.text("timeline")) != data::identity_of(options.text("json")),
          Id::bad_input, "--timeline and --json name the same file");

  const Trace trace = cases::load_trace(spec.trace);
  std::optional<report::TimelineFile> timeline;
  if (options.has("timeline"))
    spec.run.on_event = [&file = timeline.emplace(options.text("timeline"))](const Event& event) {
      file.add(event);
    };
  std::vector<Replay> replays;
  std::vector<report::Record> records;
  spec.target.profile = profiles[0];
  cases::ProfileComparison comparison(trace, spec);
  for (const std::string& profile : profiles) {
    if (profiles.size() > 1 && (spec.run.log || options.has("watch"))) spec.run.print(profile + ":");
    Replay& replay = replays.emplace_back(profiles.size() > 1 ? comparison.replay_on(profile)
                                                              : cases::replay(trace, spec));
    report::Record& record = replay.record;
    cases::add_bounded_outputs(replay.result.outputs, record);
    std::ranges::for_each(written_back, data::release);
    if (replay.result.finished) record.attempt([&] { write_outputs(replay, outs, options.text("ub-out")); });
    if (timeline) record.attempt([&] { timeline->commit(); });
    record.status = status_of(record.diagnostics, options.has("strict"));
    if (profiles.size() > 1 && !record.diagnostics.empty()) Console::remark(fmt::format("on {}:\n", profile));
    advise(record);
    Console::report_all(record.diagnostics, record.status);
    if (spec.run.with_map && replay.result.finished)
      console.print(report::memory_map_text(record.map, find_profile(record.profile)));
    records.push_back(record);
  }
  console.print(outputs_text(replays));
  const std::optional<cases::Divergence> divergence = comparison.divergence();
  if (divergence) console.print(divergence_text(*divergence));
  Json report = report::make_report(records);
  console.print(report::bounds_text(report));
  for (const auto& [record, result] : replays) {
    if (record.status != Status::invalid || replays.size() > 1)
      console.print(
          verdict_text(record, options.has("stop-at"), result.finished && !result.has_met_condition));
  }
  if (profiles.size() > 1) report["divergence"] = divergence ? divergence_json(*divergence) : Json();
  return report;
}

}  // namespace

const Command run_command = {
    "run",
    "TRACE [FLAGS]",
    "Replay one trace, and print its outputs, diagnostics and any diff.",
    "tilesim run traces/kernels/tall_f32.pto --profile all --in x=gen:normal --in rows=1000",
    declare_run,
    execute_run};

}  // namespace tilesim::cli
