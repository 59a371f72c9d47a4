#include "checks/races.hpp"

#include "machine/sync_rules.hpp"

namespace tilesim::checks {
namespace {

/// Two buffers that share only a part were hardly meant to.
std::optional<std::string> overlap_note(const Tile* tile, const Stamp& stamp) {
  if (tile == nullptr || common(tile->storage, stamp.storage).empty() ||
      tile->storage.begin == stamp.storage.begin)
    return std::nullopt;
  const Range lower = tile->storage.begin < stamp.storage.begin ? tile->storage : stamp.storage;
  if (lower.contains(hull(tile->storage, stamp.storage))) return std::nullopt;
  const auto named = [](std::string_view name, const char* otherwise) {
    return name.empty() ? otherwise : fmt::format("%{}", name);
  };
  return fmt::format(
      "the two buffers overlap: {} lies at {} here, and {} at {} there; if they are meant to be apart, "
      "place the higher at least {} bytes above the lower",
      named(tile->name, "one"), to_string(tile->storage), named(stamp.tile, "the other"),
      to_string(stamp.storage), lower.size());
}

}  // namespace

Diagnostic Races::describe(Kind kind, const Race& race, Pipe later, std::string_view op, Where where) const {
  const Access& access = *race.access;
  const std::string place =
      !access.is_global()
          ? fmt::format("{} bytes {} of {}", name_of(access.space()), to_string(race.bytes), *access.tile)
          : fmt::format("bytes {} of %{}", to_string(race.bytes), memory_.buffers[access.buffer].name);
  const std::string reason =
      kind == Kind::ordered_by_issue
          ? "only the scalar pipe orders the two; it issues every op, so that is likely but not documented"
      : kind == Kind::within_pipe && later == Pipe::m
          ? "a matmul of fewer than 10 boxes may not be done when the next one starts"
      : kind == Kind::within_pipe && later == Pipe::mte2
          ? "two loads may end in either order, although PTOAS puts no barrier between them"
      : meets_scalar_store(race, later)
          ? "the stores of PIPE_S may reach the UB after a later vector instruction has started"
      : race.earlier == later
          ? fmt::format("the instructions of {} overlap in time", name_of(later))
          : fmt::format("nothing makes {} wait for {}", name_of(later), name_of(race.earlier));
  Diagnostic diagnostic =
      diagnose(kind == Kind::ordered_by_issue ? Id::assumed_behaviour : Id::sync_race,
               fmt::format("{} at line {} {} {}, which {} at line {} may still be {}", op, where.line,
                           access.writes() ? "writes" : "reads", place, race.stamp.op, race.stamp.where.line,
                           race.earlier_writes ? "writing" : "reading"),
               {fmt::format("{}-after-{}: {}", access.writes() ? "write" : "read",
                            race.earlier_writes ? "write" : "read", reason)},
               where);
  if (kind != Kind::certain) diagnostic.severity = Severity::warning;
  if (const auto note = overlap_note(access.tile, race.stamp)) diagnostic.notes.push_back(*note);
  return diagnostic;
}

void Races::report(Kind kind, const Race& race, Pipe later, std::string_view op, Where where,
                   std::optional<Flag> unheeded) {
  const auto [entry, is_new] = found_.try_emplace({where, race.earlier, later, kind});
  Found& found = entry->second;
  if (is_new) {
    found.id = kind == Kind::ordered_by_issue ? Id::assumed_behaviour : Id::sync_race;
    found.topic = fmt::format("{} to {}", name_of(race.earlier), name_of(later));
  }
  if (!findings_.repeat(found.id, where, found.topic)) {
    findings_.add(describe(kind, race, later, op, where), found.topic);
  } else if (is_new) {
    // An earlier block has given the advice.
    found_.erase(entry);
    return;
  }
  if (!unheeded || (!is_new && found.unheeded.empty())) return found.unheeded.clear();
  found.unheeded.insert(*unheeded);
  const std::vector<std::string> holders = spelling_.variables_holding(unheeded->id);
  if (is_new) found.variables = holders;
  std::erase_if(found.variables,
                [&](const std::string& name) { return std::ranges::count(holders, name) == 0; });
}

void Races::note_chain(const Stamp& earlier, std::string_view op, Where where) {
  if (std::exchange(has_noted_chain_, true)) return;
  const std::string_view fact =
      "a vector instruction of 16 repeats or more needs no barrier before its reader";
  Reporter{&findings_, where}.note(Id::assumed_behaviour,
                                   fmt::format("the result of {} assumes that {}", op, fact),
                                   {fmt::format("it follows {} at line {}; PTOAS leaves that barrier out too",
                                                earlier.op, earlier.where.line)},
                                   fact);
}

std::string Races::ordering_advice(const Flags& flags, Pipe earlier, Pipe later) const {
  Flag unused = {earlier, later, 0};
  while (flags.all().contains(unused)) ++unused.id;
  const std::string ops = earlier == later         ? spelling_.barrier(later)
                          : unused.id == event_ids ? spelling_.barrier(Pipe::all)
                                                   : spelling_.set(unused) + " and " + spelling_.wait(unused);
  return fmt::format("put {} before this", ops);
}

void Races::finish(Flags& flags, const Executions& executions, bool is_complete) {
  for (const auto& [key, found] : found_) {
    const auto& [where, earlier, later, kind] = key;
    Notes& notes = findings_.find(found.id, where, found.topic)->notes;
    // A wait here mends the flags only if they are set once too often for each time that this op ran.
    Int surplus = 0;
    const Flag first = found.unheeded.empty() ? Flag{} : *found.unheeded.begin();
    std::vector<Flag> lacking;
    for (const auto& [flag, state] : flags.all()) {
      const bool may_lack =
          found.variables.empty() ? flag == first : flag.from == first.from && flag.to == first.to;
      if (!may_lack || state.raised() <= 0) continue;
      surplus += state.raised();
      lacking.push_back(flag);
    }
    const bool can_spell = found.unheeded.size() == 1 || !found.variables.empty();
    if (!is_complete || found.unheeded.empty() || !can_spell || surplus != executions.of(where)) {
      notes.push_back(ordering_advice(flags, earlier, later));
      continue;
    }
    notes.push_back(fmt::format(
        "nothing waits for the set of line {}; put {} before this", flags.all().at(first).where.line,
        spelling_.flag("wait_flag", lacking[0], lacking.size() > 1 ? found.variables[0] : "")));
    // A warning cannot stand in for the error of a flag that is set twice.
    for (const Flag flag : lacking) {
      if (found.id == Id::sync_race || !flags.all().at(flag).set_twice_at) flags.excuse(flag);
    }
  }
}

}  // namespace tilesim::checks
