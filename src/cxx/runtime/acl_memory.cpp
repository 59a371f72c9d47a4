#include "tilesim/compat/acl/acl.h"

#include "cxx/runtime/allocations.hpp"
#include "cxx/runtime/session.hpp"

namespace tilesim::runtime {
namespace {

thread_local std::string recent_error;

/// Every call of the host ends a kernel that was called as a plain function.
template <typename Work>
aclError host_call(std::string_view name, const Work& work) {
  Process::get();
  Session::end_plain_calls();
  report::Record call = {.name = std::string(name)};
  call.attempt(work);
  if (call.diagnostics.empty()) return ACL_SUCCESS;
  Diagnostic& cause = call.diagnostics[0];
  recent_error = cause.message.insert(0, call.name + ": ");
  const aclError code = cause.id == name_of(Id::limit) ? ACL_ERROR_BAD_ALLOC : ACL_ERROR_INVALID_PARAM;
  // A board returns the other errors too, and the program may expect them. This one it does not see.
  if (cause.id == name_of(Id::out_of_range)) Process::get().publish(std::move(call), {});
  return code;
}

aclError does_nothing() {
  return host_call({}, [] {});
}

void require_given(const void* pointer) { require(pointer != nullptr, Id::bad_input, "a pointer is null"); }

void require_inside(const void* start, std::size_t bytes) {
  require_given(start);
  const std::optional<Allocated> memory = allocation_at(start);
  if (!memory) return;
  const Int offset = distance(memory->bytes.data(), start);
  const Int size = memory->bytes.size();
  require(offset <= size && bytes <= static_cast<std::size_t>(size - offset), Id::out_of_range,
          "{} bytes from byte {} do not lie within an allocation of {}", bytes, offset, size);
}

/// The bytes get the marks of those at `from`, or none.
void overwrite(const void* to, std::size_t bytes, const void* from = nullptr) {
  const std::optional<Allocated> target = allocation_at(to);
  const std::optional<Allocated> source = allocation_at(from);
  if (!target) return;
  const Int first = distance(target->bytes.data(), to);
  target->allocation->overwrite({first, first + static_cast<Int>(bytes)},
                                source ? source->allocation.get() : nullptr,
                                source ? distance(source->bytes.data(), from) : 0);
}

void require_room(const void* to, std::size_t most_bytes, std::size_t bytes) {
  require(bytes <= most_bytes, Id::bad_input, "{} bytes do not fit the stated {}", bytes, most_bytes);
  require_inside(to, bytes);
}

}  // namespace
}  // namespace tilesim::runtime

namespace runtime = tilesim::runtime;

aclError aclInit(const char* /*configuration*/) { return runtime::does_nothing(); }
aclError aclFinalize() { return runtime::does_nothing(); }
aclError aclrtSetDevice(int /*core*/) { return runtime::does_nothing(); }
aclError aclrtResetDevice(int /*core*/) { return runtime::does_nothing(); }
aclError aclrtDestroyStream(aclrtStream /*stream*/) { return runtime::does_nothing(); }
aclError aclrtSynchronizeStream(aclrtStream /*stream*/) { return runtime::does_nothing(); }

aclError aclrtCreateStream(aclrtStream* stream) {
  return runtime::host_call("aclrtCreateStream", [&] {
    runtime::require_given(stream);
    *stream = &runtime::Process::get();
  });
}

aclError aclrtMalloc(void** pointer, std::size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return runtime::host_call("aclrtMalloc", [&] {
    runtime::require_given(pointer);
    *pointer = runtime::allocate(static_cast<tilesim::Int>(bytes));
  });
}

aclError aclrtFree(void* pointer) {
  return runtime::host_call("aclrtFree", [&] {
    require(runtime::release(pointer), tilesim::Id::bad_input, "no allocation of aclrtMalloc starts here");
  });
}

aclError aclrtMallocHost(void** pointer, std::size_t bytes) {
  return runtime::host_call("aclrtMallocHost", [&] {
    runtime::require_given(pointer);
    *pointer = std::calloc(std::max<std::size_t>(bytes, 1), 1);
    if (*pointer == nullptr) throw std::bad_alloc();
  });
}

aclError aclrtFreeHost(void* pointer) {
  return runtime::host_call("aclrtFreeHost", [&] { std::free(pointer); });
}

aclError aclrtMemcpy(void* to, std::size_t most_bytes, const void* from, std::size_t bytes,
                     aclrtMemcpyKind /*kind*/) {
  return runtime::host_call("aclrtMemcpy", [&] {
    if (bytes == 0) return;
    runtime::require_room(to, most_bytes, bytes);
    runtime::require_inside(from, bytes);
    std::memmove(to, from, bytes);
    runtime::overwrite(to, bytes, from);
  });
}

aclError aclrtMemset(void* to, std::size_t most_bytes, int value, std::size_t bytes) {
  return runtime::host_call("aclrtMemset", [&] {
    if (bytes == 0) return;
    runtime::require_room(to, most_bytes, bytes);
    std::memset(to, value, bytes);
    runtime::overwrite(to, bytes);
  });
}

float aclFloat16ToFloat(aclFloat16 bits) { return std::bit_cast<tilesim::compat::floats::Half>(bits); }
aclFloat16 aclFloatToFloat16(float value) {
  return std::bit_cast<aclFloat16>(tilesim::compat::floats::Half(value));
}

const char* aclGetRecentErrMsg() {
  return runtime::recent_error.empty() ? nullptr : runtime::recent_error.c_str();
}
