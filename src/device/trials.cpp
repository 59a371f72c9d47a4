#include "device/trials.hpp"

#include <utility>

#include "base/text.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::device {
namespace {

bool is_output(const Access& access) {
  return access.writes() && !access.is_global() && !access.tile->is_scratch;
}

bool changes_output(const Access& access) { return is_output(access) && !access.changes_nothing; }

RangeSet written_through(const Footprint& footprint, const Tile& tile) {
  RangeSet bytes;
  for (const Access& access : footprint.accesses) {
    if (changes_output(access) && access.tile == &tile)
      for_each_run(access, [&](Range run) { bytes.assign(run); });
  }
  return bytes;
}

/// How many bytes of `all` are not in `others`, and the first of them.
std::string excess_text(RangeSet all, const RangeSet& others, const Tile& tile) {
  for (const Range range : others.ranges()) all.erase(range);
  if (all.empty()) return {};
  Int bytes = 0;
  for (const Range range : all.ranges()) bytes += range.size();
  return fmt::format("{}, from {} on", counted(ceil_div(bytes, tile.elem_bytes()), "element"),
                     tile.position_of(all.ranges().front().begin));
}

bool same_output_accesses(const Footprint& a, const Footprint& b) {
  auto left = a.accesses.begin();
  auto right = b.accesses.begin();
  for (;; ++left, ++right) {
    left = std::find_if(left, a.accesses.end(), changes_output);
    right = std::find_if(right, b.accesses.end(), changes_output);
    if (left == a.accesses.end() || right == b.accesses.end())
      return left == a.accesses.end() && right == b.accesses.end();
    if (left->bytes.merged() != right->bytes.merged()) return false;
  }
}

}  // namespace

void Snapshot::add(const ChipMemory& ub, Range range) {
  Int used = 0;
  for (const Range part : parts_) used += part.size();
  if (length(bytes_) < used + range.size()) bytes_.resize(used + range.size());
  std::copy_n(ub.image().data() + range.begin, range.size(), bytes_.data() + used);
  parts_.push_back(range);
}

void Snapshot::restore(ChipMemory& ub) const {
  const std::uint8_t* from = bytes_.data();
  for (const Range part : parts_)
    std::copy_n(std::exchange(from, from + part.size()), part.size(), ub.image().data() + part.begin);
}

const std::uint8_t* Snapshot::find(Int address) const {
  const std::uint8_t* from = bytes_.data();
  auto part = parts_.begin();
  for (; !part->contains({address, address + 1}); ++part) from += part->size();
  return from + (address - part->begin);
}

void Trials::prepare(const ChipMemory& ub, const Footprint& footprint) {
  before_.clear();
  for (const Access& write : footprint.accesses) {
    if (!write.writes() || write.is_global()) continue;
    const auto reads_it = [&](const Access& read) {
      return !read.writes() && !read.is_global() && !common(read.bytes.hull(), write.bytes.hull()).empty();
    };
    if (std::ranges::any_of(footprint.accesses, reads_it)) before_.add(ub, write.bytes.hull());
  }
}

