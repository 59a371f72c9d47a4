#include <set>

#include "api/executable.hpp"
#include "base/text.hpp"

namespace tilesim::api {
namespace {

void collect_calls(const ir::Region& region, std::set<std::string_view>& called) {
  for (const ir::Op& op : region.ops) {
    if (const std::string* callee = ir::find(op.attributes, "callee")) called.insert(*callee);
    for (const ir::Region& inner : op.regions) collect_calls(inner, called);
  }
}

/// The marked entries; failing those, the functions that nothing calls, public ones first.
std::vector<const ir::Function*> entry_candidates(const ir::Module& module) {
  std::set<std::string_view> called;
  for (const ir::Function& function : module.functions) collect_calls(function.body, called);
  std::map<int, std::vector<const ir::Function*>> by_rank;
  for (const ir::Function& function : module.functions) {
    if (function.has_body)
      by_rank[function.is_entry                ? 0
              : called.contains(function.name) ? 3
              : function.is_private            ? 2
                                               : 1]
          .push_back(&function);
  }
  return by_rank.begin()->second;
}

}  // namespace

ParsedTrace::ParsedTrace(std::string file_name, std::string_view text)
    : source(std::move(file_name), text),
      module(ir::parse(source,
                       [](std::string_view name) { return !program::instructions_named(name).empty(); })),
      callees(program::callees_of(module)) {
  source.locating(
      [&] { require(!callees.empty(), Id::bad_input, "this trace has no function and no statement"); });
}

const ir::Function& ParsedTrace::function(std::string_view name) const {
  if (name.starts_with('@')) name.remove_prefix(1);
  if (const auto found = callees.find(name); found != callees.end()) return *found->second;
  const std::vector<const ir::Function*> candidates = entry_candidates(module);
  if (name.empty() && candidates.size() == 1) return *candidates[0];
  return *source.locating([&]() -> const ir::Function* {
    std::vector<std::string> names;
    if (name.empty()) {
      for (const ir::Function* candidate : candidates) names.push_back(candidate->name);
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
