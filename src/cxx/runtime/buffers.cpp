#include "cxx/runtime/buffers.hpp"

#include <pthread.h>

#include <cerrno>

#include "cxx/runtime/lines.hpp"
#include "cxx/runtime/this_thread.hpp"

namespace tilesim::runtime {
namespace {

bool is_on_the_stack(const void* pointer) {
  thread_local const Range stack = [] {
    pthread_attr_t attributes;
    void* start = nullptr;
    std::size_t bytes = 0;
    if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return Range{};
    ::pthread_attr_getstack(&attributes, &start, &bytes);
    ::pthread_attr_destroy(&attributes);
    return Range{number_of(start), number_of(start) + static_cast<Int>(bytes)};
  }();
  return stack.contains({number_of(pointer), number_of(pointer) + 1});
}

/// C++ counts 4-bit elements.
void count_in_bytes(View& view) {
  const std::size_t inner = view.layout == Layout::dn ? 3 : 4;
  view.shape[inner] = ceil_div(view.shape[inner], 2);
  for (std::size_t axis = 0; axis < view_rank; ++axis) {
    if (axis == inner) continue;
    require(view.strides[axis] % 2 == 0 || view.shape[axis] <= 1, Id::unsupported,
            "an odd stride of 4-bit elements is not modelled");
    view.strides[axis] = ceil_div(view.strides[axis], 2);
  }
}

}  // namespace

Elem elem_of(compat::Type type) {
  using enum Elem;
  require(type != compat::Type::other, Id::unsupported,
          "elements other than integers and the device's floats are not modelled");
  return std::array{i8,   u8,  i16,  u16,  i32,  u32,  i64,    u64,    f16,
                    bf16, f32, hif8, e4m3, e5m2, e8m0, e2m1x2, e1m2x2, i4x2}[static_cast<std::size_t>(type)];
}

Buffers::Buffers(device::Launch& launch, const std::vector<const void*>& arguments, Options options)
    : launch_(launch), options_(options) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (const std::optional<Allocated> memory = memory_at(arguments[i])) {
      add(*memory, fmt::format("arg{}", i));
    } else if (arguments[i] != nullptr && !Arena::holds(arguments[i])) {
      host_arguments_.emplace(arguments[i], fmt::format("arg{}", i));
    }
  }
  if (!host_arguments_.empty()) ++users_of_host_memory;
}

Buffers::~Buffers() {
  if (!host_arguments_.empty()) --users_of_host_memory;
}

std::optional<Allocated> Buffers::memory_at(const void* pointer) const {
  return Arena::holds(pointer) || options_.scope == nullptr ? allocation_at(pointer)
                                                            : options_.scope->array_at(pointer);
}

std::size_t Buffers::add(const Allocated& memory, std::string name) {
  const Blob& bytes = memory.bytes;
  const auto [entry, is_new] = by_start_.try_emplace(bytes.data(), known.size());
  if (!is_new) return entry->second;
  const bool is_fresh = memory.kind == Allocated::Kind::device && !memory.allocation->was_stored_to();
  // Such a kernel may write any of it through a plain pointer.
  if (is_fresh && !options_.sees_pointers) memory.allocation->presume_written();
  known.push_back({memory.kind,
                   {bytes.data(), "%" + name},
                   options_.keeps_inputs ? Blob::copy_of(bytes.view()) : Blob(),
                   {},
                   is_fresh});
  memory_.buffers[launch_.borrow(memory.allocation, std::move(name))].may_be_stored_to = true;
  return entry->second;
}

std::size_t Buffers::window(const void* start, const std::string& name) {
  const auto [entry, is_new] = windows_.try_emplace(start, known.size());
  if (!is_new) return entry->second;
  const Blob bytes =
      Blob::sharing({static_cast<const std::uint8_t*>(start), limits::global_memory_bytes}, nullptr);
  memory_.buffers[launch_.add(Backing({Elem::u8, bytes}), name)].may_be_stored_to = true;
  known.push_back({std::nullopt, {start, "%" + name}});
  return entry->second;
}

void Buffers::keep_inputs_anew() {
  for (const auto& [start, index] : by_start_) {
    known[index].before = Blob::copy_of(memory_.buffers[index].image().view());
  }
}

void Buffers::fail_astray(const void* pointer, std::string_view subject) const {
  require(pointer != nullptr, Id::out_of_range, "the tensor's pointer is null");
  require(!was_freed(pointer), Id::out_of_range, "{} in memory that aclrtFree has released", subject);
  const auto nearest = std::ranges::min_element(
      by_start_, {}, [&](const auto& entry) { return std::abs(distance(entry.first, pointer)); });
  Notes notes;
  if (nearest != by_start_.end()) {
    const GlobalBuffer& buffer = memory_.buffers[nearest->second];
    notes.push_back(fmt::format("it would be byte {} of %{}, which has {}", distance(nearest->first, pointer),
                                buffer.name, buffer.size()));
  }
  const bool has_arrays = options_.scope != nullptr && options_.scope->has_arrays();
  fail(Id::out_of_range,
       fmt::format("{} outside {}", subject, has_arrays ? "all the arrays" : "all memory of aclrtMalloc"),
       notes);
}

