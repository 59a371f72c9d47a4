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

/// Where bytes of `from` arrive when its runs are copied to `to`.
template <typename Visit>
void for_each_image(Range bytes, const Strided& from, const Strided& to, const Visit& visit) {
  for (Int run = from.count > 1 && from.pitch >= from.bytes ? (bytes.begin - from.start) / from.pitch : 0;
       run < from.count && from.run(run).begin < bytes.end; ++run) {
    const Range part = common(bytes, from.run(run));
    const Int shift = to.run(run).begin - from.run(run).begin;
    if (!part.empty()) visit(Range{part.begin + shift, part.end + shift});
  }
}

}  // namespace

void Contents::set(Space space, Range range, bool written) {
  memories_[space].written.set(range, written);
  Records& records = records_[space];
  records.overruns.erase(range);
  records.presumed.erase(range);
  records.loaded.erase(range);
}

bool Contents::is_written(const Access& access) const {
  return memories_[access.space()].written.find(access.bytes.hull(), false) == access.bytes.hull().end;
}

std::vector<Range> Contents::unwritten(const Access& access) const {
  std::vector<Range> gaps;
  // Without data, a store to a place that is not known may have filled them.
  if (presumes_inputs && access.is_global()) return gaps;
  const Memory& memory = memories_.of(access);
  if (access.list == nullptr) memory.find_unwritten(access.bytes, gaps);
  if (access.list != nullptr && (access.is_global() || !is_written(access)))
    for_each_run(access, [&](Range run) { memory.find_unwritten(as_strided(run), gaps); });
  return gaps;
}

Notes Contents::gap_notes(const Access& access, Range gap, std::string advice) const {
  const std::string_view otherwise = "write them before they are read, in this launch or an earlier one";
  if (access.is_global()) return {"the first are bytes " + to_string(gap), std::string(otherwise)};
  const Tile& tile = *access.tile;
  std::string first = fmt::format("the first are {} bytes {}", name_of(tile.space()), to_string(gap));
  if (!tile.type.is_boxed())
    first += fmt::format(", from element {} of {}", tile.position_of(gap.begin), declared(tile));
  records_[tile.space()].loaded.visit({gap.begin, gap.begin + 1}, [&](Range /*byte*/, const auto& load) {
    advice = fmt::format("line {} loaded them from bytes of %{} that hold no data; {}", load.first,
                         memories_.global.buffers[load.second].name, otherwise);
  });
  return {std::move(first), std::move(advice)};
}

/// Whoever asks for a tmp as an output wants to see what it was left with.
bool Contents::spoils(const Overrun& by, const Tile& reader, bool is_output) const {
  // A matmul writes whole boxes even through a tile of one row, and what starts where it did means to read
  // them.
  if (by.kind == Overrun::Kind::beyond_tile)
    return reader.space() == Space::ub || reader.storage.begin != by.storage.begin;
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
  Diagnostic clobber = diagnose(Id::tile_clobber, std::move(message),
                                {fmt::format("{} bytes {} of {} are overwritten, and are read later",
                                             name_of(victim.space()), to_string(bytes), victim),
                                 std::move(advice)},
                                by.where);
  if (by.when) clobber.iteration = *by.when;
  findings_.add(std::move(clobber), victim.name);
}

bool Contents::check_clobbered(const Access& read, bool is_output) {
  if (read.is_global()) return false;
  RangeMap<Overrun>& overruns = records_of(read).overruns;
  if (!overruns.touches(read.bytes.hull())) return false;
  std::vector<Range> spoilt;
  for_each_run(read, [&](Range run) {
    overruns.visit(run, [&](Range part, const Overrun& by) {
      if (!spoils(by, *read.tile, is_output)) return;
      if (spoilt.empty()) report_clobber(by, *read.tile, part);
      spoilt.push_back(part);
    });
  });
  for (const Range bytes : spoilt) overruns.erase(bytes);
  return !spoilt.empty();
}

