// The whole command, as a user starts it.
#include <fmt/format.h>

#include "benchmark/measure.hpp"
#include "support/cli.hpp"

namespace benchmark {
namespace {

void write_normal(const std::string& python, const std::string& file, int rows, int cols) {
  run_process({python, "-c",
               fmt::format("import numpy, sys; numpy.random.default_rng(1).standard_normal(({}, {}), "
                           "'f4').tofile(sys.argv[1])",
                           rows, cols),
               file});
}

// Times statements that find their input in `x` and leave their result in `y`, with the reading and the
// writing of the two files, but without the start of Python.
Timed in_numpy(const std::string& python, const std::string& input, int cols, std::string_view statements,
               const std::string& output) {
  const std::string program = fmt::format(
      "import numpy, sys, time; start = time.perf_counter(); "
      "x = numpy.fromfile(sys.argv[1], 'f4').reshape(-1, {}); {}; y.tofile(sys.argv[2]); "
      "print(time.perf_counter() - start)",
      cols, statements);
  return [=] { return std::stod(support::run_program({python, "-c", program, input, output}).out); };
}

void measure_large_file(const std::string& python) {
  constexpr int rows = 1 << 20;
  const support::TempDir dir;
  const std::string file = dir / "x.bin";
  write_normal(python, file, rows, 64);
  const Timed numpy = in_numpy(python, file, 64, "y = x.argmax(axis=0).astype('i4')", dir / "y.bin");
  numpy();
  std::vector<std::string> command = tall_run(file, rows);
  command.insert(command.end(), {"--expect", "y=" + dir / "y.bin"});

  const std::vector<double> times = medians({process(command), process({"cat", file}), numpy}, 9);
  print_row("the tall kernel on a 256 MiB file", "times reading the file with cat", times[0] / times[1]);
  print_row("the tall kernel on a 256 MiB file", "times faster than numpy", times[2] / times[0]);
  print_row("the tall kernel on a 256 MiB file", "MiB of memory beyond the input",
            run_process(command).peak_mib - 256);
}

void measure_row_argmax(const std::string& python) {
  constexpr int rows = 1 << 16;
  const support::TempDir dir;
  const std::string file = dir / "x.bin";
  write_normal(python, file, rows, 256);
  const Timed numpy = in_numpy(python, file, 256, "y = x.argmax(axis=1).astype('i4')", dir / "y.bin");
  numpy();
  for (const std::string profile : {"a2a3", "a5"}) {
    const std::vector<double> times =
        medians({process({TILESIM_CLI, "run", support::source_dir() / "sim-tests/benchmark/row_argmax.pto",
                          "--profile", profile, "--in", "x=" + file, "--expect", "y=" + dir / "y.bin"}),
                 numpy},
                9);
    print_row("row argmax of a 64 MiB file on " + profile, "times faster than numpy", times[1] / times[0]);
  }
}

void measure_models(const std::string& python) {
  constexpr int rows = 1 << 16;
  const support::TempDir dir;
  const std::string file = dir / "x.bin";
  write_normal(python, file, rows, 256);
  for (const auto& [kernel, formula] :
       {std::pair("softmax", "e = numpy.exp(x - x.max(1, keepdims=True)); y = e / e.sum(1, keepdims=True)"),
        {"rmsnorm", "y = x / numpy.sqrt((x * x).mean(1, keepdims=True) + 1e-6)"}}) {
    const Timed numpy = in_numpy(python, file, 256, formula, dir / "numpy.bin");
    for (const std::string profile : {"a2a3", "a5"}) {
      const Timed ours =
          process({TILESIM_CLI, "run", support::source_dir() / fmt::format("traces/models/{}.pto", kernel),
                   "--profile", profile, "--in", "x=" + file, "--in", fmt::format("rows={}", rows), "--out",
                   "y=" + dir / "y.bin"});
      // Replacing a file makes some file systems wait for the disk.
      const auto afresh = [&](const Timed& timed, const std::string& output) -> Timed {
        return [=] { return std::filesystem::remove(output), timed(); };
      };
      const std::vector<double> times =
          medians({afresh(ours, dir / "y.bin"), afresh(numpy, dir / "numpy.bin")}, 9);
      print_row(fmt::format("{} of a 64 MiB file on {}", kernel, profile), "times faster than numpy",
                times[1] / times[0]);
    }
  }
}

/// numpy has its weights ready, and computes in f32.
void measure_decode_layer(const std::string& python) {
  const std::string layer = R"(
rng = random.default_rng(1)
x0, k, v, head = (rng.standard_normal(shape, 'f4') for shape in ((8, 256), (128, 32), (128, 32), (256, 512)))
w = rng.standard_normal((5, 256, 256), 'f4')
def norm(x): return x / sqrt((x * x).mean(1, keepdims=True) + 1e-6) / 16
def layer(x):
    s = (norm(x) @ w[0]).reshape(64, 32) @ k.T / 32**0.5
    e = exp(s - s.max(1, keepdims=True))
    x = x + (e @ v / e.sum(1, keepdims=True)).reshape(8, 256) / 4 @ w[1]
    h = norm(x)
    gate = h @ w[2]
    x = x + gate / (1 + exp(-gate)) * (h @ w[3]) / 16 @ w[4]
    return (norm(x) @ head).argmax(1))";
  const double ours =
      medians({process({TILESIM_CLI, "check", support::source_dir() / "traces/models/decode_layer.case.toml",
                        "--profile", "a5"})},
              9)[0];
  print_row("the decode layer on a5, as a whole process", "times numpy's time",
            ours / seconds_in_numpy(python, layer, "layer(x0)"));
}

void measure_small_case(const std::string& python) {
  const support::TempDir dir;
  run_process({TILESIM_CLI, "golden", "--profile", "a2a3", "--dtype", "f32", "--shape", "16x256", "--data",
               "normal", "-o", dir.path()});
  const std::string folder = dir / "tcolargmax_f32_16x256_normal";
  const Timed one_case =
      process({TILESIM_CLI, "run", folder + "/kernel.pto", "--in", "src=" + folder + "/input.bin", "--expect",
               "dst=" + folder + "/golden.bin"});
  const std::vector<double> times = medians({one_case, process({python, "-c", "import numpy"})}, 31);
  print_row("one 16x256 case", "times faster than importing numpy", times[1] / times[0]);
}

void measure_jobs() {
  const support::TempDir dir;
  run_process({TILESIM_CLI, "golden", "--profile", "all", "--suite", "full", "-o", dir.path()});
  const auto check = [&](const std::string& jobs) {
    return process({TILESIM_CLI, "check", dir.path(), "--jobs", jobs});
  };
  const std::vector<double> times = medians({check("1"), check("2")}, 5);
  print_row("check of the full suite, --jobs 2", "times faster than --jobs 1", times[0] / times[1]);
}

}  // namespace

void measure_processes(const std::string& python) {
  measure_large_file(python);
  measure_row_argmax(python);
  measure_models(python);
  measure_decode_layer(python);
  measure_small_case(python);
  measure_jobs();
}

std::vector<std::string> tall_run(const std::string& input, int rows) {
  return {TILESIM_CLI,  "run",  support::source_dir() / "traces/kernels/tall_f32.pto",
          "--profile",  "a2a3", "--in",
          "x=" + input, "--in", fmt::format("rows={}", rows)};
}

}  // namespace benchmark
