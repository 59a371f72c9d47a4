#pragma once

#include "cxx/runtime/inspector.hpp"
#include "cxx/runtime/process.hpp"
#include "cxx/runtime/recording.hpp"
#include "cxx/runtime/this_thread.hpp"
#include "cxx/runtime/tiles.hpp"
#include "device/float_mode.hpp"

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
    const void* stream = nullptr;
  };

  explicit Session(Origin origin);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();  // NOLINT(bugprone-exception-escape): only a lack of memory could throw

  /// This thread's launch; without one, its plain calls.
  static Session& current(compat::Site site);
  /// Null if the thread has begun no kernel.
  static Session* running();
  static void end_plain_calls();
  /// Call when a tile or a function for the device goes out of scope. A plain call ends with its `__global__`
  /// function. Without one, it is taken to end with the last of them, unless a flag is still raised.
  static void end_plain_call_if_over(bool is_entry);

  /// Call before a plain call begins. It takes the options and the scope that hold now.
  static void follow_options();

  /// Runs every block, and publishes the findings.
  void run(void (*block)(void*), void* context);

  /// Runs `work()` as the op of this line. An error ends the kernel: a launch is unwound, and the rest of a
  /// plain call does nothing, unless it has a way out.
  template <typename Work>
  void perform(compat::Site site, const Work& work) {
    if (attempt(site, work)) return;
    if (!is_plain()) throw Abandoned();
    if (this_thread.way_out != nullptr) this_thread.leave_kernel();
  }
  /// Checks a load or a store through a plain pointer. After an error, it does not return.
  void touch(const PlainAccess& access);
  /// Ends the kernel with this error, and publishes its findings.
  void fail_with(Diagnostic cause);
  /// Publishes what was found so far, since the kernel will not return.
  void cut_short();

  [[nodiscard]] bool is_plain() const { return origin_.kernel.empty(); }

  // These are for the work of `perform`.
  [[nodiscard]] const Model& model() const { return launch_.model; }
  [[nodiscard]] bool is_auto() const { return is_auto_; }
  /// Until something says otherwise it is a cube core, which has every barrier that a vector core has.
  [[nodiscard]] CoreType core_type() const { return core_type_.value_or(CoreType::cube); }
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
  bool is_busy = false;     ///< The thread is in the runtime, and not in the user's code.
  bool has_worked = false;  ///< It has executed an instruction, or printed.
  std::map<std::pair<int, int>, int> drawn_ids;  ///< For each pair of pipes.
  Hf32 hf32 = Hf32::off;

 private:
  struct Stopped : std::exception {};

  /// Returns whether the kernel may go on.
  template <typename Work>
  bool attempt(compat::Site site, const Work& work) {
    if (has_ended_) return count_idle_op(), false;

    std::optional<device::DefaultFloatMode> float_mode;
    if (is_plain() && !mode_of_plain_call) float_mode.emplace();
    is_busy = true;
    try {
      latest = site;
      if (!core_ || !has_news_) start_core();
      launch_.count_steps(1);
      work();
    } catch (const std::exception&) {
      give_up();
    }
    is_busy = false;
    return !has_ended_;
  }
  void count_idle_op();
  void run_on(CoreType type);
  void issue_access(const void* address, Int bytes, bool writes);
  bool issue_or_lose_block(const void* address, Int bytes, bool writes);
  [[nodiscard]] bool has_failed() const { return has_ended_ || lost_block_; }
  void choose_model();
  void start_core();
  void give_up();
  void end_block(bool is_complete);
  void end_plain_call();

  // In verdicts.cpp.
  void show(Diagnostic found) const;
  void note_launch(Diagnostic& found) const;
  void note_outputs();
  void judge_launch(report::Record& record);
  void publish();

  Origin origin_;
  Context context_ = Process::get().context();
  const Settings& settings_ = *context_.settings;
  std::string folder_;
  bool is_auto_ = false;
  bool has_ended_ = false;  ///< Before its time.
  bool has_news_ = false;   ///< Something ran since the findings were last published.
  bool has_just_stored_ = false;
  bool lacks_lines_ = false;  ///< Of some access through a plain pointer.
  int block_ = 0;
  std::optional<CoreType> core_type_;
  std::optional<int> lost_block_;  ///< The latest that a stray access has ended.
  Int idle_ops_ = 0;
  lanes::Mark scalar_mark_ = 0;  ///< Of the approximate values that the block has read.
  std::optional<Moment> stopped_;
  Findings findings_;
  Log log_;
  device::Launch launch_;
  Buffers buffers_;
  std::optional<Inspector> inspector_;
  std::optional<Recording> recording_;
  std::optional<device::Core> core_;
  std::optional<Tiles> tiles_;
};

/// The profile that `__NPU_ARCH__` stands for; empty if that is none.
std::string profile_of_arch(int arch);

}  // namespace tilesim::runtime
