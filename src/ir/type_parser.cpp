#include "ir/type_parser.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "ir/tile_fields.hpp"

namespace tilesim::ir {

const std::string* find(const Attributes& attributes, std::string_view key) {
  for (const auto& [name, value] : attributes) {
    if (name == key) return &value;
  }
  return nullptr;
}

void TypeParser::alias() {
  const char sigil = in_.peek();
  const std::string name(in_.name(sigil));
  in_.expect("=");
  if (sigil == '!') {
    type_aliases_[name] = type();
  } else {
    attribute_aliases_[name] = attribute();
  }
}

Type TypeParser::type() {
  const Scanner::Nested nested(in_);
  const Where where = in_.where();
  if (in_.at("<")) return pointer();
  if (!in_.at("!")) {
    const std::string_view name = in_.word("a type");
    if (name == "index") return scalar_type(Kind::index);
    if (name == "i1") return scalar_type(Kind::boolean);
    if (const auto elem = find_elem(name)) {
      Type number = scalar_type(Kind::number, *elem);
      number.spelled_signed = name.starts_with("si");
      return number;
    }
    const std::string_view inside = in_.at("<") ? in_.angled() : "";
    if (inside == "4xi16" && name == "vector") return scalar_type(Kind::counts);
    // A ring may be given as a flat memref in global memory.
    const std::vector<std::string> fields = split(inside.substr(0, inside.find(',')), 'x');
    if (const auto elem = find_elem(fields.back());
        elem && name == "memref" && fields.size() == 2 && inside.ends_with("<gm>"))
      return scalar_type(Kind::pointer, *elem);
    return unmodelled_type("the type " + quote(name));
  }

  const std::string_view name = in_.name('!');
  if (const auto elem = find_elem(fmt::format("!{}", name))) return scalar_type(Kind::number, *elem);
  if (name == "pto.ptr") return pointer();
  if (name == "pto.pipe") return scalar_type(Kind::fifo);
  if (name == "pto.tensor_view") return view(Kind::view);
  if (name == "pto.partition_tensor_view") return view(Kind::partition);
  if (name == "pto.local_array") return view(Kind::local_array);
  if (name == "pto.eventid_array") return event_ids();
  if (name == "pto.struct") return structure();
  if (name == "pto.tile_buf" || name == "pto.tile") return tile(Kind::tile);
  if (name == "pto.multi_tile_buf") return tile(Kind::multi_tile);
  if (const auto alias = type_aliases_.find(name); alias != type_aliases_.end()) return alias->second;
  if (name.find('.') == std::string_view::npos) {
    std::vector<std::string> known;
    for (const auto& entry : type_aliases_) known.push_back(entry.first);
    fail(Id::syntax, fmt::format("the type alias !{} is not defined", name), suggest(name, known), where);
  }
  if (in_.at("<")) in_.angled();
  return unmodelled_type(fmt::format("the type '!{}'", name));
}

Type TypeParser::event_ids() {
  Type array = scalar_type(Kind::local_array);
  in_.expect("<");
  array.shape = {in_.decimal()};
  array.holds_indices = true;
  in_.expect(">");
  return array;
}

Type TypeParser::structure() {
  constexpr std::size_t most_fields = 256;
  const Scanner::Nested nested(in_);
  const Where where = in_.where();
  in_.expect("<");
  const std::vector<Type> members = types();
  in_.expect(">");
  Type whole = scalar_type(Kind::structure);
  for (Int i = 0; i < length(members); ++i) {
    const Type& member = members[i];
    if (member.kind != Kind::number && member.kind != Kind::structure)
      return unmodelled_type("a struct with a field of " +
                             (member.gap.empty() ? "the type " : std::string()) + to_string(member));
    for (Field field : member.kind == Kind::number ? std::vector<Field>{{{}, member.elem}} : member.fields) {
      field.path.insert(field.path.begin(), i);
      whole.fields.push_back(std::move(field));
    }
    if (whole.fields.size() > most_fields)
      fail(Id::limit, fmt::format("this struct passes the limit of {} fields", most_fields), {}, where);
  }
  return whole;
}

std::vector<Type> TypeParser::types() {
  std::vector<Type> result;
  do {
    result.push_back(type());
  } while (in_.accept(","));
  return result;
}

std::vector<Type> TypeParser::type_group() {
  if (!in_.accept("(")) return types();
  std::vector<Type> result = in_.at(")") ? std::vector<Type>{} : types();
  in_.expect(")");
  return result;
}

Type TypeParser::element() {
  Type result = type();
  return result.kind == Kind::number || result.kind == Kind::unmodelled
             ? result
             : unmodelled_type("the element type " + to_string(result));
}

Type TypeParser::pointer() {
  in_.expect("<");
  Type result = element();
  if (result.kind == Kind::number) result.kind = Kind::pointer;
  if (in_.accept(",")) {
    const std::string space = attribute();
    static const std::map<std::string, Space> spaces = {{"l1", Space::l1},
                                                        {"l0a", Space::l0a},
                                                        {"l0b", Space::l0b},
                                                        {"l0c", Space::l0c},
                                                        {"bt", Space::bias}};
    const std::optional<Space> on_chip = spaces.contains(space) ? spaces.at(space) : find_location(space);
    if (on_chip && on_chip != Space::ub && result.kind == Kind::pointer) {
      result.kind = Kind::tile_pointer;
      result.tile.space = *on_chip;
    } else if (space != "gm") {
      result = unmodelled_type("a pointer into the memory space " + quote(space));
    }
  }
  in_.expect(">");
  return result;
}

Int TypeParser::extent() { return in_.accept("?") || in_.accept("-1") ? dynamic : in_.decimal(); }

Type TypeParser::view(Kind kind) {
  in_.expect("<");
  std::vector<Int> shape;
  while (in_.at_digit() || in_.at("?")) {
    shape.push_back(extent());
    in_.expect("x");
  }
  if (shape.empty()) in_.expected("a shape such as 16x64xf32");
  Type result = element();
  in_.expect(">");
  if (shape.size() > 5) return unmodelled_type("a view of rank above 5");
  if (result.kind == Kind::number) result.kind = kind;
  result.shape = std::move(shape);
  return result;
}

Type TypeParser::tile(Kind kind) {
  TileFields fields(in_.where());
  in_.expect("<");
  do {
    const Where where = in_.where();
    Scanner ahead = in_;
    const std::string_view word = in_.at("\"") || !in_.peek_word().empty() ? ahead.word("a word") : "";
    if (!word.empty() && ahead.accept("=")) {
      in_ = ahead;
      if (word == "dtype") {
        fields.set_element(element(), where);
      } else if (word == "valid") {
        fields.set("v_row", extent(), where);
        in_.expect("x");
        fields.set("v_col", extent(), where);
      } else if (in_.at_digit() || in_.at("?") || in_.at("-")) {
        fields.set(word, extent(), where);
      } else {
        fields.set(word, attribute(), where);
      }
    } else if (in_.at_digit() && !fields.has_element()) {
      fields.set("rows", in_.decimal(), where);
      in_.expect("x");
      fields.set("cols", in_.decimal(), where);
      in_.expect("x");
      fields.set_element(element(), where);
    } else if (in_.at_digit()) {
      fields.set_next(std::to_string(in_.decimal()), where);
    } else if (fields.has_element()) {
      fields.set_next(in_.word("a tile field"), where);
    } else if (TileFields::is_location(word)) {
      fields.set("loc", in_.word("a location"), where);
    } else {
      fields.set_element(type(), where);
    }
  } while (in_.accept(","));
  in_.expect(">");
  return fields.finish(kind);
}

std::string TypeParser::attribute() {
  const Scanner::Nested nested(in_);
  const auto last_word = [](std::string_view text) {
    return std::string(text.substr(text.find_last_of(" \t\r\n") + 1));
  };
  const auto list = [&](std::string_view closer) {
    std::vector<std::string> items;
    while (!in_.accept(closer)) {
      if (!items.empty()) in_.expect(",");
      items.push_back(attribute());
    }
    return join(items, ",");
  };

  if (in_.accept("[")) return list("]");
  if (in_.at("<")) return last_word(in_.angled());
  if (in_.at("@")) {
    // Of a path through modules, only the last name counts.
    std::string_view symbol = in_.name('@');
    while (in_.accept("::")) symbol = in_.name('@');
    return std::string(symbol);
  }
  if (in_.at("\"")) return std::string(in_.string());
  if (in_.at("!")) return to_string(type());
  if (in_.at("{") || in_.at("(")) {
    in_.skip();
    if (in_.accept("->")) in_.at("(") ? in_.skip() : static_cast<void>(type());
    return {};
  }
  if (in_.at("#")) {
    const std::string_view name = in_.name('#');
    if (in_.at("<"))
      return name == "pto.acc_push_epilogue" ? std::string(in_.angled()) : last_word(in_.angled());
    const auto alias = attribute_aliases_.find(name);
    return alias == attribute_aliases_.end() ? std::string(name) : alias->second.substr(0, 256);
  }
  if (in_.accept_word("array")) {
    in_.expect("<");
    type();
    in_.accept(":");
    return list(">");
  }
  std::string value(in_.peek_word().empty() ? in_.number() : in_.word("an attribute"));
  if (in_.at("<")) in_.angled();
  if (in_.at("(")) in_.skip();
  if (in_.accept(":")) type();
  return value;
}

void TypeParser::optional_dictionary(Attributes& attributes) {
  if (!in_.accept("{")) return;
  for (bool first = true; !in_.accept("}"); first = false) {
    if (!first && !in_.accept(",")) in_.expected("',' or '}'");
    if (length(attributes) >= limits::attributes)
      fail(Id::limit, fmt::format("this passes the limit of {} attributes", limits::attributes), {},
           in_.where());
    std::string key(in_.word("an attribute name"));
    attributes.emplace_back(std::move(key), in_.accept("=") ? attribute() : "");
  }
}

void TypeParser::optional_location() {
  if (!in_.accept_word("loc")) return;
  if (!in_.at("(")) in_.expected("'('");
  in_.skip();
}

}  // namespace tilesim::ir
