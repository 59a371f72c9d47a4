// The table reader. The first byte picks the element type.
#include "fuzz/round_trip.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tilesim;
  fuzz::round_trip(
      {data, size},
      [](ByteView bytes, Elem elem) {
        return harness::parse_table(Source("fuzz", harness::as_text(bytes)), elem);
      },
      [](const harness::Data& read) { return harness::table_text(read, ' '); });
  return 0;
}
