// What the bounds cost: whole commands with and without them.
#include <fmt/format.h>

#include "benchmark/measure.hpp"
#include "support/cli.hpp"

namespace benchmark {

void measure_bounds(const std::string& python) {
  const support::TempDir dir;
  const std::string script =
      "import numpy, sys; x = numpy.random.default_rng(1).standard_normal(1 << 24, 'f4'); "
      "x.tofile(sys.argv[1]); "
      "x[:1 << 20].astype('f2').tofile(sys.argv[2]); x = (x.view('u4') >> 16).astype('u2'); "
      "x.tofile(sys.argv[3]); x[:1 << 16].tofile(sys.argv[4])";
  run_process({python, "-c", script, dir / "x.bin", dir / "square.bin", dir / "w.bin", dir / "h.bin"});
  struct Work {
    std::string name;
    std::string trace;
    std::vector<std::string> inputs;
  };
  const std::vector<std::string> rows = {"x=" + dir / "x.bin", "rows=65536"};
  for (const auto& [name, trace, inputs] : std::vector<Work>{
           {"softmax of 64 MiB", "softmax", rows},
           {"RMSNorm of 64 MiB", "rmsnorm", rows},
           {"an f16 matmul of 1024x1024x1024",
            "gemm",
            {"a=" + dir / "square.bin", "b=" + dir / "square.bin", "m=1024", "k=1024", "n=1024"}},
           {"an LM head of 16x4096x4096 bf16",
            "lm_head",
            {"h=" + dir / "h.bin", "w=" + dir / "w.bin", "rows=16", "hidden=4096", "vocab=4096"}}}) {
    std::vector<std::string> plain = {TILESIM_CLI, "run",
                                      support::source_dir() / fmt::format("traces/models/{}.pto", trace),
                                      "--profile", "a2a3"};
    for (const std::string& input : inputs) plain.insert(plain.end(), {"--in", input});
    std::vector<std::string> bounded = plain;
    bounded.emplace_back("--bounds");
    const std::vector<double> times = medians({process(bounded), process(plain)}, 7);
    print_row(name + " with bounds", "times the time without", times[0] / times[1]);
    print_row(name + " with bounds", "times the memory without",
              run_process(bounded).peak_mib / run_process(plain).peak_mib);
  }
}

}  // namespace benchmark
