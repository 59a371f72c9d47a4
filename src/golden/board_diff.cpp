// `diff`: a board's dumps against the goldens.
#include "base/text.hpp"
#include "cases/case_file.hpp"
#include "golden/folder.hpp"
#include "numeric/floats.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::harness {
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

Array read_exactly(const Path& path, std::string_view what, Elem elem, Int count) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored))
    fail_in(path, Id::bad_input, fmt::format("the {} is missing", what));
  Array array = {elem, read_bytes(path)};
  if (const Int size = array.bytes.size(); size == 0 || size != checked_mul_add(count, size_of(elem))) {
    fail_in(path, Id::bad_input,
            fmt::format("the {} {}, but {} elements of {} take {} bytes", what,
                        size == 0 ? "is empty" : "has " + counted(size, "byte"), count, elem,
                        count * size_of(elem)));
  }
  return array;
}

struct Compared {
  Array want;
  Array got;
  Comparison comparison;
};

Compared compare_output(const Path& folder, const Json& output, bool is_probe, const Tolerance& tolerance,
                        Record& record) {
  const Elem elem = elem_in(output, "dtype");
  const Path dump = inside(folder, output.at("dump"));
  const Array want = read_exactly(inside(folder, output.at("golden")), "golden", elem, output.at("count"));
  const Array got = read_exactly(dump, "board's dump", elem, output.at("count"));
  RangeSet undefined;
  for (const Json& bytes : output.at("undefined_bytes")) undefined.assign({bytes.at(0), bytes.at(1)});

  const FloatFormat format = format_of(elem);
  const bool nan_bits_assumed = output.at("nan_bits_assumed") == true && !is_probe;
  std::optional<Bits> other_nan;
  const auto ignores = [&](const Comparison::Difference& difference) {
    if (nan_bits_assumed && difference.want == format.sign() - 1 && format.is_nan(difference.got)) {
      other_nan = difference.got;
      return true;
    }
    Bits defined = ~Bits{0};
    const Int first = difference.index * size_of(elem);
    undefined.visit({first, first + size_of(elem)}, [&](Range part, bool) {
      defined &= ~(low_bits(~Bits{0}, 8 * part.size()) << (8 * (part.begin - first)));
    });
    return ((difference.got ^ difference.want) & defined) == 0;
  };
  RangeSet approximate;
  for (const Json& bytes : output.value("approximate_bytes", Json::array()))
    approximate.assign({bytes.at(0), bytes.at(1)});
  const auto tolerates = [&](const Comparison::Difference& difference) {
    return approximate.touches({difference.index * size_of(elem), (difference.index + 1) * size_of(elem)}) &&
           tolerance.accepts(elem, difference.got, difference.want);
  };
  Comparison& comparison =
      record.outputs.emplace_back(compare(output.at("name"), got, want, ignores, tolerates));
  comparison.approximate = elements_in(approximate.ranges(), size_of(elem));
  const auto add = [&](Diagnostic diagnostic) {
    diagnostic.file = dump.string();
    record.diagnostics.push_back(std::move(diagnostic));
  };
  if (comparison.mismatches > 0) add(mismatch(comparison, output.at("golden")));
  if (other_nan) {
    add(diagnose(Id::assumed_behaviour,
                 fmt::format("only an assumed fact differs in some NaN values, which are ignored: the "
                             "board's NaN bits are {}, not {}",
                             hex_text(elem, *other_nan), hex_text(elem, format.sign() - 1))));
  }
  return {want, got, comparison};
}

void add_explanation(const Path& folder, const Json& entry, const std::vector<Compared>& outputs,
                     Record& record) {
  const Compared& rows = outputs.back();
  const Comparison& first = rows.comparison.mismatches > 0 ? rows.comparison : outputs.front().comparison;
  const Array input = read_exactly(folder / "input.bin", "input", elem_in(entry, "dtype"),
                                   checked_mul_add(entry.at("rows"), entry.at("cols")));
  const Notes notes = explain_reduce(entry, input, rows.want, rows.got,
                                     outputs.size() > 1 ? std::optional(outputs.front().got) : std::nullopt,
                                     first.first[0].index);
  Notes& all = std::ranges::find(record.diagnostics, name_of(Id::mismatch), &Diagnostic::id)->notes;
  all.insert(all.end(), notes.begin(), notes.end());
}

std::string what_the_board_wrote(const Json& entry, const std::vector<Compared>& outputs) {
  constexpr Int shown = 8;
  std::vector<std::string> parts;
  for (const Compared& output : outputs) {
    const Int first = output.comparison.first.empty() ? 0 : output.comparison.first[0].index;
    const Int end =
        std::min({first + shown, output.got.count(), std::max<Int>(first + 1, entry.at("valid_cols"))});
    const auto list = [&](const Array& array) {
      std::vector<std::string> values;
      for (Int i = first; i < end; ++i)
        values.push_back(is_float(array.elem) ? hex_text(array.elem, array.at(i))
                                              : value_text(array.elem, array.at(i)));
      return join(values, " ");
    };
    parts.push_back(fmt::format(
        "{}{} = {}{}", output.comparison.name, first == 0 ? "" : fmt::format(" from column {}", first),
        list(output.got),
        output.comparison.mismatches == 0 ? "" : fmt::format(" (assumed: {})", list(output.want))));
  }
  return join(parts, "; ");
}

/// Suites name their cases alike on every profile, so one profile's folder can land on another's.
void check_profile(const Path& folder, const std::string& profile) {
  for (const CaseRun& run : read_case_file(folder / golden_case_file).runs) {
    if (run.problem || run.spec.target.profile == profile) continue;
    fail_in(run.file, Id::bad_input,
            fmt::format("these goldens were made for the profile {}, but index.json says {}",
                        run.spec.target.profile, profile));
  }
}

void diff_or_throw(const Path& root, const Json& entry, const Tolerance& tolerance, Record& record) {
  record.name = entry.at("dir");
  record.profile = find_profile(entry.at("profile").get<std::string>()).name;
  record.semantics = parse_semantics(entry.at("semantics").get<std::string>());
  const Path folder = inside(root, record.name);
  check_profile(folder, record.profile);
  const bool is_probe = entry.contains("assumption");
  std::vector<Compared> outputs;
  for (const Json& output : entry.at("outputs"))
    outputs.push_back(compare_output(folder, output, is_probe, tolerance, record));
  require(!outputs.empty(), Id::bad_input, "index.json lists no output for this case");
  const bool matches =
      std::ranges::all_of(outputs, [](const Compared& output) { return output.comparison.mismatches == 0; });
  if (is_probe) record.probe = {entry.at("assumption"), matches, what_the_board_wrote(entry, outputs)};
  if (!matches && entry.contains("op")) add_explanation(folder, entry, outputs, record);
}

}  // namespace

Record diff_case(const Path& folder, const Json& entry, const Tolerance& tolerance) {
  Record record;
  record.file = (folder / "index.json").string();
  record.attempt([&] {
    try {
      diff_or_throw(folder, entry, tolerance, record);
    } catch (const Json::exception& error) {
      fail_in(record.file, Id::bad_input, "this case's entry is not as tilesim golden wrote it",
              {error.what()});
    }
  });
  record.status = status_of(record.diagnostics);
  return record;
}

}  // namespace tilesim::harness
