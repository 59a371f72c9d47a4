#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "machine/matrix_state.hpp"
#include "machine/pipe.hpp"
#include "machine/tile.hpp"

namespace tilesim::inline machine {

enum class Use : std::uint8_t {
  read,   ///< The bytes affect the result.
  peek,   ///< They are read, but may be unwritten: their lanes are not meant, or another finding covers them.
  carry,  ///< They are only copied, so they may be unwritten; their copies then are too.
  feed,   ///< They are read as part of a matrix, and a `Flow` says where unwritten ones go.
  write,  ///< The instruction may read them back.
  clobber,  ///< They are written with values that are not known, and count as unwritten afterwards.
};

struct Access {
  Use use = Use::read;
  Strided bytes;               ///< With a list, its hull.
  const Tile* tile = nullptr;  ///< The operand, or null for global memory.
  std::size_t buffer = 0;
  std::string_view label = {};  ///< Of a region of tmp.
  std::size_t carried_to = 0;   ///< The position of the write that receives a carry.
  const std::vector<Range>* list = nullptr;
  Int first_run = 0;               ///< Of that write, which the carry's first run goes to.
  bool is_on_scalar_pipe = false;  ///< Before the rest of the instruction starts on its own pipe.
  bool has_no_view = false;        ///< It goes through a bare pointer, so no view has vouched for it.
  bool is_atomic = false;
  bool may_race = true;
  bool changes_nothing = false;  ///< A write that copies bytes onto themselves.
  bool leaves_result = false;    ///< A write to tmp of values that the manual lets the kernel read.

  [[nodiscard]] bool is_global() const { return tile == nullptr; }
  [[nodiscard]] Space space() const { return is_global() ? Space::global : tile->space(); }
  /// Whether both go through tiles in one memory.
  [[nodiscard]] bool is_beside(const Access& other) const { return !is_global() && space() == other.space(); }
  [[nodiscard]] bool writes() const { return use == Use::write || use == Use::clobber; }
  /// Less the lanes that it only peeks at past the end of its tile. Whatever lies there reaches no result.
  [[nodiscard]] Access without_over_read() const {
    Access own = *this;
    if (use == Use::peek && list == nullptr)
      own.bytes.bytes -= std::max<Int>(0, bytes.hull().end - tile->storage.end);
    return own;
  }
};

/// Calls `visit(range)` for each run of an access, in ascending order.
template <typename Visit>
void for_each_run(const Access& access, const Visit& visit) {
  if (access.list == nullptr) return for_each_run(access.bytes, visit);
  for (const Range run : *access.list) visit(run);
}

/// A matrix, with the operand that it goes through.
struct Region {
  static constexpr std::size_t nowhere = ~std::size_t{0};

  Matrix matrix;
  const Tile* tile = nullptr;  ///< Null for global memory.
  std::size_t buffer = 0;      ///< Without data, it may be `nowhere` that is known.

  // For the advice on a pitch.
  bool has_physical_pitch = true;  ///< If not, it follows from a valid shape.
  Int pitch_if_compact = 0;        ///< 0 if the instruction does not look at that.
  Int pitch_if_k_aligned = 0;

  [[nodiscard]] bool is_located() const { return tile != nullptr || buffer != nowhere; }
  [[nodiscard]] Space space() const { return tile == nullptr ? Space::global : tile->space(); }
  [[nodiscard]] Region with(const Matrix& other) const {
    Region result = *this;
    result.matrix = other;
    return result;
  }
  [[nodiscard]] Region part(Patch patch) const { return with(matrix.part(patch)); }
};

/// An element of `to` is undefined if one of `from` that reaches it is.
struct Flow {
  Region from;
  Region to;
  Reach reach = Reach::element;
};

/// What it means if flows leave elements undefined. Padding is normal, so a mere copy is never judged.
enum class Outcome : std::uint8_t { copy, product, store };

/// With a phase, a matmul and the reader of its result wait for each other, through bits beside L0C.
enum class Phase : std::uint8_t { none, partial, final };

/// What an instruction of a2a3 does with the vector mask, which holds either lane bits or a count.
enum class MaskUse : std::uint8_t { sets_mode, leaves_count_mode, presumes_bit_mode };

/// The bytes that one instruction touches, and its pipes. The hazard checks see nothing else of it. Lanes
/// that a register loads past the valid columns reach no result, and are left out.
///
/// Each call that adds an access returns it, or a dummy if it is empty.
class Footprint {
 public:
  void start(std::string_view instruction, Pipe on) {
    op = instruction;
    pipe = on;
    waits_for = holds_back = 0;
    overwrites_control = uses_scalar_flag = runs_as_threads = models_every_overlap = false;
    mask = MaskUse::sets_mode;
    accesses.clear();
    allowed_.clear();
    modelled_.clear();
    if (!lists_.empty()) lists_.clear();
    if (!matrices.empty()) forget_matrices();
  }

  Access& reads(const Tile& tile, const Strided& bytes) { return add({Use::read, bytes, &tile}); }
  Access& peeks(const Tile& tile, const Strided& bytes) { return add({Use::peek, bytes, &tile}); }
  Access& writes(const Tile& tile, const Strided& bytes, std::string_view label = {}) {
    return add({Use::write, bytes, &tile, 0, label});
  }
  Access& clobbers(const Tile& tile, const Strided& bytes) { return add({Use::clobber, bytes, &tile}); }
  Access& global(Use use, std::size_t buffer, const Strided& bytes) {
    return add({use, bytes, nullptr, buffer});
  }
  /// Bytes that index data chooses, in any order. With no tile they are in global memory.
  Access& listed(Use use, const Tile* tile, std::vector<Range> ranges, std::size_t buffer = 0);

