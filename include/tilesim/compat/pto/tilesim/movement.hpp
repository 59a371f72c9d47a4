// Addresses, transfers, and the instructions that index, move and sort.
#pragma once

#include "instruction.hpp"

namespace pto {

struct MrgSortExecutedNumList {
  std::uint16_t mrgSortList0;
  std::uint16_t mrgSortList1;
  std::uint16_t mrgSortList2;
  std::uint16_t mrgSortList3;
};

}  // namespace pto

namespace tilesim::compat {

inline Attribute pattern_of(pto::MaskPattern pattern) {
  return choose("maskPattern", pattern, {"", "P0101", "P1010", "P0001", "P0010", "P0100", "P1000", "P1111"});
}

inline pto::RecordEvent merge(const Tail& tail, std::initializer_list<Operand> ins, const Operand& dst,
                              pto::MrgSortExecutedNumList& executed, bool exhausted) {
  const std::uint64_t counts = issue(tail, "tmrgsort", ins, {dst, scalar(std::uint64_t{0})},
                                     {{"exhausted", exhausted ? "true" : "false"}});
  if (exhausted) executed = __builtin_bit_cast(pto::MrgSortExecutedNumList, counts);
  return {};
}

}  // namespace tilesim::compat

namespace pto {

template <typename Target, typename Address>
void TASSIGN(Target& target, Address address, tilesim::compat::Site site = tilesim::compat::Site::here()) {
  if constexpr (is_tile_data_v<Target>) {
    static_assert(std::is_integral_v<Address> || std::is_enum_v<Address>, "a tile's address is an integer");
    tilesim::compat::assign(target.tilesim_state, static_cast<std::int64_t>(address), site);
  } else {
    static_assert(std::is_same_v<std::remove_cv_t<std::remove_pointer_t<Address>>,
                                 std::remove_cv_t<typename Target::DType>> &&
                      std::is_pointer_v<Address>,
                  "a tensor's address is a pointer to its element type");
    static_cast<void>(site);
    target.tilesim_data = address;
  }
}

template <std::size_t address, typename D>
void TASSIGN(D& tile, tilesim::compat::Site site = tilesim::compat::Site::here()) {
  static_assert(address % 32 == 0, "a tile's address is a multiple of 32");
  TASSIGN(tile, address, site);
}

template <typename D, typename A>
tilesim::compat::IfTiles<D, A> TSUBVIEW(D& dst, const A& a, std::uint16_t row, std::uint16_t col,
                                        TILESIM_TAIL) {
  TSYNC(e1, e2, e3, {}, site);
  tilesim::compat::alias(dst.tilesim_state, a.tilesim_state, row, col, site);
  return {};
}

template <typename D, typename A>
tilesim::compat::IfTiles<D, A> TRESHAPE(D& dst, const A& a, TILESIM_TAIL) {
  static_assert(D::Loc == A::Loc && D::isBoxedLayout == A::isBoxedLayout &&
                    D::Numel * sizeof(typename D::DType) == A::Numel * sizeof(typename A::DType),
                "TRESHAPE keeps the location, the size in bytes and whether the tile is boxed");
  return TSUBVIEW(dst, a, 0, 0, e1, e2, e3, site);
}

template <typename D, typename G>
tilesim::compat::IfTiles<D> TLOAD(const D& dst, const G& tensor, TILESIM_TAIL) {
  return TILESIM_ISSUE("tload", {tensor.tilesim_view()}, {dst});
}

template <typename D, typename G>
tilesim::compat::IfTiles<D> TPREFETCH(const D& dst, const G& tensor, TILESIM_TAIL) {
  return TILESIM_ISSUE("tprefetch", {tensor.tilesim_view()}, {dst});
}

template <typename D>
tilesim::compat::IfTiles<D> TEXPANDS(const D& dst, typename D::DType x, TILESIM_TAIL) {
  return TILESIM_ISSUE("texpands", {tilesim::compat::scalar(x)}, {dst});
}

template <typename D, PadValue pad = PadValue::Zero, std::enable_if_t<D::Loc == TileType::Mat, int> = 0>
RecordEvent TFILLPAD(const D& dst, const D& a, TILESIM_TAIL) {
  return TILESIM_ISSUE("tfillpad", {a}, {dst},
                       {tilesim::compat::choose("padValue", pad, {"null", "zero", "max", "min"})});
}

template <TFillPadMode mode = TFillPadMode::Normal, typename D, typename A,
          std::enable_if_t<D::Loc != TileType::Mat, int> = 0>
tilesim::compat::IfTiles<D, A> TFILLPAD(const D& dst, const A& a, TILESIM_TAIL) {
  static_assert(D::PadVal != PadValue::Null, "the destination of TFILLPAD needs a pad");
  static_assert(sizeof(typename D::DType) == sizeof(typename A::DType), "TFILLPAD needs equal element sizes");
  static_assert(mode == TFillPadMode::Expand ? D::Rows >= A::Rows && D::Cols >= A::Cols
                                             : D::Rows == A::Rows && D::Cols == A::Cols,
                "TFILLPAD needs equal physical shapes; with Expand the destination may be larger");
  // In place, only the source's extents count, wherever it lies.
  A source = a;
  if (mode == TFillPadMode::InPlace)
    tilesim::compat::alias(source.tilesim_state, dst.tilesim_state, 0, 0, site);
  return TILESIM_ISSUE("tfillpad", {source}, {dst});
}

template <typename D, typename A>
tilesim::compat::IfTiles<D, A> TFILLPAD_INPLACE(const D& dst, const A& a, TILESIM_TAIL) {
  return TFILLPAD<TFillPadMode::InPlace>(dst, a, e1, e2, e3, site);
}

template <typename D, typename A>
tilesim::compat::IfTiles<D, A> TFILLPAD_EXPAND(const D& dst, const A& a, TILESIM_TAIL) {
  return TFILLPAD<TFillPadMode::Expand>(dst, a, e1, e2, e3, site);
}

template <typename D, typename A, typename B, typename CA, typename CB>
tilesim::compat::IfTiles<D, A, B, CA, CB> TCONCAT(const D& dst, const A& a, const B& b, const CA& a_counts,
                                                  const CB& b_counts, TILESIM_TAIL) {
  return TILESIM_ISSUE("tconcatidx", {a, b, a_counts, b_counts}, {dst});
}

template <typename D, typename A, typename B, typename C, typename CA, typename CB>
tilesim::compat::IfTiles<D, A, B, C, CA, CB> TCONCAT(const D& dst, const A& a, const B& b, const C& counts,
                                                     const CA& a_counts, const CB& b_counts, TILESIM_TAIL) {
  return TILESIM_ISSUE("tconcatidx", {a, b, a_counts, b_counts}, {dst, counts});
}

template <typename D1, typename D0, typename S1, typename S0>
tilesim::compat::IfTiles<D1, D0, S1, S0> TINTERLEAVE(const D1& dst1, const D0& dst0, const S1& src1,
                                                     const S0& src0, TILESIM_TAIL) {
  return TILESIM_ISSUE("tinterleave", {src0, src1}, {dst0, dst1});
}

template <typename D1, typename D0, typename S1, typename S0>
tilesim::compat::IfTiles<D1, D0, S1, S0> TDEINTERLEAVE(const D1& dst1, const D0& dst0, const S1& src1,
                                                       const S0& src0, TILESIM_TAIL) {
  return TILESIM_ISSUE("tdeinterleave", {src0, src1}, {dst0, dst1});
}

template <typename D1, typename D0, typename S>
tilesim::compat::IfTiles<D1, D0, S> TDEINTERLEAVE(const D1& dst1, const D0& dst0, const S& src,
                                                  TILESIM_TAIL) {
  return TILESIM_ISSUE("tdeinterleave", {src}, {dst0, dst1});
}

enum class HistByte : std::uint8_t { BYTE_0, BYTE_1, BYTE_2, BYTE_3 };

/// Older kernels say `true` for byte 1.
template <auto byte = HistByte::BYTE_1, typename D, typename A, typename I>
tilesim::compat::IfTiles<D, A, I> THISTOGRAM(const D& dst, const A& a, const I& idx, TILESIM_TAIL) {
  return TILESIM_ISSUE("thistogram", {a, idx}, {dst},
                       {tilesim::compat::choose("byte", byte, {"0", "1", "2", "3"})});
}

using TRandomKey = std::uint32_t[2];      // NOLINT(modernize-avoid-c-arrays)
using TRandomCounter = std::uint32_t[4];  // NOLINT(modernize-avoid-c-arrays)

template <int rounds = 10, typename D>
tilesim::compat::IfTiles<D> TRANDOM(const D& dst, const TRandomKey& key, const TRandomCounter& counter,
                                    TILESIM_TAIL) {
  static_assert(rounds == 7 || rounds == 10, "TRANDOM takes 7 or 10 rounds");
  const auto word = [](std::uint32_t bits) {
    return tilesim::compat::scalar(static_cast<std::int32_t>(bits));
  };
  return TILESIM_ISSUE(
      "trandom",
      {word(key[0]), word(key[1]), word(counter[0]), word(counter[1]), word(counter[2]), word(counter[3])},
      {dst}, {{"rounds", rounds == 7 ? "7" : "10"}});
}

template <typename D, typename S, int descending>
tilesim::compat::IfTiles<D> TCI(const D& dst, S start, TILESIM_TAIL) {
  return TILESIM_ISSUE("tci", {tilesim::compat::scalar(start)}, {dst},
                       {{"descending", descending != 0 ? "true" : "false"}});
}

template <typename D, typename T, typename S, int descending>
tilesim::compat::IfTiles<D, T> TCI(const D& dst, S start, const T& tmp, TILESIM_TAIL) {
  return TILESIM_ISSUE("tci", {tilesim::compat::scalar(start), tmp}, {dst},
                       {{"descending", descending != 0 ? "true" : "false"}});
}

template <typename D, int upper>
tilesim::compat::IfTiles<D> TTRI(const D& dst, int diagonal, TILESIM_TAIL) {
  return TILESIM_ISSUE("ttri", {tilesim::compat::scalar(diagonal)}, {dst},
                       {{"upperOrLower", upper != 0 ? "1" : "0"}});
}

template <typename D, typename A, MaskPattern pattern = MaskPattern::P1111,
          GatherAxis axis = GatherAxis::GATHER_ROW>
tilesim::compat::IfTiles<D, A> TGATHER(const D& dst, const A& a, TILESIM_TAIL) {
  return TILESIM_ISSUE(
      "tgather", {a}, {dst},
      {tilesim::compat::pattern_of(pattern), tilesim::compat::choose("axis", axis, {"row", "col"})});
}

template <typename D, typename A, typename K, typename N, typename T, CmpMode mode>
tilesim::compat::IfTiles<D, A, K, N, T> TGATHER(const D& dst, const A& a, const K& k, const N& counts,
                                                const T& tmp, int offset, TILESIM_TAIL) {
  return TILESIM_ISSUE("tgather", {a, k, tmp}, {dst, counts},
                       {tilesim::compat::comparison(mode), {"offset", nullptr, offset}});
}

template <typename D, typename A, typename I>
tilesim::compat::IfTiles<D, A, I> TSCATTER(const D& dst, const A& a, const I& idx, TILESIM_TAIL) {
  return TILESIM_ISSUE("tscatter", {a, idx}, {dst});
}

template <MaskPattern pattern = MaskPattern::P1111, ScatterAxis axis = ScatterAxis::SCATTER_ROW, typename D,
          typename A>
tilesim::compat::IfTiles<D, A> TSCATTER(const D& dst, const A& a, TILESIM_TAIL) {
  return TILESIM_ISSUE(
      "tscatter", {a}, {dst},
      {tilesim::compat::pattern_of(pattern), tilesim::compat::choose("axis", axis, {"row", "col"})});
}

template <typename D, typename A>
tilesim::compat::IfTiles<D, A> TMRGSORT(const D& dst, const A& a, std::uint32_t run_length, TILESIM_TAIL) {
  return TILESIM_ISSUE("tmrgsort", {a, tilesim::compat::scalar(static_cast<std::int32_t>(run_length))},
                       {dst});
}

template <typename D, typename T, typename A, typename B, bool exhausted>
tilesim::compat::IfTiles<D, T, A, B> TMRGSORT(const D& dst, MrgSortExecutedNumList& executed, const T& tmp,
                                              const A& a, const B& b, TILESIM_TAIL) {
  return tilesim::compat::merge({site, {e1, e2, e3}}, {a, b, tmp}, dst, executed, exhausted);
}

template <typename D, typename T, typename A, typename B, typename C, bool exhausted>
tilesim::compat::IfTiles<D, T, A, B, C> TMRGSORT(const D& dst, MrgSortExecutedNumList& executed, const T& tmp,
                                                 const A& a, const B& b, const C& c, TILESIM_TAIL) {
  return tilesim::compat::merge({site, {e1, e2, e3}}, {a, b, c, tmp}, dst, executed, exhausted);
}

template <typename D, typename T, typename A, typename B, typename C, typename E, bool exhausted>
tilesim::compat::IfTiles<D, T, A, B, C, E> TMRGSORT(const D& dst, MrgSortExecutedNumList& executed,
                                                    const T& tmp, const A& a, const B& b, const C& c,
                                                    const E& e, TILESIM_TAIL) {
  return tilesim::compat::merge({site, {e1, e2, e3}}, {a, b, c, e, tmp}, dst, executed, exhausted);
}

template <Coalesce mode, GatherOOB bounds, typename D, typename G, typename I>
tilesim::compat::IfTiles<D, I> MGATHER(const D& dst, const G& table, const I& idx, TILESIM_TAIL) {
  return TILESIM_ISSUE(
      "mgather", {table.tilesim_view(), idx}, {dst},
      {tilesim::compat::choose("coalesce", mode, {"row", "elem"}),
       tilesim::compat::choose("gatherOob", bounds, {"undefined", "clamp", "wrap", "zero"})});
}

template <Coalesce mode, typename D, typename G, typename I>
tilesim::compat::IfTiles<D, I> MGATHER(const D& dst, const G& table, const I& idx, TILESIM_TAIL) {
  return MGATHER<mode, GatherOOB::Undefined, D, G, I>(dst, table, idx, e1, e2, e3, site);
}

template <typename D, typename G, typename I>
tilesim::compat::IfTiles<D, I> MGATHER(const D& dst, const G& table, const I& idx, TILESIM_TAIL) {
  return MGATHER<Coalesce::Row, D, G, I>(dst, table, idx, e1, e2, e3, site);
}

template <Coalesce mode, ScatterAtomicOp atomic, ScatterOOB bounds, ScatterConflict conflict, typename G,
          typename A, typename I>
tilesim::compat::IfTiles<A, I> MSCATTER(const G& table, const A& a, const I& idx, TILESIM_TAIL) {
  return TILESIM_ISSUE("mscatter", {a, idx}, {table.tilesim_view()},
                       {tilesim::compat::choose("coalesce", mode, {"row", "elem"}),
                        tilesim::compat::choose("scatterAtomicOp", atomic, {"none", "add", "max", "min"}),
                        tilesim::compat::choose("scatterOob", bounds, {"undefined", "skip", "clamp", "wrap"}),
                        tilesim::compat::choose("scatterConflict", conflict, {"last", "default"})});
}

template <Coalesce mode, ScatterAtomicOp atomic, ScatterOOB bounds, typename G, typename A, typename I>
tilesim::compat::IfTiles<A, I> MSCATTER(const G& table, const A& a, const I& idx, TILESIM_TAIL) {
  return MSCATTER<mode, atomic, bounds, ScatterConflict::Last, G, A, I>(table, a, idx, e1, e2, e3, site);
}

template <Coalesce mode, ScatterAtomicOp atomic, typename G, typename A, typename I>
tilesim::compat::IfTiles<A, I> MSCATTER(const G& table, const A& a, const I& idx, TILESIM_TAIL) {
  return MSCATTER<mode, atomic, ScatterOOB::Undefined, G, A, I>(table, a, idx, e1, e2, e3, site);
}

template <Coalesce mode, typename G, typename A, typename I>
tilesim::compat::IfTiles<A, I> MSCATTER(const G& table, const A& a, const I& idx, TILESIM_TAIL) {
  return MSCATTER<mode, ScatterAtomicOp::None, G, A, I>(table, a, idx, e1, e2, e3, site);
}

template <typename G, typename A, typename I>
tilesim::compat::IfTiles<A, I> MSCATTER(const G& table, const A& a, const I& idx, TILESIM_TAIL) {
  return MSCATTER<Coalesce::Row, G, A, I>(table, a, idx, e1, e2, e3, site);
}

template <PrintFormat format = PrintFormat::Width8_Precision4, typename A>
void TPRINT(const A& a, tilesim::compat::Site site = tilesim::compat::Site::here()) {
  if constexpr (is_tile_data_v<A>) {
    tilesim::compat::print(a, static_cast<int>(format), site);
  } else {
    tilesim::compat::print(a.tilesim_view(), static_cast<int>(format), site);
  }
}

template <PrintFormat format = PrintFormat::Width8_Precision4, typename A, typename T,
          std::enable_if_t<is_tile_data_v<T> || is_global_data_v<T>, int> = 0>
void TPRINT(const A& a, const T& /*tmp*/, tilesim::compat::Site site = tilesim::compat::Site::here()) {
  TPRINT<format>(a, site);
}

}  // namespace pto
