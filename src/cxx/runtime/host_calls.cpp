#include "cxx/runtime/host_calls.hpp"

#include "cxx/runtime/lines.hpp"
#include "cxx/runtime/session.hpp"

namespace tilesim::runtime {
namespace {

thread_local std::string recent_error;

}  // namespace

aclError host_call(std::string_view name, const std::function<void()>& work) {
  Process::get().context();
  Session::end_plain_calls();
  report::Record call;
  call.attempt(work);
  if (call.diagnostics.empty()) return ACL_SUCCESS;
  Diagnostic& cause = call.diagnostics[0];
  recent_error = cause.message.insert(0, fmt::format("{}: ", name));

  const aclError code = cause.id == name_of(Id::limit) ? ACL_ERROR_BAD_ALLOC : ACL_ERROR_INVALID_PARAM;
  // A board returns the other errors too, and the program may expect them. This one it does not see.
  if (cause.id != name_of(Id::out_of_range)) {
    cause.severity = Severity::warning;
    cause.notes.push_back(fmt::format("the call did nothing, and returned {}", code));
  }
  report_from_host(name, std::move(cause));
  return code;
}

void report_from_host(std::string_view name, std::optional<Diagnostic> found) {
  if (!found) return;
  place(*found, calling_line());
  const Context context = Process::get().context();
  Process::get().publish({.name = std::string(name),
                          .profile = context.settings->target.profile,
                          .diagnostics = {std::move(*found)}},
                         {}, context);
}

aclError result_of_wait(std::string_view name, const std::function<bool()>& wait) {
  bool is_sound = true;
  const aclError code = host_call(name, [&] { is_sound = wait(); });
  if (is_sound) return code;
  recent_error = fmt::format("{}: a launch has failed", name);
  return ACL_ERROR_RT_AICORE_EXCEPTION;
}

void require_given(const void* pointer) { require(pointer != nullptr, Id::bad_input, "a pointer is null"); }

void check_host_access(const PlainAccess& access) {
  thread_local const void* reported = nullptr;
  const std::optional<Allocated> memory =
      access.caller == reported ? std::nullopt : allocation_at(access.address);
  if (!memory) return;
  Usage usage = {memory->bytes.data(), "an allocation"};
  (access.writes ? usage.writes : usage.reads) = Touched(memory->part(access.address, access.bytes));
  std::optional<Diagnostic> race = Streams::get().do_at_once({"the host", {}, {usage}});
  if (race) reported = access.caller;
  report_from_host("host", std::move(race));
}

}  // namespace tilesim::runtime

const char* aclGetRecentErrMsg() {
  return tilesim::runtime::recent_error.empty() ? nullptr : tilesim::runtime::recent_error.c_str();
}
