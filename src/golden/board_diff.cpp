#include "golden/board_diff.hpp"

#include <cmath>

#include "base/text.hpp"
#include "cases/case_file.hpp"
#include "golden/cube/readings.hpp"
#include "numeric/floats.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::golden {
namespace {

Elem elem_in(const Json& object, const std::string& key) {
  const std::optional<Elem> elem = find_elem(object.at(key).get<std::string>());
  if (!elem) fail(Id::bad_input, fmt::format("index.json has the unknown {} {}", key, object.at(key).dump()));
  return *elem;
}

/// A name from index.json, which must not lead out of the folder.
Path inside(const Path& folder, const std::string& name) {
  require(!name.empty() && name != ".." && name.find('/') == std::string::npos, Id::bad_input,
          "index.json names {}, which is not a plain file name", quote(name));
  return folder / name;
}

/// A file of `least` elements or more may leave out the rest, which count as zeros.
Array read_exactly(const Path& path, std::string_view what, Elem elem, Int count, Int least = dynamic) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored))
    data::fail_in(path, Id::bad_input, fmt::format("the {} is missing", what));
  Array array = {elem, data::read_bytes(path)};
  if (least > 0 && array.bytes.size() % size_of(elem) == 0 && array.count() >= least &&
      array.count() < count) {
    Array whole = Array::zeros(elem, count);
    std::ranges::copy(array.bytes.view(), whole.bytes.data());
    return whole;
  }
  if (const Int size = array.bytes.size(); size == 0 || size != checked_mul_add(count, size_of(elem))) {
    data::fail_in(path, Id::bad_input,
                  fmt::format("the {} {}, but {} elements of {} take {} bytes", what,
                              size == 0 ? "is empty" : "has " + counted(size, "byte"), count, elem,
                              count * size_of(elem)));
  }
  return array;
}

RangeSet ranges_in(const Json& list) {
  RangeSet ranges;
  for (const Json& bytes : list) ranges.assign({bytes.at(0), bytes.at(1)});
  return ranges;
}

bool is_within(const Bound& bound, Elem elem, Bits got, Bits want) {
  const FloatFormat format = format_of(elem);
  if (!is_float(elem) || format.is_nan(got) || format.is_nan(want)) return false;
  const auto key = [&](Bits x) {
    const auto skipped = static_cast<Int>(
        bound.skips_subnormals ? std::min(format.magnitude(x), format.smallest_normal() - 1) : 0);
    return format.key(x) + (format.is_negative(x) ? skipped : -skipped);
  };
  const double wanted = to_double(format, want);
  return (std::abs(key(got) - key(want)) <= bound.steps &&
          !(bound.skips_subnormals && format.is_subnormal(got))) ||
         (format.is_finite(want) &&
          std::abs(to_double(format, got) - wanted) < bound.relative * std::abs(wanted));
}

/// A model's answer for one output, with the ways in which a sound board may differ from it.
struct Answer {
  Array want;
  RangeSet undefined;
  RangeSet approximate;
  std::optional<Bound> bound;
  bool nan_bits_assumed = false;
  std::optional<Bounds> bounds = {};

  [[nodiscard]] bool is_other_nan(const Comparison::Difference& difference) const {
    const FloatFormat format = format_of(want.elem);
    return nan_bits_assumed && difference.want == format.sign() - 1 && format.is_nan(difference.got);
  }

  /// Calls `on_mismatch` for each difference that counts.
  Comparison compare_with(const std::string& name, const Array& got, const Tolerance& tolerance,
                          const std::function<void(const Comparison::Difference&)>& on_mismatch = {}) const {
    const Int size = size_of(want.elem);
    const auto ignores = [&](const Comparison::Difference& difference) {
      Bits defined = ~Bits{0};
      const Int first = difference.index * size;
      undefined.visit({first, first + size}, [&](Range part, bool) {
        defined &= ~(low_bits(~Bits{0}, 8 * part.size()) << (8 * (part.begin - first)));
      });
      return is_other_nan(difference) || ((difference.got ^ difference.want) & defined) == 0;
    };
    const auto tolerates = [&](const Comparison::Difference& difference) {
      return approximate.touches({difference.index * size, (difference.index + 1) * size}) &&
             ((bound && is_within(*bound, want.elem, difference.got, difference.want)) ||
              accepts(tolerance, want.elem, difference.got, difference.want));
    };
    Comparison comparison = compare(name, got, want, ignores, tolerates,
                                    {bounds ? &*bounds : nullptr, false, is_given(tolerance)}, on_mismatch);
    comparison.approximate = elements_in(approximate.ranges(), size);
    return comparison;
  }
};

