#include "cxx/runtime/endings.hpp"

#include <csignal>

#include "cxx/runtime/lines.hpp"
#include "cxx/runtime/session.hpp"

namespace tilesim::runtime {
namespace {

std::array<struct sigaction, NSIG> earlier_handlers;
thread_local compat::Site latest_tile_pointer = {};

Diagnostic cause_of(int signal, const void* address, const Session& session) {
  if (signal == SIGFPE) return diagnose(Id::illegal_operand, "the kernel divides an integer by zero");
  if (signal == SIGABRT || signal == SIGILL) return diagnose(Id::illegal_operand, "the kernel aborts");
  if (number_of(address) >= limits::mib)
    return diagnose(Id::out_of_range,
                    fmt::format("the kernel follows a pointer to {}, where there is no memory", address));
  if (latest_tile_pointer.unit == nullptr && number_of(address) < 4096)
    return diagnose(Id::out_of_range, "the kernel follows a null pointer");
  // No host has memory at the addresses of the UB.
  return diagnose(
      Id::unsupported,
      "reading or writing through a pointer into the UB, such as a tile's data(), is not modelled",
      {"the host has no memory at such an address, nor at a null pointer; use GetValue and SetValue"},
      latest_tile_pointer.unit != nullptr && session.is_plain() ? where_of(latest_tile_pointer) : Where{});
}

/// The signal stems from the kernel's own code, so the runtime's state is sound and it may be called.
void on_fault(int signal, siginfo_t* fault, void* /*context*/) {
  Session* const session = Session::running();
  const bool is_in_kernel = session != nullptr && !session->own().is_busy &&
                            (this_thread.is_in_kernel() || this_thread.live_tiles > 0);
  if (is_in_kernel) {
    Diagnostic cause = cause_of(signal, fault->si_addr, *session);
    place(cause, calling_line());
    const bool goes_on = signal != SIGABRT && this_thread.way_out != nullptr;
    if (!goes_on) Process::get().expect_end();
    session->fail_with(std::move(cause));
    if (goes_on) this_thread.leave_kernel();
    if (signal != SIGABRT) Process::get().end(static_cast<int>(Status::invalid));
    Process::get().conclude();
  }
  // A fault happens again after the return, and then meets the earlier handler.
  ::sigaction(signal, &earlier_handlers[signal], nullptr);
  if (fault->si_code <= 0) std::raise(signal);
}

void at_exit(int status, void* /*unused*/) {
  Process::get().expect_end();
  if (this_thread.launched != nullptr) this_thread.launched->cut_short();
  const int earned = Process::get().conclude();
  // The C library goes on with the remaining handlers, under the new code.
  if (status == 0 && earned != 0) std::exit(earned);  // NOLINT(concurrency-mt-unsafe)
}

/// It runs before the program's own static objects are made, so the handler runs after they are gone.
[[gnu::constructor]] void start_process() {
  Process::get();
  ::on_exit(at_exit, nullptr);
}

}  // namespace

void watch_for_faults() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action = {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
      ::sigaction(signal, &action, &earlier_handlers[signal]);
  });
}

void note_tile_pointer(compat::Site site) { latest_tile_pointer = site; }

}  // namespace tilesim::runtime

/// The linker sends the registrations of this library's destructors here. So its static objects are never
/// destroyed, and threads may go on launching while the program ends.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) {
  return 0;
}
