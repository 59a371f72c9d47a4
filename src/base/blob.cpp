#include "base/blob.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>

namespace tilesim::inline base {

namespace {

Blob owning(void* data, Int size) {
  require(data != nullptr, Id::limit, "this machine has no memory left for {} more bytes", size);
  return {{static_cast<std::uint8_t*>(data), [](std::uint8_t* owned) { std::free(owned); }}, size};
}

}  // namespace

Blob Blob::zeros(Int size) { return owning(std::calloc(static_cast<std::size_t>(size) + 1, 1), size); }

Blob Blob::reserved(Int size) {
  if (rlimit limit = {}; ::getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return {};
  const auto bytes = static_cast<std::size_t>(size);
  void* const data =
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) return {};  // NOLINT(performance-no-int-to-ptr)
  return {{static_cast<std::uint8_t*>(data), [bytes](std::uint8_t* owned) { ::munmap(owned, bytes); }}, size};
}

void Blob::expect_dense_use() const {
#ifdef MADV_HUGEPAGE

  const auto skipped = static_cast<Int>(-reinterpret_cast<std::uintptr_t>(data()) % large_page_bytes);
  if (size_ >= skipped + large_page_bytes)
    ::madvise(data() + skipped, static_cast<std::size_t>(size_ - skipped), MADV_HUGEPAGE);
#endif
}

Blob Blob::filled(Int size, std::uint8_t fill) {
  Blob blob = owning(std::malloc(static_cast<std::size_t>(size) + 1), size);
  std::fill_n(blob.data(), size, fill);
  return blob;
}

Blob Blob::copy_of(ByteView bytes) {
  Blob copy = zeros(length(bytes));
  std::copy(bytes.begin(), bytes.end(), copy.data());
  return copy;
}

}  // namespace tilesim::inline base
