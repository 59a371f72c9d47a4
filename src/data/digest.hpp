#pragma once

#include "data/files.hpp"

namespace tilesim::data {

/// A fingerprint that tells changed bytes from the same ones, alike on every host. It is no defence against
/// forgery.
class Digest {
 public:
  Digest& add(std::string_view bytes) {
    const auto* const data = reinterpret_cast<const std::uint8_t*>(bytes.data());
    const Int whole = length(bytes) / 8 * 8;
    for (Int at = 0; at < whole; at += 8) mix(load_bits(data + at, 8));
    for (Int at = whole; at < length(bytes); ++at) mix(data[at]);
    mix(bytes.size());
    return *this;
  }

  [[nodiscard]] std::string text() const { return fmt::format("{:016x}", state_); }

 private:
  void mix(Bits word) {
    state_ = (state_ ^ word) * 0x9E3779B97F4A7C15;
    state_ ^= state_ >> 29U;
  }

  Bits state_ = 0xCBF29CE484222325;
};

/// Empty for what is not a regular file that can be read.
inline std::string digest_of_file(const Path& path) try {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored)
             ? Digest().add(as_text(read_bytes(path).view())).text()
             : "";
} catch (const Error&) {
  return "";
}

}  // namespace tilesim::data
