#include "base/text.hpp"
#include "cli/command.hpp"
#include "diagnostics_page.hpp"

namespace tilesim::cli {
namespace {

/// The section of docs/diagnostics.md that is headed by the id.
std::string_view section(const std::string& id) {
  const std::string_view rest = diagnostics_page.substr(diagnostics_page.find("\n## " + id + "\n") + 4);
  return trim(rest.substr(0, rest.find("\n## ")));
}

Json execute_explain(const Options& options, const Console& console) {
  const std::vector<Path> words = options.operands("the id", 0, 1);
  harness::Record record;
  record.status = Status::pass;
  if (words.empty()) {
    console.print(fmt::format("The ids are:\n  {}\n", join(id_names(), "\n  ")));
  } else {
    record.name = id_names()[harness::parse_choice("a diagnostic id", words[0].string(), id_names())];
    console.print(fmt::format("{}\n", section(record.name)));
  }
  return harness::make_report(std::vector{record});
}

}  // namespace

const Command explain_command = {"explain",
                                 "ID",
                                 "Say what a diagnostic means, and how to fix it.",
                                 "tilesim explain tmp-overrun",
                                 [](Flags&) {},
                                 execute_explain};

}  // namespace tilesim::cli
