#pragma once

#include "cxx/runtime/process.hpp"
#include "cxx/runtime/recording.hpp"
#include "cxx/runtime/tiles.hpp"

namespace tilesim::runtime {

/// Unwinds a launch that an error has ended.
struct Abandoned {};

/// One launch, or the kernels that a thread calls as plain functions between two calls of the host.
class Session {
 public:
  struct Origin {
    std::string kernel;  ///< Empty for plain calls.
    compat::Site site;
    int blocks = 1;
    std::vector<const void*> arguments = {};  ///< Null for those that are not pointers.
  };

  explicit Session(Origin origin);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();  // NOLINT(bugprone-exception-escape): only a lack of memory could throw

  /// This thread's launch; without one, its plain calls.
  static Session& current(compat::Site site);
  /// Null if the thread is in no kernel.
  static Session* running();
  static void end_plain_calls();
  /// Plain calls have no bounds that the runtime could see. One is taken to return with its last tile.
  static void note_tiles(int change);

  /// Runs every block, and publishes the findings.
  void run(void (*block)(void*), void* context);

  /// Runs `work()` as the op of this line. An error ends the kernel: a launch is unwound, and the rest of a
  /// plain call does nothing.
  template <typename Work>
  void perform(compat::Site site, const Work& work) {
    if (has_failed_) return;
    try {
      latest = site;
      if (!core_ || !has_news_) start_core();
      return work();
    } catch (const std::exception&) {
      give_up();
    }
    if (!is_plain()) throw Abandoned();
  }
  /// Ends the kernel with this error, and publishes its findings.
  void fail_with(Diagnostic cause);

  [[nodiscard]] bool is_plain() const { return origin_.kernel.empty(); }

  // These are for the work of `perform`.
  [[nodiscard]] const Model& model() const { return launch_.model; }
  [[nodiscard]] bool is_auto() const { return is_auto_; }
  [[nodiscard]] Where where() const { return where_of(latest); }
  device::Core& core() { return *core_; }
  Tiles& tiles() { return *tiles_; }
  Buffers& buffers() { return buffers_; }
  GlobalMemory& memory() { return launch_.memory; }
  [[nodiscard]] Log printer() const;
  /// Null unless the launch is recorded.
  emit::IrWriter* writer() { return recording_ ? recording_->at(where(), folder_) : nullptr; }
  /// Issues `call`, and returns its scalar result.
  Bits issue();

  isa::Call call;  ///< Kept between instructions, to spare its construction.
  compat::Site latest;
  bool has_worked = false;                       ///< It has executed an instruction, or printed.
  std::map<std::pair<int, int>, int> drawn_ids;  ///< For each pair of pipes.

 private:
  void choose_model();
  void start_core();
  void give_up();
  void end_block(bool is_complete);
  void end_plain_call();
  void publish();

  Origin origin_;
  std::string folder_;
  bool is_auto_ = false;
  bool has_failed_ = false;
  bool has_news_ = false;  ///< Something ran since the findings were last published.
  int block_ = 0;
  Findings findings_;
  Log log_;
  device::Launch launch_;
  Buffers buffers_;
  std::optional<Recording> recording_;
  std::optional<device::Core> core_;
  std::optional<Tiles> tiles_;
};

}  // namespace tilesim::runtime
