#pragma once

#include "data/data_file.hpp"

namespace fuzz {

/// A reader may refuse its input. What it accepts must survive being written and read again.
template <typename Read, typename Write>
void round_trip(tilesim::ByteView input, const Read& read, const Write& write) {
  if (input.empty()) return;
  const std::vector<tilesim::Elem> elems = tilesim::plain_elems.members();
  const tilesim::Elem elem = elems[input[0] % elems.size()];
  tilesim::data::Data first;
  try {
    first = read(input.subspan(1), elem);
  } catch (const tilesim::Error& error) {
    to_string(error.diagnostic);
    return;
  }
  const std::string file = write(first);
  if (!std::ranges::equal(read(tilesim::Bytes(file.begin(), file.end()), elem).array.bytes.view(),
                          first.array.bytes.view()))
    std::abort();
}

}  // namespace fuzz