struct Compared {
  Answer golden;
  Array got;
  Comparison comparison;
};

class CaseDiff {
 public:
  CaseDiff(const Path& root, const Json& entry, const Tolerance& tolerance, Verdict& verdict)
      : entry_(entry), tolerance_(tolerance), verdict_(verdict), record_(verdict.record) {
    record_.name = entry.at("dir");
    record_.profile = find_profile(entry.at("profile").get<std::string>()).name;
    record_.semantics = cases::parse_semantics(entry.at("semantics").get<std::string>());
    folder_ = inside(root, record_.name);
  }

  void run() {
    const cases::CaseFile file = cases::read_case_file(folder_ / cases::golden_case_file);
    for (const cases::CaseRun& run : file.runs) {
      // Suites name their cases alike on every profile, so one profile's folder can land on another's.
      if (!run.problem && run.spec.target.profile != record_.profile)
        data::fail_in(run.file, Id::bad_input,
                      fmt::format("these goldens were made for the profile {}, but index.json says {}",
                                  run.spec.target.profile, record_.profile));
    }
    for (const Json& output : entry_.at("outputs")) compare_output(output);
    require(!outputs_.empty(), Id::bad_input, "index.json lists no output for this case");
    const bool matches = verdict_.symptoms.count == 0;
    if (is_probe()) judge_probe(matches);
    if (matches) return;
    if (file.runs.size() == 1 && !file.runs[0].problem) try_other_models(file.runs[0].spec);
    Notes notes = is_column_arg() ? explain_columns() : Notes{};
    notes.push_back(verdict_.alike.empty() ? "the dump is not the answer of any other model"
                                           : "the dump equals the answer of " + join(verdict_.alike));
    Notes& all = std::ranges::find(record_.diagnostics, name_of(Id::mismatch), &Diagnostic::id)->notes;
    all.insert(all.end(), notes.begin(), notes.end());
  }

 private:
  [[nodiscard]] bool is_probe() const { return entry_.contains("assumption"); }
  [[nodiscard]] bool is_column_arg() const { return entry_.contains("dst_cols"); }

  void judge_probe(bool matches) {
    const Reading reading = !entry_.contains("reading")
                                ? Reading{what_the_board_wrote()}
                                : read_probe(entry_["reading"].get<std::string>(), outputs_[0].got,
                                             outputs_[0].golden.want, entry_["outputs"][0].at("cols"));
    record_.probe = {entry_.at("assumption"), matches && !reading.refutes, reading.text};
    if (reading.refutes)
      record_.diagnostics.push_back(
          diagnose(Id::assumed_behaviour,
                   "the board keeps bytes that tilesim takes for undefined, which harms no kernel"));
  }

  [[nodiscard]] Bounds read_bounds(const Json& files, const Array& want) const {
    const auto read = [&](const char* key) {
      return read_exactly(inside(folder_, files.at(key)), fmt::format("file of the {} bounds", key),
                          want.elem, want.count())
          .bytes;
    };
    const auto both = std::make_shared<std::array<Blob, 2>>(std::array{read("low"), read("high")});
    Bounds bounds = {(*both)[0].view(), (*both)[1].view(), both, files.at("assumptions")};
    // Bounds that belong to another golden would pass a wrong board.
    const Ends ends(want.elem, bounds);
    for (Int i = 0; i < want.count(); ++i) {
      if (!ends.holds(i, want.at(i)) && !ends.is_unbounded(i))
        data::fail_in(folder_ / files.at("low").get<std::string>(), Id::bad_input,
                      fmt::format("element {} of the golden does not lie between this file and {}, so they "
                                  "were not written for it",
                                  i, files.at("high").get<std::string>()),
                      {"write the case again with golden --force"});
    }
    return bounds;
  }

