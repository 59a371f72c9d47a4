// What the functions of the host's API share.
#pragma once

#include <functional>

#include "cxx/runtime/buffers.hpp"
#include "tilesim/compat/acl/acl.h"

namespace tilesim::runtime {

/// Runs a function of the API. If `work` fails, that is a finding and an error code.
aclError host_call(std::string_view name, const std::function<void()>& work);
/// A finding at the host's line, which does not fail the call.
void report_from_host(std::string_view name, std::optional<Diagnostic> found);
/// For a function that waits. `wait` returns false if a launch has failed, which has had its own finding.
aclError result_of_wait(std::string_view name, const std::function<bool()>& wait);
void require_given(const void* pointer);
/// The host's own load or store in an allocation may race with a stream.
void check_host_access(const PlainAccess& access);

}  // namespace tilesim::runtime
