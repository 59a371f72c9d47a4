#include "api/entries.hpp"

#include "interp/op_table.hpp"

namespace tilesim::api {
namespace {

std::set<std::string_view> named_by(const ir::Function& function, std::string_view key) {
  std::set<std::string_view> names;
  for_each_op(function.body, [&](const ir::Op& op) {
    if (const std::string* name = ir::find(op.attributes, key)) names.insert(*name);
  });
  return names;
}

std::set<std::string_view> called_in(const ir::Module& module) {
  std::set<std::string_view> called;
  for (const ir::Function& function : module.functions) called.merge(named_by(function, "callee"));
  return called;
}

bool reaches_other_cores(const ir::Function* function) {
  const program::KnownOps& known = interp::op_table().known;
  bool found = false;
  for_each_op(function->body, [&](const ir::Op& op) {
    found |= known.contains(op.name) && known.at(op.name).reaches_other_cores;
  });
  return found;
}

std::string_view stem_of(const ir::Function& function) {
  const std::string_view name = function.name;
  return name.ends_with(function.kind == CoreType::cube ? "_aic" : "_aiv") ? name.substr(0, name.size() - 4)
                                                                           : name;
}

/// For each function of a pair, the other.
std::map<const ir::Function*, const ir::Function*> partners_in(const ir::Module& module) {
  const std::set<std::string_view> called = called_in(module);
  std::array<std::vector<const ir::Function*>, 2> free;
  std::array<std::multimap<std::string_view, const ir::Function*>, 2> by_name;
  std::array<std::multimap<std::string_view, const ir::Function*>, 2> by_stem;
  for (const ir::Function& function : module.functions) {
    if (!function.has_body || !function.kind || called.contains(function.name)) continue;
    const auto kind = static_cast<std::size_t>(*function.kind);
    free[kind].push_back(&function);
    by_name[kind].emplace(function.name, &function);
    if (stem_of(function) != function.name) by_stem[kind].emplace(stem_of(function), &function);
  }
  std::map<const ir::Function*, const ir::Function*> partners;
  const auto pair_up = [&](const auto& others, const auto& keys_of) {
    for (const std::size_t kind : {0, 1}) {
      for (const ir::Function* const function : free[kind]) {
        for (const std::string_view key : keys_of(*function)) {
          const auto other = others[1 - kind].find(key);
          if (other != others[1 - kind].end() && !partners.contains(function) &&
              !partners.contains(other->second))
            partners.insert({{function, other->second}, {other->second, function}});
        }
      }
    }
  };
  pair_up(by_name, [](const ir::Function& function) { return named_by(function, "peer_func"); });
  pair_up(by_stem, [](const ir::Function& function) {
    return std::array{stem_of(function) == function.name ? std::string_view() : stem_of(function)};
  });
  pair_up(by_name,
          [](const ir::Function& function) { return std::array<std::string_view, 1>{function.name}; });
  for (auto& functions : free)
    std::erase_if(functions, [&](const ir::Function* function) {
      return partners.contains(function) || !reaches_other_cores(function);
    });
  if (free[0].size() == 1 && free[1].size() == 1)
    partners.insert({{free[0][0], free[1][0]}, {free[1][0], free[0][0]}});
  return partners;
}

}  // namespace

std::vector<program::Entry> entries_of(const ir::Module& module) {
  const auto partners = partners_in(module);
  std::vector<program::Entry> entries;
  for (const ir::Function& function : module.functions) {
    if (!partners.contains(&function)) {
      if (function.has_body) entries.push_back({&function});
    } else if (function.kind == CoreType::cube) {
      entries.push_back({&function, partners.at(&function)});
    }
  }
  return entries;
}

std::vector<program::Entry> likeliest(const std::vector<program::Entry>& entries, const ir::Module& module) {
  const std::set<std::string_view> called = called_in(module);
  std::map<int, std::vector<program::Entry>> by_rank;
  for (const program::Entry& entry : entries) {
    const ir::Function& function = *entry[0];
    by_rank[function.is_entry || entry.back()->is_entry ? 0
            : called.contains(function.name)            ? 3
            : function.is_private                       ? 2
                                                        : 1]
        .push_back(entry);
  }
  return by_rank.begin()->second;
}

bool has_name(const program::Entry& entry, std::string_view name) {
  return entry[0]->name == name || entry.back()->name == name ||
         (entry.size() > 1 && stem_of(*entry[0]) == name);
}

}  // namespace tilesim::api
