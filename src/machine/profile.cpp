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
  const Bits of_ascend =
      set(converts_i64, atomics, tables, prefetch, printing, full_gather, dequantises, floored_remainder);
  // A barrier on V is needless beside registers, and the compiler drops it, so no profile refuses it.
  // clang-format off
  static const std::vector<Profile> table = {
      // name, aliases, PTOAS's name, memories
      // register, transfers, bf16, tokens, intrinsics, no barrier on, traits
      {"a2a3", "a2 a3 ascend910b ascend910c", "a3", {{{192 * kib}}},
       256, gap, no, no, yes, {}, of_ascend | set(works_in_ub, unpublished_rounding, saturates_integers, windows_in_blocks)},
      {"a5", "ascend950 ascend950pr ascend950dt", "a5", {{{256 * kib}}},
       256, stride, yes, yes, yes, {Pipe::s, Pipe::m, Pipe::mte1, Pipe::fix},
       of_ascend | set(computes_i64, moves_to_nz, sizes_nz_by_valid, loads_whole_views, subtracts_bf16_scalar, exact_remainder)},
      {"kirin9030", "", "", {{{128 * kib}}},
       256, stride, no, assumed, assumed, {Pipe::s}, set(moves_to_nz, dequantises, floored_remainder, keeps_f16_quotients)},
      {"kirinX90", "", "", {{{128 * kib}}},
       256, gap, no, assumed, assumed, {Pipe::s}, set(windows_in_blocks, keeps_f16_quotients)},
      {"kirinDev0000", "", "", {{{128 * kib}}},
       64, stride, assumed, assumed, assumed, {Pipe::s}, set(moves_to_nz, dequantises, floored_remainder, reduced_divide)},
  };
  // clang-format on
  return table;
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
