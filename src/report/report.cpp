#include "report/report.hpp"

#include "base/text.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::report {
namespace {

Json range_json(Range range) { return Json::array({range.begin, range.end}); }

Json iteration_json(const Iteration& iteration) {
  Json json;
  for (const auto& [name, value] : iteration)
    name == core_key ? json["core"] = core_names.at(value) : json[name] = value;
  return json;
}

Json diagnostic_json(const Diagnostic& diagnostic) {
  Json json = {{"id", diagnostic.id},
               {"severity", tilesim::name_of(diagnostic.severity)},
               {"message", diagnostic.message},
               {"file", diagnostic.file},
               {"line", diagnostic.line},
               {"column", diagnostic.column},
               {"notes", diagnostic.notes},
               {"count", diagnostic.count},
               {"source", diagnostic.source_line},
               {"iteration", iteration_json(diagnostic.iteration)}};
  if (diagnostic.step > 0) json["step"] = diagnostic.step;
  return json;
}

Json comparison_json(const Comparison& comparison) {
  Json json = {{"name", comparison.name},
               {"compared", comparison.compared},
               {"mismatches", comparison.mismatches},
               {"ignored", comparison.ignored},
               {"approximate", comparison.approximate},
               {"tolerated", comparison.tolerated},
               {"max_ulp", comparison.max_ulp}};
  if (const std::optional<Widths>& widths = comparison.widths)
    json.update({{"unbounded", widths->unbounded},
                 {"widest", widths->widest},
                 {"widest_ulp", widths->most_steps},
                 {"assumptions", comparison.assumptions}});
  if (comparison.first.empty()) return json;
  const auto& [index, got, want] = comparison.first[0];
  json["first"] = {
      {"index", index}, {"got", hex_text(comparison.elem, got)}, {"want", hex_text(comparison.elem, want)}};
  if (comparison.widths)
    json["first"].update({{"low", hex_text(comparison.elem, comparison.bounds_of_first[0].first)},
                          {"high", hex_text(comparison.elem, comparison.bounds_of_first[0].second)}});
  if (!comparison.writers.empty())
    json["first"]["written_by"] = comparison.writers[0] ? to_json(*comparison.writers[0]) : Json();
  json["columns"] = comparison.cols == 0 ? comparison.compared : comparison.cols;
  for (const Range stretch : comparison.stretches) json["stretches"].push_back(range_json(stretch));
  return json;
}

Json tile_json(const MapEntry& tile) {
  return {{"name", tile.name},
          {"type", tile.type},
          {"memory", tile.memory},
          {"declared", range_json(tile.declared)},
          {"touched", range_json(tile.touched)}};
}

}  // namespace

std::string_view name_of(Status status) {
  return status == Status::pass ? "pass" : status == Status::fail ? "fail" : "invalid";
}

Status status_in(const Json& report_or_run) {
  const auto& status = report_or_run.at("status").get_ref<const std::string&>();
  return status == "pass" ? Status::pass : status == "fail" ? Status::fail : Status::invalid;
}

Json to_json(const Moment& moment) {
  return {{"line", moment.line}, {"op", moment.op}, {"iteration", iteration_json(moment.iteration)}};
}

Json to_json(const Record& record) {
  Json run = {{"case", record.name},
              {"profile", record.profile},
              {"semantics", tilesim::name_of(record.semantics)},
              {"status", name_of(record.status)},
              {"file", record.file},
              {"diagnostics", Json::array()},
              {"outputs", Json::array()},
              {"unchecked", record.unchecked}};
  for (const Diagnostic& diagnostic : record.diagnostics)
    run["diagnostics"].push_back(diagnostic_json(diagnostic));
  for (const Comparison& comparison : record.outputs) run["outputs"].push_back(comparison_json(comparison));
  for (Json& output : run["outputs"]) {
    if (const auto count = record.never_stored.find(output["name"]); count != record.never_stored.end())
      output["never_stored"] = count->second;
  }
  if (!record.never_stored.empty()) run["never_stored"] = record.never_stored;
  if (record.stopped) run["stopped"] = to_json(*record.stopped);
  if (!record.expected.empty()) run["expected"] = record.expected;
  if (!record.commands.empty()) run["reproduce"] = record.commands;
  for (const MapEntry& tile : record.map) run["tiles"].push_back(tile_json(tile));
  if (record.probe) {
    run["probe"] = {{"assumption", record.probe->assumption},
                    {"verdict", record.probe->confirmed ? "confirmed" : "refuted"},
                    {"saw", record.probe->saw}};
  }
  return run;
}

