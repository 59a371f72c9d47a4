#include "interleavings/draw.hpp"

#include <algorithm>

#include "interleavings/accesses.hpp"
#include "interleavings/dice.hpp"
#include "interleavings/enumerate.hpp"

namespace interleavings::drawing {

/// Keeps the number of states small.
constexpr std::size_t op_budget = 18;

class Author {
 public:
  Author(Dice& dice, Chip chip) : dice_(dice), chip_(chip) {}

  /// Orders the access after each pipe that it conflicts with, nearest first. Like PTOAS it leaves out the
  /// barrier before the reader of a large tile, but without asking whether the writer is long.
  void add(const Op& access) {
    std::vector<Pipe> rivals;
    for (auto op = ops_.rbegin(); op != ops_.rend(); ++op) {
      if (conflict(chip_, *op, access) && !feeds(*op, access) && std::ranges::count(rivals, op->pipe) == 0)
        rivals.push_back(op->pipe);
    }
    // The farther pipes are often ordered already through the nearest, which only transitivity shows.
    if (rivals.size() > 1 && dice_.one_in(2)) rivals.resize(1);
    for (const Pipe rival : rivals) order(rival, access.pipe);
    if (dice_.one_in(8)) add_barrier(other_than(Pipe::all, Pipe::all));
    ops_.push_back(access);
  }

  /// Tokens are left alone: what an unpaired acquire or release does is not documented.
  void slip() {
    const auto at = dice_.below(std::ssize(ops_));
    const Op op = *(ops_.begin() + at);
    if (op.kind == Kind::acquire || op.kind == Kind::release) return;
    if (op.kind != Kind::set || !dice_.one_in(6)) ops_.erase(ops_.begin() + at);
    if (op.kind != Kind::access && dice_.one_in(3)) return;
    // A set that moves up, or a wait that moves down, loses its meaning without hanging.
    std::ptrdiff_t shift = 1 + dice_.below(4);
    const bool up = dice_.one_in(op.kind == Kind::wait ? 8 : 2) || (op.kind == Kind::set && !dice_.one_in(4));
    if (up) shift = -shift;
    ops_.insert(ops_.begin() + std::clamp<std::ptrdiff_t>(at + shift, 0, std::ssize(ops_)), op);
  }

  [[nodiscard]] const std::vector<Op>& ops() const { return ops_; }

 private:
  Pipe other_than(Pipe a, Pipe b) {
    Pipe pipe = a;
    while (pipe == a || pipe == b) pipe = dice_.pick({Pipe::s, Pipe::v, Pipe::mte2, Pipe::mte3});
    return pipe;
  }

  void order(Pipe from, Pipe to) {
    if (dice_.one_in(10)) {
      add_barrier(Pipe::all);
    } else if (dice_.one_in(4)) {
      const Pipe relay = other_than(from, to);
      link(from, relay);
      link(relay, to);
    } else {
      link(from, to);
    }
  }

  void link(Pipe from, Pipe to) {
    if (chip_ == Chip::a5 && from != Pipe::s && to != Pipe::s && dice_.one_in(3)) {
      const int token = dice_.pick({0, 31});
      hold_token(from, token);
      hold_token(to, dice_.one_in(8) ? 1 : token);
    } else if (from == to) {
      add_barrier(from);
    } else {
      const Flag flag{from, to, dice_.pick({0, 0, 7})};
      ops_.push_back(set_flag(flag, dice_.one_in(3)));
      ops_.push_back(wait_flag(flag, dice_.one_in(3)));
    }
  }

  /// Around the op just before, if that is the pipe's own access, as real kernels do.
  void hold_token(Pipe pipe, int token) {
    const bool around = ops_.back().kind == Kind::access && ops_.back().pipe == pipe;
    ops_.insert(ops_.end() - (around ? 1 : 0), get_buf(pipe, token, dice_.one_in(2)));
    ops_.push_back(rls_buf(pipe, token, dice_.one_in(2)));
  }

  void add_barrier(Pipe pipe) {
    if (chip_ == Chip::a5 && pipe == Pipe::s) return;
    ops_.push_back(barrier(pipe, dice_.one_in(3)));
  }

  Dice& dice_;
  Chip chip_;
  std::vector<Op> ops_;
};

}  // namespace interleavings::drawing

namespace interleavings {

Program draw_program(Chip chip, std::uint64_t seed) {
  Dice dice(seed);
  const bool is_large = chip == Chip::a2a3 && dice.one_in(4);
  const Accesses accesses =
      is_large ? draw_large_accesses(dice, 3 + dice.below(2)) : draw_accesses(dice, chip, 3 + dice.below(5));
  Program program{chip, accesses.declarations, {}};

  drawing::Author author(dice, chip);
  for (const Op& access : accesses.ops) {
    if (author.ops().size() < drawing::op_budget) author.add(access);
  }
  for (int slips = dice.pick({0, 1, 2, 2}); slips > 0; --slips) author.slip();
  program.ops = author.ops();
  if (program.ops.size() > max_ops) program.ops.resize(max_ops);
  return program;
}

}  // namespace interleavings
