#include "data/sources.hpp"

#include "base/text.hpp"
#include "data/generators.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::harness {
namespace {

template <typename Work>
auto at_its_place(const DataSource& source, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    if (error.diagnostic.file.empty() && !source.written_in.empty()) {
      error.place(source.where);
      error.diagnostic.file = source.written_in.string();
    }
    throw;
  }
}

Blob scalar_bytes(const DataSource& source, const ir::Value& argument) {
  const Array value = Array::zeros(argument.type.elem, 1);
  try {
    require(!source.numbers, Id::bad_input, "it takes one number, not an array");
    value.set(0, run::constant_bits(trim(source.text), argument.type, Id::bad_input));
  } catch (Error& error) {
    error.diagnostic.message = fmt::format("the scalar %{}: {}", argument.name, error.diagnostic.message);
    throw;
  }
  return value.bytes;
}

}  // namespace

Data load_data(const DataSource& source, Elem elem) {
  return at_its_place(source, [&] {
    if (source.bytes) return Data{{elem, *source.bytes}, std::nullopt};
    if (!source.numbers) return read_data(source.path(), elem);
    Data data = {Array::zeros(elem, length(*source.numbers)), source.shape};
    for (Int i = 0; i < data.array.count(); ++i) data.array.set(i, parse_element((*source.numbers)[i], elem));
    return data;
  });
}

run::Input load_input(const DataSource& source, const run::Port& port) {
  return at_its_place(source, [&]() -> run::Input {
    if (port.type().is_scalar()) return {scalar_bytes(source, *port.value), {}, {}, source.text};
    require(port.type().kind != ir::Kind::multi_tile, Id::unsupported,
            "filling the multi-tile %{} is not modelled", port.value->name);
    if (lower_case(source.text).starts_with("gen:")) {
      const std::vector<std::string> parts = split(source.text, ':');
      require(parts.size() == 2 || parts.size() == 3, Id::bad_input,
              "{} is not of the form gen:KIND or gen:KIND:SEED", quote(source.text));
      return {{}, {}, make_generator(parts[1], parts.size() == 3 ? parse_seed(parts[2]) : 1), source.text};
    }
    std::error_code ignored;
    require(!is_number(source.text) || std::filesystem::exists(source.path(), ignored), Id::bad_input,
            "%{} is not a scalar: it takes a file or gen:KIND, not the number {}", port.value->name,
            source.text);
    const Data data = load_data(source, port.type().elem);
    return {data.array.bytes, data.shape, {}, source.origin()};
  });
}

}  // namespace tilesim::harness
