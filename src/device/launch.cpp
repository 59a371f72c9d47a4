#include "device/launch.hpp"

namespace tilesim::device {

Bounds published(const Array& low, const Array& high, const std::vector<Range>& marked) {
  const Elem elem = low.elem;
  const Int size = size_of(elem);
  const auto [nan_below, nan_above] = lanes::unbounded(elem);
  const auto replace = [&]<typename T>(T /*type*/, Bits below, Bits above) {
    for (const Range part : marked) {
      for (Int at = part.begin / size * size; at < part.end; at += size) {
        if (load_as<T>(low.bytes.data() + at) != below || load_as<T>(high.bytes.data() + at) != above)
          continue;
        low.set(at / size, lowest(elem));
        high.set(at / size, highest(elem));
      }
    }
  };
  if (is_float(elem))
    size == 2 ? replace(std::uint16_t(), nan_below, nan_above)
              : replace(std::uint32_t(), nan_below, nan_above);
  return {low.bytes.view(), high.bytes.view(),
          std::make_shared<std::array<Blob, 2>>(std::array{low.bytes, high.bytes})};
}

Launch::Launch(const Model& of_model, Findings& into, Options options)
    : model(of_model),
      findings(into),
      crew(options.crew),
      scheduler(options.poll),
      signals(crew, model, findings, scheduler),
      timeline(findings),
      neighbours(model, findings),
      causes(options.file, options.has_bounds),
      options_(std::move(options)) {}

std::size_t Launch::add(Backing backing, std::string name) {
  memory.buffers.emplace_back(std::move(name), std::move(backing));
  return memory.buffers.size() - 1;
}

std::size_t Launch::borrow(const std::shared_ptr<Allocation>& allocation, std::string name) {
  if (const auto known = loans_.find(allocation); known != loans_.end()) return known->second.buffer;
  if (has_bounds()) allocation->expect_bounds();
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
  loan.state.approximate.visit_all([&](Range part, const Allocation::Cause& cause) {
    const lanes::Mark mark = causes.mark_of(cause.origin);
    buffer.set_mark(part, has_bounds() ? with_form(mark, cause.form) : mark);
  });
  if (!has_bounds()) return;
  buffer.ends = loan.state.ends.value_or(buffer.ends);
  if (!buffer.approximate.empty()) premises.insert(loan.state.premises.begin(), loan.state.premises.end());
}

void Launch::give_back() {
  for (auto& [allocation, loan] : loans_) {
    const GlobalBuffer& buffer = memory.buffers[loan.buffer];
    if (buffer.is_fixed() && !buffer.was_stored_to) continue;
    Allocation::State after = {buffer.backing, buffer.unwritten, {}, buffer.was_stored_to};
    buffer.approximate.visit_all([&](Range part, lanes::Mark mark) {
      after.approximate.assign(
          part, {causes.origin_of(mark), has_bounds() ? lanes::form_in(mark) : lanes::Form::none});
    });
    if (has_bounds()) std::tie(after.ends, after.premises) = std::pair(buffer.ends, assumptions());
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
    const auto first = static_cast<int>(blocks.begin);
    return crew.is_mixed ? CoreId{first + task / 3, mixed_seats[task % 3]} : CoreId{first + task};
  };
  const auto may_start = [&](int task) {
    return task < common(blocks, {0, crew.blocks}).size() * crew.cores_per_block() &&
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

std::set<std::string_view> Launch::assumptions() const {
  std::set<std::string_view> all = premises;
  for (std::size_t i = 0; i < Assumptions().size(); ++i) {
    const std::string_view fact = describe(static_cast<Assumption>(i));
    if (findings.has_anywhere(Id::assumed_behaviour, fact)) all.insert(fact);
  }
  return all;
}

MarkedOutput Launch::read_back(std::size_t buffer, Elem elem) {
  GlobalBuffer& own = memory.buffers[buffer];
  const Range all = {0, own.size()};
  own.backing.provide(all);
  MarkedOutput result = {{{}, own.image().view(), own.image().owner(), {}, own.unwritten.ranges()},
                         own.highest_mark(all)};
  own.approximate.visit(all, [&ranges = result.output.approximate](Range part, lanes::Mark /*mark*/) {
    !ranges.empty() && ranges.back().end == part.begin ? void(ranges.back().end = part.end)
                                                       : ranges.push_back(part);
  });
  if (!has_bounds()) return result;
  const bool is_lent =
      std::ranges::any_of(loans_, [&](const auto& loan) { return loan.second.buffer == buffer; });
  if (result.mark == 0 && !is_lent)
    return result.output.bounds = {result.output.bytes, result.output.bytes, result.output.owner}, result;
  // The planes of a buffer that ends with this launch can become the result.
  const auto plane = [&](Plane which) {
    if (is_lent) return Array{elem, Blob::zeros(all.end)};
    static_cast<void>(own.end(which));
    return Array{elem, own.ends[which == Plane::low ? 0 : 1].part(0, all.end)};
  };
  const Array low = plane(Plane::low);
  const Array high = plane(Plane::high);
  own.read_bounds(elem, all, low.bytes.data(), high.bytes.data());
  result.output.bounds = published(low, high, result.output.approximate);
  return result;
}

void Launch::note_approximate(const MarkedOutput& marked, const std::string& subject, Elem elem) const {
  causes.note(findings, marked.mark, subject, elements_in(marked.output.approximate, size_of(elem)),
              length(marked.output.bytes) / size_of(elem));
}

}  // namespace tilesim::device
