#include "oracle/model/rules.hpp"

namespace oracle {

void Rules::refuse_if(bool broken) {
  refuse_quirk_if(broken);
  unspecified_if(broken && machine_.manual);
}

void Rules::reject_if(bool broken) {
  require(!broken);
  refuse_if(broken);
}

void Rules::require_type(Type type) {
  require(!has(types_.illegal(machine_.profile), type));
  refuse_if(has(types_.refused(machine_.profile), type));
}

void Rules::share_type(const std::vector<Tile>& tiles) {
  for (const Tile& tile : tiles) {
    require_type(tile.type);
    require(tile.type == tiles[0].type);
  }
}

void Rules::agree_rows(const Tile& a, const Tile& b) {
  if (a.valid_rows == b.valid_rows) return;
  mismatched_ = true;
  require_shape(a.dynamic_rows || b.dynamic_rows);
}

void Rules::agree_cols(const Tile& a, const Tile& b) {
  if (a.valid_cols == b.valid_cols) return;
  mismatched_ = true;
  require_shape(a.dynamic_cols || b.dynamic_cols);
}

void Rules::agree(const Tile& a, const Tile& b) {
  agree_rows(a, b);
  agree_cols(a, b);
}

void Rules::require_shape(bool holds) {
  require(holds);
  misshapen_ = misshapen_ || !holds;
}

bool Rules::enforce(bool empty) const {
  if (unspecified_ || (empty && (misshapen_ || ids_.contains("unsupported")))) throw Unspecified{};
  if (!ids_.empty()) throw Refusal{ids_};
  return !empty;
}

}  // namespace oracle
