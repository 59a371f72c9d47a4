// What a core does towards the others: flags between cores, barriers of all blocks, and spinning.
#include "device/core.hpp"
#include "machine/sync_rules.hpp"

namespace tilesim::device {
namespace {

/// A core that has read the same bytes so often in a row lets the others run.
constexpr Int polls_in_a_turn = 4096;
/// Each set is kept until its wait, so this also bounds their memory.
constexpr Int steps_of_a_signal = 50;

std::string text_of(const Signal& signal) {
  return fmt::format("{} {}", signal.is_direct() ? "intra-block flag" : "flag", signal.id);
}

}  // namespace

Gain Core::gain_of(Pipe pipe, const Purpose& purpose, std::string_view detail) {
  launch_.count_steps(steps_of_a_signal);
  const Spot spot = launch_.timeline.add(id(), pipe, purpose.op, purpose.where, detail);
  return {pipes_ ? pipes_->send(pipes_->is_in_order() ? Pipe::s : pipe, purpose.where) : checks::News(),
          {{spot, purpose, launch_.findings.now()}}};
}

void Core::receive(Pipe pipe, const Gain& gain, const Purpose& purpose, std::string_view detail,
                   Block::Counter* counter) {
  if (pipes_) {
    const std::pair<Pipe, Int> count = pipes_->receive(pipe, gain.news);
    if (counter != nullptr) counter->latest[(counter->waits - 1) % most_pending_signals] = count;
  }
  if (!launch_.timeline.listener) return;
  std::vector<Spot> causes;
  // An arrow from every core of every block would hide all else.
  for (const Sent& set : gain.sets) {
    if (set.spot.core.block == id().block || &set == &gain.sets.back()) causes.push_back(set.spot);
  }
  launch_.timeline.add(id(), pipe, purpose.op, purpose.where, detail, causes);
}

void Core::set_signal(const Signal& signal, const Purpose& purpose) {
  Signals& signals = launch_.signals;
  launch_.neighbours.settle();
  if (signals.has_given_up()) return;
  Gain own = gain_of(signal.pipe, purpose, launch_.timeline.listener ? "sets " + text_of(signal) : "");
  checks::Stall* const stall = pipes_ ? pipes_->stall() : nullptr;
  if (stall == nullptr) return signals.set(id(), signal, std::move(own));
  if (!signals.is_stuck()) return;
  stall->queue(signal.pipe,
               [&signals, core = id(), signal, own] { return signals.set(core, signal, own), true; });
  signals.proceed();
}

void Core::wait_signal(Signal signal, const Purpose& purpose) {
  Signals& signals = launch_.signals;
  launch_.neighbours.settle();
  launch_.count_steps(steps_of_a_signal);
  checks::Stall* stall = pipes_ ? pipes_->stall() : nullptr;
  // A wait within the core that has found no set will end the launch.
  if (signals.has_given_up() || (stall != nullptr && !signals.is_stuck())) return;
  if (!launch_.model.has(Trait::joined_cores) || signal.pipe == Pipe::all) signal.pipe = Pipe::s;
  const bool is_first = stall == nullptr;
  const When when = launch_.findings.now();
  if (is_first) {
    Block::Counter& counter = signals.member(id()).counters[signal.counter()];
    if (signals.wait(id(), {signal, purpose, when}, [&] { return !counter.gains.empty(); })) {
      if (signals.has_given_up()) return;
      return receive(signal.pipe, *signals.take(id(), signal), purpose,
                     launch_.timeline.listener ? "waits for " + text_of(signal) : "", &counter);
    }
    launch_.findings.is_closed = false;
    launch_.timeline.add(id(), signal.pipe, purpose.op, purpose.where,
                         "waits in vain for " + text_of(signal));
    launch_.timeline.note_stuck();
    if (!pipes_) throw Cancelled();
    const std::shared_ptr<checks::Stall>& own = pipes_->begin_stall();
    signals.watch(own);
    stall = own.get();
  }
  stall->queue(checks_own_sync() ? signal.pipe : Pipe::s,
               [&signals, core = id(), wait = Block::Wait{signal, purpose, when}, is_first] {
                 signals.member(core).wait = wait;
                 if (signals.take(core, wait.signal) == nullptr) return false;
                 signals.member(core).wait.reset();
                 if (is_first) signals.note_way_out(wait.purpose.where, wait.when);
                 return true;
               });
  if (stall->stops_issue()) throw Cancelled();
}

void Core::meet_softly(const Meeting& meeting, Where where) {
  Signals& signals = launch_.signals;
  if (signals.is_stuck()) return signals.lose_track(), throw Cancelled();
  if (!options_.has_data || (pipes_ && pipes_->stall() != nullptr)) return;
  require(meeting.count >= 0, Id::illegal_operand, "a barrier cannot wait for {} cores", meeting.count);
  const View word = {meeting.workspace->buffer, Elem::i32, meeting.workspace->offset_bytes};
  launch_.memory.cover(word);
  const Range bytes = {word.reach_bytes() - 4, word.reach_bytes()};
  GlobalBuffer& buffer = launch_.memory.buffers[word.buffer];
  buffer.backing.provide(bytes);
  if (buffer.unwritten.touches(bytes))
    Reporter{&launch_.findings, where}(
        Id::uninit_read, fmt::format("this barrier counts in %{}, which nothing has written", buffer.name),
        {"its workspace must start as 0"});
  buffer.set_written(as_strided(bytes), buffer.was_stored_to = true);
  const auto arrivals = [&] {
    return Int{load_as<std::int32_t>(launch_.memory.buffers[word.buffer].read(as_strided(bytes)))};
  };
  const Int shares = meeting.cores != Meeting::Cores::all                ? 1
                     : launch_.crew.type_of(id().seat) == CoreType::cube ? 2
                                                                         : 3;
  const Int count = meeting.count != 0 ? meeting.count : shares * launch_.crew.blocks;
  const Int before = arrivals();
  const Int goal = (before / count + 1) * count;
  store_bits(buffer.write(as_strided(bytes)), 4, static_cast<Bits>(before + 1));
  const Purpose purpose = {Purpose::Kind::soft_barrier, "syncall", where};
  signals.blocks[id().block].is_entangled = true;
  const auto gain =
      signals.arrive({word.buffer, bytes.begin}, before + 1, goal, gain_of(Pipe::s, purpose, "arrives"));
  if (!signals.wait(id(), {{.id = count}, purpose, launch_.findings.now()},
                    [&] { return arrivals() >= goal; }))
    throw Cancelled();
  receive(Pipe::all, *gain, purpose, "leaves", nullptr);
}

void Core::meet(const Meeting& meeting, Where where) {
  using enum Signal::Mode;
  constexpr Int of_cubes = 11;
  constexpr Int to_cube = 12;
  constexpr Int to_vectors = 13;
  constexpr Int of_vectors = 14;
  barrier(Pipe::all);
  launch_.neighbours.settle();
  const bool is_cube = launch_.crew.type_of(id().seat) == CoreType::cube;
  if (meeting.cores == (is_cube ? Meeting::Cores::vector : Meeting::Cores::cube)) return;
  if (meeting.workspace != nullptr) return meet_softly(meeting, where);
  const Purpose purpose = {Purpose::Kind::barrier, "syncall", where};
  const auto pass = [&](bool sets, Signal::Mode mode, Int flag) {
    for (Int each = flag; each <= flag + (mode == direct && is_cube ? signal_ids : 0); each += signal_ids)
      sets ? set_signal({mode, is_cube ? Pipe::fix : Pipe::mte3, each}, purpose)
           : wait_signal({mode, Pipe::all, each}, purpose);
  };
  const bool is_for_all = meeting.cores == Meeting::Cores::all;
  const Signal::Mode within = launch_.model.has(Trait::joined_cores) ? direct : across;
  if (is_for_all) pass(!is_cube, within, to_cube);
  if (is_cube || !is_for_all) {
    for (const bool sets : {true, false}) pass(sets, all_blocks, is_cube ? of_cubes : of_vectors);
  }
  if (is_for_all) pass(is_cube, within, to_vectors);
}

void Core::flush(const View* view) {
  if (pipes_ && launch_.has_neighbours()) launch_.scalar_caches.flush(id(), view, pipes_->tick_scalar_pipe());
}

void Core::follow_polls(Where where) {
  const auto access = std::ranges::find_if(footprint_.accesses, &Access::is_global);
  if (access == footprint_.accesses.end()) return;
  if (access->writes()) return void(++launch_.global_writes);
  const std::pair read(access->buffer, access->bytes.start);
  const bool is_repeated = std::ranges::count(polls_.reads, read) > 0;
  if (!is_repeated) polls_.reads[polls_.next++ % polls_.reads.size()] = read;
  polls_.repeats =
      is_repeated && std::exchange(polls_.global_writes, launch_.global_writes) == launch_.global_writes
          ? polls_.repeats + 1
          : 0;
  polls_.where = where;
  if (polls_.repeats % polls_in_a_turn != polls_in_a_turn - 1 || launch_.findings.is_closed) return;
  launch_.signals.wait(id(), {{}, {Purpose::Kind::spin, "a load", where}, launch_.findings.now()},
                       [&] { return launch_.global_writes != polls_.global_writes; });
}

std::optional<Diagnostic> Core::explain_limit() {
  if (polls_.repeats < polls_in_a_turn) return std::nullopt;
  launch_.signals.member(id()).wait = {
      {}, {Purpose::Kind::spin, "a load", polls_.where}, launch_.findings.now()};
  return launch_.signals.describe_waits();
}

}  // namespace tilesim::device
