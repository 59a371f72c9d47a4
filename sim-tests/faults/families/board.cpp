#include "faults/families/board.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "oracle/model/models.hpp"

namespace faults::families::judging {

constexpr std::uint8_t kUnwritten = 0xCD;
constexpr double kUnboundedTolerance = 0.01;

void mark(std::vector<bool>& marks, const std::vector<oracle::Span>& spans, int start) {
  for (const oracle::Span& span : spans) {
    const auto end = std::min<std::ptrdiff_t>(span.address + span.bytes - start, std::ssize(marks));
    for (int i = std::max(span.address - start, 0); i < end; ++i) marks[i] = true;
  }
}

bool tolerated(const Output& output, bool approximate, oracle::Bits got, oracle::Bits want) {
  const double x = oracle::value_of(output.type, got);
  const double y = oracle::value_of(output.type, want);
  if (std::isnan(x) && std::isnan(y)) return output.nan_bits_assumed || approximate;
  if (!approximate || std::isnan(x) || std::isnan(y)) return false;
  const Bound bound = output.bound.value_or(Bound{0, kUnboundedTolerance});
  if (x == y || (std::isfinite(y) && std::fabs(x - y) <= bound.relative * std::fabs(y))) return true;
  if (!oracle::is_float(output.type)) return std::fabs(x - y) <= bound.steps;
  return std::abs(oracle::model::sort_rank(output.type, got) - oracle::model::sort_rank(output.type, want)) <=
         bound.steps;
}

bool differs(const oracle::Machine& machine, const Output& output) {
  const std::uint8_t* dump = output.address ? machine.ub.data() + *output.address : machine.gm.data();
  if (std::equal(output.golden.begin(), output.golden.end(), dump)) return false;
  std::vector<bool> ignored(output.golden.size());
  std::vector<bool> approximate(output.golden.size());
  mark(ignored, output.undefined, 0);
  if (output.address) mark(ignored, machine.unstated, *output.address);
  mark(approximate, output.approximate, 0);

  const int s = oracle::size_of(output.type);
  for (int at = 0; at + s <= std::ssize(output.golden); at += s) {
    oracle::Bits got = 0;
    oracle::Bits want = 0;
    for (int i = at + s - 1; i >= at; --i) {
      got = got << 8 | (ignored[i] ? output.golden[i] : dump[i]);
      want = want << 8 | output.golden[i];
    }
    if (got != want && !tolerated(output, approximate[at], got, want)) return true;
  }
  return false;
}

}  // namespace faults::families::judging

namespace faults::families {

void Board::load(const Case& c) {
  initial.profile = c.profile;
  initial.saturate = c.saturate;
  initial.ub.assign(c.profile.ub_bytes, judging::kUnwritten);
  for (const Fill& fill : c.fills)
    std::copy_n(fill.bytes.data(), fill.bytes.size(), &initial.ub[fill.address]);
  initial.gm = c.table;
  machine = initial;
  instruction = c.instruction;
}

void Board::use_spare_tmp() {
  oracle::Tile tmp = instruction.data().front();
  tmp.name = "tmp";
  tmp.address = static_cast<int>(machine.ub.size());
  tmp.cols = std::max(tmp.cols, oracle::chunk_elems(tmp.type));
  machine.ub.resize(machine.ub.size() + tmp.bytes() + 8192, judging::kUnwritten);
  instruction.ins = instruction.sources();
  instruction.ins.push_back(tmp);
}

bool Board::fails(const Case& c) const {
  return std::any_of(c.outputs.begin(), c.outputs.end(),
                     [&](const Output& output) { return judging::differs(machine, output); });
}

bool Board::has_unstated_output(const Case& c) const {
  for (const Output& output : c.outputs) {
    for (const oracle::Span& span : machine.unstated) {
      if (output.address && span.overlaps({*output.address, static_cast<int>(output.golden.size())}))
        return true;
    }
  }
  return false;
}

}  // namespace faults::families
