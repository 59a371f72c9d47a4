// Blocks on threads, without the files.
#include "benchmark/measure.hpp"
#include "data/files.hpp"
#include "data/generators.hpp"
#include "support/cli.hpp"

namespace benchmark {

void measure_threads() {
  using namespace tilesim;
  constexpr Int rows = 1 << 16;
  constexpr int blocks = 8;
  const Array x = data::generate(data::make_generator("normal", 1, Elem::f32), Elem::f32, {rows, 256}, rows);
  for (const std::string name : {"softmax", "rmsnorm"}) {
    std::string text(data::as_text(
        data::read_bytes(support::source_dir() / fmt::format("traces/models/{}.pto", name)).view()));
    constexpr std::string_view loop = "scf.for %row = %c0 to %rows";
    const Trace trace(text.replace(text.find(loop), loop.size(),
                                   fmt::format(R"(%block = pto.get_block_idx
%number = arith.index_cast %block : i64 to index
%share = arith.constant {} : index
%begin = arith.muli %number, %share : index
%end = arith.addi %begin, %share : index
scf.for %row = %begin to %end)",
                                               rows / blocks)));
    for (const std::string profile : {"a2a3", "a5"}) {
      const auto on = [&, kernel = trace.kernel({.profile = profile})](int jobs) -> Timed {
        Run run = {.outputs = {"y"}, .blocks = blocks, .jobs = jobs};
        run.inputs["x"].bytes = x.bytes.view();
        run.inputs["rows"].bytes = {reinterpret_cast<const std::uint8_t*>(&rows), sizeof rows};
        return [=] {
          return seconds_of([&] {
            if (const Result result = kernel.run(run); result.status != Status::pass)
              throw Error(result.diagnostics.at(0));
          });
        };
      };
      const std::vector<double> times = medians({on(1), on(2)}, 15);
      print_row(fmt::format("{} of 64 MiB in 8 blocks on {}, --jobs 2", name, profile),
                "times faster than --jobs 1", times[0] / times[1]);
    }
  }
}

}  // namespace benchmark
