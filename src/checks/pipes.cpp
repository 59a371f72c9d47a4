#include "checks/pipes.hpp"

namespace tilesim::checks {

Pipes::Pipes(const Profile& profile, Memories& memories, Findings& findings, const Spelling& spelling,
             CoreId core, Neighbours* neighbours, bool is_in_order)
    : profile_(profile),
      memories_(memories),
      findings_(findings),
      spelling_(spelling),
      neighbours_(neighbours),
      is_in_order_(is_in_order),
      trail_(std::make_shared<Trail>(Trail{core})),
      flags_(findings, spelling),
      races_(findings, memories.global, spelling) {
  if (neighbours_ != nullptr) neighbours_->add(trail_);
}

Clock Pipes::once_done(Pipe pipe) const {
  Clock clock = known_[index_of(pipe)];
  clock[index_of(pipe)] = issued_[index_of(pipe)];
  return clock;
}

void Pipes::follow(Pipe pipe, Pipe other) {
  if (Stall* const stall = flags_.stall()) stall->follow(pipe, other);
  advance(known_[index_of(pipe)], once_done(other));
}

void Pipes::barrier(Pipe pipe) {
  if (pipe != Pipe::all) return follow(pipe, pipe);
  if (Stall* const stall = flags_.stall()) stall->drain();
  Clock all = {issued_};
  for (const Clock& known : known_) all.news.add(known.news);
  known_.fill(all);
}

/// The scalar pipe has issued the set, so what that pipe has done comes before it too.
News Pipes::send(Pipe pipe, Where where) {
  Clock clock = once_done(Pipe::s);
  advance(clock, once_done(pipe));
  clock.news.add(News({trail_->core, clock, {}, ++sets_, issued_, pipe, where.line}));
  return clock.news;
}

std::pair<Pipe, Int> Pipes::receive(Pipe pipe, const News& news) {
  if (pipe == Pipe::all || is_in_order_) pipe = Pipe::s;
  News::Item own = {trail_->core};
  const Int count = own.waits[index_of(pipe)] = ++waits_[index_of(pipe)];
  Clock learnt = {news.of(trail_->core).done, news};
  learnt.news.add(News(own));
  // Most pipes know the same, and then need only one merge between them.
  const News before = known_[index_of(pipe)].news;
  advance(known_[index_of(pipe)], learnt);
  for (std::size_t other = 1; pipe == Pipe::s && !is_in_order_ && other < pipe_count; ++other) {
    advance_ticks(known_[other], learnt);
    News& known = known_[other].news;
    known.is_same_as(before) ? void(known = known_[index_of(pipe)].news) : known.add(learnt.news);
  }
  return {pipe, count};
}

Int Pipes::scalar_ops_done(Pipe pipe, CoreId other) const {
  return std::max(known_[index_of(pipe)].news.of(other).done[index_of(Pipe::s)],
                  known_[index_of(Pipe::s)].news.of(other).done[index_of(Pipe::s)]);
}

void Pipes::acquire_token(Pipe pipe, Int token) {
  if (Stall* const stall = flags_.stall()) stall->acquire_token(pipe, token);
  advance(known_[index_of(pipe)], tokens_[token]);
}

void Pipes::release_token(Pipe pipe, Int token) {
  if (Stall* const stall = flags_.stall()) stall->release_token(pipe, token);
  advance(tokens_[token], once_done(pipe));
}

void Pipes::forget(Space space, Range bytes) {
  for (auto& of_pipe : trail_->on_chip[space]) {
    for (Stamps& stamps : of_pipe) stamps.erase(bytes);
  }
}

void Pipes::finish(bool is_complete) {
  races_.finish(flags_, executions_, is_complete && flags_.stall() == nullptr);
  flags_.finish(is_complete);
  if (is_complete) phases_.finish(findings_);
}

bool Pipes::conflicts(Pipe earlier, bool earlier_writes, Pipe later, bool later_writes) const {
  if (!earlier_writes && !later_writes) return false;
  if (earlier != later) return true;
  // The scalar pipe and the register units keep their own order.
  if (later == Pipe::v) return profile_.has(Trait::works_in_ub);
  return later != Pipe::s;
}

History* Pipes::history_of(const Access& access) {
  if (!access.may_race) return nullptr;
  if (access.is_global())
    return memories_.global.buffers[access.buffer].may_be_stored_to ? &trail_->buffers[access.buffer]
                                                                    : nullptr;
  return !is_in_order_ || neighbours_->shares(trail_->core, access.space()) ? &trail_->on_chip[access.space()]
                                                                            : nullptr;
}

void Pipes::open(const Race& race, Pipe later) {
  const bool is_late = meets_scalar_store(race, later);
  if (race.earlier == Pipe::s && !is_late && race.stamp.tick <= warned_of_scalar_[index_of(later)]) return;
  const auto rival = std::ranges::find_if(open_, [&](const Race& other) {
    return other.earlier == race.earlier && meets_scalar_store(other, later) == is_late;
  });
  if (rival == open_.end()) {
    open_.push_back(race);
  } else if (rival->stamp.tick < race.stamp.tick) {
    *rival = race;
  }
}

void Pipes::find_races(Pipe pipe, const Footprint& footprint, const Access& access, History& history,
                       Where where) {
  const Access own = access.without_over_read();
  for (std::size_t other = 0; other < pipe_count; ++other) {
    const auto earlier = static_cast<Pipe>(other);
    const Int done = known_[index_of(pipe)][other];
    for (const bool other_writes : {true, false}) {
      if (done == issued_[other] || !conflicts(earlier, other_writes, pipe, access.writes())) continue;
      // FIX reads the words that it has just written.
      if (earlier == pipe && access.space() == Space::scaling && !access.writes()) continue;
      const RangeMap<Stamp>& stamps = history[other][other_writes ? 1 : 0].later_than(done, own.bytes.hull());
      if (!stamps.touches(own.bytes.hull())) continue;
      Race race = {&access, {}, earlier, other_writes, {done}};
      for_each_run(own, [&](Range run) {
        stamps.visit(run, [&](Range part, const Stamp& stamp) {
          if (stamp.tick == done || stamp.tick < race.stamp.tick || (stamp.is_atomic && access.is_atomic))
            return;
          if (stamp.long_result && pipe == Pipe::v && chains_.continues(stamp, footprint, access, where))
            return races_.note_chain(stamp, footprint.op, where);
          race.bytes = stamp == race.stamp ? hull(race.bytes, part) : part;
          race.stamp = stamp;
        });
      });
      if (!race.bytes.empty()) open(race, pipe);
    }
  }
}

Races::Kind Pipes::kind_of(const Race& race, Pipe later) const {
  if (meets_scalar_store(race, later)) return Races::Kind::certain;
  if (once_done(Pipe::s)[index_of(race.earlier)] >= race.stamp.tick) return Races::Kind::ordered_by_issue;
  return race.earlier == later && later != Pipe::v && later != Pipe::mte3 ? Races::Kind::within_pipe
                                                                          : Races::Kind::certain;
}

/// Of several, the one that was set first.
std::optional<Flag> Pipes::unheeded_flag(const Race& race, Pipe later) const {
  std::optional<Flag> oldest;
  for (const auto& [flag, state] : flags_.all()) {
    if (flag.to != later || state.raised() <= 0 || state.clock[index_of(race.earlier)] < race.stamp.tick)
      continue;
    if (!oldest || (flag.from == oldest->from ? state.clock[index_of(flag.from)] <
                                                    flags_.all().at(*oldest).clock[index_of(flag.from)]
                                              : flag.from == race.earlier))
      oldest = flag;
  }
  return oldest;
}

void Pipes::settle_races(Pipe pipe, std::string_view op, Where where) {
  Clock& known = known_[index_of(pipe)];
  const auto is_covered = [](const Race& race, const Clock& by) {
    return by[index_of(race.earlier)] >= race.stamp.tick;
  };
  // Errors come first, and among them the one whose fix mends the most.
  const auto rank = [&](const Race& race) {
    const Clock fixed = once_done(race.earlier);
    return std::tuple(
        kind_of(race, pipe),
        -std::ranges::count_if(open_, [&](const Race& other) { return is_covered(other, fixed); }),
        race.earlier == pipe);
  };
  while (!open_.empty()) {
    const Race race = *std::ranges::min_element(open_, {}, rank);
    const Races::Kind kind = kind_of(race, pipe);
    const std::optional<Flag> unheeded = unheeded_flag(race, pipe);
    races_.report(kind, race, pipe, op, where, unheeded);
    // A warning may be left as it is, so it must hide no error.
    if (kind == Races::Kind::ordered_by_issue) {
      Clock granted = once_done(race.earlier);
      std::ranges::transform(granted, once_done(Pipe::s), granted.begin(), std::ranges::min);
      granted.news = {};
      Int& warned = warned_of_scalar_[index_of(pipe)];
      warned = std::max(warned, std::exchange(granted[index_of(Pipe::s)], 0));
      advance(known, granted);
    } else if (kind == Races::Kind::certain && unheeded) {
      advance(known, flags_.all().at(*unheeded).clock);
    } else if (kind == Races::Kind::certain) {
      follow(pipe, race.earlier);
      mended_[{where, pipe}].insert(race.earlier);
    }
    std::erase_if(open_, [&](const Race& other) {
      return other.earlier == race.earlier || is_covered(other, known) ||
             (other.earlier == Pipe::s && other.stamp.tick <= warned_of_scalar_[index_of(pipe)]);
    });
  }
}

void Pipes::check_on(Pipe pipe, bool scalar_part, const Footprint& footprint, Where where) {
  if (flags_.stall() != nullptr) return;
  const auto for_each_access = [&](const auto& visit) {
    for (const Access& access : footprint.accesses) {
      if (History* const history =
              is_in_order_ || access.is_on_scalar_pipe == scalar_part ? history_of(access) : nullptr)
        visit(access, *history);
    }
  };
  const bool may_chain = pipe == Pipe::v && profile_.has(Trait::works_in_ub);
  if (may_chain) chains_.visit(where, issued_[index_of(pipe)]);
  for_each_access(
      [&](const Access& access, History& history) { find_races(pipe, footprint, access, history, where); });
  settle_races(pipe, footprint.op, where);
  if (neighbours_ != nullptr) {
    for_each_access([&](const Access& access, History& /*history*/) {
      neighbours_->check({trail_->core, known_, pipe, footprint, where, access, memories_, spelling_});
    });
  }
  if (const auto mended = mended_.find({where, pipe}); mended != mended_.end()) {
    for (const Pipe other : mended->second) follow(pipe, other);
  }
  const Int tick = ++issued_[index_of(pipe)];
  for_each_access([&](const Access& access, History& history) {
    Stamp stamp = {tick, where, footprint.op, access.is_atomic, footprint.pipe};
    if (!access.is_global())
      std::tie(stamp.tile, stamp.storage) = std::pair(access.tile->name, access.tile->storage);
    if (may_chain) stamp.long_result = Chains::result_of(footprint, access);
    history[index_of(pipe)][access.writes() ? 1 : 0].add(access.without_over_read(), stamp);
  });
}

void Pipes::check(const Footprint& footprint, Where where) {
  const auto for_each_pipe = [](PipeSet pipes, const auto& visit) {
    for (; pipes != 0; pipes &= pipes - 1) visit(static_cast<Pipe>(std::countr_zero(pipes)));
  };
  if (is_in_order_) return check_on(Pipe::s, true, footprint, where);
  executions_.count(where);
  if (footprint.uses_scalar_flag) flags_.use_inside(footprint.op, where);
  const bool starts_on_scalar_pipe = std::ranges::any_of(footprint.accesses, &Access::is_on_scalar_pipe);
  for_each_pipe(footprint.waits_for,
                [&](Pipe other) { follow(starts_on_scalar_pipe ? Pipe::s : footprint.pipe, other); });
  if (starts_on_scalar_pipe) {
    check_on(Pipe::s, true, footprint, where);
    follow(footprint.pipe, Pipe::s);
  }
  const Phase phase = flags_.stall() == nullptr ? footprint.phase : Phase::none;
  if (phase != Phase::none) advance(known_[index_of(footprint.pipe)], phases_.wait(footprint));
  check_on(footprint.pipe, false, footprint, where);
  if (phase == Phase::final) phases_.flip(footprint, once_done(footprint.pipe), where);
  for_each_pipe(footprint.holds_back, [&](Pipe other) { follow(other, footprint.pipe); });
}

}  // namespace tilesim::checks
