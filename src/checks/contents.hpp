#pragma once

#include "checks/written_bytes.hpp"
#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"

namespace tilesim::checks {

/// Follows what each byte of the UB holds: nothing, a tile's data, or what an overrun or a tmp has put in its
/// place.
///
/// A tile is live if it is read later, so `tile-clobber` is reported at that read, against the line that
/// wrote.
class Contents {
 public:
  Contents(Int ub_bytes, Findings& findings) : written_(ub_bytes), findings_(findings) {}

  /// Data arrives from outside the trace, or the space is given to a new tile.
  void set(Range range, bool written);

  /// Reports `uninit-read`, `undefined-output` and `tile-clobber`, and applies the writes.
  void apply(const Footprint& footprint, Where where, GlobalMemory& memory);

  /// Reports `tile-clobber` for bytes that are read, by an instruction or as an output. Returns whether it
  /// did.
  bool check_clobbered(const Access& read, bool is_output = false);
  [[nodiscard]] std::vector<Range> unwritten(const Access& access) const;

  /// Without data, a tile that nothing has written stands for one that the user will fill.
  bool presumes_inputs = false;

 private:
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
    std::size_t site = 0;  ///< Of a tmp; so are the next two.
    Range storage = {};
    bool is_result = false;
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
  void check_store(const Footprint& footprint, const Access& carry, Where where, GlobalMemory& memory);
  void apply_write(const Footprint& footprint, const Access& write, Where where);

  WrittenBytes written_;
  RangeMap<Overrun> overruns_;
  Overrun scratch_mark_;  ///< The latest of a tmp, kept to spare its wording.
  RangeSet presumed_;     ///< Bytes that count as written only because their tile is taken for an input.
  Findings& findings_;
};

}  // namespace tilesim::checks
