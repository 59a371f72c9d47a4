#include "checks/phases.hpp"

namespace tilesim::checks {
namespace {

constexpr Int bytes_per_bit = 512;

template <typename Visit>
void for_each_bit(const Footprint& footprint, const Visit& visit) {
  const auto in_l0c = std::ranges::find_if(
      footprint.matrices, [](const auto& matrix) { return matrix.second.space() == Space::l0c; });
  Int next = 0;
  in_l0c->second.matrix.whole_boxes().for_each_part([&](const Strided& part) {
    for_each_run(part, [&](Range run) {
      for (next = std::max(next, run.begin / bytes_per_bit); next * bytes_per_bit < run.end; ++next)
        visit(next);
    });
  });
}

}  // namespace

Clock Phases::wait(const Footprint& footprint) const {
  const bool is_matmul = footprint.pipe == Pipe::m;
  Clock known = {};
  for_each_bit(footprint, [&](Int number) {
    const auto found = bits_.find(number);
    const Bit bit = found == bits_.end() ? Bit{} : found->second;
    advance(known, bit.done);
    if (bit.is_set != is_matmul) return;
    const std::string bytes = to_string({number * bytes_per_bit, (number + 1) * bytes_per_bit});
    fail(Id::sync_deadlock,
         fmt::format("{} waits for a final {} of L0C bytes {}, so the device would hang", footprint.op,
                     is_matmul ? "read" : "matmul", bytes),
         {is_matmul ? fmt::format(
                          "line {} was final; store its result with a final phase first, or make it partial",
                          bit.where.line)
          : found == bits_.end()
              ? "give the last matmul of the sum a final phase, and store only what it computed"
              : fmt::format("the read of line {} was final; make it partial, or give the matmul after it a "
                            "final phase",
                            bit.where.line)});
  });
  return known;
}

void Phases::flip(const Footprint& footprint, const Clock& done, Where where) {
  for_each_bit(footprint, [&](Int number) { bits_[number] = {footprint.pipe == Pipe::m, done, where}; });
}

void Phases::finish(Findings& findings) const {
  const auto left = std::ranges::find_if(bits_, [](const auto& bit) { return bit.second.is_set; });
  if (left == bits_.end()) return;
  findings.add(
      diagnose(Id::flag_left_set,
               "the kernel returns before a final read of this final matmul, which upsets the next kernel",
               {"store all of its result with a final phase"}, left->second.where));
}

}  // namespace tilesim::checks
