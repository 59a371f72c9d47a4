#include "checks/flags.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace tilesim::checks {
namespace {

constexpr std::string_view twice_topic = "set twice";

std::string totals(const Flags::State& state) {
  return fmt::format("the block sets it {} and waits for it {}", counted(state.sets, "time"),
                     counted(state.waits, "time"));
}

}  // namespace

void Flags::set(Flag flag, const Clock& clock, Where where) {
  State& state = states_[flag];
  if (stall_) {
    stall_->set(flag);
  } else if (state.raised() > 0 && !state.set_twice_at) {
    state.set_twice_at = where;
    Reporter{&findings_, where}(
        Id::sync_race,
        fmt::format("this flag is set twice with no wait between; it was set at line {}", state.where.line),
        {}, twice_topic);
  }
  state = {state.sets + 1, state.waits, clock, where, findings_.now(), state.set_twice_at};
}

Clock Flags::wait(Flag flag, Where where) {
  State& state = states_[flag];
  if (state.raised() == 0 && !stall_) begin_stall(flag, where);
  if (stall_) stall_->wait(flag);
  ++state.waits;
  waits_.count(where);
  return state.clock;
}

void Flags::use_inside(std::string_view op, Where where) {
  for (const Flag flag : {Flag{Pipe::v, Pipe::s, 0}, Flag{Pipe::s, Pipe::v, 0}}) {
    const auto own = states_.find(flag);
    if (own == states_.end() || own->second.raised() <= 0) continue;
    Reporter{&findings_, where}(
        Id::sync_race,
        fmt::format("flag 0 from {} to {} is set twice: at line {}, and inside {}", name_of(flag.from),
                    name_of(flag.to), own->second.where.line, op),
        {fmt::format("give the set of line {} and its wait another event id", own->second.where.line)},
        "inside");
  }
}

const std::shared_ptr<Stall>& Flags::begin_stall() {
  std::map<Flag, Int> raised;
  for (const auto& [flag, state] : states_) raised[flag] = state.raised();
  findings_.is_closed = true;
  return stall_ = std::make_shared<Stall>(std::move(raised));
}

void Flags::begin_stall(Flag flag, Where where) {
  Notes notes;
  for (const auto& [other, state] : states_) {
    if (state.raised() > 0 && notes.empty() &&
        (other.from == flag.from ? other.to == flag.to : other.from == flag.to && other.to == flag.from))
      notes.push_back(fmt::format("line {} has {}, which nothing has waited for", state.where.line,
                                  spelling_.set(other)));
  }
  stalled_ = {flag, where, findings_.now(), waits_.of(where), notes};
  begin_stall();
}

std::string Flags::deadlock_advice(const Stalled& stalled) const {
  const State& state = states_.at(stalled.flag);
  const Int passes = waits_.of(stalled.where);
  if (state.raised() >= 0)
    return fmt::format(
        "its set, at line {}, comes later and waits for this pipe in turn; move that set above this wait",
        state.where.line);
  if (passes == 1 && state.raised() == -1)
    return fmt::format("put {} before this", spelling_.set(stalled.flag));
  if (state.sets == 0) return "no pass sets it; put a set of the same flag before this wait";
  if (state.raised() < -1 || stalled.earlier_passes + 1 == passes)
    return "each pass needs a set of its own; put one behind the work that the next pass waits for";
  std::vector<std::string> sets;
  for (const auto& [flag, other] : states_) {
    if (flag.from == stalled.flag.from && flag.to == stalled.flag.to && other.raised() == -1)
      sets.push_back(spelling_.set(flag));
  }
  return fmt::format(
      "each pass waits for the set of an earlier one, which the first lacks; put {} before the loop",
      join(sets, " and "));
}

Diagnostic Flags::stall_finding(const Stalled& stalled) const {
  const State& state = states_.at(stalled.flag);
  if (!stall_->hangs()) {
    return diagnose(Id::unsupported, "a wait that comes before its set is not modelled",
                    {"the device allows it here, since other pipes go on; move the set above this wait"},
                    stalled.where);
  }
  const std::string advice = deadlock_advice(stalled);
  Diagnostic deadlock = diagnose(
      Id::sync_deadlock,
      fmt::format("{} waits for a flag that is not set, so the device would hang", name_of(stalled.flag.to)),
      {totals(state) + "; each set serves one wait", advice}, stalled.where);
  deadlock.notes.insert(deadlock.notes.end(), stalled.notes.begin(), stalled.notes.end());
  return deadlock;
}

void Flags::excuse(Flag flag) {
  State& state = states_.at(flag);
  state.waits = state.sets;
  if (const std::optional<Where> where = std::exchange(state.set_twice_at, std::nullopt))
    findings_.withdraw(Id::sync_race, *where, twice_topic);
}

void Flags::finish(bool is_complete) {
  findings_.is_closed = false;
  for (const auto& [flag, state] : states_) {
    if (state.set_twice_at) {
      Notes& notes = findings_.find(Id::sync_race, *state.set_twice_at, twice_topic)->notes;
      if (!notes.empty()) continue;
      if (is_complete) notes.push_back(totals(state));
      notes.emplace_back(is_complete && state.raised() > 0
                             ? "remove the set that is one too many, or give it a wait before the next"
                             : "a flag holds only one set; move a wait between the two, or give one set and "
                               "its wait another event id");
    } else if (is_complete && !stall_ && state.raised() > 0) {
      Diagnostic left =
          diagnose(Id::flag_left_set, "the kernel returns with this flag set, which upsets the next kernel",
                   {fmt::format("put {} before the return", spelling_.wait(flag))}, state.where);
      if (state.when) left.iteration = *state.when;
      // One op with a run-time id may leave several.
      Diagnostic* const earlier = findings_.find(Id::flag_left_set, state.where, {});
      if (earlier == nullptr) {
        findings_.add(std::move(left));
      } else if (std::ranges::count(earlier->notes, left.notes[0]) == 0) {
        earlier->notes.push_back(left.notes[0]);
      }
    }
  }
  if (!stalled_) return;
  Diagnostic finding = stall_finding(*stalled_);
  if (stalled_->when) finding.iteration = *stalled_->when;
  throw Error(std::move(finding));
}

}  // namespace tilesim::checks
