#include "golden/small_case.hpp"

#include "base/text.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::golden {

SmallCase::SmallCase(std::vector<Case>& cases, const Model& model, std::string_view op, Elem elem,
                     Shape valid, Shape shape)
    : c(cases.emplace_back()) {
  const std::vector<std::string> words = split(op, ' ');
  c = {.form = &isa::find_form(words[0], words.size() > 1 ? words[1] : ""),
       .model = model,
       .elem = elem,
       .shape = isa::physical_shape(isa::nd_tile(elem, valid, shape)),
       .valid = valid};
}

SmallCase& SmallCase::with(const std::string& role, std::string_view values) {
  c.given[role] = [words = split(values, ' ')](const Tile& tile) {
    Array array = Array::zeros(tile.elem(), tile.type.rows * tile.type.cols);
    for (Int i = 0; i < array.count(); ++i) {
      const Int col = i % tile.type.cols;
      const Int position = col < tile.valid_cols ? i / tile.type.cols * tile.valid_cols + col : length(words);
      array.set(i, parse_element(words[std::min(position, length(words) - 1)], tile.elem()));
    }
    return array;
  };
  return *this;
}

SmallCase& SmallCase::tile(const std::string& role, const Tile& tile) {
  c.reshape = [earlier = c.reshape, role, tile](Standalone& operation) {
    if (earlier) earlier(operation);
    operation.set_tile(operation.form.instruction->role(role), tile);
  };
  return *this;
}

}  // namespace tilesim::golden
