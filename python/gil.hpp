// Work without the GIL, in a way that survives the end of the interpreter.
#pragma once

#include <Python.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>

namespace tilesim::python {

/// A daemon thread may still be at work when Python ends. Python would then unwind it as it asks for the GIL,
/// through destructors that need the GIL, and the C library would destroy the tables that it reads. So such a
/// thread sleeps for good instead, and the exit waits until it does.
class WithoutGil {
 public:
  /// Call once, when the module is imported.
  static void guard_exit() {
    Py_AtExit([] {
      while (at_work() > 0) ::usleep(1000);
    });
    ::pthread_atfork(nullptr, nullptr, [] { at_work() = 0; });
  }

  WithoutGil() { release(); }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { take(); }

  /// Has the GIL for as long as `work` runs.
  template <typename Work>
  void borrow(const Work& work) {
    take();
    struct Release {
      WithoutGil& owner;
      ~Release() { owner.release(); }
    } const afterwards = {*this};
    work();
  }

 private:
  static std::atomic<int>& at_work() {
    static std::atomic<int> threads = 0;
    return threads;
  }

  void release() {
    ++at_work();
    state_ = PyEval_SaveThread();
  }

  /// Its own frame must stand between Python and any `noexcept` one.
  [[gnu::noinline]] void take() {
    struct Sleeper {
      bool is_unwound = true;
      ~Sleeper() {
        while (is_unwound) ::pause();  // NOLINT(bugprone-infinite-loop): until the process ends
      }
    } sleeper;
    --at_work();
    PyEval_RestoreThread(state_);
    sleeper.is_unwound = false;
  }

  PyThreadState* state_ = nullptr;
};

}  // namespace tilesim::python
