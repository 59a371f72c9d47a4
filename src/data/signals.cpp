#include "data/signals.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <optional>

namespace tilesim::data {
namespace {

std::atomic<int> holders = 0;
std::atomic<int> waiting_signal = 0;

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  ::kill(::getpid(), signal);
}

void on_interrupt(int signal) {
  waiting_signal = signal;
  if (holders == 0) end_by(signal);
}

/// The handler of SIGBUS may lock these: that signal comes only from reading a mapping, never from code that
/// holds the lock or allocates.
std::mutex mappings_mutex;
std::set<const WatchedMapping*> mappings;
std::optional<Path> shrunk_file;

void on_bus_error(int signal, siginfo_t* cause, void* /*context*/) {
  const auto* const address = static_cast<const std::uint8_t*>(cause->si_addr);
  const std::scoped_lock lock(mappings_mutex);
  for (const WatchedMapping* mapping : mappings) {
    const Int offset = address - mapping->bytes.data();
    if (offset < 0 || offset >= length(mapping->bytes)) continue;
    const ByteView lost = mapping->bytes.subspan(offset - offset % ::sysconf(_SC_PAGESIZE));
    void* const start = const_cast<std::uint8_t*>(lost.data());
    if (::mmap(start, lost.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
        start)
      break;
    shrunk_file = mapping->file;
    return;
  }
  std::signal(signal, SIG_DFL);
}

}  // namespace

void handle_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void handle_signals() {
  // A closed pipe or a file size limit then fails a write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  handle_interrupts();
  struct sigaction action = {};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGBUS, &action, nullptr);
}

Uninterrupted::Uninterrupted() { ++holders; }

Uninterrupted::~Uninterrupted() {
  if (--holders == 0 && waiting_signal != 0) end_by(waiting_signal);
}

void Uninterrupted::give_way() { require(waiting_signal == 0, Id::bad_input, "interrupted"); }

WatchedMapping::WatchedMapping(Path of_file, ByteView its_bytes)
    : file(std::move(of_file)), bytes(its_bytes) {
  const std::scoped_lock lock(mappings_mutex);
  mappings.insert(this);
}

WatchedMapping::~WatchedMapping() {
  const std::scoped_lock lock(mappings_mutex);
  mappings.erase(this);
}

void require_whole_mappings() {
  const std::scoped_lock lock(mappings_mutex);
  if (shrunk_file)
    fail_in(*shrunk_file, Id::bad_input, "this file was cut short while tilesim was reading it");
}

}  // namespace tilesim::data