  void compare_output(const Json& output) {
    const Elem elem = elem_in(output, "dtype");
    const Path dump = inside(folder_, output.at("dump"));
    Answer golden = {read_exactly(inside(folder_, output.at("golden")), "golden", elem, output.at("count")),
                     ranges_in(output.at("undefined_bytes")),
                     ranges_in(output.value("approximate_bytes", Json::array())),
                     {},
                     output.at("nan_bits_assumed") == true && (!is_probe() || output.contains("bound"))};
    if (output.contains("bound"))
      golden.bound = {output["bound"].at("steps"), output["bound"].at("relative"),
                      output["bound"].at("skips_subnormals")};
    if (output.contains("bounds")) golden.bounds = read_bounds(output["bounds"], golden.want);
    // The vendor's host code writes only the datablocks that hold valid columns.
    const Array got = read_exactly(dump, "board's dump", elem, output.at("count"),
                                   is_column_arg() ? entry_.at("valid_cols").get<Int>() : dynamic);
    const Int cols = std::max<Int>(output.value("cols", got.count()), 1);
    const Int last_row = entry_.value("valid_rows", Int{0}) - 1;
    Symptoms own = {.lanes = find_profile(record_.profile).register_bytes / size_of(elem)};
    Comparison& comparison = record_.outputs.emplace_back(
        golden.compare_with(output.at("name"), got, tolerance_,
                            [&](const auto& difference) { own.add(difference, cols, last_row); }));
    comparison.cols = cols < got.count() && cols > 1 ? cols : 0;
    verdict_.symptoms.add(own);

    const auto add = [&](Diagnostic diagnostic) {
      diagnostic.file = dump.string();
      record_.diagnostics.push_back(std::move(diagnostic));
    };
    if (comparison.mismatches > 0) add(mismatch(comparison, output.at("golden")));
    if (comparison.unjudged > 0) add(unjudged(comparison, output.at("golden")));
    for (Int i = 0; i < got.count() && comparison.ignored > 0; ++i) {
      if (got.at(i) == golden.want.at(i) || !golden.is_other_nan({i, got.at(i), golden.want.at(i)})) continue;
      add(diagnose(Id::assumed_behaviour,
                   fmt::format("only an assumed fact differs in some NaN values, which are ignored: the "
                               "board's NaN bits are {}, not {}",
                               hex_text(elem, got.at(i)), hex_text(elem, golden.want.at(i)))));
      break;
    }
    outputs_.push_back({std::move(golden), got, comparison});
  }

  /// Runs the case's own kernel, with its addresses, on each.
  void try_other_models(cases::RunSpec spec) {
    const Target own = spec.target;
    std::vector<std::pair<std::string, Target>> models;
    for (const std::string& profile : profile_names()) {
      if (profile != own.profile) models.push_back({profile, {profile, Semantics::device, own.saturate}});
    }
    models.push_back({fmt::format("{} {} --saturate", own.profile, own.saturate ? "without" : "with"),
                      {own.profile, Semantics::device, !own.saturate}});
    const Semantics other = own.semantics == Semantics::device ? Semantics::manual : Semantics::device;
    models.push_back({fmt::format("{} with --semantics {}", own.profile, tilesim::name_of(other)),
                      {own.profile, other, own.saturate}});
    spec.goldens.clear();
    spec.run.with_bounds = std::ranges::any_of(
        outputs_, [](const Compared& output) { return output.golden.bounds.has_value(); });
    for (const Compared& output : outputs_) spec.run.outputs.push_back(output.comparison.name);
    // A folder may have travelled without its kernel.
    Record().attempt([&] {
      const Trace trace = cases::load_trace(spec.trace);
      for (const auto& [name, target] : models) {
        spec.target = target;
        const Result result = replay(trace, spec).result;
        if (!result.finished) verdict_.refusing.push_back(name);
        if (result.finished && gives_the_dumps(result)) verdict_.alike.push_back(name);
      }
    });
  }

