#include "interleavings/cores/draw.hpp"

#include <algorithm>

#include "interleavings/dice.hpp"

namespace interleavings::cores::drawing {

Pipe out_pipe(bool on_cube) { return on_cube ? Pipe::fix : Pipe::mte3; }

class Drawer {
 public:
  explicit Drawer(std::uint64_t seed) : dice_(seed) {}

  Program draw() {
    program_.is_a5 = dice_.one_in(2);
    program_.is_manual = !dice_.one_in(3);
    program_.blocks = dice_.one_in(3) ? 2 : 1;
    program_.cores.resize(std::size_t{3} * program_.blocks);
    for (int left = dice_.pick({1, 1, 2, 2, 3}); left > 0; --left) add_exchange();
    for (int left = dice_.pick({0, 1, 1, 1, 1, 2}); left > 0; --left) spoil();
    return program_;
  }

 private:
  void add(bool on_cube, const Op& op) {
    // An unsplit FIFO of a5 has no flags for vector core 1.
    const bool skips_lane_1 = op.kind >= Kind::push && program_.is_a5 && program_.fifo.split == 0;
    for (int core = 0; core < 3 * program_.blocks; ++core) {
      if (is_cube(core) == on_cube && !(skips_lane_1 && lane_of(core) == 1))
        program_.cores[core].push_back(op);
    }
  }

  Pipe any_pipe(bool on_cube) {
    return on_cube ? dice_.pick({Pipe::mte1, Pipe::mte2, Pipe::fix})
                   : dice_.pick({Pipe::v, Pipe::mte2, Pipe::mte3});
  }

  int next_id() {
    if (!dice_.one_in(5)) id_ = (id_ + 1) % 6;
    return first_own_id + id_;
  }

  /// Adds a set or a wait, which a5's cube core needs once for each vector core if it is intra-block.
  void add_flag(bool on_cube, Op op) {
    add(on_cube, op);
    if (!on_cube || !program_.is_a5 || op.kind == Kind::set || op.kind == Kind::wait) return;
    op.id += 16;
    add(on_cube, op);
  }

  /// Orders one side's earlier work on `from` before the other's later work on `to`, at times by a detour.
  void order(bool from_cube, Pipe from, int mode, Pipe to) {
    const bool to_cube = from_cube != (mode == 2);
    const bool is_intra = mode == 2 && (program_.is_a5 ? !dice_.one_in(4) : dice_.one_in(4));
    const int id = next_id();
    const Pipe setter = dice_.one_in(4) ? any_pipe(from_cube) : from;
    if (setter != from)
      add(from_cube,
          dice_.one_in(2) ? Op{Kind::drain} : Op{.kind = Kind::hand_over, .pipe = from, .to = setter});
    add_flag(from_cube, {is_intra ? Kind::set_intra : Kind::set, setter, id, mode});

    Pipe waiter = dice_.one_in(4) ? any_pipe(to_cube) : to;
    if (is_intra && program_.is_a5 && dice_.one_in(10)) waiter = Pipe::s;
    add_flag(to_cube, {is_intra ? Kind::wait_intra : Kind::wait, waiter, id});
    if (waiter != to && waiter != Pipe::s && is_intra)
      add(to_cube, dice_.one_in(2) ? Op{Kind::drain} : Op{.kind = Kind::hand_over, .pipe = waiter, .to = to});
  }

  void meet(Kind kind) {
    const bool on_both = kind == Kind::sync_mixed || dice_.one_in(2);
    if (on_both || kind == Kind::sync_cubes) add(true, {kind});
    if (on_both || kind == Kind::sync_vectors) add(false, {kind});
  }

  /// One side stores and the other loads, in either order, and at times the first one then goes again.
  void add_cell_exchange() {
    const bool from_cube = dice_.one_in(2);
    const int mode = from_cube ? dice_.pick({2, 2, 2, 0}) : dice_.pick({2, 2, 1, 0});
    const bool to_cube = from_cube != (mode == 2);
    const bool by_barrier = dice_.one_in(4);
    const Place own = {cell_++ % cell_count};
    Place other = own;
    if (mode == 0 || by_barrier) other.block = Whose::other;
    if (dice_.one_in(2) || mode == 1) other.half = Whose::other;

    const Op first = {.kind = dice_.one_in(4) ? Kind::load : Kind::store, .place = own};
    const bool stores = first.kind == Kind::load || dice_.one_in(4);
    const Op second = {.kind = stores ? Kind::store : Kind::load, .place = other};
    const Pipe first_pipe = first.kind == Kind::load ? Pipe::mte2 : out_pipe(from_cube);
    const Pipe second_pipe = stores ? out_pipe(to_cube) : Pipe::mte2;
    const Kind alike = from_cube ? Kind::sync_cubes : Kind::sync_vectors;

    add(from_cube, first);
    if (by_barrier) {
      meet(mode == 2 ? Kind::sync_mixed : alike);
    } else {
      order(from_cube, first_pipe, mode, second_pipe);
    }
    add(to_cube, second);
    if (!dice_.one_in(4)) return;
    order(to_cube, second_pipe, mode, first_pipe);
    add(from_cube, first);
  }

