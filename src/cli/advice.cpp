// The library says what would mend a finding. This says it in flags.
#include "cli/command.hpp"

namespace tilesim::cli {

void advise(harness::Record& record) {
  static const std::map<std::string_view, std::string_view> advice = {
      {"data", "bind it with --in {0}=FILE or --in {0}=gen:random"},
      {"number", "give it one with --in {}=NUMBER"},
      {"function", "name one with --func"},
      {"profile", "choose one with --profile"},
      {"max_steps", "if the kernel really is this long, raise the limit with --max-steps"},
      {"tolerance", "this output is approximate; --rtol, --atol or --ulp allow for that"},
  };
  for (Diagnostic& diagnostic : record.diagnostics) {
    const auto found = advice.find(diagnostic.remedy);
    if (found != advice.end())
      diagnostic.notes.push_back(fmt::format(fmt::runtime(found->second), diagnostic.subject));
    diagnostic.remedy.clear();
  }
}

}  // namespace tilesim::cli
