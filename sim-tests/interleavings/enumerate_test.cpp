// The oracle judges the race checker, so it is pinned to programs whose answer is plain.
#include "interleavings/enumerate.hpp"

#include "support/catch.hpp"

namespace interleavings::enumerate_test {

Op reader(Pipe pipe) { return {.kind = Kind::access, .pipe = pipe, .text = "", .reads = 1}; }
Op writer(Pipe pipe) { return {.kind = Kind::access, .pipe = pipe, .text = "", .writes = 1}; }

bool races(const std::vector<Op>& ops, Chip chip = Chip::a5) { return enumerate({chip, "", ops}).race(); }

constexpr Flag load_to_v{Pipe::mte2, Pipe::v, 0};
constexpr Flag v_to_load{Pipe::v, Pipe::mte2, 0};
constexpr Flag v_to_store{Pipe::v, Pipe::mte3, 0};

TEST_CASE("the enumeration orders pipes by flags, tokens and full barriers", "[interleavings]") {
  const Op load = writer(Pipe::mte2);
  const Op use = reader(Pipe::v);
  CHECK(races({load, use}));
  CHECK_FALSE(races({reader(Pipe::mte3), use}));
  CHECK_FALSE(races({load, set_flag(load_to_v), wait_flag(load_to_v), use}));
  CHECK(races({set_flag(load_to_v), load, wait_flag(load_to_v), use}));
  CHECK(races({load, set_flag(load_to_v), use, wait_flag(load_to_v)}));
  CHECK_FALSE(races({load, set_flag(load_to_v), wait_flag(load_to_v), set_flag(v_to_store),
                     wait_flag(v_to_store), reader(Pipe::mte3)}));
  CHECK(races({load, set_flag(load_to_v), set_flag(v_to_store), wait_flag(load_to_v), wait_flag(v_to_store),
               reader(Pipe::mte3)}));
  CHECK_FALSE(races({load, barrier(Pipe::all), use}));
  CHECK(races({load, barrier(Pipe::mte2), barrier(Pipe::v), use}));
  CHECK_FALSE(races({get_buf(Pipe::mte2, 0), load, rls_buf(Pipe::mte2, 0), get_buf(Pipe::v, 0), use}));
  CHECK(races({get_buf(Pipe::mte2, 0), load, rls_buf(Pipe::mte2, 0), get_buf(Pipe::v, 1), use}));
}

TEST_CASE("the enumeration knows which pipes can overtake themselves", "[interleavings]") {
  const Op load = writer(Pipe::mte2);
  const auto is_doubtful = [](const std::vector<Op>& ops) {
    return enumerate({Chip::a5, "", ops}).doubtful_race;
  };
  CHECK(is_doubtful({load, load}));
  CHECK_FALSE(is_doubtful({load, barrier(Pipe::mte2), load}));
  CHECK(is_doubtful({load, set_flag(load_to_v), wait_flag(load_to_v), load}));
  CHECK_FALSE(is_doubtful(
      {load, set_flag(load_to_v), wait_flag(load_to_v), set_flag(v_to_load), wait_flag(v_to_load), load}));
  CHECK(races({writer(Pipe::v), reader(Pipe::s)}));
  CHECK(races({writer(Pipe::mte3), writer(Pipe::mte3)}));
  CHECK(races({writer(Pipe::v), reader(Pipe::v)}, Chip::a2a3));
  CHECK_FALSE(races({writer(Pipe::v), reader(Pipe::v)}, Chip::a5));
  CHECK_FALSE(races({writer(Pipe::s), writer(Pipe::s)}, Chip::a2a3));
}

TEST_CASE("the enumeration lets a scalar store land after later work has started", "[interleavings]") {
  const Op store = writer(Pipe::s);
  const Op use = reader(Pipe::v);
  constexpr Flag s_to_v{Pipe::s, Pipe::v, 0};
  constexpr Flag s_to_store{Pipe::s, Pipe::mte3, 0};
  CHECK(races({store, use}));
  CHECK(races({store, writer(Pipe::v)}));
  CHECK(races({store, barrier(Pipe::v), use}));
  CHECK(races({store, barrier(Pipe::s), use}, Chip::a2a3));
  CHECK(races({store, set_flag(s_to_store), wait_flag(s_to_store), use}));
  CHECK_FALSE(races({store, set_flag(s_to_v), wait_flag(s_to_v), use}));
  CHECK_FALSE(races({store, barrier(Pipe::all), use}));
  CHECK(enumerate({Chip::a5, "", {store, reader(Pipe::mte3)}}).doubtful_race);
  CHECK(enumerate({Chip::a5, "", {reader(Pipe::s), writer(Pipe::v)}}).doubtful_race);
}

TEST_CASE("the enumeration needs no barrier between a long instruction and its reader", "[interleavings]") {
  const auto step = [](const ByteSet& from, const ByteSet& to, bool is_long = true) {
    return Op{
        .pipe = Pipe::v, .text = "", .reads = from, .writes = to, .sources = {from}, .is_long = is_long};
  };
  const ByteSet x = 0b11;
  const ByteSet y = 0b1100;
  const ByteSet z = 0b110000;
  CHECK_FALSE(races({step(x, y), step(y, z)}, Chip::a2a3));
  CHECK_FALSE(races({step(y, y), step(y, y)}, Chip::a2a3));
  CHECK(races({step(x, y, false), step(y, z)}, Chip::a2a3));
  CHECK(races({step(x, y), step(y, x)}, Chip::a2a3));
  CHECK(races({step(x, y), step(z, y)}, Chip::a2a3));
  CHECK(races({step(x, y), step(y << 1, z << 1)}, Chip::a2a3));
  CHECK(races({step(x, y), step(y, z), step(z, x)}, Chip::a2a3));
}

TEST_CASE("the enumeration reports misused flags", "[interleavings]") {
  CHECK(races({set_flag(load_to_v), set_flag(load_to_v)}));
  const Findings hung =
      enumerate({Chip::a5, "", {wait_flag(load_to_v), writer(Pipe::mte2), reader(Pipe::v)}});
  CHECK(hung.deadlock);
  CHECK_FALSE(hung.race());
  CHECK(enumerate({Chip::a5, "", {set_flag(load_to_v)}}).flag_left_set);
  CHECK(enumerate({Chip::a5, "", {wait_flag(load_to_v), set_flag(load_to_v)}}).early_wait);
  CHECK(enumerate({Chip::a5, "", {wait_flag(load_to_v), barrier(Pipe::all), set_flag(load_to_v)}}).deadlock);
  CHECK_FALSE(
      enumerate({Chip::a5,
                 "",
                 {set_flag(load_to_v), set_flag(load_to_v), wait_flag(load_to_v), wait_flag(load_to_v)}})
          .deadlock);
}

}  // namespace interleavings::enumerate_test
