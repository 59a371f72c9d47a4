#include "oracle/cube/model/operands.hpp"

namespace oracle::cube {

std::string location_of(Place place) {
  return std::array{"mat", "left", "right", "acc", "bias", "scaling"}[static_cast<int>(place)];
}

std::string spelling_of(Form form) {
  return std::array{"nd", "dn", "nz", "zn", "zz", "acc"}[static_cast<int>(form)];
}

int Layout::offset(int r, int c) const {
  const int w = 32 / size;
  switch (form) {
    case Form::nd: return r * pitch + c;
    case Form::dn: return c * pitch + r;
    case Form::nz: return c / w * pitch * w + r * w + c % w;
    case Form::zn: return r / w * pitch * w + c * w + r % w;
    case Form::zz: return r / 16 * pitch * 16 + c / w * 16 * w + r % 16 * w + c % w;
    case Form::acc: break;
  }
  return c / 16 * pitch * 16 + r * 16 + c % 16;
}

int Layout::box_width() const { return form == Form::acc || form == Form::zn ? 16 : 32 / size; }

int Layout::strip(int r, int c) const {
  if (form == Form::nz || form == Form::acc) return c / box_width();
  if (form == Form::zn) return r / (32 / size);
  return form == Form::zz ? r / 16 : 0;
}

int Layout::strip_distance() const {
  return form == Form::zz || form == Form::acc ? pitch * 16 * size : pitch * 32;
}

Layout Tile::own_layout() const {
  return with_pitch(form == Form::nd || form == Form::zn || form == Form::zz ? cols : rows);
}

int View::n(int dimension) const {
  const int index = dimension - 5 + static_cast<int>(sizes.size());
  return index < 0 ? 1 : sizes[index];
}

int View::t(int dimension) const {
  const int index = dimension - 5 + static_cast<int>(strides.size());
  return index < 0 ? 0 : strides[index];
}

int View::at(int element) const {
  for (std::size_t i = 0; i < offsets.size(); ++i) element += offsets[i] * strides[i];
  return element * size_of(type);
}

}  // namespace oracle::cube