  /// Each side waits before it sets, which ends only if a wait holds no more than its pipe.
  void add_crossing() {
    const int id = next_id();
    for (const bool on_cube : {true, false}) {
      add_flag(on_cube, {Kind::wait_intra, Pipe::mte2, id});
      add_flag(on_cube, {Kind::set_intra, any_pipe(on_cube), id});
    }
  }

  void add_fifo() {
    Fifo& fifo = program_.fifo;
    fifo.direction = dice_.pick({1, 1, 2, 2, 3});
    fifo.slots = dice_.pick({1, 1, 2, 2, 3, 4, 5});
    fifo.split = dice_.one_in(4) ? 0 : 1;
    fifo.shares_ring = !program_.is_a5 && dice_.one_in(5);
    const int entries = fifo.slots + dice_.pick({0, 1, 1, 2});
    for (int entry = 0; entry < entries; ++entry) {
      for (const bool from_cube : {true, false}) {
        if (fifo.direction == (from_cube ? 2 : 1)) continue;
        add(from_cube, {Kind::push});
        add(!from_cube, {Kind::pop});
        if (!program_.is_a5) continue;
        add(!from_cube, {Kind::use});
        add(!from_cube, {Kind::free});
      }
    }
  }

  void add_exchange() {
    if (program_.fifo.direction == 0 && dice_.one_in(3)) return add_fifo();
    if (program_.is_a5 && dice_.one_in(12)) return add_crossing();
    add_cell_exchange();
  }

  void change(Op& op, bool on_cube) {
    if (op.kind == Kind::load || op.kind == Kind::store) {
      if (dice_.one_in(3)) op.place.cell = dice_.below(std::min(cell_, cell_count));
      (dice_.one_in(2) ? op.place.half : op.place.block) =
          dice_.pick({Whose::own, Whose::other, Whose::first});
    } else if (op.kind == Kind::set && dice_.one_in(6)) {
      op.mode = on_cube ? dice_.pick({0, 2}) : dice_.below(3);
    } else if (op.kind == Kind::set && dice_.one_in(6)) {
      op.pipe = out_pipe(!on_cube);  // The core lacks this pipe.
    } else if (const Pipe pipe = any_pipe(on_cube); pipe != op.to) {
      op.pipe = pipe;
    }
  }

  /// Spoils the ops of one core, and mostly those of all cores that run the same.
  void spoil() {
    const int core = dice_.below(3 * program_.blocks);
    const Ops before = program_.cores[core];
    if (before.empty()) return;
    Ops ops = before;
    const int size = static_cast<int>(ops.size());
    const int at = dice_.below(size);
    Op op = ops[at];
    const int how = dice_.below(10);
    if (how < 2) {
      ops.erase(ops.begin() + at);
    } else if (how < 5) {
      ops.erase(ops.begin() + at);
      ops.insert(ops.begin() + std::clamp(at + dice_.pick({-2, -1, -1, 1, 1, 2}), 0, size - 1), op);
    } else if (how < 6) {
      ops.insert(ops.begin() + at, op);
    } else {
      change(ops[at], is_cube(core));
    }
    const bool is_alone = dice_.one_in(3);
    for (int other = 0; other < 3 * program_.blocks; ++other) {
      const bool is_alike = is_cube(other) == is_cube(core) && program_.cores[other] == before;
      if (other == core || (is_alike && !is_alone)) program_.cores[other] = ops;
    }
  }

  Dice dice_;
  Program program_;
  int id_ = 0;
  int cell_ = 0;
};

}  // namespace interleavings::cores::drawing

namespace interleavings::cores {

Program draw_program(std::uint64_t seed) { return drawing::Drawer(seed).draw(); }

}  // namespace interleavings::cores
