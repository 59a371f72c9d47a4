// Seeded random cases of one instruction each, together with what the oracle says must come of them.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "oracle/tile.hpp"
#include "tilesim/tilesim.hpp"

namespace oracle {

struct Case {
  std::uint64_t seed = 0;
  std::string mnemonic;  ///< Such as "tcolargmin".
  std::string profile;
  tilesim::Semantics semantics = tilesim::Semantics::device;
  bool saturate = false;
  std::string trace;
  tilesim::Bytes ub_image;  ///< The whole UB before the run.
  std::map<std::string, tilesim::Bytes> inputs;

  /// If not empty, the run must be invalid with one of these ids, and nothing else is expected.
  std::set<std::string> refusal_ids;
  tilesim::Bytes expected_ub;
  std::map<std::string, tilesim::Bytes> expected_outputs;  ///< Global memory, for loads and stores.
  std::vector<Span> unstated;            ///< Bytes of the UB that may hold anything afterwards.
  std::map<std::string, bool> findings;  ///< Whether the run must report each of these ids, or must not.

  bool may_have_hazard = false;  ///< If not, a run that is not refused must pass.
  bool plain_data = false;       ///< The sources' valid elements are ordinary finite numbers.

  bool refused() const { return !refusal_ids.empty(); }
  tilesim::RunRequest request() const;
};

/// Every instruction that the oracle models, without "pto.".
std::vector<std::string> mnemonics();

/// The same mnemonic and seed give the same case on every platform.
Case draw_case(const std::string& mnemonic, std::uint64_t seed);

/// `draws` times the environment's TILESIM_TEST_SCALE.
int scaled(int draws);

/// The first way in which `result` is not what the case expects; empty if there is none.
std::string disagreement(const Case& drawn, const tilesim::RunResult& result);

/// The seed, the target and the trace, for a failure message.
std::string describe(const Case& drawn);

}  // namespace oracle
