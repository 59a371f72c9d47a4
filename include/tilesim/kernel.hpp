// Traces, kernels and runs: the API that the command line itself uses. Where `tilesim.hpp` returns every
// failure as a diagnostic, the constructors and lookups here throw `Error`.
//
// Later releases may add members at the end of these structs: set them by name.
#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "tilesim/tilesim.hpp"

namespace tilesim {

/// A diagnostic that ends the work at hand.
struct Error : std::exception {
  explicit Error(Diagnostic cause) : diagnostic(std::move(cause)) {}
  [[nodiscard]] const char* what() const noexcept override { return diagnostic.message.c_str(); }

  Diagnostic diagnostic;
};

struct Shape {
  std::int64_t rows = 0;
  std::int64_t cols = 0;

  bool operator==(const Shape&) const = default;
};

/// The bytes [begin, end).
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  bool operator==(const Range&) const = default;
  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] std::int64_t size() const { return empty() ? 0 : end - begin; }
  [[nodiscard]] bool contains(Range other) const {
    return other.empty() || (begin <= other.begin && other.end <= end);
  }
};

/// Something that a run can bind or read back: an argument, or a named tile.
struct Port {
  enum class Kind { scalar, memory, tile };

  std::string name;  ///< Without the `%`.
  Kind kind = Kind::memory;
  std::string
      dtype;       ///< i8 to u64, f16, bf16, f32 or a type such as e4m3; for a scalar also `index` or `i1`.
  Shape physical;  ///< Of a tile.
  Shape valid;     ///< Of a tile; -1 where the type leaves an extent to run time.
  int line = 0;
  int column = 0;
  bool may_be_stored_to = false;  ///< Of memory.
  /// It holds the ring of a FIFO, the count of a barrier or the flags between cores, and is best left
  /// unbound.
  bool is_scratch = false;
};

/// Fills `elements`, which start at element `first` of rows that are `grid.cols` long and `grid.rows` many.
/// It is called only for the parts that a run touches.
using Generator = std::function<void(std::span<std::uint8_t> elements, std::int64_t first, Shape grid)>;

struct Input;
struct Output;
namespace api {
class Executable;
struct ParsedTrace;
struct SharedBuffer;
}  // namespace api

/// Global memory that several runs share, as the kernels of a model do. A run changes it in place, and its
/// bytes stay approximate or undefined from one run to the next. A copy of this handle is the same memory.
class Buffer {
 public:
  /// Copies the bytes, unless they have an owner. With a generator instead, it grows with the views that runs
  /// make of it, and serves only one run at a time.
  Buffer(std::string_view dtype, const Input& contents);

  /// Fails unless the port points to elements of this buffer's size.
  void require_fits(const Port& port) const;
  /// A copy of its bytes, with their marks. Once a run with bounds has used it, it has those too, for
  /// elements of `dtype` or else of its own type.
  [[nodiscard]] Output read(std::string_view dtype = {}) const;
  /// Lets the runtime of C++ kernels borrow it. It means something only to a runtime of the same release.
  [[nodiscard]] const void* handle() const;

 private:
  friend class api::Executable;
  std::shared_ptr<api::SharedBuffer> shared_;
};

/// The data for one port.
struct Input {
  enum class FromLaunch { no, block_index, block_count, subblock_index };

  /// Borrowed for the run and its result, and never changed. A pointer takes its memory, a scalar its own
  /// bytes (8 for `index`), and a tile its physical or valid shape, in logical row-major order.
  std::span<const std::uint8_t> bytes;
  std::optional<Shape> shape;  ///< If the data has two dimensions.
  /// If set, the run takes the bytes over instead: it keeps them alive, and may store into them.
  std::shared_ptr<void> owner;
  Generator generator;                      ///< Instead of bytes.
  FromLaunch from_launch = FromLaunch::no;  ///< Instead of a scalar's bytes.
  std::string origin;                       ///< Names the data in diagnostics.
  /// The first row counts from 0, as a header would. It is refused if there is one row too many.
  bool may_have_header = false;
  /// The type of the elements in `bytes`, if it may differ from the port's; also `f64`. They are converted,
  /// and one that would change is an error. Only a scalar is rounded.
  std::string dtype = {};
  /// The bytes came without a type, so memory that is far longer than its views probably holds a wider one.
  bool is_untyped = false;
  std::optional<Buffer> buffer = {};  ///< Instead of bytes. Several arguments may have the same.
};

