// TILESIM_OPTIONS.
#include "console/report_files.hpp"
#include "cxx/runtime/settings.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace tilesim;
  const std::vector<std::string> words = runtime::option_words(std::string(data::as_text({data, size})));
  console::ReportFiles(words, true).check();
  runtime::parse_settings(words);
  return 0;
} catch (const tilesim::Error& error) {
  to_string(error.diagnostic);
  return 0;
}