/// A copy may take padding along, which nobody means to read.
void Contents::check_clobbered_copy(const Access& carry) {
  if (carry.is_global() || !records_of(carry).overruns.touches(carry.bytes.hull()) || carry.tile->is_scratch)
    return;
  RangeSet valid;
  for_each_run(carry.tile->as_nd().valid_bytes(), [&](Range run) { valid.assign(run); });
  std::vector<Range> meant;
  for_each_run(carry, [&](Range run) { valid.visit(run, [&](Range part, bool) { meant.push_back(part); }); });
  Access read = carry;
  read.list = &meant;
  check_clobbered(read);
}

void Contents::check_carry(const Footprint& footprint, const Access& carry, Where where) {
  // Without data, where a store goes may not be known.
  const Access* const write =
      carry.carried_to < footprint.accesses.size() ? &footprint.accesses[carry.carried_to] : nullptr;
  const bool is_stored = write == nullptr || write->is_global();
  is_stored ? void(check_clobbered(carry)) : check_clobbered_copy(carry);
  const std::vector<Range> gaps = unwritten(carry);
  if (gaps.empty()) return;
  if (write != nullptr) {
    Strided to = write->bytes;
    to.start += carry.first_run * to.pitch;
    for (const Range gap : gaps)
      for_each_image(gap, carry.bytes, to, [&](Range image) { carried_.push_back({&carry, image}); });
  }
  if (!is_stored || footprint.is_in_transit) return;
  findings_.add(diagnose(
      Id::undefined_output,
      fmt::format("{} copies {} of {} that nothing has written", footprint.op, byte_count(gaps), *carry.tile),
      gap_notes(carry, gaps.front(),
                "a board leaves stale data there; store only the valid region, or fill the tile first"),
      where));
}

/// `reported` keeps an operand with several accesses to one finding.
void Contents::check_read(const Footprint& footprint, const Access& read, Where where,
                          const Access*& reported) {
  if (check_clobbered(read)) reported = &read;
  const std::vector<Range> gaps = unwritten(read);
  if (gaps.empty() || (reported != nullptr && reported->tile == read.tile)) return;
  reported = &read;
  const std::string subject =
      read.is_global() ? "%" + memories_.global.buffers[read.buffer].name : fmt::format("{}", *read.tile);
  Diagnostic found = diagnose(
      Id::uninit_read,
      fmt::format("{} reads {} of {} that nothing has written", footprint.op, byte_count(gaps), subject),
      gap_notes(read, gaps.front(), "load or fill it first, or shrink its valid region"), where);
  if (read.is_global()) return findings_.add(std::move(found), subject);
  const bool was_loaded = records_of(read).loaded.touches(gaps.front());
  findings_.add(was_loaded ? found : with_remedy(found, "data", read.tile->storage_name), read.tile->role);
}

void Contents::write_scratch(const Footprint& footprint, const Access& write, Range bytes, Where where) {
  RangeMap<Overrun>& overruns = records_of(write).overruns;
  WrittenBytes& written = memories_[write.space()].written;
  // A tmp mostly lies where it lay before, and the first write over data is the one to blame.
  if (!overruns.covers(bytes)) {
    RangeSet fresh;
    fresh.assign(bytes);
    overruns.visit(bytes, [&](Range part, const Overrun& /*by*/) { fresh.erase(part); });
    const Tile& tmp = *write.tile;
    for (const Range part : fresh.ranges()) {
      if (scratch_mark_.where != where || scratch_mark_.storage != tmp.storage)
        scratch_mark_ = {where,    footprint.op, fmt::format("{}", tmp), {}, {},
                         tmp.site, tmp.storage,  write.leaves_result};
      scratch_mark_.when = findings_.now();
      for (const bool held_data : {true, false}) {
        scratch_mark_.kind = held_data ? Overrun::Kind::tmp_over_data : Overrun::Kind::tmp_over_nothing;
        written.for_each(as_strided(part), held_data,
                         [&](Range stretch) { overruns.assign(stretch, scratch_mark_); });
      }
    }
  }
  written.set(bytes, write.use != Use::clobber);
  records_of(write).presumed.erase(bytes);
}