Trials::Difference Trials::run(isa::Context& ctx, const Footprint& footprint, const isa::Call& other,
                               std::optional<Assumption> denied) {
  ChipMemory& ub = ctx.ub;
  const bool has_own_footprint = other.model.semantics != ctx.call.model.semantics;
  if (has_own_footprint) find_footprint(other, other_footprint_);
  const Footprint& theirs = has_own_footprint ? other_footprint_ : footprint;
  const auto leaves_the_ub = [&](const Access& access) {
    return !access.is_global() && access.bytes.hull().end > ub.size();
  };
  if (std::ranges::any_of(theirs.accesses, leaves_the_ub)) return {};
  // One copy of everything keeps `find` simple, and outputs mostly lie close together.
  Range outputs;
  for (const Access& access : theirs.accesses)
    outputs = is_output(access) ? hull(outputs, access.bytes.hull()) : outputs;
  after_.clear();
  after_.add(ub, outputs);
  for (const Footprint* either : {&footprint, &theirs}) {
    for (const Access& access : either->accesses) {
      if (access.writes() && !access.is_global() && !outputs.contains(access.bytes.hull()))
        after_.add(ub, access.bytes.hull());
    }
    if (!has_own_footprint) break;
  }

  const VectorUnit::Setup setup = ctx.unit.setup();
  Touches* const recorder = std::exchange(ub.recorder, nullptr);
  before_.restore(ub);
  ctx.unit.start({other.model, 0, denied, setup.loops});
  isa::Context trial = {other, ctx.memories, ctx.unit, ctx.cube, {}, ctx.operands_overlap};
  run_body(trial);

  Difference difference;
  for (const Access& access : theirs.accesses) {
    if (!is_output(access) || (difference.count > 0 && difference.tile != access.tile)) continue;
    const Tile& tile = *access.tile;
    const Int size = tile.elem_bytes();
    for_each_run(access, [&](Range bytes) {
      const std::uint8_t* const ours = after_.find(bytes.begin);
      const std::uint8_t* const others = ub.image().data() + bytes.begin;
      if (bytes.size() > 8 && std::memcmp(ours, others, bytes.size()) == 0) return;
      Int at = (std::mismatch(ours, ours + bytes.size(), others).first - ours) / size * size;
      for (; at < bytes.size() && (difference.count == 0 || bytes.size() % size != 0); at += size) {
        const Int width = at + size <= bytes.size() ? size : 1;
        const Bits here = load_bits(ours + at, width);
        const Bits there = load_bits(others + at, width);
        if (here == there || difference.count++ > 0) continue;
        difference = {&tile, 1, tile.position_of(bytes.begin + at), value_and_hex(tile.elem(), here),
                      value_and_hex(tile.elem(), there)};
      }
      with_type_of_size(size, [&]<typename T>(T) {
        int more = 0;
        for (Int i = at, end = bytes.size(); i < end; i += Int{sizeof(T)})
          more += load_as<T>(ours + i) != load_as<T>(others + i) ? 1 : 0;
        difference.count += more;
      });
    });
  }
  after_.restore(ub);
  ub.recorder = recorder;
  ctx.unit.start(setup);
  return difference;
}

bool Trials::deny(isa::Context& ctx, const Footprint& footprint, Assumption assumption, Cause cause) {
  if (ctx.report.repeats(Id::assumed_behaviour, describe(assumption))) return false;
  isa::Call other = ctx.call;
  other.model.saturate |= assumption == Assumption::float_mode;
  const auto [tile, count, position, here, there] = run(
      ctx, footprint, other, assumption == Assumption::float_mode ? std::nullopt : std::optional(assumption));
  if (count > 0) {
    ctx.assume(assumption,
               fmt::format("{} of {} depend{} on it; the first is {} = {}, which might be {}",
                           counted(count, "element"), *tile, count == 1 ? "s" : "", position, here, there),
               cause);
  }
  return true;
}

bool Trials::hold_against_manual(isa::Context& ctx, const Footprint& footprint) {
  const std::string_view cause = ctx.suspicion;
  if (ctx.is_ordinary_suspicion ? ctx.report.has_made(Id::device_quirk, cause)
                                : ctx.report.repeats(Id::device_quirk, isa::Context::result_topic))
    return false;
  isa::Call other = ctx.call;
  other.model.semantics = Semantics::manual;
  other.to_the_letter = true;
  const auto [tile, count, position, here, there] = run(ctx, footprint, other, std::nullopt);
  if (count == 0) return true;
  std::string message = fmt::format("{} on {} differs from the manual in {} of {}", other.name(),
                                    other.model.profile->name, counted(count, "element"), *tile);
  Notes notes = {fmt::format("the first is {}: the device gives {}, the manual {}", position, here, there),
                 std::string(cause)};
  ctx.is_ordinary_suspicion ? ctx.report.note(Id::device_quirk, std::move(message), std::move(notes), cause)
                            : ctx.report(Id::device_quirk, std::move(message), std::move(notes),
                                         isa::Context::result_topic, ctx.cause_of_suspicion);
  return true;
}

