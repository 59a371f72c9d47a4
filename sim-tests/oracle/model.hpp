// A slow model of the whole UB. It shares no code with the simulator, and uses only the standard library.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "oracle/tile.hpp"

namespace oracle {

using Bytes = std::vector<std::uint8_t>;

struct Profile {
  const char* name;
  int ub_bytes;
  bool a2a3;  ///< Otherwise it computes in registers.
  bool gap_transfers;
  bool has_bf16;
};

inline constexpr std::array<Profile, 5> kProfiles = {{
    {"a2a3", 192 * 1024, true, true, true},
    {"a5", 256 * 1024, false, false, true},
    {"kirin9030", 128 * 1024, false, false, false},
    {"kirinX90", 128 * 1024, false, true, false},
    {"kirinDev0000", 128 * 1024, false, false, true},
}};

/// Thrown when the simulator must not run the instruction. If several rules are broken, any of `ids` will do.
struct Refusal {
  std::set<std::string> ids;
};

/// Thrown when the hardware facts leave the outcome open, so that no test should depend on it.
struct Unspecified {};

struct Machine {
  Profile profile = kProfiles[0];
  bool manual = false;
  bool saturate = false;
  Bytes ub;

  bool is_a5() const { return std::string(profile.name) == "a5"; }
  bool a2a3_device() const { return profile.a2a3 && !manual; }

  Bits read(int address, int elem_bytes) const;
  void write(int address, int elem_bytes, Bits bits);
  Lanes read_lanes(int address, int elem_bytes, int count) const;
  void write_lanes(int address, int elem_bytes, const Lanes& lanes);
  void copy(int to, int from, int bytes) { write_lanes(to, 1, read_lanes(from, 1, bytes)); }

  Bits get(const Tile& tile, int row, int col) const { return read(tile.at(row, col), tile.elem_bytes()); }
  void set(const Tile& tile, int row, int col, Bits bits) {
    write(tile.at(row, col), tile.elem_bytes(), bits);
  }
};

/// Named after the MAX form.
enum class Op {
  tcolargmax,
  tmax,
  tadds,
  texpands,
  tmov,
  tfillpad,
  tcolmax,
  tpartargmax,
  trowmax,
  trowargmax
};

/// Tiles are in the order of the IR: a tmp is the last of `ins`, and a value comes before its index in
/// `outs`.
struct Instruction {
  Op op = Op::tcolargmax;
  std::vector<Tile> ins;
  std::vector<Tile> outs;
  bool minimum = false;
  Bits scalar = 0;  ///< For TADDS and TEXPANDS.
};

void execute(Machine& machine, const Instruction& instruction);
void tload(Machine& machine, const Tile& tile, const GlobalView& view, const Bytes& memory);
void tstore(const Machine& machine, const Tile& tile, const GlobalView& view, Bytes& memory);

/// The tile that instructions see when they are given this window of `parent`.
Tile subview(const Tile& parent, const std::string& name, const Window& window);

}  // namespace oracle
