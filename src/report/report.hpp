// The JSON report, and the forms that are made from it. `merge` has only the JSON, so they all start there.
#pragma once

#include <nlohmann/json.hpp>

#include <boost/nowide/utf/convert.hpp>
#include "report/record.hpp"

namespace tilesim::report {

using Json = nlohmann::ordered_json;

Json to_json(const Moment& moment);
Json to_json(const Record& record);
/// Around entries that `to_json` made.
Json make_report(Json runs, const std::optional<Shard>& shard = {});
Json make_report(const std::vector<Record>& records, const std::optional<Shard>& shard = {});

std::string_view name_of(Status status);
Status status_in(const Json& report_or_run);
Diagnostic diagnostic_in(const Json& diagnostic);
/// What made a run fail: its diagnostics that the case did not list.
std::vector<Diagnostic> unexpected_in(const Json& run);
std::string title_of(const Json& run);
/// `synchronisation was not checked`, for at least one check.
std::string unchecked_text(const std::vector<std::string>& checks);
/// `8 elements of y were never stored`.
std::string never_stored_text(const std::string& output, Int count);

std::string json_text(const Json& json);
/// `text` with each broken character replaced.
template <typename Char = char>
std::basic_string<Char> recoded(std::string_view text) {
  return boost::nowide::utf::convert_string<Char>(text.data(), text.data() + text.size());
}
/// Fails with the file and the place.
Json read_json(const Path& path);

/// Fails unless the files are all the shards of one selection.
Json merge_reports(const std::vector<Path>& paths);

std::string junit_text(const Json& report);
std::string html_text(const Json& report);
/// One line for each profile, what was not checked, and the verdict.
std::string summary_text(const Json& report);
/// The lines of that summary on what its passes do not show.
std::string caveats_text(const Json& report);
/// How wide the bounds of all outputs are, and what they assume.
std::string bounds_text(const Json& report);

}  // namespace tilesim::report
