// The launch rewriter, which must keep every line.
#include "cxx/compiler/rewriter.hpp"

#include <algorithm>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::optional<std::string> rewritten = tilesim::compiler::rewrite(text).text;
  if (rewritten && std::ranges::count(*rewritten, '\n') != std::ranges::count(text, '\n')) std::abort();
  return 0;
} catch (const tilesim::Error& error) {
  to_string(error.diagnostic);
  return 0;
}
