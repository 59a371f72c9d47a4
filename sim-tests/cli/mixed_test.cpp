// Mixed kernels from the command line. The enumeration in `interleavings/cores` judges flags and FIFOs.
#include <regex>

#include "base/text.hpp"
#include "cli/workspace.hpp"

namespace cli_test {
namespace {

struct Mixed : Workspace {
  /// Writes m.pto, whose sections may use `%x`, `%w`, the constants and the core's number `%v`.
  void write_kernel(const std::string& cube, const std::string& vector) const {
    write("m.pto", fmt::format(R"(func.func @m(%x: !pto.ptr<i32>, %w: !pto.ptr<i32>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  pto.section.cube {{
{}
  }}
  pto.section.vector {{
    %subblock = pto.get_subblock_idx
    %v = arith.trunci %subblock : i64 to i32
{}
  }}
  return
}}
)",
                               cube, vector));
  }

  void run(int exit_code, const std::string& flags, const std::string& part) const {
    expect(exit_code, "tilesim run m.pto --profile a2a3 --in x=gen:zeros " + flags, part);
  }
};

std::string example(const std::string& profile) {
  return support::read_file(support::source_dir() / fmt::format("traces/models/attention_{}.pto", profile));
}

const std::string attend = "tilesim run a.pto --in '*=gen:normal' --in queries=64 --in keys=320 ";

}  // namespace

TEST_CASE("taking a flag, a push, a pop or a free out of the attention kernel gives a finding", "[cli]") {
  const std::string profile = GENERATE("a2a3", "a5");
  const Workspace work;
  const std::vector<std::string> lines = tilesim::split(example(profile), '\n');
  const auto has_finding = [&](const std::vector<std::string>& text) {
    work.write("a.pto", tilesim::join(text, "\n"));
    const std::string found = support::tilesim_cli({"lint", work / "a.pto", "--in", "queries=64", "--in",
                                                    "keys=320", "--blocks", "1"})
                                  .err;
    return contains(found, "[sync-") || contains(found, "[flag-left-set]");
  };
  REQUIRE_FALSE(has_finding(lines));
  int removed = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const bool frees = contains(lines[i], "pto.tfree") && profile == "a5";
    const bool pops = contains(lines[i], "pto.tpop");
    if (!frees && !pops && !contains(lines[i], "pto.set_flag") && !contains(lines[i], "pto.tpush")) continue;
    std::vector<std::string> changed = lines;
    changed[i] = pops ? std::regex_replace(lines[i], std::regex("pto.tpop.*->"), "pto.alloc_tile :") : "";
    if (contains(lines[i], "pto.set_flag") && contains(lines[i + 1], "pto.wait_flag")) changed[i + 1] = "";
    INFO(lines[i]);
    CHECK(has_finding(changed));
    ++removed;
  }
  CHECK(removed > 15);
}

TEST_CASE("a deadlock names each core's wait and what is missing", "[cli]") {
  const Workspace work;
  work.write("whole.pto", example("a5"));
  const std::string printed = work.expect(1, "sed '/tfree_from_aic {id = 0/d' whole.pto >a.pto; " + attend);
  INFO(printed);
  for (const char* part : {"cube of block 0 waits for a slot that is not freed",
                           "block 0, vec1, %query = 0, %key = 128: tpop at line",
                           "vec0 has popped 2 entries and freed none; put a tfree"})
    CHECK(contains(printed, part));
}

TEST_CASE("a timeline has every core, an arrow for each flag, and the finding", "[cli]") {
  const Workspace work;
  work.write("a.pto", example("a2a3"));
  work.expect(0, attend + "--timeline t.json && cp t.json first.json && " + attend +
                     "--timeline t.json && cmp t.json first.json");
  const auto count = [&](const std::string& phase) {
    const nlohmann::json events = work.json("t.json")["traceEvents"];
    return std::ranges::count_if(events, [&](const nlohmann::json& event) { return event["ph"] == phase; });
  };
  CHECK(count("s") > 100);
  CHECK(count("s") == count("f"));
  for (const char* name : {"block 0, cube", "block 0, vec1", "PIPE_FIX", "tmatmul"})
    CHECK(contains(work.read("t.json"), name));
  CHECK_FALSE(contains(work.read("t.json"), "sync-deadlock"));
  work.expect(1, "sed -i '/tpush_to_aic/d' a.pto; " + attend + "--timeline t.json");
  CHECK(count("i") > 0);
  CHECK(contains(work.read("t.json"), "sync-deadlock"));
  work.expect(2, attend + "--timeline a.pto", "a.pto");
}

TEST_CASE("--when core= picks the core that is watched", "[cli]") {
  const Workspace work;
  work.write("a.pto", example("a5"));
  const std::string printed = work.expect(0, attend + "--watch result --when core=vec1 2>/dev/null");
  CHECK(contains(printed, "vec1"));
  CHECK_FALSE(contains(printed, "vec0"));
  work.expect(2, attend + "--watch result --when core=vec2", "vec1");
}

