#pragma once

#include <memory>
#include <span>

#include "base/element.hpp"

namespace tilesim::inline base {

using ByteView = std::span<const std::uint8_t>;

inline constexpr Int large_page_bytes = Int{2} << 20;

/// Bytes that are shared, not copied: an input may be a mapped file of several gigabytes.
class Blob {
 public:
  Blob() = default;
  Blob(std::shared_ptr<std::uint8_t> data, Int size) : data_(std::move(data)), size_(size) {}

  /// Pages that are never touched cost nothing.
  static Blob zeros(Int size);
  /// Zeros that take only addresses until they are touched. It is empty if the system limits those.
  static Blob reserved(Int size);
  /// For bytes that will mostly be written: large pages make that faster, where the system has them.
  void expect_dense_use() const;
  static Blob filled(Int size, std::uint8_t fill);
  static Blob copy_of(ByteView bytes);
  /// The bytes of an input or output of the public API. Without an owner they must only be read.
  static Blob sharing(ByteView bytes, const std::shared_ptr<void>& owner) {
    return {{owner, const_cast<std::uint8_t*>(bytes.data())}, length(bytes)};
  }

  [[nodiscard]] std::uint8_t* data() const { return data_.get(); }
  [[nodiscard]] Int size() const { return size_; }
  [[nodiscard]] ByteView view() const { return {data(), static_cast<std::size_t>(size_)}; }
  [[nodiscard]] std::shared_ptr<void> owner() const { return data_.use_count() > 0 ? data_ : nullptr; }
  [[nodiscard]] Blob part(Int offset, Int size) const { return {{data_, data() + offset}, size}; }

 private:
  std::shared_ptr<std::uint8_t> data_;
  Int size_ = 0;
};

/// A run of elements of one type.
struct Array {
  Elem elem = Elem::u8;
  Blob bytes;

  static Array zeros(Elem elem, Int count) { return {elem, Blob::zeros(count * size_of(elem))}; }

  [[nodiscard]] Int count() const { return bytes.size() / size_of(elem); }
  [[nodiscard]] Bits at(Int index) const {
    return load_bits(bytes.data() + index * size_of(elem), size_of(elem));
  }
  void set(Int index, Bits bits) const {
    store_bits(bytes.data() + index * size_of(elem), size_of(elem), bits);
  }
};

inline Elem elem_of(const Port& port) {
  return port.dtype == "index" ? Elem::i64 : port.dtype == "i1" ? Elem::u8 : parse_elem(port.dtype);
}

/// An output's elements.
inline Array array_of(const Output& output) {
  return {elem_of(output.port), Blob::sharing(output.bytes, output.owner)};
}

}  // namespace tilesim::inline base
