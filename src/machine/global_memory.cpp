#include "machine/global_memory.hpp"

#include "base/limits.hpp"
#include "numeric/number_text.hpp"

namespace tilesim {
namespace {

Grid grid_of(const View& view) {
  const Int rows = checked_mul_add(checked_mul_add(view.shape[0], view.shape[1]),
                                   checked_mul_add(view.shape[2], view.shape[3]));
  const Int pitch = view.shape[3] > 1 ? std::max(view.strides[3], view.shape[4]) : view.shape[4];
  return {std::max<Int>(rows, 1), std::max<Int>(pitch, 1)};
}

/// A matrix that is read at another width is sheared, and nothing later would show that.
void check_input_shape(const Buffer& buffer, const View& view) {
  const Int rows = buffer.input_shape[0];
  const Int cols = buffer.input_shape[1];
  if (std::min(rows, cols) <= 1 || view.offset_bytes != 0 || view.shape[3] <= 1 || view.strides[4] != 1)
    return;
  const Grid grid = grid_of(view);
  const auto refuse = [&](std::string advice) {
    fail(Id::bad_input,
         fmt::format("the input of %{} is {}x{}, but this view has {} rows that are {} apart", buffer.name,
                     rows, cols, grid.rows, grid.pitch),
         {std::move(advice)});
  };
  const bool is_reshaped = view.reach_bytes() == buffer.size() && rows != grid.pitch;
  if (cols != grid.pitch && view.strides[3] >= view.shape[4] && !is_reshaped)
    refuse("transpose or cut the data, or flatten it if this reading is meant");
  if (rows != grid.rows + 1) return;
  Int numbered = 0;
  while (numbered < cols && exact_element(numbered, view.elem) == buffer.contents().at(numbered)) ++numbered;
  if (numbered == cols)
    refuse("its first row counts from 0, like the header that pandas writes; save it with header=False");
}

}  // namespace

Int View::reach_bytes() const {
  Int last = 0;
  for (std::size_t i = 0; i < view_rank; ++i) {
    if (shape[i] == 0) return 0;
    last = checked_mul_add(shape[i] - 1, strides[i], last);
  }
  return checked_mul_add(last + 1, size_of(elem), offset_bytes.value_or(0));
}

void Buffer::bind(Blob bytes) {
  contents_.bytes = std::move(bytes);
  fixed_ = true;
}

void Buffer::grow(Int bytes, Grid grid) {
  if (bytes <= size()) return;
  const Int first_new = contents_.count();
  if (bytes > capacity_.size()) {
    const Blob larger = Blob::zeros(std::max(bytes, 2 * capacity_.size()));
    if (has_data()) std::copy_n(capacity_.data(), size(), larger.data());
    capacity_ = larger;
  }
  contents_.bytes = capacity_.part(0, bytes);
  if (!grid_) grid_ = grid;
  if (generator_) generator_(contents_, first_new, *grid_);
}

void GlobalMemory::cover(const View& view) {
  Buffer& buffer = buffers[view.buffer];
  const Int reach = view.reach_bytes();
  require(view.offset_bytes >= 0, Id::out_of_range, "this starts {} bytes before %{}",
          -view.offset_bytes.value_or(0), buffer.name);
  check_input_shape(buffer, view);
  if (reach <= buffer.size()) return;
  if (buffer.is_fixed()) {
    const Int size = size_of(view.elem);
    fail(
        view.offset_bytes == 0 ? Id::bad_input : Id::out_of_range,
        fmt::format("this needs {} bytes of %{}, but its input has {}", reach, buffer.name, buffer.size()),
        {fmt::format("that is {} elements of {} against {}", reach / size, view.elem, buffer.size() / size)});
  }
  Int total = reach - buffer.size();
  for (const Buffer& other : buffers) total += other.size();
  require(total <= limit_bytes_, Id::limit, "with {} bytes for %{}, global memory passes the limit of {} MiB",
          reach, buffer.name, limit_bytes_ / limits::mib);
  buffer.grow(reach, grid_of(view));
}

}  // namespace tilesim
