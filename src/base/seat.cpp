#include "base/seat.hpp"

#include "base/text.hpp"

namespace tilesim::inline base {

Seat parse_seat(std::string_view name) {
  const auto* const found = std::ranges::find(core_names, lower_case(trim(name)));
  require(found != core_names.end(), Id::bad_input, "the cores are cube, vec0 and vec1, not {}", quote(name));
  return mixed_seats[found - core_names.begin()];
}

}  // namespace tilesim::inline base
