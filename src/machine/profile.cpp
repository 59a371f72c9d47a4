#include "machine/profile.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace tilesim::inline machine {

std::span<const Profile> profiles() {
  using enum Trait;
  using enum TransferFamily;
  using enum Support;
  constexpr Int kib = 1024;
  const auto set = [](auto... traits) { return ((Bits{1} << static_cast<unsigned>(traits)) | ...); };
  const Bits of_ascend = set(converts_i64, atomics, tables, prefetch, printing, full_gather, dequantises,
                             floored_remainder, fuses);
  const auto with_cube = [](Int ub, Int l0c, Int bias, Int scaling, Int scales) {
    return Rooms{{{ub * kib},
                  {512 * kib},
                  {64 * kib, 512},
                  {64 * kib, 512},
                  {l0c * kib, 1024},
                  {bias * kib, 64},
                  {scaling * kib, 128},
                  {scales * kib},
                  {scales * kib},
                  {ub * kib}}};
  };
  // A barrier on V is needless beside registers, and the compiler drops it, so no profile refuses it.
  // clang-format off
  static const std::vector<Profile> table = {
      // name, aliases, PTOAS's name, memories
      // register, transfers, bf16, tokens, intrinsics, no barrier on, traits, f32 products, blocks at once
      {"a2a3", "a2 a3 ascend910b ascend910c", "a3", with_cube(192, 128, 1, 2, 0),
       256, gap, no, no, yes, {},
       of_ascend | set(works_in_ub, unpublished_rounding, saturates_integers, windows_in_blocks, left_in_rows, stores_mat), {4, 11}, 24},
      {"a5", "ascend950 ascend950pr ascend950dt", "a5", with_cube(256, 256, 4, 4, 4),
       256, stride, yes, yes, yes, {Pipe::s, Pipe::m, Pipe::mte1, Pipe::fix},
       of_ascend | set(computes_i64, moves_to_nz, sizes_nz_by_valid, loads_whole_views, subtracts_bf16_scalar, exact_remainder,
                       joined_cores, orders_matmuls, counts_bytes, shuffles, precise_power,
                       converts_float8, takes_codes), {1, 10}, 36},
      {"kirin9030", "", "", {{{128 * kib}}},
       256, stride, no, assumed, assumed, {Pipe::s}, set(moves_to_nz, dequantises, floored_remainder, keeps_f16_quotients, counts_bytes)},
      {"kirinX90", "", "", {{{128 * kib}}},
       256, gap, no, assumed, assumed, {Pipe::s}, set(windows_in_blocks, keeps_f16_quotients)},
      {"kirinDev0000", "", "", {{{128 * kib}}},
       64, stride, assumed, assumed, assumed, {Pipe::s}, set(moves_to_nz, dequantises, floored_remainder, reduced_divide, counts_bytes, converts_float8)},
  };
  // clang-format on
  return table;
}

void Profile::require_memory(Space space) const {
  if (room(space).bytes > 0) return;
  fail(Id::unsupported,
       fmt::format("a tile in the {} belongs to the cube unit, which is not modelled on {}", name_of(space),
                   name),
       {"that chip adds its products in f16, and how it rounds them is not known"});
}

const Profile& find_profile(std::string_view name) {
  const std::string wanted = lower_case(trim(name));
  for (const Profile& profile : profiles()) {
    const std::vector<std::string> aliases = split(profile.aliases, ' ');
    if (wanted == lower_case(profile.name) || (!wanted.empty() && std::ranges::count(aliases, wanted) > 0))
      return profile;
  }
  require(wanted != "a6", Id::unsupported,
          "the profile a6 is not modelled: that chip has no column arg-reduce");
  fail(Id::bad_input, "there is no profile " + quote(name), suggest(name, profile_names()));
}

}  // namespace tilesim::inline machine

std::vector<std::string> tilesim::profile_names() {
  std::vector<std::string> names;
  for (const Profile& profile : profiles()) names.emplace_back(profile.name);
  return names;
}
