#include "device/signals.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "device/deadlock.hpp"

namespace tilesim::device {
namespace {

/// A set on one pipe can overtake those on others. The first of two such gains then tells only what both
/// know.
void append(Gains& gains, const std::shared_ptr<const Gain>& gain) {
  gains.push_back(gain);
  const std::size_t oldest = gains.size() - std::min<std::size_t>(gains.size(), most_pending_signals + 1);
  for (std::size_t at = gains.size() - 1; at > oldest && !gains[at]->news.covers(gains[at - 1]->news); --at) {
    Gain first = {gains[at]->news.shared_with(gains[at - 1]->news), gains[at - 1]->sets};
    Gain second = *gains[at];
    second.news.add(gains[at - 1]->news);
    gains[at - 1] = std::make_shared<const Gain>(std::move(first));
    gains[at] = std::make_shared<const Gain>(std::move(second));
  }
}

}  // namespace

std::vector<Seat> Crew::seats_of(CoreType wanted) const {
  if (!is_mixed) return wanted == type ? std::vector{Seat::alone} : std::vector<Seat>{};
  return wanted == CoreType::cube ? std::vector{Seat::cube} : std::vector{Seat::vec0, Seat::vec1};
}

int Crew::blocks_at_once(const Profile& profile) const {
  // Where no flag between cores is modelled, only a core that spins lets a second block start.
  constexpr int unknown = 2;
  return std::max(unknown, profile.blocks_at_once * (!is_mixed && type == CoreType::vector ? 2 : 1));
}

std::vector<CoreId> Signals::cores_of(CoreType type, Range of_blocks) const {
  std::vector<CoreId> cores;
  for (Int block = of_blocks.begin; block < of_blocks.end; ++block) {
    for (const Seat seat : crew_.seats_of(type)) cores.push_back({static_cast<int>(block), seat});
  }
  return cores;
}

void Signals::deliver(CoreId core, Int counter, const std::shared_ptr<const Gain>& gain) {
  Block::Counter& own = member(core).counters[counter];
  append(own.gains, gain);
  const Int needed = own.waits + length(own.gains) - most_pending_signals;
  if (needed <= 0) return;
  const auto [pipe, count] = own.latest[(needed - 1) % most_pending_signals];
  if (own.waits >= needed && gain->news.of(core).waits[index_of(pipe)] >= count) return;
  const Sent& last = gain->sets.back();
  if (findings_.repeat(Id::flag_overflow, last.purpose.where)) return;
  findings_.add(diagnose(
      Id::flag_overflow,
      fmt::format(
          "this may be the 16th set of flag {} that {} has not waited for yet, which aborts the kernel",
          counter % signal_ids, core.name()),
      {fmt::format("a counter holds at most 15, and nothing orders set {} after wait {}",
                   needed + most_pending_signals, needed),
       last.purpose.kind == Purpose::Kind::flag ? "let the waiting side set a flag of its own after its "
                                                  "waits, and wait for that here at least every 15 sets"
                                                : "give the FIFO at most 14 slots"},
      last.purpose.where));
}

void Signals::join(const std::vector<CoreId>& setters, const Signal& signal,
                   const std::vector<CoreId>& receivers) {
  const std::pair key(signal.mode, signal.counter());
  if (std::ranges::any_of(setters, [&](CoreId core) { return member(core).unjoined[key].empty(); })) return;
  const auto gain = std::make_shared<Gain>();
  for (const CoreId core : setters) {
    Gains& sets = member(core).unjoined[key];
    gain->news.add(sets.front()->news);
    gain->sets.push_back(sets.front()->sets[0]);
    sets.pop_front();
    if (signal.mode == Signal::Mode::all_blocks && sets.empty())
      --arrivals_[{crew_.type_of(core.seat), key.second}];
  }
  for (const CoreId core : receivers) deliver(core, key.second, gain);
}

void Signals::set(CoreId core, const Signal& signal, Gain own) {
  using enum Signal::Mode;
  const CoreType type = crew_.type_of(core.seat);
  const Int counter = signal.counter();
  ++member(core).sets[counter];
  const auto gain = std::make_shared<const Gain>(std::move(own));
  if (crew_.is_mixed && (signal.is_direct() || (signal.mode == across && type == CoreType::cube))) {
    if (type == CoreType::vector)
      return deliver({core.block, Seat::cube}, counter + signal_ids * subblock_of(core.seat), gain);
    if (signal.is_direct())
      return deliver({core.block, signal.id < signal_ids ? Seat::vec0 : Seat::vec1},
                     signal_ids + signal.id % signal_ids, gain);
    for (const Seat seat : {Seat::vec0, Seat::vec1}) deliver({core.block, seat}, counter, gain);
    return;
  }
  Gains& sets = member(core).unjoined[{signal.mode, counter}];
  append(sets, gain);
  if (signal.mode == all_blocks) {
    blocks[core.block].is_entangled = true;
    Int& arrived = arrivals_[{type, counter}];
    arrived += sets.size() == 1 ? 1 : 0;
    if (arrived < crew_.blocks * length(crew_.seats_of(type))) return;
    const std::vector<CoreId> all = cores_of(type, {0, crew_.blocks});
    return join(all, signal, all);
  }
  require(crew_.is_mixed || signal.mode != siblings, Id::unsupported,
          "a flag between the two vector cores of a block is not modelled in a kernel that has no code for "
          "the cube core");
  if (!crew_.is_mixed) return;
  const std::vector<CoreId> both = {{core.block, Seat::vec0}, {core.block, Seat::vec1}};
  join(both, signal, signal.mode == siblings ? both : std::vector<CoreId>{{core.block, Seat::cube}});
}

std::shared_ptr<const Gain> Signals::take(CoreId core, const Signal& signal) {
  Block::Counter& counter = member(core).counters[signal.counter()];
  if (counter.gains.empty()) return nullptr;
  std::shared_ptr<const Gain> gain = std::move(counter.gains.front());
  counter.gains.pop_front();
  ++counter.waits;
  return gain;
}

bool Signals::wait(CoreId core, Block::Wait wait, const std::function<bool()>& is_over) {
  const bool is_spinning = wait.purpose.kind == Purpose::Kind::spin;
  if (!is_spinning && is_over()) return true;
  Block::Member& own = member(core);
  own.wait = std::move(wait);
  // The other cores put their own in place.
  const auto clock = findings_.clock;
  const checks::Spelling* const own_spelling = spelling;
  const bool goes_on = scheduler_.wait([&] { return has_given_up_ || is_over(); }, is_spinning);
  std::tie(findings_.clock, spelling) = std::pair(clock, own_spelling);
  if (goes_on) return own.wait.reset(), true;
  if (!deadlock_) {
    deadlock_ = describe_waits();
    if (on_stuck) on_stuck(*deadlock_);
  }
  if (!scheduler_.is_running()) throw Error(*std::exchange(deadlock_, std::nullopt));
  return false;
}

std::shared_ptr<const Gain> Signals::arrive(std::pair<std::size_t, Int> workspace, Int count, Int goal,
                                            const Gain& own) {
  SoftBarrier& barrier = soft_barriers_[workspace];
  barrier.so_far = {barrier.so_far.news, own.sets};
  barrier.so_far.news.add(own.news);
  const auto result = barrier.by_goal.try_emplace(goal, std::make_shared<Gain>()).first->second;
  if (const auto reached = barrier.by_goal.extract(count)) *reached.mapped() = barrier.so_far;
  return result;
}

void Signals::check_leftovers(int block) {
  const auto report = [&](const Sent& set, std::string why) {
    const bool is_of_fifo =
        set.purpose.kind == Purpose::Kind::tile || set.purpose.kind == Purpose::Kind::slot;
    Diagnostic left =
        diagnose(Id::flag_left_set,
                 fmt::format("the kernel returns with the flag of this {} set, which upsets the next kernel",
                             set.purpose.op),
                 {std::move(why), set.purpose.kind == Purpose::Kind::tile
                                      ? "pop each entry that is pushed, on each core that receives it"
                                  : is_of_fifo ? "free each entry once, and only on the cores that pop it"
                                               : "give each set one wait, on each core that it reaches"},
                 set.purpose.where);
    if (set.when) left.iteration = *set.when;
    findings_.add(std::move(left));
  };
  for (const Seat seat : {Seat::cube, Seat::vec0, Seat::vec1, Seat::alone}) {
    const Block::Member& own = blocks[block][seat];
    for (const auto& [id, counter] : own.counters) {
      if (counter.gains.empty()) continue;
      report(counter.gains.front()->sets.back(),
             fmt::format("{} gets it {} and waits for it {}", CoreId{block, seat}.name(),
                         counted(counter.waits + length(counter.gains), "time"),
                         counted(counter.waits, "time")));
    }
    for (const auto& [key, sets] : own.unjoined) {
      if (sets.empty()) continue;
      report(sets.front()->sets[0], !crew_.is_mixed && key.first != Signal::Mode::all_blocks
                                        ? "this kernel has no code for the other type of core"
                                        : "the other cores that must join in do not set it as often");
    }
  }
}

void Signals::proceed() {
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (const auto& stall : stalls_) has_moved |= stall->proceed();
  }
}

void Signals::note_way_out(Where where, const When& when) {
  way_out_ = diagnose(
      Id::unsupported, "a wait between cores that only a later op of a waiting core can end is not modelled",
      {"the device gets past it, since a wait holds up only its own pipe; move each set above "
       "the waits that it does not need"},
      where);
  if (when) way_out_->iteration = *when;
}

std::optional<Diagnostic> Signals::deadlock() const {
  if (!way_out_) return deadlock_;
  // The device gets past that wait, and may hang at a later one.
  bool waits = false;
  bool is_known = !has_lost_track_ && std::ranges::none_of(stalls_, &checks::Stall::could_issue_more);
  for (const auto& [number, block] : blocks) {
    for (const Block::Member& each : block.members) {
      waits |= each.wait.has_value();
      is_known &= !each.wait || each.wait->purpose.kind < Purpose::Kind::soft_barrier;
    }
  }
  return waits && (is_known || is_hopeless(blocks, crew_, *model_.profile, *spelling)) ? describe_waits()
                                                                                       : way_out_;
}

Diagnostic Signals::describe_waits() const {
  return describe_deadlock(blocks, crew_, *model_.profile, *spelling);
}

}  // namespace tilesim::device
