// The diff of a run's outputs with their goldens.
#pragma once

#include "data/data_file.hpp"
#include "numeric/comparison.hpp"

namespace tilesim::report {

/// The part of a golden that stands for the output. Fails if its size does not fit.
Array golden_for(const Output& output, std::string_view name, const data::Data& golden,
                 const std::string& origin);

/// Takes the writers from the same output of a run that noted them.
void add_writers(Comparison& comparison, const Output& output);
Int never_stored_in(const Output& output);

/// A mismatch of the whole UB, naming the tiles in which it differs.
Diagnostic ub_mismatch(const Comparison& comparison, const Blob& ub, const Blob& image,
                       const std::vector<MapEntry>& map, const std::string& origin);

}  // namespace tilesim::report
