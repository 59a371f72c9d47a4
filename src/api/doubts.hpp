#pragma once

#include "interp/interpreter.hpp"

namespace tilesim::run {

/// Reports `doubtful-data` where a run that has ended was probably not given what its user meant.
void note_doubts(const Launch& launch, const Survey& survey);

}  // namespace tilesim::run
