// The whole command, as a user starts it.
#include <fmt/format.h>

#include "benchmark/measure.hpp"
#include "support/cli.hpp"

namespace benchmark {
namespace {

const std::string tall_kernel = (support::source_dir() / "traces/kernels/tall_f32.pto").string();

std::vector<std::string> tall_run(const std::string& input, int rows) {
  return {TILESIM_CLI,  "run",  tall_kernel,
          "--profile",  "a2a3", "--in",
          "x=" + input, "--in", fmt::format("rows={}", rows)};
}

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
      const std::vector<double> times = medians({ours, numpy}, 5);
      print_row(fmt::format("{} of a 64 MiB file on {}", kernel, profile), "times faster than numpy",
                times[1] / times[0]);
    }
  }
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

std::string repeated(int count, const std::string& pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

}  // namespace

void measure_processes(const std::string& python) {
  measure_large_file(python);
  measure_row_argmax(python);
  measure_models(python);
  measure_small_case(python);
  measure_jobs();
}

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
}

}  // namespace benchmark
