#include "interleavings/cores/machine.hpp"

#include <map>
#include <tuple>

namespace interleavings::cores::lowering {

/// The first three are the tallies of the modes.
enum class Bank { mode_0, mode_1, mode_2, device, intra_tally, intra, local_tally, local };

class Counters {
 public:
  int of(Bank bank, int core, int id) { return numbers_.try_emplace({bank, core, id}, size()).first->second; }
  [[nodiscard]] int size() const { return static_cast<int>(numbers_.size()); }

 private:
  std::map<std::tuple<Bank, int, int>, int> numbers_;
};

/// Issues the ops of one core into the queues of its pipes.
class Core {
 public:
  Core(const Program& program, int core, Machine& machine, Counters& counters)
      : program_(program),
        fifo_(program.fifo),
        machine_(machine),
        counters_(counters),
        core_(core),
        cube_(3 * block_of(core)),
        is_cube_(is_cube(core)),
        out_(is_cube_ ? Pipe::fix : Pipe::mte3),
        in_(is_cube_ ? Pipe::mte1 : Pipe::v),
        period_(fifo_.slots <= 2 ? fifo_.slots : fifo_.slots / 2) {}

  void issue_all() {
    for (const Op& op : program_.cores.at(core_)) issue(op);
    while (waits_for_room_ < pushes_ / period_) wait_for_room();
  }

 private:
  [[nodiscard]] int queue_of(Pipe pipe) const {
    return core_ * pipe_count + (program_.is_manual ? static_cast<int>(pipe) : 0);
  }

  [[nodiscard]] std::pair<int, int> all_so_far(Pipe pipe) const {
    return {queue_of(pipe), static_cast<int>(machine_.queues.at(queue_of(pipe)).size())};
  }

  void add(Pipe pipe, Step step) {
    step.needs.push_back(all_so_far(Pipe::s));
    machine_.queues.at(queue_of(pipe)).push_back(std::move(step));
  }

  void drain() {
    Step step;
    for (int pipe = 0; pipe < pipe_count; ++pipe) step.needs.push_back(all_so_far(static_cast<Pipe>(pipe)));
    add(Pipe::s, step);
  }

  void touch(Pipe pipe, Access access) { add(pipe, {.does = Step::Does::access, .access = access}); }

  void wait(Pipe pipe, Bank bank, int id) {
    add(pipe, {.does = Step::Does::wait, .counter = counters_.of(bank, core_, id)});
  }

  void set_alone(Pipe pipe, int tally, int counter) {
    add(pipe, {.does = Step::Does::set, .counter = tally, .joined = {tally}, .gains = {counter}});
  }

  void set_device(Pipe pipe, int id, int mode) {
    const auto bank = static_cast<Bank>(mode);
    Step step = {.does = Step::Does::set, .counter = counters_.of(bank, core_, id)};
    for (int other = 0; other < 3 * program_.blocks; ++other) {
      if (mode != 0 && block_of(other) != block_of(core_)) continue;
      const bool is_alike = is_cube(other) == is_cube_;
      if (is_alike) step.joined.push_back(counters_.of(bank, other, id));
      if (is_alike == (mode != 2)) step.gains.push_back(counters_.of(Bank::device, other, id));
    }
    add(pipe, step);
  }

  void set_intra(Pipe pipe, int id) {
    const int counter = is_cube_ ? counters_.of(Bank::intra, cube_ + 1 + id / 16, id % 16)
                                 : counters_.of(Bank::intra, cube_, id + 16 * lane_of(core_));
    set_alone(pipe, counters_.of(Bank::intra_tally, core_, id), counter);
  }

  /// FIFOs and barriers signal the other type of core in mode 2 on a2a3, and with intra-block flags on a5.
  void signal(Pipe pipe, int id, bool with_both) {
    if (!program_.is_a5) return set_device(pipe, id, 2);
    set_intra(pipe, id);
    if (is_cube_ && with_both) set_intra(pipe, id + 16);
  }

  void await(Pipe pipe, int id, bool with_both) {
    if (!program_.is_a5) return wait(Pipe::s, Bank::device, id);
    wait(pipe, Bank::intra, id);
    if (is_cube_ && with_both) wait(pipe, Bank::intra, id + 16);
  }

  void meet_alike() {
    const int id = is_cube_ ? 11 : 14;
    set_device(Pipe::s, id, 0);
    wait(Pipe::s, Bank::device, id);
  }

  void meet_all() {
    if (is_cube_) {
      await(Pipe::s, 12, true);
      meet_alike();
      signal(Pipe::s, 13, true);
    } else {
      signal(Pipe::s, 12, true);
      await(Pipe::s, 13, true);
    }
  }

