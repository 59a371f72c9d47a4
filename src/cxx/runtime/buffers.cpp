#include "cxx/runtime/buffers.hpp"
#include "data/digest.hpp"

#include "base/limits.hpp"
#include "cxx/runtime/allocations.hpp"

namespace tilesim::runtime {

Elem elem_of(compat::Type type) {
  using enum Elem;
  require(type != compat::Type::other, Id::unsupported,
          "elements other than integers, half, bfloat16_t and float, such as the 8-bit and 4-bit floats, are "
          "not modelled");
  return std::array{i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32}[static_cast<std::size_t>(type)];
}

Buffers::Buffers(device::Launch& launch, const std::vector<const void*>& arguments, bool may_use_host,
                 bool keeps_inputs)
    : launch_(launch), may_use_host_(may_use_host), keeps_inputs_(keeps_inputs) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::optional<Allocated> memory = allocation_at(arguments[i]);
    if (!memory && arguments[i] != nullptr) host_arguments_.push_back(arguments[i]);
    if (memory && !by_start_.contains(memory->bytes.data())) add(*memory, fmt::format("arg{}", i), false);
  }
}

std::size_t Buffers::add(const Allocated& memory, std::string name, bool is_of_host) {
  const Blob& bytes = memory.bytes;
  const std::size_t index = memory.allocation ? launch_.borrow(memory.allocation, std::move(name))
                                              : launch_.add(Backing({Elem::u8, bytes}), std::move(name));
  memory_.buffers[index].may_be_stored_to = true;
  if (!is_of_host) by_start_[bytes.data()] = known.size();
  known.push_back({keeps_inputs_ && !is_of_host ? Blob::copy_of(bytes.view()) : Blob(), {}, is_of_host});
  return known.size() - 1;
}

std::string Buffers::digest() const {
  data::Digest digest;
  // A kernel may also find a pointer in a struct or a table.
  for (const Blob& memory : allocations_up_to(64 * limits::mib)) {
    if (!by_start_.contains(memory.data())) digest.add(data::as_text(memory.view()));
  }
  for (const auto& [start, index] : by_start_)
    digest.add(data::as_text(memory_.buffers[index].image().view()));
  return digest.text();
}

void Buffers::keep_inputs_anew() {
  for (const auto& [start, index] : by_start_) {
    known[index].before = Blob::copy_of(memory_.buffers[index].image().view());
  }
}

void Buffers::fail_astray(const void* pointer) const {
  const auto nearest = std::ranges::min_element(
      by_start_, {}, [&](const auto& entry) { return std::abs(distance(entry.first, pointer)); });
  Notes notes;
  if (nearest != by_start_.end() && pointer != nullptr) {
    const GlobalBuffer& buffer = memory_.buffers[nearest->second];
    notes.push_back(fmt::format("it would be byte {} of %{}, which has {}", distance(nearest->first, pointer),
                                buffer.name, buffer.size()));
  }
  fail(Id::out_of_range,
       pointer == nullptr ? "the tensor's pointer is null"
                          : "the tensor starts outside all memory of aclrtMalloc",
       notes);
}

std::size_t Buffers::buffer_at(const void* pointer) {
  const auto below = by_start_.lower_bound(pointer);
  if (below != by_start_.end() && distance(below->first, pointer) < memory_.buffers[below->second].size())
    return below->second;
  if (const std::optional<Allocated> memory = allocation_at(pointer)) {
    const auto same = by_start_.find(memory->bytes.data());
    return same != by_start_.end() ? same->second
                                   : add(*memory, fmt::format("memory{}", known.size()), false);
  }
  require(!was_freed(pointer), Id::out_of_range, "the tensor lies in memory that aclrtFree has released");
  const auto is_nearest = [&](const void* argument) {
    return std::ranges::none_of(by_start_, [&](const auto& entry) {
      return std::abs(distance(entry.first, pointer)) < std::abs(distance(argument, pointer));
    });
  };
  if (pointer == nullptr || !(may_use_host_ || std::ranges::any_of(host_arguments_, is_nearest)))
    fail_astray(pointer);
  constexpr std::uintptr_t window_step = 256 * limits::mib;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const auto [window, is_new] = windows_.try_emplace(address / window_step, known.size());
  // No window starts at the null pointer.
  const auto* const start =
      static_cast<const std::uint8_t*>(pointer) - std::min(address % window_step, address - 1);
  if (is_new) add({Blob::sharing({start, limits::global_memory_bytes}, nullptr)}, "host", true);
  return window->second;
}

View Buffers::view_of(const compat::TensorState& tensor) {
  View view = {.elem = elem_of(tensor.type), .layout = static_cast<Layout>(tensor.layout)};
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
  // An empty tensor may point anywhere.
  const bool is_pointless = view.is_empty() && !allocation_at(tensor.data);
  static const std::uint8_t nothing = 0;
  if (is_pointless && !by_start_.contains(&nothing))
    add({Blob::sharing({&nothing, std::size_t{0}}, nullptr)}, "nothing", false);
  view.buffer = is_pointless ? by_start_.at(&nothing) : buffer_at(tensor.data);
  view.offset_bytes =
      is_pointless ? 0 : distance(memory_.buffers[view.buffer].image().data(), tensor.data);
  if (!known[view.buffer].elem) known[view.buffer].elem = view.elem;
  return view;
}

}  // namespace tilesim::runtime
