#include "device/execute.hpp"

#include <utility>

#include "base/text.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::isa {
namespace {

/// A copy of the bytes that an instruction writes.
class Snapshot {
 public:
  Snapshot(const Ub& ub, const Footprint& footprint) {
    parts_.reserve(footprint.accesses.size());
    for (const Access& access : footprint.accesses) {
      if (!access.writes() || access.tile == nullptr) continue;
      const Range range = access.bytes.hull();
      const ByteView bytes = ub.image().view().subspan(range.begin, range.size());
      parts_.push_back({&access, {bytes.begin(), bytes.end()}});
    }
  }

  void restore(Ub& ub) const {
    for (const Part& part : parts_)
      std::ranges::copy(part.bytes, ub.image().data() + part.access->bytes.start);
  }

  struct Difference {
    const Tile* tile = nullptr;
    std::string position;
    std::string here;
    std::string there;
    Int count = 0;
  };

  /// The first destination in which the UB differs from this copy. tmp is no output.
  [[nodiscard]] Difference compare(const Ub& ub) const {
    Difference difference;
    for (const auto& [access, bytes] : parts_) {
      const Tile& tile = *access->tile;
      if (tile.is_tmp() || (difference.count > 0 && difference.tile != &tile)) continue;
      const Int size = tile.elem_bytes();
      for_each_run(access->bytes, [&, start = access->bytes.start, data = bytes.data()](Range run) {
        for (Int at = run.begin; at + size <= run.end; at += size) {
          const Bits here = load_bits(data + (at - start), size);
          const Bits there = load_bits(ub.image().data() + at, size);
          if (here == there || difference.count++ > 0) continue;
          const Int offset = at - tile.address;
          difference = {
              &tile, fmt::format("[{}, {}]", offset / tile.pitch_bytes(), offset % tile.pitch_bytes() / size),
              value_and_hex(tile.elem(), here), value_and_hex(tile.elem(), there), 1};
        }
      });
    }
    return difference;
  }

 private:
  struct Part {
    const Access* access;
    Bytes bytes;
  };
  std::vector<Part> parts_;
};

Call under_manual(Call call) {
  call.model.semantics = Semantics::manual;
  return call;
}

/// Runs the body again from the earlier state, in another way, and says how its outputs differ.
class Trials {
 public:
  Trials(const Footprint& footprint, const Snapshot& before, const Execution& on)
      : on_(on), before_(before), after_(on.ub, footprint) {}

  Snapshot::Difference run(Call call, std::optional<Assumption> denied) {
    Touches* const recorder = std::exchange(on_.ub.recorder, nullptr);
    call.report = {};
    Arithmetic arithmetic(call.model, denied);
    VectorUnit unit(on_.ub, arithmetic, nullptr);
    Core core{on_.ub, on_.memory, unit, arithmetic, nullptr};
    before_.restore(on_.ub);
    call.instruction->behaviour->body(call, core);
    Snapshot::Difference difference = after_.compare(on_.ub);
    after_.restore(on_.ub);
    on_.ub.recorder = recorder;
    return difference;
  }

 private:
  const Execution& on_;
  const Snapshot& before_;
  Snapshot after_;
};

void check_assumptions(const Call& call, const Arithmetic& arithmetic, Trials& trials) {
  for (std::size_t i = 0; i < assumption_count; ++i) {
    if (!arithmetic.leaned_on[i]) continue;
    const auto assumption = static_cast<Assumption>(i);
    const auto [tile, position, here, there, count] = trials.run(call, assumption);
    if (count == 0) continue;
    call.report(Id::assumed_behaviour,
                fmt::format("the result of {} assumes that {}", call.name(), describe(assumption)),
                {fmt::format("{} of {} depend{} on it; the first is {} = {}, which might be {}",
                             counted(count, "element"), *tile, count == 1 ? "s" : "", position, here, there),
                 "the documents do not settle this; `tilesim explain assumed-behaviour` says how a board can "
                 "settle it"},
                describe(assumption));
  }
}

void check_result_against_manual(const Call& call, std::string_view cause, Trials& trials) {
  const auto [tile, position, here, there, count] = trials.run(under_manual(call), std::nullopt);
  if (count == 0) return;
  call.report(Id::device_quirk,
              fmt::format("{} on {} differs from the manual in {} of {}", call.name(),
                          call.model.profile->name, counted(count, "element"), *tile),
              {fmt::format("the first is {}: the device gives {}, the manual {}", position, here, there),
               cause.empty() ? "NaN, signed zero and saturation depend on the order of the device's steps"
                             : std::string(cause)},
              "result");
}

RangeSet written_through(const Footprint& footprint, std::string_view role) {
  RangeSet bytes;
  for (const Access& access : footprint.accesses) {
    if (access.writes() && access.tile->role == role)
      for_each_run(access.bytes, [&](Range run) { bytes.assign(run); });
  }
  return bytes;
}

/// How many bytes of `all` are not in `others`, and the first of them.
std::string excess_text(RangeSet all, const RangeSet& others, const Tile& tile) {
  for (const Range range : others.ranges()) all.erase(range);
  if (all.empty()) return {};
  Int bytes = 0;
  for (const Range range : all.ranges()) bytes += range.size();
  const Int offset = all.ranges().front().begin - tile.address;
  return fmt::format("{}, from [{}, {}] on", counted(bytes / tile.elem_bytes(), "element"),
                     offset / tile.pitch_bytes(), offset % tile.pitch_bytes() / tile.elem_bytes());
}

bool same_output_accesses(const Footprint& a, const Footprint& b) {
  const auto is_output = [](const Access& access) { return access.writes() && !access.tile->is_tmp(); };
  auto left = a.accesses.begin();
  auto right = b.accesses.begin();
  for (;; ++left, ++right) {
    left = std::find_if(left, a.accesses.end(), is_output);
    right = std::find_if(right, b.accesses.end(), is_output);
    if (left == a.accesses.end() || right == b.accesses.end())
      return left == a.accesses.end() && right == b.accesses.end();
    if (left->bytes.merged() != right->bytes.merged()) return false;
  }
}

}  // namespace

