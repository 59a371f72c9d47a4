#include "cxx/runtime/scopes.hpp"

#include "cxx/runtime/lock.hpp"

namespace tilesim::runtime {

std::vector<std::shared_ptr<Scope>>& Scope::all() {
  static std::vector<std::shared_ptr<Scope>> open;
  return open;
}

std::shared_ptr<Scope> Scope::current() {
  const std::scoped_lock lock(shared_state());
  std::shared_ptr<Scope> best;
  int best_rank = 0;
  for (const std::shared_ptr<Scope>& scope : all()) {
    const bool is_own = scope->thread == std::this_thread::get_id();
    const int rank = (scope->settings ? 2 : 0) + (is_own ? 1 : 0);
    if ((!is_own && !scope->is_shared) || rank < best_rank) continue;
    best = scope;
    best_rank = rank;
  }
  return best;
}

std::optional<Allocated> Scope::array_at(const void* pointer) const {
  const auto below = arrays.lower_bound(pointer);
  if (below != arrays.end() && distance(below->first, pointer) <= below->second.bytes.size())
    return below->second;
  return outer ? outer->array_at(pointer) : std::nullopt;
}

}  // namespace tilesim::runtime
