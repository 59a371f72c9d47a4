// Flags, events and the built-ins of a core.
#pragma once

#include "tensor.hpp"

enum pipe_t : int { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum mem_dsb_t : int { DSB_ALL, DSB_DDR, DSB_UB };
enum cache_line_t : int { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t : int { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

#define TILESIM_SITE tilesim::compat::Site site = tilesim::compat::Site::here()

inline void set_flag(pipe_t from, pipe_t to, int id, TILESIM_SITE) {
  tilesim::compat::set({from, to, id}, site);
}
inline void wait_flag(pipe_t from, pipe_t to, int id, TILESIM_SITE) {
  tilesim::compat::wait({from, to, id}, site);
}
inline void pipe_barrier(pipe_t pipe, TILESIM_SITE) { tilesim::compat::barrier(pipe, site); }
inline void get_buf(pipe_t pipe, std::int64_t id, std::int64_t mode, TILESIM_SITE) {
  tilesim::compat::use_token(true, pipe, id, mode, site);
}
inline void rls_buf(pipe_t pipe, std::int64_t id, std::int64_t mode, TILESIM_SITE) {
  tilesim::compat::use_token(false, pipe, id, mode, site);
}

using tilesim::compat::block_idx;  // NOLINT(misc-unused-using-decls)
using tilesim::compat::block_num;  // NOLINT(misc-unused-using-decls)
inline std::int64_t get_block_idx() { return tilesim::compat::block_idx; }
inline std::int64_t get_block_num() { return tilesim::compat::block_num; }
// The brackets keep a macro of the same name away.
inline std::int64_t(get_subblockid)() { return tilesim::compat::subblock_idx; }
inline std::int64_t(get_subblockdim)() { return tilesim::compat::subblock_num; }

// With its empty pack, each gives way to `std::min` and to a file's own function.
template <typename A, typename B, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
constexpr std::common_type_t<A, B>(min)(A a, B b, None... /*none*/) {
  using Common = std::common_type_t<A, B>;
  return static_cast<Common>(b) < static_cast<Common>(a) ? static_cast<Common>(b) : static_cast<Common>(a);
}
template <typename A, typename B, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
constexpr std::common_type_t<A, B>(max)(A a, B b, None... /*none*/) {
  using Common = std::common_type_t<A, B>;
  return static_cast<Common>(a) < static_cast<Common>(b) ? static_cast<Common>(b) : static_cast<Common>(a);
}

constexpr std::uint64_t sbitset1(std::uint64_t x, std::int64_t bit) { return x | (std::uint64_t{1} << bit); }
constexpr std::uint64_t sbitset0(std::uint64_t x, std::int64_t bit) { return x & ~(std::uint64_t{1} << bit); }

// A store is plain unless it asks for more, and the address matters only to flags between cores.
inline void set_atomic_none() {}
inline void set_ffts_base_addr(std::uint64_t /*address*/) {}

inline void set_mask_norm(TILESIM_SITE) { tilesim::compat::set_mask_to_bits(site); }
inline void set_vector_mask(std::int64_t high, std::int64_t low, TILESIM_SITE) {
  if (high != -1 || low != -1) tilesim::compat::refuse("a vector mask other than all ones", site);
}

// The upkeep of caches changes no data, but another core needs it to see a scalar store.
inline void dsb(int /*scope*/) {}
inline void dcci(const volatile void* line, int extent, int /*destination*/ = 0, TILESIM_SITE) {
  tilesim::compat::flush(const_cast<const void*>(line), extent == ENTIRE_DATA_CACHE, site);
}
inline void preload(const void* /*code*/, std::int64_t /*lines*/) {}
inline std::int64_t get_icache_prl_st() { return 0; }

namespace pto {

/// They are listed pipe by pipe, as `pipe_of` needs them.
enum class Op : std::uint16_t {
  TLOAD,
  TPREFETCH,
  TEXPANDS_MAT,
  TFILLPAD_MAT,
  TSTORE_VEC,
  TSTORE_MAT,
  TMOV_M2L,
  TMOV_M2R,
  TMOV_M2B,
  TEXTRACT_M2LR,
  TMATMUL,
  TGEMV,
  TSTORE_ACC,
  TMOV_M2S,
  TMOV_V2M,
  TMOV_A2V,
  TMOV_A2M,
  TEXTRACT_A2M,
  TINSERT_A2M,
  TEXTRACT_V2M,
  SCALAR,
  TRESHAPE,
  TCI,
  VECTOR,
  MGATHER,
  MSCATTER,
  TABS,
  TADD,
  TADDC,
  TADDRELU,
  TADDS,
  TADDSC,
  TAND,
  TANDS,
  TAXPY,
  TCMP,
  TCMPS,
  TCOLARGMAX,
  TCOLARGMIN,
  TCOLEXPAND,
  TCOLEXPANDADD,
  TCOLEXPANDDIV,
  TCOLEXPANDEXPDIF,
  TCOLEXPANDMAX,
  TCOLEXPANDMIN,
  TCOLEXPANDMUL,
  TCOLEXPANDSUB,
  TCOLMAX,
  TCOLMIN,
  TCOLPROD,
  TCOLSUM,
  TCONCAT,
  TCVT,
  TDEQUANT,
  TDIV,
  TDIVS,
  TEXP,
  TEXPANDS,
  TEXTRACT,
  TFILLPAD_VEC,
  TFMOD,
  TFMODS,
  TGATHER,
  TGATHERB,
  THISTOGRAM,
  TINSERT,
  TLOG,
  TLRELU,
  TMAX,
  TMAXS,
  TMIN,
  TMINS,
  TMOV_V2V,
  TMRGSORT,
  TMUL,
  TMULS,
  TNEG,
  TNOT,
  TOR,
  TORS,
  TPARTADD,
  TPARTARGMAX,
  TPARTARGMIN,
  TPARTMAX,
  TPARTMIN,
  TPARTMUL,
  TPOW,
  TPOWS,
  TPRELU,
  TQUANT,
  TRANDOM,
  TRECIP,
  TRELU,
  TREM,
  TREMS,
  TROWARGMAX,
  TROWARGMIN,
  TROWEXPAND,
  TROWEXPANDADD,
  TROWEXPANDDIV,
  TROWEXPANDEXPDIF,
  TROWEXPANDMAX,
  TROWEXPANDMIN,
  TROWEXPANDMUL,
  TROWEXPANDSUB,
  TROWMAX,
  TROWMIN,
  TROWPROD,
  TROWSUM,
  TRSQRT,
  TSCATTER,
  TSEL,
  TSELS,
  TSHL,
  TSHLS,
  TSHR,
  TSHRS,
  TSORT32,
  TSQRT,
  TSUB,
  TSUBC,
  TSUBS,
  TSUBSC,
  TTRANS,
  TTRI,
  TXOR,
  TXORS
};

struct RecordEvent {};

}  // namespace pto

namespace tilesim::compat {

constexpr pipe_t pipe_of(pto::Op op) {
  return op < pto::Op::TSTORE_VEC   ? PIPE_MTE2
         : op < pto::Op::TMOV_M2L   ? PIPE_MTE3
         : op < pto::Op::TMATMUL    ? PIPE_MTE1
         : op < pto::Op::TSTORE_ACC ? PIPE_M
         : op < pto::Op::SCALAR     ? PIPE_FIX
         : op < pto::Op::VECTOR     ? PIPE_S
                                    : PIPE_V;
}

}  // namespace tilesim::compat

namespace pto {

template <Op from, Op to, bool draws_id = true, event_t id = EVENT_ID0>
class Event {
  static constexpr pipe_t source = tilesim::compat::pipe_of(from);
  static constexpr pipe_t target = tilesim::compat::pipe_of(to);

