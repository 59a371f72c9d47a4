
#include "base/text.hpp"
#include "cases/replay.hpp"
#include "support/cli.hpp"
#include "support/traces.hpp"

namespace shell_test {

using namespace tilesim;

TEST_CASE("a shell reads a printed word back", "[cli]") {
  const support::TempDir dir;
  for (const std::string text : {"", "a b", "it's $(date) `x` \\", "\x1B[0m\r7\x7F", "two\nlines"})
    CHECK(support::shell("printf %s " + printable(cases::shell_word(text)), dir.path()).out == text);
}

}  // namespace shell_test
