// Blocks on threads give the report of one thread.
#include <condition_variable>
#include <random>
#include <thread>

#include "data/generators.hpp"
#include "oracle/cases.hpp"
#include "support/traces.hpp"

namespace jobs_test {

using namespace tilesim;

constexpr Int row_bytes = 256;

/// Block i works on row i of x and z, and stores to row i of y, which grows with it.
std::string kernel_with(const std::string& statements) {
  return fmt::format(R"(!t = !pto.tile_buf<vec, 1x64xf32>
!v = !pto.tensor_view<1x64xf32>
!w = !pto.partition_tensor_view<1x64xf32>
!p = !pto.ptr<f32>
func.func @kernel(%x: !p, %y: !p, %z: !p, %i: index, %rows: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %page = arith.constant 1024 : index
  %one = arith.constant 1.0 : f32
  %at = arith.muli %i, %c64 : index
  %X = pto.make_tensor_view %x, shape = [%rows, %c64], strides = [%page, %c1] : !pto.tensor_view<?x64xf32>
  %Z = pto.make_tensor_view %z, shape = [%rows, %c64], strides = [%c64, %c1] : !pto.tensor_view<?x64xf32>
  %from = pto.partition_view %X, offsets = [%i, %c0], sizes = [%c1, %c64] : !pto.tensor_view<?x64xf32> -> !w
  %shared = pto.partition_view %X, offsets = [%c1, %c0], sizes = [%c1, %c64] : !pto.tensor_view<?x64xf32> -> !w
  %own = pto.partition_view %Z, offsets = [%i, %c0], sizes = [%c1, %c64] : !pto.tensor_view<?x64xf32> -> !w
  %first = pto.partition_view %Z, offsets = [%c0, %c0], sizes = [%c1, %c64] : !pto.tensor_view<?x64xf32> -> !w
  %row = pto.addptr %y, %at : !p -> !p
  %Y = pto.make_tensor_view %row, shape = [%c1, %c64], strides = [%c64, %c1] : !v
  %to = pto.partition_view %Y, offsets = [%c0, %c0], sizes = [%c1, %c64] : !v -> !w
  %a = pto.alloc_tile : !t
  %b = pto.alloc_tile : !t
  %unwritten = pto.alloc_tile : !t
  pto.tload ins(%from : !w) outs(%a : !t)
  pto.tload ins(%own : !w) outs(%b : !t)
  pto.barrier <PIPE_ALL>
{}
  pto.tstore ins(%a : !t) outs(%to : !w)
  return
}})",
                     statements);
}

constexpr auto harmless = std::to_array<std::string_view>({
    "pto.texp ins(%a : !t) outs(%a : !t)",
    "pto.tlog ins(%b : !t) outs(%b : !t)",
    "pto.tsqrt ins(%a : !t) outs(%a : !t)",
    "pto.tdiv ins(%a, %b : !t, !t) outs(%a : !t)",
    "pto.tadd ins(%a, %b : !t, !t) outs(%b : !t)\npto.barrier <PIPE_ALL>\npto.tstore ins(%b : !t) outs(%own "
    ": !w)",
    "pto.tmul ins(%a, %unwritten : !t, !t) outs(%a : !t)",
    "pto.tmov ins(%unwritten : !t) outs(%a : !t)",
    "pto.tstore ins(%unwritten : !t) outs(%own : !w)",
    "pto.tabs ins(%a : !t) outs(%b : !t)\npto.tstore ins(%b : !t) outs(%own : !w)",
    "pto.set_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID1>]",
    "pto.tload ins(%shared : !w) outs(%a : !t)",
    "pto.store_scalar %one, %z[%at] : !p, f32",
});

/// These take one thread.
constexpr auto meeting = std::to_array<std::string_view>({
    "pto.tstore ins(%a : !t) outs(%first : !w)",
    "pto.tstore ins(%a : !t) outs(%first : !w) {atomicType = #pto<atomic_type atomic_add>}",
    "pto.tload ins(%first : !w) outs(%b : !t)",
    "pto.store_scalar %one, %z[%i] : !p, f32",
    "pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID2>]",
    "pto.tprint ins(%a : !t)",
});

std::string drawn_statements(std::mt19937_64& random) {
  std::string text;
  for (Bits n = 0, count = 1 + random() % 5; n < count; ++n) {
    const std::string_view statement =
        random() % 8 == 0 ? meeting[random() % meeting.size()] : harmless[random() % harmless.size()];
    const Bits period = 1 + random() % 4;
    text += fmt::format(R"(%period{0} = arith.constant {1} : index
%turn{0} = arith.constant {2} : index
%rest{0} = arith.remui %i, %period{0} : index
%is{0} = arith.cmpi eq, %rest{0}, %turn{0} : index
scf.if %is{0} {{
{3}
}}
pto.barrier <PIPE_ALL>
)",
                        n, period, random() % period, statement);
  }
  return text;
}

Run run_of(const Int& rows, const Generator& x, const Array& z) {
  Run run = {.outputs = {"y", "z", "a"}, .blocks = static_cast<int>(rows), .with_map = true};
  run.inputs["x"].generator = x;
  run.inputs["z"] = {.bytes = z.bytes.view(), .owner = z.bytes.owner()};
  run.inputs["i"].from_launch = Input::FromLaunch::block_index;
  run.inputs["rows"].from_launch = Input::FromLaunch::block_count;
  return run;
}