 public:
  Event(TILESIM_SITE)
      : tilesim_flag{source, target,
                     draws_id ? tilesim::compat::draw_event_id(source, target, site) : static_cast<int>(id)} {
    if ((from == Op::TMOV_A2V && target == PIPE_V) ||
        ((from == Op::TMOV_V2M || from == Op::TEXTRACT_V2M) && target == PIPE_MTE1))
      tilesim::compat::refuse("an Event between cores", site);
  }
  Event(RecordEvent /*done*/, TILESIM_SITE) : Event(site) { Record(site); }
  Event& operator=(RecordEvent /*done*/) { return Record(tilesim::compat::latest_site()); }

  Event& Record(TILESIM_SITE) { return tilesim::compat::record_event(tilesim_flag, site), *this; }
  Event& Init(TILESIM_SITE) { return Record(site); }
  Event& Wait(TILESIM_SITE) { return tilesim::compat::await_event(tilesim_flag, site), *this; }

  tilesim::compat::Flag tilesim_flag;
};

template <Op op>
void TSYNC(TILESIM_SITE) {
  tilesim::compat::barrier(tilesim::compat::pipe_of(op), site);
}

inline void TSYNC(tilesim::compat::After first = {}, tilesim::compat::After second = {},
                  tilesim::compat::After third = {}, tilesim::compat::After fourth = {}, TILESIM_SITE) {
  for (const tilesim::compat::Flag event : {first, second, third, fourth})
    tilesim::compat::await_event(event, site);
}

template <pipe_t from, pipe_t to>
void PtoSetWaitFlag(event_t set_id = EVENT_ID0, event_t wait_id = EVENT_ID0, TILESIM_SITE) {
  set_flag(from, to, set_id, site);
  wait_flag(from, to, wait_id, site);
}

}  // namespace pto

#undef TILESIM_SITE
