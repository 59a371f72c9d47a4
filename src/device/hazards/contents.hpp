#pragma once

#include "device/hazards/written_bytes.hpp"
#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"

namespace tilesim::hazards {

/// Follows what each byte of the UB holds: nothing, a tile's data, or another tile's overrun.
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

  /// Reports `tile-clobber` for bytes that are read, by an instruction or as an output.
  void check_clobbered(const Access& read);
  [[nodiscard]] std::vector<Range> unwritten(const Access& access) const;

  /// Without data, a tile that nothing has written stands for one that the user will fill.
  bool presumes_inputs = false;

 private:
  struct Overrun {
    Where where;
    std::string_view op;
    std::string writer;  ///< Empty for the hidden scratch.
    When when;
    bool operator==(const Overrun& other) const {
      return where.line == other.where.line && where.column == other.where.column;
    }
  };

  void presume_inputs(const Footprint& footprint);
  void check_clobbered_copy(const Access& carry);
  void check_store(const Footprint& footprint, const Access& carry, Where where, GlobalMemory& memory);
  void apply_write(const Footprint& footprint, const Access& write, Where where);

  WrittenBytes written_;
  RangeMap<Overrun> overruns_;
  Findings& findings_;
};

}  // namespace tilesim::hazards
