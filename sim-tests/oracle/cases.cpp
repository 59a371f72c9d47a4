#include "oracle/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "oracle/draft.hpp"

namespace oracle::cases_detail {

std::string first_difference(const std::string& what, const Bytes& got, const Bytes& want) {
  if (got == want) return "";
  if (got.size() != want.size()) return fmt::format("{} has {} bytes, not {}", what, got.size(), want.size());
  const auto at = std::mismatch(got.begin(), got.end(), want.begin()).first - got.begin();
  const auto end = std::min(at + 16, std::ssize(got));
  return fmt::format("{} first differs at address {}\n  simulator: {:02x}\n  oracle:    {:02x}", what, at,
                     fmt::join(got.begin() + at, got.begin() + end, " "),
                     fmt::join(want.begin() + at, want.begin() + end, " "));
}

std::string findings(const tilesim::RunResult& result) {
  std::string text;
  for (const auto& found : result.diagnostics) text += fmt::format("\n  [{}] {}", found.id, found.message);
  return text;
}

/// Most quirks belong to a2a3, and the other four share their algorithms. Ten seeds in a row meet all five,
/// but a profile that lacks the instruction mostly gives way to one that has it.
const Profile& profile_for(const Row& row, std::uint64_t seed) {
  std::size_t number = std::array{0, 1, 0, 2, 0, 3, 1, 0, 4, 0}[seed % 10];
  while (seed % 7 != 0 && row.types.taken(kProfiles[number]) == 0)
    number = (number + kProfiles.size() - 1) % kProfiles.size();
  return kProfiles[number];
}

/// Half of a5's seeds, and a few of every other profile's.
bool is_for_int64(std::uint64_t seed) { return seed % 10 == 6 || seed % 49 == 0; }

}  // namespace oracle::cases_detail

namespace oracle {

tilesim::RunRequest Case::request() const {
  tilesim::RunRequest request;
  request.target.profile = profile;
  request.target.semantics = semantics;
  request.target.saturate = saturate;
  request.inputs = inputs;
  request.ub_image = ub_image;
  for (const auto& output : expected_outputs) request.outputs.push_back(output.first);
  return request;
}

std::vector<std::string> mnemonics() {
  std::vector<std::string> names;
  for (const Row& row : table()) names.emplace_back(row.mnemonic);
  return names;
}

Case draw_case(const std::string& mnemonic, std::uint64_t seed) {
  std::uint64_t mixed = seed;
  for (const char letter : mnemonic) mixed = mixed * 131 + static_cast<std::uint64_t>(letter);
  Random random(mixed);
  const Row& row = row_of(mnemonic);
  const Profile& profile = cases_detail::profile_for(row, seed);
  while (true) {
    Draft draft(row, profile, random);
    draft.wants_int64 = row.types.has_int64() && cases_detail::is_for_int64(seed);
    try {
      row.draw(draft);
    } catch (const Refusal& refusal) {
      draft.result.refusal_ids = refusal.ids;
    } catch (const Unspecified&) {
      continue;
    }
    return draft.finish(seed);
  }
}

int scaled(int draws) {
  const char* scale = std::getenv("TILESIM_TEST_SCALE");  // NOLINT(concurrency-mt-unsafe)
  return std::max(1, static_cast<int>(draws * (scale == nullptr ? 1 : std::atof(scale))));
}

std::string disagreement(const Case& drawn, const tilesim::RunResult& result) {
  const bool invalid = result.status == tilesim::Status::invalid;
  if (drawn.refused()) {
    for (const auto& found : result.diagnostics) {
      if (invalid && drawn.refusal_ids.contains(found.id)) return "";
    }
    return fmt::format("expected the refusal {}, but {}{}", fmt::join(drawn.refusal_ids, " or "),
                       invalid ? "got another" : "it ran", cases_detail::findings(result));
  }
  if (invalid) return "a legal case was refused" + cases_detail::findings(result);

  Bytes ub = result.ub;
  if (ub.size() == drawn.expected_ub.size()) {
    for (const Span& span : drawn.unstated) {
      std::copy_n(drawn.expected_ub.begin() + span.address, span.bytes, ub.begin() + span.address);
    }
  }
  std::string difference = cases_detail::first_difference("the UB", ub, drawn.expected_ub);
  for (const auto& [name, want] : drawn.expected_outputs) {
    if (!result.outputs.contains(name)) return "there is no output " + name;
    difference += cases_detail::first_difference(name, result.outputs.at(name), want);
  }
  if (!difference.empty()) return difference;
  if (result.status != tilesim::Status::pass && !drawn.may_have_hazard)
    return "a hazard was reported where there is none" + cases_detail::findings(result);
  for (const auto& [id, wanted] : drawn.findings) {
    if ((std::ranges::count(result.diagnostics, id, &tilesim::Diagnostic::id) > 0) != wanted)
      return fmt::format("{} was {}reported{}", id, wanted ? "not " : "wrongly ",
                         cases_detail::findings(result));
  }
  return "";
}

std::string describe(const Case& drawn) {
  return fmt::format("{}, seed {}, profile {}, {} semantics{}\n{}", drawn.mnemonic, drawn.seed, drawn.profile,
                     drawn.semantics == tilesim::Semantics::manual ? "manual" : "device",
                     drawn.saturate ? ", saturating" : "", drawn.trace);
}

}  // namespace oracle