Json make_report(Json runs, const std::optional<Shard>& shard) {
  Status worst = Status::pass;
  for (const Json& run : runs) worst = std::max(worst, status_in(run));
  Json report = {{"format", 1}, {"status", name_of(worst)}};
  if (shard)
    report["shard"] = {{"index", shard->index},
                       {"count", shard->count},
                       {"total_runs", shard->total_runs},
                       {"selection", shard->selection}};
  report["runs"] = std::move(runs);
  return report;
}

Json make_report(const std::vector<Record>& records, const std::optional<Shard>& shard) {
  Json runs = Json::array();
  for (const Record& record : records) runs.push_back(to_json(record));
  return make_report(std::move(runs), shard);
}

Diagnostic diagnostic_in(const Json& diagnostic) {
  Iteration iteration;
  const Json when = diagnostic.value("iteration", Json());
  for (const auto& variable : when.items()) {
    const auto* const core = std::ranges::find(
        core_names, variable.value().is_string() ? variable.value().get<std::string>() : "");
    core == core_names.end() ? iteration.emplace_back(variable.key(), variable.value())
                             : iteration.emplace_back(core_key, core - core_names.begin());
  }
  return {diagnostic.at("id"),
          diagnostic.at("severity") == "error"  ? Severity::error
          : diagnostic.at("severity") == "note" ? Severity::note
                                                : Severity::warning,
          diagnostic.at("message"),
          diagnostic.value("file", ""),
          diagnostic.value("line", 0),
          diagnostic.value("column", 0),
          diagnostic.value("source", ""),
          diagnostic.value("notes", Notes{}),
          diagnostic.value("count", Int{1}),
          {},
          {},
          std::move(iteration)};
}

std::vector<Diagnostic> unexpected_in(const Json& run) {
  const std::vector<std::string> expected = run.value("expected", std::vector<std::string>{});
  std::vector<Diagnostic> found;
  for (const Json& entry : run.at("diagnostics")) {
    Diagnostic diagnostic = diagnostic_in(entry);
    const bool is_noise = diagnostic.severity == Severity::note && status_in(run) == Status::pass;
    if (std::ranges::count(expected, diagnostic.id) == 0 && !is_noise) found.push_back(std::move(diagnostic));
  }
  return found;
}

std::string unchecked_text(const std::vector<std::string>& checks) {
  static const std::map<std::string, std::string> words = {
      {"sync", "synchronisation"}, {"pointers", "plain pointers"}, {"unwritten-reads", "unwritten reads"}};
  std::vector<std::string> names = checks;
  for (std::string& name : names) name = words.contains(name) ? words.at(name) : name;
  const bool is_one = checks == std::vector<std::string>{"sync"};
  const std::string last = names.back();
  names.pop_back();
  return fmt::format("{}{}{} {} not checked", join(names), names.empty() ? "" : " and ", last,
                     is_one ? "was" : "were");
}

std::string never_stored_text(const std::string& output, Int count) {
  return fmt::format("{} of {} {} never stored", counted(count, "element"), output,
                     count == 1 ? "was" : "were");
}

std::string title_of(const Json& run) {
  const std::string profile = run.at("profile");
  return run.at("case").get<std::string>() + (profile.empty() ? "" : " on " + profile);
}