std::size_t Buffers::buffer_at(const void* pointer, std::string_view subject) {
  const auto below = by_start_.lower_bound(pointer);
  if (below != by_start_.end() && distance(below->first, pointer) < memory_.buffers[below->second].size())
    return below->second;
  if (const std::optional<Allocated> memory = memory_at(pointer))
    return add(*memory, memory->name.empty() ? fmt::format("memory{}", known.size()) : memory->name);
  if (pointer == nullptr || Arena::holds(pointer) || (!options_.may_use_host && host_arguments_.empty()))
    fail_astray(pointer, subject);
  // On a board each argument would start an allocation, and so a cache line.
  const auto argument = host_arguments_.lower_bound(pointer);
  if (argument != host_arguments_.end() && distance(argument->first, pointer) < limits::global_memory_bytes)
    return window(argument->first, argument->second);
  constexpr Int window_step = 256 * limits::mib;
  // No window starts at the null pointer.
  return window(static_cast<const std::uint8_t*>(pointer) -
                    std::min(number_of(pointer) % window_step, number_of(pointer) - 1),
                "host");
}

bool Buffers::is_global(const void* pointer) const {
  if (Arena::holds(pointer) || memory_at(pointer)) return true;
  if (pointer == &compat::block_idx || pointer == &compat::block_num || pointer == &compat::subblock_idx ||
      pointer == &compat::subblock_num || pointer == &errno)
    return false;
  // Beside an argument on the host's stack or among its static data, there is no telling.
  const auto argument = host_arguments_.lower_bound(pointer);
  const bool follows_argument =
      argument != host_arguments_.end() && distance(argument->first, pointer) < limits::global_memory_bytes;
  if (is_on_the_stack(pointer)) return follows_argument && is_on_the_stack(argument->first);
  if (is_static(pointer)) return follows_argument && is_static(argument->first);
  return follows_argument ||
         (host_arguments_.empty() && options_.scope != nullptr && options_.scope->has_arrays());
}

View Buffers::element_at(const void* pointer, Elem elem) {
  const std::size_t buffer = buffer_at(pointer, "this access lies");
  if (!known[buffer].elem) known[buffer].elem = elem;
  return {buffer, elem, distance(memory_.buffers[buffer].image().data(), pointer)};
}

View Buffers::view_of(const compat::TensorState& tensor) {
  require(tensor.layout <= static_cast<int>(Layout::nz) || tensor.layout >= first_mx_layout, Id::unsupported,
          "a tensor with the layout of a convolution is not modelled");
  View view = {.elem = elem_of(tensor.type)};
  if (tensor.layout < first_mx_layout) view.layout = static_cast<Layout>(tensor.layout);
  // The stride of a dimension of size 1 is often nonsense, so it gets that of a dense tensor.
  const std::array<std::size_t, view_rank> inner_first =
      view.layout == Layout::dn ? std::array<std::size_t, view_rank>{3, 4, 2, 1, 0}
                                : std::array<std::size_t, view_rank>{4, 3, 2, 1, 0};
  Int dense = 1;
  for (const std::size_t axis : inner_first) {
    view.shape[axis] = tensor.shape[axis];
    view.is_dynamic[axis] = tensor.static_shape[axis] == dynamic;
    view.strides[axis] = tensor.shape[axis] <= 1 ? dense : tensor.strides[axis];
    require(view.shape[axis] >= 0, Id::illegal_operand, "dimension {} of the tensor has the size {}", axis,
            view.shape[axis]);
    require(view.strides[axis] >= 0, Id::unsupported, "a negative stride is not modelled");
    dense = checked_mul_add(std::max<Int>(view.shape[axis], 1), view.strides[axis]);
  }
  if (is_pair(view.elem)) count_in_bytes(view);
  // An empty tensor may point anywhere.
  const bool is_pointless = view.is_empty() && !memory_at(tensor.data);
  static const std::uint8_t nothing = 0;
  if (is_pointless) {
    const Blob none = Blob::sharing({&nothing, std::size_t{0}}, nullptr);
    view.buffer =
        add({Allocated::Kind::array, none, std::make_shared<device::Allocation>(Backing({Elem::u8, none}))},
            "nothing");
  } else {
    view.buffer = buffer_at(tensor.data, "the tensor starts");
  }
  view.offset_bytes = is_pointless ? 0 : distance(memory_.buffers[view.buffer].image().data(), tensor.data);
  if (!known[view.buffer].elem) known[view.buffer].elem = view.elem;
  return view;
}

void Buffers::notice_unseen_writes(const View& view) {
  GlobalBuffer& buffer = memory_.buffers[view.buffer];
  if (!known[view.buffer].is_fresh || buffer.was_stored_to || buffer.unwritten.empty()) return;
  bool was_written = false;
  buffer.unwritten.visit({view.offset_bytes.value_or(0), view.reach_bytes()}, [&](Range gap, bool) {
    was_written |= std::ranges::any_of(buffer.image().view().subspan(gap.begin, gap.size()), std::identity());
  });
  if (was_written) buffer.unwritten = {};
}

void Buffers::note(const Footprint& footprint) {
  for (const Access& access : footprint.accesses) {
    if (!access.is_global() || known[access.buffer].kind != Allocated::Kind::device) continue;
    Usage& usage = known[access.buffer].usage;
    Touched& touched = access.is_atomic ? usage.adds : access.writes() ? usage.writes : usage.reads;
    if (access.list == nullptr) touched.add(access.bytes);
    if (access.list != nullptr) for_each_run(access, [&](Range run) { touched.add(as_strided(run)); });
  }
}

std::vector<Usage> Buffers::take_usages() {
  std::vector<Usage> usages;
  for (Known& buffer : known) {
    Usage& usage = buffer.usage;
    if (!usage.reads.empty() || !usage.writes.empty() || !usage.adds.empty())
      usages.push_back(std::exchange(usage, {usage.allocation, usage.name}));
  }
  return usages;
}

}  // namespace tilesim::runtime
