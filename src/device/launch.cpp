#include "device/launch.hpp"

namespace tilesim::device {

Launch::Launch(const Model& of_model, Findings& into, Options options)
    : model(of_model),
      findings(into),
      crew(options.crew),
      scheduler(options.poll),
      signals(crew, model, findings, scheduler),
      timeline(findings),
      neighbours(model, findings),
      causes(options.file),
      options_(std::move(options)) {}

std::size_t Launch::add(Backing backing, std::string name) {
  memory.buffers.emplace_back(std::move(name), std::move(backing));
  return memory.buffers.size() - 1;
}

std::size_t Launch::borrow(const std::shared_ptr<Allocation>& allocation, std::string name) {
  if (const auto known = loans_.find(allocation); known != loans_.end()) return known->second.buffer;
  Allocation::State state = allocation->state();
  const std::size_t buffer = add(state.backing, std::move(name));
  take_state(loans_.emplace(allocation, Loan{buffer, std::move(state)}).first->second);
  return buffer;
}

void Launch::take_state(const Loan& loan) {
  GlobalBuffer& buffer = memory.buffers[loan.buffer];
  buffer.was_stored_to = false;
  buffer.unwritten = loan.state.unwritten;
  buffer.approximate = {};
  loan.state.approximate.visit_all(
      [&](Range part, const auto& origin) { buffer.set_mark(part, causes.mark_of(origin)); });
}

void Launch::give_back() {
  for (auto& [allocation, loan] : loans_) {
    const GlobalBuffer& buffer = memory.buffers[loan.buffer];
    if (buffer.is_fixed() && !buffer.was_stored_to) continue;
    Allocation::State after = {buffer.backing, buffer.unwritten, {}, buffer.was_stored_to};
    buffer.approximate.visit_all(
        [&](Range part, lanes::Mark mark) { after.approximate.assign(part, causes.origin_of(mark)); });
    allocation->update(loan.state, after);
    loan.state = std::move(after);
  }
}

void Launch::renew() {
  steps_ = next_pause_ = 0;
  cache_lines = {};
  for (auto& [allocation, loan] : loans_) {
    loan.state = allocation->state();
    take_state(loan);
  }
}

void Launch::end_core(CoreId core) {
  Block& block = signals.blocks[core.block];
  block[core.seat].has_returned = true;
  if (++block.returned < crew.cores_per_block()) return;
  --live_blocks_;
  conflicts.end_block(!block.is_entangled);
  block.memories = {};
  if (block.is_entangled) return;
  if (!signals.has_given_up()) signals.check_leftovers(core.block);
  neighbours.retire(core.block);
  scalar_caches.retire(core.block);
  signals.blocks.erase(core.block);
}

void Launch::run(const std::function<void(CoreId)>& run_core) {
  const auto core_of = [&](int task) {
    return crew.is_mixed ? CoreId{task / 3, mixed_seats[task % 3]} : CoreId{task};
  };
  const auto may_start = [&](int task) {
    return task < crew.blocks * crew.cores_per_block() &&
           (live_blocks_ == 0 || task % crew.cores_per_block() != 0 ||
            live_blocks_ < crew.blocks_at_once(*model.profile));
  };
  const auto run_task = [&](int task) {
    if (task % crew.cores_per_block() == 0) {
      signals.blocks.try_emplace(core_of(task).block);
      if (++live_blocks_ > 1) {
        for (auto& [number, block] : signals.blocks) block.is_entangled = true;
      }
    }
    try {
      run_core(core_of(task));
    } catch (const Error&) {
      // A core that runs ahead of its wait works on data that has not come.
      if (!signals.is_stuck()) throw;
      signals.lose_track();
    }
    if (!signals.is_stuck() && !scheduler.is_cancelled()) end_core(core_of(task));
  };
  findings.binds_tiles = !crew.is_mixed;
  scheduler.run({may_start, run_task});
  findings.is_closed = false;
  if (const std::optional<Diagnostic> deadlock = signals.deadlock()) throw Error(*deadlock);
  if (scheduler.is_cancelled() || signals.has_given_up()) return;
  for (const auto& [number, block] : signals.blocks) signals.check_leftovers(number);
}

void Launch::pause() {
  constexpr Int steps_between_polls = Int{1} << 19;
  next_pause_ = std::min(steps_ + steps_between_polls, options_.max_steps);
  if (steps_ > steps_between_polls) scheduler.poll();
  if (steps_ <= options_.max_steps) return;
  throw Error(
      with_remedy(diagnose(Id::limit, fmt::format("the run passes the limit of {} steps", options_.max_steps),
                           {"a loop here may never end"}),
                  "max_steps"));
}

MarkedOutput Launch::read_back(std::size_t buffer) {
  GlobalBuffer& own = memory.buffers[buffer];
  own.backing.provide({0, own.size()});
  return {{{}, own.image().view(), own.image().owner(), {}, own.unwritten.ranges(), own.approximate.ranges()},
          own.highest_mark({0, own.size()})};
}

void Launch::note_approximate(const MarkedOutput& marked, const std::string& subject, Elem elem) const {
  causes.note(findings, marked.mark, subject, elements_in(marked.output.approximate, size_of(elem)),
              length(marked.output.bytes) / size_of(elem));
}

}  // namespace tilesim::device
