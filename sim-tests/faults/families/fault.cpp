#include "faults/families/fault.hpp"

#include <sstream>

namespace faults::families {

Fault::Fault(std::string fault_name, const Names& names, Defect faulty_run)
    : name(std::move(fault_name)), defect(std::move(faulty_run)) {
  std::istringstream words(names);
  for (std::string word; words >> word;) places_.emplace_back(&oracle::row_of(word), oracle::kEverywhere);
}

Fault Fault::on(oracle::ProfileSet profiles) && {
  for (auto& place : places_) place.second &= profiles;
  return std::move(*this);
}

Fault Fault::of(oracle::TypeSet types) && {
  types_ = types;
  return std::move(*this);
}

Fault Fault::but(oracle::ProfileSet profiles, const Names& names) && {
  std::istringstream words(names);
  for (std::string word; words >> word;) {
    for (auto& place : places_) {
      if (word == place.first->mnemonic) place.second &= ~profiles;
    }
  }
  return std::move(*this);
}

Fault Fault::when(std::function<bool(const Case&)> condition) && {
  condition_ = std::move(condition);
  return std::move(*this);
}

Fault Fault::shared() && {
  shared_ = true;
  return std::move(*this);
}

std::vector<std::string> Fault::mnemonics(const oracle::Profile& profile) const {
  std::vector<std::string> found;
  for (const auto& [row, profiles] : places_) {
    if ((profiles >> profile.number & 1) != 0 && (row->types.taken(profile) & types_) != 0) {
      found.emplace_back(row->mnemonic);
    }
  }
  return found;
}

const std::vector<Family>& catalogue() {
  static const std::vector<Family> families = {
      {"regions and strides", region_faults()},
      {"elementwise", elementwise_faults()},
      {"bitwise and shifts", bitwise_faults()},
      {"scalars", scalar_faults()},
      {"conversions and quantisation", conversion_faults()},
      {"divides and functions", function_faults()},
      {"compares and selects", compare_faults()},
      {"broadcasts", broadcast_faults()},
      {"partial merges", merge_faults()},
      {"reductions", reduction_faults()},
      {"fills and sequences", fill_faults()},
      {"windows and transposes", window_faults()},
      {"gathers and scatters", gather_faults()},
      {"sorts and merges", sort_faults()},
  };
  return families;
}

}  // namespace faults::families
