#include "machine/profile.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace tilesim::inline machine {

std::span<const Profile> profiles() {
  using enum Algorithm;
  using enum TransferFamily;
  using enum Support;
  constexpr Int kib = 1024;
  // A barrier on V is needless beside registers, and the compiler drops it, so no profile refuses it.
  // clang-format off
  static const std::vector<Profile> table = {
      // name          aliases                              headers             UB         register algorithm  transfers bf16     tokens   intrinsics
      {"a2a3",         "a2 a3 ascend910b ascend910c",       Headers::a2a3,      "a3", 192 * kib, 256,     memory,    gap,      no,      no,      yes,     {}},
      {"a5",           "ascend950 ascend950pr ascend950dt", Headers::a5,        "a5", 256 * kib, 256,     registers, stride,   yes,     yes,     yes,     {Pipe::s, Pipe::m, Pipe::mte1, Pipe::fix}},
      {"kirin9030",    "",                                  Headers::kirin9030, "",   128 * kib, 256,     registers, stride,   no,      assumed, assumed, {Pipe::s}},
      {"kirinX90",     "",                                  Headers::kirin_x90, "",   128 * kib, 256,     registers, gap,      no,      assumed, assumed, {Pipe::s}},
      {"kirinDev0000", "",                                  Headers::kirin_dev, "",   128 * kib, 64,      registers, stride,   assumed, assumed, assumed, {Pipe::s}},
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
