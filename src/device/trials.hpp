#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

struct Execution {
  Ub& ub;
  GlobalMemory& memory;
  const Log* log = nullptr;
  const simd::Kernels* kernels = nullptr;  ///< Null keeps the fast path out.
};

void find_footprint(const Call& call, Footprint& footprint);

/// Reports a `device-quirk` if the device writes other bytes of a destination than the manual does.
/// `documented` is scratch space.
bool check_footprint_against_manual(Call& call, const Footprint& footprint, Footprint& documented);

struct Executed {
  Bits result = 0;
  int passes = 0;  ///< How often the micro-ops ran; 0 on the fast path.
};

/// Runs the body or its fast path. Reports where an output leans on an assumption, and, unless
/// `quirk_is_known`, where it is not the manual's.
Executed execute(const Call& call, const Footprint& footprint, const Execution& on, bool quirk_is_known);

}  // namespace tilesim::isa
