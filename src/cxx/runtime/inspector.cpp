#include "cxx/runtime/inspector.hpp"

#include "cxx/runtime/process.hpp"
#include "device/printing.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::runtime {

void Inspector::show(const isa::Call& call, const device::Issued& issued, device::Core& core) const {
  const std::string place =
      fmt::format("{} at {}:{} ({})", call.name(), data::Path(call.where.file).filename().string(),
                  call.where.line, to_string(core.id().iteration()));
  const std::vector<isa::Role>& roles = call.instruction->roles;
  if (roles[0].kind == isa::Kind::pointer) {
    const View& view = call.view(0);
    return print_(
        fmt::format("{}: byte {} of %{}{}", place, view.offset_bytes.value_or(0),
                    core.memories.global.buffers[view.buffer].name,
                    call.instruction->has_result ? " gives " + hex_text(view.elem, issued.result) : ""));
  }
  if (call.instruction->has_result)
    return print_(fmt::format("{}: {}", place, value_text(call.result, issued.result)));
  // A store writes no tile, so it shows those that it reads.
  const bool writes =
      std::ranges::any_of(roles, [](const isa::Role& role) { return role.is_out && role.is_tile(); });
  for_each_tile(call, [&](const Tile& tile, const isa::Role& role) {
    if (role.kind == isa::Kind::tile && role.is_out == writes &&
        !device::print_tile(print_, fmt::format("{} of {}", role.name, place), core, tile))
      print_("  ... to see the rest, use TPRINT");
  });
}

bool Inspector::after(const isa::Call& call, const device::Issued& issued, device::Core& core) {
  bool wrote_nan = false;
  for_each_tile(call, [&](const Tile& tile, const isa::Role& role) {
    wrote_nan |=
        settings_.stop_at_nan && role.is_out && role.kind == isa::Kind::tile && device::wrote_nan(core, tile);
    const std::pair key(on_chip(tile.space(), tile.storage).begin, tile.where);
    if (!settings_.map || core.id().block > 0 || core.id().seat == Seat::vec1 ||
        !core.footprint().uses(tile) || (map_.size() >= device::most_map_entries && !map_.contains(key)))
      return;
    const MapEntry fresh = {
        fmt::format("line {}", tile.where.line), to_string(tile.type), tile.storage, {}, {},
        std::string(name_of(tile.space()))};
    device::note_use(map_.try_emplace(key, fresh).first->second, tile, core.footprint());
  });
  if (!settings_.looks_at(core.id())) return false;
  const bool stops = wrote_nan || settings_.stop_at.is(call.where);
  if (stops ||
      std::ranges::any_of(settings_.watch, [&](const SourceLine& line) { return line.is(call.where); })) {
    Process::get().has_seen_its_line = true;
    show(call, issued, core);
  }
  return stops;
}

std::vector<MapEntry> Inspector::take_map() {
  std::vector<MapEntry> entries;
  for (auto& [key, entry] : std::exchange(map_, {})) entries.push_back(std::move(entry));
  return entries;
}

}  // namespace tilesim::runtime