std::string report_of(const Result& result) {
  std::string text =
      support::text_of(result.diagnostics) + fmt::format("{} {}\n", result.finished, result.map.size());
  for (const Output& output : result.outputs) {
    text += fmt::format("{} {} {} {}\n", output.port.name, output.never_stored,
                        fmt::join(output.extents, "x"), output.bound.has_value());
    for (const std::vector<Range>* const ranges : {&output.undefined, &output.approximate}) {
      for (const Range range : *ranges) text += to_string(range);
      text += "\n";
    }
    text += std::to_string(std::hash<std::string>()({output.bytes.begin(), output.bytes.end()}));
  }
  return text + std::to_string(std::hash<std::string>()({result.ub.bytes.begin(), result.ub.bytes.end()}));
}

TEST_CASE("one, two and eight threads give the same report", "[jobs]") {
  std::mt19937_64 random(26);
  support::Ids found;
  for (int trial = 0; trial < oracle::scaled(150); ++trial) {
    const std::string text = kernel_with(drawn_statements(random));
    const Kernel kernel = Trace(text).kernel({.profile = random() % 2 == 0 ? "a2a3" : "a5"});
    const auto rows = static_cast<Int>(2 + random() % 20);
    const Generator x = data::make_generator(random() % 3 == 0 ? "edge" : "ties", random(), Elem::f32);
    const Generator z = data::make_generator(random() % 2 == 0 ? "normal" : "ties", random(), Elem::f32);
    const Int max_steps = random() % 10 == 0 ? 400 * rows : limits::default_steps;
    const auto report_with = [&](int jobs) {
      const Array in_place = data::generate(z, Elem::f32, {rows, 64}, rows);
      Run run = run_of(rows, x, in_place);
      std::string printed;
      std::tie(run.jobs, run.max_steps) = std::pair(jobs, max_steps);
      run.print = [&](std::string_view line) { printed += line; };
      const Result result = kernel.run(run);
      found.merge(support::ids_of(result.diagnostics));
      return report_of(result) + printed +
             std::string(in_place.bytes.view().begin(), in_place.bytes.view().end());
    };
    INFO(rows << " blocks on " << kernel.profile() << " of\n" << text);
    const std::string alone = report_with(1);
    for (const int jobs : {2, 8}) REQUIRE(report_with(jobs) == alone);
  }
  for (const char* const id :
       {"approximate", "assumed-behaviour", "sync-race", "uninit-read", "flag-left-set"})
    CHECK(found.contains(id));
}

TEST_CASE("blocks that do not meet run side by side, once each, and an interruption leaves memory as it was",
          "[jobs]") {
  const Kernel kernel = Trace(kernel_with(std::string(harmless[4]) + "\n" + std::string(harmless[0]) +
                                          "\npto.barrier <PIPE_ALL>"))
                            .kernel({.profile = "a5"});
  const Array z = Array::zeros(Elem::f32, 128);
  std::mutex mutex;
  std::condition_variable arrived;
  std::multiset<std::thread::id> threads;
  // Each block asks for its own page of x, and waits there for the other.
  const Generator x = [&](std::span<std::uint8_t> bytes, Int /*first*/, Shape /*grid*/) {
    std::ranges::fill(bytes, 0x3F);
    std::unique_lock lock(mutex);
    threads.insert(std::this_thread::get_id());
    arrived.notify_all();
    arrived.wait_for(lock, std::chrono::seconds(30), [&] { return threads.size() >= 2; });
  };
  Run run = run_of(2, x, z);
  run.jobs = 2;
  CHECK(kernel.run(run).status == Status::pass);
  CHECK(z.at(127) == 0x3F3F3F3F);
  REQUIRE(threads.size() == 2);
  CHECK(*threads.begin() != *threads.rbegin());

  // The other thread stays in its first block until this one has stored, and has been interrupted.
  const Array other = Array::zeros(Elem::f32, 64 * Int{64});
  const std::thread::id caller = std::this_thread::get_id();
  int polls = 0;
  run = run_of(
      64,
      [&](std::span<std::uint8_t> bytes, Int /*first*/, Shape /*grid*/) {
        std::ranges::fill(bytes, 0x3F);
        std::unique_lock lock(mutex);
        arrived.wait_for(lock, std::chrono::seconds(30),
                         [&] { return polls >= 2 || std::this_thread::get_id() == caller; });
      },
      other);
  run.jobs = 2;
  run.poll = [&] {
    const std::scoped_lock lock(mutex);
    CHECK(std::this_thread::get_id() == caller);
    arrived.notify_all();
    if (++polls >= 2) throw std::out_of_range("interrupted");
  };
  CHECK_THROWS_AS(kernel.run(run), std::out_of_range);
  CHECK(std::ranges::count(other.bytes.view(), 0) == 64 * row_bytes);
}

TEST_CASE("threads generate what they share once", "[jobs]") {
  const Kernel kernel =
      Trace(kernel_with("pto.tload ins(%shared : !w) outs(%a : !t)\npto.barrier <PIPE_ALL>"))
          .kernel({.profile = "a5"});
  std::atomic<Int> generated = 0;
  Run run = run_of(
      32, [&](std::span<std::uint8_t> bytes, Int /*first*/, Shape /*grid*/) { generated += length(bytes); },
      Array::zeros(Elem::f32, 32 * Int{64}));
  run.jobs = 4;
  CHECK(kernel.run(run).status == Status::pass);
  CHECK(generated == 31 * Int{4096} + row_bytes);
}

}  // namespace jobs_test
