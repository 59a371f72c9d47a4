// What a kernel does beside its instructions: plain pointers, the host's streams, and ways to end.

#include "cpp/compiler.hpp"

namespace cpp_test {
namespace {

constexpr std::string_view strictly = "TILESIM_OPTIONS='--strict --max-steps 100000 --json r.json' ";

void build_unseen(const Workspace& work, const std::string& flags) {
  work.expect(0, "cp \"$programs\"/{unseen.cpp,*.hpp} . && " + flags +
                     " --cce-aicore-arch=dav-c220-vec -pthread unseen.cpp -o test");
}

void check_marked_findings(const Workspace& work) {
  const std::vector<MarkedLine> marks = marked_lines(work.read("unseen.cpp"));
  for (const auto& [line, number, name, id, exit_code, profile] : marks) {
    const std::string printed = work.expect(exit_code, fmt::format("{}./test {}", strictly, name));
    INFO(name << ": " << printed);
    std::vector<std::pair<int, std::string>> found;
    const nlohmann::json report = work.json("r.json");
    for (const auto& run : report["runs"]) {
      for (const auto& each : run["diagnostics"]) {
        if (each["severity"] != "note" && !contains(each["message"], "the host's memory"))
          found.emplace_back(each["line"], each["id"]);
      }
    }
    CHECK(found == std::vector{std::pair(number, id)});
    CHECK(contains(printed, fmt::format("unseen.cpp:{}:", number)));
  }
  CHECK(marks.size() == 18);
  for (const char* name : {"right", "event", "halves-apart", "written-unseen", "float-mode"})
    work.expect(0, fmt::format("{}./test {}", strictly, name));
}

}  // namespace

TEST_CASE("plain pointers and the host's mistakes are found at their lines", "[cpp]") {
  const Workspace work;
  build_unseen(work, "tilesim-c++ -O0");
  check_marked_findings(work);
  work.expect(1, "./test event early", "the host reads bytes [156, 160)");
  work.expect(2, "strip test -o bare && ./bare overrun", "without line tables");
  work.expect(0, "./test approximate", "%arg0 is only approximate in 1 of 40 elements");

  work.expect(0,
              "TILESIM_OPTIONS='--strict --record saved' ./test right && tilesim check saved --profile a2a3 "
              "&& cat saved/*_copiesStruct/kernel.pto",
              "pto.store_scalar");
  work.expect(1, "TILESIM_OPTIONS='--record racy' ./test blocks; tilesim check racy --profile a2a3",
              "[sync-race]");
  work.expect(2,
              "(ulimit -f 0; TILESIM_OPTIONS='--record full' ./test right 2>&1; echo $?) | cat >&2; test -z "
              "\"$(ls -A full)\" && exit 2",
              "no later launch is recorded");
  work.expect(1, "TILESIM_OPTIONS='--strict --profile a5' ./test halves-apart",
              "compiled for a2a3, but runs on a5");

  // No way to end loses a finding.
  work.expect(0, "for i in 1 2 3 4; do TILESIM_OPTIONS='--json t.json' ./test threads || exit; done");
  work.expect(134, "TILESIM_OPTIONS='--json a.json' ./test abort; exit $?", "[uninit-read]");
  CHECK(work.json("a.json")["status"] == "invalid");
  work.expect(0, "./test child", "[sync-race]");
  work.expect(1, "./test silent-child", "failed in a child process");
  work.expect(0,
              "mkdir d; export TILESIM_OPTIONS='--json d/r.json'; ./test blocks; ./test idle; ./test right; "
              "ls d | xargs",
              "r.1.json r.json\n");
  CHECK(work.json("d/r.1.json")["status"] == "fail");
  work.expect(0,
              "mkdir e; export TILESIM_OPTIONS='--json e/%p.json'; ./test right; ./test right; ls e | grep "
              "-c '^[0-9]*.json'",
              "2");

  const std::string shown = work.expect(0,
                                        "line=$(grep -n TADDS_IMPL unseen.cpp | cut -d: -f1)\n"
                                        "TILESIM_OPTIONS=\"--map --watch $((line - 2)) --stop-at "
                                        "unseen.cpp:$line --when block=2 --json s.json\" ./test right");
  INFO(shown);
  for (const char* part :
       {"(block 2): 1x8 f32", "32 33 34", "38 39 40", "stopped after tadds", "[0, 64) 1x16xf32"})
    CHECK(contains(shown, part));
  CHECK(work.json("s.json")["runs"].size() == 1);
  work.expect(0, "TILESIM_OPTIONS='--watch 1' ./test right", "no instruction ran at a line");
  work.expect(2, "TILESIM_OPTIONS='--watch tile' ./test right", "takes LINE or FILE:LINE");
}

TEST_CASE("they are found in optimised code too", "[compiled]") {
  const Workspace work;
  build_unseen(work, "tilesim-c++ -O1");
  check_marked_findings(work);
}

TEST_CASE("in auto mode, a tile takes room from its first write to its last read", "[cpp]") {
  const Workspace work;
  work.write("k.cpp", R"(#include <pto/pto-inst.hpp>
using namespace pto;
__global__ AICORE void sums(bool is_early) {
  Tile<TileType::Vec, float, 120, 128> sum, terms[4];
  TEXPANDS(sum, 0);
  for (auto& term : terms) {
    TEXPANDS(term, 1);
    if (is_early) TADD(sum, sum, term);
  }
  for (auto& term : terms) {
    if (!is_early) TADD(sum, sum, term);
  }
}
int main(int count, char**) { sums<<<1>>>(count == 1); }
)");
  work.expect(0, "tilesim-c++ --cce-aicore-arch=dav-c220-vec --cce-pto-auto-enable k.cpp && ./a.out");
  work.expect(2, "./a.out late", "need 245760 bytes");
}

TEST_CASE("the wrapper takes inner headers, its own output and a sanitizer, and warns of lost code",
          "[cpp]") {
  const Workspace work;
  work.write("k.cpp", R"(#define get_subblockid() 1
#include <pto/npu/a5/TAnything.hpp>
#include <pto/common/fifo.hpp>
#include <acl/acl_rt.h>
#include <runtime/rt_ffts.h>
static_assert(pto::GetTimesByMask<pto::MaskPattern::P1010>() == 2 && max(1, 2U) == 2 && pto::CeilAlignment(9, 8) == 16);
AICORE constexpr int one() { return 1; }
__global__ AICORE void k(float* p) {
#ifdef __DAV_CUBE__
#endif
  p[one()] = 1;
}
int main() {
  void* p;
  aclrtMalloc(&p, 4, ACL_MEM_MALLOC_HUGE_FIRST);
#if !defined(__CCE_AICORE__)
  k<<<2>>>((float*)p);
#else
  k<<<1>>>((float*)p);
#endif
}
)");
  const std::string compiler = "tilesim-c++ --cce-aicore-arch=dav-c220-vec ";
  work.expect(0,
              "mkdir -p v/pto/npu/a5; echo '#error' >v/pto/npu/a5/TAnything.hpp; " + compiler +
                  "-Iv -MD -c k.cpp && ! grep TAnything k.d",
              "k.cpp:17:4: warning: this launch is compiled out");
  work.expect(0, "tilesim-c++ --npu-arch=dav-2201 -fsyntax-only k.cpp");
  work.expect(2, compiler + "-E k.cpp -o k.ii && " + compiler + "k.ii && ./a.out", "k.cpp:11:3: error");
  work.expect(0, compiler + "-fsanitize=address -c k.cpp && ! nm k.o | grep tilesim_hook",
              "cannot see what k.cpp does");
  work.expect(0, "echo '#include <acl/acl.h>' >all.hpp; " + compiler + "-x c++-header all.hpp");
}

}  // namespace cpp_test
