// Faults that a board could have in any instruction, and how many of them a suite of hardware cases exposes.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oracle/model.hpp"

namespace faults::families {

/// Bytes that the UB holds before the instruction.
struct Fill {
  int address = 0;
  oracle::Bytes bytes;
};

/// How far an approximate element may be off. Staying within either limit is enough.
struct Bound {
  int steps = 0;
  double relative = 0;
};

struct Output {
  std::optional<int> address;  ///< The table in global memory has none.
  oracle::Type type = oracle::Type::f32;
  oracle::Bytes golden;
  std::vector<oracle::Span> undefined;  ///< Counted from the output's start, like `approximate`.
  std::vector<oracle::Span> approximate;
  std::optional<Bound> bound;
  bool nan_bits_assumed = false;
};

struct Case {
  std::string name;
  oracle::Profile profile = oracle::kProfiles[0];
  bool saturate = false;
  oracle::Instruction instruction;
  oracle::Type type = oracle::Type::f32;  ///< That of the values, not of masks or indices.
  std::vector<Fill> fills;                ///< Later ones lie on top.
  oracle::Bytes table;
  std::vector<Output> outputs;
};

/// The profile's cases in a suite's folder, but for column arg-reductions and probes of an assumption.
std::vector<Case> read_suite(const std::filesystem::path& dir, const oracle::Profile& profile);

struct Health {
  std::vector<std::string> disagreeing;
  std::vector<std::string> skipped;  ///< The oracle refuses these cases, or leaves their outcome open.
  int partly_unstated = 0;           ///< The cases with output bytes that the oracle does not state.
};

/// Runs the cases on a board without faults.
Health check_healthy(const std::vector<Case>& cases);

struct Tally {
  int applicable = 0;
  std::vector<std::string> missed;

  [[nodiscard]] int exposed() const { return applicable - static_cast<int>(missed.size()); }
};

using TallyByFamily = std::map<std::string, Tally>;

struct Score {
  /// Each fault counts once, and any of its instructions may expose it.
  TallyByFamily catalogue;

  /// Each generic fault counts once for each of its instructions, under the name "fault in mnemonic".
  TallyByFamily confined;
};

Tally total(const TallyByFamily& tallies);

/// Only cases of this profile that the healthy board passes can expose a fault.
Score score(const oracle::Profile& profile, const std::vector<Case>& cases);

}  // namespace faults::families
