// Runs a suite on the healthy board and on each faulty one.
#include <algorithm>

#include "faults/families/fault.hpp"

namespace faults::families::scoring {

enum class Verdict { passes, fails, open };

Verdict verdict_of(Board& board, const Case& c, const Defect& defect) {
  board.load(c);
  try {
    defect(board);
  } catch (const oracle::Refusal&) {
    return Verdict::open;
  } catch (const oracle::Unspecified&) {
    return Verdict::open;
  }
  return board.fails(c) ? Verdict::fails : Verdict::passes;
}

int cost_of(const Case& c) {
  int elements = 0;
  for (const oracle::Tile& tile : c.instruction.data()) elements += tile.valid_rows * tile.valid_cols;
  return elements;
}

class Scorer {
 public:
  Scorer(const oracle::Profile& profile, const std::vector<Case>& cases) {
    for (const Case& c : cases) {
      if (c.profile.number != profile.number) continue;
      candidates_[c.instruction.mnemonic()].push_back({&c, cost_of(c), std::nullopt});
    }
    for (auto& entry : candidates_) {
      std::stable_sort(entry.second.begin(), entry.second.end(),
                       [](const Candidate& a, const Candidate& b) { return a.cost < b.cost; });
    }
  }

  bool exposes(const Fault& fault, const std::string& mnemonic) {
    for (Candidate& candidate : candidates_[mnemonic]) {
      const Case& c = *candidate.c;
      if (!fault.touches(c) || verdict_of(board_, c, fault.defect) != Verdict::fails) continue;
      // A case that a healthy board fails too says nothing about the fault.
      if (!candidate.healthy) candidate.healthy = verdict_of(board_, c, &Board::run);
      if (candidate.healthy == Verdict::passes) return true;
    }
    return false;
  }

 private:
  struct Candidate {
    const Case* c;
    int cost;
    std::optional<Verdict> healthy;
  };

  std::map<std::string, std::vector<Candidate>> candidates_;
  Board board_;
};

void count(Tally& tally, const std::string& name, bool exposed) {
  ++tally.applicable;
  if (!exposed) tally.missed.push_back(name);
}

}  // namespace faults::families::scoring

namespace faults::families {

Health check_healthy(const std::vector<Case>& cases) {
  Health health;
  Board board;
  for (const Case& c : cases) {
    const scoring::Verdict verdict = scoring::verdict_of(board, c, &Board::run);
    if (verdict == scoring::Verdict::fails) health.disagreeing.push_back(c.name);
    if (verdict == scoring::Verdict::open) {
      health.skipped.push_back(c.name);
    } else if (board.has_unstated_output(c)) {
      ++health.partly_unstated;
    }
  }
  return health;
}

Tally total(const TallyByFamily& tallies) {
  Tally sum;
  for (const auto& [family, tally] : tallies) {
    sum.applicable += tally.applicable;
    sum.missed.insert(sum.missed.end(), tally.missed.begin(), tally.missed.end());
  }
  return sum;
}

Score score(const oracle::Profile& profile, const std::vector<Case>& cases) {
  scoring::Scorer scorer(profile, cases);
  Score result;
  for (const Family& family : catalogue()) {
    for (const Fault& fault : family.faults) {
      const std::vector<std::string> mnemonics = fault.mnemonics(profile);
      bool anywhere = false;
      for (const std::string& mnemonic : mnemonics) {
        if (anywhere && !fault.is_generic()) break;
        const bool exposed = scorer.exposes(fault, mnemonic);
        anywhere = anywhere || exposed;
        if (fault.is_generic())
          scoring::count(result.confined[family.name], fault.name + " in " + mnemonic, exposed);
      }
      if (!mnemonics.empty()) scoring::count(result.catalogue[family.name], fault.name, anywhere);
    }
  }
  return result;
}

}  // namespace faults::families
