// The host's API for memory.
#include <cstring>

#include "cxx/runtime/host_calls.hpp"

namespace tilesim::runtime {
namespace {

using Kind = Allocated::Kind;

/// The allocation that holds all these bytes, or none for the host's own memory.
std::optional<Allocated> holder_of(const void* start, std::size_t bytes) {
  require_given(start);
  std::optional<Allocated> memory = allocation_at(start);
  require(memory || !Arena::holds(start), Id::out_of_range, "a pointer lies {}",
          was_freed(start) ? "in memory that has been freed" : "outside every allocation");
  if (!memory) return memory;
  const Int offset = distance(memory->bytes.data(), start);
  const Int size = memory->bytes.size();
  require(offset <= size && bytes <= static_cast<std::size_t>(size - offset), Id::out_of_range,
          "{} bytes from byte {} do not lie within an allocation of {}", bytes, offset, size);
  return memory;
}

/// A copy or a fill.
struct Transfer {
  void* to;
  std::size_t most_bytes;
  const void* from;
  std::size_t bytes;
  std::optional<int> fill = {};
  std::optional<aclrtStream> stream = {};
};

void carry_out(std::string_view name, const Transfer& job) {
  if (job.bytes == 0) return;
  require(job.bytes <= job.most_bytes, Id::bad_input, "{} bytes do not fit the stated {}", job.bytes,
          job.most_bytes);
  const std::optional<Allocated> target = holder_of(job.to, job.bytes);
  const std::optional<Allocated> source = job.fill ? std::nullopt : holder_of(job.from, job.bytes);
  const auto size = static_cast<Int>(job.bytes);
  Work work = {std::string(name), fmt::format("an earlier {}", name), {}};
  if (source)
    work.usages.push_back({source->bytes.data(), "its source", Touched(source->part(job.from, size))});
  if (target)
    work.usages.push_back({target->bytes.data(), "its target", {}, Touched(target->part(job.to, size))});
  report_from_host(name,
                   job.stream ? Streams::get().enqueue(*job.stream, work) : Streams::get().do_at_once(work));
  // With memory that is not locked, the call returns only once the copy is done.
  if (job.stream && (!target || (!source && !job.fill))) Streams::get().catch_up(*job.stream);

  job.fill ? std::memset(job.to, *job.fill, job.bytes) : std::memmove(job.to, job.from, job.bytes);
  if (!target || target->kind != Kind::device) return;
  target->allocation->overwrite(target->part(job.to, size), source ? source->allocation.get() : nullptr,
                                source ? source->part(job.from, size).begin : 0);
}

aclError transfer(std::string_view name, const Transfer& job, aclrtMemcpyKind kind = ACL_MEMCPY_DEFAULT) {
  return host_call(name, [&] {
    require(kind >= ACL_MEMCPY_HOST_TO_HOST && kind <= ACL_MEMCPY_INTER_DEVICE_TO_DEVICE, Id::bad_input,
            "{} is no kind of copy", static_cast<int>(kind));
    carry_out(name, job);
  });
}

aclError allocate_for(std::string_view name, void** pointer, Kind kind, std::size_t bytes) {
  return host_call(name, [&] {
    require_given(pointer);
    *pointer = allocate(kind, static_cast<Int>(bytes));
  });
}

aclError release_for(std::string_view name, void* pointer, Kind kind) {
  return host_call(name, [&] {
    require_given(pointer);
    require(!was_freed(pointer), Id::out_of_range, "this memory has been freed already");
    const std::optional<Allocated> memory = allocation_at(pointer);
    require(memory && memory->bytes.data() == pointer, Id::bad_input, "no allocation starts here");
    require(memory->kind == kind, Id::out_of_range, "this is the {}'s memory, so free it with {}",
            kind == Kind::host ? "device" : "host", kind == Kind::host ? "aclrtFree" : "aclrtFreeHost");
    const Usage all = {pointer, "an allocation", {}, Touched({0, memory->bytes.size()})};
    report_from_host(name, Streams::get().do_at_once({std::string(name), {}, {all}}));
    Streams::get().forget(pointer);
    release(*memory);
  });
}

}  // namespace
}  // namespace tilesim::runtime

namespace runtime = tilesim::runtime;

aclError aclrtMalloc(void** pointer, std::size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return runtime::allocate_for("aclrtMalloc", pointer, runtime::Kind::device, bytes);
}

aclError aclrtMallocAlign32(void** pointer, std::size_t bytes, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(pointer, (bytes + 31) / 32 * 32, policy);
}

aclError aclrtMallocHost(void** pointer, std::size_t bytes) {
  return runtime::allocate_for("aclrtMallocHost", pointer, runtime::Kind::host, bytes);
}

aclError aclrtFree(void* pointer) {
  return runtime::release_for("aclrtFree", pointer, runtime::Kind::device);
}

aclError aclrtFreeHost(void* pointer) {
  return runtime::release_for("aclrtFreeHost", pointer, runtime::Kind::host);
}

aclError aclrtMemcpy(void* to, std::size_t most_bytes, const void* from, std::size_t bytes,
                     aclrtMemcpyKind kind) {
  return runtime::transfer("aclrtMemcpy", {to, most_bytes, from, bytes}, kind);
}

aclError aclrtMemcpyAsync(void* to, std::size_t most_bytes, const void* from, std::size_t bytes,
                          aclrtMemcpyKind kind, aclrtStream stream) {
  return runtime::transfer("aclrtMemcpyAsync", {to, most_bytes, from, bytes, {}, stream}, kind);
}

aclError aclrtMemset(void* to, std::size_t most_bytes, int value, std::size_t bytes) {
  return runtime::transfer("aclrtMemset", {to, most_bytes, nullptr, bytes, value});
}

aclError aclrtMemsetAsync(void* to, std::size_t most_bytes, int value, std::size_t bytes,
                          aclrtStream stream) {
  return runtime::transfer("aclrtMemsetAsync", {to, most_bytes, nullptr, bytes, value, stream});
}

float aclFloat16ToFloat(aclFloat16 bits) { return std::bit_cast<tilesim::compat::floats::Half>(bits); }
aclFloat16 aclFloatToFloat16(float value) {
  return std::bit_cast<aclFloat16>(tilesim::compat::floats::Half(value));
}
