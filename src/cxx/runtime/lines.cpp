#include "cxx/runtime/lines.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <climits>

#include "base/text.hpp"
#include "cases/replay.hpp"
#include "cxx/runtime/arena.hpp"
#include "cxx/runtime/lock.hpp"

namespace tilesim::runtime {
namespace {

link_map* module_at(const void* pointer) {
  Dl_info info;
  link_map* module = nullptr;
  return ::dladdr1(pointer, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) != 0 ? module
                                                                                            : nullptr;
}

data::Path file_of(link_map* module) {
  if (module->l_name[0] == '\0') return fmt::format("/proc/{}/exe", ::getpid());
  std::array<char, PATH_MAX> folder = {};
  ::dlinfo(module, RTLD_DI_ORIGIN, folder.data());
  return folder.data() / data::Path(module->l_name).filename();
}

bool is_of_a_library(std::string_view file) {
  return !file.starts_with('/') || file.starts_with("/usr/include/") || file.starts_with("/usr/lib") ||
         file.find("/include/c++/") != std::string::npos || file.find("/pto/tilesim/") != std::string::npos;
}

/// addr2line prints `FILE:LINE` for the address, and for each call that was inlined round it.
Where look_up(const void* return_address) {
  static std::set<std::string> files;
  static const link_map* const own = module_at(&files);
  link_map* const module = module_at(return_address);
  if (module == nullptr || module == own) return {};
  const std::string command =
      fmt::format("addr2line -i -e {} {:#x} 2>/dev/null", cases::shell_word(file_of(module).string()),
                  number_of(return_address) - 1 - static_cast<Int>(module->l_addr));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> answer(::popen(command.c_str(), "re"), ::pclose);
  for (std::array<char, PATH_MAX + 64> text = {};
       answer && std::fgets(text.data(), text.size(), answer.get()) != nullptr;) {
    const std::string_view place = text.data();
    const std::string_view file = place.substr(0, place.rfind(':'));
    const int line = std::atoi(place.substr(std::min(file.size() + 1, place.size())).data());
    if (line > 0 && !is_of_a_library(file))
      return {line, 0, *files.insert(data::Path(file).lexically_normal().string()).first};
  }
  return {};
}

Where line_at(const void* return_address) {
  static std::map<const void*, Where> known;
  const std::scoped_lock lock(shared_state());
  const auto [entry, is_new] = known.try_emplace(return_address);
  if (is_new) entry->second = look_up(return_address);
  return entry->second;
}

}  // namespace

Where calling_line(const void* return_address) {
  if (const Where direct = return_address == nullptr ? Where{} : line_at(return_address); direct.line > 0)
    return direct;
  std::array<void*, 24> frames = {};
  for (const void* frame : std::span(frames).first(::backtrace(frames.data(), frames.size()))) {
    if (const Where found = line_at(frame); found.line > 0) return found;
  }
  return {};
}

bool is_static(const void* pointer) {
  constexpr Int page_bytes = 4096;
  thread_local std::map<Int, bool> pages;
  const auto [entry, is_new] = pages.try_emplace(number_of(pointer) / page_bytes);
  if (is_new) entry->second = module_at(pointer) != nullptr;
  return entry->second;
}

}  // namespace tilesim::runtime
