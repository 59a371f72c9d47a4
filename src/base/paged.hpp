#pragma once

#include <array>
#include <memory>
#include <vector>

namespace tilesim::inline base {

/// An array that makes its elements only as they are reached, a page at a time.
template <typename T>
class Paged {
 public:
  explicit Paged(std::size_t size) : pages_(size / page_size + 1) {}

  T& operator[](std::size_t index) {
    std::unique_ptr<Page>& page = pages_[index / page_size];
    if (!page) [[unlikely]]
      page = std::make_unique<Page>();
    return (*page)[index % page_size];
  }
  const T& operator[](std::size_t index) const {
    const std::unique_ptr<Page>& page = pages_[index / page_size];
    return page ? (*page)[index % page_size] : fresh_;
  }

 private:
  static constexpr std::size_t page_size = 64;
  using Page = std::array<T, page_size>;

  std::vector<std::unique_ptr<Page>> pages_;
  T fresh_ = {};
};

}  // namespace tilesim::inline base
