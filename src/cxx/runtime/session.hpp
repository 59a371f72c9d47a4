#pragma once

#include "cxx/runtime/core_state.hpp"
#include "cxx/runtime/inspector.hpp"
#include "cxx/runtime/process.hpp"
#include "cxx/runtime/recording.hpp"
#include "cxx/runtime/this_thread.hpp"
#include "device/float_mode.hpp"
#include "report/timeline.hpp"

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

  /// Runs every core, and publishes the findings.
  void run(void (*kernel)(void*), void* context);
  /// The kernel says that it is one for both types of core. Returns whether this is the cube core.
  bool begin_mixed_kernel(compat::Site site);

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
  [[nodiscard]] const device::Crew& crew() const { return launch_.crew; }
  /// Of the core that this thread runs.
  CoreState& own() {
    return this_thread.launched == this && this_thread.core != nullptr ? *this_thread.core : only_;
  }
  /// Unless it is known to have only a vector core's barriers, it has a cube core's, which are more.
  CoreType type_for_barriers() {
    return crew().is_mixed ? CoreType::cube : own().type.value_or(CoreType::cube);
  }
  Where where() { return where_of(own().latest); }
  // NOLINTBEGIN(bugprone-unchecked-optional-access): `attempt` has started them.
  device::Core& core() { return *own().core; }
  Tiles& tiles() { return *own().tiles; }
  // NOLINTEND(bugprone-unchecked-optional-access)
  /// In a mixed kernel, an op for the other type of core does nothing.
  bool skips(CoreType type) { return crew().is_mixed && own().type != type; }
  Buffers& buffers() { return buffers_; }
  GlobalMemory& memory() { return launch_.memory; }
  [[nodiscard]] Log printer() const;
  /// Null unless the launch is recorded.
  emit::IrWriter* writer(const View* named = nullptr);
  /// Issues the core's `call`, and returns its scalar result.
  Bits issue();

  bool has_worked = false;  ///< It has executed an instruction, or printed.

 private:
  struct Stopped : std::exception {};

  /// Returns whether the kernel may go on.
  template <typename Work>
  bool attempt(compat::Site site, const Work& work) {
    CoreState& state = own();
    if (has_ended_ || state.is_cancelled) return count_idle_op(), false;

    std::optional<device::DefaultFloatMode> float_mode;
    if (is_plain() && !mode_of_plain_call) float_mode.emplace();
    state.is_busy = true;
    try {
      state.latest = site;
      if (!state.core || !has_news_) start_core();
      if (recording_) recording_->switch_to(state.id, folder_);
      launch_.count_steps(1);
      work();
    } catch (const device::Cancelled&) {
      state.is_cancelled = true;
    } catch (const std::exception&) {
      give_up();
    }
    state.is_busy = false;
    return !has_ended_ && !state.is_cancelled;
  }
  void count_idle_op();
  void run_on(CoreType type);
  void issue_access(const void* address, Int bytes, bool writes);
  bool issue_or_lose_block(const void* address, Int bytes, bool writes);
  [[nodiscard]] bool has_failed() const { return has_ended_ || has_lost_core_; }
  void choose_model();
  void start_core();
  void give_up();
  void run_core(CoreId id, void (*kernel)(void*), void* context);
  void end_core(CoreState& state, bool is_complete);
  void end_all_cores();
  void start_timeline();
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

  bool lacks_lines_ = false;  ///< Of some access through a plain pointer.
  bool has_lost_core_ = false;
  int arch_ = origin_.site.unit->arch;  ///< That the kernel was compiled for.
  Int idle_ops_ = 0;
  std::optional<Moment> stopped_;
  Findings findings_;
  Log log_;
  device::Launch launch_;
  Buffers buffers_;
  std::optional<Inspector> inspector_;
  std::optional<Recording> recording_;
  std::optional<report::TimelineFile> timeline_;
  CoreState only_;                ///< Of plain calls. In a launch it has no core.
  std::vector<CoreState*> live_;  ///< The cores of a launch that have begun and not ended.
};

/// The profile that `__NPU_ARCH__` stands for; empty if that is none.
std::string profile_of_arch(int arch);

}  // namespace tilesim::runtime
