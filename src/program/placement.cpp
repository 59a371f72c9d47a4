#include "program/placement.hpp"

#include <queue>

#include "base/text.hpp"

namespace tilesim::program {
namespace {

struct Need {
  std::size_t site;
  Int bytes;
  Int first_use;
  Int last_use;

  [[nodiscard]] bool meets(const Need& other) const {
    return first_use <= other.last_use && other.first_use <= last_use;
  }
};

using Addresses = std::optional<std::vector<Int>>;

/// The free bytes of a memory, handed out lowest first.
class FreeSpace {
 public:
  explicit FreeSpace(RangeSet free) : free_(std::move(free)) {}

  std::optional<Int> take(Int bytes) {
    const std::optional<Range> gap = free_.first_of_size(bytes);
    if (!gap) return std::nullopt;
    free_.erase({gap->begin, gap->begin + bytes});
    return gap->begin;
  }
  void give_back(Range range) { free_.assign(range); }

 private:
  RangeSet free_;
};

Addresses side_by_side(const std::vector<Need>& needs, const RangeSet& free) {
  FreeSpace space(free);
  std::vector<Int> addresses;
  for (const Need& need : needs) {
    const std::optional<Int> address = space.take(need.bytes);
    if (!address) return std::nullopt;
    addresses.push_back(*address);
  }
  return addresses;
}

template <typename Key>
std::vector<std::size_t> order_by(const std::vector<Need>& needs, const Key& key) {
  std::vector<std::size_t> order(needs.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return key(needs[i]); });
  return order;
}

/// In order of first use, giving space back after each last use. `stuck` is the need that found no room.
Addresses in_order_of_use(const std::vector<Need>& needs, const RangeSet& free, std::size_t& stuck) {
  FreeSpace space(free);
  std::vector<Int> addresses(needs.size());
  std::priority_queue<std::pair<Int, std::size_t>, std::vector<std::pair<Int, std::size_t>>, std::greater<>>
      live;
  for (const std::size_t i :
       order_by(needs, [](const Need& need) { return std::pair(need.first_use, -need.last_use); })) {
    for (; !live.empty() && live.top().first < needs[i].first_use; live.pop()) {
      const std::size_t done = live.top().second;
      space.give_back({addresses[done], addresses[done] + needs[done].bytes});
    }
    const std::optional<Int> address = space.take(needs[i].bytes);
    stuck = i;
    if (!address) return std::nullopt;
    addresses[i] = *address;
    live.emplace(needs[i].last_use, i);
  }
  return addresses;
}

/// Packs better, but takes quadratic time, so it is the last resort and only for kernels of a real size.
Addresses largest_first(const std::vector<Need>& needs, const RangeSet& free) {
  constexpr std::size_t most_needs = 2000;
  if (needs.size() > most_needs) return std::nullopt;
  std::vector<Int> addresses(needs.size(), dynamic);
  for (const std::size_t i : order_by(needs, [](const Need& need) { return -need.bytes; })) {
    RangeSet left = free;
    for (std::size_t other = 0; other < needs.size(); ++other) {
      if (addresses[other] != dynamic && needs[other].meets(needs[i]))
        left.erase({addresses[other], addresses[other] + needs[other].bytes});
    }
    const std::optional<Range> gap = left.first_of_size(needs[i].bytes);
    if (!gap) return std::nullopt;
    addresses[i] = gap->begin;
  }
  return addresses;
}

[[noreturn]] void fail_to_fit(const Program& program, const Sites& sites, const std::vector<Need>& needs,
                              const Need& stuck, Int free_bytes, Space space, Int all_bytes) {
  constexpr std::size_t most_listed = 12;
  Int total = 0;
  Notes notes;
  for (const std::size_t i : order_by(needs, [](const Need& need) { return -need.bytes; })) {
    if (needs[i].first_use > stuck.first_use || needs[i].last_use < stuck.first_use) continue;
    total += needs[i].bytes;
    const ir::Value& value = *program.slots[sites.all[needs[i].site].slot];
    if (notes.size() == most_listed) continue;
    notes.push_back(fmt::format("{} is live: {} bytes, declared at line {}",
                                value.name.empty() ? "an omitted tmp" : "%" + value.name, needs[i].bytes,
                                value.where.line));
  }
  if (free_bytes < all_bytes)
    notes.push_back(fmt::format("tiles with an address take the other {} bytes", all_bytes - free_bytes));
  notes.emplace_back(total > free_bytes ? "make the tiles smaller, and loop over the data"
                                        : "no gap is wide enough; give the tiles addresses");
  fail(Id::out_of_range,
       fmt::format(
           "the tiles that are live together need {} bytes and do not fit the {}, which has {} for them",
           total, name_of(space), free_bytes),
       notes, program.slots[sites.all[stuck.site].slot]->where);
}

void mark_shared(const std::vector<Need>& needs, std::vector<Placement>& placements) {
  const Need* furthest = nullptr;
  const auto end_of = [&](const Need& need) { return placements[need.site].address + need.bytes; };
  for (const std::size_t i :
       order_by(needs, [&](const Need& need) { return placements[need.site].address; })) {
    if (furthest != nullptr && end_of(*furthest) > placements[needs[i].site].address)
      placements[needs[i].site].is_shared = placements[furthest->site].is_shared = true;
    if (furthest == nullptr || end_of(needs[i]) > end_of(*furthest)) furthest = &needs[i];
  }
}

/// A matmul writes 16 rows at least.
Int own_bytes(const ir::Type& type) {
  const TileType& tile = type.tile;
  const Int padding = tile.space == Space::l0c ? (up16(tile.rows) - tile.rows) * tile.pitch_bytes() : 0;
  return checked_mul_add(slot_bytes(tile), type.count, padding);
}

void place_in(Space space, const Room& memory, const Program& program, const Sites& sites,
              const Survey& survey, const std::map<Slot, bool>& named, std::vector<Placement>& placements) {
  const bool is_ub = space == Space::ub;
  // Addresses that depend on data are not known yet. They mostly start at 0, so the other tiles then keep to
  // the top.
  const auto mirrored = [&](Range range) {
    return survey.has_computed_address ? Range{memory.bytes - range.end, memory.bytes - range.begin} : range;
  };
  std::vector<Need> needs;
  RangeSet free;
  free.assign({0, memory.bytes});
  if (is_ub && survey.uses_hidden_scratch) free.erase(mirrored({hidden_scratch().address, memory.bytes}));
  for (std::size_t i = 0; i < sites.all.size(); ++i) {
    const Site& site = sites.all[i];
    const ir::Type& type = program.type(site.slot);
    if (type.tile.space != space) continue;
    const auto name = named.find(sites.family[site.slot]);
    const bool to_the_end = name != named.end() && name->second;
    const Int declared = round_up(own_bytes(type), memory.alignment);
    const auto as_tmp = survey.family_tmp_bytes.find(sites.family[site.slot]);
    const Int tmp_bytes = as_tmp == survey.family_tmp_bytes.end() ? 0 : up32(as_tmp->second);
    const Int bytes = site.is_only_tmp && name == named.end() ? tmp_bytes : std::max(declared, tmp_bytes);
    for (auto at = survey.addresses.lower_bound({i, 0}); at != survey.addresses.end() && at->first == i;
         ++at) {
      free.erase(mirrored({at->second / memory.alignment * memory.alignment,
                           round_up(at->second + bytes, memory.alignment)}));
    }
    if (site.has_address || (site.first_use < 0 && name == named.end()) || bytes == 0) continue;
    placements[i] = {0, bytes, 1 + length(site.carriers)};
    needs.push_back({i, checked_mul_add(bytes, placements[i].copies),
                     site.first_use < 0 ? sites.end : site.first_use,
                     to_the_end || site.first_use < 0 ? sites.end : site.last_use});
  }

  if (needs.empty()) return;
  std::size_t stuck = 0;
  const auto fit_into = [&](const RangeSet& room) {
    Addresses found = side_by_side(needs, room);
    if (!found) found = in_order_of_use(needs, room, stuck);
    return found ? found : largest_first(needs, room);
  };
  RangeSet below_cache = free;
  below_cache.erase(mirrored({std::min(thread_cache_address, memory.bytes), memory.bytes}));
  Addresses addresses = is_ub && survey.runs_threads ? fit_into(below_cache) : std::nullopt;
  if (!addresses) addresses = fit_into(free);
  if (!addresses) {
    Int free_bytes = 0;
    for (const Range gap : free.ranges()) free_bytes += gap.size();
    fail_to_fit(program, sites, needs, needs[stuck], free_bytes, space, memory.bytes);
  }
  for (std::size_t i = 0; i < needs.size(); ++i)
    placements[needs[i].site].address = mirrored({(*addresses)[i], (*addresses)[i] + needs[i].bytes}).begin;
  mark_shared(needs, placements);
}

/// MX scales lie at a sixteenth of their operand's address.
void follow_operands(const Sites& sites, const Survey& survey, std::vector<Placement>& placements) {
  std::map<Slot, std::size_t> site_of;
  for (std::size_t i = 0; i < sites.all.size() && !sites.scaled.empty(); ++i)
    site_of.emplace(sites.family[sites.all[i].slot], i);
  for (const auto& [scales, operand] : sites.scaled) {
    if (!site_of.contains(scales) || !site_of.contains(operand) || sites.all[site_of[scales]].has_address)
      continue;
    const std::size_t leader = site_of[operand];
    const auto given = survey.addresses.lower_bound({leader, 0});
    Placement& own = placements[site_of[scales]];
    own.address = (given != survey.addresses.end() && given->first == leader ? given->second
                                                                             : placements[leader].address) /
                  16;
    own.is_shared = true;
  }
}

}  // namespace

std::vector<Placement> place(const Program& program, const Sites& sites, const Survey& survey,
                             const std::map<Slot, bool>& named, const Profile& profile) {
  std::vector<Placement> placements(sites.all.size());
  for (const Space space : tile_spaces) {
    Room room = profile.room(space);
    if (!sites.scaled.empty() && (space == Space::l0a || space == Space::l0b)) room.alignment = 1024;
    place_in(space, room, program, sites, survey, named, placements);
  }
  follow_operands(sites, survey, placements);
  return placements;
}

}  // namespace tilesim::program
