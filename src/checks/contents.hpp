#pragma once

#include "checks/flows.hpp"

namespace tilesim::checks {

/// Follows what each byte of each memory holds: nothing, a tile's data, or what an overrun or a tmp has put
/// in its place.
///
/// A tile is live if it is read later, so `tile-clobber` is reported at that read, against the line that
/// wrote.
class Contents {
 public:
  struct Records;

  Contents(Memories& memories, Findings& findings, PerSpace<Records> shared = {})
      : memories_(memories), records_(std::move(shared)), findings_(findings), flows_(memories, findings) {}

  /// Data arrives from outside the trace, or the space is given to a new tile.
  void set(Space space, Range range, bool written);

  /// Reports `uninit-read`, `undefined-output` and `tile-clobber`, and applies the writes.
  void apply(const Footprint& footprint, Where where);

  /// Reports `tile-clobber` for bytes that are read, by an instruction or as an output. Returns whether it
  /// did.
  bool check_clobbered(const Access& read, bool is_output = false);
  [[nodiscard]] std::vector<Range> unwritten(const Access& access) const;

  /// Without data, a tile that nothing has written stands for one that the user will fill.
  bool presumes_inputs = false;

 private:
  /// All of its hull, on the chip.
  [[nodiscard]] bool is_written(const Access& access) const;
  struct Overrun {
    enum class Kind : std::uint8_t {
      beyond_tile,
      tmp_over_data,
      tmp_over_nothing,  ///< It is kept so that the next use of that tmp does not take it for data.
    };
    Where where;
    std::string_view op;
    std::string writer;  ///< Empty for the hidden scratch.
    When when;
    Kind kind = Kind::beyond_tile;
    std::size_t site = 0;
    Range storage = {};      ///< Of the writer.
    bool is_result = false;  ///< Of a tmp.
    bool operator==(const Overrun& other) const {
      return where.line == other.where.line && where.column == other.where.column && kind == other.kind &&
             storage == other.storage;
    }
  };

  [[nodiscard]] bool spoils(const Overrun& by, const Tile& reader, bool is_output) const;
  void report_clobber(const Overrun& by, Tile victim, Range bytes);
  void write_scratch(const Footprint& footprint, const Access& write, Range bytes, Where where);
  void presume_inputs(const Footprint& footprint);
  void check_clobbered_copy(const Access& carry);
  void check_read(const Footprint& footprint, const Access& read, Where where, const Access*& reported);
  void check_carry(const Footprint& footprint, const Access& carry, Where where);
  [[nodiscard]] Notes gap_notes(const Access& access, Range gap, std::string advice) const;
  void apply_write(const Footprint& footprint, const Access& write, Where where);

  /// Unwritten bytes that the instruction at hand copies.
  struct Gap {
    const Access* carry;
    Range image;
  };

  Records& records_of(const Access& access) { return records_[access.space()]; }

  Memories& memories_;
  mutable PerSpace<Records> records_;
  Overrun scratch_mark_;  ///< The latest of a tmp, kept to spare its wording.
  std::vector<Gap> carried_;
  Findings& findings_;
  Flows flows_;
};

/// Of one memory.
struct Contents::Records {
  RangeMap<Overrun> overruns;
  RangeSet presumed;  ///< Bytes that count as written only because their tile is taken for an input.
  RangeMap<std::pair<int, std::size_t>>
      loaded;  ///< Unwritten bytes from global memory, with the line and the buffer.
};

}  // namespace tilesim::checks