std::string json_text(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json read_json(const Path& path) {
  const Source source(path.string(), data::read_text(path, limits::report_file_bytes));
  return source.locating([&] {
    // Copying a value recurses, although parsing it does not.
    const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      require(depth <= limits::nesting, Id::limit, "this passes the nesting limit of {}", limits::nesting);
      return true;
    };
    const std::string_view text = source.text();
    try {
      return Json::parse(text, limit_depth);
    } catch (const Json::parse_error& error) {
      fail(Id::bad_input, "this is not valid JSON", {},
           source.where(std::min<std::size_t>(error.byte - 1, text.size())));
    } catch (const Json::exception& error) {
      fail(Id::bad_input, "this is not valid JSON", {error.what()});
    }
  });
}

std::string bounds_text(const Json& report) {
  Widths all;
  Int approximate = 0;
  std::set<std::string> assumptions;
  for (const Json& run : report.at("runs")) {
    for (const Json& output : run.at("outputs")) {
      if (!output.contains("unbounded") || output.at("approximate") == 0) continue;
      approximate = checked_mul_add(output.at("approximate"), 1, approximate);
      all = {checked_mul_add(output.at("unbounded"), 1, all.unbounded),
             std::max<double>(all.widest, output.at("widest")),
             std::max<Int>(all.most_steps, output.at("widest_ulp"))};
      for (const Json& assumption : output.at("assumptions"))
        assumptions.insert(assumption.get<std::string>());
    }
  }
  std::string text;
  if (approximate > all.unbounded) {
    text += fmt::format("the bounds of {} are {}\n",
                        counted(approximate - all.unbounded, "approximate element"), width_text(all));
    for (const std::string& assumption : assumptions)
      text += fmt::format("  they assume that {}\n", assumption);
  }
  if (all.unbounded > 0)
    text += fmt::format("{} {} unbounded, so no value confirms {}\n", counted(all.unbounded, "element"),
                        all.unbounded == 1 ? "is" : "are", all.unbounded == 1 ? "it" : "them");
  return printable(text);
}

std::string caveats_text(const Json& report) {
  std::map<std::string, Int> unchecked;
  std::set<std::string> expected;
  Int with_errors = 0;
  Int with_gaps = 0;
  for (const Json& run : report.at("runs")) {
    for (const std::string& check : run.value("unchecked", Notes{})) ++unchecked[check];
    bool has_error = false;
    for (const Json& found : run.at("diagnostics")) {
      if (status_in(run) != Status::pass || found.at("severity") != "error") continue;
      has_error = true;
      expected.insert(found.at("id").get<std::string>());
    }
    with_errors += has_error ? 1 : 0;
    with_gaps += run.contains("never_stored") ? 1 : 0;
  }
  std::string text;
  for (const auto& [check, count] : unchecked)
    text += fmt::format("{} in {}\n", unchecked_text({check}), counted(count, "run"));
  if (with_gaps > 0)
    text += counted(with_gaps, "run") + " left elements of an output that were never stored\n";
  if (with_errors > 0)
    text += fmt::format("{} passed with an expected error: {}\n", counted(with_errors, "run"),
                        join({expected.begin(), expected.end()}));
  return printable(text) + bounds_text(report);
}

std::string summary_text(const Json& report) {
  std::map<std::string, std::array<Int, 3>> by_profile;
  std::array<Int, 3> total{};
  for (const Json& run : report.at("runs")) {
    const auto status = static_cast<std::size_t>(status_in(run));
    ++by_profile[run.at("profile").get<std::string>()][status];
    ++total[status];
  }
  const auto counts = [](const std::array<Int, 3>& of) {
    return fmt::format("{} passed, {} failed", of[0], of[1]) +
           (of[2] > 0 ? fmt::format(", {} invalid", of[2]) : "");
  };
  std::string text;
  for (const auto& [profile, of] : by_profile)
    text += fmt::format("{:<14}{}\n", profile.empty() ? "(no profile)" : printable(profile), counts(of));
  return text + caveats_text(report) +
         fmt::format("{}: {}\n",
                     status_in(report) == Status::pass   ? "PASS"
                     : status_in(report) == Status::fail ? "FAIL"
                                                         : "INVALID",
                     counts(total));
}

}  // namespace tilesim::report
