// While Python has a scope open, the launches of its thread follow its settings and leave their records with
// it.
#pragma once

#include <thread>

#include "cxx/runtime/allocations.hpp"
#include "cxx/runtime/settings.hpp"
#include "report/record.hpp"

namespace tilesim::runtime {

struct Scope {
  /// The latest of this thread, or else the latest that is shared. One without settings, as pytest's is,
  /// gives way to any other. Null if there is none.
  static std::shared_ptr<Scope> current();
  static std::vector<std::shared_ptr<Scope>>& all();

  /// The array that a pointer lies in or just behind, here or in an outer scope.
  [[nodiscard]] std::optional<Allocated> array_at(const void* pointer) const;
  [[nodiscard]] bool has_arrays() const { return !arrays.empty() || (outer && outer->has_arrays()); }

  std::shared_ptr<const Scope> outer;
  std::thread::id thread = std::this_thread::get_id();
  bool is_shared = false;                    ///< It also serves the threads that have none.
  bool collects = true;                      ///< In a forked child it does not, since nobody would look.
  std::shared_ptr<const Settings> settings;  ///< Null leaves them to TILESIM_OPTIONS.
  std::map<const void*, Allocated, std::greater<>> arrays;
  std::vector<report::Record> records;
};

}  // namespace tilesim::runtime