/// One execution of one op.
struct Moment {
  int line = 0;
  std::string op;
  Iteration iteration;
};

/// How far a device may be from an approximate result: so many ulps (`steps`), or this fraction of it.
struct Bound {
  std::int64_t steps = 0;
  double relative = 0;
  bool skips_subnormals = false;  ///< Zero and the smallest normal number are then one ulp apart.
};

/// For each element of an output, the lowest and the highest value that a sound device can give. Both are
/// laid out like the output, and have its type. An exact element has its own bits in both. An *unbounded* one
/// may be anything, NaN too: it has minus and plus infinity, or the ends of its integer type.
struct Bounds {
  std::span<const std::uint8_t> low;
  std::span<const std::uint8_t> high;
  std::shared_ptr<void> owner = {};
  std::vector<std::string> assumptions = {};  ///< Each completes "the bounds assume that ...".
};

struct Output {
  Port port;
  /// A pointer's memory, a tile's valid region in row-major order, or a scalar.
  std::span<const std::uint8_t> bytes;
  std::shared_ptr<void> owner;     ///< Keeps the bytes alive, unless they are a borrowed input's.
  std::optional<Shape> shape;      ///< Of a tile's valid region.
  std::vector<Range> undefined;    ///< Bytes that nothing has written, or that stem from such.
  std::vector<Range> approximate;  ///< Bytes that stem from a divide, a function or a sum of products.
  /// With `Run::with_writers`: the op that last wrote each byte, in order. The others were never written.
  std::vector<std::pair<Range, std::shared_ptr<const Moment>>> writers = {};
  /// Of the approximate bytes, if the run did nothing with such results but load and store them.
  std::optional<Bound> bound = {};
  /// Of memory: the shape of the first dense, row-major view that covers all of it, if there is one.
  std::vector<std::int64_t> extents = {};
  /// Of memory that was unbound or generated: the elements that hold what they started with.
  std::int64_t never_stored = 0;
  std::optional<Bounds> bounds = {};  ///< With `Run::with_bounds`.
};

/// Ways to look inside a run.
struct Watch {
  std::vector<std::string> names = {};  ///< Tiles and scalars to print each time that they are written.
  int stop_at_line = 0;                 ///< Ends the run after this line.
  bool stop_at_nan = false;             ///< Ends it after the first instruction that puts a NaN in a tile.
  /// Scalars, `block` or `core`, each with the values at which the above and the log act.
  std::multimap<std::string, std::string> when = {};
};

/// One op on one pipe, or a finding. Its texts last only as long as the call that receives it.
struct Event {
  struct Place {
    std::int64_t order = 0;  ///< In which tilesim ran the ops. It says nothing of time.
    int block = 0;
    std::string_view core;  ///< One of `core_names`, or `core` if the block has only one.
    std::string_view pipe;
  };

  Place place;
  std::string_view name;  ///< Of the op, or the finding's id.
  int line = 0;
  std::string_view detail = {};
  Iteration iteration = {};
  std::vector<Place> causes = {};  ///< Of a wait: the sets that ended it.
  bool is_finding = false;
};

/// The one description of a run.
struct Run {
  std::map<std::string, Input> inputs;  ///< By name, or by argument position.
  std::vector<std::string> outputs;     ///< Pointers, tiles and scalars to read back.
  /// Also read back what the kernel stores to, or else its last instruction's result. That leaves out
  /// generated memory of more than 16 MiB.
  bool with_results = false;
  std::span<const std::uint8_t> ub_image;  ///< The UB's first bytes at the start. They count as written.
  std::optional<std::uint8_t>
      ub_fill;  ///< What the rest holds, as do the other memories; by default a pattern.
  Sync sync = Sync::by_trace;
  int blocks = 1;
  std::int64_t max_steps = 100'000'000;
  bool with_map = false;
  std::function<void(std::string_view line)> log;    ///< Receives one line for each op and micro-op.
  std::function<void(std::string_view line)> print;  ///< Receives what the kernel and `watch` print.
  Watch watch = {};
  bool with_writers = false;
  /// Receives each result of each instruction: a tile, a scalar, or the elements that it stored.
  std::function<void(const Moment& moment, const Output& result)> on_result = {};
  /// Is called many times a second. To abandon the run, it throws anything but `Error`.
  std::function<void()> poll = {};
  bool states_blocks = false;  ///< If not, one block that reads its own number gets a note.
  /// Like the other callbacks but `poll`, it may be called on another thread, though never on two at once.
  std::function<void(const Event& event)> on_event = {};
  /// Carries a lowest and a highest value with each approximate element. A mask, an index or an integer that
  /// these decide is then exact.
  bool with_bounds = false;
  /// The most threads that run blocks at the same time. No result or finding depends on it. With more than
  /// one, a generator may be called on several threads at once.
  int jobs = 1;
};

