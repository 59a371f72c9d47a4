// C++ kernels: their time to compile, and to run beside the same kernel as a trace.
#include <fmt/format.h>

#include "benchmark/measure.hpp"
#include "support/cli.hpp"

namespace benchmark {
namespace {

constexpr std::string_view loop_in_cpp = R"(#include <acl/acl.h>
#include <cstdlib>
#include <pto/pto-inst.hpp>
using namespace pto;
__global__ AICORE void kernel(__gm__ float* p, int passes) {
  Tile<TileType::Vec, float, ROWS, 64> a, b;
  GlobalTensor<float, Shape<1, 1, 1, ROWS, 64>, Stride<1, 1, 1, 64, 1>> g(p);
  TASSIGN(a, 0);
  TASSIGN(b, 32768);
  for (int i = 0; i < passes; ++i) {
    TLOAD(a, g);
    PtoSetWaitFlag<PIPE_MTE2, PIPE_V>();
    TMAX(b, a, a);
    PtoSetWaitFlag<PIPE_V, PIPE_MTE3>();
    TSTORE(g, b);
    pipe_barrier(PIPE_ALL);
  }
}
int main(int, char** argv) {
  void* p;
  aclrtMalloc(&p, ROWS * 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(p, ROWS * 256, 0, ROWS * 256);
  kernel<<<1, nullptr, nullptr>>>((float*)p, std::atoi(argv[1]));
}
)";

constexpr std::string_view host_loop = R"(#include <vector>
#ifdef __CCE_AICORE__
#include <pto/pto-inst.hpp>
#endif
int main() {
  std::vector<float> values(4096, 1);
  float* const p = values.data();
  for (int pass = 0; pass < 10000; ++pass) {
    for (int i = 0; i < 4096; ++i) ARRAY[i] = ARRAY[i] * 0.5f + 1;
  }
}
)";

constexpr std::string_view loop_in_ir = R"(!t = !pto.tile<{0}x64xf32>
!g = !pto.partition_tensor_view<{0}x64xf32>
.arg %g : !g
.arg %passes : index
.const %c0 = 0 : index
.const %c1 = 1 : index
%a = pto.alloc_tile : !t
%b = pto.alloc_tile : !t
scf.for %i = %c0 to %passes step %c1 {{
  pto.tload ins(%g : !g) outs(%a : !t)
  pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
  pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
  pto.tmax ins(%a, %a : !t, !t) outs(%b : !t)
  pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
  pto.wait_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
  pto.tstore ins(%b : !t) outs(%g : !g)
  pto.barrier <PIPE_ALL>
}}
)";

}  // namespace

void measure_kernels() {
  const support::TempDir dir;
  const std::string wrapper = TILESIM_CLI "-c++";
  const std::vector<double> compiles = medians(
      {process({wrapper, "-O0", "-c", support::source_dir() / "traces/cpp/argmax_kernel.cpp", "-o",
                dir / "kernel.o"}),
       process({"c++", "-O0", "-c", dir.write("empty.cpp", "#include <iostream>\n"), "-o", dir / "empty.o"})},
      9);
  print_row("compiling a C++ kernel at -O0", "times a file that includes <iostream>",
            compiles[0] / compiles[1]);

  for (const std::string array : {"p", "values"}) {
    run_process({wrapper, "-O0", "-DARRAY=" + array, dir.write("host.cpp", host_loop), "-o", dir / "with"});
    run_process({"c++", "-O0", "-DARRAY=" + array, dir / "host.cpp", "-o", dir / "without"});
    const std::vector<double> runs = medians({process({dir / "with"}), process({dir / "without"})}, 5);
    print_row(
        fmt::format("a host loop over {} at -O0, beside a kernel", array == "p" ? "an array" : "a vector"),
        "times without tilesim", runs[0] / runs[1]);
  }

  for (const int rows : {1, 128}) {
    run_process({wrapper, "-O0", "--cce-aicore-arch=dav-c220-vec", fmt::format("-DROWS={}", rows),
                 dir.write("loop.cpp", loop_in_cpp), "-o", dir / "loop"});
    const std::vector<double> runs =
        medians({process({dir / "loop", "100000"}),
                 process({TILESIM_CLI, "run", dir.write("loop.pto", fmt::format(loop_in_ir, rows)),
                          "--profile", "a2a3", "--in", "g=gen:zeros", "--in", "passes=100000"})},
                5);
    print_row(fmt::format("a C++ kernel at -O0, on tiles of {}x64", rows), "times its trace",
              runs[0] / runs[1]);
  }
}

}  // namespace benchmark
