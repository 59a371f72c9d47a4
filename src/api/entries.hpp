// Which functions of a trace make a kernel.
#pragma once

#include "program/program.hpp"

namespace tilesim::api {

/// Each function that has a body, on its own or with its partner.
std::vector<program::Entry> entries_of(const ir::Module& module);

/// The marked entries; failing those, the ones that nothing calls, public ones first.
std::vector<program::Entry> likeliest(const std::vector<program::Entry>& entries, const ir::Module& module);

/// That of either function, or for a pair also their stem.
bool has_name(const program::Entry& entry, std::string_view name);

}  // namespace tilesim::api
