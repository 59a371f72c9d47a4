#include "base/shell.hpp"

#include "base/text.hpp"
#include "support/cli.hpp"
#include "support/traces.hpp"

namespace shell_test {

using namespace tilesim;
using Words = std::vector<std::string>;

TEST_CASE("words are split as a shell splits them") {
  CHECK(split_words(" a\tb\r\n") == Words{"a", "b"});
  CHECK(split_words(R"(a\ b "it's" 'c\d' -D"x y"z '' \$ORIGIN)") ==
        Words{"a b", "it's", R"(c\d)", "-Dx yz", "", "$ORIGIN"});
  for (const std::string text : {"a\\", "'a", "\"a'"})
    CHECK(support::failure_of([&] { split_words(text); }).id == "bad-input");
}

TEST_CASE("a shell reads a printed word back", "[cli]") {
  const support::TempDir dir;
  for (const std::string text : {"", "a b", "it's $(date) `x` \\", "\x1B[0m\r7\x7F", "two\nlines"})
    CHECK(support::shell("printf %s " + printable(shell_word(text)), dir.path()).out == text);
}

}  // namespace shell_test
