#include "cases/case_file.hpp"

#include <toml++/toml.h>

#include <cmath>
#include <set>

#include "base/text.hpp"
#include "report/report.hpp"

namespace tilesim::cases {
namespace {

Where place_of(const toml::source_region& region) {
  return {static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

/// Runs `work`, and places any error at the node.
template <typename Work>
auto at(const toml::node& node, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    place(error.diagnostic, place_of(node.source()));
    throw;
  }
}

template <typename T>
const auto& typed(const toml::node& node, std::string_view key, std::string_view wanted) {
  const auto* value = node.as<T>();
  if (value == nullptr)
    fail(Id::bad_input, fmt::format("{} must be {}", key, wanted), {}, place_of(node.source()));
  return *value;
}

const std::string& text_of(const toml::node& node, std::string_view key) {
  const std::string& text = typed<std::string>(node, key, "a string").get();
  if (text.empty() || text.find('\0') != std::string::npos)
    fail(Id::bad_input, fmt::format("{} must not be empty or hold a zero byte", key), {},
         place_of(node.source()));
  return text;
}

Int number_of(const toml::node& node, std::string_view key, Int least, Int most) {
  const Int value = typed<std::int64_t>(node, key, "a whole number").get();
  require(value >= least && value <= most, Id::bad_input, "{} must be from {} to {}, not {}", key, least,
          most, value);
  return value;
}

std::vector<std::string> words_of(const toml::node& node, std::string_view key) {
  if (node.is_string()) return {text_of(node, key)};
  std::vector<std::string> words;
  for (const toml::node& item : typed<toml::array>(node, key, "a list of strings"))
    words.push_back(text_of(item, key));
  return words;
}

void check_keys(const toml::table& table, const std::vector<std::string>& known) {
  for (const auto& [key, value] : table) {
    if (std::ranges::count(known, key.str()) == 0)
      fail(Id::bad_input, "unknown key " + quote(key.str()), suggest(key.str(), known),
           place_of(key.source()));
  }
}

std::string element_text(const toml::node& node) {
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  return text_of(node, "a value that is not a number");
}

void read_inline_array(const toml::array& array, data::DataSource& source) {
  std::vector<std::string>& numbers = source.numbers.emplace();
  require(!array.empty(), Id::bad_input, "this array is empty");
  if (const toml::array* first = array[0].as_array()) source.shape = Shape{length(array), length(*first)};
  for (const toml::node& item : array) {
    if (!source.shape) {
      numbers.push_back(element_text(item));
      continue;
    }
    const toml::array& row = typed<toml::array>(item, "each row", "an array");
    at(row, [&] {
      require(length(row) == source.shape->cols, Id::bad_input, "this row has {}, but the first has {}",
              counted(length(row), "value"), source.shape->cols);
    });
    for (const toml::node& element : row) numbers.push_back(element_text(element));
  }
}

/// A name that is there already is replaced.
void read_sources(const toml::node& node, std::string_view key, const Path& file,
                  data::NamedSources& sources) {
  for (const auto& [name, value] : typed<toml::table>(node, key, "a table, as in { src = \"x.npy\" }")) {
    data::DataSource source = {{}, file.parent_path(), {}, {}, file, place_of(value.source())};
    if (const toml::array* array = value.as_array()) {
      at(*array, [&] { read_inline_array(*array, source); });
    } else {
      source.text = element_text(value);
    }
    std::erase_if(sources, [wanted = name.str()](const auto& entry) { return entry.first == wanted; });
    sources.emplace_back(name.str(), std::move(source));
  }
}

Tolerance tolerance_of(const toml::node& node, std::string_view key) {
  const toml::table& table =
      typed<toml::table>(node, key, "a table, as in { rtol = 1e-3, atol = 0, ulp = 1 }");
  check_keys(table, {"rtol", "atol", "ulp"});
  const auto bound = [&](std::string_view name) {
    const std::optional<double> value = table[name].value<double>();
    require(!table.contains(name) || (value >= 0 && std::isfinite(*value)), Id::bad_input,
            "{} must be a number that is not negative", name);
    return value;
  };
  return {bound("rtol"), bound("atol"),
          table.contains("ulp") ? std::optional(number_of(*table.get("ulp"), "ulp", 0, limits::most_steps))
                                : std::nullopt};
}

using Setting = void (*)(const toml::node& node, std::string_view key, CaseRun& run);

Path path_of(const toml::node& node, std::string_view key, const CaseRun& run) {
  return run.file.parent_path() / text_of(node, key);
}

/// The keys that `[case.on.PROFILE]` may override.
const std::map<std::string, Setting>& settings() {
  using Node = const toml::node&;
  using Key = std::string_view;
  static const std::map<std::string, Setting> table = {
      {"trace", [](Node node, Key key, CaseRun& run) { run.spec.trace = path_of(node, key, run); }},
      {"func", [](Node node, Key key, CaseRun& run) { run.spec.function = text_of(node, key); }},
      {"semantics", [](Node node, Key key,
                       CaseRun& run) { run.spec.target.semantics = parse_semantics(text_of(node, key)); }},
      {"sync", [](Node node, Key key, CaseRun& run) { run.spec.run.sync = parse_sync(text_of(node, key)); }},
      {"saturate",
       [](Node node, Key key, CaseRun& run) {
         run.spec.target.saturate = typed<bool>(node, key, "true or false").get();
       }},
      {"bounds",
       [](Node node, Key key, CaseRun& run) {
         run.spec.run.with_bounds = typed<bool>(node, key, "true or false").get();
       }},
      {"blocks",
       [](Node node, Key key, CaseRun& run) {
         run.spec.run.blocks = static_cast<int>(number_of(node, key, 1, limits::blocks));
         run.spec.run.states_blocks = true;
       }},
      {"max_steps",
       [](Node node, Key key, CaseRun& run) {
         run.spec.run.max_steps = number_of(node, key, 1, limits::most_steps);
       }},
      {"ub_fill",
       [](Node node, Key key, CaseRun& run) {
         run.spec.run.ub_fill = static_cast<std::uint8_t>(number_of(node, key, 0, 255));
       }},
      {"ub_in", [](Node node, Key key, CaseRun& run) { run.spec.ub_in = path_of(node, key, run); }},
      {"ub_expect", [](Node node, Key key, CaseRun& run) { run.spec.ub_golden = path_of(node, key, run); }},
      {"in", [](Node node, Key key, CaseRun& run) { read_sources(node, key, run.file, run.spec.inputs); }},
      {"buffers",
       [](Node node, Key key, CaseRun& run) { read_sources(node, key, run.file, run.spec.inputs); }},
      {"expect",
       [](Node node, Key key, CaseRun& run) { read_sources(node, key, run.file, run.spec.goldens); }},
      {"tolerance", [](Node node, Key key, CaseRun& run) { run.spec.tolerance = tolerance_of(node, key); }},
      {"origin",
       [](Node node, Key key, CaseRun& run) {
         run.is_from_simulator =
             parse_choice(key, text_of(node, key), {"simulator", "derived", "hardware"}) == 0;
       }},
      {"made_for",
       [](Node node, Key key, CaseRun& run) {
         const std::string_view made_for = find_profile(text_of(node, key)).name;
         require(made_for == run.spec.target.profile, Id::bad_input,
                 "these goldens were made for the profile {}, not for {}", made_for, run.spec.target.profile);
       }},
      {"diagnostics",
       [](Node node, Key key, CaseRun& run) {
         run.diagnostics = words_of(node, key);
         for (std::string& id : run.diagnostics)
           id = id_names()[parse_choice("a diagnostic id", id, id_names())];
       }},
  };
  return table;
}

/// The table may have the settings that are not among `refused`, and `other_keys`.
void apply_settings(const toml::table& table, std::vector<std::string> other_keys, std::string_view refused,
                    std::string_view reason, CaseRun& run) {
  for (const std::string& key : split(refused, ' ')) {
    if (table.contains(key))
      fail(Id::bad_input, fmt::format("the key {} {}", key, reason), {},
           place_of(table.find(key)->first.source()));
  }
  for (const auto& [key, setting] : settings()) {
    if (std::ranges::count(split(refused, ' '), key) == 0) other_keys.push_back(key);
  }
  check_keys(table, other_keys);
  for (const auto& entry : settings()) {
    if (const toml::node* node = table.get(entry.first))
      at(*node, [&] { entry.second(*node, entry.first, run); });
  }
}

/// Visits the tables under `on`, each with the position of its profile.
void for_each_override(const toml::table& table, const std::vector<std::string>& profiles,
                       const std::function<void(const toml::table&, std::size_t)>& visit) {
  if (!table.contains("on")) return;
  for (const auto& [name, overrides] : typed<toml::table>(*table.get("on"), "on", "a table of profiles")) {
    at(overrides, [&, key = name.str(), &node = overrides] {
      const auto profile = std::ranges::find(profiles, find_profile(key).name);
      require(profile != profiles.end(), Id::bad_input,
              "this overrides {}, which is not among the case's profiles", key);
      visit(typed<toml::table>(node, key, "a table"), static_cast<std::size_t>(profile - profiles.begin()));
    });
  }
}

/// The case's own settings are the defaults of its steps.
void read_steps(const toml::node& node, const std::vector<std::string>& profiles, CaseRun& run) {
  constexpr std::string_view refused =
      "buffers expect tolerance bounds origin made_for diagnostics semantics saturate ub_expect";
  constexpr std::string_view reason =
      "belongs to the whole case, so it must stand above the first [[case.step]]";
  std::vector<std::string> buffers;
  for (const auto& [name, source] : run.spec.inputs) buffers.push_back(name);
  const auto require_buffer = [&](const std::string& name, Where where) {
    if (std::ranges::count(buffers, name) == 0)
      fail(Id::bad_input, "this case has no buffer " + quote(name),
           buffers.empty() ? Notes{R"(list them as in buffers = { x = "x.npy" })"} : suggest(name, buffers),
           where);
  };
  CaseRun blank = run;
  blank.spec.inputs = blank.spec.goldens = {};
  std::set<std::string> used;
  for (const toml::node& entry : typed<toml::array>(node, "step", "written [[case.step]]")) {
    CaseRun step = blank;
    const toml::table& table = typed<toml::table>(entry, "step", "written [[case.step]]");
    apply_settings(table, {"on"}, refused, reason, step);
    for_each_override(table, profiles, [&](const toml::table& own, std::size_t profile) {
      if (profiles[profile] == run.spec.target.profile) apply_settings(own, {}, refused, reason, step);
    });
    if (step.spec.trace.empty())
      fail(Id::bad_input, "this step lacks the key trace", {}, place_of(entry.source()));
    for (const auto& [argument, source] : step.spec.inputs) {
      if (source.text.starts_with('@'))
        require_buffer(*used.insert(source.text.substr(1)).first, source.where);
      if (std::ranges::count(buffers, source.text) > 0)
        fail(Id::bad_input, fmt::format("a step names a buffer as \"@{}\"", source.text), {}, source.where);
    }
    run.spec.steps.push_back(std::move(step.spec));
  }
  for (auto& [name, source] : run.spec.goldens)
    require_buffer(name.erase(0, name.starts_with('@') ? 1 : 0), source.where);
  for (const auto& [name, source] : run.spec.inputs) {
    if (!used.contains(name))
      fail(Id::bad_input, fmt::format("no step uses the buffer {}", quote(name)),
           {fmt::format("bind it to an argument as \"@{}\", or remove it", name)}, source.where);
  }
}

std::vector<std::string> profiles_of(const toml::table& table) {
  const toml::node* node = table.get("profiles");
  require(node != nullptr, Id::bad_input, "this case lacks the key profiles");
  return at(*node, [&] {
    std::vector<std::string> names = parse_profiles(words_of(*node, "profiles"));
    require(!names.empty(), Id::bad_input, "this case lists no profile");
    return names;
  });
}

std::vector<CaseRun> runs_of_case(const toml::table& table, const CaseRun& blank) {
  const toml::node* const steps = table.get("step");
  const std::string_view refused = steps != nullptr ? "trace func in ub_in ub_expect" : "buffers";
  const std::string_view reason =
      steps != nullptr
          ? "does not apply to a whole chain; its steps have traces and inputs, and its expect names buffers"
          : "needs steps, written [[case.step]]";
  std::vector<CaseRun> runs;
  const std::vector<std::string> profiles = profiles_of(table);
  for (const std::string& profile : profiles) {
    runs.push_back(blank);
    runs.back().spec.target.profile = profile;
    runs.back().spec.is_of_a_case = true;
    runs.back().spec.has_own_inputs =
        blank.file.filename() == golden_case_file || blank.file.filename() == recorded_case_file;
    apply_settings(table, {"name", "profiles", "on", "step"}, refused, reason, runs.back());
  }
  for_each_override(table, profiles, [&](const toml::table& own, std::size_t profile) {
    apply_settings(own, {}, refused, reason, runs[profile]);
  });
  for (CaseRun& run : runs) {
    if (steps != nullptr) read_steps(*steps, profiles, run);
    require(!run.spec.trace.empty() || !run.spec.steps.empty(), Id::bad_input,
            "this case lacks the key trace");
    require(!run.spec.goldens.empty() || !run.spec.ub_golden.empty() || !run.diagnostics.empty(),
            Id::bad_input, "this case expects nothing on {}; give it expect, ub_expect or diagnostics",
            run.spec.target.profile);
  }
  const auto ends_the_run = [](const std::string& id) {
    return id == name_of(Id::sync_deadlock) || status_of(Diagnostic{id}) == Status::invalid;
  };
  const auto never_compares = [&](const CaseRun& run) {
    return (!run.spec.goldens.empty() || !run.spec.ub_golden.empty()) &&
           std::ranges::any_of(run.diagnostics, ends_the_run);
  };
  require(!std::ranges::all_of(runs, never_compares), Id::bad_input,
          "this case's expect is never compared, because a diagnostic that it lists ends the run");
  return runs;
}

/// The parser drops the sign of `-nan`. Its columns count characters, so `lines` keeps those that were
/// decoded.
void restore_nan_signs(toml::node& node, const Source& source, std::map<int, std::u32string>& lines) {
  if (toml::table* table = node.as_table()) {
    for (auto&& [key, value] : *table) restore_nan_signs(value, source, lines);
  } else if (toml::array* array = node.as_array()) {
    for (toml::node& item : *array) restore_nan_signs(item, source, lines);
  } else if (auto* real = node.as_floating_point(); real != nullptr && std::isnan(real->get())) {
    const auto [line, column, file] = place_of(node.source());
    if (!lines.contains(line)) lines[line] = report::recoded<char32_t>(source.line(line));
    if (lines[line][column - 1] == '-') real->get() = -std::abs(real->get());
  }
}

toml::table parse_toml(const Source& source) {
  // The parser limits nested values, but not dotted keys.
  Int dots = 0;
  for (const char c : source.text()) {
    dots = c == '\n' || c == ',' || c == '=' || c == '#' || c == '/' ? 0 : dots + (c == '.' ? 1 : 0);
    require(dots <= 4 * Int{limits::nesting}, Id::limit, "a key passes the nesting limit of {}",
            4 * limits::nesting);
  }
  try {
    toml::table root = toml::parse(source.text());
    std::map<int, std::u32string> lines;
    restore_nan_signs(root, source, lines);
    return root;
  } catch (const toml::parse_error& error) {
    fail(Id::bad_input, fmt::format("this is not valid TOML: {}", error.description()), {},
         place_of(error.source()));
  }
}

const toml::array& cases_of(const toml::table& root) {
  const toml::node* format = root.get("format");
  if (format != nullptr && format->value<Int>() != 1)
    fail(Id::bad_input, "this release reads only format = 1", {}, place_of(format->source()));
  check_keys(root, {"format", "case"});
  require(format != nullptr, Id::bad_input, "this file must start with format = 1");
  require(root.contains("case"), Id::bad_input, "this file has no [[case]]");
  const toml::array& cases = typed<toml::array>(*root.get("case"), "case", "written [[case]]");
  require(!cases.empty(), Id::bad_input, "this file has no [[case]]");
  return cases;
}

/// Runs `work`, and makes an error the problem of `run`.
template <typename Work>
void attempt(CaseRun& run, std::vector<CaseRun>& runs, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    run.problem = error.diagnostic;
    runs.push_back(run);
  }
}

}  // namespace

CaseFile read_case_file(const Path& path) {
  CaseFile file;
  CaseRun whole_file;
  whole_file.name = path.filename().string();
  whole_file.file = path;
  attempt(whole_file, file.runs, [&] {
    file.text = data::read_text(path);
    const Source source(path.string(), file.text);
    const toml::table root = source.locating([&] { return parse_toml(source); });
    std::set<std::string> names;
    for (const toml::node& node : *source.locating([&] { return &cases_of(root); })) {
      CaseRun blank = whole_file;
      blank.where = place_of(node.source());
      const auto read_case = [&] {
        const toml::table& table = typed<toml::table>(node, "case", "written [[case]]");
        require(table.contains("name"), Id::bad_input, "this case lacks the key name");
        blank.name = text_of(*table.get("name"), "name");
        require(names.insert(blank.name).second, Id::bad_input, "this file has two cases named {}",
                quote(blank.name));
        std::ranges::move(runs_of_case(table, blank), std::back_inserter(file.runs));
      };
      attempt(blank, file.runs, [&] { source.locating([&] { at(node, read_case); }); });
    }
  });
  return file;
}

}  // namespace tilesim::cases
