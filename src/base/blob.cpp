#include "base/blob.hpp"

#include <algorithm>
#include <cstdlib>

namespace tilesim {

Blob Blob::zeros(Int size) {
  auto* data = static_cast<std::uint8_t*>(std::calloc(static_cast<std::size_t>(size) + 1, 1));
  require(data != nullptr, Id::limit, "this machine has no memory left for {} more bytes", size);
  return {{data, [](std::uint8_t* owned) { std::free(owned); }}, size};
}

Blob Blob::copy_of(ByteView bytes) {
  Blob copy = zeros(length(bytes));
  std::copy(bytes.begin(), bytes.end(), copy.data());
  return copy;
}

}  // namespace tilesim
