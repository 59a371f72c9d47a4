#include "faults/catalogue.hpp"

#include <algorithm>
#include <stdexcept>

namespace faults {

bool Fault::applies_to(const Profile& profile) const {
  return std::ranges::any_of(kernels_of(profile), scope);
}

const std::vector<Fault>& catalogue() {
  static const std::vector<Fault> all = [] {
    std::vector<Fault> joined;
    for (const auto& group : {selection_faults(), row_faults(), column_faults(), index_faults(),
                              number_faults(), special_value_faults()}) {
      joined.insert(joined.end(), group.begin(), group.end());
    }
    return joined;
  }();
  return all;
}

const Fault& fault_named(std::string_view name) {
  const auto found = std::ranges::find(catalogue(), name, &Fault::name);
  if (found == catalogue().end()) throw std::invalid_argument("unknown fault " + std::string(name));
  return *found;
}

Score score(const std::vector<Fault>& candidates, const Profile& profile, const std::vector<Case>& cases) {
  Score result;
  for (const Fault& fault : candidates) {
    if (!fault.applies_to(profile)) continue;
    ++result.applicable;
    const auto exposes = [&](const Case& c) {
      return fault.scope(c) && !matches_golden(c, run_board(c, fault.defect));
    };
    if (std::ranges::none_of(cases, exposes)) result.missed.push_back(fault.name);
  }
  return result;
}

}  // namespace faults
