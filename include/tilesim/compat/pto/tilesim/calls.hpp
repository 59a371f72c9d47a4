// The calls into the runtime. The headers only describe operands; every rule is the device's.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "floats.hpp"
#include "launch.hpp"

#pragma GCC visibility push(default)
namespace tilesim::compat {

enum class Type : std::uint8_t {
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  hif8,
  e4m3,
  e5m2,
  e8m0,
  e2m1,
  e1m2,
  i4,
  other
};

template <typename T>
inline constexpr Type coded_type = Type::other;
template <int kind>
inline constexpr Type coded_type<floats::Code<kind>> = static_cast<Type>(static_cast<int>(Type::hif8) + kind);

template <typename Qualified>
constexpr Type type_of() {
  using T = std::remove_cv_t<Qualified>;
  if constexpr (std::is_integral_v<T>)
    return static_cast<Type>(2 * __builtin_ctz(sizeof(T)) + (std::is_unsigned_v<T> ? 1 : 0));
  return std::is_same_v<T, floats::Half>    ? Type::f16
         : std::is_same_v<T, floats::Brain> ? Type::bf16
         : std::is_same_v<T, float>         ? Type::f32
                                            : coded_type<T>;
}

/// A tile's template arguments, with its enums as numbers.
struct TileFacts {
  int location;
  Type type;
  int element_bytes;
  int rows;
  int cols;
  int valid_rows;
  int valid_cols;
  int outer_layout;
  int inner_layout;
  int fractal_bytes;
  std::uint64_t pad;
  int compact;
};

/// The bytes that auto mode gives to a tile, its copies and its views.
struct Storage;

struct TileState {
  TileState(const TileFacts& of_type, std::int64_t rows, std::int64_t cols, Site site);
  TileState(const TileState& other);
  TileState& operator=(const TileState& other);
  ~TileState();  // NOLINT(bugprone-exception-escape): only a lack of memory could throw

  const TileFacts* facts;
  std::int64_t valid_rows;  ///< -1 while unset. So are the next two.
  std::int64_t valid_cols;
  std::int64_t address = -1;  ///< In auto mode, from the start of the storage.
  Storage* storage = nullptr;
  Site declared;
};

struct TensorState {
  const void* data;
  Type type;
  int layout;
  const std::int64_t* shape;
  const std::int64_t* strides;
  const std::int64_t* static_shape;
};

struct Operand {
  template <typename Tile, typename = decltype(Tile::tilesim_state)>
  Operand(const Tile& of_tile) : tile(&of_tile.tilesim_state) {}
  Operand(const TileState& of_tile) : tile(&of_tile) {}
  Operand(const TensorState& of_tensor) : tensor(&of_tensor) {}
  Operand(Type of_type, std::uint64_t with_bits) : type(of_type), bits(with_bits) {}

  const TileState* tile = nullptr;
  const TensorState* tensor = nullptr;
  Type type = Type::other;  ///< Of a scalar.
  std::uint64_t bits = 0;
};

template <typename T>
Operand scalar(T value) {
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return {type_of<T>(), bits};
}

/// By its name in PTO IR, with a choice by its name there, or else a number. An instruction that lacks it
/// takes only the number 0.
struct Attribute {
  const char* name;
  const char* choice;
  std::int64_t number = 0;
};

inline constexpr int pipe_all = 6;

/// Pipes are values of `pipe_t`.
struct Flag {
  int from = -1;
  int to = -1;
  int id = 0;
};

/// An event that an instruction waits for, or none.
struct After : Flag {
  After() = default;
  template <typename Event, typename = decltype(Event::tilesim_flag)>
  After(const Event& event) : Flag(event.tilesim_flag) {}
};

struct Tail {
  Site site;
  Flag events[3] = {};
};

struct FifoState {
  int first_flag;
  int direction;
  std::int64_t slot_bytes;
  std::int64_t slots;
  std::int64_t local_slots;
  bool is_phased;
  const void* ring;
  std::int64_t in_ub;
  std::int64_t in_l1;
  std::int64_t slot_waits = 0;
  int last_split = 0;
};

/// The producer's or the consumer's part of a FIFO.
struct FifoEnd {
  int tileIndex = 0;
  bool tilesim_waits = true;
  bool tilesim_sets = true;
  bool tilesim_has_offset = false;
  std::int64_t tilesim_offset = 0;
};

/// Those before `pop` are the producer's.
enum class FifoStep : std::uint8_t {
  allocate,
  push,
  await_slot,
  announce_entry,
  end,
  pop,
  free,
  await_entry,
  announce_slot
};

struct FifoRequest {
  FifoStep step;
  int split = 0;
  TileState* tile = nullptr;
  const TensorState* view = nullptr;
  bool has_half = false;
  std::int64_t half = 0;
  const char* conversion = "no_convert";  ///< By its name in PTO IR.
  bool has_relu = false;
};

/// In bytes.
struct Bursts {
  std::int64_t count;
  std::int64_t bytes;
  std::int64_t from_pitch;
  std::int64_t to_pitch;
};

/// Executes one instruction, and returns its scalar result.
std::uint64_t issue(const Tail& tail, const char* name, std::initializer_list<Operand> ins,
                    std::initializer_list<Operand> outs, std::initializer_list<Attribute> attributes = {});
/// Fails as `unsupported`.
void refuse(const char* what, Site site);
void fail_assertion(const char* text, Site site);
void print(const Operand& operand, int format, Site site);

void assign(TileState& tile, std::int64_t address, Site site);
/// Gives `tile` the address of element (row, col) of `parent`.
void alias(TileState& tile, const TileState& parent, std::int64_t row, std::int64_t col, Site site);
std::uintptr_t address_of(const TileState& tile, Site site);

void set(Flag flag, Site site);
void wait(Flag flag, Site site);
/// An event differs from a flag where both its pipes are the same.
void record_event(Flag flag, Site site);
void await_event(Flag flag, Site site);
int draw_event_id(int from, int to, Site site);
void barrier(int pipe, Site site);
void set_mask_to_bits(Site site);
/// `rounding` is a `RoundMode`.
void set_hf32(bool is_on, int rounding, Site site);
void use_token(bool acquires, int pipe, std::int64_t id, std::int64_t mode, Site site);
/// A flag between cores. The mode is the vendor's, 3 for an intra-block flag, or negative if it is not
/// modelled.
void use_signal(bool sets, int mode, int pipe, std::int64_t id, const char* op, Site site);
/// `cores` is a `SyncCoreType`. A hard barrier has no workspace.
void meet(int cores, const TensorState* workspace, std::int64_t count, Site site);
void flush(const void* line, bool is_whole_cache, Site site);
/// Returns the offset in the ring of a view that is handed out.
std::int64_t use_fifo(FifoState& state, FifoEnd& side, const FifoRequest& request, const Tail& tail);
/// A scale for results of the type `out`, or a tile of words.
void set_words(const Operand& words, Type out, Site site);
void copy_l1_to_ub(const void* ub, const void* l1, bool to_second, const Bursts& bursts, Site site);
void copy_ub_to_global(const void* global, const void* ub, const Bursts& bursts, Site site);

/// Of this thread's latest instruction.
Site latest_site();

extern __thread std::int64_t block_idx;
extern __thread std::int64_t block_num;
extern __thread std::int64_t subblock_idx;
extern __thread std::int64_t subblock_num;

}  // namespace tilesim::compat
#pragma GCC visibility pop
