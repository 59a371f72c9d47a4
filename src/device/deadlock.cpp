#include "device/deadlock.hpp"

#include "base/text.hpp"

namespace tilesim::device {
namespace {

class Deadlock {
 public:
  Deadlock(const std::map<int, Block>& blocks, const Crew& crew, const Profile& profile,
           const checks::Spelling& spelling)
      : blocks_(blocks), crew_(crew), profile_(profile), spelling_(spelling) {
    for (const auto& [number, block] : blocks) {
      for (const Seat seat : {Seat::cube, Seat::vec0, Seat::vec1, Seat::alone}) {
        if (block[seat].wait) waiting_.push_back({number, seat});
      }
    }
  }

  [[nodiscard]] Diagnostic describe() const {
    // A wait for a core that has returned is a cause. Any other may only follow from one.
    const CoreId core = *std::ranges::min_element(waiting_, {}, [&](CoreId each) {
      return std::pair(!lacks_frees(each), !awaits_returned_core(each));
    });
    const Block::Wait& wait = *at(core).wait;
    Diagnostic found =
        diagnose(Id::sync_deadlock,
                 fmt::format("{} waits for {}, so the device would hang", core.name(), subject_of(wait)),
                 states(), wait.purpose.where);
    found.notes.push_back(cause_of(core));
    if (wait.when) found.iteration = *wait.when;
    return found;
  }

  [[nodiscard]] bool is_hopeless() const {
    return std::ranges::any_of(waiting_, [&](CoreId core) { return awaits_returned_core(core); });
  }

 private:
  using Kind = Purpose::Kind;

  [[nodiscard]] const Block::Member& at(CoreId core) const {
    // A block that is no longer here has run to its end, and one that is not here yet has done nothing.
    static const Block::Member ended = {.has_returned = true};
    static const Block::Member unstarted;
    if (blocks_.contains(core.block)) return blocks_.at(core.block)[core.seat];
    return core.block < blocks_.rbegin()->first || length(blocks_) < crew_.blocks_at_once(profile_)
               ? ended
               : unstarted;
  }

  template <typename Value>
  static Value value_in(const std::map<Int, Value>& map, Int key) {
    return map.contains(key) ? map.at(key) : Value{};
  }

  static std::string subject_of(const Block::Wait& wait) {
    switch (wait.purpose.kind) {
      case Kind::tile: return "an entry that is not pushed";
      case Kind::slot: return "a slot that is not freed";
      case Kind::flag:
        return fmt::format("flag {}, which is not set",
                           wait.signal.counter() - (wait.signal.is_direct() ? signal_ids : 0));
      case Kind::spin: return "a change in global memory that does not come";
      default: return "cores that do not reach its barrier";
    }
  }

  /// The mode in which the core, or another of its type, takes part in sets of this counter.
  [[nodiscard]] Signal::Mode mode_of(CoreId core) const {
    const Signal& signal = at(core).wait->signal;
    if (signal.is_direct()) return signal.mode;
    for (const Signal::Mode mode : {Signal::Mode::siblings, Signal::Mode::all_blocks}) {
      for (const Seat seat : crew_.seats_of(crew_.type_of(core.seat))) {
        if (has_unjoined({core.block, seat}, mode, signal)) return mode;
      }
    }
    return Signal::Mode::across;
  }

  [[nodiscard]] bool has_unjoined(CoreId core, Signal::Mode mode, const Signal& signal) const {
    const auto sets = at(core).unjoined.find({mode, signal.counter()});
    return sets != at(core).unjoined.end() && !sets->second.empty();
  }

  /// The cores whose sets the wait lacks.
  [[nodiscard]] std::vector<CoreId> awaited_by(CoreId core) const {
    const Block::Wait& wait = *at(core).wait;
    const Signal::Mode mode = mode_of(core);
    if (wait.purpose.kind == Kind::spin || wait.purpose.kind == Kind::soft_barrier) return {};
    if (mode == Signal::Mode::across && core.seat != Seat::cube)
      return crew_.is_mixed ? std::vector<CoreId>{{core.block, Seat::cube}} : std::vector<CoreId>{};
    if (mode == Signal::Mode::direct && crew_.is_mixed)
      return {{core.block, core.seat != Seat::cube       ? Seat::cube
                           : wait.signal.id < signal_ids ? Seat::vec0
                                                         : Seat::vec1}};
    std::vector<CoreId> others;
    const bool is_for_all = mode == Signal::Mode::all_blocks;
    for (int block = is_for_all ? 0 : core.block; block < (is_for_all ? crew_.blocks : core.block + 1);
         ++block) {
      for (const Seat seat : crew_.seats_of(is_for_all ? crew_.type_of(core.seat) : CoreType::vector)) {
        if (!has_unjoined({block, seat}, mode, wait.signal)) others.push_back({block, seat});
      }
    }
    return others;
  }

  [[nodiscard]] bool awaits_returned_core(CoreId core) const {
    return std::ranges::any_of(awaited_by(core), [&](CoreId other) { return at(other).has_returned; });
  }

  [[nodiscard]] bool lacks_frees(CoreId core) const {
    const Purpose& purpose = at(core).wait->purpose;
    return purpose.kind == Kind::slot && std::ranges::any_of(awaited_by(core), [&](CoreId other) {
             const Block::Traffic traffic = value_in(at(other).traffic, purpose.fifo);
             return traffic.frees < traffic.entries &&
                    (at(other).has_returned || traffic.frees + 1 < traffic.entries);
           });
  }

