// `Buffer` of `tilesim/kernel.hpp`.
#include "api/executable.hpp"

namespace tilesim {

Buffer::Buffer(std::string_view dtype, const Input& contents) {
  if (dtype == "f64")
    throw Error(with_remedy(diagnose(Id::bad_input, "no kernel reads f64, so no buffer holds it"),
                            "conversion", "f32"));
  const Elem elem = parse_elem(dtype);
  require(length(contents.bytes) % size_of(elem) == 0, Id::bad_input,
          "{} bytes are not a whole number of {} elements", contents.bytes.size(), elem);
  const Backing backing = contents.generator
                              ? Backing(elem, contents.generator)
                              : Backing({elem, contents.owner ? Blob::sharing(contents.bytes, contents.owner)
                                                              : Blob::copy_of(contents.bytes)});
  shared_ =
      std::make_shared<api::SharedBuffer>(api::SharedBuffer{elem,
                                                            std::make_shared<device::Allocation>(backing),
                                                            {.shape = contents.shape,
                                                             .origin = contents.origin,
                                                             .may_have_header = contents.may_have_header,
                                                             .is_untyped = contents.is_untyped}});
}

void Buffer::require_fits(const Port& port) const {
  require(port.kind == Port::Kind::memory, Id::bad_input,
          "%{} does not point to global memory, so it takes no buffer", port.name);
  require(size_of(elem_of(port)) == size_of(shared_->elem), Id::bad_input,
          "%{} points to {}, but its buffer holds {}, whose elements have another size", port.name,
          port.dtype, shared_->elem);
}

const void* Buffer::handle() const { return &shared_->allocation; }

Output Buffer::read(std::string_view dtype) const {
  Findings none;
  const device::Allocation::State state = shared_->allocation->state();
  device::Launch reader({}, none, {.has_bounds = state.ends.has_value()});
  Output output = reader
                      .read_back(reader.borrow(shared_->allocation, {}),
                                 dtype.empty() ? shared_->elem : parse_elem(dtype))
                      .output;
  if (output.bounds) output.bounds->assumptions = {state.premises.begin(), state.premises.end()};
  const Blob copy = Blob::copy_of(output.bytes);
  std::tie(output.bytes, output.owner, output.port.dtype) =
      std::tuple(copy.view(), copy.owner(), name_of(shared_->elem));
  return output;
}

}  // namespace tilesim