/// One tile at one address, for pictures of the memories.
struct MapEntry {
  std::string name;
  std::string type;
  Range declared;
  Range touched;  ///< The hull of what instructions really read and wrote through it.
  std::map<std::string, Range> regions;
  std::string memory = "UB";  ///< Or L1, L0A, L0B, L0C, `bias table` or `scaling buffer`.
};

struct Result {
  Status status = Status::invalid;
  std::vector<Diagnostic> diagnostics;
  bool finished = false;        ///< It returned or was stopped. If not, there are no outputs.
  std::vector<Output> outputs;  ///< Those of `Run::outputs` come first, in order.
  Output ub;  ///< The whole UB of block 0, or of the one that was stopped. Tiles and scalars are its too.
  std::optional<Moment> stopped;
  std::vector<MapEntry> map;
  int needs_data_from_line = 0;  ///< Of `lint`: from there on, races and unwritten reads were not followed.
  /// The checks that were not made: `sync`, and of `lint` also `unwritten-reads` and `indices`.
  std::vector<std::string> unchecked = {};
  bool has_met_condition = true;  ///< False if `Watch::when` never held.
  /// As `ub`, for those that the block used, by the locations of their tiles: `mat`, `left`, `right`, `acc`,
  /// `bias` and `scaling`. Those of the MX scales are `ScaleLeft` and `ScaleRight`.
  std::map<std::string, Output> cube_memories = {};
};

/// One function of a trace, verified for one target. It may be run many times, from several threads.
class Kernel {
 public:
  [[nodiscard]] const std::string& function() const;
  [[nodiscard]] std::string_view profile() const;
  /// What verifying found. A kernel that is not valid has no ports, and a run of it gives just these.
  [[nodiscard]] std::vector<Diagnostic> diagnostics() const;
  [[nodiscard]] bool is_valid() const;

  [[nodiscard]] std::vector<Port> arguments() const;
  /// What `Run::inputs` or `Run::outputs` means by this name.
  [[nodiscard]] Port input(std::string_view name) const;
  [[nodiscard]] Port output(std::string_view name) const;
  /// Fails if a bare number is both the name of one port and the position of another. Elsewhere the name
  /// wins.
  void require_unambiguous(std::string_view name, bool is_input) const;

  /// A hazard does not stop the run: the result has the device's bits.
  [[nodiscard]] Result run(const Run& run) const;
  /// All that can be found with no more data than the run's scalars, and what the compiler would refuse.
  [[nodiscard]] Result lint(const Run& run = {}) const;

 private:
  friend class Trace;
  explicit Kernel(std::shared_ptr<const api::Executable> executable) : executable_(std::move(executable)) {}

  std::shared_ptr<const api::Executable> executable_;
};

/// Parsed PTO IR text. Its kernels may outlive it.
class Trace {
 public:
  explicit Trace(std::string_view text, std::string file_name = "<trace>");

  [[nodiscard]] std::string_view text() const;
  /// The function with this name; with no name, the only candidate.
  [[nodiscard]] Kernel kernel(const Target& target, std::string_view function = {}) const;
  /// Every function that has a body. A pair of them, for the cube core and the vector cores, is one kernel.
  [[nodiscard]] std::vector<Kernel> kernels(const Target& target) const;
  /// Gives a diagnostic about one of this trace's lines its file name and source line.
  void locate(Diagnostic& diagnostic) const;

 private:
  std::shared_ptr<const api::ParsedTrace> parsed_;
};

}  // namespace tilesim
