// The library says what would mend a finding. This says it in flags, or in the keys of a case file.
#include "cli/command.hpp"

namespace tilesim::cli {

void advise(report::Record& record, bool is_of_a_case) {
  static const std::map<std::string_view, std::array<std::string_view, 2>> advice = {
      {"data",
       {"bind it with --in {0}=FILE or --in {0}=gen:random",
        R"(add "{0}" = "FILE" or "{0}" = "gen:random" to the {1}'s table in)"}},
      {"number", {"give it one with --in {}=NUMBER", R"(add "{0}" = NUMBER to the {1}'s table in)"}},
      {"function", {"name one with --func", "name one with the {1}'s key func"}},
      {"profile", {"choose one with --profile", "choose one with the case's key profiles"}},
      {"max_steps",
       {"if the kernel really is this long, raise the limit with --max-steps",
        "if the kernel really is this long, raise the limit with the case's key max_steps"}},
      {"stored bounds",
       {"this output is approximate, and the folder has no bounds for it; --rtol, --atol or --ulp allow for "
        "that"}},
      {"reference",
       {"the bounds are for a device that runs this kernel; a reference that rounds in other places needs "
        "--rtol, --atol or --ulp too",
        "the bounds are for a device that runs this kernel; a reference that rounds in other places needs "
        "the key tolerance too"}},
      {"tolerance",
       {"this output is approximate; --bounds works out how far off it may be, and --rtol, --atol or --ulp "
        "take your word",
        "this output is approximate; bounds = true works out how far off it may be, and the key tolerance "
        "takes your word"}},
  };
  for (Diagnostic& diagnostic : record.diagnostics) {
    // A note may be shown as its first line alone.
    if (diagnostic.remedy == "blocks")
      diagnostic.message += is_of_a_case ? "; the case has no key blocks" : "; --blocks was not given";
    const auto found = advice.find(diagnostic.remedy);
    if (found != advice.end())
      diagnostic.notes.push_back(fmt::format(fmt::runtime(found->second[is_of_a_case ? 1 : 0]),
                                             diagnostic.subject, diagnostic.step > 0 ? "step" : "case"));
    diagnostic.remedy.clear();
  }
}

}  // namespace tilesim::cli