  [[nodiscard]] Access in_cells(const Place& place, bool writes) const {
    const auto pick = [](Whose whose, int own, int count) {
      if (whose == Whose::first) return 0;
      return whose == Whose::own ? own : count - 1 - own;
    };
    int row = place.cell * cell_rows + 16 * pick(place.block, block_of(core_), program_.blocks);
    if (!is_cube_) row += 8 * pick(place.half, lane_of(core_), 2);
    return {0, row, row + (is_cube_ ? 16 : 8), writes};
  }

  /// Memory 0 holds the cells. The rings of a2a3, or the consumers' own memories on a5, follow it. A slot is
  /// two units long, one for each vector core's half.
  void touch_slot(Pipe pipe, int entry, bool writes) {
    const bool is_to_cube = is_cube_ != writes;
    Access access = {.begin = 2 * (entry % fifo_.slots), .writes = writes};
    access.end = access.begin + 2;
    if (program_.is_a5 && !is_to_cube) {
      for (int lane = 0; lane <= fifo_.split; ++lane) {
        access.memory = 1 + cube_ + 1 + lane;
        if (is_cube_ || lane == lane_of(core_)) touch(pipe, access);
      }
      return;
    }
    access.memory = 1 + (fifo_.shares_ring ? 0 : cube_) + (program_.is_a5 || is_to_cube ? 0 : 1);
    if (!is_cube_ && fifo_.split != 0) {
      access.begin += lane_of(core_);
      access.end = access.begin + 1;
    }
    touch(pipe, access);
  }

  /// The flag that says that there is room again is the next one.
  [[nodiscard]] int ready_flag(bool as_producer) const {
    return fifo_.direction == 3 && is_cube_ != as_producer ? 2 : 0;
  }

  void wait_for_room() {
    await(out_, ready_flag(true) + 1, fifo_.split != 0);
    ++waits_for_room_;
  }

  void push() {
    if (pushes_ >= fifo_.slots && pushes_ % period_ == 0) wait_for_room();
    touch_slot(out_, pushes_++, true);
    signal(out_, ready_flag(true), fifo_.split != 0);
  }

  void pop() {
    await(in_, ready_flag(false), fifo_.split != 0);
    ++pops_;
    if (program_.is_a5) return;
    touch_slot(Pipe::mte2, pops_ - 1, false);
    make_room(Pipe::mte2);
  }

  void make_room(Pipe pipe) {
    if (pops_ % period_ == 0) signal(pipe, ready_flag(false) + 1, fifo_.split != 0);
  }

  void hand_over(Pipe from, Pipe to) {
    const int id = hand_overs_++;
    const int tally = counters_.of(Bank::local_tally, core_, id);
    set_alone(from, tally, counters_.of(Bank::local, core_, id));
    wait(to, Bank::local, id);
  }

  void issue(const Op& op) {
    switch (op.kind) {
      case Kind::load: return touch(Pipe::mte2, in_cells(op.place, false));
      case Kind::store: return touch(out_, in_cells(op.place, true));
      case Kind::set: return set_device(op.pipe, op.id, op.mode);
      case Kind::wait: return wait(Pipe::s, Bank::device, op.id);
      case Kind::set_intra: return signal(op.pipe, op.id, false);
      case Kind::wait_intra: return await(op.pipe, op.id, false);
      case Kind::hand_over: return hand_over(op.pipe, op.to);
      case Kind::drain: return drain();
      case Kind::sync_vectors:
      case Kind::sync_cubes:
        drain();
        if (is_cube_ == (op.kind == Kind::sync_cubes)) meet_alike();
        return;
      case Kind::sync_mixed: drain(); return meet_all();
      case Kind::push: return push();
      case Kind::pop: return pop();
      case Kind::use:
        if (program_.is_a5 && pops_ > 0) touch_slot(in_, pops_ - 1, false);
        return;
      case Kind::free:
        if (program_.is_a5) make_room(in_);
        return;
    }
  }

  const Program& program_;
  const Fifo& fifo_;
  Machine& machine_;
  Counters& counters_;
  int core_;
  int cube_;
  bool is_cube_;
  Pipe out_;
  Pipe in_;
  int period_;
  int pushes_ = 0;
  int pops_ = 0;
  int waits_for_room_ = 0;
  int hand_overs_ = 0;
};

}  // namespace interleavings::cores::lowering

namespace interleavings::cores {

Machine machine_of(const Program& program) {
  Machine machine;
  machine.queues.resize(program.cores.size() * pipe_count);
  lowering::Counters counters;
  for (int core = 0; core < 3 * program.blocks; ++core)
    lowering::Core(program, core, machine, counters).issue_all();
  machine.counters = counters.size();
  return machine;
}

}  // namespace interleavings::cores
