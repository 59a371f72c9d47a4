#include "base/text.hpp"
#include "report/report.hpp"

namespace tilesim::report {
namespace {

struct ShardReport {
  Path path;
  Shard shard;
  Json runs;
};

ShardReport read_shard(const Path& path) {
  Json report = read_json(path);
  try {
    if (report.at("format") != 1)
      data::fail_in(path, Id::bad_input, "this report has a format that this release does not know");
    if (!report.contains("shard"))
      data::fail_in(path, Id::bad_input, "this report is not of a shard",
                    {"write shards with tilesim check --shard I/N --json FILE"});
    const Json& of = report.at("shard");
    const Shard shard = {of.at("index"), of.at("count"), of.at("total_runs"), of.at("selection")};
    if (shard.index < 1 || shard.index > shard.count || shard.total_runs < 1 ||
        !report.at("runs").is_array() ||
        length(report.at("runs")) !=
            (shard.index > shard.total_runs ? 0 : (shard.total_runs - shard.index) / shard.count + 1)) {
      data::fail_in(
          path, Id::bad_input,
          fmt::format("this report does not hold the runs of shard {}/{}", shard.index, shard.count));
    }
    // Each form reads other keys. One that is missing must show here, where its file is known.
    for (const auto form : {summary_text, junit_text, html_text}) form(report);
    return {path, shard, std::move(report.at("runs"))};
  } catch (const Json::exception& error) {
    data::fail_in(path, Id::bad_input, "this is not a report of tilesim check", {error.what()});
  }
}

}  // namespace

Json merge_reports(const std::vector<Path>& paths) {
  std::map<Int, ShardReport> shards;
  for (const Path& path : paths) {
    ShardReport next = read_shard(path);
    const Shard shard = next.shard;
    if (!shards.empty()) {
      const ShardReport& other = shards.begin()->second;
      if (shard.selection != other.shard.selection || shard.count != other.shard.count ||
          shard.total_runs != other.shard.total_runs) {
        data::fail_in(
            path, Id::bad_input,
            fmt::format("shard {}/{} is foreign: it is not of the same check as {}", shard.index, shard.count,
                        other.path.string()),
            {"all shards need the same cases, traces, data, selection, --strict, number of shards and "
             "release of tilesim",
             "if a file has changed since one of them ran, run that shard again"});
      }
    }
    if (const auto [earlier, is_new] = shards.try_emplace(shard.index, std::move(next)); !is_new) {
      data::fail_in(path, Id::bad_input,
                    fmt::format("shard {}/{} is repeated: {} holds it too", shard.index, shard.count,
                                earlier->second.path.string()));
    }
  }

  const Shard& all = shards.begin()->second.shard;
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> missing;
  for (Int index = 1; index <= all.count && missing.size() < most_listed; ++index) {
    if (!shards.contains(index)) missing.push_back(fmt::format("{}/{}", index, all.count));
  }
  require(missing.empty(), Id::bad_input, "{} missing: {}",
          all.count - length(shards) == 1 ? "a shard is" : "shards are", join(missing));

  Json runs = Json::array();
  for (Int position = 0; position < all.total_runs; ++position)
    runs.push_back(std::move(shards.at(position % all.count + 1).runs[position / all.count]));
  return make_report(std::move(runs));
}

}  // namespace tilesim::report