void find_footprint(const Call& call, Footprint& footprint) {
  footprint.start(call.name(), call.instruction->behaviour->pipe);
  call.instruction->behaviour->footprint(call, footprint);
}

bool check_footprint_against_manual(Call& call, const Footprint& footprint, Footprint& documented) {
  if (!call.instruction->behaviour->is_companion || !call.model.is_device()) return false;
  call.model.semantics = Semantics::manual;
  find_footprint(call, documented);
  call.model.semantics = Semantics::device;
  if (same_output_accesses(footprint, documented)) return false;

  for (std::size_t role = 0; role < most_operands; ++role) {
    if (!call.has(role) || !call.instruction->behaviour->roles[role].is_out) continue;
    const Tile& tile = call[role];
    const RangeSet device = written_through(footprint, tile.role);
    const RangeSet expected = written_through(documented, tile.role);
    if (device == expected) continue;
    Notes notes;
    if (const std::string more = excess_text(device, expected, tile); !more.empty())
      notes.push_back("it also writes " + more);
    if (const std::string less = excess_text(expected, device, tile); !less.empty())
      notes.push_back("it leaves out " + less);
    notes.emplace_back(
        "`tilesim explain device-quirk` lists each instruction's quirks and how to avoid them");
    call.report(Id::device_quirk,
                fmt::format("{} on {} writes other elements of {} than the manual says", call.name(),
                            call.model.profile->name, tile),
                std::move(notes), "footprint");
    return true;
  }
  return false;
}

Executed execute(const Call& call, const Footprint& footprint, const Execution& on, bool quirk_is_known) {
  const Behaviour& behaviour = *call.instruction->behaviour;
  const bool is_device_vector_op = call.model.is_device() && behaviour.pipe == Pipe::v;
  if (is_device_vector_op && call.model.profile->bf16 == Support::assumed &&
      behaviour.roles[0].kind == ir::Kind::tile && call[0].elem() == Elem::bf16) {
    call.report(Id::assumed_behaviour,
                fmt::format("the result of {} assumes that {} can compute on bf16", call.name(),
                            call.model.profile->name),
                {"its headers admit the type, but no document or test does"}, "bf16");
  }
  if (on.kernels != nullptr && behaviour.fast != nullptr) {
    FastCore core{on.ub, on.memory, *on.kernels};
    if (behaviour.fast(call, core)) return {};
  }

  const std::optional<Snapshot> before =
      is_device_vector_op ? std::make_optional<Snapshot>(on.ub, footprint) : std::nullopt;
  Arithmetic arithmetic(call.model);
  VectorUnit unit(on.ub, arithmetic, on.log);
  Core core{on.ub, on.memory, unit, arithmetic, on.log};
  behaviour.body(call, core);

  const bool is_unusual =
      !core.possible_quirk.empty() || arithmetic.met_nan || arithmetic.leaned_on.any() || call.model.saturate;
  if (before && is_unusual) {
    Trials trials(footprint, *before, on);
    check_assumptions(call, arithmetic, trials);
    if (behaviour.is_companion && !quirk_is_known)
      check_result_against_manual(call, core.possible_quirk, trials);
    return {core.result, 2 + static_cast<int>(arithmetic.leaned_on.count())};
  }
  return {core.result, 1};
}

}  // namespace tilesim::isa
