#pragma once

#include "device/signals.hpp"

namespace tilesim::device {

/// The finding `sync-deadlock`, for a launch in which some core waits. It stands at the wait that is nearest
/// to the cause.
Diagnostic describe_deadlock(const std::map<int, Block>& blocks, const Crew& crew, const Profile& profile,
                             const checks::Spelling& spelling);

/// Whether some core waits for one that has returned.
bool is_hopeless(const std::map<int, Block>& blocks, const Crew& crew, const Profile& profile,
                 const checks::Spelling& spelling);

}  // namespace tilesim::device
