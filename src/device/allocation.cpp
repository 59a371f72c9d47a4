#include "device/allocation.hpp"

namespace tilesim::device {
namespace {

template <typename Value>
void apply_changes(RangeMap<Value>& now, const RangeMap<Value>& before, const RangeMap<Value>& after) {
  RangeMap<Value> gone = before;
  RangeMap<Value> come = after;
  after.visit_all([&](Range part, const Value& value) {
    before.visit(part, [&](Range same, const Value& earlier) {
      if (value != earlier) return;
      gone.erase(same);
      come.erase(same);
    });
  });
  for (const Range part : gone.ranges()) now.erase(part);
  come.visit_all([&](Range part, const Value& value) { now.assign(part, value); });
}

}  // namespace

void Allocation::expect_bounds() {
  const std::scoped_lock lock(mutex_);
  if (!state_.ends) state_.ends = {Blob::zeros(state_.backing.size()), Blob::zeros(state_.backing.size())};
}

void Allocation::update(const State& before, const State& after) {
  const std::scoped_lock lock(mutex_);
  if (!after.backing.is_fixed()) state_.backing = after.backing;
  if (!after.backing.is_fixed() && after.ends) state_.ends = after.ends;
  state_.premises.insert(after.premises.begin(), after.premises.end());
  apply_changes(state_.unwritten, before.unwritten, after.unwritten);
  apply_changes(state_.approximate, before.approximate, after.approximate);
  state_.was_stored_to |= after.was_stored_to;
}

void Allocation::overwrite(Range bytes, const Allocation* source, Int first) {
  const std::optional<State> from = source == nullptr ? std::nullopt : std::optional(source->state());
  const std::scoped_lock lock(mutex_);
  const auto replace = [&](auto State::*map) {
    (state_.*map).erase(bytes);
    if (!from) return;
    ((*from).*map).visit({first, first + bytes.size()}, [&](Range part, const auto& value) {
      (state_.*map).assign({part.begin - first + bytes.begin, part.end - first + bytes.begin}, value);
    });
  };
  replace(&State::unwritten);
  replace(&State::approximate);
  // The host copies no bounds.
  const RangeMap<Cause> copied = from && from->ends ? state_.approximate : RangeMap<Cause>();
  copied.visit(bytes,
               [&](Range part, const Cause& cause) { state_.approximate.assign(part, {cause.origin}); });
  state_.was_stored_to |= from && from->was_stored_to;
}

}  // namespace tilesim::device
