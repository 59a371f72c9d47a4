#include "api/cores.hpp"

namespace tilesim::api {
namespace {

using Block = std::vector<interp::Interpreter*>;

/// Of the cores that have the value, the first that owns its memory.
interp::Interpreter* holder_of(const Block& cores, const interp::Named& port) {
  interp::Interpreter* holder = nullptr;
  for (interp::Interpreter* const core : cores) {
    if (std::holds_alternative<std::monostate>(core->values[port.slot])) continue;
    if (port.type().is_scalar() || (port.type().tile.space == Space::ub) != (core->id.seat == Seat::cube))
      return core;
    if (holder == nullptr) holder = core;
  }
  return holder;
}

void read_tiles(const Block& cores, std::vector<interp::MarkedOutput>& outputs) {
  const interp::Job& job = cores[0]->exec.job;
  // An input that nothing uses must still fit its tile.
  for (interp::Interpreter* const core : cores) {
    for (const program::Site& site : core->exec.sites.all) {
      const auto* tile = std::get_if<interp::TileHandle>(&core->values[site.slot]);
      if (tile != nullptr && site.first_use < 0 && job.inputs.contains(site.slot))
        core->tiles.prepare(**tile);
    }
  }
  for (std::size_t i = 0; i < job.outputs.size(); ++i) {
    const interp::Named& port = job.outputs[i];
    if (port.type().is_memory()) continue;
    interp::Interpreter* const core = holder_of(cores, port);
    if (core == nullptr)
      fail(Id::bad_input, fmt::format("%{} cannot be read back: the run never reached it", port.value->name),
           {}, port.value->where);
    outputs[i] =
        port.type().is_scalar()
            ? core->scalar_output(port.slot)
            : core->tiles.read(
                  *std::get<interp::TileHandle>(core->values[port.slot]), port.is_implied,
                  core->watcher ? &core->watcher->chip_writers[index_of(port.type().tile.space)] : nullptr);
  }
}

void read_memories(const Block& cores, Result& result) {
  const auto first_where = [&](bool is_cube) {
    const auto found = std::ranges::find_if(
        cores, [&](const auto* core) { return (core->id.seat == Seat::cube) == is_cube; });
    return found == cores.end() ? cores[0] : *found;
  };
  interp::Interpreter* const vector = first_where(false);
  interp::Interpreter* const cube = first_where(true);
  const Blob& image = vector->core->ub.image();
  result.ub = {{"UB", Port::Kind::memory, "u8"}, image.view(), image.owner()};
  for (const Space space : tile_spaces) {
    if (space != Space::ub && cube->core->memories.has_used(space))
      result.cube_memories.emplace(space > Space::scaling ? name_of(space) : location_of(space),
                                   cube->core->read_back(space));
  }
  result.map = vector->tiles.map();
  if (cube == vector) return;
  for (MapEntry& entry : cube->tiles.map()) {
    const auto same = std::ranges::find_if(result.map, [&](const MapEntry& other) {
      return std::tie(other.name, other.declared, other.memory) ==
             std::tie(entry.name, entry.declared, entry.memory);
    });
    same == result.map.end() ? result.map.push_back(std::move(entry))
                             : void(same->touched = hull(same->touched, entry.touched));
  }
  std::ranges::stable_sort(result.map, {}, [](const MapEntry& entry) {
    return std::pair(std::ranges::find(tile_spaces, entry.memory, [](Space space) { return name_of(space); }),
                     entry.declared.begin);
  });
}

}  // namespace

std::optional<Moment> Cores::run() {
  device::Launch& launch = exec_.launch;
  std::vector<CoreId> returned;
  std::optional<Moment> stop;
  launch.run([&](CoreId id) {
    std::erase_if(returned, [&](CoreId other) {
      return other.block != id.block && (other.block == 0 || cores_.erase(other) > 0);
    });
    interp::Interpreter& core = cores_.try_emplace(id, exec_, id).first->second;
    core.count_steps(launch.model.profile->ub_bytes() / 1024 + length(exec_.program.slots) / 512);
    std::optional<Moment> stopped = core.run();
    returned.push_back(id);
    if (!stopped) return;
    std::tie(stop, shown_) = std::pair(std::move(stopped), id);
    launch.scheduler.cancel();
  });
  return stop;
}

std::vector<interp::MarkedOutput> Cores::read(Result& result) {
  std::vector<interp::MarkedOutput> outputs(exec_.job.outputs.size());
  Block block;
  for (const Seat seat : {shown_.seat, Seat::vec0, Seat::cube, Seat::vec1}) {
    if (const auto core = cores_.find({shown_.block, seat}); core != cores_.end())
      block.push_back(&core->second);
  }
  read_tiles(block, outputs);
  read_memories(block, result);
  return outputs;
}

}  // namespace tilesim::api
