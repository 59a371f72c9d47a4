// One core's side of a FIFO between the cube core and the vector cores. It is nothing but flags and moves.
#pragma once

#include "device/core.hpp"
#include "machine/fifo_plan.hpp"

namespace tilesim::device {

/// How a FIFO reaches its core, so that a front end sees each step.
class Driver {
 public:
  virtual ~Driver() = default;
  virtual void issue(isa::Call& call) = 0;
  virtual void signal(bool sets, const Signal& signal, const Purpose& purpose) = 0;
};

class Fifo {
 public:
  /// One push, pop or free.
  struct Step {
    Driver& driver;
    std::string_view op;
    Where where;
    Split split = Split::none;
    std::optional<Int> half =
        {};  ///< The vector core whose part is meant, if that is not the one that runs it.
    // C++ can leave out a step, and move an entry.
    bool waits = true;
    bool sets = true;
    std::optional<Int> offset = {};
  };

  /// How a push converts its Acc tile.
  struct Conversion {
    std::optional<Elem> elem = {};
    bool has_relu = false;
    std::optional<Bits> word = {};
    std::optional<Tile> words = {};
  };

  Fifo(Core& core, const FifoPlan& plan);

  void push(const Step& step, const Tile& tile, const Conversion& conversion);
  /// Where the next pop puts its tile.
  [[nodiscard]] Int next_address(const Step& step) const;
  /// The tile must lie there.
  void pop(const Step& step, const Tile& tile);
  void free(const Step& step, bool is_of_views);
  /// Waits until the consumer has freed all that it will.
  void end(Driver& driver, Where where);

  // A FIFO of views only hands out places in its ring. These return the place's offset in bytes from the
  // ring's start.
  Int allocate_view(const Step& step, const View& entry);
  void push_view(const Step& step) { announce_entry(step); }
  Int pop_view(const Step& step, const View& entry);

  // The bare waits and sets.
  void await_slot(const Step& step);
  void announce_entry(const Step& step);
  void await_entry(const Step& step, bool is_of_views);
  void announce_slot(const Step& step, bool is_of_views);

  const FifoPlan plan;
  Int pushes = 0;
  Int pops = 0;
  Int slot_waits = 0;
  Split last_split = Split::none;

 private:
  [[nodiscard]] bool is_cube() const { return type_ == CoreType::cube; }
  [[nodiscard]] bool is_joined() const { return core_.launch().model.has(Trait::joined_cores); }
  [[nodiscard]] Int period() const { return plan.slots <= 2 ? plan.slots : plan.slots / 2; }
  /// The flag that announces an entry. The one behind it announces a slot.
  [[nodiscard]] Int flag_of(bool is_pushed) const;
  [[nodiscard]] Int half_of(const Step& step) const;
  Block::Traffic& traffic(bool is_pushed);
  void signal(const Step& step, bool sets, Pipe pipe, bool is_pushed, Purpose::Kind kind);
  void make_room(const Step& step);
  [[nodiscard]] View view_in_ring(const Step& step, const Tile& tile, Elem elem, bool is_pushed) const;
  [[nodiscard]] Tile slot_tile(const Step& step, const Tile& tile, Elem elem) const;
  void check_size(const Step& step, Int bytes) const;
  void check_room(const Step& step, Int bytes, Int slot, bool is_pushed) const;
  void compare_with_push(const Step& step, const Block::Entry& popped);
  [[nodiscard]] Int offset_of_view(const Step& step, const View& entry, Int index) const;
  void move(const Step& step, std::string_view name, const std::vector<isa::Operand>& operands,
            const std::map<std::string_view, Int>& attributes = {}) const;

  Core& core_;
  CoreType type_;
};

}  // namespace tilesim::device
