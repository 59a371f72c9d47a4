// Ten times the job, against the time and the memory.
#include <fmt/format.h>

#include "benchmark/measure.hpp"
#include "support/cli.hpp"

namespace benchmark {
namespace {

constexpr std::string_view launches = R"(#include <acl/acl.h>
#include <cstdlib>
#include <pto/pto-inst.hpp>
using namespace pto;
__global__ AICORE void kernel(__gm__ float* p) {
  Tile<TileType::Vec, float, 1, 64> t;
  GlobalTensor<float, Shape<1, 1, 1, 1, 64>, Stride<1, 1, 1, 64, 1>> g(p + 64 * block_idx);
  TASSIGN(t, 0);
  TEXPANDS(t, float(block_idx));
  pipe_barrier(PIPE_ALL);
  TSTORE(g, t);
}
int main(int, char** argv) {
  void* p;
  aclrtMalloc(&p, 256 * std::atoi(argv[2]), ACL_MEM_MALLOC_HUGE_FIRST);
  for (int i = 0; i < std::atoi(argv[1]); ++i) kernel<<<std::atoi(argv[2]), nullptr, nullptr>>>((float*)p);
}
)";

std::vector<std::string> with(std::vector<std::string> words, std::initializer_list<std::string> more) {
  words.insert(words.end(), more);
  return words;
}

std::string repeated(int count, const std::string& pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

}  // namespace

void measure_scaling() {
  const support::TempDir dir;
  const std::string head =
      "!t = !pto.tile<8x64xf32>\n!i = !pto.tile<1x64xi32>\n.arg %s : !t\n.arg %i : !i\n.const %c0 = 0 : "
      "index\n.const %c1 = 1 : index\n";
  const std::string reduce = "pto.tcolargmax ins(%s : !t) outs(%i : !i)\npto.barrier <PIPE_V>\n";
  const auto trace = [&](const std::string& kind, int count, const std::string& body) {
    return std::vector<std::string>{
        TILESIM_CLI,   "run",  dir.write(fmt::format("{}{}.pto", kind, count), head + body),
        "--profile",   "a2a3", "--in",
        "s=gen:normal"};
  };
  const auto loop = [&](int count) {
    return trace(
        "trips", count,
        fmt::format(".const %n = {} : index\nscf.for %k = %c0 to %n step %c1 {{ {} }}", count, reduce));
  };
  const auto cases = [&](int count) {
    dir.write("one.pto", head + reduce);
    const std::string one =
        "[[case]]\nname = '{}'\ntrace = 'one.pto'\nprofiles = ['a5']\nin.s = 'gen:diagonal'\nexpect.i = [" +
        repeated(8, "0,1,2,3,4,5,6,7,") + "]\n";
    return std::vector<std::string>{
        TILESIM_CLI, "check",
        dir.write(fmt::format("{}.case.toml", count), "format = 1\n" + repeated(count, one)), "--jobs", "1"};
  };
  print_row("ten times the loop trips", "times the memory",
            run_process(loop(1000000)).peak_mib / run_process(loop(100000)).peak_mib);

  const auto scale = [](const std::string& what, int count,
                        const std::function<std::vector<std::string>(int)>& command) {
    const std::vector<double> times = medians({process(command(count)), process(command(10 * count))}, 7);
    print_row(fmt::format("ten times the {}, from {}", what, count), "times the time", times[1] / times[0]);
  };
  scale("rows", 20000, [](int count) { return tall_run("gen:ties", count); });
  scale("statements", 5000,
        [&](int count) { return trace("statements", count, repeated(count / 2, reduce)); });
  scale("tiles", 2000, [&](int count) {
    return trace("tiles", count, repeated(count, "%i{} = tcolargmax %s : !t -> !i\n"));
  });
  scale("loop trips", 50000, loop);
  scale("cases", 500, cases);
  scale("blocks", 2000, [&](int count) {
    return with(trace("blocks", count, reduce), {"--blocks", std::to_string(count)});
  });
  scale("--expect flags", 500, [&](int count) {
    std::vector<std::string> words = trace("expected", count, repeated(count, ".const %k{0} = 7 : i32\n"));
    for (int i = 0; i < count; ++i)
      words = with(std::move(words), {"--expect", fmt::format("k{}={}", i, dir.write("seven.txt", "7\n"))});
    return words;
  });
  scale("steps of a chain", 100, [&](int count) {
    dir.write("step.pto",
              "!w = !pto.partition_tensor_view<1x8xi32>\n!t = !pto.tile<1x8xi32>\n.arg %x : !w\n"
              "pto.tload ins(%x : !w) outs(%t : !t)\npto.tstore ins(%t : !t) outs(%x : !w)\n");
    return std::vector<std::string>{
        TILESIM_CLI, "check",
        dir.write(fmt::format("chain{}.case.toml", count),
                  "format = 1\n[[case]]\nname = 'chain'\nprofiles = ['a5']\nbuffers.x = "
                  "'gen:zeros'\nexpect.x = [0, 0, 0, 0, 0, 0, 0, 0]\n" +
                      repeated(count, "[[case.step]]\ntrace = 'step.pto'\nin.x = '@x'\n"))};
  });
  const auto scatter = [&](int count) {
    return std::vector<std::string>{
        TILESIM_CLI,     "run",  support::source_dir() / "sim-tests/benchmark/scatter.pto",
        "--profile",     "a5",   "--in",
        "at=gen:random", "--in", fmt::format("rows={}", count)};
  };
  scale("scattered stores", 2000, scatter);
  print_row("scattered stores into a table of 20 MiB", "times the table, in memory",
            run_process(scatter(81920)).peak_mib / 20);

  run_process({std::string(TILESIM_CLI) + "-c++", "--cce-aicore-arch=dav-c220-vec",
               dir.write("launches.cpp", launches), "-o", dir / "launches"});
  scale("launches", 500, [&](int count) {
    return std::vector<std::string>{dir / "launches", std::to_string(count), "1"};
  });
  scale("recorded blocks", 300, [&](int count) {
    return std::vector<std::string>{"env", "TILESIM_OPTIONS=--record " + (dir / "recorded"), dir / "launches",
                                    "1", std::to_string(count)};
  });
}

}  // namespace benchmark