  [[nodiscard]] bool gives_the_dumps(const Result& result) const {
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const Output& output = result.outputs[i];
      const Array& got = outputs_[i].got;
      const Array given = array_of(output);
      if (given.elem != got.elem || given.count() > got.count()) return false;
      Answer answer = {
          Array::zeros(got.elem, got.count()), {}, {}, output.bound, is_float(got.elem) && !is_probe()};
      std::ranges::copy(given.bytes.view(), answer.want.bytes.data());
      if (given.count() == got.count()) answer.bounds = output.bounds;
      for (const Range bytes : output.undefined) answer.undefined.assign(bytes);
      for (const Range bytes : output.approximate) answer.approximate.assign(bytes);
      // A model that writes nothing would agree with any dump.
      if (answer.undefined.covers({0, given.bytes.size()}) &&
          !std::ranges::equal(given.bytes.view(), got.bytes.view()))
        return false;
      const Comparison comparison = answer.compare_with({}, got, tolerance_);
      if (comparison.mismatches + comparison.unjudged > 0) return false;
    }
    return true;
  }

  Notes explain_columns() {
    const Compared& rows = outputs_.back();
    const Comparison& first = rows.comparison.mismatches > 0 ? rows.comparison : outputs_.front().comparison;
    const Array input = read_exactly(folder_ / "input.bin", "input", elem_in(entry_, "dtype"),
                                     checked_mul_add(entry_.at("rows"), entry_.at("cols")));
    if (equals_numpy(entry_, input, rows.got,
                     outputs_.size() > 1 ? std::optional(outputs_.front().got) : std::nullopt) &&
        first.first[0].index < entry_.at("valid_cols"))
      verdict_.alike.insert(verdict_.alike.begin(), "numpy");
    return {explain_column(entry_, input, rows.golden.want, rows.got, first.first[0].index)};
  }

  [[nodiscard]] std::string what_the_board_wrote() const {
    constexpr Int shown = 8;
    std::vector<std::string> parts;
    for (const auto& [golden, got, comparison] : outputs_) {
      if (comparison.approximate > shown) {
        parts.push_back(fmt::format("an error of at most {}, in {} of {}", counted(comparison.max_ulp, "ulp"),
                                    comparison.tolerated + comparison.mismatches,
                                    counted(comparison.compared, "result")));
        continue;
      }
      const Int first = comparison.first.empty() ? 0 : comparison.first[0].index;
      const Int end =
          std::min({first + shown, got.count(),
                    std::max<Int>(first + 1,
                                  entry_.at(entry_.contains("valid_width") ? "valid_width" : "valid_cols"))});
      const auto list = [&](const Array& array) {
        std::vector<std::string> values;
        for (Int i = first; i < end; ++i)
          values.push_back(is_float(array.elem) ? hex_text(array.elem, array.at(i))
                                                : value_text(array.elem, array.at(i)));
        return join(values, " ");
      };
      parts.push_back(fmt::format(
          "{}{} = {}{}", comparison.name, first == 0 ? "" : fmt::format(" from column {}", first), list(got),
          comparison.mismatches == 0 ? "" : fmt::format(" (assumed: {})", list(golden.want))));
    }
    return join(parts, "; ");
  }

  const Json& entry_;
  const Tolerance& tolerance_;
  Verdict& verdict_;
  Record& record_;
  Path folder_;
  std::vector<Compared> outputs_;
};

}  // namespace

Verdict diff_case(const Path& folder, const Json& entry, const Tolerance& tolerance) {
  Verdict verdict;
  Record& record = verdict.record;
  record.file = (folder / "index.json").string();
  record.attempt([&] {
    try {
      CaseDiff(folder, entry, tolerance, verdict).run();
    } catch (const Json::exception& error) {
      data::fail_in(record.file, Id::bad_input, "this case's entry is not as tilesim golden wrote it",
                    {error.what()});
    }
  });
  record.status = status_of(record.diagnostics);
  return verdict;
}

}  // namespace tilesim::golden
