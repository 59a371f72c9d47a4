#include "cases/divergence.hpp"

#include "base/text.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::cases {
namespace {

/// A copy with zeros where the result is undefined, since what lies there depends on the placement.
Output settled(const Output& result) {
  const Blob copy = Blob::copy_of(result.bytes);
  for (const Range gap : result.undefined) std::fill_n(copy.data() + gap.begin, gap.size(), 0);
  return {result.port, copy.view(), copy.owner(), result.shape, result.undefined};
}

std::size_t hash_of(const Output& result) {
  const auto hash = [](const Output& of) { return std::hash<std::string_view>()(data::as_text(of.bytes)); };
  return result.undefined.empty() ? hash(result) : hash(settled(result));
}

std::string value_at(const Output& result, Int index) {
  const Array data = array_of(result);
  const Range bytes = {index * size_of(data.elem), (index + 1) * size_of(data.elem)};
  const bool is_undefined = index >= data.count() || std::ranges::any_of(result.undefined, [&](Range gap) {
                              return gap.contains(bytes);
                            });
  return is_undefined ? "unwritten" : value_and_hex(data.elem, data.at(index));
}

std::string element_name(const Output& result, Int index) {
  const std::string name = "%" + result.port.name;
  if (result.port.kind == Port::Kind::memory)
    return fmt::format("element {} of the store to {}", index, name);
  return result.shape && result.shape->cols > 0
             ? fmt::format("{}[{}, {}]", name, index / result.shape->cols, index % result.shape->cols)
             : name;
}

/// What the findings on that line say of it. Of a quirk, the first note gives an element and the second the
/// cause.
void add_reasons(const std::string& profile, const std::vector<Diagnostic>& diagnostics, int line,
                 std::vector<std::string>& reasons) {
  for (const Diagnostic& found : diagnostics) {
    const auto is = [&](Id id) { return found.id == name_of(id); };
    if (found.line != line || is(Id::approximate) || is(Id::sync_race) || is(Id::assumed_behaviour)) continue;
    const bool has_cause = (is(Id::nan_order) || is(Id::device_quirk)) && found.notes.size() > 1;
    const std::string reason =
        fmt::format("{} [{} on {}]", has_cause ? found.notes[1] : found.message, found.id, profile);
    if (std::ranges::none_of(reasons, [&](const std::string& other) {
          return has_cause && other.starts_with(found.notes[1]);
        }))
      reasons.push_back(reason);
  }
}

}  // namespace

Replay ProfileComparison::replay_on(const std::string& profile) {
  Course& course = courses_.emplace_back();
  RunSpec spec = spec_;
  course.profile = spec.target.profile = profile;
  spec.run.on_result = [&, seen = std::size_t{0}](const Moment& moment, const Output& result) mutable {
    const Iteration& when = moment.iteration;
    const Iteration core(when.begin(), when.begin() + (when.size() > 1 && when[1].first == core_key ? 2 : 1));
    course.results[core].emplace_back(hash_of(result), seen++);
  };
  Replay replayed = replay(trace_, spec);
  course.diagnostics = replayed.record.diagnostics;
  return replayed;
}

std::pair<Moment, Output> ProfileComparison::result_of(const Course& course, std::size_t position) const {
  std::pair<Moment, Output> found;
  RunSpec spec = spec_;
  spec.target.profile = course.profile;
  spec.run.log = spec.run.print = nullptr;
  spec.run.on_result = [&, seen = std::size_t{0}](const Moment& moment, const Output& result) mutable {
    if (seen++ == position) found = {moment, settled(result)};
  };
  replay(trace_, spec);
  return found;
}

std::optional<Divergence> ProfileComparison::divergence() const {
  // A run that was refused midway takes part as far as it came.
  std::array<const Course*, 2> parted = {};
  std::array<std::size_t, 2> positions = {};
  for (auto a = courses_.begin(); a != courses_.end(); ++a) {
    for (auto b = a + 1; b != courses_.end(); ++b) {
      for (const auto& [core, ours] : a->results) {
        if (!b->results.contains(core)) continue;
        const auto& theirs = b->results.at(core);
        const auto [in_a, in_b] = std::ranges::mismatch(
            ours, theirs, [](const auto& x, const auto& y) { return x.first == y.first; });
        if (in_a == ours.end() || in_b == theirs.end() ||
            (parted[0] != nullptr && in_a->second >= positions[0]))
          continue;
        parted = {&*a, &*b};
        positions = {in_a->second, in_b->second};
      }
    }
  }
  if (parted[0] == nullptr) return std::nullopt;

  const auto [moment, ours] = result_of(*parted[0], positions[0]);
  const Output theirs = result_of(*parted[1], positions[1]).second;
  const Array a = array_of(ours);
  const Array b = array_of(theirs);
  const Int shared = std::min(a.bytes.size(), b.bytes.size());
  const Comparison comparison =
      compare({}, {a.elem, a.bytes.part(0, shared)}, {a.elem, b.bytes.part(0, shared)});
  const Int index = comparison.first.empty() ? comparison.compared : comparison.first[0].index;
  Divergence divergence = {moment,
                           {parted[0]->profile, parted[1]->profile},
                           element_name(ours, index),
                           comparison.mismatches,
                           {value_at(ours, index), value_at(theirs, index)},
                           {}};
  for (const Course* course : parted)
    add_reasons(course->profile, course->diagnostics, moment.line, divergence.reasons);
  // An instruction may only pass on bytes that an earlier one left outside its valid region.
  for (std::size_t i = 0; i < parted.size() && divergence.reasons.empty(); ++i) {
    for (const Diagnostic& found : parted[i]->diagnostics) {
      if (found.severity != Severity::note &&
          (found.id == name_of(Id::device_quirk) || found.id == name_of(Id::tile_clobber)))
        divergence.reasons.push_back(
            fmt::format("it may read what line {} left: {} [{}]", found.line, found.message, found.id));
    }
  }
  if (divergence.reasons.empty())
    divergence.reasons.push_back(
        fmt::format("the two run {} in different steps; --log shows them", moment.op));
  return divergence;
}

}  // namespace tilesim::cases
