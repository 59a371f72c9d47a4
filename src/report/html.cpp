// One self-contained page, without scripts: a grid of cases by profile, and a section for each failure.
#include <numeric>
#include <set>

#include "base/space.hpp"
#include "base/text.hpp"
#include "report/report.hpp"

namespace tilesim::report {
namespace {

constexpr Int most_open_failures = 20;
constexpr Int most_open_runs = 200;

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>tilesim report</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse }
th, td { border: 1px solid #d0d7de; padding: .2rem .7rem; text-align: center }
th[scope=row], th.file { text-align: left; font-weight: normal; overflow-wrap: anywhere }
th.file, thead th { background: #f3f5f7 }
th.file, small { color: #57606a }
thead th { position: sticky; top: 0 }
.pass { background: #dff5e3 } .fail { background: #ffdcd7 } .invalid { background: #fff0c2 }
pre { background: #f3f5f7; padding: .6rem; white-space: pre-wrap; overflow-wrap: anywhere }
details { border-top: 1px solid #d0d7de; padding: .25rem .5rem } summary { cursor: pointer; overflow-wrap: anywhere }
details[open] { padding-bottom: 1.5rem } details[open] > summary { font-weight: 600 }
h4 { margin-bottom: .3rem; overflow-wrap: anywhere }
svg { display: block; width: 100%; height: 1.1rem; background: #eaeef2 }
.map { width: 100% } .map td, .map th { border: 0; text-align: left; white-space: nowrap } .map td:last-child { width: 55% }
</style></head><body>
)";

std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : printable(recoded(text))) {
    result += std::string_view("<>&\"'").find(c) == std::string_view::npos
                  ? std::string(1, c)
                  : fmt::format("&#{};", static_cast<int>(c));
  }
  return result;
}

Range range_in(const Json& pair) {
  const auto bounded = [](const Json& number) { return std::clamp<Int>(number.get<Int>(), 0, Int{1} << 56); };
  return {bounded(pair.at(0)), bounded(pair.at(1))};
}

/// A bar that spans `total`, on which even the narrowest part stays visible.
std::string bar(Int total, const std::string& label,
                const std::vector<std::pair<Range, std::string_view>>& parts) {
  std::string svg = fmt::format(
      R"(<svg role="img" aria-label="{}" viewBox="0 0 1000 1" preserveAspectRatio="none">)", escaped(label));
  const double scale = 1000.0 / static_cast<double>(std::max<Int>(total, 1));
  for (const auto& [range, colour] : parts) {
    if (range.empty()) continue;
    svg += fmt::format(R"(<rect x="{:.1f}" width="{:.1f}" height="1" fill="{}"><title>{}</title></rect>)",
                       std::min(997.0, static_cast<double>(range.begin) * scale),
                       std::max(3.0, static_cast<double>(range.size()) * scale), colour, to_string(range));
  }
  return svg + "</svg>";
}

std::string columns_picture(const Json& output) {
  const Int columns = std::max<Int>(output.at("columns").get<Int>(), 1);
  RangeSet differing;
  for (const Json& entry : output.at("stretches")) {
    const Range stretch = range_in(entry);
    const Int first = stretch.begin % columns;
    differing.assign({first, std::min(columns, first + stretch.size())});
    differing.assign({0, std::min(columns, first + stretch.size() - columns)});
  }
  std::vector<std::pair<Range, std::string_view>> parts;
  for (const Range range : differing.ranges()) parts.emplace_back(range, "#cf222e");
  return fmt::format(
      "<h4>{}: {} of {} elements differ</h4>{}<small>Columns 0 to {}, from left to right; red ones "
      "differ.</small>\n",
      escaped(output.at("name")), output.at("mismatches").get<Int>(), output.at("compared").get<Int>(),
      bar(columns, "mismatching columns", parts), columns - 1);
}

std::string memory_picture(std::string_view memory, const Json& tiles) {
  Int end = 0;
  for (const Json& tile : tiles)
    end = std::max({end, range_in(tile.at("declared")).end, range_in(tile.at("touched")).end});
  std::string html = fmt::format("<h4>{} map</h4><table class=\"map\">\n", memory);
  for (const Json& tile : tiles) {
    const Range declared = range_in(tile.at("declared"));
    const Range touched = range_in(tile.at("touched"));
    html += fmt::format("<tr><th scope=\"row\">{}</th><td>{}</td><td>{}</td><td>{}</td></tr>\n",
                        escaped(tile.at("name")), escaped(tile.at("type")), to_string(declared),
                        bar(end, tile.at("name"),
                            {{declared, "#9ec5fe"},
                             {common(declared, touched), "#0969da"},
                             {{declared.end, touched.end}, "#cf222e"}}));
  }
  return html + fmt::format(
                    "</table><small>Bytes 0 to {}. Light: declared. Dark: really used. Red: used beyond the "
                    "tile.</small>\n",
                    end);
}

std::string map_picture(const Json& tiles) {
  std::string html;
  for (const Space space : tile_spaces) {
    Json own = Json::array();
    for (const Json& tile : tiles) {
      if (tile.value("memory", "UB") == name_of(space)) own.push_back(tile);
    }
    if (!own.empty()) html += memory_picture(name_of(space), own);
  }
  return html;
}

std::string failure_section(const Json& run, std::size_t position, bool is_open) {
  // A link to something inside a folded part unfolds it.
  std::string html =
      fmt::format("<details{}><summary>{}</summary><small id=\"run{}\">{}</small><pre>",
                  is_open ? " open" : "", escaped(title_of(run)), position, escaped(run.value("file", "")));
  for (const Diagnostic& diagnostic : unexpected_in(run)) html += escaped(to_string(diagnostic));
  html += "</pre>\n";
  for (const Json& output : run.at("outputs"))
    html += output.contains("stretches") ? columns_picture(output) : "";
  if (run.contains("tiles")) html += map_picture(run.at("tiles"));
  if (run.contains("reproduce"))
    html += fmt::format("<h4>Reproduce</h4><pre>{}</pre>\n", escaped(join(run.at("reproduce"), "\n")));
  return html + "</details>\n";
}

std::vector<std::size_t> all_of(const Json& runs) {
  std::vector<std::size_t> positions(runs.size());
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

std::string grid(const Json& runs, const std::vector<std::size_t>& shown) {
  std::set<std::string> profiles;
  std::map<std::pair<std::string, std::string>, std::map<std::string, std::size_t>> cases;
  std::map<std::string, Int> cases_in_file;
  for (const std::size_t i : shown) {
    const std::string file = runs[i].value("file", "");
    profiles.insert(runs[i].at("profile").get<std::string>());
    const auto [entry, is_new] = cases.try_emplace({file, runs[i].at("case")});
    entry->second[runs[i].at("profile")] = i;
    cases_in_file[file] += is_new ? 1 : 0;
  }
  std::string html = "<table class=\"grid\"><thead><tr><th>Case</th>";
  for (const std::string& profile : profiles)
    html += fmt::format("<th scope=\"col\">{}</th>", profile.empty() ? "no profile" : escaped(profile));
  html += "</tr></thead><tbody>\n";
  std::string heading;
  for (const auto& [key, positions] : cases) {
    // A golden folder has a file for each case, which would double the rows.
    if (const std::string group = cases_in_file[key.first] > 1 ? key.first : "Files of one case";
        group != heading) {
      heading = group;
      html += fmt::format("<tr><th class=\"file\" colspan=\"{}\">{}</th></tr>\n", profiles.size() + 1,
                          escaped(heading));
    }
    html += fmt::format(R"(<tr><th scope="row" title="{}">{}</th>)", escaped(key.first), escaped(key.second));
    for (const std::string& profile : profiles) {
      const auto position = positions.find(profile);
      if (position == positions.end()) {
        html += "<td></td>";
      } else if (const Status status = status_in(runs[position->second]); status == Status::pass) {
        html += "<td class=\"pass\">pass</td>";
      } else {
        html += fmt::format(R"(<td class="{0}"><a href="#run{1}">{0}</a></td>)", name_of(status),
                            position->second);
      }
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table>\n";
}

/// One for each instruction of a golden folder, or else for each case file. Those with failures come first.
std::string folded_grids(const Json& runs) {
  std::map<std::string, std::vector<std::size_t>> groups;
  for (const std::size_t i : all_of(runs))
    groups[runs[i].value("op", runs[i].value("file", ""))].push_back(i);
  std::array<std::string, 2> parts;
  for (const auto& [name, members] : groups) {
    const Int failed =
        std::ranges::count_if(members, [&](std::size_t i) { return status_in(runs[i]) != Status::pass; });
    parts[failed == 0 ? 1 : 0] +=
        fmt::format("<details><summary class=\"{}\">{}: {} of {} pass</summary>{}</details>\n",
                    failed == 0 ? "pass" : "fail", escaped(name), length(members) - failed, members.size(),
                    grid(runs, members));
  }
  return parts[0] + parts[1];
}

}  // namespace

std::string html_text(const Json& report) {
  const Json& runs = report.at("runs");
  std::string links;
  std::string failures;
  Int count = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (status_in(runs[i]) == Status::pass) continue;
    const bool is_shown = ++count <= most_open_failures;
    if (is_shown) links += fmt::format("<li><a href=\"#run{}\">{}</a></li>\n", i, escaped(title_of(runs[i])));
    failures += failure_section(runs[i], i, is_shown);
  }
  if (count > most_open_failures)
    links += fmt::format("<li>{} more are folded below.</li>\n", count - most_open_failures);
  std::string patterns;
  for (const Json& pattern : report.value("patterns", Json::array()))
    patterns += fmt::format("<li>{}</li>\n", escaped(pattern));
  const auto list = [](std::string_view heading, const std::string& items) {
    return items.empty() ? "" : fmt::format("<h2>{}</h2><ul>\n{}</ul>\n", heading, items);
  };
  return fmt::format(
      "{}<h1>tilesim report</h1>\n{}<pre class=\"{}\">{}</pre>\n{}<h2>Cases</h2>\n{}{}{}</body></html>\n",
      page_head, list("What the failures share", patterns), name_of(status_in(report)),
      escaped(summary_text(report)), list("Failures", links),
      length(runs) > most_open_runs ? folded_grids(runs) : grid(runs, all_of(runs)),
      count == 0 ? "" : "<h2>Each failure</h2>\n", failures);
}

}  // namespace tilesim::report
