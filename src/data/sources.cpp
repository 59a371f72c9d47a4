#include "data/sources.hpp"

#include "base/text.hpp"
#include "data/generators.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::data {
namespace {

Input scalar_input(const DataSource& source, const Port& port) {
  const std::string text = lower_case(trim(source.text));
  if (text == "block:idx") return {.from_launch = Input::FromLaunch::block_index};
  if (text == "block:sub") return {.from_launch = Input::FromLaunch::subblock_index};
  if (text == "block:num") return {.from_launch = Input::FromLaunch::block_count};
  const Array value = Array::zeros(elem_of(port), 1);
  try {
    require(!source.numbers, Id::bad_input, "it takes one number, not an array");
    require(!text.starts_with("block:"), Id::bad_input, "{} is none of block:idx, block:num and block:sub",
            quote(source.text));
    // MLIR's integers have no sign, so an iN also takes the numbers of uiN.
    const bool is_bit_pattern = !is_float(value.elem) && port.dtype != "index" && !text.starts_with('-');
    value.set(0, port.dtype == "i1"
                     ? Bits{parse_boolean(text)}
                     : parse_element(trim(source.text),
                                     is_bit_pattern ? unsigned_of_size(size_of(value.elem)) : value.elem));
  } catch (Error& error) {
    error.diagnostic.message = fmt::format("the scalar %{}: {}", port.name, error.diagnostic.message);
    throw;
  }
  return {.bytes = value.bytes.view(), .owner = value.bytes.owner(), .origin = source.text};
}

/// The kind and the seed of `gen:KIND[:SEED]`.
std::pair<std::string, Bits> parse_generator(const std::string& text) {
  const std::vector<std::string> parts = split(text, ':');
  require(lower_case(parts[0]) == "gen" && (parts.size() == 2 || parts.size() == 3), Id::bad_input,
          "{} is not of the form gen:KIND or gen:KIND:SEED", quote(text));
  return {parts[1], parts.size() == 3 ? parse_seed(parts[2]) : 1};
}

}  // namespace

Data load_data(const DataSource& source, Elem elem, bool may_round) {
  return at_its_place(source, [&] {
    if (source.bytes) return Data{{elem, *source.bytes}, std::nullopt};
    if (!source.numbers) return read_data(source.path(), elem, may_round);
    Data data = {Array::zeros(elem, length(*source.numbers)), source.shape};
    for (Int i = 0; i < data.array.count(); ++i) data.array.set(i, parse_element((*source.numbers)[i], elem));
    return data;
  });
}

Input load_input(const DataSource& source, const Port& port, std::vector<Diagnostic>& remarks) {
  return at_its_place(source, [&]() -> Input {
    if (source.buffer) return source.buffer->require_fits(port), Input{.buffer = source.buffer};
    if (port.kind == Port::Kind::scalar) return scalar_input(source, port);
    if (lower_case(source.text).starts_with("gen:")) {
      const auto [kind, seed] = parse_generator(source.text);
      return {.generator = make_generator(kind, seed, elem_of(port)), .origin = source.text};
    }
    std::error_code ignored;
    require(!(is_number(source.text) || lower_case(source.text).starts_with("block:")) ||
                std::filesystem::exists(source.path(), ignored),
            Id::bad_input, "%{} is not a scalar: it takes a file or gen:KIND, not the number {}", port.name,
            source.text);
    const Data data = load_data(source, elem_of(port));
    remarks.insert(remarks.end(), data.remarks.begin(), data.remarks.end());
    return {.bytes = data.array.bytes.view(),
            .shape = data.shape,
            .owner = data.array.bytes.owner(),
            .origin = source.origin(),
            .may_have_header = data.may_have_header,
            .is_untyped = data.is_untyped};
  });
}

Input wildcard_input(const DataSource& source, const Port& port, Int position) {
  return at_its_place(source, [&]() -> Input {
    const auto [kind, seed] = parse_generator(source.text);
    const Generator floats = make_generator(kind, seed + position, elem_of(port));
    return {.generator = is_float(elem_of(port)) ? floats : make_generator("zeros", 0, elem_of(port)),
            .origin = source.text};
  });
}

}  // namespace tilesim::data
