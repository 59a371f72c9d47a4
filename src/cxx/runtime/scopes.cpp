#include "cxx/runtime/scopes.hpp"

#include "cxx/runtime/lock.hpp"

namespace tilesim::runtime {

std::vector<std::shared_ptr<Scope>>& Scope::all() {
  static std::vector<std::shared_ptr<Scope>> open;
  return open;
}

std::shared_ptr<Scope> Scope::current() {
  const std::scoped_lock lock(shared_state());
  std::shared_ptr<Scope> own;
  std::shared_ptr<Scope> shared;
  for (const std::shared_ptr<Scope>& scope : all()) {
    if (scope->thread == std::this_thread::get_id()) own = scope;
    if (scope->is_shared) shared = scope;
  }
  return own ? own : shared;
}

std::optional<Allocated> Scope::array_at(const void* pointer) const {
  const auto below = arrays.lower_bound(pointer);
  if (below != arrays.end() && distance(below->first, pointer) <= below->second.bytes.size())
    return below->second;
  return outer ? outer->array_at(pointer) : std::nullopt;
}

}  // namespace tilesim::runtime
