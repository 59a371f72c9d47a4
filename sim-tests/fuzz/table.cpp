// The table reader. The first byte picks the element type.
#include "fuzz/round_trip.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tilesim;
  fuzz::round_trip(
      {data, size},
      [](ByteView bytes, Elem elem) { return data::parse_table(Source("fuzz", data::as_text(bytes)), elem); },
      [](const data::Data& read) { return data::table_text(read, ' '); });
  return 0;
}
