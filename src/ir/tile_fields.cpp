#include "ir/tile_fields.hpp"

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace tilesim::ir {
namespace {

const std::vector<std::string>& field_keys() {
  static const std::vector<std::string> keys =
      split("rows cols blayout slayout fractal pad loc dtype v_row v_col valid compact count pairs", ' ');
  return keys;
}

}  // namespace

bool TileFields::is_location(std::string_view word) {
  return find_location(lower_case(word)) || lower_case(word) == "gm";
}

void TileFields::set(std::string_view key, std::string_view value, Where where) {
  if (std::find(field_keys().begin(), field_keys().end(), key) == field_keys().end()) {
    fail(Id::syntax, "a tile type has no field " + quote(key), suggest(key, field_keys()), where);
  }
  if (!fields_.try_emplace(std::string(key), Field{lower_case(value), where}).second) {
    fail(Id::syntax, fmt::format("this tile type gives {} twice", key), {}, where);
  }
}

void TileFields::set_next(std::string_view value, Where where) {
  constexpr std::size_t positional_fields = 6;
  if (positional_ == positional_fields) fail(Id::syntax, "this tile type has too many fields", {}, where);
  if (positional_ == 0 && fields_.contains("rows"))
    fail(Id::syntax, "this field of the tile type lacks its name",
         {"write it as in blayout=col_major or valid=4x6"}, where);
  set(field_keys()[positional_++], value, where);
}

void TileFields::set_element(Type element, Where where) {
  if (element_) fail(Id::syntax, "this tile type gives dtype twice", {}, where);
  element_ = std::move(element);
}

Int TileFields::number(const std::string& key, std::optional<Int> fallback, Int least, Int most) const {
  const auto field = fields_.find(key);
  if (field == fields_.end()) {
    if (!fallback) fail(Id::syntax, "this tile type lacks " + key, {}, where_);
    return *fallback;
  }
  const auto value = parse_integer(field->second.value);
  if (!value || *value < least) {
    fail(Id::syntax, fmt::format("{} must be a {}", key, least > 0 ? "positive constant" : "constant or '?'"),
         {}, field->second.where);
  }
  if (*value > most)
    fail(Id::limit, fmt::format("{} = {} passes the limit of {}", key, *value, most), {},
         field->second.where);
  return *value;
}

int TileFields::choice(const std::string& key, const std::vector<std::string>& choices) const {
  const auto field = fields_.find(key);
  if (field == fields_.end()) return 0;
  std::vector<std::string> spellings;
  for (const std::string& synonyms : choices) {
    const std::vector<std::string> words = split(synonyms, ' ');
    if (std::find(words.begin(), words.end(), field->second.value) != words.end())
      return static_cast<int>(spellings.size());
    spellings.push_back(words[0]);
  }
  fail(Id::syntax, fmt::format("{} cannot be {}", key, quote(field->second.value)),
       suggest(field->second.value, spellings), field->second.where);
}

TileType TileFields::geometry(Elem elem) const {
  constexpr std::array<std::array<Layout, 3>, 2> layouts = {
      {{Layout::nd, Layout::zz, Layout::zn}, {Layout::dn, Layout::nz, Layout::nn}}};
  constexpr std::array<Int, 3> fractal_bytes = {512, 1024, 32};
  const auto outer =
      static_cast<std::size_t>(choice("blayout", {"row_major rowmajor", "col_major colmajor"}));
  const auto inner = static_cast<std::size_t>(
      choice("slayout", {"none_box nonebox", "row_major rowmajor", "col_major colmajor"}));

  TileType tile;
  tile.elem = elem;
  tile.rows = number("rows", std::nullopt, 1, limits::tile_extent);
  tile.cols = number("cols", std::nullopt, 1, limits::tile_extent);
  tile.valid_rows = number("v_row", tile.rows, dynamic, limits::tile_extent);
  tile.valid_cols = number("v_col", tile.cols, dynamic, limits::tile_extent);
  tile.layout = layouts[outer][inner];
  tile.fractal_bytes = fractal_bytes[static_cast<std::size_t>(choice("fractal", {"512 none", "1024", "32"}))];
  const auto pad = fields_.find("pad");
  const Int bits = pad == fields_.end() ? 0 : parse_integer(pad->second.value).value_or(0);
  tile.pad =
      static_cast<Pad>(bits >> 32 == 1 ? bits : choice("pad", {"0 null none", "1 zero", "2 max", "3 min"}));
  return tile;
}

Type TileFields::finish(Kind kind) const {
  if (!element_)
    fail(Id::syntax, "this tile type lacks its shape and element type, as in 16x64xf32", {}, where_);
  Type type = *element_;
  if (type.kind == Kind::unmodelled) return type;
  if (type.kind == Kind::number) {
    type.tile = geometry(type.elem);
  } else if (type.kind != Kind::tile || kind != Kind::multi_tile) {
    return unmodelled_type("a tile of " + to_string(type));
  }
  type.kind = kind;
  if (kind == Kind::multi_tile) type.count = number("count", std::nullopt, 1, limits::rotating_buffers);

  TileType& tile = type.tile;
  if (const auto loc = fields_.find("loc"); loc != fields_.end()) {
    const std::optional<Space> space = find_location(loc->second.value);
    if (!space) return unmodelled_type("a tile in the memory space " + quote(loc->second.value));
    tile.space = *space;
  }
  if (tile.space == Space::scaling && tile.elem == Elem::e8m0)
    tile.space = tile.layout == Layout::nn ? Space::right_scales : Space::left_scales;
  // PTOAS takes the default for the only size that an Acc has.
  if (tile.space == Space::l0c && tile.fractal_bytes == 512) tile.fractal_bytes = 1024;
  if (fields_.contains("compact"))
    tile.compact = static_cast<Compact>(choice("compact", {"0", "1", "2", "3"}));
  if (fields_.contains("pairs")) static_cast<void>(choice("pairs", {"lines"}));
  if (tile.has_pairs_in_lines() && !fields_.contains("pairs"))
    return unmodelled_type(
        fmt::format("a tile of {} that is not a row-major Vec tile and lacks pairs=lines", tile.elem));
  if (!has_modelled_compactness(tile))
    return unmodelled_type(fmt::format("a fractal Vec tile with compact={}", static_cast<int>(tile.compact)));
  return type;
}

}  // namespace tilesim::ir
