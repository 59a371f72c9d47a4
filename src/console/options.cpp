#include <charconv>
#include <cmath>
#include <thread>

#include "base/text.hpp"
#include "console/options.hpp"

namespace tilesim::console {

namespace po = boost::program_options;

void Flags::toggle(const char* name, const char* help) { description.add_options()(name, help); }

void Flags::value(const char* name, const char* placeholder, const char* help) {
  description.add_options()(name, po::value<std::string>()->value_name(placeholder), help);
}

void Flags::repeated(const char* name, const char* placeholder, const char* help) {
  description.add_options()(name, po::value<std::vector<std::string>>()->value_name(placeholder), help);
}

void Flags::target(const char* profile_help) {
  value("profile", "P", profile_help);
  value("semantics", "WHICH", "device (the default: the vendor's kernel, bit for bit) or manual");
  toggle("saturate", "the saturating mode: f16 results, and on a2a3 integer adds too");
}

void Flags::launch() {
  value("func", "NAME", "the function to run, if the trace has several");
  repeated("in", "NAME=SOURCE",
           "bind an argument or fill a tile: a .bin, .npy, .csv or .txt file, a number, block:idx, "
           "block:num, block:sub "
           "or gen:KIND[:SEED]; the name * generates all that is left");
  value("blocks", "N", "run N blocks, each with its own UB (default 1)");
  value("sync", "MODE",
        "manual checks synchronisation, auto does not (default: manual if there is a sync op)");
  value("ub-fill", "BYTE", "what unwritten UB holds (default 0xCD)");
  value("max-steps", "N", "stop a runaway loop after N steps (default 100000000)");
}

void Flags::tolerance() {
  value("rtol", "X", "accept a float within atol + rtol * |golden|");
  value("atol", "X", "see --rtol");
  value("ulp", "N", "accept a float within N ulps of the golden");
}

void Flags::report_forms() {
  value("junit", "FILE", "write the report as JUnit XML");
  value("html", "FILE", "write the report as one HTML page");
}

po::parsed_options parse_words(const po::options_description& flags, const std::vector<std::string>& words,
                               bool allows_unknown) {
  // An abbreviation that works today would break when a flag is added.
  constexpr int flag_style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  // Boost takes a time that grows with the square of the words, so it gets them a flag at a time.
  po::parsed_options parsed(&flags, po::command_line_style::allow_long);
  const auto operands_only = std::ranges::find(words, "--");
  int position = 0;
  for (auto first = words.begin(), end = first; first != words.end(); first = end) {
    end = std::adjacent_find(first, words.end(), [](const std::string& word, const std::string& next) {
      return !word.starts_with('-') && next.starts_with("--");
    });
    end = end >= operands_only ? words.end() : end + 1;
    po::command_line_parser parser(std::vector(first, end));
    if (allows_unknown) parser.allow_unregistered();
    for (po::option& option : parser.options(flags).style(flag_style).run().options) {
      if (option.position_key >= 0) option.position_key = position++;
      parsed.options.push_back(std::move(option));
    }
  }
  return parsed;
}

Options::Options(const Flags& flags, const std::vector<std::string>& words) {
  try {
    const po::parsed_options parsed = parse_words(flags.description, words);
    po::store(parsed, values_);
    operands_ = po::collect_unrecognized(parsed.options, po::include_positional);
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known;
    for (const auto& option : flags.description.options()) known.push_back("--" + option->long_name());
    const std::string word = error.get_option_name().substr(0, error.get_option_name().find('='));
    fail(Id::bad_input, "unknown flag " + quote(word), suggest(word, known));
  } catch (const po::error_with_option_name& error) {
    // Boost expands `%name%` in its message, without end if the flag holds that name.
    const bool is_template = error.get_option_name().find('%') != std::string::npos;
    fail(Id::bad_input, is_template ? "unknown flag " + quote(error.get_option_name()) : error.what());
  } catch (const po::error& error) {
    fail(Id::bad_input, error.what());
  }
}

std::string Options::text(const std::string& flag, const std::string& fallback) const {
  if (!has(flag)) return fallback;
  const auto& value = values_[flag].as<std::string>();
  require(!value.empty(), Id::bad_input, "--{} must not be empty", flag);
  return value;
}

std::vector<std::string> Options::all(const std::string& flag) const {
  return has(flag) ? values_[flag].as<std::vector<std::string>>() : std::vector<std::string>{};
}

std::vector<std::string> Options::list(const std::string& flag, const std::string& fallback) const {
  const std::string written = text(flag, fallback);
  return written.empty() ? std::vector<std::string>{} : split(written, ',');
}

Int Options::number(const std::string& flag, Int least, Int most, Int fallback) const {
  const Int value = has(flag) ? parse_integer(trim(text(flag))).value_or(least - 1) : fallback;
  require(value >= least && value <= most, Id::bad_input, "--{} must be a whole number from {} to {}, not {}",
          flag, least, most, quote(text(flag)));
  return value;
}

data::NamedSources Options::bindings(const std::string& flag) const {
  data::NamedSources sources;
  for (const std::string& binding : all(flag)) {
    const std::size_t equals = binding.find('=');
    require(equals != std::string::npos && equals > 0 && equals + 1 < binding.size(), Id::bad_input,
            "--{} takes NAME=VALUE, not {}", flag, quote(binding));
    sources.push_back({binding.substr(0, equals), {binding.substr(equals + 1)}});
  }
  return sources;
}

std::vector<Path> Options::operands(std::string_view what, std::size_t least, std::size_t most) const {
  require(operands_.size() >= least, Id::bad_input, "{} is missing; --help shows an example", what);
  if (operands_.size() > most) fail(Id::bad_input, "unexpected word " + quote(operands_[most]));
  return {operands_.begin(), operands_.end()};
}

std::vector<std::string> Options::profiles() const { return cases::parse_profiles(list("profile")); }

Int Options::jobs() const {
  return number("jobs", 1, limits::jobs,
                std::clamp<Int>(std::thread::hardware_concurrency(), 1, limits::jobs));
}

Tolerance Options::tolerance() const {
  const auto bound = [&](const std::string& flag) -> std::optional<double> {
    if (!has(flag)) return std::nullopt;
    const std::string written(trim(text(flag)));
    double value = -1;
    const auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), value);
    require(end == written.data() + written.size() && value >= 0 && std::isfinite(value), Id::bad_input,
            "--{} must be a number that is not negative, not {}", flag, quote(written));
    return value;
  };
  return {bound("rtol"), bound("atol"),
          has("ulp") ? std::optional(number("ulp", 0, limits::most_steps, 0)) : std::nullopt};
}

cases::RunSpec Options::run_spec(const Path& trace) const {
  cases::RunSpec spec;
  spec.trace = trace;
  spec.function = text("func");
  spec.target = {{}, cases::parse_semantics(text("semantics", "device")), has("saturate")};
  spec.inputs = bindings("in");
  const Int blocks = number("blocks", 1, limits::most_steps, 1);
  require(blocks <= limits::blocks, Id::limit, "{} blocks pass the limit of {}", blocks, limits::blocks);
  spec.run.blocks = static_cast<int>(blocks);
  spec.run.states_blocks = has("blocks");
  spec.run.max_steps = number("max-steps", 1, limits::most_steps, limits::default_steps);
  if (has("sync")) spec.run.sync = cases::parse_sync(text("sync"));
  if (has("ub-fill")) spec.run.ub_fill = static_cast<std::uint8_t>(number("ub-fill", 0, 255, 0));
  return spec;
}

}  // namespace tilesim::console
