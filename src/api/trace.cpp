

#include "api/entries.hpp"
#include "api/executable.hpp"
#include "base/text.hpp"

namespace tilesim::api {

ParsedTrace::ParsedTrace(std::string file_name, std::string_view text)
    : source(std::move(file_name), text),
      module(ir::parse(source,
                       [](std::string_view name) { return !program::instructions_named(name).empty(); })),
      callees(program::callees_of(module)),
      entries(entries_of(module)) {
  source.locating(
      [&] { require(!callees.empty(), Id::bad_input, "this trace has no function and no statement"); });
}

program::Entry ParsedTrace::entry(std::string_view name) const {
  if (name.starts_with('@')) name.remove_prefix(1);
  const auto found =
      std::ranges::find_if(entries, [&](const program::Entry& each) { return has_name(each, name); });
  if (found != entries.end()) return *found;
  const std::vector<program::Entry> candidates = likeliest(entries, module);
  if (name.empty() && candidates.size() == 1) return candidates[0];
  return source.locating([&]() -> program::Entry {
    std::vector<std::string> names;
    if (name.empty()) {
      for (const program::Entry& candidate : candidates) names.push_back(candidate[0]->name);
      throw Error(with_remedy(
          diagnose(Id::bad_input, fmt::format("this trace has {} functions to choose from", names.size()),
                   {"they are " + join(names)}),
          "function"));
    }
    for (const auto& [known, body] : callees) names.emplace_back(known);
    fail(Id::bad_input, "this trace has no function " + quote(name), suggest(name, names));
  });
}

Model ParsedTrace::model(const ir::Function& function, const Target& target) const {
  const Profile* const profile =
      !target.profile.empty() ? &find_profile(target.profile) : source.locating([&] {
        if (!function.target.empty()) return &find_profile(function.target);
        throw Error(
            with_remedy(diagnose(Id::bad_input, "this trace names no target, and no profile was given",
                                 {"the profiles are " + join(profile_names())}),
                        "profile"));
      });
  return {profile, target.semantics, target.saturate};
}

}  // namespace tilesim::api