int Trials::judge(isa::Context& ctx, const Footprint& footprint, bool holds_against_manual) {
  namespace event = lanes::event;
  const Model& model = ctx.call.model;
  const lanes::Events met = ctx.unit.events();
  const auto has = [&](lanes::Events any) { return (met & any) != 0; };
  if (has(event::inexact) && model.has(Trait::unpublished_rounding)) ctx.assume(Assumption::rounding);
  if (has(event::nan) && !(model.saturate && has(event::not_finite))) ctx.doubt(Assumption::nan_bits);
  if (has(event::not_finite | event::overflow) && !model.saturate) ctx.doubt(Assumption::float_mode);
  if (has(event::close_call) && !model.works_in_ub()) ctx.doubt(Assumption::subnormal_compare);
  if (has(event::subnormal)) ctx.doubt(Assumption::subnormals_kept);
  if (has(event::flushed)) ctx.suspect("this profile takes a subnormal input or result for zero");

  int runs = 0;
  for (std::size_t i = 0; i < ctx.doubts.size() && ctx.doubts.any(); ++i) {
    const auto doubted = static_cast<Assumption>(i);
    const bool is_of_nan = doubted == Assumption::nan_bits || doubted == Assumption::reduce_nan_lane ||
                           (doubted == Assumption::float_mode &&
                            (has(event::nan | event::unordered) || ctx.cause_of_suspicion == Cause::nan));
    runs += ctx.doubts[i] && deny(ctx, footprint, doubted, is_of_nan ? Cause::nan : Cause::own) ? 1 : 0;
  }
  return runs +
         (holds_against_manual && !ctx.suspicion.empty() && hold_against_manual(ctx, footprint) ? 1 : 0);
}

void check_footprint_against_manual(isa::Call& call, const Footprint& footprint, Footprint& documented,
                                    const Reporter& report) {
  const isa::Instruction& instruction = *call.instruction;
  // Transfers have no other form. What index data chooses, the instruction compares by itself. Writing
  // whole boxes is the ordinary way of the cube unit.
  if (!call.model.is_device() || instruction.is_transfer || instruction.follows_indices ||
      instruction.lays_matrices)
    return;
  call.model.semantics = Semantics::manual;
  find_footprint(call, documented);
  call.model.semantics = Semantics::device;
  // An idle vector core runs its code on empty tiles, and means nothing to happen.
  const std::size_t result = instruction.main_output();
  if (same_output_accesses(footprint, documented) ||
      (footprint.accesses.empty() && call.has(result) && call[result].is_empty()))
    return;
  if (instruction.pads_its_output ? report.has_made(Id::device_quirk, call.name())
                                  : report.repeats(Id::device_quirk, footprint_topic))
    return;

  for (std::size_t role = 0; role < instruction.roles.size(); ++role) {
    const Tile& tile = call[role];
    const RangeSet core = written_through(footprint, tile);
    const RangeSet expected = written_through(documented, tile);
    if (core == expected) continue;
    Notes notes;
    if (const std::string more = excess_text(core, expected, tile); !more.empty())
      notes.push_back("it also writes " + more);
    if (const std::string less = excess_text(expected, core, tile); !less.empty())
      notes.push_back("it leaves out " + less);
    notes.push_back(fmt::format("tilesim explain {} says when it does that", call.name()));
    std::string message = fmt::format("{} on {} writes other elements of {} than the manual says",
                                      call.name(), call.model.profile->name, tile);
    return instruction.pads_its_output
               ? report.note(Id::device_quirk, std::move(message), std::move(notes), call.name())
               : report(Id::device_quirk, std::move(message), std::move(notes), footprint_topic);
  }
}

}  // namespace tilesim::device
