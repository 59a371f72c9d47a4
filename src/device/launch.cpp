#include "device/launch.hpp"

namespace tilesim::device {

Launch::Launch(const Model& of_model, Findings& into, Options options)
    : model(of_model),
      findings(into),
      blocks(options.blocks),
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

void Launch::pause() {
  constexpr Int steps_between_polls = Int{1} << 19;
  next_pause_ = std::min(steps_ + steps_between_polls, options_.max_steps);
  if (options_.poll && steps_ > steps_between_polls) options_.poll();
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
