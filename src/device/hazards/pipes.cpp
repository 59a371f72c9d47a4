#include "device/hazards/pipes.hpp"

namespace tilesim::hazards {
namespace {

template <typename Clock>
void advance(Clock& clock, const Clock& other) {
  std::ranges::transform(clock, other, clock.begin(), [](Int a, Int b) { return std::max(a, b); });
}

std::string flag_op(std::string_view op, Flag flag) {
  return fmt::format("pto.{}[<{}>, <{}>, <EVENT_ID{}>]", op, name_of(flag.from), name_of(flag.to), flag.id);
}

}  // namespace

Pipes::Clock Pipes::once_done(Pipe pipe) const {
  Clock clock = known_[index_of(pipe)];
  clock[index_of(pipe)] = issued_[index_of(pipe)];
  return clock;
}

void Pipes::set_flag(Flag flag, const Reporter& report) {
  const auto [pending, is_new] = flags_.try_emplace(flag);
  if (!is_new) {
    report(Id::sync_race,
           fmt::format("this flag is set twice with no wait between; it was set at line {}",
                       pending->second.where.line),
           {fmt::format("put {} between the two, or use another event id", flag_op("wait_flag", flag))});
  }
  pending->second = {once_done(flag.from), report.where};
}

void Pipes::wait_flag(Flag flag) {
  const auto pending = flags_.find(flag);
  if (pending == flags_.end()) {
    Notes notes = {fmt::format("put {} before it; each set serves one wait", flag_op("set_flag", flag))};
    if (!flags_.empty()) {
      notes.push_back(fmt::format("line {} has {}, which nothing has waited for",
                                  flags_.begin()->second.where.line,
                                  flag_op("set_flag", flags_.begin()->first)));
    }
    fail(Id::sync_deadlock,
         fmt::format("{} waits for a flag that is not set, so the device would hang", name_of(flag.to)),
         notes);
  }
  advance(known_[index_of(flag.to)], pending->second.clock);
  flags_.erase(pending);
}

void Pipes::barrier(Pipe pipe) {
  if (pipe == Pipe::all) return known_.fill(issued_);
  known_[index_of(pipe)] = once_done(pipe);
}

void Pipes::acquire_token(Pipe pipe, Int token) { advance(known_[index_of(pipe)], tokens_[token]); }

void Pipes::release_token(Pipe pipe, Int token) { advance(tokens_[token], once_done(pipe)); }

void Pipes::forget(Range bytes) {
  for (auto& of_pipe : ub_) {
    for (Stamps& stamps : of_pipe) stamps.erase(bytes);
  }
}

bool Pipes::conflicts(Pipe earlier, bool earlier_writes, Pipe later, bool later_writes) const {
  if (!earlier_writes && !later_writes) return false;
  if (earlier != later) return true;
  // The scalar pipe and the register units keep their own order.
  if (later == Pipe::v) return profile_.algorithm == Algorithm::memory;
  return later != Pipe::s;
}

std::string Pipes::advice(Pipe earlier, Int tick, Pipe later) const {
  if (earlier == later) return fmt::format("put pto.barrier <{}> between the two", name_of(later));
  for (const auto& [flag, pending] : flags_) {
    if (flag.to != later || pending.clock[index_of(earlier)] < tick) continue;
    return fmt::format("line {} has {}; put {} before this", pending.where.line, flag_op("set_flag", flag),
                       flag_op("wait_flag", flag));
  }
  Flag free = {earlier, later, 0};
  while (free.id < 7 && flags_.contains(free)) ++free.id;
  return fmt::format("put {} and {} between the two", flag_op("set_flag", free), flag_op("wait_flag", free));
}

Pipes::History* Pipes::history_of(const Access& access) {
  if (!access.may_race) return nullptr;
  if (access.tile != nullptr) return &ub_;
  return memory_.buffers[access.buffer].may_be_stored_to ? &buffers_[access.buffer] : nullptr;
}

void Pipes::check_access(Pipe pipe, const Footprint& footprint, const Access& access, History& history,
                         const Reporter& report, std::vector<Int>& named) {
  const auto report_race = [&](Pipe other, bool other_writes, const Stamp& stamp, Range bytes) {
    const std::string place =
        access.tile != nullptr
            ? fmt::format("UB bytes {} of {}", to_string(bytes), *access.tile)
            : fmt::format("bytes {} of %{}", to_string(bytes), memory_.buffers[access.buffer].name);
    report(Id::sync_race,
           fmt::format("{} at line {} {} {}, which {} at line {} may still be {}", footprint.op,
                       report.where.line, access.writes() ? "writes" : "reads", place, stamp.op,
                       stamp.where.line, other_writes ? "writing" : "reading"),
           {fmt::format(
                "{}-after-{}: {}", access.writes() ? "write" : "read", other_writes ? "write" : "read",
                other == pipe ? fmt::format("the instructions of {} overlap in time", name_of(pipe))
                              : fmt::format("nothing makes {} wait for {}", name_of(pipe), name_of(other))),
            advice(other, stamp.tick, pipe)},
           fmt::format("{}:{}", stamp.where.line, stamp.where.column));
  };

  for (std::size_t other = 0; other < working_pipes; ++other) {
    const Int done = known_[index_of(pipe)][other];
    for (const bool other_writes : {true, false}) {
      if (done == issued_[other] || !conflicts(static_cast<Pipe>(other), other_writes, pipe, access.writes()))
        continue;
      const RangeMap<Stamp>& stamps =
          history[other][other_writes ? 1 : 0].later_than(done, access.bytes.hull());
      if (!stamps.touches(access.bytes.hull())) continue;
      Stamp racer{};
      Range bytes;
      for_each_run(access, [&](Range run) {
        stamps.visit(run, [&](Range part, const Stamp& stamp) {
          if (stamp.tick <= done || (stamp.is_atomic && access.is_atomic) ||
              !(bytes.empty() || stamp == racer))
            return;
          racer = stamp;
          bytes = hull(bytes, part);
        });
      });
      const Int key = racer.tick * Int{working_pipes} + static_cast<Int>(other);
      if (bytes.empty() || std::ranges::count(named, key) > 0) continue;
      named.push_back(key);
      report_race(static_cast<Pipe>(other), other_writes, racer, bytes);
    }
  }
}

void Pipes::check_on(Pipe pipe, bool scalar_part, const Footprint& footprint, const Reporter& report) {
  const auto for_each_access = [&](const auto& visit) {
    for (const Access& access : footprint.accesses) {
      if (History* const history = access.is_on_scalar_pipe == scalar_part ? history_of(access) : nullptr)
        visit(access, *history);
    }
  };
  std::vector<Int> named;
  for_each_access([&](const Access& access, History& history) {
    check_access(pipe, footprint, access, history, report, named);
  });
  const Int tick = ++issued_[index_of(pipe)];
  for_each_access([&](const Access& access, History& history) {
    history[index_of(pipe)][access.writes() ? 1 : 0].add(
        access, {tick, report.where, footprint.op, access.is_atomic});
  });
}

void Pipes::check(const Footprint& footprint, const Reporter& report) {
  const auto for_each_pipe = [](PipeSet pipes, const auto& visit) {
    for (; pipes != 0; pipes &= pipes - 1) visit(static_cast<Pipe>(std::countr_zero(pipes)));
  };
  const auto waits = [&](Pipe pipe, Pipe other) { advance(known_[index_of(pipe)], once_done(other)); };
  const bool starts_on_scalar_pipe = std::ranges::any_of(footprint.accesses, &Access::is_on_scalar_pipe);
  for_each_pipe(footprint.waits_for,
                [&](Pipe other) { waits(starts_on_scalar_pipe ? Pipe::s : footprint.pipe, other); });
  if (starts_on_scalar_pipe) {
    check_on(Pipe::s, true, footprint, report);
    waits(footprint.pipe, Pipe::s);
  }
  check_on(footprint.pipe, false, footprint, report);
  for_each_pipe(footprint.holds_back, [&](Pipe other) { waits(other, footprint.pipe); });
}

}  // namespace tilesim::hazards
