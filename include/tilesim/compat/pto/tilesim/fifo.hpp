// FIFOs between the cube core and the vector cores.
#pragma once

#include "instruction.hpp"

#define TILESIM_SITE tilesim::compat::Site site = tilesim::compat::Site::here()

/// Each with a `V` has one word for each column.
enum QuantMode_t : std::uint8_t {
  NoQuant,
  F322F16,
  F322BF16,
  DEQF16,
  VDEQF16,
  REQ8,
  VREQ8,
  QF322B8_PRE,
  VQF322B8_PRE,
  QF322F16_PRE,
  VQF322F16_PRE,
  QF322BF16_PRE,
  VQF322BF16_PRE,
  QS322BF16_PRE,
  VQS322BF16_PRE
};

namespace pto {

enum Direction : std::uint8_t {
  DIR_C2V = 1,
  DIR_V2C,
  DIR_BOTH,
  DIR_V2C_CTRL,
  DIR_C2V_GM,
  DIR_V2C_GM,
  DIR_BOTH_GM
};
enum TileSplitAxis : std::uint8_t {
  TILE_NO_SPLIT,
  TILE_UP_DOWN,
  TILE_LEFT_RIGHT,
  TILE_UP_DOWN_ODD,
  TILE_LEFT_RIGHT_ODD
};
enum class LayoutMode_t : std::uint8_t { NZ2NZ, NZ2ND, NZ2DN };

template <LayoutMode_t layout = LayoutMode_t::NZ2ND, QuantMode_t quant = NoQuant,
          ReluPreMode relu = ReluPreMode::NoRelu, auto... others>
struct FixpipeParams {
  static constexpr bool tilesim_has_relu = relu == ReluPreMode::NormalRelu;
  /// By its name in PTO IR.
  static constexpr const char* tilesim_conversion() {
    constexpr const char* names[] = {"no_convert",        "f32_f16",
                                     "f32_bf16",          "deqf16_scalar",
                                     "deqf16_vec",        "req8_scalar",
                                     "req8_vec",          "qf322b8_pre_scalar",
                                     "qf322b8_pre_vec",   "qf322f16_pre_scalar",
                                     "qf322f16_pre_vec",  "qf322bf16_pre_scalar",
                                     "qf322bf16_pre_vec", "qs322bf16_pre_scalar",
                                     "qs322bf16_pre_vec"};
    return sizeof...(others) > 0           ? "with further parameters"
           : layout != LayoutMode_t::NZ2ND ? "to another layout than ND"
                                           : names[quant];
  }
};

template <std::uint8_t first_flag, std::uint8_t direction, std::uint32_t slot_bytes, std::uint32_t slots,
          std::uint32_t local_slots = 2, bool is_unsplit = false, bool is_phased = false>
class TPipe {
  using Step = tilesim::compat::FifoStep;

  struct End : tilesim::compat::FifoEnd {
    explicit End(tilesim::compat::FifoState& of_fifo) : tilesim_fifo(of_fifo) {}

    void setTileId(int index, int /*unused*/) { tileIndex = index; }
    void setEntryOffset(std::int64_t bytes) { tilesim_has_offset = true, tilesim_offset = bytes; }
    std::int64_t tilesim_take(const tilesim::compat::FifoRequest& request,
                              const tilesim::compat::Tail& tail) {
      return tilesim::compat::use_fifo(tilesim_fifo, *this, request, tail);
    }

    tilesim::compat::FifoState& tilesim_fifo;
  };

 public:
  struct Producer : End {
    using End::End;
    void setAllocateStatus(bool waits) { this->tilesim_waits = waits; }
    void setRecordStatus(bool sets) { this->tilesim_sets = sets; }
    template <TileSplitAxis split = TILE_UP_DOWN>
    void allocate(TILESIM_SITE) {
      this->tilesim_take({Step::await_slot, split}, {site});
    }
    template <TileSplitAxis split = TILE_UP_DOWN>
    void record(TILESIM_SITE) {
      this->tilesim_take({Step::announce_entry, split}, {site});
    }
  };

  struct Consumer : End {
    using End::End;
    void setWaitStatus(bool waits) { this->tilesim_waits = waits; }
    void setFreeStatus(bool sets) { this->tilesim_sets = sets; }
    template <TileSplitAxis split = TILE_UP_DOWN>
    void wait(TILESIM_SITE) {
      this->tilesim_take({Step::await_entry, split}, {site});
    }
    template <TileSplitAxis split = TILE_UP_DOWN>
    void free(TILESIM_SITE) {
      this->tilesim_take({Step::announce_slot, split}, {site});
    }
  };

