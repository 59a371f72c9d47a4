#include "machine/global_memory.hpp"

#include <mutex>
#include <unordered_map>

#include "base/limits.hpp"

namespace tilesim::inline machine {
namespace {

constexpr Int page_bytes = 4096;

}  // namespace

bool View::is_dense() const {
  Bits step = 1;
  for (std::size_t axis = view_rank; axis-- > 0; step *= static_cast<Bits>(shape[axis])) {
    if (shape[axis] != 1 && static_cast<Bits>(strides[axis]) != step) return false;
  }
  return true;
}

Shape View::grid() const {
  const Int rows = checked_mul_add(checked_mul_add(shape[0], shape[1]), checked_mul_add(shape[2], shape[3]));
  const Int pitch = shape[3] > 1 ? std::max(strides[3], shape[4]) : shape[4];
  return {std::max<Int>(rows, 1), std::max<Int>(pitch, 1)};
}

Int View::reach_bytes() const {
  Int last = 0;
  for (std::size_t i = 0; i < view_rank; ++i) {
    if (shape[i] == 0) return 0;
    last = checked_mul_add(shape[i] - 1, strides[i], last);
  }
  return checked_mul_add(last + 1, size_of(elem), offset_bytes.value_or(0));
}

Int View::padded_reach_bytes() const {
  Int most = reach_bytes();
  for (std::size_t i = 0; i < view_rank; ++i) {
    // The stride of a dimension of size 1 may be anything.
    if (strides[i] <= limits::global_memory_bytes && shape[i] <= limits::tile_extent)
      most = std::max(most, offset_bytes.value_or(0) + shape[i] * strides[i] * size_of(elem));
  }
  return most;
}

void GlobalBuffer::find_unwritten(const Strided& bytes, std::vector<Range>& gaps) const {
  if (!unwritten.touches(bytes.hull())) return;
  for_each_run(bytes,
               [&](Range run) { unwritten.visit(run, [&](Range gap, bool) { gaps.push_back(gap); }); });
}

void GlobalBuffer::set_written(const Strided& bytes, bool written) {
  if (written && !unwritten.touches(bytes.hull())) return;
  for_each_run(bytes, [&](Range run) { written ? unwritten.erase(run) : unwritten.assign(run); });
}

void GlobalBuffer::visit_marks(Range bytes, const std::function<void(Range, lanes::Mark)>& visit) const {
  approximate.visit(bytes, [&](Range part, lanes::Mark mark) {
    if (bytes.begin < part.begin) visit({bytes.begin, part.begin}, 0);
    visit(part, mark);
    bytes.begin = part.end;
  });
  if (!bytes.empty()) visit(bytes, 0);
}

void GlobalBuffer::take_over(const GlobalBuffer& copy, Range bytes) {
  backing.provide(bytes);
  if (!is_fixed()) stored.add(bytes);
  unwritten.erase(bytes);
  copy.unwritten.visit(bytes, [&](Range gap, bool) { unwritten.assign(gap); });
  copy.visit_marks(bytes, [&](Range part, lanes::Mark mark) { set_mark(part, mark); });
}

void GlobalBuffer::mark_if_astray() {
  if (stray_mark == 0) return;
  was_stored_to = true;
  approximate.assign({0, is_fixed() ? size() : limits::global_memory_bytes}, stray_mark);
}

std::uint8_t* GlobalBuffer::end(Plane which) {
  Blob& plane = ends[which == Plane::low ? 0 : 1];
  if (plane.size() < size()) {
    const Blob larger = Blob::zeros(std::max(size(), 2 * plane.size()));
    if (is_fixed() || !backing.has_data()) larger.expect_dense_use();
    approximate.visit({0, plane.size()}, [&](Range part, lanes::Mark mark) {
      if (lanes::form_in(mark) != lanes::Form::none)
        std::copy_n(plane.data() + part.begin, part.size(), larger.data() + part.begin);
    });
    plane = larger;
  }
  return plane.data();
}

/// Lets the copies of a backing generate each byte once between them.
struct Backing::Pinned {
  struct Pages {
    std::mutex mutex;
    std::unordered_map<Int, Int> generated;  ///< Bytes, by the number of the page.
  };
  std::array<Pages, 64> sets;  ///< The pages take them in turn.
};

void Backing::move_to(const Blob& other) {
  for (Int at = 0; at < size(); at += page_bytes) {
    if (provided_[at / page_bytes])
      std::copy_n(capacity_.data() + at, std::min(page_bytes, size() - at), other.data() + at);
  }
  capacity_ = other;
  contents_.bytes = capacity_.part(0, size());
}

bool Backing::pin() {
  if (is_fixed_) return true;
  if (capacity_.size() < limits::global_memory_bytes) {
    const Blob all = Blob::reserved(limits::global_memory_bytes);
    if (all.size() == 0) return false;
    // A small buffer must not cost a large page.
    if (!generator_) all.part(large_page_bytes, all.size() - large_page_bytes).expect_dense_use();
    move_to(all);
  }
  if (generator_) pinned_ = std::make_shared<Pinned>();
  return true;
}

void Backing::unpin() {
  pinned_ = nullptr;
  // A program may keep many small results, and they must not use up its addresses.
  if (capacity_.size() >= limits::global_memory_bytes && size() < large_page_bytes)
    move_to(Blob::zeros(size()));
}

void Backing::grow(Int bytes, Shape grid) {
  if (bytes <= size()) return;
  const Int old_size = size();
  if (bytes > capacity_.size()) {
    const Blob larger = Blob::zeros(std::max(bytes, 2 * capacity_.size()));
    if (!generator_) larger.expect_dense_use();
    move_to(larger);
  }
  contents_.bytes = capacity_.part(0, bytes);
  if (!grid_) grid_ = grid;
  provided_.resize(ceil_div(bytes, page_bytes));
  // The page at the old end may have been provided only up to there.
  if (generator_ && provided_[old_size / page_bytes]) generate({old_size, round_up(old_size, page_bytes)});
}

void Backing::generate(Range bytes) {
  bytes = common(bytes, {0, size()});
  const auto fill = [&](Range part) {
    if (part.empty()) return;
    generator_({capacity_.data() + part.begin, static_cast<std::size_t>(part.size())},
               part.begin / size_of(contents_.elem), *grid_);
  };
  if (!pinned_) return fill(bytes);
  const Int page = bytes.begin / page_bytes;
  Pinned::Pages& pages = pinned_->sets[page % length(pinned_->sets)];
  const std::scoped_lock lock(pages.mutex);
  Int& generated = pages.generated[page];
  fill({page * page_bytes + generated, bytes.end});
  generated = std::max(generated, bytes.end - page * page_bytes);
}

void Backing::provide(Range bytes) {
  for (Int page = bytes.begin / page_bytes; !is_fixed_ && page * page_bytes < bytes.end; ++page) {
    if (generator_ && !provided_[page]) generate({page * page_bytes, (page + 1) * page_bytes});
    provided_[page] = true;
  }
}

void GlobalMemory::cover(const View& view) {
  GlobalBuffer& buffer = buffers[view.buffer];
  const Int reach = view.reach_bytes();
  require(view.offset_bytes >= 0, Id::out_of_range, "this starts {} bytes before %{}",
          -view.offset_bytes.value_or(0), buffer.name);
  if (reach <= buffer.size()) return;
  if (buffer.is_fixed()) {
    const Int size = size_of(view.elem);
    fail(
        view.offset_bytes == 0 ? Id::bad_input : Id::out_of_range,
        fmt::format("this needs {} bytes of %{}, but its input has {}", reach, buffer.name, buffer.size()),
        {fmt::format("that is {} elements of {} against {}", reach / size, view.elem, buffer.size() / size)});
  }
  Int total = reach - buffer.size();
  for (const GlobalBuffer& other : buffers) total += other.size();
  require(total <= limits::global_memory_bytes, Id::limit,
          "with {} bytes for %{}, global memory passes the limit of {} MiB", reach, buffer.name,
          limits::global_memory_bytes / limits::mib);
  buffer.grow(round_up(reach, size_of(buffer.elem())), view.grid());
}

}  // namespace tilesim::inline machine
