#include "cxx/runtime/settings.hpp"

#include "base/shell.hpp"
#include "cli/command.hpp"

namespace tilesim::runtime {

std::vector<std::string> option_words(const std::string& text) {
  require(length(text) <= limits::options_bytes, Id::limit, "its {} bytes pass the limit of {}", text.size(),
          limits::options_bytes);
  return split_words(text);
}

Settings parse_settings(const std::vector<std::string>& words) {
  cli::Flags flags;
  flags.target("");
  flags.toggle("strict", "");
  flags.toggle("log", "");
  flags.value("json", "FILE", "");
  flags.value("record", "DIR", "");
  const cli::Options options(flags, words);
  static_cast<void>(options.operands({}, 0, 0));
  const std::vector<std::string> profiles = options.profiles();
  require(profiles.size() <= 1, Id::bad_input,
          "a program runs on one profile at a time; start it once for each");
  return {{profiles.empty() ? "" : profiles[0], harness::parse_semantics(options.text("semantics", "device")),
           options.has("saturate")},
          options.has("strict"),
          options.has("log"),
          options.has("record") ? harness::identity_of(options.text("record")) : harness::Path()};
}

}  // namespace tilesim::runtime
