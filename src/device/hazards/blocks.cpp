#include "device/hazards/blocks.hpp"

#include <utility>

namespace tilesim::hazards {

void Blocks::check(const Footprint& footprint, int block, const GlobalMemory& memory,
                   const Reporter& report) {
  bool reported = false;
  for (const Access& access : footprint.accesses) {
    if (access.tile != nullptr || !memory.buffers[access.buffer].may_be_stored_to) continue;
    auto& [readers, writers] = users_[access.buffer];
    const auto check_against = [&](const RangeMap<User>& users, Range run, std::string_view verb) {
      users.visit(run, [&](Range part, const User& user) {
        if (user.block == block || std::exchange(reported, true)) return;
        report(
            Id::sync_race,
            fmt::format("block {} {} bytes {} of %{} at line {}, and block {} {} them at line {}", block,
                        access.writes() ? "writes" : "reads", to_string(part),
                        memory.buffers[access.buffer].name, report.where.line, user.block, verb, user.line),
            {"nothing orders blocks; derive each one's offsets from pto.get_block_idx, so that their outputs "
             "are disjoint"},
            "blocks");
      });
    };
    RangeMap<User>& own = access.writes() ? writers : readers;
    const auto record = [&, &readers = readers, &writers = writers](Range run) {
      check_against(writers, run, "writes");
      if (access.writes()) check_against(readers, run, "reads");
      std::vector<Range> fresh;
      own.visit(run, [&](Range part, const User&) {
        fresh.push_back({std::exchange(run.begin, part.end), part.begin});
      });
      fresh.push_back(run);
      for (const Range bytes : fresh) own.assign(bytes, {block, report.where.line});
    };
    for_each_run(access.bytes, record);
  }
}

}  // namespace tilesim::hazards
