#include "checks/overlaps.hpp"

namespace tilesim::checks {
namespace {

std::string tmp_advice(const Footprint& footprint, const Tile& tmp) {
  Int rows = 1;
  Int row_bytes = 0;
  for (const Access& access : footprint.accesses) {
    if (access.tile != &tmp || !access.writes()) continue;
    rows = std::max(rows, access.bytes.count);
    row_bytes = std::max(row_bytes, access.bytes.run(0).end - tmp.address);
  }
  if (&tmp == &hidden_scratch()) return "give the instruction a tmp of 8192 bytes";
  const std::string_view verb =
      tmp.is_unnamed() ? "the compiler's own is too small; pass a tmp in ins, of" : "declare it";
  // Rows that do not step by tmp's own pitch need one run that holds them all.
  if (rows > 1 && row_bytes > tmp.pitch_bytes() &&
      footprint.written(tmp).end - tmp.address > rows * row_bytes)
    return fmt::format("{} 1x{}x{}", verb, up32(footprint.written(tmp).end - tmp.address) / tmp.elem_bytes(),
                       ir_name_of(tmp.elem()));
  return fmt::format("{} {}x{}x{}", verb, rows, up32(row_bytes) / tmp.elem_bytes(), ir_name_of(tmp.elem()));
}

/// The first other operand that the instruction uses and that lies on `bytes`.
const Tile* operand_on(const Footprint& footprint, const Tile& writer, Range bytes) {
  for (const Access& access : footprint.accesses) {
    if (access.space() == writer.space() && access.tile != &writer &&
        !common(access.tile->window, as_strided(bytes)).empty())
      return access.tile;
  }
  return nullptr;
}

/// The hull of the bytes that both touch.
Range shared_bytes(const Access& a, const Access& b) {
  if (a.list == nullptr && b.list == nullptr) return common(a.bytes, b.bytes);
  RangeSet of_a;
  Range shared;
  for_each_run(a, [&](Range run) { of_a.assign(run); });
  for_each_run(b,
               [&](Range run) { of_a.visit(run, [&](Range part, bool) { shared = hull(shared, part); }); });
  return shared;
}

bool clobbers(const Access& write, const Access& victim) {
  const auto lands_on_it = [&](Range bytes) {
    return !common(victim.tile->window, as_strided(bytes)).empty();
  };
  return write.writes() && std::ranges::any_of(overrun(write), lands_on_it);
}

void check_clobbered_operands(const Footprint& footprint, const Access& write, const Reporter& report,
                              std::vector<const Tile*>& named) {
  if (overrun(write).empty()) return;
  for (const Access& other : footprint.accesses) {
    const Tile* victim = other.tile;
    if (!other.is_beside(write) || victim == write.tile || std::ranges::count(named, victim) > 0 ||
        !clobbers(write, other))
      continue;
    const Range bytes = footprint.written(*write.tile);
    named.push_back(victim);
    const Tile& writer = *write.tile;
    if (&writer == &hidden_scratch()) {
      report(
          Id::tile_clobber, hidden_scratch_text(footprint.op, *victim),
          {fmt::format("UB bytes {} are overwritten", to_string(common(victim->window, as_strided(bytes)))),
           std::string(hidden_scratch_advice)},
          victim->role);
      continue;
    }
    report(
        Id::tile_clobber, fmt::format("{} writes past {}, onto {}", footprint.op, writer, declared(*victim)),
        {fmt::format("{} needs {} bytes and has {}; {} bytes {} of {} are overwritten", writer,
                     footprint.written(writer).end - writer.address, writer.declared_bytes(),
                     name_of(writer.space()), to_string(common(victim->window, as_strided(bytes))), *victim),
         writer.is_scratch ? tmp_advice(footprint, writer) + ", and keep other tiles off it"
                           : "move one of the two tiles"},
        victim->role);
  }
}

}  // namespace

std::string declared(const Tile& tile) {
  return tile.where.line == 0 || tile.is_from_cpp()
             ? fmt::format("{}", tile)
             : fmt::format("{}, declared at line {}", tile, tile.where.line);
}

std::string hidden_scratch_text(std::string_view op, const Tile& victim) {
  return fmt::format("{} keeps scratch at 184 KiB, on {}", op, declared(victim));
}

void check_bounds(const Footprint& footprint, const Memories& memories) {
  for (const Access& access : footprint.accesses) {
    if (access.is_global()) continue;
    const Tile& tile = *access.tile;
    Room room = memories.room(tile.space());
    if (tile.space() == Space::l0c && footprint.pipe == Pipe::fix) room.alignment = 64;
    const std::string_view memory = name_of(tile.space());
    require(footprint.pipe == Pipe::s || tile.address % room.alignment == 0, Id::misaligned,
            "{}: {} starts at {} address {}, which is not a multiple of {}", footprint.op, tile, memory,
            tile.address, room.alignment);
    require(access.bytes.start >= 0, Id::out_of_range,
            "{} reaches {} bytes below the start of the {} through {}", footprint.op, -access.bytes.start,
            memory, tile);
    if (const Range bytes = access.bytes.hull(); bytes.end > room.bytes) {
      fail(Id::out_of_range,
           fmt::format("{} {} bytes {} through {}, past the end of the {}-byte {}", footprint.op,
                       access.writes() ? "writes" : "reads", to_string(bytes), tile, room.bytes, memory),
           tile.is_scratch ? Notes{tmp_advice(footprint, tile) + ", and place it lower"} : Notes{});
    }
  }
}

std::vector<Range> overrun(const Access& write) {
  // A tmp owns only its window. Any other view may use all of the tile that it was made from.
  const Strided own = write.tile->is_scratch ? write.tile->window.merged() : as_strided(write.tile->storage);
  if (own.count == 1 && own.hull().contains(write.bytes.hull())) return {};
  RangeSet outside;
  for_each_run(write, [&](Range run) { outside.assign(run); });
  for_each_run(own, [&](Range run) { outside.erase(run); });
  return outside.ranges();
}

void check_tmp_size(const Footprint& footprint, const Tile& tmp, const Reporter& report) {
  Range rest;
  for (const Access& access : footprint.accesses) {
    if (access.tile != &tmp || !access.writes()) continue;
    for (const Range bytes : overrun(access)) rest = hull(rest, bytes);
  }
  if (rest.empty() || report.repeats(Id::tmp_overrun)) return;
  const Tile* victim = operand_on(footprint, tmp, rest);
  const Int unbroken = tmp.window.merged().bytes;
  report(Id::tmp_overrun,
         fmt::format("{} needs {} bytes of tmp, and {} has {}", footprint.op,
                     footprint.written(tmp).end - tmp.address, tmp, unbroken),
         {victim != nullptr
              ? fmt::format("the rest, UB bytes {}, lands on {}", to_string(rest), declared(*victim))
              : fmt::format("the other {} bytes overwrite whatever is placed behind it", rest.size()),
          tmp_advice(footprint, tmp)});
}

bool check_operands(const Footprint& footprint, const Reporter& report) {
  std::vector<const Tile*> clobbered;
  std::vector<std::pair<const Tile*, const Tile*>> overlapping;
  for (const Access& write : footprint.accesses) {
    if (write.writes() && !write.is_global()) check_clobbered_operands(footprint, write, report, clobbered);
  }
  for (const Access& write : footprint.accesses) {
    if (!write.writes() || write.is_global()) continue;
    for (const Access& other : footprint.accesses) {
      if (!other.is_beside(write) || other.tile == write.tile ||
          common(write.bytes.hull(), other.bytes.hull()).empty())
        continue;
      const std::pair<const Tile*, const Tile*> pair = std::minmax(write.tile, other.tile);
      if (footprint.may_overlap(write.tile, other.tile) || std::ranges::count(overlapping, pair) > 0)
        continue;
      const Range shared = shared_bytes(write, other.without_over_read());
      if (shared.empty()) continue;
      overlapping.push_back(pair);
      const bool is_overrun = common(write.tile->window, other.tile->window).empty() &&
                              (clobbers(write, other) || clobbers(other, write));
      const auto extent = [&](const Tile& tile) {
        return fmt::format("{}, lies at {}", declared(tile),
                           to_string(hull(tile.window.hull(), footprint.written(tile))));
      };
      Notes notes = is_overrun ? Notes{"this follows from the overrun, and goes with it"}
                               : Notes{extent(*write.tile), extent(*other.tile),
                                       "move one of them, so that the two ranges do not meet"};
      if (!footprint.models_overlap(write.tile, other.tile))
        notes.emplace_back("the bits that this overlap leaves are not modelled, so a board's may differ");
      report(Id::operand_overlap,
             fmt::format("{} writes {} bytes {} through {}, and also {} them through {}", footprint.op,
                         name_of(write.space()), to_string(shared), *write.tile,
                         other.writes() ? "writes" : "reads", *other.tile),
             std::move(notes), fmt::format("{} {}", pair.first->role, pair.second->role));
    }
  }
  return !overlapping.empty();
}

}  // namespace tilesim::checks