  /// One line for each core. Those of later blocks that stand at the same place are counted.
  [[nodiscard]] Notes states() const {
    constexpr std::size_t most_lines = 12;
    std::vector<std::pair<std::string, Int>> lines;
    std::map<std::pair<Seat, Where>, std::size_t> seen;
    for (const auto& [number, block] : blocks_) {
      for (const Seat seat : {Seat::cube, Seat::vec0, Seat::vec1, Seat::alone}) {
        const std::optional<Block::Wait>& wait = block[seat].wait;
        if (!wait && !block[seat].has_returned) continue;
        const auto [entry, is_new] =
            seen.try_emplace({seat, wait ? wait->purpose.where : Where{}}, lines.size());
        const CoreId core = {number, seat};
        if (!is_new) {
          ++lines[entry->second].second;
        } else if (wait) {
          lines.emplace_back(fmt::format("{}: {} at line {} waits for {}",
                                         to_string(wait->when ? *wait->when : core.iteration()),
                                         wait->purpose.op, wait->purpose.where.line, subject_of(*wait)),
                             0);
        } else {
          lines.emplace_back(to_string(core.iteration()) + ": it has returned", 0);
        }
      }
    }
    Notes notes;
    for (const auto& [line, more] : std::span(lines).first(std::min(lines.size(), most_lines)))
      notes.push_back(more == 0 ? line
                                : fmt::format("{}; likewise in {}", line, counted(more, "more block")));
    return notes;
  }

  [[nodiscard]] std::string cause_in_fifo(CoreId core, CoreId other) const {
    const Purpose& purpose = at(core).wait->purpose;
    const auto entries = [](Int count) {
      return count == 0 ? "nothing" : count == 1 ? "1 entry" : fmt::format("{} entries", count);
    };
    const Block::Traffic theirs = value_in(at(other).traffic, purpose.fifo);
    const std::string_view name = name_of(other.seat);
    const std::string_view rule =
        is_vector(other.seat) && !profile_.has(Trait::joined_cores)
            ? "; on this chip both vector cores push and pop every entry, if only with an empty tile"
            : "";
    const std::string_view instead = at(other).wait ? ", or move it above that core's own wait" : "";
    if (purpose.kind == Kind::tile) {
      return fmt::format("this is pop {}, and {} has pushed {}; add the push that is missing there{}{}",
                         purpose.entry + 1, name, entries(theirs.entries), instead, rule);
    }
    if (theirs.frees < theirs.entries)
      return fmt::format(
          "{} has popped {} and freed {}; put a tfree behind the last use of each entry there{}", name,
          entries(theirs.entries), theirs.frees == 0 ? "none" : std::to_string(theirs.frees), instead);
    return fmt::format("{} has pushed {}, and {} has popped {}; add the pop that is missing there{}{}",
                       name_of(core.seat), entries(purpose.entry), name, entries(theirs.entries), instead,
                       rule);
  }

  [[nodiscard]] std::string cause_of(CoreId core) const {
    const Block::Wait& wait = *at(core).wait;
    const Kind kind = wait.purpose.kind;
    const int at_once = crew_.blocks_at_once(profile_);
    const std::vector<CoreId> others = awaited_by(core);
    const auto returned = std::ranges::find_if(others, [&](CoreId other) { return at(other).has_returned; });
    if (crew_.blocks > at_once && length(blocks_) >= at_once && returned == others.end() &&
        profile_.has_cube())
      return fmt::format(
          "{} runs at most {} such blocks at once, so they cannot wait for the others; launch no more",
          profile_.name, at_once);
    if (kind == Kind::spin)
      return "no other core stores there any more; wait with a flag or a barrier instead";
    if (kind == Kind::soft_barrier)
      return fmt::format(
          "it waits for {} arrivals; give it the number of cores that take part, and a workspace that starts "
          "as 0",
          wait.signal.id);
    if (others.empty())
      return "this kernel has no code for the other type of core, which would have to set that flag";
    const CoreId other = returned == others.end() ? others[0] : *returned;
    if (kind == Kind::barrier)
      return fmt::format("{} does not reach it; every core of its type must, equally often", other.name());
    if (kind != Kind::flag) return cause_in_fifo(core, other);
    Signal set = {mode_of(core), crew_.type_of(other.seat) == CoreType::cube ? Pipe::fix : Pipe::mte3,
                  wait.signal.id % signal_ids};
    if (set.is_direct() && core.seat == Seat::vec1) set.id += signal_ids;
    if (set.mode == Signal::Mode::across && (has_unjoined(other, Signal::Mode::all_blocks, set) ||
                                             has_unjoined(other, Signal::Mode::siblings, set)))
      return fmt::format("{} sets that flag in a mode that reaches only cores of its own type; make it {}",
                         other.name(), spelling_.signal(true, set));
    return fmt::format(
        "this is wait {}, and {} has set that flag {}; put {} there{}, on the pipe of the work that this "
        "waits for",
        value_in(at(core).counters, wait.signal.counter()).waits + 1, other.name(),
        counted(value_in(at(other).sets, set.counter()), "time"), spelling_.signal(true, set),
        at(other).wait ? " above its own wait" : "");
  }

  const std::map<int, Block>& blocks_;
  const Crew& crew_;
  const Profile& profile_;
  const checks::Spelling& spelling_;
  std::vector<CoreId> waiting_;
};

}  // namespace

Diagnostic describe_deadlock(const std::map<int, Block>& blocks, const Crew& crew, const Profile& profile,
                             const checks::Spelling& spelling) {
  return Deadlock(blocks, crew, profile, spelling).describe();
}

bool is_hopeless(const std::map<int, Block>& blocks, const Crew& crew, const Profile& profile,
                 const checks::Spelling& spelling) {
  return Deadlock(blocks, crew, profile, spelling).is_hopeless();
}

}  // namespace tilesim::device
