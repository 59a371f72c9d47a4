#include "oracle/cube/model/core.hpp"

namespace oracle::cube {

int Chip::capacity(Place place) const {
  constexpr std::array kOnA2A3 = {512, 64, 64, 128, 1, 2};
  constexpr std::array kOnA5 = {512, 64, 64, 256, 4, 4};
  return 1024 * (is_a5 ? kOnA5 : kOnA2A3)[static_cast<int>(place)];
}

Core::Core(const Chip& target) : chip(target) {
  for (const Place place : kPlaces) memories.emplace_back(chip.capacity(place), chip.fill);
}

void Core::check_pitch(Place place, const Layout& layout, Corner from, int rows, int cols) {
  if (rows == 0 || cols == 0 || layout.strip(from.i + rows - 1, from.j + cols - 1) == 0) return;
  const Mark mark = (*this)[place].at(layout.at(from.i, from.j)).mark;
  if (mark.distance == 0 || mark.distance == layout.strip_distance()) return;
  (mark.is_certain ? demanded : allowed).emplace("pitch-mismatch", line);
  if (mark.is_certain) forms.insert("pitch-mismatch in " + location_of(place));
}

Mark mark_of(const Layout& layout, Corner from, int rows, int cols) {
  const bool has_several = layout.strip(from.i + rows - 1, from.j + cols - 1) > layout.strip(from.i, from.j);
  return {has_several ? layout.strip_distance() : 0};
}

}  // namespace oracle::cube