  TPipe(const void* ring, std::uint32_t in_ub, std::uint32_t in_l1, TILESIM_SITE)
      : tilesim_state{first_flag, direction, slot_bytes, slots, local_slots, is_phased, ring, in_ub, in_l1},
        declared_(site) {}
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;
  /// It waits, and so may end its kernel.
  ~TPipe() noexcept(false) {
    if (prod.tileIndex > 0) prod.tilesim_take({Step::end}, {declared_});
  }

  tilesim::compat::FifoState tilesim_state;
  Producer prod{tilesim_state};
  Consumer cons{tilesim_state};

 private:
  tilesim::compat::Site declared_;
};

}  // namespace pto

namespace tilesim::compat {

/// `entry` is a tile, or a tensor that is pointed at its slot.
template <typename End, typename Entry>
pto::RecordEvent pass_entry(End& end, FifoRequest request, Entry& entry, const Tail& tail) {
  if constexpr (pto::is_tile_data_v<std::remove_const_t<Entry>>) {
    request.tile = const_cast<TileState*>(&entry.tilesim_state);
    end.tilesim_take(request, tail);
  } else {
    const TensorState view = entry.tilesim_view();
    request.view = &view;
    const std::int64_t offset = end.tilesim_take(request, tail);
    if constexpr (!std::is_const_v<Entry>)
      entry.tilesim_data =
          (decltype(entry.tilesim_data))(static_cast<const char*>(end.tilesim_fifo.ring) + offset);
  }
  return {};
}

}  // namespace tilesim::compat

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TILESIM_ENTRY(NAME, end, step, CONST)                                                     \
  template <typename Pipe, typename Entry, TileSplitAxis split>                                   \
  RecordEvent NAME(Pipe& pipe, CONST Entry& entry, TILESIM_TAIL) {                                \
    return tilesim::compat::pass_entry(pipe.end, {tilesim::compat::FifoStep::step, split}, entry, \
                                       {site, {e1, e2, e3}});                                     \
  }                                                                                               \
  template <typename Pipe, typename Entry, TileSplitAxis split>                                   \
  RecordEvent NAME(Pipe& pipe, CONST Entry& entry, std::int32_t half, TILESIM_TAIL) {             \
    return tilesim::compat::pass_entry(                                                           \
        pipe.end, {tilesim::compat::FifoStep::step, split, nullptr, nullptr, true, half}, entry,  \
        {site, {e1, e2, e3}});                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace pto {

TILESIM_ENTRY(TALLOC, prod, allocate, )
TILESIM_ENTRY(TPUSH, prod, push, const)
TILESIM_ENTRY(TPOP, cons, pop, )
TILESIM_ENTRY(TFREE, cons, free, const)

template <typename Pipe, TileSplitAxis split>
RecordEvent TFREE(Pipe& pipe, TILESIM_TAIL) {
  return pipe.cons.tilesim_take({tilesim::compat::FifoStep::free, split}, {site, {e1, e2, e3}}),
         RecordEvent{};
}

template <typename Pipe, typename Acc, typename Params>
RecordEvent TPUSH(Pipe& pipe, const Acc& acc, TILESIM_TAIL) {
  return tilesim::compat::pass_entry(pipe.prod,
                                     {tilesim::compat::FifoStep::push, TILE_NO_SPLIT, nullptr, nullptr, false,
                                      0, Params::tilesim_conversion(), Params::tilesim_has_relu},
                                     acc, {site, {e1, e2, e3}});
}

template <typename Out>
RecordEvent SET_QUANT_SCALAR(float scale, TILESIM_SITE) {
  return tilesim::compat::set_words(tilesim::compat::scalar(scale), tilesim::compat::type_of<Out>(), site),
         RecordEvent{};
}

template <typename Words>
RecordEvent SET_QUANT_VECTOR(const Words& words, TILESIM_SITE) {
  return tilesim::compat::set_words(words, tilesim::compat::Type::other, site), RecordEvent{};
}

}  // namespace pto

#undef TILESIM_ENTRY
#undef TILESIM_SITE
