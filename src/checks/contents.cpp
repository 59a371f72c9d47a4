#include "checks/contents.hpp"

#include <utility>

#include "base/text.hpp"
#include "checks/overlaps.hpp"

namespace tilesim::checks {
namespace {

std::string byte_count(const std::vector<Range>& ranges) {
  Int total = 0;
  for (const Range range : ranges) total += range.size();
  return counted(total, "byte");
}

std::string first_gap(const Tile& tile, Range gap) {
  std::string text = "the first are UB bytes " + to_string(gap);
  if (tile.type.is_boxed()) return text;
  return text + fmt::format(", from element {} of {}", tile.position_of(gap.begin), declared(tile));
}

/// Where bytes of `from` arrive when its runs are copied to `to`.
template <typename Visit>
void for_each_image(Range bytes, const Strided& from, const Strided& to, const Visit& visit) {
  for (Int run = from.count > 1 ? (bytes.begin - from.start) / from.pitch : 0;
       run < from.count && from.run(run).begin < bytes.end; ++run) {
    const Range part = common(bytes, from.run(run));
    const Int shift = to.run(run).begin - from.run(run).begin;
    if (!part.empty()) visit(Range{part.begin + shift, part.end + shift});
  }
}

}  // namespace

void Contents::set(Range range, bool written) {
  written_.set(range, written);
  overruns_.erase(range);
  presumed_.erase(range);
}

std::vector<Range> Contents::unwritten(const Access& access) const {
  std::vector<Range> gaps;
  const auto add = [&](Range gap) { gaps.push_back(gap); };
  if (access.list == nullptr) {
    written_.for_each(access.bytes, false, add);
  } else {
    for_each_run(access, [&](Range run) { written_.for_each(as_strided(run), false, add); });
  }
  return gaps;
}

/// Whoever asks for a tmp as an output wants to see what it was left with.
bool Contents::spoils(const Overrun& by, const Tile& reader, bool is_output) const {
  if (by.kind == Overrun::Kind::beyond_tile) return true;
  if (reader.site == by.site && reader.storage == by.storage)
    return by.kind == Overrun::Kind::tmp_over_data && !is_output && !by.is_result;
  return by.kind == Overrun::Kind::tmp_over_data || presumes_inputs;
}

void Contents::report_clobber(const Overrun& by, Tile victim, Range bytes) {
  victim.role = {};
  std::string message = fmt::format("{} writes past {}, onto {}", by.op, by.writer, declared(victim));
  std::string advice = fmt::format("declare {} as large as what is written, or move {}", by.writer, victim);
  if (by.writer.empty()) {
    message = hidden_scratch_text(by.op, victim);
    advice = hidden_scratch_advice;
  } else if (by.kind != Overrun::Kind::beyond_tile) {
    message = fmt::format("{} keeps its working values in {}, over the data of {}", by.op, by.writer,
                          declared(victim));
    advice = fmt::format("give {} a tmp whose bytes hold nothing that is still needed", by.op);
  }
  Diagnostic clobber = diagnose(
      Id::tile_clobber, std::move(message),
      {fmt::format("UB bytes {} of {} are overwritten, and are read later", to_string(bytes), victim),
       std::move(advice)},
      by.where);
  if (by.when) clobber.iteration = *by.when;
  findings_.add(std::move(clobber), victim.name);
}

bool Contents::check_clobbered(const Access& read, bool is_output) {
  if (!overruns_.touches(read.bytes.hull())) return false;
  std::vector<Range> spoilt;
  for_each_run(read, [&](Range run) {
    overruns_.visit(run, [&](Range part, const Overrun& by) {
      if (!spoils(by, *read.tile, is_output)) return;
      if (spoilt.empty()) report_clobber(by, *read.tile, part);
      spoilt.push_back(part);
    });
  });
  for (const Range bytes : spoilt) overruns_.erase(bytes);
  return !spoilt.empty();
}

/// A copy may take padding along, which nobody means to read.
void Contents::check_clobbered_copy(const Access& carry) {
  if (!overruns_.touches(carry.bytes.hull()) || carry.tile->is_scratch) return;
  RangeSet valid;
  for_each_run(carry.tile->as_nd().valid_bytes(), [&](Range run) { valid.assign(run); });
  std::vector<Range> meant;
  for_each_run(carry, [&](Range run) { valid.visit(run, [&](Range part, bool) { meant.push_back(part); }); });
  Access read = carry;
  read.list = &meant;
  check_clobbered(read);
}

void Contents::check_store(const Footprint& footprint, const Access& carry, Where where,
                           GlobalMemory& memory) {
  check_clobbered(carry);
  const std::vector<Range> gaps = unwritten(carry);
  // Without data, where the store goes may not be known.
  if (carry.carried_to < footprint.accesses.size()) {
    const Access& store = footprint.accesses[carry.carried_to];
    RangeSet& undefined = memory.buffers[store.buffer].undefined;
    if (!undefined.empty() && !store.is_atomic) for_each_run(store, [&](Range run) { undefined.erase(run); });
    for (const Range gap : gaps)
      for_each_image(gap, carry.bytes, store.bytes, [&](Range image) { undefined.assign(image); });
  }
  if (gaps.empty()) return;
  findings_.add(diagnose(
      Id::undefined_output,
      fmt::format("{} copies {} of {} that nothing has written", footprint.op, byte_count(gaps), *carry.tile),
      {first_gap(*carry.tile, gaps.front()),
       "a board leaves stale data there; store only the valid region, or fill the tile first"},
      where));
}

void Contents::write_scratch(const Footprint& footprint, const Access& write, Range bytes, Where where) {
  // A tmp mostly lies where it lay before, and the first write over data is the one to blame.
  if (!overruns_.covers(bytes)) {
    RangeSet fresh;
    fresh.assign(bytes);
    overruns_.visit(bytes, [&](Range part, const Overrun& /*by*/) { fresh.erase(part); });
    const Tile& tmp = *write.tile;
    for (const Range part : fresh.ranges()) {
      if (scratch_mark_.where != where || scratch_mark_.storage != tmp.storage)
        scratch_mark_ = {where,    footprint.op, fmt::format("{}", tmp), {}, {},
                         tmp.site, tmp.storage,  write.leaves_result};
      scratch_mark_.when = findings_.now();
      for (const bool held_data : {true, false}) {
        scratch_mark_.kind = held_data ? Overrun::Kind::tmp_over_data : Overrun::Kind::tmp_over_nothing;
        written_.for_each(as_strided(part), held_data,
                          [&](Range stretch) { overruns_.assign(stretch, scratch_mark_); });
      }
    }
  }
  written_.set(bytes, write.use != Use::clobber);
  presumed_.erase(bytes);
}

void Contents::apply_write(const Footprint& footprint, const Access& write, Where where) {
  const std::vector<Range> outside = overrun(write);
  const bool gives_data = write.use != Use::clobber;
  const auto put = [&](Range run) {
    write.tile->is_scratch ? write_scratch(footprint, write, run, where) : set(run, gives_data);
  };
  if (outside.empty()) {
    const Range all = write.bytes.hull();
    const bool changes_no_record = write.tile->is_scratch ? overruns_.covers(all) : !overruns_.touches(all);
    if (gives_data && write.list == nullptr && changes_no_record && presumed_.empty())
      return written_.write(write.bytes);
    return for_each_run(write, put);
  }
  // An overrun spoils data, but gives unwritten bytes none.
  RangeSet inside;
  for_each_run(write, [&](Range run) { inside.assign(run); });
  const Overrun mark = {where, footprint.op,
                        write.tile == &hidden_scratch() ? "" : fmt::format("{}", *write.tile),
                        findings_.now()};
  for (const Range bytes : outside) {
    inside.erase(bytes);
    if (presumes_inputs && write.tile != &hidden_scratch()) overruns_.assign(bytes, mark);
    written_.for_each(as_strided(bytes), true, [&](Range spoilt) { overruns_.assign(spoilt, mark); });
  }
  for (const Range bytes : inside.ranges()) put(bytes);
  // A clobbered operand has been reported already.
  for (const Access& other : footprint.accesses) {
    if (other.tile == nullptr || other.tile == write.tile) continue;
    for (const Range bytes : outside) overruns_.erase(common(bytes, other.tile->window.hull()));
  }
}

void Contents::presume_inputs(const Footprint& footprint) {
  for (const Access& access : footprint.accesses) {
    if (access.tile == nullptr || access.writes()) continue;
    const Range storage = common(access.tile->storage, {0, written_.size()});
    if (written_.find(storage, false) == storage.end) continue;
    // Inputs may share bytes with each other.
    bool is_input = true;
    written_.for_each(as_strided(storage), true, [&](Range part) { is_input &= presumed_.covers(part); });
    if (!is_input) continue;
    written_.set(storage, true);
    presumed_.assign(storage);
  }
}

void Contents::apply(const Footprint& footprint, Where where, GlobalMemory& memory) {
  if (presumes_inputs) presume_inputs(footprint);
  std::vector<Range> carried_gaps;
  const Tile* reported = nullptr;
  const Access* carried_to = nullptr;
  const auto is_stored = [&](const Access& access) {
    return access.use == Use::carry && (access.carried_to >= footprint.accesses.size() ||
                                        footprint.accesses[access.carried_to].tile == nullptr);
  };
  for (const Access& access : footprint.accesses) {
    if (access.tile == nullptr) {
      RangeSet& undefined = memory.buffers[access.buffer].undefined;
      if (access.writes() && !access.is_atomic && &access != carried_to && !undefined.empty())
        for_each_run(access, [&](Range run) { undefined.erase(run); });
    } else if (is_stored(access)) {
      check_store(footprint, access, where, memory);
      carried_to = footprint.accesses.data() + std::min(access.carried_to, footprint.accesses.size());
    } else if (access.use == Use::carry) {
      check_clobbered_copy(access);
      for (const Range gap : unwritten(access)) {
        for_each_image(gap, access.bytes, footprint.accesses[access.carried_to].bytes,
                       [&](Range image) { carried_gaps.push_back(image); });
      }
    } else if (access.use == Use::read) {
      if (check_clobbered(access)) reported = access.tile;
      const std::vector<Range> gaps = unwritten(access);
      if (gaps.empty() || std::exchange(reported, access.tile) == access.tile) continue;
      findings_.add(with_remedy(diagnose(Id::uninit_read,
                                         fmt::format("{} reads {} of {} that nothing has written",
                                                     footprint.op, byte_count(gaps), *access.tile),
                                         {first_gap(*access.tile, gaps.front()),
                                          "load or fill it first, or shrink its valid region"},
                                         where),
                                "data", access.tile->storage_name),
                    access.tile->role);
    }
  }
  for (const Access& access : footprint.accesses) {
    if (access.tile != nullptr && access.writes()) apply_write(footprint, access, where);
  }
  for (const Range gap : carried_gaps) written_.set(gap, false);
}

}  // namespace tilesim::checks
