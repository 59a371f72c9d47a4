#include "oracle/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "oracle/draft.hpp"

namespace oracle::cases_detail {

void draw_into(Draft& draft, Family family) {
  switch (family) {
    case Family::tcolargmax: return draw_tcolargmax(draft);
    case Family::tload: return draw_transfer(draft, true);
    case Family::tstore: return draw_transfer(draft, false);
    case Family::tmax: return draw_tmax(draft);
    case Family::tadds: return draw_tadds(draft);
    case Family::texpands: return draw_texpands(draft);
    case Family::tmov: return draw_tmov(draft);
    case Family::tfillpad: return draw_tfillpad(draft);
    case Family::tcolmax: return draw_tcolmax(draft);
    case Family::tpartargmax: return draw_tpartargmax(draft);
    case Family::trowmax: return draw_trowmax(draft);
    case Family::trowargmax: return draw_trowargmax(draft);
    case Family::views: return draw_view(draft);
  }
}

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

Case draw_case(Family family, std::uint64_t seed) {
  Random random(seed * 64 + static_cast<std::uint64_t>(family));
  while (true) {
    Draft draft(random);
    try {
      cases_detail::draw_into(draft, family);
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
  return draws * std::max(1, scale == nullptr ? 1 : std::atoi(scale));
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

  std::string difference = cases_detail::first_difference("the UB", result.ub, drawn.expected_ub);
  for (const auto& [name, want] : drawn.expected_outputs) {
    if (!result.outputs.contains(name)) return "there is no output " + name;
    difference += cases_detail::first_difference(name, result.outputs.at(name), want);
  }
  if (difference.empty() && result.status != tilesim::Status::pass && !drawn.may_have_hazard) {
    return "a hazard was reported where there is none" + cases_detail::findings(result);
  }
  return difference;
}

std::string describe(const Case& drawn) {
  return fmt::format("{}, seed {}, profile {}, {} semantics{}\n{}", drawn.mnemonic, drawn.seed, drawn.profile,
                     drawn.semantics == tilesim::Semantics::manual ? "manual" : "device",
                     drawn.saturate ? ", saturating" : "", drawn.trace);
}

}  // namespace oracle