void Contents::apply_write(const Footprint& footprint, const Access& write, Where where) {
  Records& records = records_of(write);
  RangeMap<Overrun>& overruns = records.overruns;
  WrittenBytes& written = memories_[write.space()].written;
  const std::vector<Range> outside = overrun(write);
  const bool gives_data = write.use != Use::clobber;
  const auto put = [&](Range run) {
    write.tile->is_scratch ? write_scratch(footprint, write, run, where)
                           : set(write.space(), run, gives_data);
  };
  if (outside.empty()) {
    const Range all = write.bytes.hull();
    const bool changes_no_record =
        write.tile->is_scratch ? overruns.covers_each(write.bytes) : !overruns.touches(all);
    if (gives_data && (write.list == nullptr || is_written(write)) && changes_no_record &&
        records.presumed.empty() && records.loaded.empty())
      return written.write(write.bytes);
    return for_each_run(write, put);
  }
  // An overrun spoils data, but gives unwritten bytes none.
  RangeSet inside;
  for_each_run(write, [&](Range run) { inside.assign(run); });
  const Overrun mark = {where,
                        footprint.op,
                        write.tile == &hidden_scratch() ? "" : fmt::format("{}", *write.tile),
                        findings_.now(),
                        Overrun::Kind::beyond_tile,
                        write.tile->site,
                        write.tile->storage};
  for (const Range bytes : outside) {
    inside.erase(bytes);
    if (presumes_inputs && write.tile != &hidden_scratch()) overruns.assign(bytes, mark);
    written.for_each(as_strided(bytes), true, [&](Range spoilt) { overruns.assign(spoilt, mark); });
  }
  for (const Range bytes : inside.ranges()) put(bytes);
  // A clobbered operand has been reported already.
  for (const Access& other : footprint.accesses) {
    if (!other.is_beside(write) || other.tile == write.tile) continue;
    for (const Range bytes : outside) overruns.erase(common(bytes, other.tile->window.hull()));
  }
}

void Contents::presume_inputs(const Footprint& footprint) {
  for (const Access& access : footprint.accesses) {
    if (access.is_global() || access.writes()) continue;
    WrittenBytes& written = memories_[access.space()].written;
    RangeSet& presumed = records_of(access).presumed;
    const Range storage = common(access.tile->storage, {0, written.size()});
    if (written.find(storage, false) == storage.end) continue;
    // Inputs may share bytes with each other.
    bool is_input = true;
    written.for_each(as_strided(storage), true, [&](Range part) { is_input &= presumed.covers(part); });
    if (!is_input) continue;
    written.set(storage, true);
    presumed.assign(storage);
  }
}

void Contents::apply(const Footprint& footprint, Where where) {
  if (presumes_inputs) presume_inputs(footprint);
  const Access* reported = nullptr;
  const bool has_flows = !footprint.flows.empty();
  carried_.clear();
  for (const Access& access : footprint.accesses) {
    if (access.use == Use::carry) check_carry(footprint, access, where);
    if (access.use == Use::feed) check_clobbered(access);
    if (access.use == Use::read || (access.is_atomic && !has_flows))
      check_read(footprint, access, where, reported);
  }
  if (has_flows) flows_.judge(footprint, where, !presumes_inputs);
  for (const Access& access : footprint.accesses) {
    if (!access.writes() || access.is_atomic) continue;
    if (!access.is_global()) {
      apply_write(footprint, access, where);
    } else if (access.list == nullptr) {
      memories_.of(access).set_written(access.bytes, true);
    } else {
      for_each_run(access, [&](Range run) { memories_.of(access).set_written(as_strided(run), true); });
    }
  }
  if (has_flows) flows_.apply(footprint);
  for (const auto& [carry, image] : carried_) {
    const Access& write = footprint.accesses[carry->carried_to];
    memories_.of(write).set_written(as_strided(image), false);
    if (carry->is_global()) records_of(write).loaded.assign(image, {where.line, carry->buffer});
  }
}

}  // namespace tilesim::checks
