#include "checks/pitches.hpp"

#include "checks/overlaps.hpp"

namespace tilesim::checks {
namespace {

/// What the pitch of a boxed matrix counts.
std::string_view pitch_unit(const Matrix& matrix) { return matrix.layout == Layout::nz ? "rows" : "columns"; }

}  // namespace

Pitches::Side::Side(std::string_view of_op, Where at, const Region& of_region)
    : op(of_op), where(at), region(of_region), tile(*of_region.tile) {
  region.tile = nullptr;
  tile.role = {};
}

std::string Pitches::Side::pitch_text() const {
  return fmt::format("{} {} ({} bytes)", region.matrix.pitch, pitch_unit(region.matrix),
                     region.matrix.strip_bytes());
}

bool Pitches::Side::would_match(Int pitch, const Side& other) const {
  Matrix changed = region.matrix;
  changed.pitch = pitch;
  return changed.strip_bytes() == other.region.matrix.strip_bytes();
}

std::string Pitches::advice(const Side& writer, const Side& reader) {
  const std::array sides = {std::pair(&reader, &writer), std::pair(&writer, &reader)};
  for (const auto& [one, other] : sides) {
    if (one->tile.is_compact() || !one->would_match(one->region.pitch_if_compact, *other)) continue;
    return fmt::format("give {} {}, so that {} follows its valid shape",
                       declared(one->tile) + (one->tile.is_from_cpp() ? "" : ","),
                       one->tile.is_from_cpp() ? "CompactMode::Normal" : "compact=1", one->op);
  }
  if (reader.would_match(reader.region.pitch_if_k_aligned, writer)) {
    return reader.tile.is_from_cpp()
               ? fmt::format("call SetKAligned(true) on {}", reader.tile)
               : "load A as NZ, so that its move is not crossed, or pad K with zeros to a multiple of 16";
  }
  for (const auto& [one, other] : sides) {
    const Matrix& own = one->region.matrix;
    const Int wanted = other->region.matrix.strip_bytes() / (own.strip_bytes() / own.pitch);
    const Int valid = own.layout == Layout::nz ? one->tile.valid_rows : one->tile.valid_cols;
    if (!one->region.has_physical_pitch ||
        (wanted < valid && other->region.has_physical_pitch && one == &reader))
      continue;
    return fmt::format("give {} {} physical {}{}", declared(one->tile) + (one->tile.is_from_cpp() ? "" : ","),
                       wanted, pitch_unit(own), wanted < valid ? ", and no more valid ones" : "");
  }
  return fmt::format("both follow a valid shape, so give them the same number of valid {}",
                     pitch_unit(reader.region.matrix));
}

void Pitches::follow(const Footprint& footprint, const Reporter& report) {
  for (const auto& [use, region] : footprint.matrices) {
    if (use == Use::write || region.tile == nullptr || region.matrix.strips().end <= 1) continue;
    const Int first = region.matrix.at(0, 0);
    marks_[region.space()].visit({first, first + 1}, [&, &region = region](Range /*byte*/,
                                                                           const auto& writer) {
      if (writer->region.matrix.strip_bytes() == region.matrix.strip_bytes() ||
          report.repeats(Id::pitch_mismatch, region.tile->role))
        return;
      const Side reader(footprint.op, report.where, region);
      report(
          Id::pitch_mismatch,
          fmt::format("{} reads {} with a pitch of {}, but {} at line {} wrote it with one of {}", reader.op,
                      *region.tile, reader.pitch_text(), writer->op, writer->where.line,
                      writer->pitch_text()),
          {fmt::format(
               "no instruction remembers a pitch, so beyond the first {} {} the device reads other elements",
               region.matrix.layout == Layout::zz ? box_lines : region.matrix.line,
               region.matrix.layout == Layout::nz ? "columns" : "rows"),
           advice(*writer, reader)},
          region.tile->role);
    });
  }
  for (const Access& access : footprint.accesses) {
    if (access.writes() && !access.is_global() && marks_[access.space()].touches(access.bytes.hull()))
      for_each_run(access, [&](Range run) { forget(access.space(), run); });
  }
  for (const auto& [use, region] : footprint.matrices) {
    if (use != Use::write || region.tile == nullptr || region.matrix.strips().size() <= 1) continue;
    const auto writer = std::make_shared<const Side>(footprint.op, report.where, region);
    region.matrix.for_each_part([&, space = region.space()](const Strided& part) {
      for_each_run(part, [&](Range run) { marks_[space].assign(run, writer); });
    });
  }
}

}  // namespace tilesim::checks
