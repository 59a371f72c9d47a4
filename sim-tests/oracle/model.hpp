// A slow model of the whole UB. It shares no code with the simulator, and uses only the standard library.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "oracle/tile.hpp"

namespace oracle {

using Bytes = std::vector<std::uint8_t>;

struct Profile {
  int number;  ///< Its place in `kProfiles`.
  const char* name;
  int ub_bytes;
  int register_bytes;  ///< On a2a3, those of a repeat.
  bool a2a3;           ///< Otherwise it computes in registers.
  bool gap_transfers;
  bool has_bf16;
};

inline constexpr std::array<Profile, 5> kProfiles = {{
    {0, "a2a3", 192 * 1024, 256, true, true, true},
    {1, "a5", 256 * 1024, 256, false, false, true},
    {2, "kirin9030", 128 * 1024, 256, false, false, false},
    {3, "kirinX90", 128 * 1024, 256, false, true, false},
    {4, "kirinDev0000", 128 * 1024, 64, false, false, true},
}};

/// Thrown when the simulator must not run the instruction. If several rules are broken, any of `ids` will do.
struct Refusal {
  std::set<std::string> ids;
};

/// Thrown when the hardware facts leave the outcome open, so that no test should depend on it.
struct Unspecified {};

/// The result of a lane whose bits are left open. Writing it takes the element out of the comparison.
inline constexpr Bits kOpen = ~Bits{0};

struct Machine {
  Profile profile = kProfiles[0];
  bool manual = false;
  bool saturate = false;
  Bytes ub;
  Bytes gm = {};
  std::vector<Span> unstated = {};
  bool hazard = false;  ///< The model met something that the simulator may report as a hazard.

  /// Whether the simulator must report each of these ids, or must not. Of other ids nothing is stated.
  std::map<std::string, bool> findings = {};
  void expect(const std::string& id, bool reported);

  /// If set, each approximate result is off by this share of its allowed error, from -1 to 1.
  std::function<double()> error = {};

  bool is_a5() const { return profile.number == 1; }
  bool is_kirin() const { return profile.number >= 2; }
  bool is_x90() const { return profile.number == 3; }
  bool is_dev() const { return profile.number == 4; }
  bool a2a3_device() const { return profile.a2a3 && !manual; }
  bool register_device() const { return !profile.a2a3 && !manual; }

  /// The elements of a chunk. The manual goes in a5's order.
  int lanes(Type type) const { return (manual ? 256 : profile.register_bytes) / size_of(type); }

  Bits read(int address, int elem_bytes) const;
  void write(int address, int elem_bytes, Bits bits);
  Lanes read_lanes(int address, int elem_bytes, int count) const;
  void write_lanes(int address, int elem_bytes, const Lanes& lanes);
  void copy(int to, int from, int bytes) { write_lanes(to, 1, read_lanes(from, 1, bytes)); }
  void clobber(int address, int bytes);
  Bits read_gm(int offset, int elem_bytes) const;
  void write_gm(int offset, int elem_bytes, Bits bits);

  /// An element of the physical shape. Only a run-time mismatch leads outside it, and that is unspecified.
  Bits get(const Tile& tile, int row, int col) const;
  void set(const Tile& tile, int row, int col, Bits bits);
};

/// The mnemonic of a row of the table. The constants serve tests that write instructions out by hand.
struct Op {
  static constexpr const char *tcolargmax = "tcolargmax", *tmax = "tmax", *tadds = "tadds",
                              *texpands = "texpands", *tmov = "tmov", *tfillpad = "tfillpad",
                              *tcolmax = "tcolmax", *tpartargmax = "tpartargmax", *trowmax = "trowmax",
                              *trowargmax = "trowargmax";

  Op(const char* mnemonic) : name(mnemonic) {}
  bool operator==(const Op&) const = default;

  std::string name;
};

/// Tiles are in the order of the IR, and a tile whose name starts with "tmp" is the scratch operand.
struct Instruction {
  Op op = Op::tcolargmax;
  std::vector<Tile> ins;
  std::vector<Tile> outs;
  bool minimum = false;  ///< Turns a MAX instruction into its MIN.
  Bits scalar = 0;
  std::map<std::string, std::string> attributes = {};  ///< Bare values, such as `RINT`.
  std::optional<GlobalView> view = {};
  Window corner = {};
  const char* other_form = nullptr;         ///< Replaces the row's `form`.
  std::string scalar_suffix = {};           ///< Tells apart the scalar arguments of one trace.
  std::array<std::uint32_t, 6> words = {};  ///< TRANDOM's key, and then its counter.

  std::string mnemonic() const;
  std::string form() const;
  std::optional<Type> scalar_type() const;
  std::string attribute(const std::string& key, const std::string& otherwise) const;
  bool is(const std::string& key, const std::string& value) const { return attribute(key, "") == value; }

  const Tile* tmp() const;
  std::vector<Tile> sources() const;  ///< `ins` without the tmp.
  std::vector<Tile> data() const;     ///< Every tile but the tmp.
  std::vector<Tile*> tiles();
};

void execute(Machine& machine, const Instruction& instruction);

/// The tile that instructions see when they are given this window of `parent`.
Tile subview(const Tile& parent, const std::string& name, const Window& window);

}  // namespace oracle
