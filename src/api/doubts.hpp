#pragma once

#include "interp/interpreter.hpp"

namespace tilesim::api {

/// Reports `doubtful-data` where a run that has ended was probably not given what its user meant.
void note_doubts(const interp::Execution& exec, const program::Survey& survey);

}  // namespace tilesim::api
