#include "faults/families/defects.hpp"

namespace faults::families::defects {

/// The element of a source that meets dst's (r, c). A partial source may have none.
std::optional<Bits> operand_at(const Board& board, const Tile& src, int r, int c) {
  const std::string& op = board.instruction.op.name;
  if (!src.same_region(board.instruction.outs[0])) {
    const int block = block_elems(src.type);
    if (op.starts_with("tcolexpand")) r = 0;
    if (op.starts_with("trowexpand")) {
      return board.initial.read(src.address + (src.dn() ? r : r * block + c % block) * src.elem_bytes(),
                                src.elem_bytes());
    }
  }
  if (r >= src.valid_rows || c >= src.valid_cols) return std::nullopt;
  return board.initial.get(src, r, c);
}

Defect in_lanes(Bits (*faulty)(const Element&)) {
  return [=](Board& board) {
    board.run();
    const Instruction& instruction = board.instruction;
    const std::vector<Tile> sources = instruction.sources();
    const Tile& dst = board.dst();
    const Lane lane = row_of(instruction).lane;
    const Alu alu = alu_of(board.machine, instruction, dst.type);
    for (int r = 0; r < dst.valid_rows; ++r) {
      for (int c = 0; c < dst.valid_cols; ++c) {
        const auto a = operand_at(board, sources[0], r, c);
        const auto b = sources.size() > 1 ? operand_at(board, sources[1], r, c) : instruction.scalar;
        if (!a || !b) continue;
        const Bits result = board.machine.get(dst, r, c);
        const Bits bits = faulty({instruction, alu, dst.type, sources[0].type, r, c, *a, *b, result});
        // Where a quirk of the device bypasses the lane, a fault in the lane cannot show.
        if (bits != result && (lane == nullptr || lane(alu, *a, *b) == result))
          board.machine.set(dst, r, c, bits);
      }
    }
  };
}

Defect in_results(Bits (*faulty)(Type, Bits)) {
  return [=](Board& board) {
    board.run();
    const Tile& dst = board.dst();
    for (int r = 0; r < dst.valid_rows; ++r) {
      for (int c = 0; c < dst.valid_cols; ++c) {
        board.machine.set(dst, r, c, faulty(dst.type, board.machine.get(dst, r, c)));
      }
    }
  };
}

Defect in_source(int source, Bits (*faulty)(Type, Bits)) {
  return [=](Board& board) {
    // The changed copy lies beyond the real UB, since dst may share the source's bytes.
    Tile& src = board.instruction.ins.at(source);
    const int s = src.elem_bytes();
    Lanes lanes = board.machine.read_lanes(src.address, s, src.rows * src.cols);
    const Lanes original = lanes;
    for (Bits& bits : lanes) bits = faulty(src.type, bits);
    if (lanes == original) return board.run();
    // Moving the source would change the algorithm of TDIVS.
    if (board.instruction.op == "tdivs" && src.address == board.dst().address) throw Unspecified{};
    src.address = static_cast<int>(board.machine.ub.size());
    board.machine.ub.resize(board.machine.ub.size() + src.bytes() + 256);
    board.machine.write_lanes(src.address, s, lanes);
    board.run();
  };
}

Defect in_scalar(Bits (*faulty)(Type, Bits)) {
  return [=](Board& board) {
    const Type type = board.instruction.scalar_type().value_or(Type::i32);
    board.instruction.scalar = faulty(type, board.instruction.scalar) & all_ones(type);
    board.run();
  };
}

Defect after(void (*change)(Board&)) {
  return [=](Board& board) {
    change(board);
    board.run();
  };
}

Defect decodes(const std::string& key, const std::string& given, const std::string& taken) {
  return [=](Board& board) {
    // The board is healthy for other values, and giving up saves the run.
    if (!given.empty() && !board.instruction.is(key, given)) throw Unspecified{};
    board.instruction.attributes[key] = taken;
    board.run();
  };
}

Defect as_manual() {
  return after([](Board& board) { board.machine.manual = true; });
}

Defect as_a5() {
  return after([](Board& board) { board.machine.profile = kProfiles[1]; });
}

Defect as_a2a3() {
  return after([](Board& board) {
    board.machine.profile = kProfiles[0];
    if (board.instruction.op.name.starts_with("trow")) board.use_spare_tmp();
  });
}

Defect confined_to(bool valid_region, const Defect& defect) {
  return [=](Board& board) {
    const Instruction instruction = board.instruction;
    defect(board);
    const Machine faulty = board.machine;
    board.machine = board.initial;
    board.instruction = instruction;
    board.run();
    board.machine.unstated.insert(board.machine.unstated.end(), faulty.unstated.begin(),
                                  faulty.unstated.end());
    const Tile& dst = board.dst();
    for (int r = 0; r < dst.rows; ++r) {
      for (int c = 0; c < dst.cols; ++c) {
        const bool valid = r < dst.valid_rows && c < dst.valid_cols;
        if (valid == valid_region) board.machine.set(dst, r, c, faulty.get(dst, r, c));
      }
    }
  };
}

Defect inside(const Defect& defect) { return confined_to(true, defect); }
Defect outside(const Defect& defect) { return confined_to(false, defect); }

Bits flushed(Type type, Bits bits) {
  return is_float(type) && (bits & highest(type)) == 0 ? bits & sign_bit(type) : bits;
}

Type other_signedness(Type type) {
  // Each signed type comes right before its unsigned one.
  return has(kInts, type) ? static_cast<Type>(static_cast<int>(type) ^ 1) : type;
}

Defect with_other_signedness() {
  return after([](Board& board) {
    const Type type = board.src().type;
    for (Tile* tile : board.instruction.tiles()) {
      if (tile->type == type) tile->type = other_signedness(type);
    }
  });
}

}  // namespace faults::families::defects
