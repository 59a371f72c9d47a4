#include "base/text.hpp"
#include "cli/command.hpp"
#include "isa/instruction.hpp"

namespace tilesim::cli {
namespace {

Json execute_profiles(const Options& options, const Console& console) {
  static_cast<void>(options.operands({}, 0, 0));
  constexpr std::string_view row = "{:<14}{:<9}{:<12}{:<11}{:<39}{}";
  const auto print_row = [&](const auto&... cells) {
    console.print(fmt::format("{}\n", trim(fmt::format(fmt::runtime(row), cells...))));
  };
  print_row("profile", "UB", "arg-reduce", "transfers", "source types", "also called");
  Json runs = Json::array();
  for (const Profile& profile : profiles()) {
    const std::string_view algorithm = profile.has(Trait::works_in_ub) ? "memory" : "register";
    const std::string_view transfers = profile.transfers == TransferFamily::gap ? "gap" : "stride";
    const std::vector<std::string> types =
        isa::find_instructions("tcolargmax").front()->types({&profile}).taken.names();
    print_row(profile.name, fmt::format("{} KiB", profile.ub_bytes() / 1024), algorithm, transfers,
              join(types, " "), profile.aliases);
    report::Record record;
    record.name = record.profile = profile.name;
    record.status = Status::pass;
    runs.push_back(to_json(record));
    runs.back().update({{"ub_bytes", profile.ub_bytes()},
                        {"register_bytes", profile.register_bytes},
                        {"has_cube", profile.has_cube()},
                        {"algorithm", algorithm},
                        {"transfers", transfers},
                        {"types", types}});
  }
  console.print("\nThe memories of a cube core, in KiB:\n");
  for (const Profile& profile : profiles()) {
    std::vector<std::string> sizes;
    for (const Space space : tile_spaces) {
      if (space != Space::ub && profile.room(space).bytes > 0)
        sizes.push_back(fmt::format("{} {}", name_of(space), profile.room(space).bytes / 1024));
    }
    console.print(fmt::format("{:<14}{}\n", profile.name, profile.has_cube() ? join(sizes) : "not modelled"));
  }
  console.print(
      "\nThe model was read from the vendor's sources and documents; none of it has run on a device.\n"
      "The Kirin profiles assume that their intrinsics behave like those documented for a2a3 and a5.\n"
      "kirinDev0000 also assumes 64-byte registers and bf16. a6 is refused: it has no column arg-reduce.\n");
  return report::make_report(std::move(runs));
}

}  // namespace

const Command profiles_command = {"profiles",         "[FLAGS]",     "List the SoC profiles.",
                                  "tilesim profiles", [](Flags&) {}, execute_profiles};

}  // namespace tilesim::cli
