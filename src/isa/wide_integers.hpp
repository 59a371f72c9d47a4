// a5 builds 64-bit integers from pairs of 32-bit lanes. An instruction then takes its usual steps, but mostly
// on 64 columns at most, and with stores that ignore their mask.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

/// Null if the instruction has none.
const WideForm* wide_form_of(const Declaration& declaration);

std::string_view wide_quirk(const WideForm& form);

inline bool runs_in_pairs(const Call& call) {
  return call.instruction->wide != nullptr && call[call.instruction->typed].elem_bytes() == 8 &&
         call.model.is_device();
}

// These serve such a call.
void verify_wide(const Call& call, const Reporter& report);
void wide_footprint(const Call& call, Footprint& bytes);
void follow_wide_indices(Context& ctx, Footprint& bytes);
void run_wide_body(Context& ctx);

}  // namespace tilesim::isa
