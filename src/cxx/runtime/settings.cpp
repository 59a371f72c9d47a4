#include "cxx/runtime/settings.hpp"

#include "console/options.hpp"

namespace tilesim::runtime {

std::vector<std::string> option_words(const std::string& text) {
  require(length(text) <= limits::options_bytes, Id::limit, "its {} bytes pass the limit of {}", text.size(),
          limits::options_bytes);
  try {
    return boost::program_options::split_unix(text, " \t\r\n");
  } catch (const std::runtime_error& error) {
    fail(Id::bad_input, fmt::format("a backslash is misplaced: {}", error.what()));
  }
}

Settings parse_settings(const std::vector<std::string>& words) {
  console::Flags flags;
  flags.target("");
  flags.toggle("strict", "");
  flags.toggle("log", "");
  flags.value("json", "FILE", "");
  flags.value("record", "DIR", "");
  const console::Options options(flags, words);
  static_cast<void>(options.operands({}, 0, 0));
  const std::vector<std::string> profiles = options.profiles();
  require(profiles.size() <= 1, Id::bad_input,
          "a program runs on one profile at a time; start it once for each");
  return {{profiles.empty() ? "" : profiles[0], cases::parse_semantics(options.text("semantics", "device")),
           options.has("saturate")},
          options.has("strict"),
          options.has("log"),
          options.has("record") ? data::identity_of(options.text("record")) : data::Path()};
}

}  // namespace tilesim::runtime
