// The cube unit against numpy on OpenBLAS, on one thread.
#include <fmt/format.h>

#include "benchmark/loops.hpp"
#include "data/generators.hpp"
#include "support/cli.hpp"

namespace benchmark {
namespace {

void measure_one_matmul(const std::string& python) {
  const auto sgemm = [&] {
    return seconds_in_numpy(python, "a = ones((128, 128), 'f4'); b = a.copy(); c = a.copy()",
                            "matmul(a, b, out=c)");
  };
  for (const std::string type : {"f16", "bf16", "i8"}) {
    const tilesim::Kernel kernel = tilesim::Trace(fmt::format(R"(
!left = !pto.tile_buf<left, 128x128x{0}, blayout=col_major, slayout=row_major>
!right = !pto.tile_buf<right, 128x128x{0}, blayout=row_major, slayout=col_major>
!acc = !pto.tile_buf<acc, 128x128x{1}, blayout=col_major, slayout=row_major, fractal=1024>
func.func @matmul(%a: !left, %b: !right, %trips: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c = pto.alloc_tile : !acc
  scf.for %i = %c0 to %trips step %c1 {{
    pto.tmatmul ins(%a, %b : !left, !right) outs(%c : !acc)
  }}
  return
}})",
                                                              type, type == "i8" ? "i32" : "f32"))
                                       .kernel({.profile = "a2a3"});
    for (const std::string kind : {"normal", "ties"}) {
      tilesim::Run run = {.sync = tilesim::Sync::manual};
      run.inputs["a"].generator = tilesim::data::make_generator(kind, 1, tilesim::parse_elem(type));
      run.inputs["b"].generator = tilesim::data::make_generator(kind, 2, tilesim::parse_elem(type));
      const std::vector<double> times = medians({per_trip(kernel, run, 500), sgemm}, 5);
      print_row(fmt::format("tmatmul of 128x128x128 {}, {}", type,
                            kind == "ties" ? "small integers" : "normal data"),
                "times sgemm", times[0] / times[1]);
    }
  }
}

void measure_lm_head(const std::string& python) {
  constexpr double file_mib = 256 + 1;
  const support::TempDir dir;
  // `x` holds the bits of normal values. The statements change some of them.
  const auto write_inputs = [&](std::string_view name, std::string_view statements) {
    run_process({python, "-c",
                 fmt::format("import numpy, sys\nrandom = numpy.random.default_rng(1)\nfor file, rows in "
                             "zip(sys.argv[1:], (16, 32768)):\n"
                             "  x = (random.standard_normal((rows, 4096), 'f4').view('u4') >> "
                             "16).astype('u2'); {}; x.tofile(file)",
                             statements),
                 dir / fmt::format("{}_h.bin", name), dir / fmt::format("{}_w.bin", name)});
    return std::vector<std::string>{TILESIM_CLI,
                                    "run",
                                    support::source_dir() / "traces/models/lm_head.pto",
                                    "--profile",
                                    "a2a3",
                                    "--sync",
                                    "auto",
                                    "--in",
                                    "h=" + dir / fmt::format("{}_h.bin", name),
                                    "--in",
                                    "w=" + dir / fmt::format("{}_w.bin", name),
                                    "--in",
                                    "rows=16",
                                    "--in",
                                    "hidden=4096",
                                    "--in",
                                    "vocab=32768",
                                    "--out",
                                    "logits=" + dir / "logits.bin"};
  };
  const std::vector<std::string> ordinary = write_inputs("normal", "pass");
  const Timed numpy = [&] {
    return std::stod(
        support::run_program({python, "-c",
                              "import numpy, sys, time; start = time.perf_counter(); "
                              "h, w = (numpy.left_shift(numpy.memmap(file, 'u2', 'r'), 16, "
                              "dtype='u4').view('f4').reshape(-1, 4096) for file in sys.argv[1:3]); "
                              "((h @ w.T).view('u4') >> 16).astype('u2').tofile(sys.argv[3]); "
                              "print(time.perf_counter() - start)",
                              dir / "normal_h.bin", dir / "normal_w.bin", dir / "numpy.bin"})
            .out);
  };
  const std::string work = "an LM head of 16x4096x32768 bf16";
  const std::vector<double> times = medians({process(ordinary), numpy}, 5);
  print_row(work, "times numpy's widening and multiplying", times[0] / times[1]);
  print_row(work, "MiB of memory beyond its files", run_process(ordinary).peak_mib - file_mib);
  for (const auto& [kind, statements] : {std::pair("NaNs", "x[:, ::97] = 0x7FC0"),
                                         {"infinities", "x[:, ::97] |= 0x7F80; x[:, ::97] &= 0xFF80"},
                                         {"subnormals", "x &= 0x807F"}}) {
    const std::vector<double> both =
        medians({process(write_inputs("special", statements)), process(ordinary)}, 3);
    print_row(fmt::format("the same on {}", kind), "times ordinary data", both[0] / both[1]);
  }
}

}  // namespace

void measure_cube(const std::string& python) {
  ::setenv("OPENBLAS_NUM_THREADS", "1", 1);  // NOLINT(concurrency-mt-unsafe)
  measure_lm_head(python);
  measure_one_matmul(python);
}

}  // namespace benchmark
