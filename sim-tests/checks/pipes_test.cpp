// The two rules of ordering that depend on what an instruction is, and not only on its pipe.
#include "support/sketch.hpp"

namespace pipes_test {

using namespace support;

/// Two tiles and a scalar, with `a` ready to be read.
Sketch ready(const std::string& type) {
  Sketch k;
  k.tile("a", type, 0).tile("b", type, 32768).tile("c", type, 65536).scalar("k", "3.0", "f16");
  return k.fill("a", "1.0", "f16").barrier();
}

Sketch chain(const std::string& type) {
  return ready(type).op("tadds", {"a", "k"}, "b").op("tabs", {"b"}, "c");
}

TEST_CASE("on a2a3 an instruction of 16 repeats needs no barrier before its reader") {
  for (const std::string type : {"8x256xf16", "64x32xf16", "1x4096xf16"}) {
    INFO(type);
    CHECK(chain(type).faults("a2a3").empty());
    CHECK(lint_on("a2a3", chain(type).text()).empty());
  }
  for (const std::string type : {"15x128xf16", "32x256xf16, valid=32x192"}) {
    INFO(type);
    CHECK(chain(type).faults("a2a3").contains("sync-race"));
  }
}

TEST_CASE("a long instruction excuses only a plain read of its result") {
  const Sketch first = ready("16x128xf16").op("tadds", {"a", "k"}, "b");
  CHECK(Sketch(first).op("tabs", {"b"}, "a").faults("a2a3") == Ids{"sync-race"});
  CHECK(Sketch(first).op("tabs", {"a"}, "b").faults("a2a3") == Ids{"sync-race"});
  CHECK(Sketch(first)
            .tile("half", "8x128xf16", 32768)
            .tile("d", "8x128xf16", 65536)
            .op("tabs", {"half"}, "d")
            .faults("a2a3") == Ids{"sync-race"});
}

TEST_CASE("a dependence from one pass of a loop to the next needs its barrier, however long") {
  const auto loop = [](const std::string& barrier) {
    Sketch k = ready("16x128xf16");
    k.scalar("one", "1", "index").scalar("four", "4", "index").line("scf.for %i = %one to %four step %one {");
    return k.op("tadds", {"a", "k"}, "a").line(barrier + "}");
  };
  CHECK(loop("").faults("a2a3") == Ids{"sync-race"});
  CHECK(loop("pto.barrier <PIPE_V>").faults("a2a3").empty());
}

TEST_CASE("a vector instruction that reads scalar stores needs a flag from S") {
  Sketch set;
  set.tile("a", "1x16xi32", 0).tile("d", "1x16xi32", 64).scalar("at", "5", "index").scalar("n", "8", "i32");
  Sketch count = set;
  set.fill("a", "0", "i32").barrier().op("tsetval", {"at", "n"}, "a");
  count.barrier().op("tci", {"n"}, "a");
  for (const std::string profile : {"a2a3", "a5"}) {
    for (const Sketch& writer : {set, count}) {
      INFO(profile << writer.text());
      CHECK(Sketch(writer).barrier("V").op("tadd", {"a", "a"}, "d").faults(profile) == Ids{"sync-race"});
      CHECK(Sketch(writer).flag("S", "V").op("tadd", {"a", "a"}, "d").faults(profile).empty());
    }
  }
}

TEST_CASE("a warning on the order of issue does not hide a flag that is set twice") {
  Sketch k;
  k.tile("a", "1x8xi32", 0).fill("a", "1", "i32").barrier().scalar("at", "0", "index");
  k.line("%v = pto.tgetval ins(%a, %at : !pto.tile_buf<vec, 1x8xi32>, index) outs : i32");
  k.line("pto.set_flag[<PIPE_S>, <PIPE_V>, <EVENT_ID0>]").fill("a", "2", "i32").flag("S", "V");
  CHECK(k.faults("a2a3").contains("sync-race"));
}

}  // namespace pipes_test
