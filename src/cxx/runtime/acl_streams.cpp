// The host's API for devices, streams and events.
#include "cxx/runtime/host_calls.hpp"
#include "tilesim/compat/runtime/rt.h"

namespace tilesim::runtime {
namespace {

thread_local int chosen_device = 0;

template <typename Value>
aclError give(std::string_view name, Value* result, Value value) {
  return host_call(name, [&] {
    require_given(result);
    *result = value;
  });
}

/// Any value serves as a handle, so that one from another library does too.
aclError make_handle(std::string_view name, void** handle) {
  static std::atomic<std::uintptr_t> last = 0x5000'0000;
  return give(name, handle, reinterpret_cast<void*>(last += 16));  // NOLINT(performance-no-int-to-ptr)
}

aclError drain(std::string_view name) {
  return host_call(name, [] { Streams::get().await_all(); });
}

aclError on_event(std::string_view name, aclrtEvent event, const std::function<void(Streams&)>& work) {
  return host_call(name, [&] {
    require_given(event);
    work(Streams::get());
  });
}

}  // namespace
}  // namespace tilesim::runtime

using tilesim::runtime::Streams;
namespace runtime = tilesim::runtime;

aclError aclInit(const char* /*configuration*/) {
  return runtime::host_call("aclInit", [] {});
}
aclError aclFinalize() { return runtime::drain("aclFinalize"); }
aclError aclrtResetDevice(int /*device*/) { return runtime::drain("aclrtResetDevice"); }
aclError aclrtSetDevice(int device) {
  return runtime::give("aclrtSetDevice", &runtime::chosen_device, device);
}
aclError aclrtGetDevice(int* device) {
  return runtime::give("aclrtGetDevice", device, runtime::chosen_device);
}
aclError aclrtGetDeviceCount(std::uint32_t* count) { return runtime::give("aclrtGetDeviceCount", count, 1U); }

aclError aclrtCreateContext(aclrtContext* context, int /*device*/) {
  return runtime::make_handle("aclrtCreateContext", context);
}
aclError aclrtSetCurrentContext(aclrtContext /*context*/) {
  return runtime::host_call("aclrtSetCurrentContext", [] {});
}
aclError aclrtDestroyContext(aclrtContext /*context*/) { return runtime::drain("aclrtDestroyContext"); }

aclError aclrtCreateStream(aclrtStream* stream) { return runtime::make_handle("aclrtCreateStream", stream); }

aclError aclrtDestroyStream(aclrtStream stream) {
  return runtime::host_call("aclrtDestroyStream", [&] { Streams::get().await(stream); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return runtime::result_of_wait("aclrtSynchronizeStream", [&] { return Streams::get().await(stream); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int /*milliseconds*/) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtSynchronizeDevice() {
  return runtime::result_of_wait("aclrtSynchronizeDevice", [] { return Streams::get().await_all(); });
}

aclError aclrtCreateEvent(aclrtEvent* event) { return runtime::make_handle("aclrtCreateEvent", event); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, std::uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return runtime::on_event("aclrtDestroyEvent", event, [&](Streams& all) { all.drop_event(event); });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream /*stream*/) {
  return runtime::on_event("aclrtResetEvent", event, [&](Streams& all) { all.drop_event(event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return runtime::on_event("aclrtRecordEvent", event, [&](Streams& all) { all.record(event, stream); });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return runtime::on_event("aclrtStreamWaitEvent", event,
                           [&](Streams& all) { all.hold_until(stream, event); });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return runtime::result_of_wait("aclrtSynchronizeEvent", [&] {
    runtime::require_given(event);
    return Streams::get().await_event(event);
  });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  const aclError code = runtime::give("aclrtQueryEventStatus", status, ACL_EVENT_RECORDED_STATUS_COMPLETE);
  return code != ACL_SUCCESS ? code : aclrtSynchronizeEvent(event);
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent /*start*/, aclrtEvent /*end*/) {
  tilesim::Diagnostic note = with_severity(
      tilesim::Severity::note,
      diagnose(tilesim::Id::unsupported, "time is not modelled, so aclrtEventElapsedTime gives 0"));
  runtime::report_from_host("aclrtEventElapsedTime", note);
  return runtime::give("aclrtEventElapsedTime", milliseconds, 0.0F);
}

aclError aclrtGetHardwareSyncAddr(void** address) {
  return runtime::make_handle("aclrtGetHardwareSyncAddr", address);
}

rtError_t rtGetC2cCtrlAddr(std::uint64_t* address, std::uint32_t* bytes) {
  const aclError code = runtime::give<std::uint64_t>("rtGetC2cCtrlAddr", address, 0x4000'0000);
  return code != ACL_SUCCESS ? code : runtime::give("rtGetC2cCtrlAddr", bytes, 32U);
}

rtError_t rtGetAiCoreCount(std::uint32_t* count) {
  tilesim::Diagnostic note = with_severity(
      tilesim::Severity::note, diagnose(tilesim::Id::assumed_behaviour,
                                        "rtGetAiCoreCount gives 24; chips of one profile differ in that"));
  runtime::report_from_host("rtGetAiCoreCount", note);
  return runtime::give("rtGetAiCoreCount", count, 24U);
}
