// Its project may use -ffast-math, which also makes the process flush subnormals. So it compares only
// integers.
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <tilesim/kernel.hpp>

namespace {

using Row = std::array<std::uint32_t, 8>;

std::uint32_t bits_of(const std::string& instruction, std::uint32_t left, std::uint32_t right) {
  Row a{};
  Row b{};
  a.fill(left);
  b.fill(right);
  tilesim::Run run;
  run.outputs = {"d"};
  run.inputs["a"].bytes = {reinterpret_cast<const std::uint8_t*>(a.data()), sizeof a};
  run.inputs["b"].bytes = {reinterpret_cast<const std::uint8_t*>(b.data()), sizeof b};
  const tilesim::Trace trace("!t = !pto.tile<1x8xf32>\n%d = " + instruction + " %a, %b : (!t, !t) -> !t");
  std::uint32_t result = 0;
  std::memcpy(&result, trace.kernel({"a2a3"}).run(run).outputs.at(0).bytes.data(), sizeof result);
  return result;
}

}  // namespace

int main() {
  // 5 / 3, which 5 times the reciprocal of 3 misses; the sum of two subnormals; and -0 + 0.
  const bool is_right = bits_of("tdiv", 0x40A00000, 0x40400000) == 0x3FD55555 && bits_of("tadd", 1, 2) == 3 &&
                        bits_of("tadd", 0x80000000, 0) == 0;
  return is_right ? 0 : 1;
}