  /// The first `rows` x `cols` elements of an ND source, of which it only peeks at those that are not valid.
  void reads_region(const Tile& tile, Int rows, Int cols);

  /// Rows that step by another pitch than the tile's. Only the first is surely meant, and `device-quirk`
  /// covers the others.
  void reads_astray(const Tile& tile, const Strided& rows) {
    peeks(tile, rows);
    if (tile.valid_rows > 0) reads(tile, as_strided(common(rows.run(0), tile.valid_bytes().run(0))));
  }

  /// `from` is copied, run by run, to the write that is added next.
  void carries(const Tile& tile, const Strided& from) {
    add({Use::carry, from, &tile, 0, {}, accesses.size() + 1});
  }

  /// Each run of `from` is copied to `to`; only its first `needed_bytes` are meant.
  void copies(const Tile& src, Strided from, const Tile& dst, Strided to, Int needed_bytes);

  void reads(const Region& region) { add(Use::feed, region); }
  void writes(const Region& region, bool is_atomic = false) { add(Use::write, region, is_atomic); }
  void copies(const Region& from, const Region& to) {
    reads(from);
    writes(to);
    flows.push_back({from, to});
  }
  /// Keeps a tile that is no operand, for as long as the accesses.
  const Tile& keep(const Tile& tile) { return kept_ = tile; }

  void allow_overlap(const Tile& a, const Tile& b) { allowed_.emplace_back(&a, &b); }
  /// The overlap is a hazard, but the body takes the device's steps in their order, and so gives its bits.
  void model_overlap(const Tile& a, const Tile& b) { modelled_.emplace_back(&a, &b); }

  void forbid_overlap(const Tile& a, const Tile& b) {
    std::erase_if(allowed_,
                  [&](auto pair) { return pair == std::pair(&a, &b) || pair == std::pair(&b, &a); });
  }
  /// What went through one tile now goes through the other.
  void rename(const Tile& from, const Tile& to);

  /// Allows the overlap if the rows of `src` lie exactly on the valid rows of `dst`.
  void allow_in_place(const Tile& src, const Tile& dst) {
    if (lies_in_place(src, dst)) allow_overlap(src, dst);
  }
  /// Scalar code between a flag from V and a flag to V.
  void runs_between_vector_flags() {
    pipe = Pipe::s;
    waits_for = holds_back = pipe_set(Pipe::v);
    uses_scalar_flag = true;
  }

  [[nodiscard]] bool may_overlap(const Tile* a, const Tile* b) const { return has_pair(allowed_, a, b); }
  [[nodiscard]] bool models_overlap(const Tile* a, const Tile* b) const {
    return models_every_overlap || has_pair(modelled_, a, b);
  }
  [[nodiscard]] bool uses(const Tile& tile) const {
    return std::ranges::count(accesses, &tile, &Access::tile) > 0;
  }

  /// The hull of what is written through one operand.
  [[nodiscard]] Range written(const Tile& tile) const;

  std::string_view op;
  Pipe pipe = Pipe::v;
  PipeSet waits_for = 0;              ///< Their earlier work is done before it starts.
  PipeSet holds_back = 0;             ///< Their later work starts after it is done.
  bool uses_scalar_flag = false;      ///< Flag 0 between V and S, inside.
  bool overwrites_control = false;    ///< The core's control register, for good.
  bool runs_as_threads = false;       ///< Their cache is the top of the UB.
  bool models_every_overlap = false;  ///< As `model_overlap` for any two operands.
  bool is_in_transit =
      false;  ///< What it stores is on its way to another core, and only its use there is judged.
  MaskUse mask = MaskUse::sets_mode;
  std::vector<Access> accesses;

  // Of an instruction that lays matrices over its bytes.
  std::vector<std::pair<Use, Region>> matrices;
  std::vector<Flow> flows;
  std::vector<Region> spoilt;  ///< Written with values that are not known.
  Outcome outcome = Outcome::copy;
  Phase phase = Phase::none;  ///< Of its first matrix in L0C.

 private:
  void add(Use use, const Region& region, bool is_atomic = false);
  void forget_matrices();
  using Pairs = std::vector<std::pair<const Tile*, const Tile*>>;

  static bool has_pair(const Pairs& pairs, const Tile* a, const Tile* b) {
    return std::ranges::any_of(pairs,
                               [&](auto pair) { return pair == std::pair(a, b) || pair == std::pair(b, a); });
  }
  Access& add(const Access& access) { return access.bytes.empty() ? dummy_ : accesses.emplace_back(access); }

  Pairs allowed_;
  Pairs modelled_;
  std::deque<std::vector<Range>> lists_;
  Access dummy_;
  Tile kept_;
};

/// Threads may keep their cache in the UB from here on.
inline constexpr Int thread_cache_address = Int{128} * 1024;

/// The top 8 KiB of a2a3's UB, where some instructions keep scratch that no operand names. It owns no bytes,
/// so all that is written through it may land on a tile.
const Tile& hidden_scratch();

}  // namespace tilesim::inline machine
