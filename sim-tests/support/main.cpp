#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cstdlib>
#include <iostream>

#include "support/catch.hpp"

namespace {

constexpr int skipped_code = 77;
bool has_skipped = false;

}  // namespace

void support::skip(const std::string& lacking) {
  if (std::getenv("TILESIM_SKIP_NOTHING") != nullptr) FAIL("this test needs " << lacking);
  std::cout << "skipped: a test needs " << lacking << '\n';
  has_skipped = true;
}

int main(int argc, char** argv) {
  if (Catch::Session().run(argc, argv) != 0) return EXIT_FAILURE;
  return has_skipped ? skipped_code : EXIT_SUCCESS;
}
