#include "cxx/runtime/settings.hpp"

#include "base/text.hpp"
#include "console/options.hpp"

namespace tilesim::runtime {
namespace {

SourceLine parse_line(std::string_view flag, std::string_view text) {
  const std::size_t number = text.rfind(':') + 1;
  const Int line = parse_integer(trim(text.substr(number))).value_or(0);
  if (line < 1 || line > limits::preprocessed_bytes)
    fail(Id::bad_input, fmt::format("--{} takes LINE or FILE:LINE, not {}", flag, quote(text)),
         {"C++ does not tell tilesim the names of its variables"});
  return {data::Path(text.substr(0, std::max<std::size_t>(number, 1) - 1)).lexically_normal().string(),
          static_cast<int>(line)};
}

void parse_inspection(const console::Options& options, Settings& settings) {
  for (const std::string& line : options.all("watch")) settings.watch.push_back(parse_line("watch", line));
  if (lower_case(options.text("stop-at")) == "nan") {
    settings.stop_at_nan = true;
  } else if (options.has("stop-at")) {
    settings.stop_at = parse_line("stop-at", options.text("stop-at"));
  }
  for (const auto& [name, value] : options.bindings("when")) {
    if (name == "core") {
      settings.cores.insert(parse_seat(value.text));
      continue;
    }
    const std::optional<Int> block = parse_integer(value.text);
    require(name == "block" && block, Id::bad_input, "for C++, --when takes only block=NUMBER and core=NAME");
    settings.blocks.insert(*block);
  }
}

}  // namespace

bool SourceLine::is(Where where) const {
  return where.line == line && (file.empty() || where.file == file || where.file.ends_with("/" + file) ||
                                file.ends_with(fmt::format("/{}", where.file)));
}

std::vector<std::string> option_words(const std::string& text) {
  require(length(text) <= limits::options_bytes, Id::limit, "its {} bytes pass the limit of {}", text.size(),
          limits::options_bytes);
  try {
    return boost::program_options::split_unix(text, " \t\r\n");
  } catch (const std::runtime_error& error) {
    fail(Id::bad_input, fmt::format("a backslash is misplaced: {}", error.what()));
  }
}

Settings parse_settings(const std::vector<std::string>& words, Settings settings, const data::Path& folder) {
  console::Flags flags;
  flags.target("");
  for (const char* name : {"strict", "log", "map"}) flags.toggle(name, "");
  for (const char* name : {"json", "record", "timeline", "max-steps", "stop-at"}) flags.value(name, "", "");
  for (const char* name : {"watch", "when"}) flags.repeated(name, "", "");
  const console::Options options(flags, words);
  static_cast<void>(options.operands({}, 0, 0));
  const std::vector<std::string> profiles = options.profiles();
  require(profiles.size() <= 1, Id::bad_input,
          "a program runs on one profile at a time; start it once for each");
  if (!profiles.empty()) settings.target.profile = profiles[0];
  if (options.has("semantics")) settings.target.semantics = cases::parse_semantics(options.text("semantics"));
  settings.target.saturate |= options.has("saturate");
  settings.strict |= options.has("strict");
  settings.log |= options.has("log");
  settings.map |= options.has("map");
  if (options.has("record")) settings.record = data::identity_of(folder / options.text("record"));
  if (options.has("timeline")) settings.timeline = folder / options.text("timeline");
  settings.max_steps = options.number("max-steps", 1, limits::most_steps, settings.max_steps);
  parse_inspection(options, settings);
  return settings;
}

}  // namespace tilesim::runtime
