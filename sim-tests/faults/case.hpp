// One column arg-reduce test, as a board sees it.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "faults/format.hpp"

namespace faults {

struct Profile {
  std::string_view name;
  int ub_kib = 0;
  bool memory_algorithm = false;  ///< Otherwise the register algorithm.
  bool has_bf16 = false;
};

inline constexpr std::array<Profile, 5> profiles{{
    {"a2a3", 192, true, false},
    {"a5", 256, false, true},
    {"kirin9030", 128, false, false},
    {"kirinX90", 128, false, false},
    {"kirinDev0000", 128, false, true},
}};

/// One instantiation of the vendor's template. Each is separate machine code, so each can have its own bugs.
struct Kernel {
  Profile profile;
  Format type;
  bool minimum = false;
  bool with_values = false;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] int block_lanes() const { return 32 / type.bytes; }
  [[nodiscard]] int chunk_lanes() const { return 256 / type.bytes; }
  [[nodiscard]] int index_bytes() const { return with_values ? type.bytes : 4; }
  [[nodiscard]] bool index_passes_f16() const {
    return profile.memory_algorithm && type.bytes < index_bytes();
  }
  /// The memory algorithm has only float comparisons.
  [[nodiscard]] const Format& compared_as() const {
    if (!profile.memory_algorithm) return type;
    return type.bytes == 2 ? f16 : f32;
  }
  /// The value that beats nothing.
  [[nodiscard]] Bits worst() const { return minimum ? compared_as().highest() : compared_as().lowest(); }
  [[nodiscard]] bool beats(Rank a, Rank b) const { return a && b && (minimum ? *a < *b : *a > *b); }
};

/// Every kernel that the profile accepts.
std::vector<Kernel> kernels_of(const Profile& profile);

/// The output files, one entry per destination column. `values` is empty in index-only mode.
struct Dump {
  std::vector<Bits> indices;
  std::vector<Bits> values;
};

struct Case : Kernel {
  std::filesystem::path dir;
  int rows = 0;
  int cols = 0;
  int valid_rows = 0;
  int valid_cols = 0;
  int dst_cols = 0;
  bool saturate = false;
  std::vector<Bits> input;  ///< Of the physical shape.
  Dump golden;

  [[nodiscard]] int chunk_of(int col) const { return col / chunk_lanes(); }
  [[nodiscard]] int lane_of(int col) const { return col % chunk_lanes(); }
  [[nodiscard]] int tail_lanes() const { return lane_of(valid_cols); }
  [[nodiscard]] bool in_tail(int col) const { return col >= valid_cols - tail_lanes(); }
};

inline int round_up(int value, int multiple) { return (value + multiple - 1) / multiple * multiple; }

}  // namespace faults
