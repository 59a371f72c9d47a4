#include "checks/neighbours.hpp"

#include <utility>

namespace tilesim::checks {

void Neighbours::retire(int block) {
  std::erase_if(trails_, [&](const auto& trail) { return trail->core.block == block; });
  twins_.erase(twins_.lower_bound({block, 0}), twins_.lower_bound({block + 1, 0}));
}

History* Neighbours::history_in(Trail& other, const Touch& touch) const {
  if (touch.access.is_global()) {
    const auto found = other.buffers.find(touch.access.buffer);
    return found == other.buffers.end() ? nullptr : &found->second;
  }
  for (const Space space : {Space::ub, Space::l1, Space::second_ub}) {
    if (other.core.block == touch.core.block && other.on_chip.find(space) != nullptr &&
        shared_space(other.core.seat, space) == shared_space(touch.core.seat, touch.access.space()))
      return &other.on_chip[space];
  }
  return nullptr;
}

std::string Neighbours::advice(CoreId other, const Conflict& conflict, const Touch& touch) const {
  const std::size_t earlier = index_of(conflict.pipe);
  const std::string drain = touch.spelling.barrier(Pipe::all);
  for (std::size_t pipe = 0; pipe < pipe_count; ++pipe) {
    if (touch.known[pipe].news.of(other).done[earlier] >= conflict.stamp.tick)
      return fmt::format("only {} has waited for that, and this runs on {}; put {} between the wait and this",
                         pipe_names[pipe], name_of(touch.pipe), drain);
  }
  for (const Pipe waiting : {touch.pipe, Pipe::s}) {
    if (const News::Item& set = touch.known[index_of(waiting)].news.of(other);
        set.issued[earlier] >= conflict.stamp.tick)
      return fmt::format(
          "the set of line {} fires once {} is done, but {} runs on {}; put {} before that line", set.line,
          name_of(set.pipe), conflict.stamp.op, name_of(conflict.pipe), drain);
  }
  if (other.block != touch.core.block)
    return "give each block bytes of its own, from get_block_idx, or put a barrier of all cores between the "
           "two";
  if (other.is_sibling_of(touch.core))
    return touch.footprint.op == "tpush" ? "both vector cores push to the same bytes; split the entry, or "
                                           "give one of them a tile with no valid rows"
                                         : "give each vector core bytes of its own, from get_subblock_idx, "
                                           "or put a barrier of the vector cores between the two";
  if (conflict.stamp.op == "tpush" || touch.footprint.op == "tpush")
    return "a push may reuse a slot as soon as it is freed; free it only after the last use of its tile, and "
           "give a FIFO 1, 2 or an even number of slots";
  const Signal::Mode mode = model_.has(Trait::joined_cores) ? Signal::Mode::direct : Signal::Mode::across;
  const Pipe set_on = conflict.stamp.pipe == Pipe::s ? Pipe::mte3 : conflict.stamp.pipe;
  return fmt::format(
      "order them with a flag between the cores, such as {} behind the first and {} before the second{}",
      touch.spelling.signal(true, {mode, set_on, 10}),
      touch.spelling.signal(false, {mode, touch.footprint.pipe, 10}),
      mode == Signal::Mode::direct ? "; the cube core adds 16 to the id for vec1"
                                   : "; both vector cores take part");
}

Diagnostic Neighbours::describe(CoreId other, const Conflict& conflict, const Touch& touch) const {
  const Access& access = touch.access;
  const std::string place =
      access.is_global()
          ? fmt::format("bytes {} of %{}", to_string(conflict.bytes),
                        touch.memories.global.buffers[access.buffer].name)
          : fmt::format("{} bytes {}", access.space() == Space::l1 ? "L1" : "UB", to_string(conflict.bytes));
  Diagnostic race =
      diagnose(Id::sync_race,
               fmt::format("{} {} {} with {} at line {}, and {} {} them with {} at line {}",
                           touch.core.name(), access.writes() ? "writes" : "reads", place, touch.footprint.op,
                           touch.where.line, other.name(), conflict.writes ? "writes" : "reads",
                           conflict.stamp.op, conflict.stamp.where.line),
               {"nothing orders the two cores there", advice(other, conflict, touch)}, touch.where);
  if (const When when = findings_.now()) race.iteration = *when;
  return race;
}

/// `twins` is null unless the other core is the sibling.
void Neighbours::check_against(const Trail& other, History& history, const Touch& touch, RangeSet* twins) {
  const Access own = touch.access.without_over_read();
  Ticks done = touch.known[index_of(touch.pipe)].news.of(other.core).done;
  advance_ticks(done, touch.known[index_of(Pipe::s)].news.of(other.core).done);
  std::optional<Conflict> first;
  RangeSet written;
  RangeSet all;
  for (std::size_t pipe = 0; pipe < pipe_count; ++pipe) {
    for (const bool writes : {true, false}) {
      Stamps& stamps = history[pipe][writes ? 1 : 0];
      if (done[pipe] == other.issued[pipe] || stamps.empty() || (!writes && !own.writes())) continue;
      const RangeMap<Stamp>& later = stamps.later_than(done[pipe], own.bytes.hull());
      if (!later.touches(own.bytes.hull())) continue;
      for_each_run(own, [&](Range run) {
        later.visit(run, [&](Range part, const Stamp& stamp) {
          if (stamp.tick <= done[pipe] || (stamp.is_atomic && own.is_atomic)) return;
          if (twins != nullptr && !own.writes() && twins->covers(part)) return;
          if (!first) first = {stamp, static_cast<Pipe>(pipe), writes, part};
          if (twins == nullptr) return;
          all.assign(part);
          if (writes && !stamp.is_atomic) written.assign(part);
        });
      });
    }
  }
  if (!first || findings_.has(Id::sync_race, touch.where, cores_topic)) return;
  const std::vector<Range> ranges = all.ranges();
  if (twins == nullptr || !own.writes() || own.is_atomic ||
      !std::ranges::all_of(ranges, [&](Range range) { return written.covers(range); }))
    return findings_.add(describe(other.core, *first, touch), cores_topic);
  for (const Range range : ranges) twins->assign(range);
  if (!has_data) return;
  Doubt& doubt =
      doubts_.emplace_back(Doubt{describe(other.core, *first, touch), &touch.memories.of(own), {}});
  for (const Range range : ranges) {
    const std::uint8_t* const bytes = doubt.memory->image().data() + range.begin;
    doubt.before.emplace_back(range, Bytes(bytes, bytes + range.size()));
  }
}

void Neighbours::check(const Touch& touch) {
  const Access& access = touch.access;
  if (is_stopped_ || trails_.size() < 2 || (!access.is_global() && !shares(touch.core, access.space())))
    return;
  RangeSet* twins = nullptr;
  if (is_vector(touch.core.seat) && access.space() != Space::ub) {
    twins = &twins_[{touch.core.block, access.is_global() ? access.buffer : Region::nowhere}];
    if (access.writes() && !twins->empty()) for_each_run(access, [&](Range run) { twins->erase(run); });
  }
  for (const std::shared_ptr<Trail>& other : trails_) {
    if (History* const history = other->core == touch.core ? nullptr : history_in(*other, touch))
      check_against(*other, *history, touch, other->core.is_sibling_of(touch.core) ? twins : nullptr);
  }
}

void Neighbours::settle_doubts() {
  for (Doubt& doubt : std::exchange(doubts_, {})) {
    if (std::ranges::any_of(doubt.before, [&](const auto& part) {
          return !std::equal(part.second.begin(), part.second.end(),
                             doubt.memory->image().data() + part.first.begin);
        }))
      findings_.add(std::move(doubt.race), cores_topic);
  }
}

}  // namespace tilesim::checks