TEST_CASE("a scalar store reaches another core only through flushes, as the advice says", "[cli]") {
  const Mixed work;
  const std::string store = "pto.store_scalar %one, %x[%c0] : !pto.ptr<i32>, i32\n";
  const std::string set = "pto.sync.set <PIPE_FIX>, 1\n";
  const std::string wait = "pto.sync.wait <PIPE_V>, 1\n";
  const auto load = [](const char* name) {
    return fmt::format("{} = pto.load_scalar %x[%c0] : !pto.ptr<i32> -> i32\n", name);
  };
  work.write_kernel(store + set, wait + load("%a"));
  std::smatch advice;
  const std::string printed = work.expect(1, "tilesim run m.pto --profile a2a3 --in x=gen:zeros");
  REQUIRE(std::regex_search(printed, advice, std::regex("put (pto.*) behind that store")));
  const std::string flush = advice.str(1) + "\n";
  work.write_kernel(store + flush + set, wait + load("%a"));
  work.run(0, "", "pass");

  // The vector cores have the line in their caches before the store.
  const std::string cube = "pto.sync.wait <PIPE_FIX>, 2\n" + store + flush + set;
  const std::string before = load("%a") + "pto.sync.set <PIPE_MTE3>, 2\n" + wait;
  work.write_kernel(cube, before + load("%b"));
  work.run(1, "", "[sync-race]");
  work.write_kernel(cube, before + flush + load("%b"));
  work.run(0, "", "pass");
}

TEST_CASE("a barrier of more blocks than the chip has hangs", "[cli]") {
  const Mixed work;
  const std::string barrier =
      "pto.syncall() mode = #pto.sync_all_mode<hard>, core_type = #pto.sync_core_type<mix>";
  work.write_kernel(barrier, barrier);
  work.run(0, "--blocks 24", "pass");
  work.run(1, "--blocks 25", "runs at most 24 such blocks at once");
  work.expect(2, "tilesim run m.pto --profile kirin9030", "[unsupported]");
}

TEST_CASE("a soft barrier counts in its workspace, and hangs on a wrong count", "[cli]") {
  const Mixed work;
  const std::string barrier =
      "pto.syncall(%w, %three : !pto.ptr<i32>, i32) mode = #pto.sync_all_mode<soft>, core_type = "
      "#pto.sync_core_type<mix>\n";
  work.write_kernel(barrier + barrier, barrier + barrier);
  work.run(0, "--in w=gen:zeros --out w=w.txt && cat w.txt", "6");
  work.run(0, "", "pass");
  work.write_kernel(barrier + barrier, barrier);
  work.run(1, "", "it waits for 3 arrivals");
}

TEST_CASE("the vector cores may write equal bytes to one place, and no others", "[cli]") {
  const Mixed work;
  const auto storing = [](const char* value) {
    return fmt::format(R"(%c8 = arith.constant 8 : index
%t = pto.alloc_tile : !pto.tile_buf<vec, 1x8xi32>
pto.texpands ins({} : i32) outs(%t : !pto.tile_buf<vec, 1x8xi32>)
%all = pto.make_tensor_view %x, shape = [%c1, %c8], strides = [%c8, %c1] : !pto.tensor_view<1x8xi32>
%part = pto.partition_view %all, offsets = [%c0, %c0], sizes = [%c1, %c8] : !pto.tensor_view<1x8xi32>
pto.tstore ins(%t : !pto.tile_buf<vec, 1x8xi32>) outs(%part : !pto.partition_tensor_view<1x8xi32>))",
                       value);
  };
  work.write_kernel("", storing("%one"));
  work.run(0, "", "1 1 1 1 1 1 1 1");
  work.write_kernel("", storing("%v"));
  work.run(1, "", "vec1 of block 0 writes bytes [0, 32) of %x");
}

TEST_CASE("a pop that reloads a local slot clobbers the tile that was there", "[cli]") {
  const Workspace work;
  work.write("a.pto",
             R"(!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!half = !pto.tile_buf<vec, 8x16xf32>
func.func @m_aic(%ring: !pto.ptr<f32>) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %b = pto.import_reserved_buffer {name = "b", peer_func = @m_aiv} -> i32
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024, local_slot_num = 1} (gm_slot_buffer = %ring : !pto.ptr<f32>, c2v_consumer_buf = %b : i32)
  %acc = pto.alloc_tile : !acc
  pto.tpush_to_aiv(%acc : !acc) {split = 1}
  pto.tpush_to_aiv(%acc : !acc) {split = 1}
  return
}
func.func @m_aiv(%ring: !pto.ptr<f32>) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %b = pto.reserve_buffer {name = "b", size = 2048, location = <vec>, auto = true} -> i32
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024, local_slot_num = 1} (gm_slot_buffer = %ring : !pto.ptr<f32>, c2v_consumer_buf = %b : i32)
  %first = pto.tpop_from_aic {split = 1} -> !half
  %second = pto.tpop_from_aic {split = 1} -> !half
  pto.tadd ins(%first, %second : !half, !half) outs(%second : !half)
  return
}
)");
  work.expect(1, "tilesim lint a.pto --profile a2a3", "[tile-clobber]");
  work.expect(0, "sed -i 's/local_slot_num = 1/local_slot_num = 2/' a.pto; tilesim lint a.pto --profile a2a3",
              "pass");
}

}  // namespace cli_test
