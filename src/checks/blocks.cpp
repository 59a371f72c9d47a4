#include "checks/blocks.hpp"
#include "checks/neighbours.hpp"

#include <utility>

namespace tilesim::checks {

void Blocks::end_block(bool is_retired) {
  for (auto& [buffer, kinds] : usage_) {
    for (Usage& usage : kinds) {
      if (!is_retired) usage.settled = usage.users.size();
      for (; usage.settled < usage.users.size(); ++usage.settled)
        for_each_run(usage.users[usage.settled].bytes,
                     [&earlier = usage.by_earlier_blocks](Range run) { earlier.add(run); });
    }
  }
}

void Blocks::check(const Footprint& footprint, CoreId core, const GlobalMemory& memory,
                   const Reporter& report) {
  bool reported = false;
  for (const Access& access : footprint.accesses) {
    if (!access.is_global() || !memory.buffers[access.buffer].may_be_stored_to ||
        memory.buffers[access.buffer].is_private)
      continue;
    std::array<Usage, 3>& kinds = usage_[access.buffer];
    const Kind own = access.is_atomic ? adds : access.writes() ? writes : reads;
    const auto check_against = [&](Kind kind, Range run) {
      const Int first = kinds[kind].by_earlier_blocks.find(run);
      if (first == run.end || std::exchange(reported, true) || report.repeats(Id::sync_race, cores_topic))
        return;
      const User& user = *std::ranges::find_if(kinds[kind].users, [&](const User& other) {
        return !common(other.bytes, Strided{first, 1}).empty();
      });
      report(Id::sync_race,
             fmt::format("{} {} bytes {} of %{} at line {}, and {} {} them at line {}", core.name(),
                         access.writes() ? "writes" : "reads", to_string(common(user.bytes, as_strided(run))),
                         memory.buffers[access.buffer].name, report.where.line, user.core.name(),
                         kind == reads ? "reads" : "writes", user.line),
             {footprint.op == "tpush" || footprint.op == "tpop"
                  ? "each block needs a ring of its own; derive its place from get_block_idx, or leave the "
                    "ring of a trace unbound"
                  : "nothing orders blocks; derive each one's offsets from get_block_idx, so that their "
                    "outputs are disjoint"},
             cores_topic);
    };
    bool is_first = false;
    for_each_run(access, [&](Range run) {
      for (const Kind kind : {writes, adds, reads}) {
        if (kind != own || own == writes) check_against(kind, run);
      }
      if (!kinds[own].by_all.add(run)) return;
      is_first = access.list == nullptr;
      if (!is_first) kinds[own].users.push_back({as_strided(run), core, report.where.line});
    });
    if (is_first) kinds[own].users.push_back({access.bytes.merged(), core, report.where.line});
  }
}

}  // namespace tilesim::checks
